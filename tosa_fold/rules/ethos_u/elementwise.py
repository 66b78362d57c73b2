"""Quantized adds, subs and muls as something that an NPU fuses, or runs on its multipliers."""

from __future__ import annotations

import numpy as np

from tosa_fold.evaluate.tensors import to_tensor
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I8
from tosa_fold.numerics.arrays import Array, decode
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import candidate, maker, need
from tosa_fold.rules.ethos_u.layers import LAYER_ENDS, Layer, activated, before_activations, is_activation
from tosa_fold.rules.ethos_u.tensors import again, constant, dims, number, unshaped
from tosa_fold.rules.ethos_u.tracing import moved
from tosa_fold.rules.quantized.exhaustive import outputs_for_all
from tosa_fold.rules.quantized.rescales import SHIFTS, exact_left_shift, rounds_once
from tosa_fold.target.fused_groups import widens

_BYTES = np.arange(-128, 128)[:, None]
_MAX_HOIST = 8  # ops


@candidate(tosa.rescale)
def unshift_operands(op: Op, build: Builder) -> Value:
    """Where both operands of an add or a sub are shifted left, the rescale after it does that much of the shift."""
    binary = maker(unshaped(op.input), tosa.add, tosa.sub)
    rescales = [maker(operand, tosa.rescale) for operand in binary.operands]
    need(all(map(widens, rescales)) and not any(each.per_channel for each in (op, *rescales)))
    bits = min(exact_left_shift(each) or 0 for each in rescales)
    need(bits and rounds_once(op) and number(op.shift) - bits in SHIFTS)

    def shifting(old: Op, x: Value, more: int) -> Value:
        return again(build, old, x, old.multiplier, build.splat(number(old.shift) + more, old.shift.type))

    return shifting(op, build.like(binary, *[shifting(each, each.input, bits) for each in rescales]), -bits)


@candidate(*LAYER_ENDS)
def share_reshape(op: Op, build: Builder) -> Value:
    """A quantized add or the like takes the shape in which others read its operand, which then needs no copy."""
    value, activations = before_activations(op)
    last = maker(value, tosa.rescale)
    binary = maker(unshaped(last.input), tosa.add, tosa.sub, tosa.mul)
    rescales = [maker(unshaped(operand), tosa.rescale) for operand in binary.operands[:2]]
    need(all(each.type.count == op.type.count and not each.per_channel for each in (last, *rescales)))
    sources = [unshaped(each.input) for each in rescales]
    shared = [(x, user) for x in sources if len(x.users) > 1 for user in x.users]
    shapes = [dims(user.result if user.kind is tosa.reshape else x) for x, user in shared]
    others = [shape for shape in shapes if shape != dims(binary.result)]
    need(others)
    wide = [again(build, each, build.reshape(x, others[0])) for each, x in zip(rescales, sources)]
    return activated(build, again(build, binary, *wide), (last, *activations))


def _of_one_input(rescale: Op) -> tuple[Value, Op, int]:
    """For a rescale that ends an int8 add, sub or mul of one tensor: the tensor, the op, and its constants' count."""
    binary = maker(unshaped(rescale.input), tosa.add, tosa.sub, tosa.mul)
    need(rescale.type.element is I8 and not rescale.per_channel and not rescale.output_unsigned)
    inputs, channels = set(), 1
    for operand in binary.operands[:2]:
        source = unshaped(operand)
        if not source.constant:
            widening = maker(source, tosa.rescale)
            need(not widening.per_channel)
            source = widening.input
        if not source.constant:
            need(operand.type.count == binary.type.count)
            inputs.add(source)
        elif source.scalar is None:
            channels = dims(binary.result)[-1]
            need(operand.type.count == dims(operand)[-1] == channels)
    need(len(inputs) == 1)
    (x,) = inputs
    need(x.type.element is I8)
    return x, binary, channels


def _outputs(x: Value, result: Value, build: Builder) -> Array:
    """What `result` is for each value of `x`, with a column for each channel."""
    table = outputs_for_all([x], result, build)
    need(table)
    assert table is not None
    return decode(to_tensor(table).bits, table.format).astype(np.int64)


