"""What a layout costs an NPU, beside its transposes.

An NPU reshapes for free, unless the input has a second user: then it makes a copy. Its lanes run along the last axis,
and it repeats an op, commands and all, for each item of the batch.
"""

from __future__ import annotations

import math

from tosa_fold.ir.graph import Value
from tosa_fold.ir.types import I8, I16, Type


def batch_of(type: Type) -> int:
    """The product of the sizes before the last three."""
    return math.prod(filter(None, (type.shape or ())[:-3]))


def is_npu_data(value: Value) -> bool:
    return value.type.element.storage in (I8, I16)
