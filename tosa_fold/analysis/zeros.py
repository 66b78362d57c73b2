"""The sign of zero: which values are never -0, and where no result can tell -0 from +0.

A rewrite that one of these facts allows can make the other false elsewhere, so nothing is remembered. Each question
is a search of bounded length instead, which keeps a run linear.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import holds_all_values, is_float, is_integer
from tosa_fold.numerics.formats import FloatFormat, Number
from tosa_fold.ops import tensor, tosa

_MAX_STEPS = 128  # of one search
_MAX_COUNT = 1 << 14  # a constant with more elements is a weight, and is not read

# Each element of the result of these is a copy of one in an operand.
COPYING = frozenset([*tosa.DATA_LAYOUT, *tosa.SCATTER_GATHER, *tosa.EXTREMA, tosa.identity, tosa.select, tensor.cast])
# These give the same for both zeros. A sum starts from +0.
_IGNORING_SIGN: frozenset[Kind] = frozenset([
    tosa.abs, tosa.exp, tosa.log, tosa.sigmoid, tosa.cos, *tosa.COMPARISONS, *tosa.ARG_REDUCTIONS,
    tosa.reduce_sum, tosa.avg_pool2d, tosa.matmul, tosa.matmul_t, tosa.dim,
])  # fmt: skip
# The other zero in an operand of these changes at most the sign of a zero in the result.
_PASSING_SIGN: frozenset[Kind] = COPYING | {
    tosa.add, tosa.sub, tosa.mul, tosa.negate, tosa.clamp, tosa.floor, tosa.ceil, tosa.tanh, tosa.erf, tosa.sin,
    tosa.cast, tosa.reduce_product, tosa.resize, *tosa.CONVOLUTIONS,
}  # fmt: skip
_NEVER_MINUS_ZERO: frozenset[Kind] = frozenset([tosa.abs, tosa.exp, tosa.sigmoid, tosa.rsqrt, tosa.reduce_sum])


def is_minus_zero(number: Number | None) -> bool:
    return number == 0 and math.copysign(1, number) < 0


def may_be_minus_zero(value: Value) -> bool:
    """False only if no element of `value` is -0, whatever the inputs are."""
    return _may_be_minus_zero(value, iter(range(_MAX_STEPS)))


def zero_sign_is_visible(value: Value) -> bool:
    """False only if the program's results stay the same when zeros in `value` change their signs."""
    pending, seen, steps = [value], {value}, 0
    while pending:
        source = pending.pop()
        steps += len(source.uses)
        if steps > _MAX_STEPS:
            return True
        for user, index in source.uses:
            if _hides_sign(user, index):
                continue
            if user.kind not in _PASSING_SIGN or not is_float(user.type):
                return True
            if user.result not in seen:
                seen.add(user.result)
                pending.append(user.result)
    return False


def order_is_visible(op: Op) -> bool:
    """Whether swapping the operands of a commutative op may change a result: of two zeros, their order picks one."""
    if not picks_zero_by_order(op) or any(_lacks(operand, 0.0) and _lacks(operand, -0.0) for operand in op.operands):
        return False
    return any(map(may_be_minus_zero, op.operands)) and zero_sign_is_visible(op.result)


def picks_zero_by_order(op: Op) -> bool:
    return (op.kind is tosa.maximum or op.kind is tosa.minimum) and is_float(op.type)


def _may_be_minus_zero(value: Value, steps: Iterator[int]) -> bool:
    op = value.op
    if not is_float(value.type):
        return value.type.format is None or isinstance(value.type.format, FloatFormat)
    if op is None or next(steps, None) is None:
        return True
    if value.constant:
        return not _lacks(value, -0.0)
    if op.kind is tosa.add:  # -0 takes two of them
        return all(_may_be_minus_zero(term, steps) for term in reversed(op.operands))
    sources = _sources_of_minus_zero(op)
    return sources is None or any(_may_be_minus_zero(source, steps) for source in sources)


def _sources_of_minus_zero(op: Op) -> Sequence[Value] | None:
    """The operands of which one must hold -0 for the result to. None if the op can make one by itself."""
    kind, operands = op.kind, op.operands
    if kind in _NEVER_MINUS_ZERO or _is_square(op):
        return ()
    if kind in COPYING or kind is tosa.floor:
        return operands if len(operands) <= _MAX_STEPS else None
    if kind in tosa.CONVOLUTIONS:
        return [op.bias]
    if kind is tosa.sub:
        return () if _lacks(op.input2, 0.0) else [op.input1]
    if kind is tosa.clamp and not is_minus_zero(op.min_val) and not is_minus_zero(op.max_val):
        return operands if op.min_val <= 0 < op.max_val else ()
    if kind is tosa.cast:  # narrowing rounds small numbers to zero
        return operands if is_integer(op.input.type) or holds_all_values(op.type, op.input.type) else None
    return None


def _hides_sign(op: Op, index: int) -> bool:
    """Whether `op` gives the same for both zeros in one operand. Of the others, only constants can vouch for that."""
    kind = op.kind
    if kind is tosa.add:
        return _lacks(op.operands[1 - index], -0.0)
    if kind is tosa.sub:
        return _lacks(op.input1, -0.0) if index else _lacks(op.input2, 0.0)
    if kind in tosa.CONVOLUTIONS:
        return _lacks(op.bias, -0.0) and index != 2
    if kind is tosa.cast:
        return is_integer(op.type)
    return kind in _IGNORING_SIGN or _is_square(op)


def _is_square(op: Op) -> bool:
    return op.kind is tosa.mul and op.input1 is op.input2


def _lacks(value: Value, zero: float) -> bool:
    """Whether `value` is a constant in which this zero does not occur."""
    constant = value.constant
    if constant is None or not is_float(value.type):
        return False
    pattern = constant.format.encode(zero)
    if constant.splat_bytes is not None:
        return int.from_bytes(constant.splat_bytes, "little") != pattern
    return constant.count <= _MAX_COUNT and constant.bits is not None and pattern not in constant.bits
