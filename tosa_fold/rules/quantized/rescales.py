"""Rescales that change nothing, and rescales in a row."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.target.fused_groups import widens

SHIFTS = range(2, 63)  # with any other, the result is unpredictable
_ROUNDS_ONCE = 31  # the largest shift at which DOUBLE_ROUND is SINGLE_ROUND


def exact_left_shift(rescale: Op) -> int | None:
    """The `n` of a rescale that multiplies by `2**n`, and so rounds nothing. None if it meets an ERROR_IF."""
    multiplier, shift = rescale.multiplier.scalar, rescale.shift.scalar
    if not isinstance(multiplier, int) or not isinstance(shift, int) or shift not in SHIFTS or multiplier <= 0:
        return None
    factor, remainder = divmod(multiplier, 1 << shift)
    if remainder or factor.bit_count() != 1:
        return None
    from tosa_fold.target.error_ifs import error_if

    return None if error_if(rescale, strict=False) else factor.bit_length() - 1


def rounds_once(rescale: Op) -> bool:
    return rescale.rounding_mode == "SINGLE_ROUND" or (rescale.shift.scalar or 0) <= _ROUNDS_ONCE


@rule(tosa.rescale)
def drop_unit_rescale(op: Op, build: Builder) -> Value | None:
    """A rescale at scale 1 that keeps the type and the zero point is its input."""
    if op.input.type is not op.type or op.input_unsigned != op.output_unsigned or exact_left_shift(op) != 0:
        return None
    zero_point = op.input_zp.scalar
    return op.input if zero_point is not None and zero_point == op.output_zp.scalar else None


def as_one_rescale(value: Value, build: Builder) -> Value | None:
    """A rescale after one that widens by a power of two, as one that shifts that much less. It may round once."""
    outer = value.made_by(tosa.rescale)
    inner = outer and outer.input.op
    if outer is None or inner is None or not widens(inner):
        return None
    left_shift, shift, narrow = exact_left_shift(inner), outer.shift.scalar, inner.input.type.format
    if left_shift is None or narrow is None or narrow.bits + left_shift > 31:
        return None
    if not isinstance(shift, int) or shift not in SHIFTS or shift - left_shift not in SHIFTS:
        return None
    if inner.input_unsigned or inner.output_unsigned or outer.input_unsigned or outer.output_unsigned:
        return None  # TOSA has unsigned rescales for a few pairs of types only
    new_shift = build.splat(shift - left_shift, outer.shift.type)
    return build.like(outer, inner.input, outer.multiplier, new_shift, inner.input_zp, outer.output_zp)


@rule(tosa.rescale)
def merge_rescales(op: Op, build: Builder) -> Value | None:
    """A rescale that rounds once, after one that widens by a power of two, reads the first one's input."""
    merged = as_one_rescale(op.result, build)
    rounds_nothing = merged and merged.op and exact_left_shift(merged.op) is not None
    return merged if rounds_once(op) or rounds_nothing else None
