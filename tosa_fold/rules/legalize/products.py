"""Matmuls and convolutions with types that the target lacks, mostly a narrower result than it has."""

from __future__ import annotations

import math

from tosa_fold.analysis.ranges import nearby_range
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import F32, I8, I16, I32, I48, Type, is_float, is_integer, tensor
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.legalize.casts import cast
from tosa_fold.rules.legalize.steps import Steps, legalization, types_holding
from tosa_fold.target.serializer import is_beyond_int4

_PRODUCTS = (tosa.matmul, tosa.matmul_t, *tosa.CONVOLUTIONS)
# Of the weights. The other convolutions sum over all axes but the first.
_SUMMED_AXES: dict[Kind, tuple[int, ...]] = {tosa.matmul: (-2,), tosa.matmul_t: (-1,), tosa.depthwise_conv2d: (0, 1)}


@legalization(*_PRODUCTS, rounds=True)
def round_after_matmul(op: Op, steps: Steps) -> Value:
    """A matmul or a convolution of floats with a result that the target lacks gives f32, which is then rounded."""
    steps.require(is_float(op.type) and F32 in types_holding(op.type.element)[1:])
    return cast(steps, _with_result(op, steps, F32), op.type.element)


@legalization(*_PRODUCTS)
def narrow_after_matmul(op: Op, steps: Steps) -> Value:
    """A matmul or a convolution of integers with a narrow result gives its whole sum, and keeps the low bits."""
    steps.require(op.type.element in (I8, I16, I32) and is_integer(op.operands[0].type))
    if op.operands[0].type.element is I8:
        return cast(steps, _with_result(op, steps, I32), op.type.element)
    wide = _with_result(op, steps, I48)
    steps.require(_largest_sum(op) < 1 << 31)  # only a rescale leads out of i48, and that does not wrap
    parameters = [(1 << 14, I16), (14, I8), (0, I48), (0, I32)]  # a factor of 1, and no zero points
    rescaled = steps.build(
        tosa.rescale, wide, *[steps.build.splat(number, tensor([1], type)) for number, type in parameters],
        type=op.type.with_element(I32), scale32=False, rounding_mode="SINGLE_ROUND", per_channel=False,
        input_unsigned=False, output_unsigned=False,
    )  # fmt: skip
    return cast(steps, steps.checked(rescaled), op.type.element)


@rule(*tosa.CONVOLUTIONS)
def widen_weights_beyond_int4(op: Op, build: Builder) -> Value | None:
    """For TOSA, i4 weights with a -8, which quantizers write and the specification lacks, are i8."""
    target = build.context.target
    if target is None or not target.is_tosa_spec or not (is_beyond_int4(op.weight.constant) and op.weight_zp.constant):
        return None
    weight, zero = (
        build.evaluated(build(tosa.cast, value, type=value.type.with_element(I8)))
        for value in (op.weight, op.weight_zp)
    )
    return build.like(op, op.input, weight, op.bias, op.input_zp, zero) if weight.constant else None


def _with_result(op: Op, steps: Steps, wide: Type) -> Value:
    operands, build = list(op.operands), steps.build
    if op.kind in tosa.CONVOLUTIONS and op.bias.type.element is not wide:
        if wide is I48:  # TOSA has no cast to it, so the bias has to be a constant
            operands[2] = build.evaluated(build(tosa.cast, op.bias, type=op.bias.type.with_element(I48)))
            steps.require(operands[2].constant)
        else:
            operands[2] = cast(steps, op.bias, wide)
    return steps.checked(build.like(op, *operands, type=op.type.with_element(wide)))


def _largest_sum(op: Op) -> float:
    """A bound on the size of the result, from the range of the data and the weights of each output."""
    data, weight, *_, data_zp, weight_zp = op.operands
    shape, bias = weight.type.static, _magnitude(op.bias) if op.kind in tosa.CONVOLUTIONS else 0
    if shape is None:
        return math.inf
    axes = _SUMMED_AXES.get(op.kind, tuple(range(1, len(shape))))
    terms = math.prod(shape[axis] for axis in axes)
    weights = terms * _magnitude(weight)
    if weight.constant and weight.constant.data and weight.scalar is None:
        from tosa_fold.evaluate.tensors import to_tensor
        from tosa_fold.numerics.arrays import decode

        numbers = decode(to_tensor(weight.constant).bits, weight.constant.format)
        weights = int(abs(numbers.astype("i4")).sum(axes, "i8").max(initial=0))
    return (_magnitude(data) + _magnitude(data_zp)) * (weights + terms * _magnitude(weight_zp)) + bias


def _magnitude(value: Value) -> float:
    low, high = nearby_range(value)
    return max(-low, high)
