"""Layout ops that convolutions do as they write: a depth to space, and any choice of channels."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tosa_fold.ir.graph import Op, Value
from tosa_fold.numerics.arrays import Array
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import candidate, maker, need
from tosa_fold.rules.ethos_u.gathering import RUN, from_earliest, largest_divisor
from tosa_fold.rules.ethos_u.layers import LAYER_ENDS, Layer
from tosa_fold.rules.ethos_u.tensors import dims, framed, joined, sliced, unshaped
from tosa_fold.rules.ethos_u.tracing import Origin, numbered, origins, run_length

Parts = Callable[[Layer, Array], list[Value]]  # for each row of an array of channels, an image with these
_MAX_PARTS = 32


class _Spread(NamedTuple):
    """How a tensor of [batch, planes, height, phases, width, depth] is made of the pixels of an image."""

    batch: int
    height: int
    width: int
    channels: Array  # [planes, phases, depth]

    @staticmethod
    def of(origin: Origin) -> _Spread:
        depth, flat = math.prod(dims(origin.source)[-1:]), origin.indices().ravel()
        pixel, channel = np.divmod(flat, depth)
        sizes, step, count = list[int](), 1, 1
        for repeats in True, False, True, False, True:  # from the last axis: one stays at a pixel, the next goes on
            ahead = pixel[::step]
            sizes.insert(0, run_length(ahead == (0 if repeats else np.arange(len(ahead)) * count)))
            need(sizes[0] and len(ahead) % sizes[0] == 0)
            step, count = step * sizes[0], count * (1 if repeats else sizes[0])
        grid, (planes, height, phases, width, _) = flat.reshape(-1, *sizes), sizes
        channels = channel.reshape(grid.shape)[0, :, 0, :, 0]
        starts = numbered([len(grid), 1, height, 1, width, 1]) * depth
        need(starts.size * depth == origin.source.type.count and planes * phases <= _MAX_PARTS)
        need((grid == starts + channels[:, None, :, None]).all())
        return _Spread(len(grid), height, width, channels)

    def written(self, layer: Layer) -> Value:
        """The tensor, as concats of a convolution for each plane and phase. The layer may give pixels in runs."""
        build, (_, phases, depth) = layer.build, self.channels.shape
        run = dims(layer.x)[0] * math.prod(layer.size)
        run = self.batch * self.height * self.width // run
        channels = self.channels.reshape(-1, 1, depth) + numbered([run, 1]) * (len(layer.bias) // run)
        shape = [self.batch, self.height, self.width // run, run * depth]
        images = [build.reshape(part, shape) for part in _convolved(layer, channels.reshape(-1, run * depth))]
        return joined(build, [joined(build, images[at : at + phases], 2) for at in range(0, len(images), phases)], 1)


def _convolved(layer: Layer, channels: Array) -> list[Value]:
    return [layer.selecting(each).trimmed().built() for each in channels]


@candidate(tosa.transpose)
def layout_out_of_convolution(op: Op, build: Builder) -> Value:
    """A depth to space or a split into heads after a convolution is a concat of one convolution for each part."""

    def rewrite(origin: Origin) -> Value:
        need(all(len(each.operands[0].uses) == 1 for each in origin.ops))
        layer, spread = Layer.ending_in(maker(origin.source, *LAYER_ENDS), build), _Spread.of(origin)
        depth = spread.channels.shape[2]
        need(not layer.is_depthwise and (depth > 1 or spread.channels.size <= 4))
        in_pairs = depth <= 4 and layer.stride[1] == 1 and layer.size[1] % 2 == spread.width % 2 == 0
        return spread.written(layer.widened(2) if in_pairs else layer)

    return from_earliest(op.result, rewrite)


@candidate(tosa.transpose, tosa.resize)
def scatter_by_convolution(op: Op, build: Builder) -> Value:
    """A depth to space, an upscale or a transpose to a few planes is a concat of one-hot convolutions."""

    def rewrite(origin: Origin) -> Value:
        batch, height, width, channels = spread = _Spread.of(origin)
        run = largest_divisor(width, max(RUN // channels.shape[2], 1))
        need(channels.size > channels.shape[2] and run * channels.shape[2] > 1)
        depth = run * dims(origin.source)[-1]
        return spread.written(Layer.copying(build.reshape(origin.source, [batch, height, width // run, depth]), build))

    return from_earliest(op.result, rewrite)


def _sub_pixel(op: Op, build: Builder, parts: Parts) -> Value:
    """A transposed convolution is a plain one for each phase of its stride, and a depth to space."""
    layer = Layer.ending_in(op, build, (tosa.transpose_conv2d,))
    (height, width), (down, across), depth = layer.size, layer.stride, len(layer.bias)
    pads, taps = [], []
    for kernel, shift, stride in zip(layer.kernel, layer.pad, layer.stride):
        pads.append((kernel - 1 + shift) // stride)
        taps.append(np.arange(pads[-1], shift // stride - 1, -1) * stride - shift + np.arange(stride)[:, None])
    rows, columns = -(-height // down), -(-width // across)
    phases = replace(layer.with_phases(*taps), size=(rows, columns), pad=(pads[0], pads[1]), stride=(1, 1))
    result = joined(build, parts(phases, numbered([down, across, depth])), 2)
    result = build.reshape(result, [dims(result)[0], rows * down, columns * across, depth])
    return framed(build, result, [0, height - rows * down, 0, width - columns * across])


@candidate(*LAYER_ENDS)
def upsample_by_rows(op: Op, build: Builder) -> Value:
    """A transposed convolution is a concat of one convolution for each row of its stride."""
    return _sub_pixel(op, build, lambda layer, channels: _convolved(layer, channels.reshape(len(channels), -1)))


@candidate(*LAYER_ENDS)
def upsample_by_pixels(op: Op, build: Builder) -> Value:
    """A transposed convolution is a concat of one convolution for each pixel of its stride."""

    def parts(layer: Layer, channels: Array) -> list[Value]:
        need(channels.shape[1] > 1)
        return [joined(build, _convolved(layer, row), 3) for row in channels]

    return _sub_pixel(op, build, parts)


def _channel_range(cut: Op) -> tuple[Value, int, int]:
    """What a slice reads by way of reshapes, and the range of its last axis that the slice is."""
    source = unshaped(cut.input1)
    origin = next((each for each in origins(cut.result) if each.source is source), None)
    need(origin and dims(source))
    assert origin is not None
    depth, indices = dims(source)[-1], origin.indices().ravel()
    start, stop = int(indices[0]), int(indices[-1]) % depth + 1
    need(np.array_equal(indices, numbered(dims(source))[..., start:stop].ravel()))
    return source, start, stop


def _slices_of(value: Value) -> list[Op]:
    reshaped = [cut for user in value.users if user.kind is tosa.reshape for cut in _slices_of(user.result)]
    return [user for user in value.users if user.kind is tosa.slice] + reshaped


@candidate(*LAYER_ENDS)
def split_sliced_convolution(op: Op, build: Builder) -> Value:
    """A convolution of which slices take channels, such as q, k and v, is a concat of one for each slice."""
    cuts = _slices_of(op.result)
    need(cuts)
    layer = Layer.ending_in(op, build)
    need(not layer.is_depthwise)
    bounds = sorted({0, len(layer.bias), *[bound for cut in cuts for bound in _channel_range(cut)[1:]]})
    need(len(bounds) > 2)
    return joined(build, [layer.selecting(np.arange(*pair)).built() for pair in pairwise(bounds)], 3)


@candidate(tosa.slice)
def slice_before_reshape(op: Op, build: Builder) -> Value:
    """A slice that takes channels of a reshaped concat takes them from the concat itself."""
    maker(maker(op.input1, tosa.reshape).input1, tosa.concat)
    source, start, stop = _channel_range(op)
    return sliced(build, source, {len(dims(source)) - 1: (start, stop)})
