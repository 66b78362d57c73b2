"""A convolution with its rescale and activations, which an NPU runs as one op, and the equal forms that it has."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import I4, I8, I16, I32, Type
from tosa_fold.numerics.arrays import Array
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import maker, need
from tosa_fold.rules.ethos_u.tensors import (
    ACCUMULATORS,
    again,
    array_of,
    constant,
    dims,
    framed,
    joined,
    number,
    sliced,
    unshaped,
)  # fmt: skip

Pair = tuple[int, int]  # for height and width
CONVOLUTIONS = (tosa.conv2d, tosa.depthwise_conv2d)
MAX_STRIDE, MAX_DILATION = 3, 2  # that the hardware has
LAYER_ENDS = (tosa.rescale, tosa.clamp, tosa.table)


def is_activation(op: Op) -> bool:
    """Whether an op is a clamp or a constant table that keeps the type."""
    is_known = op.kind is tosa.clamp or (op.kind is tosa.table and op.table.constant is not None)
    return is_known and op.operands[0].type is op.type


def activated(build: Builder, x: Value, activations: tuple[Op, ...]) -> Value:
    for op in activations:
        x = again(build, op, x)
    return x


def before_activations(last: Op) -> tuple[Value, tuple[Op, ...]]:
    """The activations that end in an op, and what they read. No other may follow, so that a place has one root."""
    value, activations = last.result, list[Op]()
    need(len(value.uses) != 1 or not is_activation(value.users[0]))
    while value.op and is_activation(value.op):
        activations.insert(0, value.op)
        value = value.op.operands[0]
        need(len(value.uses) == 1)
    return value, tuple(activations)


@dataclass(frozen=True)
class Layer:
    """`weights` are [output channels, height, width, input channels], less their zero point.

    A depthwise layer has one input channel there. `pad` is at the top and the left; the rest follows from `size`,
    which is that of the result. A negative pad cuts the input.
    """

    build: Builder
    x: Value
    weights: Array
    bias: Array
    multipliers: Array
    shifts: Array
    size: Pair
    output: Type
    pad: Pair = (0, 0)
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    is_depthwise: bool = False
    input_zp: int = 0
    weight_zp: int = 0
    output_zp: int = 0
    weight_type: Type = I8
    scale32: bool = True
    rounding_mode: str = "SINGLE_ROUND"
    activations: tuple[Op, ...] = ()

    @staticmethod
    def ending_in(last: Op, build: Builder, kinds: tuple[Kind, ...] = CONVOLUTIONS) -> Layer:
        """Only one whose sums cannot overflow, in any order. For a transposed convolution, `pad` is its `out_pad`."""
        value, activations = before_activations(last)
        rescale = maker(value, tosa.rescale)
        conv = maker(unshaped(rescale.input), *kinds)
        need(len(rescale.input.uses) == 1 and (not rescale.per_channel or dims(value)[-1] == dims(conv.result)[-1]))
        x, weight_type, weight_zp = conv.input, conv.weight.type.element, number(conv.weight_zp)
        need(ACCUMULATORS.get(x.type.element) is conv.type.element and weight_type in (I4, I8))
        need(len(conv.result.uses) == 1 and not rescale.input_unsigned and not rescale.output_unsigned)
        need(last.type.element in (I8, I16, I32) and number(rescale.input_zp) == 0)
        weights = array_of(conv.weight).astype(np.int16) - weight_zp
        if conv.kind is tosa.depthwise_conv2d:
            weights = np.moveaxis(weights.reshape(*weights.shape[:2], -1, 1), 2, 0)
        _, height, width, channels = dims(conv.result)
        bias, multipliers, shifts = (
            np.broadcast_to(array_of(each), channels) for each in (conv.bias, rescale.multiplier, rescale.shift)
        )
        largest = np.abs(weights).sum((1, 2, 3), np.int64) * (1 << x.type.element.bits) + np.abs(bias.astype(np.int64))
        need(largest.max() < 1 << (conv.type.element.bits - 1))
        is_transposed = conv.kind is tosa.transpose_conv2d
        top, _, left, _ = conv.out_pad if is_transposed else conv.pad
        return Layer(
            build, x, weights, bias, multipliers, shifts, (height, width), last.type.element,
            (top, left), conv.stride, (1, 1) if is_transposed else conv.dilation,
            conv.kind is tosa.depthwise_conv2d and dims(x)[3] > 1,
            number(conv.input_zp), weight_zp, number(rescale.output_zp),
            weight_type, rescale.scale32, rescale.rounding_mode, activations,
        )  # fmt: skip

    @staticmethod
    def copying(x: Value, build: Builder) -> Layer:
        """The layer that gives an image as it is."""
        (_, height, width, channels), element = dims(x), x.type.element
        need(element in ACCUMULATORS)
        weights, shift = np.ones((channels, 1, 1, 1), np.int16), 30 if element is I8 else 14
        bias, multipliers, shifts = (np.full(channels, each) for each in (0, 1 << shift, shift))
        layer = Layer(build, x, weights, bias, multipliers, shifts, (height, width), element)
        return replace(layer, scale32=element is I8, is_depthwise=True)

    @property
    def kernel(self) -> Pair:
        return self.weights.shape[1], self.weights.shape[2]

    @property
    def depth(self) -> int:
        """The channels of the input."""
        return dims(self.x)[3]

    def margins(self) -> list[int]:
        """The padding at the top, bottom, left and right."""
        axes = zip(dims(self.x)[1:3], self.size, self.kernel, self.pad, self.stride, self.dilation)
        return [
            margin
            for extent, size, kernel, pad, stride, dilation in axes
            for margin in (pad, (size - 1) * stride + (kernel - 1) * dilation + 1 - pad - extent)
        ]

    def built(self) -> Value:
        """The layer's result, in new ops."""
        return self.scaled(self.sums())

    def sums(self) -> Value:
        """The convolution alone."""
        build, margins, element, weights = self.build, self.margins(), self.x.type.element, self.weights
        x, accumulator = framed(build, self.x, [min(margin, 0) for margin in margins]), ACCUMULATORS[element]
        if self.is_depthwise:
            weights = np.moveaxis(weights, 0, 2).reshape(*self.kernel, self.depth, -1)
        return build(
            tosa.depthwise_conv2d if self.is_depthwise else tosa.conv2d,
            x, constant(build, weights + self.weight_zp, self.weight_type), constant(build, self.bias, accumulator),
            constant(build, [self.input_zp], element), constant(build, [self.weight_zp], self.weight_type),
            type=x.type.with_shape([dims(x)[0], *self.size, len(self.bias)]).with_element(accumulator),
            pad=[max(margin, 0) for margin in margins], stride=self.stride, dilation=self.dilation,
            acc_type=accumulator,
        )  # fmt: skip

    def scaled(self, sums: Value) -> Value:
        """The rescale and the activations alone."""
        build, per_channel = self.build, bool(np.ptp(self.multipliers) or np.ptp(self.shifts))
        scales = slice(None if per_channel else 1)
        result = build(
            tosa.rescale, sums,
            constant(build, self.multipliers[scales], I32 if self.scale32 else I16),
            constant(build, self.shifts[scales], I8),
            constant(build, [0], sums.type.element), constant(build, [self.output_zp], self.output),
            type=sums.type.with_element(self.output), scale32=self.scale32, rounding_mode=self.rounding_mode,
            per_channel=per_channel, input_unsigned=False, output_unsigned=False,
        )  # fmt: skip
        return activated(build, result, self.activations)

    def blank(self, *shape: int) -> Array:
        """New weights of zero, if the budget lets the old ones grow so much."""
        need(not self.build.context.budget.refusal(math.prod(shape) - self.weights.size))
        return np.zeros(shape, np.int16)

    def taps(self, rows: Array, columns: Array) -> Array:
        """The weights at these places of the kernel, or zero outside it: [outputs, *rows, *columns, inputs]."""
        outputs, height, width, inputs = self.weights.shape
        taken = self.blank(outputs, rows.size, columns.size, inputs)
        down, across = np.ix_(
            (rows >= 0).ravel() & (rows < height).ravel(), (columns >= 0).ravel() & (columns < width).ravel()
        )
        taken[:, down, across] = self.weights[:, rows.ravel()[down], columns.ravel()[across]]
        return taken.reshape(outputs, *rows.shape, *columns.shape, inputs)

    def selecting(self, channels: Array) -> Layer:
        """The layer that gives only these channels, in this order."""
        dense = self.dense()
        bias, multipliers, shifts = self.bias[channels], self.multipliers[channels], self.shifts[channels]
        return replace(dense, weights=dense.weights[channels], bias=bias, multipliers=multipliers, shifts=shifts)

    def with_phases(self, rows: Array, columns: Array) -> Layer:
        """Gives its channels once for each pair of phases. `rows` and `columns` are [phases, taps], as for `taps`."""
        weights = self.dense().taps(rows, columns).transpose(1, 3, 0, 2, 4, 5)
        repeated = self.selecting(np.tile(np.arange(len(self.bias)), len(rows) * len(columns)))
        return replace(repeated, weights=weights.reshape(-1, *weights.shape[3:]))

    def as_row(self) -> Layer:
        """A layer on one column as the same on one row. Others stay."""
        batch, height, width, depth = dims(self.x)
        if (width, self.kernel[1], self.size[1], self.pad[1]) != (1, 1, 1, 0):
            return self
        return replace(
            self, x=self.build.reshape(self.x, [batch, 1, height, depth]), weights=self.weights.swapaxes(1, 2),
            size=self.size[::-1], pad=self.pad[::-1], stride=self.stride[::-1], dilation=self.dilation[::-1],
        )  # fmt: skip

    def dense(self) -> Layer:
        """A depthwise layer as one that reads all channels."""
        if not self.is_depthwise:
            return self
        outputs = np.arange(len(self.bias))
        weights = self.blank(len(outputs), *self.kernel, self.depth)
        weights[outputs, :, :, outputs * self.depth // len(outputs)] = self.weights[..., 0]
        return replace(self, weights=weights, is_depthwise=False)

    def dilated(self, dilation: Pair) -> Layer:
        """With a smaller dilation, which divides its own, and zeros between the weights."""
        gaps = [old // new for old, new in zip(self.dilation, dilation)]
        places = [np.arange((kernel - 1) * gap + 1) for kernel, gap in zip(self.kernel, gaps)]
        rows, columns = (np.where(each % gap, -1, each // gap) for each, gap in zip(places, gaps))
        return replace(self, weights=self.taps(rows, columns), dilation=dilation)

    def trimmed(self) -> Layer:
        """Without the rows and columns at the kernel's edge that are zero, or that meet only padding."""
        kept, pad = [], []
        for axis, extent in enumerate(dims(self.x)[1:3]):
            first = np.arange(self.kernel[axis]) * self.dilation[axis] - self.pad[axis]
            meets = (first < extent) & (first + (self.size[axis] - 1) * self.stride[axis] >= 0)
            (used,) = np.nonzero(meets & self.weights.any((0, 2 - axis, 3)))
            kept.append(np.arange(used[0], used[-1] + 1) if used.size else np.array([-1]))
            pad.append(-int(first[used[0]]) if used.size else 0)
        return replace(self, weights=self.taps(*kept), pad=(pad[0], pad[1]))

    def widened(self, factor: int) -> Layer:
        """Gives `factor` neighbours in a row as one pixel. Their elements keep their order."""
        if factor == 1:
            return self
        (height, width), (down, across), plain = self.size, self.stride, self.dilated((self.dilation[0], 1))
        need(width % factor == 0)
        columns = np.arange(plain.kernel[1] + (factor - 1) * across) - np.arange(factor)[:, None] * across
        wide = plain.with_phases(np.arange(self.kernel[0])[None], columns)
        return replace(wide, size=(height, width // factor), stride=(down, across * factor))

    def folded(self, axis: int, factor: int) -> Layer:
        """Reads `factor` rows (axis 0) or columns (axis 1) as one, with more channels. It divides the stride."""
        if factor == 1:
            return self
        build, plain = self.build, self.dense().dilated(_with(self.dilation, axis, 1))
        x = plain._whole_blocks(axis, factor)
        batch, height, width, depth = dims(x)
        pad, lead = -(-self.pad[axis] // factor), -self.pad[axis] % factor
        places: list[Array] = [np.arange(kernel) for kernel in plain.kernel]
        places[axis] = np.arange(-(-(plain.kernel[axis] + lead) // factor) * factor).reshape(-1, factor) - lead
        weights = plain.taps(*places)
        if axis:
            x = build.reshape(x, [batch, height, width // factor, factor * depth])
        else:
            rows = build.reshape(x, [batch, height // factor, factor * width, depth])
            parts = [sliced(build, rows, {2: (row * width, (row + 1) * width)}) for row in range(factor)]
            x, weights = joined(build, parts, 3), weights.swapaxes(2, 3)
        return replace(
            plain, x=x, weights=weights.reshape(*weights.shape[:3], -1),
            pad=_with(self.pad, axis, pad), stride=_with(self.stride, axis, self.stride[axis] // factor),
        )  # fmt: skip

    def _whole_blocks(self, axis: int, factor: int) -> Value:
        """The input, made a multiple of `factor` along an axis. An exporter cuts off what a stride does not reach."""
        margins, x, cut = self.margins(), self.x, self.x.made_by(tosa.slice)
        if cut and not any(cut.start.ints or [1]) and dims(cut.input1)[::3] == dims(x)[::3]:
            is_unread = all(
                margin <= 0 or new == old for margin, new, old in zip(margins[1::2], dims(x)[1:], dims(cut.input1)[1:])
            )
            x = cut.input1 if is_unread else x
        added = [0] * 4
        added[2 * axis + 1] = -dims(x)[axis + 1] % factor
        return framed(self.build, x, added, self.input_zp)


def _with(pair: Pair, axis: int, value: int) -> Pair:
    return (pair[0], value) if axis else (value, pair[1])
