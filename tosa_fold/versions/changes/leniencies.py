"""Where versions differ in what they let pass. These show in an op's types, not in its spelling."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir.attributes import DenseArrayAttr
from tosa_fold.ir.graph import Attributes, Op
from tosa_fold.ir.types import I64, TensorType, Type, is_tied_to_axes
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.versions.change import Change, NoNewForm, Props, written
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.reading import integers
from tosa_fold.versions.version import Version


class EqualRanks(Change):
    """An operand of lower rank was broadcast as if its shape began with 1s."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return len(self._ranks(op)) > 1 or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        rank = max(self._ranks(op))
        lower = [
            (index, operand)
            for index, operand in enumerate(op.operands[: op.kind.elementwise])
            if isinstance(operand.type, TensorType) and operand.type.rank not in (None, rank)
        ]
        for _, operand in lower:
            if (operand.type.shape or ()).count(None) > 1 or is_tied_to_axes(operand.type):
                raise NoNewForm(f"an operand of lower rank, '{operand.type}', that cannot be reshaped")
        for index, operand in lower:
            edit.pin(self, operand)
            edit.set_operand(op, index, edit.reshaped(operand, _raised(operand.type, rank)))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        for index, operand in enumerate(op.operands[: op.kind.elementwise]):
            type = edit.type_as_read(index) or operand.type
            was_inferred = type.rank is None and operand.op in edit.round_trip.made
            if was_inferred or (type.rank is not None and operand.type is _raised(type, operand.type.rank or 0)):
                edit.set_operand(op, index, edit.viewed(operand, type) or operand)

    @staticmethod
    def _ranks(op: Op) -> set[int]:
        """Those that are known. The result may tell that of an unranked operand."""
        ranks = [operand.type.rank for operand in op.operands[: op.kind.elementwise]]
        if None in ranks and (op.type.rank or 0) > max([rank or 0 for rank in ranks]):
            ranks.append(op.type.rank)
        return {rank for rank in ranks if rank is not None}


def _raised(type: Type, rank: int) -> Type:
    shape = type.shape or ()
    return type.with_shape([1] * (rank - len(shape)) + list(shape))


class ExactStrides(Change):
    """A window could stop short of the end of its padded input. Now what no window reads has to be cut off."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return any(_unread(op, props, op.input.type)) or None if op.operands else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        type, props["pad"] = _cut(op, props, op.input.type)
        if type is not op.input.type:
            start, size = edit.shape([0] * (type.rank or 0)), edit.shape(type.shape or ())
            edit.set_operand(op, 0, edit(tosa.slice, op.input, start, size, type=type))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        type, pad = edit.type_as_read(0), integers(written(op).props.get("pad"))
        if type is None or pad is None or (type is op.input.type and pad == props["pad"].value):
            return
        part, as_read = op.input.made_by(tosa.slice), {**props, "pad": DenseArrayAttr.of(pad, I64)}
        whole = part.input1 if op.input.type is not type and part and part.start.scalar == 0 else op.input
        if whole.type is type and _cut(op, as_read, type) == (op.input.type, props["pad"]):
            props.update(as_read)
            edit.set_operand(op, 0, whole)


def _unread(op: Op, props: Attributes, input: Type) -> list[int]:
    """How many places at the end of each spatial axis lie beyond the last window."""
    pad, stride = integers(props.get("pad")) or (), integers(props.get("stride")) or ()
    dilation = integers(props.get("dilation")) or [1] * len(stride)
    kernel: Sequence[int | None] = integers(props.get("kernel")) or ()
    if "weight" in op.kind.places and op.operands[1:]:
        kernel = (op.weight.type.shape or ())[0 if op.kind is tosa.depthwise_conv2d else 1 :][: len(stride)]
    sizes = (input.shape or ())[1:-1]
    if {len(sizes), len(kernel), len(dilation), len(pad) / 2} != {len(stride)} or min(pad, default=0) < 0:
        return []
    slacks = [
        size + before + after - (length - 1) * gap - 1 if size and length else 0
        for size, before, after, length, gap in zip(sizes, pad[::2], pad[1::2], kernel, dilation)
    ]
    return [slack % step if slack > 0 and step > 0 else 0 for slack, step in zip(slacks, stride)]


def _cut(op: Op, props: Attributes, input: Type) -> tuple[Type, DenseArrayAttr]:
    """The input and the padding, less what is unread."""
    shape, pad = list(input.shape or ()), list(props["pad"].value)
    for axis, unread in enumerate(_unread(op, props, input)):
        of_padding = min(unread, pad[2 * axis + 1])
        pad[2 * axis + 1] -= of_padding
        if size := shape[axis + 1]:
            shape[axis + 1] = size - (unread - of_padding)
    if any(size is not None and size <= 0 for size in shape):
        raise NoNewForm("windows that read nothing but padding")
    return input.with_shape(shape), DenseArrayAttr.of(pad, I64)


class SameQuantization(Change):
    """An op that only moves or picks numbers could give them another scale or zero point. No newer op does that."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        data = op.operands[1:] if op.kind is tosa.select else op.operands if op.kind is tosa.concat else op.operands[:1]
        elements = {op.type.element, *(operand.type.element for operand in data)}
        return (len(elements) > 1 and len({element.storage for element in elements}) == 1) or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        raise NoNewForm("a result that is quantized otherwise than its input")


class UnrankedResult(Change):
    """The result had to have a rank, which an identity can then hide."""

    def lower(self, op: Op, edit: Editor) -> None:
        if op.type.rank is None:
            assert isinstance(op.kind, OpDef)
            edit.follow(tosa.identity, op.type.with_shape(op.kind.infer(op.operands, op.props)[0]))
            if op.kind is tosa.reshape and op.type.static and op.type is op.input1.type:
                edit.replace(op, op.input1)


class UnrankedTable(UnrankedResult):
    """LLVM 20 and 21 compare the result's sizes with the input's, whether or not it has any."""

    def lower(self, op: Op, edit: Editor) -> None:
        if edit.round_trip.output > Version.LLVM19 and op.input1.type.rank is not None:
            super().lower(op, edit)
