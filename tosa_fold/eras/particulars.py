"""The changes that are each one op's own."""

from __future__ import annotations

import math

from tosa_fold.eras.change import (
    Change,
    NoNewForm,
    NoOldForm,
    Props,
    format_of,
    integers,
    known_integers,
    old_integers,
    op_error,
    take,
    take_integers,
    take_number,
    written,
)
from tosa_fold.eras.editor import Editor
from tosa_fold.eras.respellings import former
from tosa_fold.ir.attributes import Attribute, DenseArrayAttr, NumberAttr, TypeAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Op, Value
from tosa_fold.ir.types import F16, F32, F64, I32, I48, I64, INDEX, QuantType, TensorType, Type, tensor
from tosa_fold.numerics.formats import FloatFormat, IntFormat, Number
from tosa_fold.ops import tosa

_FULLY_CONNECTED = "tosa.fully_connected"


def _accumulator(op: Op) -> TypeAttr:
    """The widest type that the specification allows for the op's input."""
    format = format_of(op, op.operands[0].type)
    if isinstance(format, IntFormat):
        return TypeAttr(I48 if format.bits == 16 and op.kind is not tosa.avg_pool2d else I32)
    return TypeAttr(F16 if format.bits == 8 else F32)


class Accumulator(Change):
    """The op did not name the type in which it sums."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return None if op.kind.name == _FULLY_CONNECTED else len(op.operands) == 3 and "acc_type" not in props

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        props["acc_type"] = _accumulator(op)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        props.pop("acc_type", None)


class PoolAccumulator(Change):
    """The same before LLVM 17. Every reader that we write for wants the type."""

    def is_old(self, op: Op, props: Attributes) -> bool:
        return len(op.operands) == 1 and "acc_type" not in props

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        props["acc_type"] = _accumulator(op)


class FullyConnected(Change):
    """An op of its own was what is now a convolution of one pixel with a kernel of one pixel."""

    old_names = (_FULLY_CONNECTED,)

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return True if op.kind.name == _FULLY_CONNECTED else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        if len(op.operands) != 5:
            raise op_error(op, f"expected 3 operands, but found {len(op.operands)}")
        matrices = [op.operands[0].type, op.operands[1].type, op.type]
        for type in matrices:
            if type.rank not in (None, 2) or not isinstance(type, TensorType):
                raise op_error(op, f"expects a 2D tensor, but got '{type}'")
        if any(type.shape in (None, (None, None)) or _ties_later_axis(type.element) for type in matrices):
            raise NoNewForm("a type that cannot be reshaped for a convolution")
        for index, type in enumerate(matrices[:2]):
            edit.keep(self, op.operands[index])
            edit.replace_operand(op, index, _reshaped(op.operands[index], _as_pixel(type), edit))
        _retype_result(op, _as_pixel(op.type), edit)
        props.update(self._window(), acc_type=_accumulator(op))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        window, types = self._window(), [op.operands[0].type, op.operands[1].type, op.type]
        intact = all(props[name] is window[name] for name in window) and "local_bound" not in props
        if intact and written(op).forms.get(self) and all(each.shape and each.shape[1:3] == (1, 1) for each in types):
            for index, type in enumerate(types[:2]):
                edit.replace_operand(op, index, _reshaped(op.operands[index], _as_matrix(type), edit))
            _retype_result(op, _as_matrix(op.type), edit)
            op.kind = former(_FULLY_CONNECTED, True)
            for name in (*window, "acc_type"):
                del props[name]

    @staticmethod
    def _window() -> Attributes:
        return tosa.conv2d.props(pad=[0] * 4, stride=[1, 1], dilation=[1, 1])


def _ties_later_axis(element: Type) -> bool:
    return isinstance(element, QuantType) and element.per_axis and ":0, {" not in element.text


def _as_pixel(matrix: Type) -> Type:
    assert matrix.shape is not None
    return matrix.with_shape([matrix.shape[0], 1, 1, matrix.shape[1]])


def _as_matrix(pixel: Type) -> Type:
    assert pixel.shape is not None
    return pixel.with_shape(pixel.shape[::3])


def _reshaped(value: Value, type: Type, edit: Editor) -> Value:
    """On the way down, a reshape of a reshape reads the first one's input."""
    inner = value.made_by(tosa.reshape) if edit.is_downgrade else None
    return edit.viewed(value, type) or edit.reshape(inner.operands[0] if inner else value, type)


def _retype_result(op: Op, type: Type, edit: Editor) -> None:
    """Give the result another shape, and its users what they had. On the way down, reshapes take it as it is."""
    result, old = op.result, op.type
    reshapes = [user for user in result.users if user.kind is tosa.reshape and edit.is_downgrade]
    others = [(user, index) for user, index in result.uses if user not in reshapes]
    result.type = type
    if others or not reshapes:
        restored = edit.reshape(result, old, after=True)
        for user, index in others:
            user.set_operand(index, restored)
    for reshape in reshapes:
        if reshape.type is type:
            reshape.result.replace_with(result)
            edit.erase(reshape)


class OutShape(Change):
    """A transposed convolution named its result's shape, which then decided where the result ends."""

    names = ("out_shape",)

    def is_old(self, op: Op, props: Attributes) -> bool:
        return "out_shape" in props and len(op.operands) in (3, 5)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        take_integers(op, props, "out_shape")
        props["out_pad"] = self._reaching_the_end(op, props, take(op, props, "out_pad", Attribute, what="any"))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        shape, was = [-1 if dim is None else dim for dim in op.type.shape or [None] * 4], written(op)
        if was.forms.get(self):
            said = integers(was.props["out_shape"]) or ()
            if len(said) == 4 and all(min(old, new) < 0 or old == new for old, new in zip(said, shape)):
                shape = list(said)
            old_pad = was.props["out_pad"]
            if isinstance(old_pad, DenseArrayAttr) and self._reaching_the_end(op, props, old_pad) is props["out_pad"]:
                props["out_pad"] = old_pad
        props["out_shape"] = DenseArrayAttr.of(shape, I64)

    @staticmethod
    def _reaching_the_end(op: Op, props: Attributes, out_pad: Attribute) -> Attribute:
        pad, stride = list(integers(out_pad) or ()), integers(props.get("stride")) or ()
        shapes = [each.shape or () for each in (op.operands[0].type, op.operands[1].type, op.type)]
        if [len(each) for each in (pad, stride, *shapes)] != [4, 2, 4, 4, 4]:
            return out_pad
        for axis in (0, 1):
            size, kernel, wanted = (shape[axis + 1] for shape in shapes)
            if size and kernel and wanted:
                pad[2 * axis + 1] = wanted - (size - 1) * stride[axis] - kernel - pad[2 * axis]
        return DenseArrayAttr.of(pad, I64)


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
        edit.set_operands(
            op, [*op.operands[:2], _reshaped(value, type, edit) if value else edit.numbers([point], type)]
        )

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        value = op.operands[2]
        point, type = edit.memory.facts.get((self, op), (None, value.type.with_shape([])))
        if point is not None and any(name in written(op).props for name in ("input_zp", "quantization_info")):
            props["input_zp"] = NumberAttr.of(point, I32)
        if type is None and value.constant and value.constant.patterns == (format_of(op, value.type).encode(point),):
            edit.set_operands(op, op.operands[:2])
        else:
            edit.replace_operand(op, 2, _reshaped(value, type or value.type.with_shape([]), edit))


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
