"""How zero points, shifts and the rest of integer arithmetic moved from attributes to operands."""

from __future__ import annotations

from tosa_fold.ir.attributes import BoolAttr, DenseArrayAttr, DictAttr, NumberAttr, OpaqueAttr
from tosa_fold.ir.graph import Attributes, Kind, Op, Value
from tosa_fold.ir.types import I8, I16, I32, I64, IntegerType, Type, tensor
from tosa_fold.numerics.formats import IntFormat, int_format
from tosa_fold.ops import tosa
from tosa_fold.versions.change import Change, NoNewForm, NoOldForm, Props, op_error, written
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.reading import format_of, known_integers, required, required_integers, required_number
from tosa_fold.versions.version import Version

_INFO = "quantization_info"
_UNSIGNED = ("input_unsigned", "output_unsigned")
RESULT = -1  # in place of the index of an operand


def is_unsigned(type: Type) -> bool:
    return isinstance(type.format, IntFormat) and not type.format.signed and type.format.bits > 1


def described(op: Op, index: int) -> Type:
    """The type of the operand, or the result, that a zero point or a flag is about."""
    return op.type if index == RESULT else op.operands[index].type


def zero_points_in(op: Op, props: Attributes, what: str = "") -> Attributes:
    """The fields of `quantization_info`, which at first was a dictionary."""
    info = props[_INFO]
    fields = info.fields if isinstance(info, OpaqueAttr) else info.value if isinstance(info, DictAttr) else None
    return dict(required(op, props, _INFO, what, fields))


class QuantizationInfo(Change):
    """One attribute held an op's zero points. `fields` gives for each the attribute that it then became."""

    names = (_INFO,)
    optional_names = names

    def __init__(self, version: Version, mnemonic: str, *kinds: Kind, operands: int, **fields: str) -> None:
        super().__init__(version, *kinds)
        self._mnemonic, self._operands, self._fields = mnemonic, operands, fields
        self.new_names = list(fields.values())

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        if any(name in props for name in self.new_names) or len(op.operands) > self._operands:
            return False
        return True if _INFO in props else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        info = zero_points_in(op, props, f"#tosa.{self._mnemonic}")
        for field, name in self._fields.items():
            number = required_number(op, info, field)
            props[name] = NumberAttr.of(number, I32 if abs(number) < 1 << 31 else I64)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        if any(name in props for name in self.new_names):
            zero = NumberAttr(0, I32)
            listed = ", ".join(f"{field} = {props.pop(name, zero).value}" for field, name in self._fields.items())
            props[_INFO] = OpaqueAttr(f"#tosa.{self._mnemonic}<{listed}>")


class ZeroPoints(Change):
    """Optional attributes became the last operands. `tensors` gives for each the index of the operand it describes."""

    def __init__(self, version: Version, *kinds: Kind, operands: int, **tensors: int) -> None:
        super().__init__(version, *kinds)
        self.names, self.tensors, self._operands = list(tensors), tensors, operands
        self.optional_names = () if tosa.rescale in kinds else self.names

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) == self._operands or (op.kind is tosa.rescale and len(op.operands) == 1)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        points = []
        for name, index in self.tensors.items():
            format, element = format_of(op, described(op, index)), described(op, index).element.storage
            point = required_number(op, props, name) if name in props else 0
            if point and not self._allows(point, element, self._flagged(props, name)):
                raise NoNewForm(f"an {name} of {point} for {element}")
            if op.kind is tosa.rescale and is_unsigned(element):  # its flags say so, and Arm's tools want signless
                element = IntegerType("i", format.bits)
            points.append((point, tensor([1], element)))
        edit.set_operands(op, [*op.operands, *(edit.numbers([point], type) for point, type in points)])

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        points = {}
        for (name, index), value in zip(self.tensors.items(), op.operands[self._operands :]):
            (point,), format = known_integers(value, name, NoOldForm), format_of(op, value.type)
            unsigned = self._flagged(props, name) if op.kind is tosa.rescale else is_unsigned(described(op, index))
            points[name] = NumberAttr.of(point & format.mask if unsigned else point, I32)
        if any(point.value for point in points.values()) or self._says_zero(op, edit):
            props.update(points)
        edit.set_operands(op, op.operands[: self._operands])

    def _says_zero(self, op: Op, edit: Editor) -> bool:
        """Whether to write zero points that are all 0."""
        if self.was_old(op) and not edit.round_trip.translates:
            return any(name in written(op).props for name in (_INFO, *self.names))
        return op.kind is tosa.rescale or isinstance(op.operands[0].type.format, IntFormat)

    @staticmethod
    def _flagged(props: Attributes, name: str) -> bool:
        return props.get(name.replace("_zp", "_unsigned")) is BoolAttr(True)

    @staticmethod
    def _allows(point: int, element: Type, flagged: bool) -> bool:
        format = element.format
        if not isinstance(format, IntFormat):
            return False
        format = int_format(format.bits, False) if flagged else format
        return format.decode(point) == point and (format.bits == 8 or (flagged and (format.bits, point) == (16, 32768)))


