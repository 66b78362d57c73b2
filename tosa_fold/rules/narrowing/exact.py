"""The narrowing that changes no result, and so belongs to the full job."""

from __future__ import annotations

import math

from tosa_fold.ir.elements import INLINE_LIMIT, Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import BF16, F16, F32, F64, I64, Type, holds_all_values
from tosa_fold.ir.walk import ops_of
from tosa_fold.numerics.formats import FloatFormat, Number
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.target.environment import lacks_integer_profile
from tosa_fold.target.profiles import needs_i64


@sweep()
def narrow_what_fits(function: Op, rewriter: Rewriter) -> None:
    """Work on i64 that provably fits is done in i32, and f64 that only moves widened floats in f32."""
    elements = {result.type.element for op in ops_of(function) for result in op.results}
    for wide in (I64, F64):
        is_possible = wide in elements and rewriter.context.may_build(tosa.cast)
        if is_possible and not (wide is I64 and lacks_integer_profile(function)):
            from tosa_fold.rules.narrowing.policies import proven, worthwhile
            from tosa_fold.rules.narrowing.retyping import Retyping

            retyping = Retyping(wide, rewriter)
            retyping.apply(worthwhile([op for op in proven(ops_of(function), wide) if not needs_i64(op)], retyping))


@rule(*tosa.COMPARISONS)
def compare_before_widening(op: Op, build: Builder) -> Value | None:
    """A comparison of a widened float with another, or with a constant, is done in the narrow type."""
    sources = [_before_widening(operand) for operand in op.operands]
    narrow = {source.type.element for source in sources if source}
    if len(narrow) != 1:
        return None
    (element,) = narrow
    operands = [source or _threshold(op, index, element, build) for index, source in enumerate(sources)]
    if op.type.count and any(operand and math.isnan(operand.scalar or 0) for operand in operands):
        return build.splat(0, op.type)
    return build.like(op, operands[0], operands[1]) if operands[0] and operands[1] else None


def _before_widening(value: Value) -> Value | None:
    cast = value.made_by(tosa.cast)
    if cast is None or (source := cast.input.type).element not in (F16, BF16, F32) or source.shape != value.type.shape:
        return None
    return cast.input if source is not value.type and holds_all_values(value.type, source) else None


def _threshold(comparison: Op, index: int, element: Type, build: Builder) -> Value | None:
    """A constant operand in a narrower type, rounded to the side on which every comparison comes out as before."""
    constant, format = comparison.operands[index].constant, element.format
    if constant is None or (constant.scalar is None and constant.count > INLINE_LIMIT):
        return None
    assert isinstance(format, FloatFormat)
    numbers = (constant.values or ()) if constant.scalar is None else [constant.scalar]
    upward = (comparison.kind is tosa.greater) == (index == 0)
    rounded = [_rounded(number, format, upward) for number in numbers]
    if comparison.kind is tosa.equal:  # nothing equals a number that the type lacks, just as nothing equals NaN
        rounded = [new if new == old else math.nan for new, old in zip(rounded, numbers)]
    if not rounded or any(0 < abs(number) < format.smallest_normal for number in rounded):
        return None  # a back end may flush a subnormal
    return build.constant(Elements.of(rounded, constant.type.with_element(element)))


def _rounded(number: Number, format: FloatFormat, upward: bool) -> float:
    pattern = format.encode(number)
    nearest = format.decode(pattern)
    if math.isnan(number) or nearest == number or (nearest > number) == upward:
        return nearest
    return format.decode(pattern + (1 if upward == (number > 0) else -1))
