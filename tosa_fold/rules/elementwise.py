"""Elementwise ops and reductions that do nothing, or that a cheaper op can do."""

from __future__ import annotations

from tosa_fold.analysis.zeros import is_minus_zero, order_is_visible
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import BF16, F16, F32, I32, is_float, is_integer, is_plain
from tosa_fold.numerics.formats import IntFormat
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.matching import broadcast_is_known, broadcasts_to, must_keep_zero

_LARGEST_EXPONENT = 1024  # each squaring doubles the error so far
_NEUTRAL: dict[Kind, int] = {
    tosa.logical_and: 1, tosa.logical_or: 0, tosa.logical_xor: 0,
    tosa.bitwise_and: -1, tosa.bitwise_or: 0, tosa.bitwise_xor: 0,
    tosa.logical_left_shift: 0, tosa.logical_right_shift: 0, tosa.arithmetic_right_shift: 0,
    tosa.pow: 1,
}  # fmt: skip


def _other_operand(op: Op, number: int, either_side: bool = False) -> Value | None:
    """The operand that has the result's type and stands left of a splat of `number`, or on either side of one."""
    left, right = op.input1, op.input2
    for value, splat in ((left, right), (right, left)) if either_side else ((left, right),):
        if splat.scalar == number and value.type is op.type and is_plain(splat.type):
            return value if broadcast_is_known(value, splat) else None
    return None


def _unit_factor(mul: Op) -> int | None:
    """The factor that changes nothing: 1, or 1 << shift. None if the shift is unknown or not allowed."""
    shift = mul.shift.scalar
    if mul.type.element is not I32:
        return None if shift else 1
    return 1 << int(shift) if shift is not None and 0 <= shift < 64 else None


def _zero_product(mul: Op, build: Builder) -> Value | None:
    is_zero = _other_operand(mul, 0, either_side=True) and _unit_factor(mul)
    return build.splat(0, mul.type) if is_zero and mul.type.static is not None else None


@rule(tosa.add, tosa.sub)
def drop_zero_term(op: Op, build: Builder) -> Value | None:
    """x + 0, 0 + x and x - 0 are x, unless a result could show that -0 + 0 is +0."""
    x = _other_operand(op, 0, either_side=op.kind is tosa.add)
    if x is None:
        return None
    zero = op.input2 if x is op.input1 else op.input1
    adds_minus_zero = is_minus_zero(zero.scalar) == (op.kind is tosa.add)
    return x if adds_minus_zero or not must_keep_zero(op, build, x) else None


@rule(tosa.mul)
def integer_times_zero(op: Op, build: Builder) -> Value | None:
    """An integer times 0 is 0."""
    return _zero_product(op, build) if is_integer(op.type) else None


@rule(tosa.mul, exact=False)
def float_times_zero(op: Op, build: Builder) -> Value | None:
    """A float times 0 is taken to be 0, although NaN and infinity give NaN."""
    return _zero_product(op, build) if is_float(op.type) else None


@rule(tosa.mul)
def drop_unit_factor(op: Op, build: Builder) -> Value | None:
    """x * 1 and 1 * x are x; under a shift, one is 1 << shift."""
    one = _unit_factor(op)
    return None if one is None else _other_operand(op, one, either_side=True)


@rule(tosa.intdiv)
def drop_unit_divisor(op: Op, build: Builder) -> Value | None:
    """x / 1 is x."""
    return _other_operand(op, 1)


@rule(tosa.equal)
def integer_equals_itself(op: Op, build: Builder) -> Value | None:
    """x == x is true for integers, which have no NaN."""
    left, right = op.operands
    return build.splat(1, op.type) if left is right and is_integer(left.type) and op.type.static is not None else None


@rule(tosa.abs)
def merge_abs(op: Op, build: Builder) -> Value | None:
    """abs(abs(x)) is abs(x)."""
    return op.input1 if op.input1.made_by(tosa.abs) else None


@rule(tosa.negate)
def cancel_negations(op: Op, build: Builder) -> Value | None:
    """Two negations without zero points cancel, unless the type is a narrow integer, which saturates."""
    inner, format = op.input1.made_by(tosa.negate), op.type.format
    if inner is None or (isinstance(format, IntFormat) and (format.bits < 32 or not format.signed)):
        return None
    return inner.input1 if all(point.scalar == 0 for point in op.operands[1:] + inner.operands[1:]) else None


@rule(*tosa.REDUCTIONS)
def drop_unit_reduction(op: Op, build: Builder) -> Value | None:
    """A reduction over one element is that element, unless a result could show that the sum of -0 is +0."""
    x = op.input
    if x.type.shape is None or (x.type.shape and x.type.shape[op.axis] != 1):
        return None
    return None if op.kind is tosa.reduce_sum and must_keep_zero(op, build, x) else x


