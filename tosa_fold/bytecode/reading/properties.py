"""The properties section. Which layout an op has follows from the producer, and from the layouts of the other ops."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from tosa_fold.bytecode.format import Section, Since
from tosa_fold.bytecode.producer import VersionRange
from tosa_fold.bytecode.reading.cursor import Cursor
from tosa_fold.bytecode.reading.entries import EntryTable
from tosa_fold.bytecode.reading.layouts import SEGMENT_SIZES, Layout, layouts_of, positions_of
from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import Attribute, DenseArrayAttr
from tosa_fold.ir.graph import Attributes, Kind, Op
from tosa_fold.ir.types import I32
from tosa_fold.ops.definition import OpDef
from tosa_fold.syntax.document import props_of
from tosa_fold.versions.history import FORMER_NAMES

Range = tuple[int, int]  # of bytes in the input


class Reading(NamedTuple):
    """What some bytes say in one layout. `size` estimates the text of that."""

    layout: Layout
    props: Attributes
    size: int = 0

    def meaning(self) -> Attributes:
        return {newest: self.props[name] for name, _, newest in self.layout.properties if name in self.props}


class PropertyReader:
    """Gives ops their properties. Ops are added as they are read, and `finish` then picks the layouts."""

    def __init__(self, entries: EntryTable, versions: VersionRange) -> None:
        self._entries, self._container = entries, entries.container
        self._positions = possible = positions_of(versions)
        self._layouts = cache(lambda name: [layout for layout in layouts_of(name) if layout.positions & possible])
        self._alike: dict[tuple[Kind, Range | None], list[Op]] = {}
        section = self._container.sections.get(Section.PROPERTIES)
        self.ranges = section.listed(_range) if section and section.left else []

    def add(self, op: Op, stored: Range | None, was_registered: bool) -> None:
        if was_registered:
            self._alike.setdefault((op.kind, stored), []).append(op)
        elif self._container.version < Since.PROPERTIES and op.attrs and not isinstance(op.kind, OpDef):
            self._take_from_attributes(op)
        elif stored:
            cursor = self._cursor(stored)
            whole = self._entries.attribute(cursor, Attribute, "an attribute")
            cursor.check_at_end()
            op.set_props(props_of(op.kind.name, whole, op.position))

    def _take_from_attributes(self, op: Op) -> None:
        """Moves an op's own attributes to its properties. The upgrade does this for ops that have a declaration."""
        own = {name for layout in self._layouts(op.kind.name) for name, _, _ in layout.properties}
        if own and op.kind.name not in FORMER_NAMES:
            op.set_props({name: value for name, value in op.attrs.items() if name in own})
            op.attrs = {name: value for name, value in op.attrs.items() if name not in own}

    def finish(self) -> None:
        fitting = {key: self._readings(*key) for key in self._alike}
        positions = self._positions
        for readings in fitting.values():
            positions = positions & sum([reading.layout.positions for reading in readings]) or positions
        for (kind, stored), ops in self._alike.items():
            if stored:
                readings = fitting[kind, stored]
                likely = [reading for reading in readings if reading.layout.positions & positions] or readings
                if not likely or any(other.meaning() != likely[0].meaning() for other in likely[1:]):
                    raise self._refusal(ops[0], len(likely))
                self._entries.charge(len(ops) * likely[0].size, self._cursor(stored))
                for op in ops:
                    op.set_props(likely[0].props)

    def _cursor(self, stored: Range) -> Cursor:
        return Cursor(self._container.input, *stored, "the properties of an op")

    def _readings(self, kind: Kind, stored: Range | None) -> list[Reading]:
        """Those layouts that use up the bytes, and of them those whose values best suit the op's declaration."""
        layouts = self._layouts(kind.name)
        if stored is None:
            return [Reading(layout, {}) for layout in layouts if not layout.properties]
        readings = list(filter(None, [self._read(layout, self._cursor(stored)) for layout in layouts]))
        if len(readings) < 2:
            return readings
        scores = [_score(FORMER_NAMES.get(kind.name, kind), reading) for reading in readings]
        return [reading for reading, score in zip(readings, scores) if score == max(scores)]

    def _read(self, layout: Layout, cursor: Cursor) -> Reading | None:
        packs_sizes = layout.segments and self._container.version >= Since.PACKED_SEGMENT_SIZES
        indices, props = {}, dict[str, Attribute]()
        try:
            for name, required, _ in layout.properties:
                if name != SEGMENT_SIZES or not packs_sizes:
                    index, is_present = (cursor.number(), 1) if required else cursor.flagged()
                    if index >= (len(self._entries.attributes) if is_present else 1):
                        return None
                    if is_present:
                        indices[name] = index
            if packs_sizes:
                props[SEGMENT_SIZES] = DenseArrayAttr.of(_segment_sizes(cursor, layout.segments), I32)
            cursor.check_at_end()
        except FoldError:
            return None
        for name, index in indices.items():
            props[name] = self._entries.attribute(cursor, Attribute, "an attribute", index)
        return Reading(layout, props, sum([self._entries.attributes[index].text_size for index in indices.values()]))

    def _refusal(self, op: Op, fitting: int) -> FoldError:
        producer = self._container.producer[:40]
        if not layouts_of(op.kind.name):
            trouble = "are encoded in a way that only its dialect knows"
        elif fitting:
            trouble = f"can be read in several ways, and the producer '{producer}' does not tell which"
        else:
            trouble = f"are damaged, or not laid out as we know them from the producer '{producer}'"
        remedy = "have the tool that wrote the file write text, or --emit-bytecode-version=4"
        return FoldError(f"the properties of '{op.kind}' {trouble}; {remedy}", op.position)


def _range(section: Cursor) -> Range:
    size = section.number()
    start = section.skip(size)
    return start, start + size


def _score(kind: Kind, reading: Reading) -> int:
    """The values that the op's newest form accepts, less those that it refuses. The case of an enum was a string."""
    declared, score = kind.attributes, 0
    for name, value in reading.meaning().items():
        if name in declared:
            score += 1 if declared[name].accepts(value) or value.value in declared[name].cases else -1
    return score


def _segment_sizes(cursor: Cursor, segments: int) -> list[int]:
    """All of them, or if most are zero, the others with their indices in their lowest bits."""
    count, is_sparse = cursor.flagged()
    index_bits = cursor.number() if is_sparse and count else 0
    if count > segments or index_bits > 8:
        raise cursor.error("invalid sizes of operand lists")
    sizes = [0] * segments
    for place in range(count):
        size, index = divmod(cursor.number(), 1 << index_bits)
        if index >= segments or size >> 31:
            raise cursor.error("invalid sizes of operand lists")
        sizes[index if is_sparse else place] = size
    return sizes
