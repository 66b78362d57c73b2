"""The changes that are each one op's own."""

from __future__ import annotations

import math

from tosa_fold.eras.change import (
    Change,
    NoNewForm,
    NoOldForm,
    Props,
    format_of,
    known_integers,
    old_integers,
    op_error,
    take,
    take_number,
    written,
)
from tosa_fold.eras.editor import Editor
from tosa_fold.ir.attributes import NumberAttr, TypeAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Op, Value
from tosa_fold.ir.types import F32, F64, I32, I64, INDEX, TensorType, Type, tensor
from tosa_fold.numerics.formats import FloatFormat, IntFormat, Number
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef


class UnrankedResult(Change):
    """The result had to have a rank, which an identity can then hide."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return None

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        if op.type.rank is None:
            assert isinstance(op.kind, OpDef)
            edit.follow(tosa.identity, op.type.with_shape(op.kind.infer(op.operands, props)[0]))
            if op.kind is tosa.reshape and op.type.static and op.type is op.operands[0].type:
                op.result.replace_with(op.operands[0])
                edit.release(op.results)


class ClampBounds(Change):
    """A clamp had a pair of bounds for integers and a pair for floats, each wide enough for any element."""

    names = ("min_int", "max_int", "min_fp", "max_fp")

    def is_old(self, op: Op, props: Attributes) -> bool:
        return "min_val" not in props and any(name in props for name in self.names)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        for end in ("min", "max"):
            props[f"{end}_val"] = self._narrowed(op, props, end)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        was = written(op)
        for end in ("min", "max"):
            bound, names = props.pop(f"{end}_val"), (f"{end}_int", f"{end}_fp")
            if was.forms.get(self) and self._narrowed(op, dict(was.props), end) is bound:
                props.update({name: was.props[name] for name in names})
                continue
            whole = int(_saturated(0 if math.isnan(bound.value) else bound.value, I64))
            if isinstance(op.type.format, IntFormat) and whole != bound.value:
                raise NoOldForm(f"a bound of {bound.value}")
            props[names[0]] = NumberAttr.of(whole, I64)
            props[names[1]] = NumberAttr.of(bound.value, F64 if op.type.element is F64 else F32)

    @staticmethod
    def _narrowed(op: Op, props: Props, end: str) -> NumberAttr:
        whole, real = take_number(op, props, f"{end}_int"), take_number(op, props, f"{end}_fp", float)
        element, is_float = op.type.element.storage, isinstance(format_of(op, op.type), FloatFormat)
        bound = NumberAttr.of(real if is_float else _saturated(whole, element), element)
        if math.isnan(bound.value) and not math.isnan(real):  # it overflowed a type that has no infinity
            return NumberAttr.of(_saturated(real, element), element)
        return bound


def _saturated(number: Number, type: Type) -> Number:
    format = type.format
    assert isinstance(format, (IntFormat, FloatFormat))
    return min(max(number, format.lowest), format.highest)


class PaddingShape(Change):
    """The padding was a tensor, with a row for each dimension."""

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) > 1 and isinstance(op.operands[1].type, TensorType)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        padding = old_integers(op, 1, "padding")
        edit.keep(self, op.operands[1])
        edit.replace_operand(op, 1, edit.shape(padding))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        padding = known_integers(op.operands[1], "padding", NoOldForm)
        element = I32 if all(abs(each) < 1 << 31 for each in padding) else I64
        types = [*(each.type for each in edit.kept(self)), tensor([len(padding) // 2, 2], element)]
        edit.replace_operand(op, 1, edit.numbers(padding, types[0]))


class PadValue(Change):
    """The value to pad with had rank 0. Without one, it was the input's zero point, or 0."""

    names = ("input_zp",)

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) == 2 or (len(op.operands) == 3 and op.operands[2].type.rank == 0)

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
        if type is None and value.constant and value.constant.patterns == (format_of(op, value.type).encode(point),):
            edit.set_operands(op, op.operands[:2])
        else:
            edit.replace_operand(op, 2, edit.reshaped(value, type or value.type.with_shape([])))


def _can_become(value: Value, element: Type) -> bool:
    """A constant of plain i8 may stand for a quantized one."""
    given = value.type.element
    return given is element or (value.constant is not None and given.storage is element.storage)


class VariableShape(Change):
    """A variable had a tensor type in place of a shape and an element type."""

    generic_only = True

    def is_old(self, op: Op, props: Attributes) -> bool:
        return "var_shape" not in props

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        type = take(op, dict(props), "type", TypeAttr, what="type").value
        if not isinstance(type, TensorType) or type.shape is None:
            raise op_error(op, f"expects a ranked tensor type, but got '{type}'")
        props["var_shape"] = Elements.of([-1 if dim is None else dim for dim in type.shape], tensor([type.rank], INDEX))
        props["type"] = TypeAttr(type.element)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        dims = props.pop("var_shape").value.numbers
        props["type"] = TypeAttr(tensor([None if dim < 0 else dim for dim in dims], props["type"].value))
