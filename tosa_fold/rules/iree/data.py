"""Constants in the forms that IREE reads."""

from __future__ import annotations

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I4, I8, I16, I32, I48
from tosa_fold.ops import arith, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.target.iree import FUSED_BYTES, is_rescale_parameter


@rule(tosa.const, arith.constant)
def inline_small_resource(op: Op, build: Builder) -> Value | None:
    """For IREE, data stands inline if it becomes part of the code, or has elements of an odd width."""
    held = op.result.constant
    if held is None or held.blob is None or held.data is None:
        return None
    is_fused = held.count * held.format.bits <= 8 * FUSED_BYTES or is_rescale_parameter(op.result)
    if not is_fused and held.format.bits in (1, 8, 16, 32, 64):
        return None
    inline = Elements(held.type, held.data)
    return build.like(op, values=inline) if op.kind is tosa.const else build.like(op, value=inline)


@rule(*tosa.CONVOLUTIONS)
def widen_weights(op: Op, build: Builder) -> Value | None:
    """For IREE, weights of i4 become i8, and those of a sum in i48 lose their zero point."""
    weight, point = op.weight, op.weight_zp.scalar
    if point is None or not (weight.type.element is I4 or (point and op.acc_type is I48)):
        return None
    element, ones = I8 if weight.type.element is I4 else I16, [1] * (weight.type.rank or 0)
    weight = build.evaluated(build(tosa.cast, weight, type=weight.type.with_element(I32)))
    weight = build.evaluated(build(tosa.sub, weight, build.splat(point, weight.type.with_shape(ones))))
    weight = build.evaluated(build(tosa.cast, weight, type=weight.type.with_element(element)))
    zero = build.splat(0, op.weight_zp.type.with_element(element))
    return build.like(op, op.input, weight, op.bias, op.input_zp, zero)
