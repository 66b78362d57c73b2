"""Maxima and sums in the forms that an NPU has hardware for."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I8, I32, tensor
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import candidate, maker, need
from tosa_fold.rules.ethos_u.layers import LAYER_ENDS, MAX_STRIDE, Layer, activated, before_activations
from tosa_fold.rules.ethos_u.tensors import ACCUMULATORS, again, array_of, constant, dims, number, transposed, unshaped
from tosa_fold.rules.quantized.rescales import exact_left_shift
from tosa_fold.target.fused_groups import widens

_MAX_TERMS = 1 << 20  # of 8 bits, so that no sum overflows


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
    return again(build, rescale, narrow)


def _pooled_rows(image: Value, build: Builder) -> Value:
    return build(tosa.max_pool2d, image, kernel=[1, dims(image)[2]], stride=[1, 1], pad=[0] * 4, nan_mode="PROPAGATE")


@candidate(tosa.reduce_max)
def maximum_by_pool(op: Op, build: Builder) -> Value:
    """A maximum along the last axis is a max pool on the transpose, which has a channel for each row."""
    rows, length, inner = _around(op)
    need(op.type.element in ACCUMULATORS and inner == 1 and rows > 1 and length > 1)
    return _pooled_rows(transposed(build, build.reshape(op.input, [1, 1, rows, length]), [0, 1, 3, 2]), build)


@candidate(tosa.max_pool2d)
def separate_max_pool(op: Op, build: Builder) -> Value:
    """A max pool with large windows is one down the columns and one along the rows."""
    (height, width), (down, across), x = op.kernel, op.stride, op.input
    batch, rows, columns, depth = dims(op.result)
    need(x.type.element in ACCUMULATORS)
    if max(op.stride) > MAX_STRIDE and op.kernel == op.stride and not any(op.pad):  # as rows, they need no stride
        for count, size, inner in (
            (batch * rows, height, columns * width * depth),
            (batch * rows * columns, width, depth),
        ):
            x = _pooled_rows(build.reshape(x, [1, count, size, inner]), build) if size > 1 else x
        return x
    need(height * across + width < height * width)
    between = x.type.with_shape([batch, rows, *dims(x)[2:]])
    x = build.like(op, x, type=between, kernel=[height, 1], stride=[down, 1], pad=[*op.pad[:2], 0, 0])
    return build.like(op, x, kernel=[1, width], stride=[1, across], pad=[0, 0, *op.pad[2:]])


@candidate(tosa.max_pool2d)
def pool_before_table(op: Op, build: Builder) -> Value:
    """A max pool goes before a table that never falls."""
    table = maker(op.input, tosa.table)
    need(table.type.element is I8 and len(op.input.uses) == 1 and np.diff(array_of(table.table).astype(int)).min() >= 0)
    return activated(build, build.like(op, table.input1), (table,))


def _summed(op: Op, build: Builder) -> tuple[Value, Op, tuple[Op, ...]]:
    """For a quantized sum: its terms as [outer, terms, inner], the rescale before it, and the ops after it."""
    value, activations = before_activations(op)
    last = maker(value, tosa.rescale)
    total = maker(unshaped(last.input), tosa.reduce_sum)
    outer, count, inner = _around(total)
    while (earlier := unshaped(total.input).made_by(tosa.reduce_sum)) and _around(earlier)[2] in (inner, count * inner):
        total, count = earlier, count * _around(earlier)[1]
    first = maker(unshaped(total.input), tosa.rescale)
    need(first.input.type.element is I8 and first.type.element is I32 and exact_left_shift(first) == 0)
    need(1 < count <= _MAX_TERMS and not last.per_channel and not last.output_unsigned)
    return build.reshape(first.input, [outer, count, inner]), first, (last, *activations)


@candidate(*LAYER_ENDS)
def sum_by_convolution(op: Op, build: Builder) -> Value:
    """An int8 sum is a convolution with ones."""
    terms, first, tail = _summed(op, build)
    outer, count, inner = dims(terms)
    x = build.reshape(terms, [1, 1, outer, count] if inner == 1 else [1, outer, count, inner])
    layer = replace(
        Layer.copying(x, build), size=(1, outer) if inner == 1 else (outer, 1), input_zp=number(first.input_zp),
        weights=np.ones((1, 1, 1, count) if inner == 1 else (inner, 1, count, 1), np.int16),
        bias=np.zeros(inner, int), is_depthwise=inner > 1,
    )  # fmt: skip
    return activated(build, layer.sums(), tail)


@candidate(*LAYER_ENDS)
def sum_by_matmul(op: Op, build: Builder) -> Value:
    """An int8 sum along an axis other than the last is a matmul with ones."""
    terms, first, tail = _summed(op, build)
    outer, count, inner = dims(terms)
    need(inner > 1)
    ones, zero = constant(build, np.ones((outer, 1, count), int), I8), constant(build, [0], I8)
    sums = build(tosa.matmul, ones, terms, zero, first.input_zp, type=tensor([outer, 1, inner], I32))
    return activated(build, sums, tail)


@candidate(tosa.avg_pool2d)
def average_by_columns(op: Op, build: Builder) -> Value:
    """An int8 average of a whole image adds up its columns, which a depthwise convolution has summed."""
    (_, height, width, depth), count = dims(op.input), math.prod(op.kernel)
    need(op.type.element is I8 and op.kernel == (height, width) and not any(op.pad) and 64 < count <= _MAX_TERMS)
    copy = Layer.copying(op.input, build)
    ones = np.ones((depth, height, 1, 1), np.int16)
    columns = replace(copy, weights=ones, size=(1, width), input_zp=number(op.input_zp), output=I32).built()
    bits = (count - 1).bit_length()  # the scale is the specification's reciprocal_scale
    multipliers, shifts = np.array([(((1 << 30) + 1) << bits) // count]), np.array([30 + bits])
    average = replace(copy, multipliers=multipliers, shifts=shifts, output_zp=number(op.output_zp))
    return average.scaled(build(tosa.reduce_sum, columns, axis=2))
