"""Reshapes of constants, which need no arithmetic and so no NumPy."""

from __future__ import annotations

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import is_block_scaled
from tosa_fold.ops import tosa
from tosa_fold.ops.verifier import spec_violation

_RESHAPES = (tosa.reshape, tosa.identity)


def free_reshape(op: Op) -> Elements | None:
    """The result of a reshape of a constant, if that leaves no second copy of the data in the model."""
    if op.kind not in _RESHAPES or (source := op.input1.constant) is None:
        return None
    is_free = source.blob or len(op.input1.uses) == 1 or source.splat_bytes
    return reshaped(op, source) if is_free and not spec_violation(op) else None


def reshaped(op: Op, source: Elements) -> Elements | None:
    """The result of a reshape that is known to be valid: its operand's data, in the same home."""
    if op.kind not in _RESHAPES or (op.kind is tosa.reshape and not op.shape.constant) or is_block_scaled(source.type):
        return None
    keeps_elements = source.count == op.type.count and source.type.element is op.type.storage.element
    return source.reshaped(op.type) if keeps_elements and (source.blob or source.data) else None
