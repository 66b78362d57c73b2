"""What changed in the operands of pad."""

from __future__ import annotations

from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Attributes, Op, Value
from tosa_fold.ir.types import I32, I64, TensorType, Type, tensor
from tosa_fold.versions.change import Change, NoNewForm, NoOldForm, Props, op_error, written
from tosa_fold.versions.changes.quantization import QuantizationInfo, zero_points_in
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.reading import format_of, known_integers, old_integers, required_number


class PaddingShape(Change):
    """The padding was a tensor, with a row for each dimension."""

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) > 1 and isinstance(op.operands[1].type, TensorType)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        if len(op.operands) > 3:
            raise op_error(op, f"expected 3 operands, but found {len(op.operands)}")
        padding = old_integers(op, op.padding, "padding", per_axis=2)
        edit.pin(self, op.padding)
        edit.set_operand(op, 1, edit.shape(padding))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        padding = known_integers(op.padding, "padding", NoOldForm)
        element = I32 if all(abs(amount) < 1 << 31 for amount in padding) else I64
        type = (self.was_old(op) and edit.type_as_read(1)) or tensor([len(padding) // 2, 2], element)
        edit.set_operand(op, 1, edit.numbers(padding, type))


class PadQuantization(QuantizationInfo):
    """The zero point of a pad. Beside a value of rank 1, which is the new form, the attribute is a leftover."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return super().is_old(op, props) if _has_old_value(op) else None


def _has_old_value(op: Op) -> bool:
    return len(op.operands) == 2 or (len(op.operands) == 3 and op.operands[2].type.rank == 0)


class PadValue(Change):
    """The value to pad with had rank 0. Without one, it was the input's zero point, or 0."""

    names = ("input_zp",)
    optional_names = names

    def is_old(self, op: Op, props: Attributes) -> bool:
        return _has_old_value(op)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        format_of(op, op.input1.type)
        type, value = tensor([1], op.input1.type.element), op.pad_const if op.operands[2:] else None
        if value and not _can_become(value, type.element):
            raise NoNewForm(f"a value of '{value.type}' to pad '{op.input1.type}' with")
        point = required_number(op, props, "input_zp") if "input_zp" in props else 0
        if value:
            edit.pin(self, value)
        edit.set_operands(op, [*op.operands[:2], edit.reshaped(value, type) if value else edit.numbers([point], type)])

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        value, is_as_read = op.pad_const, self.was_old(op) and op in edit.round_trip.operand_types
        point = _point_as_written(op) if is_as_read else None
        if point is not None:
            props["input_zp"] = NumberAttr.of(point, I32)
        type = edit.type_as_read(2) if is_as_read else value.type.with_shape([])
        if type is None and value.constant and value.constant.bits == (format_of(op, value.type).encode(point or 0),):
            edit.set_operands(op, op.operands[:2])
        else:
            edit.set_operand(op, 2, edit.reshaped(value, type or value.type.with_shape([])))


def _point_as_written(op: Op) -> int | None:
    props = written(op).props
    fields = props if "input_zp" in props else zero_points_in(op, props) if "quantization_info" in props else None
    return required_number(op, fields, "input_zp") if fields else None


def _can_become(value: Value, element: Type) -> bool:
    """A constant of plain i8 may stand for a quantized one."""
    given = value.type.element
    return given is element or (value.constant is not None and given.storage is element.storage)
