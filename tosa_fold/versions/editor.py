"""What a change makes new ops with."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from tosa_fold.ir.elements import INLINE_LIMIT, Elements
from tosa_fold.ir.graph import NO_ATTRIBUTES, Attributes, Block, Kind, Op, Value
from tosa_fold.ir.types import ShapeType, Type
from tosa_fold.numerics.formats import Number
from tosa_fold.ops import tosa
from tosa_fold.versions.change import Change, Props
from tosa_fold.versions.version import Version

_KEEPER = Kind("keeper")


class Memory:
    """What the upgrade of a module leaves for its downgrade, so that untouched ops come back as they were.

    A keeper is an op outside the module that uses a constant which only an old form needs. So the constant is shared
    and hoisted with the others, as the old `mlir-opt` would do it, and is still there when the old form returns.
    """

    def __init__(self) -> None:
        self.source = self.target = Version.LLVM22
        self.facts: dict[tuple[Change, Op], Any] = {}
        self.translates = False  # the text was not written for the target, so it may hold what that lacks
        self.fixpoint = False  # a second run must change nothing, whichever version it takes the output for
        self.leniencies: set[Change] = set()  # those that the text needs
        self.made: list[Op] = []
        self.stuck: dict[Op, tuple[Kind, Change, str]] = {}  # an op with no new form: its kind, the change, and why
        self.keepers: dict[Op, dict[Change, Op]] = {}


class Editor:
    """Makes ops for `op`, which is being translated. Constants are shared, and go to the front of the block.

    In a downgrade, the constants that already stand there are shared too.
    """

    op: Op

    def __init__(self, memory: Memory, is_downgrade: bool) -> None:
        self.memory, self.is_downgrade = memory, is_downgrade
        self.made: list[Op] = []
        self._released: list[Value] = []
        self._fronts: dict[Block, _Front] = {}
        self._small: dict[Hashable, Elements] = {}
        self._props: dict[Hashable, Attributes] = {}

    def shared(self, props: Props) -> Attributes:
        """One dictionary for equal ones, since later stages remember their work by its identity."""
        return self._props.setdefault(tuple(props.items()), props) if props else NO_ATTRIBUTES

    def release(self, values: Iterable[Value]) -> None:
        """Those that are constants or views go in `finish`, if nothing uses them then."""
        self._released += values

    def set_operands(self, op: Op, operands: Iterable[Value]) -> None:
        self._released += op.operands
        op.set_operands(operands)

    def replace_operand(self, op: Op, index: int, value: Value) -> None:
        self._released.append(op.operands[index])
        op.set_operand(index, value)

    def erase(self, op: Op) -> None:
        self._released += op.operands
        op.erase()

    def keep(self, change: Change, value: Value) -> None:
        """If an old operand is a constant, have `constant` give it back when `op` is downgraded."""
        if value.constant is not None:
            keepers = self.memory.keepers.setdefault(self.op, {})
            keeper = keepers.get(change) or keepers.setdefault(change, Op(_KEEPER))
            keeper.set_operands([*keeper.operands, value])

    def add(
        self, kind: Kind, operands: Sequence[Value], type: Type, after: bool = False, props: Attributes = NO_ATTRIBUTES
    ) -> Value:
        op = self.op
        assert op.block is not None
        made = Op(kind, operands, [type], props, position=op.position, location=op.location)
        op.block.insert(made, op.next if after else op)
        self.made.append(made)
        return made.result

    def follow(self, kind: Kind, type: Type, *others: Value) -> None:
        """Put an op between `op` and its users. `op` gives `type` from now on."""
        result = self.op.result
        made = self.add(kind, [], result.type, after=True)
        result.replace_with(made)
        result.type = type
        self.made[-1].set_operands([result, *others])

    def constant(self, elements: Elements, type: Type) -> Value:
        op, key = self.op, _identity(elements, type)
        for keeper in self.memory.keepers.get(op, {}).values():
            for value in keeper.operands:
                if value.op and value.op.block and value.constant and _identity(value.constant, value.type) == key:
                    return value
        assert op.block is not None
        front = self._fronts.get(op.block) or self._fronts.setdefault(op.block, _Front(op.block, self.is_downgrade))
        if key not in front.constants:
            kind = tosa.const_shape if isinstance(type, ShapeType) else tosa.const
            made = Op(kind, (), [type], {"values": elements}, position=op.position, location=op.location)
            front.append(key, made)
            self.made.append(made)
        return front.constants[key]

    def numbers(self, numbers: Sequence[Number], type: Type) -> Value:
        """A constant of integers, or of zeros."""
        key = (type, *numbers)
        return self.constant(self._small.get(key) or self._small.setdefault(key, Elements.of(numbers, type)), type)

    def shape(self, dims: Sequence[int]) -> Value:
        return self.numbers(dims, ShapeType(len(dims)))

    def viewed(self, value: Value, type: Type) -> Value | None:
        """The same elements under another type, if that takes no op but a constant."""
        if value.type is type:
            return value
        if value.constant is not None and value.constant.count == type.count:
            return self.constant(value.constant.reshaped(type), type)
        reshape = value.made_by(tosa.reshape)
        return reshape.operands[0] if self.is_downgrade and reshape and reshape.operands[0].type is type else None

    def reshape(self, value: Value, type: Type, after: bool = False) -> Value:
        assert type.shape is not None
        shape = self.shape([-1 if dim is None else dim for dim in type.shape])
        return self.add(tosa.reshape, [value, shape], type, after)

    def reshaped(self, value: Value, type: Type) -> Value:
        """A view if there is one. In a downgrade, a reshape of a reshape reads the first one's input."""
        inner = value.made_by(tosa.reshape) if self.is_downgrade else None
        return self.viewed(value, type) or self.reshape(inner.operands[0] if inner else value, type)

    def finish(self) -> None:
        """Erase the constants and views that lost their last use."""
        while self._released:
            value = self._released.pop()
            op = value.op
            if op and op.block and not value.uses and (op.kind.is_constant or op.kind in (tosa.reshape, tosa.slice)):
                self.erase(op)


class _Front:
    """The constants with which a block begins."""

    def __init__(self, block: Block, reuse: bool) -> None:
        self.constants: dict[Hashable, Value] = {}
        self._block = block
        self._last: Op | None = None
        for op in block:
            if not op.kind.is_constant or op.operands:
                break
            self._last = op
            if reuse and op.kind in (tosa.const, tosa.const_shape) and op.result.constant:
                self.constants.setdefault(_identity(op.result.constant, op.type), op.result)

    def append(self, key: Hashable, op: Op) -> None:
        self._block.insert(op, self._last.next if self._last else self._block.first)
        self._last, self.constants[key] = op, op.result


def _identity(elements: Elements, type: Type) -> Hashable:
    """Equal for constants that are plainly equal. Large data is not read."""
    small = elements.count <= INLINE_LIMIT and not elements.blob
    return type, elements.bits if small else elements.splat_bytes or elements.home