@candidate(*LAYER_ENDS)
def tabulate_quantized_op(op: Op, build: Builder) -> Value:
    """An int8 square, or an add or mul of one number, is a table."""
    x, _, channels = _of_one_input(maker(before_activations(op)[0], tosa.rescale))
    need(channels == 1)
    return build(tosa.table, x, constant(build, _outputs(x, op.result, build).ravel(), I8), type=x.type)


def _scales(sums: Array, outputs: Array, zero_point: int) -> tuple[Array, Array, Array]:
    """For each channel a multiplier and a shift from the sums to the outputs, and whether they give every one."""
    low = np.where(outputs > -128, outputs - zero_point - 0.5, -np.inf)
    high = np.where(outputs < 127, outputs - zero_point + 0.5, np.inf)
    ends = np.sort([low, high] / np.where(sums, sums, np.nan), 0)
    least, most = np.fmax.reduce(ends[0], initial=2.0**-30), np.fmin.reduce(ends[1], initial=2.0**8)
    fraction, exponent = np.frexp(np.clip((least + np.minimum(most, 2 * least)) / 2, 2.0**-30, 2.0**8))
    multipliers, shifts = (fraction * 2**31).astype(np.int64), 31 - exponent.astype(np.int64)
    half = 1 << (shifts - 1)
    scaled = np.clip(((sums * multipliers + half) >> shifts) + zero_point, -128, 127)
    return multipliers, shifts, ((scaled == outputs) & (abs(sums) < np.minimum(half, 1 << 30))).all(0)


@candidate(*LAYER_ENDS)
def constant_by_convolution(op: Op, build: Builder) -> Value:
    """An int8 add or mul of a constant for each channel is a depthwise convolution, if one fits all 256 inputs."""
    value, activations = before_activations(op)
    rescale = maker(value, tosa.rescale)
    x, binary, channels = _of_one_input(rescale)
    need(channels > 1)
    outputs, wide, zero_point = _outputs(x, value, build), _outputs(x, binary.result, build), number(rescale.output_zp)
    slope = (wide[-1] - wide[0]) / 255
    offset = np.clip(wide[128] / np.where(slope, abs(slope), 1), -(2**22), 2**22)
    fitted, left = np.zeros((4, channels), np.int64), np.arange(channels)
    for size in range(127, 0, -1):  # each rounds the bias another way
        weights, bias = np.sign(slope[left]).astype(np.int64) * size, np.rint(offset[left] * size).astype(np.int64)
        *scales, fits = _scales(_BYTES * weights + bias, outputs[:, left], zero_point)
        fitted[:, left], left = (weights, bias, *scales), left[~fits]
        if not left.size:
            break
    need(not left.size)
    width = dims(x)[-2] if dims(x)[-1] == channels and len(dims(x)) > 1 else 1
    image = build.reshape(x, [1, (x.type.count or 0) // (width * channels), width, channels])
    weights, bias, multipliers, shifts = fitted
    return Layer(
        build, image, weights[:, None, None, None], bias, multipliers, shifts, (dims(image)[1], width), I8,
        is_depthwise=True, output_zp=zero_point, activations=activations,
    ).as_row().built()  # fmt: skip


@candidate(tosa.clamp, tosa.table)
def activate_before_layout(op: Op, build: Builder) -> Value:
    """A clamp or a table moves up past transposes and concats to the quantized ops before them, where it fuses."""

    def hoisted(value: Value, depth: int) -> Value:
        need(len(value.uses) == 1 and depth < _MAX_HOIST)
        before = maker(value, tosa.rescale, tosa.reshape, tosa.transpose, tosa.concat)
        if before.kind is tosa.rescale:
            return activated(build, value, (op,))
        parts = [hoisted(part, depth + 1) for part in moved(before)]
        return build.like(before, *parts, *before.operands[len(parts) :])

    need(is_activation(op) and not op.operands[0].made_by(tosa.rescale))
    return hoisted(op.operands[0], 0)
