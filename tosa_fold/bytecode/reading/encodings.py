"""How the encoding of an attribute or a type is declared: its dialect and code, its fields, and what they make.

The fields are read first, without looking at the entries that they refer to, so that nothing recurses. Then the
function gets their values. It returns the attribute or type, or else its text: the text reader then checks and builds
it, so that what is valid is said in one place.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from tosa_fold.bytecode.reading.container import Container
from tosa_fold.bytecode.reading.cursor import Cursor
from tosa_fold.ir.attributes import Attribute, StringAttr, SymbolAttr
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Blob, Elements
from tosa_fold.ir.locations import Location
from tosa_fold.ir.types import Type


class Entry:
    """An attribute or a type. `size` estimates its text, of which `data_size` is data, and `depth` is its nesting."""

    value: Any = None
    build: Callable[..., Any] | None = None  # set once the fields are read
    depth = data_size = 0
    fields: list[Any]
    references: list[tuple[Entry, type, str]]  # each with the class that it must have, and that in words

    def __init__(
        self,
        container: Container,
        tables: dict[str, list[Entry]],
        sort: str,
        dialect: str,
        cursor: Cursor,
        is_text: bool,
    ) -> None:
        self.container, self._tables = container, tables  # by sort
        self.sort, self.dialect, self.cursor, self.is_text = sort, dialect, cursor, is_text
        self.start, self.size = cursor.offset, cursor.left

    @property
    def text_size(self) -> int:
        """Data is streamed to the output, so only the rest of the text takes memory."""
        return self.size - self.data_size

    def refer(self, expected: type, what: str) -> Entry:
        """Reads the index of an entry that has to be decoded before this one."""
        sort = "type" if expected is Type else "attribute"
        entry = self.cursor.pick(self._tables[sort], sort)
        self.references.append((entry, expected, what))
        return entry


Field = Callable[[Entry], Any]
Builder = TypeVar("Builder", bound=Callable[..., Attribute | Type | str])
ENCODINGS: dict[tuple[str, str, int], tuple[tuple[Field, ...], Callable[..., Attribute | Type | str]]] = {}


def encoding(dialect: str, sort: str, code: int, *fields: Field) -> Callable[[Builder], Builder]:
    """Declares an encoding with the function that it decorates. `sort` is "attribute" or "type"."""

    def declare(build: Builder) -> Builder:
        ENCODINGS[dialect, sort, code] = fields, build
        return build

    return declare


def many(field: Field) -> Field:
    """A count, and then that many."""
    return lambda entry: [field(entry) for _ in range(entry.cursor.count())]


def optional(field: Field) -> Field:
    """A byte that says whether the field follows."""
    return lambda entry: field(entry) if entry.cursor.byte() else None


def pair(first: Field, second: Field) -> Field:
    return lambda entry: [first(entry), second(entry)]


def _reference(expected: type, what: str) -> Field:
    return lambda entry: entry.refer(expected, what)


TYPE = _reference(Type, "a type")
ATTRIBUTE = _reference(Attribute, "an attribute")
STRING_ATTR = _reference(StringAttr, "a string")
SYMBOL = _reference(SymbolAttr, "a symbol")
LOCATION = _reference(Location, "a location")
ELEMENTS = _reference(Elements, "dense numbers")


def number(entry: Entry) -> int:
    return entry.cursor.number()


def signed(entry: Entry) -> int:
    return entry.cursor.signed()


def byte(entry: Entry) -> int:
    return entry.cursor.byte()


def string(entry: Entry) -> str:
    value = entry.container.string(entry.cursor)
    entry.size += len(value)
    return value


def strings_to_end(entry: Entry) -> list[str]:
    values = []
    while entry.cursor.left:
        values.append(string(entry))
    return values


def data(entry: Entry) -> Data:
    value = entry.cursor.data(entry.cursor.number())
    entry.data_size += value.size
    return value


def blob(entry: Entry) -> Blob:
    value = entry.cursor.pick(entry.container.blobs, "resource")
    if value is None:
        raise entry.cursor.error("expected a resource of the builtin dialect")
    entry.size += len(value.name)
    return value


def rest(entry: Entry) -> Cursor:
    """For a function that reads on by itself. Nothing may follow this field."""
    return entry.cursor
