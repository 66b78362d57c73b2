"""What changed in convolutions, and in the pool that also sums."""

from __future__ import annotations

from tosa_fold.ir.attributes import ArrayAttr, DenseArrayAttr, TypeAttr
from tosa_fold.ir.graph import Attributes, Op, Value
from tosa_fold.ir.types import BF16, F16, F32, F64, I32, I48, I64, QuantType, TensorType, Type
from tosa_fold.numerics.formats import IntFormat
from tosa_fold.ops import tosa
from tosa_fold.versions.change import Change, NoNewForm, Props, former, op_error, written
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.reading import format_of, integers, required_integers

_FULLY_CONNECTED = "tosa.fully_connected"


def _accumulator(op: Op) -> TypeAttr:
    """The widest type that the specification allows for the op's input, given that old ops summed in their result's."""
    input, result = format_of(op, op.input.type), format_of(op, op.type)
    choices: list[Type]
    if isinstance(input, IntFormat):
        choices = [I32] if input.bits == 8 or op.kind is tosa.avg_pool2d else [I48] if input.bits == 16 else [I32, I48]
    else:
        choices = [F16, F32] if input.bits == 8 and op.type.element is not BF16 else [F32]
    for type in choices:
        if type.format and type.format.bits >= result.bits:
            return TypeAttr(type)
    raise NoNewForm(f"a sum in {op.type.element}")


class Accumulator(Change):
    """The op did not name the type in which it sums: that was the result's."""

    new_names = ("acc_type",)

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return None if op.kind.name == _FULLY_CONNECTED else len(op.operands) == 3 and "acc_type" not in props

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        props["acc_type"] = _accumulator(op)

    def lower(self, op: Op, edit: Editor) -> None:
        """A sum that is wider than its result is done in f32, between casts."""
        is_narrower = op.acc_type in (F16, BF16, F32) and op.type.element not in (op.acc_type, F32, F64)
        if is_narrower and "acc_type" in written(op).props:
            edit.rewriter.set_attributes(op, acc_type=F32)
            edit.set_operands(op, [_in_f32(operand, edit) for operand in op.operands])
            edit.follow(tosa.cast, op.type.with_element(F32))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        props.pop("acc_type", None)


def _in_f32(value: Value, edit: Editor) -> Value:
    type = value.type.with_element(F32)
    if value.scalar is not None:
        return edit.splat(value.scalar, type)
    return value if type is value.type else edit(tosa.cast, value, type=type)


class PoolAccumulator(Change):
    """Before LLVM 17, an average pool did not name the type of its sum. Every consumer that we write for wants it."""

    new_names = ("acc_type",)

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return (len(op.operands) == 1 and "acc_type" not in props) or None  # LLVM 17 has it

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
        matrices = [op.input.type, op.weight.type, op.type]
        for type in matrices:
            if type.rank not in (None, 2) or not isinstance(type, TensorType):
                raise op_error(op, f"expects a 2D tensor, but got '{type}'")
        if any(type.shape in (None, (None, None)) or _ties_later_axis(type.element) for type in matrices):
            raise NoNewForm("a type that cannot be reshaped for a convolution")
        props.update(acc_type=_accumulator(op), **self._window())
        for index, type in enumerate(matrices[:2]):
            edit.pin(self, op.operands[index])
            edit.set_operand(op, index, edit.reshaped(op.operands[index], _as_pixel(type)))
        _retype_result(op, _as_pixel(op.type), edit)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        window, types = self._window(), [op.input.type, op.weight.type, op.type]
        intact = all(props[name] is window[name] for name in window) and "local_bound" not in props
        if intact and self.was_old(op) and all(type.shape and type.shape[1:3] == (1, 1) for type in types):
            for index, type in enumerate(types[:2]):
                edit.set_operand(op, index, edit.reshaped(op.operands[index], _as_matrix(type)))
            _retype_result(op, _as_matrix(op.type), edit)
            op.kind = former(_FULLY_CONNECTED, True)
            for name in (*window, "acc_type"):
                del props[name]

    @staticmethod
    def _window() -> Attributes:
        return tosa.conv2d.props(pad=[0] * 4, stride=[1, 1], dilation=[1, 1])


