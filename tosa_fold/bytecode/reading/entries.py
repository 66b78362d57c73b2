"""The table of attributes and types. An entry is decoded when it is first used, within the limits that text has."""

from __future__ import annotations

from typing import Any

from tosa_fold import syntax
from tosa_fold.bytecode.format import Section
from tosa_fold.bytecode.reading import builtin_attributes, builtin_types, quant_types  # noqa: F401  (they declare)
from tosa_fold.bytecode.reading.container import Container
from tosa_fold.bytecode.reading.cursor import Cursor
from tosa_fold.bytecode.reading.encodings import ENCODINGS, Entry
from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import TypeAttr
from tosa_fold.ir.locations import Location
from tosa_fold.ir.strings import from_bytes
from tosa_fold.ir.types import Type
from tosa_fold.syntax import limits
from tosa_fold.syntax.document import Document

_TEXT_ALLOWANCE = 1 << 20  # characters that the text reader is given, beyond a multiple of the file's size


class EntryTable:
    def __init__(self, container: Container, document: Document) -> None:
        self.container, self._document = container, document
        size = container.input.size
        self._largest = limits.ALIAS_SIZE + 4 * size
        self._expansion_left = limits.EXPANSION + 256 * size
        self._text_left = _TEXT_ALLOWANCE + 16 * size
        index = container.sections[Section.ENTRY_SIZES]
        attribute_count, type_count = index.count(), index.count()
        self._tables: dict[str, list[Entry]] = {}
        self.attributes = self._entries(index, attribute_count, "attribute")
        self.types = self._entries(index, type_count, "type")
        index.check_at_end()

    def close(self) -> None:
        """Entries and their tables make a cycle, which would keep the data alive."""
        self._tables.clear()

    def _entries(self, index: Cursor, count: int, sort: str) -> list[Entry]:
        entries = self._tables[sort] = []
        contents, what = self.container.sections[Section.ENTRIES], f"the {sort}"
        while len(entries) < count:
            dialect = index.pick(self.container.dialects, "dialect")
            for _ in range(index.count()):
                size, is_encoded = index.flagged()
                cursor = contents.part(size, what)
                entries.append(Entry(self.container, self._tables, sort, dialect, cursor, not is_encoded))
        return entries

    def type(self, cursor: Cursor, index: int | None = None) -> Type:
        """The type that the next number names, or that `index` does."""
        type: Type = self._use(cursor.pick(self.types, "type", index), cursor)
        return type

    def attribute(self, cursor: Cursor, expected: Any, what: str, index: int | None = None) -> Any:
        value = self._use(cursor.pick(self.attributes, "attribute", index), cursor)
        if not isinstance(value, expected):
            raise cursor.error(f"expected {what}")
        return value

    def charge(self, size: int, cursor: Cursor) -> None:
        """Counts text that the output may have to hold. A few bytes can stand for a great deal of it."""
        self._expansion_left -= size
        if self._expansion_left < 0:
            raise cursor.error(f"attributes and types expand to more than the limit of {limits.EXPANSION >> 20} MiB")

    def _use(self, entry: Entry, cursor: Cursor) -> Any:
        if entry.value is None:
            self._decode(entry)
        self.charge(entry.text_size, cursor)
        return entry.value

    def _decode(self, root: Entry) -> None:
        """Depth first, without recursion, since call stacks in locations go deeper than Python's."""
        pending = [root]
        while pending:
            entry = pending[-1]
            try:
                if entry.build is None:
                    self._read_fields(entry)
                    waiting = [child for child, _, _ in entry.references if child.value is None]
                    if any(child.build for child in waiting):
                        raise FoldError(f"the {entry.sort} contains itself")
                    if waiting:
                        pending += waiting
                        continue
                if entry.value is None:
                    self._build(entry)
            except FoldError as error:
                raise FoldError(error.message, entry.start if error.position is None else error.position) from None
            pending.pop()

    def _read_fields(self, entry: Entry) -> None:
        cursor, entry.references = entry.cursor, []
        if entry.is_text:
            entry.fields, entry.build = [cursor.take(cursor.left).removesuffix(b"\0")], from_bytes
            return
        if entry.dialect not in ("builtin", "quant"):
            raise FoldError(
                f"cannot read an encoding that is private to the dialect '{entry.dialect[:80]}'; "
                "have a tool that knows the dialect write the file as text"
            )
        code = cursor.number()
        if (entry.dialect, entry.sort, code) not in ENCODINGS:
            raise FoldError(f"unknown {entry.sort} of the dialect '{entry.dialect}', with the code {code}")
        fields, entry.build = ENCODINGS[entry.dialect, entry.sort, code]
        entry.fields = [field(entry) for field in fields]

    def _build(self, entry: Entry) -> None:
        assert entry.build is not None
        self._measure(entry)
        value = entry.build(*_values(entry.fields))
        entry.cursor.check_at_end()
        if isinstance(value, str):
            entry.size, entry.data_size = len(value), 0
            value = self._parse(value, entry)
        if isinstance(value, Type):
            entry.size, entry.data_size = len(value.text), 0
        self.charge(entry.text_size, entry.cursor)
        entry.value = value
        del entry.fields, entry.references, entry.cursor

    def _measure(self, entry: Entry) -> None:
        """A location inside a location is printed as an alias, so it adds neither text nor depth."""
        for child, expected, what in entry.references:
            if not isinstance(child.value, expected):
                raise FoldError(f"expected the {entry.sort} to refer to {what}")
            if expected is not Location:
                entry.size += child.size
                entry.data_size += child.data_size
            entry.depth = max(entry.depth, child.depth + (expected is not Location))
        if entry.depth > limits.NESTING:
            raise FoldError(limits.TOO_DEEP)
        if entry.size > self._largest:
            raise FoldError(f"the {entry.sort} expands to more than the limit of {limits.ALIAS_SIZE >> 20} MiB")

    def _parse(self, text: str, entry: Entry) -> Any:
        self._text_left -= len(text)
        if self._text_left < 0:
            raise FoldError("attributes and types expand to far more text than the file has bytes")
        try:
            value = syntax.read_attribute(text, self._document)
        except FoldError as error:
            raise FoldError(f"invalid {entry.sort} '{text[:60]}{'...' * (len(text) > 60)}': {error.message}") from None
        if entry.sort == "attribute":
            return value
        if not isinstance(value, TypeAttr):
            raise FoldError(f"expected a type, but got '{text[:60]}'")
        return value.value


def _values(fields: list[Any]) -> list[Any]:
    """The fields, with the value of each entry in its place."""
    return [
        field.value if type(field) is Entry else _values(field) if type(field) is list else field for field in fields
    ]
