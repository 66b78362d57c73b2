"""Where versions differ in what they let pass. These show in an op's types, not in its spelling."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tosa_fold.analysis.shapes import ShapeInference
from tosa_fold.ir.attributes import DenseArrayAttr
from tosa_fold.ir.graph import Attributes, Op
from tosa_fold.ir.types import I64, QuantType, TensorType, Type
from tosa_fold.ops import func, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.versions.change import (
    Change,
    NoNewForm,
    Props,
    integers,
)
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.version import Version


class EqualRanks(Change):
    """An operand of lower rank was broadcast as if its shape began with 1s."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return len(self._ranks(op)) > 1 or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        types = [each.type for each in op.operands[: op.kind.elementwise]]
        rank = max(self._ranks(op))
        lower = {
            at: each for at, each in enumerate(types) if isinstance(each, TensorType) and each.rank not in (None, rank)
        }
        for type in lower.values():
            if (type.shape or ()).count(None) > 1 or (isinstance(type.element, QuantType) and type.element.per_axis):
                raise NoNewForm(f"an operand of lower rank, '{type}', that cannot be reshaped")
        edit.memory.facts[self, op] = {index: (op.operands[index], type) for index, type in lower.items()}
        for index, type in lower.items():
            value, raised = op.operands[index], _raised(type, rank)
            edit.keep(self, value)
            edit.replace_operand(op, index, edit.viewed(value, raised) or edit.reshape(value, raised))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        for index, (as_read, type) in edit.memory.facts.get((self, op), {}).items():
            value = op.operands[index]
            if value.type is _raised(type, value.type.rank or 0):
                edit.replace_operand(op, index, edit.viewed(value, type) or edit.viewed(value, as_read.type) or value)

    @staticmethod
    def _ranks(op: Op) -> set[int]:
        """Those that are known. The result may tell that of an unranked operand."""
        ranks = [operand.type.rank for operand in op.operands[: op.kind.elementwise]]
        if None in ranks and (op.type.rank or 0) > max([rank or 0 for rank in ranks]):
            ranks.append(op.type.rank)
        return {rank for rank in ranks if rank is not None}


def with_inferred_types(module: Op, visit: Callable[[Op], None]) -> None:
    """Visit each op while its operands have the types that shape inference would give them."""

    class Visiting(ShapeInference):
        def visit(self, op: Op) -> None:
            declared = {operand: operand.type for operand in op.operands}
            for operand in declared:
                operand.type = self.type(operand)
            visit(op)
            for operand, type in declared.items():
                operand.type = type
            super().visit(op)

    for op in module.walk():
        if op.kind is func.func:
            Visiting().through(op.regions[0])


def _raised(type: Type, rank: int) -> Type:
    shape = type.shape or ()
    return type.with_shape([1] * (rank - len(shape)) + list(shape))


class ExactStrides(Change):
    """A window could stop short of the end of its padded input. Now what no window reads has to be cut off."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return any(_unread(op, props, op.operands[0].type)) or None if op.operands else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        whole = op.operands[0]
        edit.memory.facts[self, op] = whole.type, props["pad"]
        type, props["pad"] = _cut(op, props, whole.type)
        if type is not whole.type:
            sizes = [-1 if dim is None else dim for dim in type.shape or ()]
            op.set_operand(0, edit.add(tosa.slice, [whole, edit.shape([0] * len(sizes)), edit.shape(sizes)], type))

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        if (self, op) not in edit.memory.facts:
            return
        (type, pad), whole = edit.memory.facts[self, op], op.operands[0]
        part = whole.made_by(tosa.slice)
        if whole.type is not type and part and part.operands[1].scalar == 0:
            whole = part.operands[0]
        if whole.type is type and _cut(op, {**props, "pad": pad}, type) == (op.operands[0].type, props["pad"]):
            props["pad"] = pad
            edit.replace_operand(op, 0, whole)


def _unread(op: Op, props: Attributes, input: Type) -> list[int]:
    """How many places at the end of each spatial axis lie beyond the last window."""
    pad, stride = integers(props.get("pad")) or (), integers(props.get("stride")) or ()
    dilation = integers(props.get("dilation")) or [1] * len(stride)
    kernel: Sequence[int | None] = integers(props.get("kernel")) or ()
    if op.operands[1:] and not kernel:
        kernel = (op.operands[1].type.shape or ())[0 if op.kind is tosa.depthwise_conv2d else 1 :][: len(stride)]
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
        elements = {op.type.element, *(each.type.element for each in data)}
        return (len(elements) > 1 and len({each.storage for each in elements}) == 1) or None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        raise NoNewForm("a result that is quantized otherwise than its input")


class UnrankedResult(Change):
    """The result had to have a rank, which an identity can then hide."""

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        return None

    def lower(self, op: Op, edit: Editor) -> None:
        if op.type.rank is None:
            assert isinstance(op.kind, OpDef)
            edit.follow(tosa.identity, op.type.with_shape(op.kind.infer(op.operands, op.props)[0]))
            if op.kind is tosa.reshape and op.type.static and op.type is op.operands[0].type:
                op.result.replace_with(op.operands[0])
                edit.release(op.results)


class UnrankedTable(UnrankedResult):
    """LLVM 20 and 21 compare the result's sizes with the input's, whether or not it has any."""

    def lower(self, op: Op, edit: Editor) -> None:
        if edit.memory.target > Version.LLVM19 and op.operands[0].type.rank is not None:
            super().lower(op, edit)
