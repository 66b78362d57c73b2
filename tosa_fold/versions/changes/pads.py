"""What changed in the operands of pad."""

from __future__ import annotations

from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Attributes, Op, Value
from tosa_fold.ir.types import I32, I64, TensorType, Type, tensor
from tosa_fold.versions.change import (
    Change,
    NoNewForm,
    NoOldForm,
    Props,
    format_of,
    known_integers,
    old_integers,
    take_number,
    written,
)
from tosa_fold.versions.changes.quantization import QuantizationInfo
from tosa_fold.versions.editor import Editor


class PaddingShape(Change):
    """The padding was a tensor, with a row for each dimension."""

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) > 1 and isinstance(op.operands[1].type, TensorType)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        padding = old_integers(op, 1, "padding")
        edit.keep(self, op.operands[1])
        edit.memory.facts[self, op] = op.operands[1].type
        edit.replace_operand(op, 1, edit.shape(padding))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        padding = known_integers(op.operands[1], "padding", NoOldForm)
        element = I32 if all(abs(each) < 1 << 31 for each in padding) else I64
        type = edit.memory.facts.get((self, op)) or tensor([len(padding) // 2, 2], element)
        edit.replace_operand(op, 1, edit.numbers(padding, type))


class PadQuantization(QuantizationInfo):
    """A pad has three operands in either form. Beside a value of rank 1, the attribute is a leftover."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return super().is_old(op, props) if _has_old_value(op) else None


def _has_old_value(op: Op) -> bool:
    return len(op.operands) == 2 or (len(op.operands) == 3 and op.operands[2].type.rank == 0)


class PadValue(Change):
    """The value to pad with had rank 0. Without one, it was the input's zero point, or 0."""

    names = ("input_zp",)

    def is_old(self, op: Op, props: Attributes) -> bool:
        return _has_old_value(op)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        format_of(op, op.operands[0].type)
        type, value = tensor([1], op.operands[0].type.element), op.operands[2] if op.operands[2:] else None
        if value and not _can_become(value, type.element):
            raise NoNewForm(f"a value of '{value.type}' to pad '{op.operands[0].type}' with")
        point = take_number(op, props, "input_zp") if "input_zp" in props else 0
        edit.memory.facts[self, op] = point, value and value.type
        if value:
            edit.keep(self, value)
        edit.set_operands(op, [*op.operands[:2], edit.reshaped(value, type) if value else edit.numbers([point], type)])

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        value = op.operands[2]
        point, type = edit.memory.facts.get((self, op), (None, value.type.with_shape([])))
        if point is not None and any(name in written(op).props for name in ("input_zp", "quantization_info")):
            props["input_zp"] = NumberAttr.of(point, I32)
        if type is None and value.constant and value.constant.bits == (format_of(op, value.type).encode(point),):
            edit.set_operands(op, op.operands[:2])
        else:
            edit.replace_operand(op, 2, edit.reshaped(value, type or value.type.with_shape([])))


def _can_become(value: Value, element: Type) -> bool:
    """A constant of plain i8 may stand for a quantized one."""
    given = value.type.element
    return given is element or (value.constant is not None and given.storage is element.storage)
