"""What ops did with a NaN before `nan_mode` let them choose."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import I1
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.ops import tosa
from tosa_fold.versions.change import Change, NoOldForm, Props, written
from tosa_fold.versions.editor import Editor


def _reads_floats(op: Op) -> bool:
    return bool(op.operands) and isinstance(op.operands[0].type.format, FloatFormat)


def _old_mode(op: Op) -> str:
    return "IGNORE" if op.kind is tosa.argmax and _reads_floats(op) else "PROPAGATE"


class NanMode(Change):
    """There was no choice: argmax passed over a NaN, and every other op propagated it."""

    new_names = ("nan_mode",)

    def lower(self, op: Op, edit: Editor) -> None:
        """An argmax that has to find the first NaN searches a row of marks, wherever a row has one."""
        if op.kind is not tosa.argmax or op.nan_mode == _old_mode(op) or not _reads_floats(op):
            return
        input, shape = op.input, op.input.type.shape
        if shape is None:
            return
        is_number = edit(tosa.equal, input, input, type=input.type.with_element(I1))
        has_no_nan = edit(tosa.reduce_all, is_number, axis=op.axis)
        zero, one = (edit.numbers([number], input.type.with_shape([1] * len(shape))) for number in (0, 1))
        marks = edit(tosa.select, is_number, zero, one, type=input.type)
        edit.set_operand(op, 0, edit(tosa.select, has_no_nan, input, marks, type=input.type))
        edit.rewriter.set_attributes(op, nan_mode=_old_mode(op))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        mode = props.pop("nan_mode").value if "nan_mode" in props else "PROPAGATE"
        if mode != _old_mode(op) and _reads_floats(op):
            raise NoOldForm(f"nan_mode {mode}")


def imply_old_nan_modes(ops: Iterable[Op], edit: Editor) -> None:
    """Gives each argmax the mode that it had before `nan_mode`, for text of which only the version tells that."""
    for op in ops:
        if op.kind is tosa.argmax and "nan_mode" not in written(op).props:
            edit.rewriter.set_attributes(op, nan_mode=_old_mode(op))


def forget_idle_nan_modes(ops: Iterable[Op], edit: Editor) -> None:
    """Resets the mode of ops on integers. The output will lose it, so it must not hold rewrites back."""
    for op in ops:
        if "nan_mode" in op.kind.defaults and op.nan_mode == "IGNORE" and not _reads_floats(op):
            edit.rewriter.set_attributes(op, nan_mode=_old_mode(op))
