"""Arithmetic whose result is an operand, or is known without the operands."""

from __future__ import annotations

from tosa_fold.analysis.zeros import is_minus_zero, order_is_visible
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I32
from tosa_fold.numerics.formats import IntFormat
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import GREEDY, rule
from tosa_fold.rules.matching import REDUCTIONS, broadcast_is_known, is_float, is_integer, is_plain, must_keep_zero


def _beside(op: Op, number: int, either_side: bool = False) -> Value | None:
    """The operand that has the result's type and stands left of a splat of `number`, or on either side of one."""
    left, right = op.operands[0], op.operands[1]
    for value, splat in ((left, right), (right, left)) if either_side else ((left, right),):
        if splat.scalar == number and value.type is op.type and is_plain(splat.type):
            return value if broadcast_is_known(value.type, splat.type) else None
    return None


def _one(mul: Op) -> int | None:
    """What a mul leaves its other operand alone with. None if its shift is unknown or not allowed."""
    shift = mul.operands[2].scalar
    if mul.type.element is not I32:
        return None if shift else 1
    return 1 << int(shift) if shift is not None and 0 <= shift < 64 else None


def _zero_product(mul: Op, build: Builder) -> Value | None:
    return build.splat(0, mul.type) if _beside(mul, 0, True) and _one(mul) and mul.type.static is not None else None


@rule(tosa.add, tosa.sub, passes=GREEDY)
def drop_zero_term(op: Op, build: Builder) -> Value | None:
    """x + 0, 0 + x and x - 0 are x, unless a result could show that -0 + 0 is +0."""
    x = _beside(op, 0, either_side=op.kind is tosa.add)
    if x is None:
        return None
    zero = op.operands[1] if x is op.operands[0] else op.operands[0]
    adds_minus_zero = is_minus_zero(zero.scalar) == (op.kind is tosa.add)
    return x if adds_minus_zero or not must_keep_zero(op, build, x) else None


@rule(tosa.mul, passes=GREEDY)
def integer_times_zero(op: Op, build: Builder) -> Value | None:
    """An integer times 0 is 0."""
    return _zero_product(op, build) if is_integer(op.type) else None


@rule(tosa.mul, exact=False)
def float_times_zero(op: Op, build: Builder) -> Value | None:
    """A float times 0 is taken to be 0, although NaN and infinity give NaN."""
    return _zero_product(op, build) if is_float(op.type) else None


@rule(tosa.mul, passes=GREEDY)
def drop_unit_factor(op: Op, build: Builder) -> Value | None:
    """x * 1 and 1 * x are x; under a shift, one is 1 << shift."""
    one = _one(op)
    return None if one is None else _beside(op, one, either_side=True)


@rule(tosa.intdiv, passes=GREEDY)
def drop_unit_divisor(op: Op, build: Builder) -> Value | None:
    """x / 1 is x."""
    return _beside(op, 1)


@rule(tosa.equal, passes=GREEDY)
def integer_equals_itself(op: Op, build: Builder) -> Value | None:
    """x == x is true for integers, which have no NaN."""
    left, right = op.operands
    return build.splat(1, op.type) if left is right and is_integer(left.type) and op.type.static is not None else None


@rule(tosa.abs, passes=GREEDY)
def merge_abs(op: Op, build: Builder) -> Value | None:
    """abs(abs(x)) is abs(x)."""
    return op.operands[0] if op.operands[0].made_by(tosa.abs) else None


@rule(tosa.negate, passes=GREEDY)
def cancel_negations(op: Op, build: Builder) -> Value | None:
    """Two negations without zero points cancel, unless the type is a narrow integer, which saturates."""
    inner, format = op.operands[0].made_by(tosa.negate), op.type.format
    if inner is None or (isinstance(format, IntFormat) and (format.bits < 32 or not format.signed)):
        return None
    return inner.operands[0] if all(point.scalar == 0 for point in op.operands[1:] + inner.operands[1:]) else None


@rule(*REDUCTIONS, passes=GREEDY)
def drop_unit_reduction(op: Op, build: Builder) -> Value | None:
    """A reduction over one element is that element, unless a result could show that the sum of -0 is +0."""
    x = op.operands[0]
    if x.type.shape is None or (x.type.shape and x.type.shape[op["axis"]] != 1):
        return None
    return None if op.kind is tosa.reduce_sum and must_keep_zero(op, build, x) else x


@rule(tosa.argmax, passes=GREEDY)
def argmax_of_one(op: Op, build: Builder) -> Value | None:
    """The index of the largest of one element is 0."""
    shape = op.operands[0].type.static
    return build.splat(0, op.type) if shape and shape[op["axis"]] == 1 and op.type.static is not None else None


@rule(tosa.dim, passes=GREEDY)
def static_dim(op: Op, build: Builder) -> Value | None:
    """The size of a static dimension is a constant."""
    shape = op.operands[0].type.shape
    size = shape[op["axis"]] if shape else None
    return None if size is None else build.shape([size])


@rule(*[kind for kind in DEFINITIONS.values() if kind.commutative], passes=GREEDY)
def move_constant_right(op: Op, build: Builder) -> Value | None:
    """The constant operand of a commutative op comes second, unless the order decides between two zeros."""
    left, right = op.operands
    if left.op is None or not left.op.kind.holds or (right.op is not None and right.op.kind.holds):
        return None
    return None if build.context.keeps_zero_sign and order_is_visible(op) else build.like(op, right, left)
