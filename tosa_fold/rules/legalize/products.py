"""Matmuls and convolutions with types that the target lacks, mostly a narrower result than it has."""

from __future__ import annotations

import itertools
import math

from tosa_fold.analysis.ranges import nearby_range
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import I8, I16, I32, I48, Type, is_float, is_integer, tensor
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.legalize.casts import cast
from tosa_fold.rules.legalize.steps import Steps, legalization, types_holding
from tosa_fold.target.serializer import is_beyond_int4

_PRODUCTS = (tosa.matmul, tosa.matmul_t, *tosa.CONVOLUTIONS)
_SUMMED_AXES: dict[Kind, tuple[int, ...]] = {tosa.matmul: (-2,), tosa.matmul_t: (-1,), tosa.depthwise_conv2d: (0, 1)}


@legalization(*_PRODUCTS, rounds=True)
def round_after_matmul(op: Op, steps: Steps) -> Value:
    """A matmul or a convolution of floats with a result that the target lacks gives a wider one, and rounds it."""
    steps.require(is_float(op.type))
    wider = types_holding(op.type.element)[1:]
    return steps.first(wider, lambda wide: cast(steps, _with_result(op, steps, wide), op.type.element))


@legalization(*_PRODUCTS)
def narrow_after_matmul(op: Op, steps: Steps) -> Value:
    """A matmul or a convolution of integers with a narrow result gives its whole sum, and keeps the low bits."""
    steps.require(op.type.element in (I8, I16, I32) and is_integer(op.operands[0].type))
    if op.operands[0].type.element is I8:
        return cast(steps, _with_result(op, steps, I32), op.type.element)
    return cast(steps, steps.first([_through_i48, _byte_by_byte], lambda way: way(op, steps)), op.type.element)


def _through_i48(op: Op, steps: Steps) -> Value:
    wide = _with_result(op, steps, I48)
    steps.require(_largest_sum(op) < 1 << 31)  # only a rescale leads out of i48, and that does not wrap
    parameters = [(1 << 14, I16), (14, I8), (0, I48), (0, I32)]  # a factor of 1, and no zero points
    rescaled = steps.build(
        tosa.rescale, wide, *[steps.build.splat(number, tensor([1], type)) for number, type in parameters],
        type=op.type.with_element(I32), scale32=False, rounding_mode="SINGLE_ROUND", per_channel=False,
        input_unsigned=False, output_unsigned=False,
    )  # fmt: skip
    return steps.checked(rescaled)


def _byte_by_byte(op: Op, steps: Steps) -> Value:
    """Long multiplication in base 256, by products of i8. No step overflows, and the result wraps at 32 bits."""
    build, (data, weight, *biases, data_zp, weight_zp) = steps.build, op.operands
    steps.require(data.type.element is I16 and op.type.rank)
    steps.require(_terms(op) * (1 << 17) + sum(map(_magnitude, biases)) < 1 << 31)
    biases, props = [cast(steps, bias, I32) for bias in biases], {"acc_type": I32} if biases else {}
    columns: dict[int, Value] = {}
    lefts, rights = _bytes(steps, data, data_zp), _bytes(steps, weight, weight_zp)
    for (one, (a, a_zp)), (other, (b, b_zp)) in itertools.product(enumerate(lefts), enumerate(rights)):
        part = steps.checked(build.like(op, a, b, *biases, a_zp, b_zp, type=op.type.with_element(I32), **props))
        columns[one + other] = steps(tosa.add, part, columns[one + other]) if one + other in columns else part
        biases = [build.splat(0, tensor([1], I32)) for _ in biases]

    def joined(low: Value, *higher: Value) -> Value:
        if not higher:
            return low
        carried = steps(tosa.add, higher[0], steps(tosa.arithmetic_right_shift, low, 8, round=False))
        high = steps(tosa.logical_left_shift, joined(carried, *higher[1:]), 8)
        return steps(tosa.bitwise_or, high, steps(tosa.bitwise_and, low, 255))

    return joined(*columns.values())


def _bytes(steps: Steps, x: Value, zero_point: Value) -> list[tuple[Value, Value]]:
    """The bytes of x, lowest first, each with its zero point. That of -128 gives the low byte no sign."""
    if x.type.element is not I16:
        return [(x, zero_point)]
    steps.require(zero_point.scalar == 0)
    low, high = steps(tosa.bitwise_xor, x, 128), steps(tosa.arithmetic_right_shift, x, 8, round=False)
    return [(cast(steps, byte, I8), steps.build.splat(at, tensor([1], I8))) for byte, at in [(low, -128), (high, 0)]]


@rule(*tosa.CONVOLUTIONS)
def widen_weights_beyond_int4(op: Op, build: Builder) -> Value | None:
    """For TOSA, i4 weights with a -8, which quantizers write and the specification lacks, are i8."""
    target = build.context.target
    if target is None or not target.is_tosa_spec or not is_beyond_int4(op.weight.constant) or op.weight_zp.scalar != 0:
        return None
    held = op.weight.constant
    assert held and held.data
    extended = bytes([((byte & 15) ^ 8) - 8 & 255 for byte in range(256)])  # each i4 is stored in a byte already
    weight = build.constant(Elements(held.type.with_element(I8), Bytes(held.data.whole().translate(extended))))
    return build.like(op, op.input, weight, op.bias, op.input_zp, build.splat(0, tensor([1], I8)))


def _with_result(op: Op, steps: Steps, wide: Type) -> Value:
    operands, build = list(op.operands), steps.build
    if op.kind in tosa.CONVOLUTIONS and op.bias.type.element is not wide:
        if wide is I48:  # TOSA has no cast to it, so the bias has to be a constant
            operands[2] = build.evaluated(build(tosa.cast, op.bias, type=op.bias.type.with_element(I48)))
            steps.require(operands[2].constant)
        else:
            operands[2] = cast(steps, op.bias, wide)
    return steps.checked(build.like(op, *operands, type=op.type.with_element(wide)))


def _summed_axes(op: Op) -> tuple[int, ...]:
    """Of the weights. Most convolutions sum over all axes but the first."""
    return _SUMMED_AXES.get(op.kind, tuple(range(1, op.operands[1].type.rank or 1)))


def _terms(op: Op) -> float:
    """How many products make up one element of the result."""
    shape = op.operands[1].type.shape
    return math.prod(shape[axis] or math.inf for axis in _summed_axes(op)) if shape else math.inf


def _largest_sum(op: Op) -> float:
    """A bound on the size of the result, from the range of the data and the weights of each output."""
    data, weight, *biases, data_zp, weight_zp = op.operands
    weights = _terms(op) * _magnitude(weight)
    if weight.constant and weight.constant.data and weight.scalar is None:
        from tosa_fold.evaluate.tensors import to_tensor
        from tosa_fold.numerics.arrays import decode

        numbers = decode(to_tensor(weight.constant).bits, weight.constant.format)
        weights = int(abs(numbers.astype("i4")).sum(_summed_axes(op), "i8").max(initial=0))
    weights += _terms(op) * _magnitude(weight_zp)
    return (_magnitude(data) + _magnitude(data_zp)) * weights + sum(map(_magnitude, biases))


def _magnitude(value: Value) -> float:
    low, high = nearby_range(value)
    return max(-low, high)
