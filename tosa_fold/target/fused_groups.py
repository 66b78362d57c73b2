"""Fused groups: the TOSA ops that a back end runs as one op on narrow integers.

TOSA spells an int8 add as a rescale of each operand up to i32, the add, and a rescale down; a convolution as the op
and a rescale down. An NPU scales as it reads and writes, so none of the wide values ever exists. It can do that only
while each wide value has one user, and while both operands of a binary op are narrow. A rescale that is left over
is a pass of its own over four times the bytes, and costs many times what the whole group did.
"""

from __future__ import annotations

from collections.abc import Container

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I8, I16, I32, I48
from tosa_fold.ops import tosa

_NARROW, _WIDE = (I8, I16), (I32, I48)
_ON_THE_WAY = (tosa.rescale, tosa.reshape, tosa.transpose)  # from a widening rescale to the op that it is for
_MAX_STEPS = 4


def widens(op: Op) -> bool:
    return op.kind is tosa.rescale and _is_wide(op.result) and op.input.type.element.storage in _NARROW


def is_inside_fused_group(value: Value) -> bool:
    """Whether a value is wide, and lies between a rescale and the op that a back end fuses it with."""
    if value.type.element.storage not in _WIDE or value.op is None or value.op.kind.is_constant:
        return False
    user = _only_user(value)
    if user is not None and user.kind is tosa.reshape:
        user = _only_user(user.result)
    if user is None:
        return False
    is_arithmetic = user.kind.elementwise or user.kind is tosa.reduce_sum
    return user.kind is tosa.rescale or bool(is_arithmetic and widening_rescale(value))


def widening_rescale(value: Value) -> Op | None:
    """The rescale that made a wide value of a narrow one, with at most changes of layout or scale since."""
    op = value.op
    for _ in range(_MAX_STEPS):
        if op is None or op.kind not in _ON_THE_WAY:
            break
        if widens(op):
            return op
        op = op.operands[0].op
    return None


def is_fused_operand(op: Op, constants: Container[Value]) -> bool:
    """Whether an op is the rescale of one operand of a group, whose other operand is not among the `constants`."""
    values = [op.result] if widens(op) else []
    for _ in range(_MAX_STEPS):
        uses = [use for value in values for use in value.uses]
        others = [user.operands[1 - place] for user, place in uses if user.kind.elementwise == 2 and place < 2]
        if any(other not in constants and widening_rescale(other) for other in others):
            return True
        values = [user.result for user, place in uses if user.kind in _ON_THE_WAY and place == 0]
    return False


def _is_wide(value: Value) -> bool:
    return value.type.element.storage in _WIDE


def _only_user(value: Value) -> Op | None:
    users = value.users if len(value.uses) <= 2 else []  # a square uses it twice
    return users[0] if len(users) == 1 else None
