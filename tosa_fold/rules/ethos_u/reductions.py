"""Maxima and sums in the forms that an NPU has hardware for."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I8, I32
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import candidate, maker, need
from tosa_fold.rules.ethos_u.layers import LAYER_ENDS, Layer, activated, before_activations
from tosa_fold.rules.ethos_u.tensors import ACCUMULATORS, array_of, constant, dims, number, transposed, unshaped
from tosa_fold.rules.quantized.rescales import exact_left_shift
from tosa_fold.target.fused_groups import widens


def _around(reduction: Op) -> tuple[int, int, int]:
    """The number of elements before the axis, on it and after it."""
    shape, axis = dims(reduction.input), reduction.axis
    return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])


@candidate(tosa.reduce_max, tosa.reduce_min)
def extremum_before_rescale(op: Op, build: Builder) -> Value:
    """The maximum or minimum of widened values is taken before they are widened."""
    rescale = maker(unshaped(op.input), tosa.rescale)
    need(widens(rescale) and not rescale.per_channel and not rescale.input_unsigned)
    x = build.reshape(rescale.input, dims(op.input))
    narrow = build.like(op, x, type=x.type.with_shape(dims(op.result)))
    return build.like(rescale, narrow, *rescale.operands[1:], type=op.type)


@candidate(tosa.reduce_max)
def maximum_by_pool(op: Op, build: Builder) -> Value:
    """A maximum along the last axis is a max pool on the transpose, which has a channel for each row."""
    rows, length, inner = _around(op)
    need(op.type.element in ACCUMULATORS and inner == 1 and rows > 1 and length > 1)
    x = transposed(build, build.reshape(op.input, [1, 1, rows, length]), [0, 1, 3, 2])
    return build(tosa.max_pool2d, x, kernel=[1, length], stride=[1, 1], pad=[0] * 4, nan_mode="PROPAGATE")


@candidate(tosa.max_pool2d)
def separate_max_pool(op: Op, build: Builder) -> Value:
    """A max pool whose windows overlap much is one down the columns and one along the rows."""
    (height, width), (down, across), x = op.kernel, op.stride, op.input
    need(x.type.element in ACCUMULATORS and height * across + width < height * width)
    columns = x.type.with_shape([*dims(op.result)[:2], *dims(x)[2:]])
    x = build.like(op, x, type=columns, kernel=[height, 1], stride=[down, 1], pad=[*op.pad[:2], 0, 0])
    return build.like(op, x, kernel=[1, width], stride=[1, across], pad=[0, 0, *op.pad[2:]])


@candidate(tosa.max_pool2d)
def pool_before_table(op: Op, build: Builder) -> Value:
    """A max pool goes before a table that never falls."""
    table = maker(op.input, tosa.table)
    need(table.type.element is I8 and len(op.input.uses) == 1 and np.diff(array_of(table.table).astype(int)).min() >= 0)
    return activated(build, build.like(op, table.input1), (table,))


def _summing(op: Op, build: Builder) -> Layer:
    """A quantized sum or an average pool with no padding, as a depthwise layer of ones."""
    value, activations = before_activations(op)
    last = maker(value, tosa.rescale, tosa.avg_pool2d)
    if last.kind is tosa.avg_pool2d:
        x, kernel, count, input_zp = last.input, last.kernel, math.prod(last.kernel), last.input_zp
        need(not any(last.pad) and x.type.element is I8)
        bits = (count - 1).bit_length()  # this and the multiplier are the specification's reciprocal_scale
        multiplier, shift, rounding = ((1 << 30) + 1 << bits) // count, 30 + bits, "SINGLE_ROUND"
        size, stride = dims(value)[1:3], last.stride
    else:
        total = maker(unshaped(last.input), tosa.reduce_sum)
        outer, count, inner = _around(total)
        while (first := unshaped(total.input).made_by(tosa.reduce_sum)) and inner <= _around(first)[2] <= count * inner:
            need(_around(first)[2] in (inner, count * inner))
            total, count = first, count * _around(first)[1]
        rescale = maker(unshaped(total.input), tosa.rescale)
        need(rescale.input.type.element is I8 and rescale.type.element is I32 and exact_left_shift(rescale) == 0)
        need(last.scale32 and not last.output_unsigned)
        multiplier, shift, rounding = number(last.multiplier), number(last.shift), last.rounding_mode
        x, input_zp = build.reshape(rescale.input, [1, outer, count, inner]), rescale.input_zp
        kernel, size, stride = (1, count), (outer, 1), (1, 1)
    need(1 < count < 1 << 22)
    channels = dims(x)[3]
    bias, multipliers, shifts = (np.full(channels, each) for each in (0, multiplier, shift))
    return Layer(
        build, x, np.ones((channels, *kernel, 1), np.int16), bias, multipliers, shifts, (size[0], size[1]),
        op.type.element, stride=stride, is_depthwise=True, input_zp=number(input_zp),
        output_zp=number(last.output_zp), rounding_mode=rounding, activations=activations,
    )  # fmt: skip


@candidate(tosa.avg_pool2d, *LAYER_ENDS)
def sum_by_convolution(op: Op, build: Builder) -> Value:
    """A quantized sum or an average pool is a convolution with ones."""
    layer = _summing(op, build)
    _, rows, count, depth = dims(layer.x)
    if depth == 1 and layer.kernel == (1, count):
        x = build.reshape(layer.x, [1, 1, -1 * -dims(layer.x)[0] * rows, count])
        need(layer.size[0] == rows)
        layer = replace(
            layer, x=x, weights=layer.weights.swapaxes(2, 3), size=(1, dims(x)[2]), is_depthwise=False, stride=(1, 1)
        )
    return layer.built()


@candidate(tosa.avg_pool2d, *LAYER_ENDS)
def sum_by_matmul(op: Op, build: Builder) -> Value:
    """A quantized sum or an average over all pixels is a matmul with ones."""
    layer = _summing(op, build)
    (batch, rows, _, depth), count = dims(layer.x), math.prod(layer.kernel)
    outer = batch * layer.size[0]
    need(
        depth > 1
        and layer.size[1] == 1
        and layer.size[0] * layer.kernel[0] == rows
        and layer.x.type.count == outer * count * depth
    )
    need(layer.size[0] == 1 or layer.stride[0] == layer.kernel[0])
    x, ones = build.reshape(layer.x, [outer, count, depth]), constant(build, np.ones((outer, 1, count), int), I8)
    zero_points = constant(build, [0], I8), constant(build, [layer.input_zp], I8)
    return layer.scaled(
        build(tosa.matmul, ones, x, *zero_points, type=x.type.with_shape([outer, 1, depth]).with_element(I32))
    )
