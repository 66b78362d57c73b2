"""What a cast from a float to an integer does by itself: it rounds half to even, and it saturates."""

from __future__ import annotations

from collections.abc import Hashable

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import BF16, F16, F32, I8, I16, I32
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule

_MAX_ZERO_POINT = 1 << 24  # far from where i32 saturates
_ROUNDING_DEPTH = 8  # ops from the select up to x


def _term(kind: Kind, *operands: Hashable) -> Hashable:
    return kind, frozenset(operands) if kind.commutative else operands


def _round_half_to_even() -> Hashable:
    """How torch-mlir spells it, since TOSA has no such op."""
    floor = _term(tosa.floor, "x")
    fraction = _term(tosa.sub, "x", floor)
    is_even = _term(tosa.equal, floor, _term(tosa.mul, _term(tosa.floor, _term(tosa.mul, floor, 0.5)), 2.0))
    is_even_tie = _term(tosa.logical_and, _term(tosa.equal, fraction, 0.5), is_even)
    goes_down = _term(tosa.logical_or, _term(tosa.greater, 0.5, fraction), is_even_tie)
    return _term(tosa.select, goes_down, floor, _term(tosa.ceil, "x"))


def _term_of(value: Value, x: Value, depth: int) -> Hashable:
    """A value as an expression in `x` and single numbers."""
    op = value.op
    if value is x:
        return "x"
    if op is None or not op.kind.elementwise or not depth:
        return value.scalar
    return _term(op.kind, *[_term_of(operand, x, depth - 1) for operand in op.operands[: op.kind.elementwise]])


def _before_rounding(value: Value) -> Value | None:
    """The `x` of a value that is `x` rounded half to even."""
    select = value.made_by(tosa.select)
    ceil = select and select.input3.made_by(tosa.ceil)
    if ceil is None or ceil.input1.type is not value.type:
        return None
    return ceil.input1 if _term_of(value, ceil.input1, _ROUNDING_DEPTH) == _round_half_to_even() else None


def _quantizes(cast: Op) -> bool:
    return cast.type.element in (I8, I16, I32) and cast.input.type.element in (F16, BF16, F32)


def _clamp_of(value: Value) -> Op | None:
    """The clamp that makes a value, if it lets NaN through."""
    clamp = value.made_by(tosa.clamp)
    return clamp if clamp and clamp.nan_mode == "PROPAGATE" else None


@rule(tosa.cast)
def drop_clamp_before_cast(op: Op, build: Builder) -> Value | None:
    """A float need not be clamped to the range of the integer that it is cast to."""
    clamp = _clamp_of(op.input) if _quantizes(op) else None
    if clamp is None or op.type.format is None:
        return None
    limit = 1 << (op.type.format.bits - 1)
    return build.like(op, clamp.input) if clamp.min_val <= -limit and clamp.max_val >= limit - 1 else None


@rule(tosa.cast)
def round_by_cast(op: Op, build: Builder) -> Value | None:
    """The 12 ops that round half to even before a cast to an integer go, or with a zero point become two casts.

    No rule does this for a result that stays a float, since a cast defines nothing for NaN, and saturates.
    """
    if not _quantizes(op):
        return None
    clamp = _clamp_of(op.input)
    value = clamp.input if clamp else op.input
    add = value.made_by(tosa.add)
    rounded = add.input1 if add else value
    x = _before_rounding(rounded)
    if x is None:
        return None
    if add:  # to add first would round the sum, and move the ties
        zero_point = add.input2.scalar
        if zero_point is None or not abs(zero_point) <= _MAX_ZERO_POINT or op.type.element is I32:
            return None
        whole = build(tosa.cast, x, type=x.type.with_element(I32))
        x = build.like(add, build(tosa.cast, whole, type=x.type), add.input2)
    return build.like(op, build.like(clamp, x) if clamp else x)