class ShiftOperand(Change):
    """The shift of a product was an attribute, which meant nothing for floats."""

    names = ("shift",)

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) == 2 and "shift" in props

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        shift = required_number(op, props, "shift")
        if not -128 <= shift < 128:
            raise op_error(op, "attribute 'shift' failed to satisfy constraint: 8-bit signless integer attribute")
        edit.set_operands(op, [*op.operands, _shift(shift if isinstance(op.type.format, IntFormat) else 0, edit)])

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        (shift,) = known_integers(op.shift, "shift", NoOldForm) if op.operands[2:] else (0,)
        if self.was_old(op) and not isinstance(op.type.format, IntFormat):
            shift = written(op).props["shift"].value
        props["shift"] = NumberAttr.of(shift, I8)
        edit.set_operands(op, op.operands[:2])


class ShiftRequired(Change):
    """A product of floats could leave its shift out."""

    names = ("shift",)

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return True if len(op.operands) == 2 and "shift" not in props else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        edit.set_operands(op, [*op.operands, _shift(0, edit)])

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        if self.was_old(op) and op.shift.scalar == 0:
            edit.set_operands(op, op.operands[:2])


def _shift(shift: int, edit: Editor) -> Value:
    return edit.numbers([shift], tensor([1], I8))


class ScaleOperands(Change):
    """The multipliers and shifts of a rescale were arrays."""

    names = ("multiplier", "shift")

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) == 1

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        wide = required_number(op, props, "scale32", bool)
        operands = []
        for name, element in zip(self.names, (I32 if wide else I16, I8)):
            numbers = required_integers(op, props, name)
            type = tensor([len(numbers)], element)
            if any(format_of(op, type).decode(number) != number for number in numbers):
                raise NoNewForm(f"a {name} that does not fit {element}")
            operands.append((numbers, type))
        edit.set_operands(op, [*op.operands, *(edit.numbers(numbers, type) for numbers, type in operands)])

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        for name, value, element in zip(self.names, op.operands[1:], (I32, I8)):
            props[name] = DenseArrayAttr.of(known_integers(value, name, NoOldForm), element)
        edit.set_operands(op, op.operands[:1])


class UnsignedFlags(Change):
    """Only its type could say that the input or output of a rescale is unsigned.

    Signless data is unsigned data less half its range once its top bit is flipped, which the zero point makes up for.
    """

    new_names = _UNSIGNED

    def lower(self, op: Op, edit: Editor) -> None:
        as_read, formats = op.props, [format_of(op, described(op, index)) for index in (0, RESULT)]
        if (op.input_unsigned and op.output_unsigned) or max(format.bits for format in formats) > 16:
            return  # the specification forbids these, and with flipped bits they would be legal
        for name, index, place in zip(_UNSIGNED, (0, RESULT), (3, 4)):
            type, point = described(op, index), op.operands[place]
            if not op.props[name].value or type.element not in (I8, I16) or type.rank is None or point.scalar is None:
                continue
            half = 1 << format_of(op, type).bits - 1
            moved = int(point.scalar) % (2 * half) - half
            if moved and type.element is I16:
                continue
            edit.set_operand(op, place, edit.numbers([moved], tensor([1], type.element)))
            edit.rewriter.set_attributes(op, **{name: False})
            top_bit = edit.numbers([-half], type.with_shape([1] * type.rank))
            if index == RESULT:
                edit.follow(tosa.bitwise_xor, type, top_bit)
            else:
                edit.set_operand(op, 0, edit(tosa.bitwise_xor, op.input, top_bit, type=type))
        if op.props is not as_read:  # a new op, since the evaluator remembers the ones that it declined
            edit.rewriter.replace(op, [edit.like(op)], edit)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        for name, index in zip(_UNSIGNED, (0, RESULT)):
            type, flag = described(op, index), props.pop(name, None)
            if flag is not None and flag.value != is_unsigned(type):
                raise NoOldForm(f"{name} = {str(flag.value).lower()} for '{type}'")


class UnsignedFlagsRequired(Change):
    """A rescale that left a flag out was unsigned where its type was."""

    optional_names = _UNSIGNED

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return None if all(name in props for name in _UNSIGNED) or not op.operands else True

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        for name, index in zip(_UNSIGNED, (0, RESULT)):
            props.setdefault(name, BoolAttr(is_unsigned(described(op, index))))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        as_read = self.was_old(op) and edit.round_trip.source == edit.round_trip.output
        for name, index in zip(_UNSIGNED, (0, RESULT)):
            implied = props[name].value == is_unsigned(described(op, index))
            if implied and (name not in written(op).props if as_read else not props[name].value):
                del props[name]
