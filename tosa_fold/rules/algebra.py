"""Elementwise ops that do nothing, or that a cheaper op can do. No result changes by a bit."""

from __future__ import annotations

from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import I8, Type, tensor
from tosa_fold.numerics.formats import BOOL, FloatFormat, IntFormat
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.matching import broadcasts_to, is_float, is_plain

_NEUTRAL: dict[Kind, int] = {
    tosa.logical_and: 1, tosa.logical_or: 0, tosa.logical_xor: 0,
    tosa.bitwise_and: -1, tosa.bitwise_or: 0, tosa.bitwise_xor: 0,
    tosa.logical_left_shift: 0, tosa.logical_right_shift: 0, tosa.arithmetic_right_shift: 0,
    tosa.pow: 1,
}  # fmt: skip


@rule(tosa.identity)
def drop_identity(op: Op, build: Builder) -> Value | None:
    """identity(x) is x."""
    return op.operands[0]


@rule(*_NEUTRAL)
def drop_neutral_operand(op: Op, build: Builder) -> Value | None:
    """x and true, x or 0, x xor 0, a shift by 0 and pow(x, 1) are x."""
    x, other = op.operands
    return x if _is_everywhere(other, _NEUTRAL[op.kind], x) else None


@rule(tosa.maximum, tosa.minimum, tosa.logical_and, tosa.logical_or, tosa.bitwise_and, tosa.bitwise_or)
def drop_repeated_operand(op: Op, build: Builder) -> Value | None:
    """The maximum, minimum, and, or of x with itself is x."""
    return op.operands[0] if op.operands[0] is op.operands[1] else None


@rule(tosa.logical_not, tosa.bitwise_not, tosa.reverse)
def cancel_involution(op: Op, build: Builder) -> Value | None:
    """Two nots cancel, and so do two reverses of one axis."""
    inner = op.operands[0].made_by(op.kind)
    return inner.operands[0] if inner and inner["axis"] == op["axis"] else None


@rule(tosa.pow)
def square_by_mul(op: Op, build: Builder) -> Value | None:
    """pow(x, 2) is x * x, which is also defined for negative x."""
    x, exponent = op.operands
    return product(build, x, x, op.type) if _is_everywhere(exponent, 2, x) else None


@rule(tosa.minimum, tosa.maximum)
def bounds_to_clamp(op: Op, build: Builder) -> Value | None:
    """A maximum and a minimum of floats with single numbers are one clamp."""
    inner = op.operands[0].made_by(tosa.maximum if op.kind is tosa.minimum else tosa.minimum)
    if inner is None or len(inner.result.uses) > 1 or not is_float(op.type) or inner["nan_mode"] != op["nan_mode"]:
        return None
    if op.kind is tosa.maximum and op["nan_mode"] == "IGNORE":
        return None  # this order turns NaN into the upper bound, and a clamp into the lower
    x, bounds = inner.operands[0], {each.kind: each.operands[1] for each in (inner, op)}
    low, high = bounds[tosa.maximum].scalar, bounds[tosa.minimum].scalar
    if low is None or high is None or not low < high or not all(broadcasts_to(b.type, x.type) for b in bounds.values()):
        return None
    min_val, max_val = (NumberAttr.of(bound, x.type.element) for bound in (low, high))
    return build(tosa.clamp, x, type=op.type, min_val=min_val, max_val=max_val, nan_mode=op["nan_mode"])


@rule(tosa.cast)
def cancel_cast_round_trip(op: Op, build: Builder) -> Value | None:
    """A cast to a type that holds every value, and back, is x."""
    inner = op.operands[0].made_by(tosa.cast)
    if inner is None or inner["input_unsigned"] or op["input_unsigned"]:
        return None
    x = inner.operands[0]
    return x if x.type is op.type and _comes_back(x.type.element, inner.type.element) else None


def product(build: Builder, left: Value, right: Value, type: Type | None = None) -> Value:
    """A mul with no shift."""
    return build(tosa.mul, left, right, build.splat(0, tensor([1], I8)), type=type)


def _is_everywhere(constant: Value, number: int, beside: Value) -> bool:
    element, scalar = constant.type.element, constant.scalar
    if scalar is None or element.format is None or not is_plain(element):
        return False
    return scalar == element.format.decode(element.format.encode(number)) and broadcasts_to(constant.type, beside.type)


def _comes_back(first: Type, via: Type) -> bool:
    narrow, wide = first.format, via.format
    if not is_plain(first) or not is_plain(via):
        return False
    if isinstance(wide, IntFormat):
        return isinstance(narrow, IntFormat) and narrow.bits <= wide.bits
    if not isinstance(wide, FloatFormat) or wide.specials != "ieee":
        return False
    if isinstance(narrow, FloatFormat):
        inside = narrow.highest <= wide.highest and narrow.bias <= wide.bias
        return inside and narrow.signed and narrow.fraction_bits <= wide.fraction_bits
    return narrow is BOOL or (isinstance(narrow, IntFormat) and narrow.bits - narrow.signed <= wide.fraction_bits + 1)
