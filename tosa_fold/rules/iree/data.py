"""Constants in the forms that IREE reads."""

from __future__ import annotations

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I4, I8, I16, I32, I48, is_float
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import ml_program, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.target.iree import FUSED_BYTES, is_rescale_parameter


@sweep()
def inline_small_resources(scope: Op, rewriter: Rewriter) -> None:
    """For IREE, data stands inline if it becomes part of the code, or has elements of i1, i4, i48 or f8."""
    for op in [op for op in ops_of(scope) if op.kind.is_constant or op.kind in (tosa.variable, ml_program.global_)]:
        for name, held in op.props.items():
            if isinstance(held, Elements) and held.blob and held.data and _is_misread(op, held):
                rewriter.set_attributes(op, **{name: Elements(held.type, held.data)})


def _is_misread(op: Op, held: Elements) -> bool:
    is_fused = held.count * held.format.bits <= 8 * FUSED_BYTES or any(map(is_rescale_parameter, op.results))
    return is_fused or held.format.bits in (1, 4, 48) or (is_float(held.type) and held.format.bits == 8)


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