@rule(tosa.argmax)
def argmax_of_one(op: Op, build: Builder) -> Value | None:
    """The index of the largest of one element is 0."""
    shape = op.input.type.static
    return build.splat(0, op.type) if shape and shape[op.axis] == 1 and op.type.static is not None else None


@rule(*[kind for kind in DEFINITIONS.values() if kind.commutative])
def move_constant_right(op: Op, build: Builder) -> Value | None:
    """The constant operand of a commutative op comes second, unless the order decides between two zeros."""
    left, right = op.operands
    if left.op is None or not left.op.kind.is_constant or (right.op is not None and right.op.kind.is_constant):
        return None
    return None if build.context.keeps_zero_sign and order_is_visible(op) else build.like(op, right, left)


@rule(tosa.select)
def select_between_equals(op: Op, build: Builder) -> Value | None:
    """select(p, x, x) is x."""
    predicate, on_true, on_false = op.operands
    return on_true if on_true is on_false and broadcast_is_known(predicate, on_true) else None


@rule(tosa.select)
def select_on_splat(op: Op, build: Builder) -> Value | None:
    """A predicate that is the same everywhere chooses one side."""
    predicate, on_true, on_false = op.operands
    if predicate.scalar is None or not broadcast_is_known(*op.operands):
        return None
    return on_true if predicate.scalar else on_false


@rule(tosa.select)
def select_on_negation(op: Op, build: Builder) -> Value | None:
    """select(not p, a, b) is select(p, b, a)."""
    predicate, on_true, on_false = op.operands
    negation = predicate.made_by(tosa.logical_not)
    return None if negation is None else build.like(op, negation.input1, on_false, on_true)


@rule(tosa.identity)
def drop_identity(op: Op, build: Builder) -> Value | None:
    """identity(x) is x."""
    return op.input1


@rule(*_NEUTRAL)
def drop_neutral_operand(op: Op, build: Builder) -> Value | None:
    """x and true, x or 0, x xor 0, a shift by 0 and pow(x, 1) are x."""
    x, other = op.operands
    return x if _is_everywhere(other, _NEUTRAL[op.kind], x) else None


@rule(tosa.maximum, tosa.minimum, tosa.logical_and, tosa.logical_or, tosa.bitwise_and, tosa.bitwise_or)
def drop_repeated_operand(op: Op, build: Builder) -> Value | None:
    """The maximum, minimum, and, or of x with itself is x."""
    return op.input1 if op.input1 is op.input2 else None


@rule(tosa.logical_not, tosa.bitwise_not, tosa.reverse)
def cancel_involution(op: Op, build: Builder) -> Value | None:
    """Two nots cancel, and so do two reverses of one axis."""
    inner = op.input1.made_by(op.kind)
    return inner.input1 if inner and (op.kind is not tosa.reverse or inner.axis == op.axis) else None


@rule(tosa.pow)
def square_by_mul(op: Op, build: Builder) -> Value | None:
    """pow(x, 2) is x * x, which is also defined for negative x."""
    x, exponent = op.operands
    return build.product(x, x, op.type) if _is_everywhere(exponent, 2, x) else None


def _is_everywhere(constant: Value, number: int, beside: Value) -> bool:
    """Whether a constant is a splat of `number` that does not broadcast the operand `beside` it."""
    element, scalar = constant.type.element, constant.scalar
    if scalar is None or element.format is None or not is_plain(element):
        return False
    return scalar == element.format.convert(number) and broadcasts_to(constant.type, beside.type)


@rule(tosa.pow, exact=False, rounds=True)
def whole_power_by_mul(op: Op, build: Builder) -> Value | None:
    """pow(x, n) for a whole n is a product, which is also defined for negative x."""
    x, exponent = op.input1, op.input2.scalar
    if exponent is None or not (is_float(x.type) and abs(exponent) <= _LARGEST_EXPONENT and exponent == int(exponent)):
        return None
    if exponent == 0:
        return None if op.type.static is None else build.splat(1, op.type)
    if x.type is not op.type or not broadcasts_to(op.input2.type, x.type):
        x = build.product(x, build.splat(1, op.input2.type), op.type)
    if build.context.target is None or exponent == -1:
        return _power(x if exponent > 0 else build(tosa.reciprocal, x, type=op.type), int(abs(exponent)), build)
    # The error stays within that of pow: the products have the digits of f32, and do not magnify a reciprocal's error.
    is_half = op.type.element in (F16, BF16) and exponent not in (1, 2)
    power = _power(build(tosa.cast, x, type=op.type.with_element(F32)) if is_half else x, int(abs(exponent)), build)
    power = power if exponent > 0 else build(tosa.reciprocal, power, type=power.type)
    return build(tosa.cast, power, type=op.type) if is_half else power


def _power(base: Value, exponent: int, build: Builder) -> Value:
    power = base
    for bit in f"{exponent:b}"[1:]:
        power = build.product(power, power, base.type)
        power = build.product(power, base, base.type) if bit == "1" else power
    return power
