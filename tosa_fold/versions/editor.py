"""The builder that a change uses, and what an upgrade leaves for the downgrade."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Sequence
from itertools import takewhile

from tosa_fold.files.store import Store
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Block, Kind, Op, Value
from tosa_fold.ir.types import ShapeType, Type
from tosa_fold.ir.walk import is_dead
from tosa_fold.numerics.formats import Number
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.versions.version import Dated, Version

_PIN = Kind("pin")


class RoundTrip:
    """What the upgrade of a module leaves for its downgrade, so that untouched ops come back as they were.

    A pin is an op outside the module that uses a constant which only an old form needs. So the constant is shared and
    hoisted with the others, as the old `mlir-opt` would do it, and is still there when the old form returns.
    """

    def __init__(self) -> None:
        self.source = self.output = Version.LLVM22
        self.translates = False  # the text was not written for the output's version
        self.leniencies: set[Dated] = set()  # those that the text needs
        self.made: dict[Op, None] = {}  # by the upgrade
        self.operand_types: dict[Op, list[Type]] = {}  # of each op that had an old form, as they were read
        self.extended: list[Op] = []  # with a setting that TOSA lacks
        self.pins: dict[Op, list[tuple[Dated, Op]]] = {}
        self.variable_places: dict[Op, tuple[Block, Op | None]] = {}  # where each stood inside a function
        self.symbols: dict[Block, set[Hashable]] = {}  # the names in each module that a variable moved to


class Editor(Builder):
    """A builder whose ops join the graph at once, before `origin`, the op that is being translated.

    Constants are shared, and go behind those that open the block. A downgrade also shares the ones that stand there.
    """

    def __init__(self, module: Op, round_trip: RoundTrip, is_downgrade: bool) -> None:
        super().__init__(Context.outside_passes(module, Store()), module)
        self.round_trip, self.is_downgrade = round_trip, is_downgrade
        self.rewriter = Rewriter(self.context, like_mlir=True)  # which leaves the input's own dead ops alone
        self.made: dict[Op, None] = {}
        self.released: list[Value] = []  # constants and views that may have lost their last use
        self._fronts: dict[Block, dict[Hashable, Value]] = {}
        self._last_in_front: dict[Block, Op] = {}
        self._small: dict[Hashable, Elements] = {}
        self._before: Op | None = None

    def set_operands(self, op: Op, operands: Iterable[Value]) -> None:
        self.released += op.operands
        self.rewriter.set_operands(op, operands)

    def set_operand(self, op: Op, index: int, value: Value) -> None:
        self.released.append(op.operands[index])
        self.rewriter.set_operand(op, index, value)

    def replace(self, op: Op, value: Value) -> None:
        self.released += op.operands
        self.rewriter.replace(op, [value])

    def erase(self, op: Op) -> None:
        self.released += op.operands
        self.rewriter.erase(op)

    def respell(self, op: Op, props: Attributes, dropped: Container[str] = ()) -> None:
        """Give an op the attributes of another version, less the `dropped` extra ones. No declaration checks them."""
        op.set_props(props)
        if op.attrs and dropped:
            op.attrs = {name: attribute for name, attribute in op.attrs.items() if name not in dropped}

    def finish(self) -> None:
        """Erase what was released and is unused. Not sooner, since a later op may share it."""
        while self.released:
            op = self.released.pop().op
            if op and op.block and (op.kind.is_constant or op.kind in (tosa.reshape, tosa.slice)) and is_dead(op):
                self.erase(op)

    def pin(self, change: Dated, value: Value) -> None:
        """If an old operand is a constant, have `constant` give it back when `origin` is downgraded."""
        if value.constant is not None:
            self.round_trip.pins.setdefault(self.origin, []).append((change, Op(_PIN, [value])))

    def type_as_read(self, index: int) -> Type | None:
        """The type of an operand of `origin` in the input, if the op had an old form there and no rule replaced it."""
        types = self.round_trip.operand_types.get(self.origin, ())
        return types[index] if index < len(types) else None

    def follow(self, kind: OpDef, type: Type, *others: Value) -> Value:
        """Put an op between `origin` and its users. `origin` gives `type` from now on."""
        result, self._before = self.origin.result, self.origin.next
        uses, made = list(result.uses), self(kind, result, *others, type=result.type)
        for user, index in uses:
            self.rewriter.set_operand(user, index, made)
        self.rewriter.retype(result, type)
        return made

    def constant(self, elements: Elements, type: Type | None = None) -> Value:
        block, key = self.origin.block, (type or elements.type, self.rewriter.identity(elements))
        assert block is not None
        for _, pin in self.round_trip.pins.get(self.origin, ()):
            for value in pin.operands:
                if value.op and value.op.block and self._key(value) == key:
                    return value
        front = self._front(block)
        if key not in front:
            last = self._last_in_front.get(block)
            self._before = last.next if last else block.first
            front[key] = super().constant(elements, type)
            self._last_in_front[block] = next(reversed(self.made))
        return front[key]

    def numbers(self, numbers: Sequence[Number], type: Type) -> Value:
        """A constant of whole numbers. Layers repeat, so each is encoded once."""
        key = (type, *numbers)
        return self.constant(self._small.get(key) or self._small.setdefault(key, Elements.of(numbers, type)), type)

    def shape(self, dims: Iterable[int | None]) -> Value:
        sizes = [-1 if dim is None else dim for dim in dims]
        return self.numbers(sizes, ShapeType(len(sizes)))

    def viewed(self, value: Value, type: Type) -> Value | None:
        """The same elements under another type, if that takes no op but a constant."""
        if value.type is type:
            return value
        if value.constant is not None and value.constant.count == type.count:
            return self.reshaped_constant(value, type)
        reshape = value.made_by(tosa.reshape)
        return reshape.input1 if self.is_downgrade and reshape and reshape.input1.type is type else None

    def reshaped(self, value: Value, type: Type) -> Value:
        """`viewed`, or else a reshape. In a downgrade, a reshape of a reshape reads the first one's input."""
        inner = value.made_by(tosa.reshape) if self.is_downgrade else None
        source = inner.input1 if inner else value
        return self.viewed(value, type) or self(tosa.reshape, source, self.shape(type.shape or ()), type=type)

    def _add(self, kind: OpDef, operands: Sequence[Value], type: Type, props: Attributes) -> Value:
        value = super()._add(kind, operands, type, props)
        self.made[self.built[0]] = None
        self.rewriter.insert(self, self._before or self.origin)
        self._before = None
        return value

    def _key(self, value: Value) -> Hashable:
        return value.type, value.constant and self.rewriter.identity(value.constant)

    def _front(self, block: Block) -> dict[Hashable, Value]:
        if block not in self._fronts:
            front = self._fronts[block] = {}
            for op in takewhile(lambda op: op.kind.is_constant and not op.operands, block):
                self._last_in_front[block] = op
                if self.is_downgrade and op.kind in (tosa.const, tosa.const_shape):
                    front.setdefault(self._key(op.result), op.result)
        return self._fronts[block]