def _ties_later_axis(element: Type) -> bool:
    return isinstance(element, QuantType) and element.per_axis and element.axis != 0


def _as_pixel(matrix: Type) -> Type:
    assert matrix.shape is not None
    return matrix.with_shape([matrix.shape[0], 1, 1, matrix.shape[1]])


def _as_matrix(pixel: Type) -> Type:
    assert pixel.shape is not None
    return pixel.with_shape(pixel.shape[::3])


def _retype_result(op: Op, type: Type, edit: Editor) -> None:
    """Give the result another shape, and its users what they had. On the way down, reshapes take it as it is."""
    reshapes = [user for user in op.result.users if user.kind is tosa.reshape and edit.is_downgrade]
    if reshapes and len(reshapes) == len(op.result.users):
        edit.rewriter.retype(op.result, type)
    else:
        edit.follow(tosa.reshape, type, edit.shape(op.type.shape or ()))
    for reshape in reshapes:
        edit.set_operand(reshape, 0, op.result)
        if reshape.type is type:
            edit.replace(reshape, op.result)


class OutPadSign(Change):
    """Up to LLVM 15, the last to bracket its lists, `out_pad` was taken off the result of a transposed convolution.

    Builds just after it have the brackets and add `out_pad`, which shows in the size of their result.
    """

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return isinstance(props.get("out_pad"), ArrayAttr) or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        pad = integers(props["out_pad"])
        if pad and min(pad) >= 0:
            growths = _growths(op, props)
            is_added = any(growth and growth == sum(pad[2 * axis :][:2]) for axis, growth in enumerate(growths))
            props["out_pad"] = DenseArrayAttr.of(pad if is_added else [-amount for amount in pad], I64)


class OutShape(Change):
    """A transposed convolution named its result's shape, which then decided where the result ends."""

    names = ("out_shape",)

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        if "out_shape" not in props:
            return False
        return len(op.operands) == 3 or None  # beside zero points it is a leftover

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        named, declared = required_integers(op, props, "out_shape"), op.type.shape or (None,) * 4
        required_integers(op, props, "out_pad")
        for growth, size, declared_size in zip(_growths(op, props), named[1:], declared[1:]):
            if growth is None and declared_size is None and size > 0:
                raise NoNewForm("an out_shape that decides a size which its operands leave open")
        props["out_pad"] = _reaching_the_end(op, props)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        shape = [-1 if dim is None else dim for dim in op.type.shape or [None] * 4]
        props["out_shape"], was = DenseArrayAttr.of(shape, I64), written(op)
        if self.was_old(op):
            named = integers(was.props["out_shape"]) or ()
            if len(named) == 4 and all(min(old, new) < 0 or old == new for old, new in zip(named, shape)):
                as_read = {**props, "out_shape": DenseArrayAttr.of(named, I64)}
                if isinstance(was.props["out_pad"], DenseArrayAttr):
                    as_read["out_pad"] = was.props["out_pad"]
                if _reaching_the_end(op, as_read) is props["out_pad"]:
                    props.update(as_read)


def _growths(op: Op, props: Attributes) -> list[int | None]:
    """For height and width, how much larger the result is than the part of it that the windows write."""
    stride, named = integers(props.get("stride")) or (), integers(props.get("out_shape")) or (-1,) * 4
    shapes = [value.type.shape or (None,) * 4 for value in (*op.operands[:2], op.result)]
    if [len(listed) for listed in (stride, named, *shapes)] != [2, 4, 4, 4, 4]:
        return []
    growths: list[int | None] = []
    for axis in (1, 2):
        size, kernel, declared = (shape[axis] for shape in shapes)
        wanted = declared or max(named[axis], 0)
        growths.append(wanted - (size - 1) * stride[axis - 1] - kernel if size and kernel and wanted else None)
    return growths


def _reaching_the_end(op: Op, props: Attributes) -> DenseArrayAttr:
    """The `out_pad` under which the result ends where its type, or else `out_shape`, says."""
    pad = list(integers(props["out_pad"]) or ())
    for axis, growth in enumerate(_growths(op, props) if len(pad) == 4 else ()):
        if growth is not None:
            pad[2 * axis + 1] = growth - pad[2 * axis]
    return DenseArrayAttr.of(pad, I64)
