"""The IR section: ops, with their regions and blocks."""

from __future__ import annotations

from collections import defaultdict

from tosa_fold.bytecode.format import Has, Section, Since
from tosa_fold.bytecode.reading.cursor import Cursor
from tosa_fold.bytecode.reading.entries import EntryTable
from tosa_fold.bytecode.reading.properties import PropertyReader
from tosa_fold.ir.attributes import DictAttr
from tosa_fold.ir.graph import NO_ATTRIBUTES, Argument, Block, Kind, Op, Region, Value
from tosa_fold.ir.locations import UNKNOWN, Location
from tosa_fold.ir.types import Type
from tosa_fold.ops import DEFINITIONS
from tosa_fold.syntax import limits

_UNDEFINED = Type("<undefined>")  # of a value that is used before its definition, until then


class Scope:
    """A region that is being read. Its values have the numbers from `next` to `stop`, which follow those around it."""

    def __init__(self, values: dict[int, Value], start: int, value_count: int, block_count: int, depth: int) -> None:
        self.values, self.next, self.stop = values, start, start + value_count
        self.block_count, self.depth = block_count, depth
        self.blocks: defaultdict[int, Block] = defaultdict(Block)  # a count allocates nothing, so it cannot do harm

    def use(self, cursor: Cursor) -> Value:
        index = cursor.number()
        value = self.values.get(index)
        if value is None:
            if index >= self.stop:
                raise cursor.error(f"invalid value index {index}: there are {self.stop}")
            value = self.values[index] = Value(_UNDEFINED)
        return value

    def define(self, value: Value, cursor: Cursor) -> None:
        if self.next == self.stop:
            raise cursor.error("a region defines more values than it announces")
        if self.next in self.values:
            self.values[self.next].replace_with(value)
        self.values[self.next] = value
        self.next += 1

    def successor(self, cursor: Cursor) -> Block:
        return self.blocks[cursor.pick(range(self.block_count), "block")]


class OperationReader:
    """Reads the IR section, and notes in `locations` that of each op and argument, by its position."""

    def __init__(self, entries: EntryTable, properties: PropertyReader, locations: dict[int, Location]) -> None:
        self._locations = locations
        self._entries, self._properties, self._version = entries, properties, entries.container.version
        kinds = {name: DEFINITIONS.get(name) or Kind(name) for name, _ in entries.container.op_names}
        self._names = [(kinds[name], was_registered) for name, was_registered in entries.container.op_names]

    def top_level(self, cursor: Cursor) -> Block:
        block = Block()
        self._block(cursor, block, Scope({}, 0, 0, 0, 0))
        cursor.check_at_end()
        return block

    def _block(self, cursor: Cursor, block: Block, scope: Scope) -> None:
        count, has_arguments = cursor.flagged()
        if has_arguments:
            block.arguments = cursor.listed(self._argument)
            for argument in block.arguments:
                scope.define(argument, cursor)
            if self._version >= Since.USE_LIST_ORDERS and cursor.byte():
                _skip_use_list_orders(cursor, len(block.arguments))
        for _ in range(cursor.check_count(count)):
            block.insert(self._op(cursor, scope))

    def _argument(self, cursor: Cursor) -> Argument:
        position, may_lack_location = cursor.offset, self._version >= Since.OPTIONAL_ARGUMENT_LOCATIONS
        index, has_location = cursor.flagged() if may_lack_location else (cursor.number(), 1)
        type = self._entries.type(cursor, index)
        return Argument(type, position, self._location(cursor, position) if has_location else UNKNOWN)

    def _location(self, cursor: Cursor, position: int) -> Location:
        self._locations[position] = self._entries.attribute(cursor, Location, "a location")
        return self._locations[position]

    def _op(self, cursor: Cursor, scope: Scope) -> Op:
        entries, position = self._entries, cursor.offset
        kind, was_registered = cursor.pick(self._names, "operation name")
        parts = cursor.byte()
        location = self._location(cursor, position)
        attrs = entries.attribute(cursor, DictAttr, "a dictionary").value if parts & Has.ATTRIBUTES else None
        properties = cursor.pick(self._properties.ranges, "properties") if parts & Has.PROPERTIES else None
        types = cursor.listed(entries.type) if parts & Has.RESULTS else ()
        operands = cursor.listed(scope.use) if parts & Has.OPERANDS else ()
        successors = cursor.listed(scope.successor) if parts & Has.SUCCESSORS else ()
        entries.charge(sum([len(operand.type.text) for operand in operands]), cursor)
        if parts & Has.USE_LIST_ORDERS:
            _skip_use_list_orders(cursor, len(types))
        regions = self._regions(cursor, scope) if parts & Has.REGIONS else ()
        op = Op(kind, operands, types, NO_ATTRIBUTES, attrs or NO_ATTRIBUTES, regions, position, location)
        op.successors = successors
        for result in op.results:
            scope.define(result, cursor)
        self._properties.add(op, properties, was_registered)
        return op

    def _regions(self, cursor: Cursor, outer: Scope) -> list[Region]:
        count, is_isolated = cursor.flagged()
        if outer.depth >= limits.NESTING:
            raise cursor.error(limits.TOO_DEEP)
        if is_isolated:
            outer = Scope({}, 0, 0, 0, outer.depth)
        if not is_isolated or self._version < Since.REGION_SECTIONS:
            return [self._region(cursor, outer) for _ in range(cursor.check_count(count))]
        regions: list[Region] = []
        while len(regions) < count:  # LLVM 17 gives each region a section, and later versions all of them one
            _, content = cursor.section({Section.IR: "a region"})
            regions.append(self._region(content, outer))
            while content.left and len(regions) < count:
                regions.append(self._region(content, outer))
            content.check_at_end()
        return regions

    def _region(self, cursor: Cursor, outer: Scope) -> Region:
        block_count = cursor.count()
        if not block_count:
            return []
        scope = Scope(outer.values, outer.stop, cursor.count(), block_count, outer.depth + 1)
        for index in range(block_count):
            self._block(cursor, scope.blocks[index], scope)
        if scope.next < scope.stop:
            raise cursor.error("a region defines fewer values than it announces")
        for index in range(outer.stop, scope.stop):
            del scope.values[index]
        return [scope.blocks[index] for index in range(block_count)]


def _skip_use_list_orders(cursor: Cursor, value_count: int) -> None:
    """The order of a value's uses has no meaning, and text does not keep it either."""
    for _ in range(cursor.count() if value_count > 1 else 1):
        if value_count > 1:
            cursor.number()  # which value
        for _ in range(cursor.check_count(cursor.flagged()[0])):
            cursor.number()
