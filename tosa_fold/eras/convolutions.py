"""What changed in convolutions, and in the pool that also sums."""

from __future__ import annotations

from tosa_fold.eras.change import (
    Change,
    NoNewForm,
    Props,
    format_of,
    integers,
    op_error,
    take,
    take_integers,
    written,
)
from tosa_fold.eras.editor import Editor
from tosa_fold.eras.respellings import former
from tosa_fold.ir.attributes import Attribute, DenseArrayAttr, TypeAttr
from tosa_fold.ir.graph import Attributes, Op
from tosa_fold.ir.types import F16, F32, I32, I48, I64, QuantType, TensorType, Type
from tosa_fold.numerics.formats import IntFormat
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
            edit.replace_operand(op, index, edit.reshaped(op.operands[index], _as_pixel(type)))
        _retype_result(op, _as_pixel(op.type), edit)
        props.update(self._window(), acc_type=_accumulator(op))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        window, types = self._window(), [op.operands[0].type, op.operands[1].type, op.type]
        intact = all(props[name] is window[name] for name in window) and "local_bound" not in props
        if intact and written(op).forms.get(self) and all(each.shape and each.shape[1:3] == (1, 1) for each in types):
            for index, type in enumerate(types[:2]):
                edit.replace_operand(op, index, edit.reshaped(op.operands[index], _as_matrix(type)))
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
