"""What ops did with a NaN before `nan_mode` let them choose."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir.graph import Attributes, Op
from tosa_fold.ir.types import I1
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.ops import tosa
from tosa_fold.versions.change import Change, NoOldForm, Props, written
from tosa_fold.versions.editor import Editor


def _reads_floats(op: Op) -> bool:
    return bool(op.operands) and isinstance(op.operands[0].type.format, FloatFormat)


def _old_mode(op: Op) -> str:
    return "IGNORE" if op.kind is tosa.argmax and _reads_floats(op) else "PROPAGATE"


def _set_old_mode(op: Op, edit: Editor) -> None:
    op.props = edit.shared({**op.props, **tosa.argmax.props(nan_mode=_old_mode(op))})


class NanMode(Change):
    """There was no choice: argmax passed over a NaN, and every other op propagated it."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return False if "nan_mode" in props else None

    def lower(self, op: Op, edit: Editor) -> None:
        """An argmax that has to find the first NaN searches a row of marks, wherever a row has one."""
        if op.kind is not tosa.argmax or op["nan_mode"] == _old_mode(op) or not _reads_floats(op):
            return
        input, axis = op.operands[0], op["axis"]
        shape = input.type.shape
        if shape is None:
            return
        is_number = edit.add(tosa.equal, [input, input], input.type.with_element(I1))
        rows = is_number.type.with_shape([*shape[:axis], 1, *shape[axis + 1 :]])
        has_no_nan = edit.add(tosa.reduce_all, [is_number], rows, props=tosa.reduce_all.props(axis=axis))
        zero, one = (edit.numbers([number], input.type.with_shape([1] * len(shape))) for number in (0, 1))
        marks = edit.add(tosa.select, [is_number, zero, one], input.type)
        op.set_operand(0, edit.add(tosa.select, [has_no_nan, input, marks], input.type))
        _set_old_mode(op, edit)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        mode = props.pop("nan_mode").value if "nan_mode" in props else "PROPAGATE"
        if mode != _old_mode(op) and _reads_floats(op):
            raise NoOldForm(f"nan_mode {mode}")


def imply_old_nan_modes(ops: Iterable[Op], edit: Editor) -> None:
    """For text from before the choice, where only the version tells what an argmax does."""
    for op in ops:
        if op.kind is tosa.argmax and "nan_mode" not in written(op).props:
            _set_old_mode(op, edit)


def forget_idle_nan_modes(ops: Iterable[Op], edit: Editor) -> None:
    """Integers have no NaN. A mode that the output will lose must not keep rewrites back until a second run."""
    for op in ops:
        if "nan_mode" in op.kind.defaults and op["nan_mode"] == "IGNORE" and not _reads_floats(op):
            _set_old_mode(op, edit)
