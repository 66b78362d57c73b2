"""The numbers that go with an unsigned quantized type were signless, and now are unsigned too."""

from __future__ import annotations

from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Op
from tosa_fold.ir.types import IntegerType, QuantType, Type, tensor
from tosa_fold.versions.change import Change, NoNewForm, NoOldForm, Props, written
from tosa_fold.versions.changes.quantization import ZeroPoints, described, is_unsigned
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.reading import known_integers
from tosa_fold.versions.version import Version

_BOUNDS = ("min_val", "max_val")


def _signless(type: Type) -> Type | None:
    """The old storage type of a tensor, if that is not its new one. `u8` was stored as `i8`, but `ui8` never was."""
    element = type.element
    if isinstance(element, QuantType) and element.format and is_unsigned(element) and "<ui" not in element.text:
        return IntegerType("i", element.format.bits)
    return None


class ConstantData(Change):
    """The data of a constant. LLVM 19 took either type."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        data = props.get("values")
        return (isinstance(data, Elements) and data.type.element is _signless(op.type)) or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        self._retype(props, op.type.element.storage)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        as_written = edit.round_trip.output is Version.LLVM19 and props["values"] is written(op).props.get("value")
        if (signless := _signless(op.type)) and not as_written:
            self._retype(props, signless)

    @staticmethod
    def _retype(props: Props, element: Type) -> None:
        data = props["values"]
        if isinstance(data, Elements):
            props["values"] = Elements(data.type.with_element(element), data.home)


class ZeroPointOperands(Change):
    """The zero points that `points` made operands."""

    def __init__(self, version: Version, points: ZeroPoints) -> None:
        super().__init__(version, *points.kinds)
        self._tensors = list(points.tensors.values())

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return any(op.operands[at].type.element is _signless(type) for at, type in self._places(op)) or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        points = [(at, type, known_integers(op.operands[at], "zero point", NoNewForm)) for at, type in self._places(op)]
        for at, type, point in points:
            edit.pin(self, op.operands[at])
            edit.set_operand(op, at, edit.numbers(point, tensor([len(point)], type.element.storage)))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        for at, type in self._places(op):
            point = known_integers(op.operands[at], "zero point", NoOldForm)
            edit.set_operand(op, at, edit.numbers(point, tensor([1], _signless(type) or type)))

    def _places(self, op: Op) -> list[tuple[int, Type]]:
        """The index of each zero point concerned, and the type that it describes."""
        first = len(op.operands) - len(self._tensors)
        types = [described(op, index) for index in self._tensors] if first > max(self._tensors) else []
        return [(first + at, type) for at, type in enumerate(types) if _signless(type)]


class ClampBounds(Change):
    """The bounds of a clamp, in the one version that has them in the element type. It compares them as signed."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        bounds = [props.get(name) for name in _BOUNDS]
        return all(isinstance(bound, NumberAttr) and bound.type is _signless(op.type) for bound in bounds) or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        if props["min_val"].value < 0 <= props["max_val"].value:
            raise NoNewForm(f"a negative bound for '{op.type.element}'")
        props.update({name: NumberAttr.of(props[name].value, op.type.element.storage) for name in _BOUNDS})

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        if (signless := _signless(op.type)) and edit.round_trip.output is Version.LLVM21:
            props.update({name: NumberAttr.of(props[name].value, signless) for name in _BOUNDS})
            if props["min_val"].value > props["max_val"].value:
                raise NoOldForm(f"bounds in both halves of the range of '{op.type.element}'")
