"""What a layout costs an NPU, beside its transposes.

An NPU reshapes for free, unless the input has a second user: then it makes a copy. Its lanes run along the last axis,
and it repeats an op, commands and all, for each item of the batch.
"""

from __future__ import annotations

import math

from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import I8, I16, Type
from tosa_fold.ops import tosa
from tosa_fold.rules.layout.views import View


def batch_of(type: Type) -> int:
    """The product of the sizes before the last three."""
    return math.prod(filter(None, (type.shape or ())[:-3]))


def slows_reduction(op: Op, view: View) -> bool:
    """Whether a view takes a sum off the last axis, its only native one, or a maximum or the like onto it."""
    if op.kind not in tosa.REDUCTIONS:
        return False
    was_last = op.axis + 1 == op.type.rank
    is_last = view.axis(op.axis) == ((view.type(op.type) or op.type).rank or 0) - 1
    return was_last != is_last and was_last == (op.kind is tosa.reduce_sum)


def is_npu_data(type: Type) -> bool:
    return type.element.storage in (I8, I16)


def would_become_a_copy(reshape: Op) -> bool:
    """Whether a reshape of narrow integers is free now, but not once the reshapes after it read its input."""
    if not is_npu_data(reshape.type) or len(reshape.input1.uses) > 1:
        return False
    return any(user.kind is not tosa.reshape for user, _ in reshape.result.uses)
