"""The changes that many ops went through: other names, other types of attribute, attributes made operands."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir.attributes import ArrayAttr, BoolAttr, DenseArrayAttr, EnumAttr, NumberAttr, StringAttr
from tosa_fold.ir.graph import Attributes, Kind, Op
from tosa_fold.ir.types import I32, I64, Type, tensor
from tosa_fold.numerics.formats import Number
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.versions.change import Change, NoOldForm, Props, former
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.reading import integers, known_integers, old_integers, required_integers, required_number
from tosa_fold.versions.version import Version

_OLD_UNKNOWN_SIZE = -(1 << 63)  # MLIR's own mark for `?`, which old exporters let out in place of -1


def having(attribute: str) -> list[OpDef]:
    """The TOSA ops that have an attribute."""
    return [kind for kind in DEFINITIONS.values() if kind.has_attribute(attribute) and kind.dialect == "tosa"]


class Renamed(Change):
    """The op had another name. Of several, the oldest is declared first, with the `later` name that followed it."""

    def __init__(self, version: Version, kind: Kind, old: str, later: str = "") -> None:
        super().__init__(version, kind)
        self.old_names, self._later = [old], later

    def is_old(self, op: Op, props: Attributes) -> bool:
        return op.kind.name == self.old_names[0] if self._later else op.kind is not self.kinds[0]

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        op.kind = former(self.old_names[0], op.kind.pure)


class AttributeRenamed(Change):
    """An attribute had another name."""

    def __init__(self, version: Version, *kinds: Kind, old: str, new: str, generic_only: bool = False) -> None:
        super().__init__(version, *kinds)
        self.names, self.new_names, self.generic_only = [old], [new], generic_only

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        props[self.new_names[0]] = props[self.names[0]]

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        props[self.names[0]] = props.pop(self.new_names[0])


class Narrowed(Change):
    """An integer attribute, or an array of them, had a wider type."""

    def __init__(self, version: Version, name: str, *kinds: Kind, old: Type, new: Type) -> None:
        super().__init__(version, *kinds)
        self._name, self._old, self._new = name, old, new

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        found = props.get(self._name)
        if isinstance(found, NumberAttr):
            return found.type is self._old and self._fits([found.value])
        return found.element is self._old and self._fits(found.value) if isinstance(found, DenseArrayAttr) else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        self._retype(props, self._new)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        self._retype(props, self._old)

    def _fits(self, numbers: Iterable[Number]) -> bool:
        format = self._new.format
        return format is not None and all(format.convert(number) == number for number in numbers)

    def _retype(self, props: Props, type: Type) -> None:
        found = props.get(self._name)
        if isinstance(found, (NumberAttr, DenseArrayAttr)):
            props[self._name] = found.of(found.value, type)


class BracketedLists(Change):
    """Up to LLVM 15, `stride = [1, 1]`. No consumer that we write for takes that."""

    _NAMES = ("pad", "out_pad", "stride", "dilation", "kernel", "new_shape", "start", "size", "multiples")

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return any(isinstance(props.get(name), ArrayAttr) for name in self._NAMES) or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        for name in self._NAMES:
            if (numbers := integers(props.get(name))) is not None:
                props[name] = DenseArrayAttr.of(numbers, I64)


class BecameShapes(Change):
    """Arrays of integers became shape operands, which follow the input."""

    def __init__(self, version: Version, kind: Kind, *names: str) -> None:
        super().__init__(version, kind)
        self.names = names

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) == 1 and any(name in props for name in self.names)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        lists = [required_integers(op, props, name) for name in self.names]
        shapes = [edit.shape([-1 if size == _OLD_UNKNOWN_SIZE else size for size in listed]) for listed in lists]
        edit.set_operands(op, [*op.operands, *shapes])

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        for name, shape in zip(self.names, op.operands[1:]):
            props[name] = DenseArrayAttr.of(known_integers(shape, name, NoOldForm), I64)
        edit.set_operands(op, op.operands[:1])


class PermsAttribute(Change):
    """The permutation was an operand."""

    new_names = ("perms",)

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) == 2

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        perms = old_integers(op, op.operands[1], "perms", per_axis=1)
        props["perms"] = DenseArrayAttr.of([axis if abs(axis) < 1 << 31 else -1 for axis in perms], I32)
        edit.pin(self, op.operands[1])
        edit.set_operands(op, op.operands[:1])

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        perms = props.pop("perms").value
        as_read = edit.type_as_read(1) if edit.round_trip.output <= Version.LLVM19 else None  # later, only i32
        edit.set_operands(op, [op.input1, edit.numbers(perms, as_read or tensor([len(perms)], I32))])


class UnsignedCast(Change):
    """A cast could not be told that signless input is unsigned."""

    new_names = ("input_unsigned",)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        if props.pop("input_unsigned", BoolAttr(False)).value:
            raise NoOldForm("input_unsigned")


class RoundingMode(Change):
    """There were two ways to round, and a flag chose."""

    names = ("double_round",)
    new_names = ("rounding_mode",)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        twice = required_number(op, props, "double_round", bool)
        props.update(tosa.rescale.props(rounding_mode="DOUBLE_ROUND" if twice else "SINGLE_ROUND"))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        mode = props.pop("rounding_mode").value
        if mode == "INEXACT_ROUND":
            raise NoOldForm(f"rounding_mode {mode}")
        props["double_round"] = BoolAttr(mode == "DOUBLE_ROUND")


class Enums(Change):
    """The cases of an enum were strings."""

    _NAMES = ("nan_mode", "rounding_mode", "mode")

    def __init__(self, version: Version) -> None:
        super().__init__(version, *(kind for name in self._NAMES for kind in having(name)))

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        found = [props[name] for name in self._NAMES if name in props and name in op.kind.attributes]
        return isinstance(found[0], StringAttr) if found and isinstance(found[0], (StringAttr, EnumAttr)) else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        for name in self._NAMES:
            if isinstance(props.get(name), StringAttr):
                props[name] = EnumAttr(op.kind.attributes[name].enum, props[name].value)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        props.update({name: StringAttr(props[name].value) for name in self._NAMES if name in props})
