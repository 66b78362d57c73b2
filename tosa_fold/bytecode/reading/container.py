"""The frame of a file: its header and sections, its strings, dialects and op names, and its resources."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tosa_fold.bytecode.format import ResourceKind, Section, Since
from tosa_fold.bytecode.reading.cursor import Cursor
from tosa_fold.errors import FoldError
from tosa_fold.files.input import BYTECODE_MAGIC, Input
from tosa_fold.ir.elements import Blob
from tosa_fold.ir.strings import from_bytes
from tosa_fold.syntax.document import Document, Resource

_REQUIRED = {
    Section.STRINGS: "the string section",
    Section.DIALECTS: "the dialect section",
    Section.ENTRIES: "the section of attributes and types",
    Section.ENTRY_SIZES: "the index of attributes and types",
    Section.IR: "the IR section",
}
_RESOURCES = {Section.RESOURCES: "the resource section", Section.RESOURCE_SIZES: "the index of resources"}
_SECTIONS = {**_REQUIRED, **_RESOURCES, Section.PROPERTIES: "the properties section"}
_LONGEST_NAME = 1 << 10  # of the producer, or of an op
_NEWEST_BUILTIN = 1  # the version of the builtin dialect


class OpName(NamedTuple):
    """An op's name, and whether the writer knew the op and so wrote its properties in the op's own way."""

    name: str
    was_registered: bool


class Container:
    """The tables that the rest of a file refers to by index. `blobs` has None for a resource of another dialect."""

    def __init__(self, input: Input) -> None:
        self.input = input
        file = Cursor(input, 0, input.size, "the file")
        file.skip(len(BYTECODE_MAGIC))
        self.version = file.number()
        if self.version > Since.NEWEST:
            raise file.error(f"bytecode version {self.version} is newer than {Since.NEWEST}, the newest that is known")
        self.producer = _producer(file)
        self.sections = _sections(file)
        self.strings = _strings(self.sections[Section.STRINGS])
        self.builtin_version = 0
        self.dialects = self.sections[Section.DIALECTS].listed(self._dialect)
        self.op_names = list(self._op_names(self.sections[Section.DIALECTS]))
        self.blobs: list[Blob | None] = []

    def string(self, cursor: Cursor) -> str:
        return cursor.pick(self.strings, "string")

    def _flagged_string(self, cursor: Cursor, flag_since: int) -> tuple[str, bool]:
        index, flag = cursor.flagged() if self.version >= flag_since else (cursor.number(), 0)
        return cursor.pick(self.strings, "string", index), bool(flag)

    def _dialect(self, cursor: Cursor) -> str:
        name, has_version = self._flagged_string(cursor, Since.DIALECT_VERSIONS)
        if has_version:
            _, content = cursor.section({Section.DIALECT_VERSION: "the version of a dialect"})
            if name == "builtin":
                self.builtin_version = content.number()
            if self.builtin_version > _NEWEST_BUILTIN:
                raise cursor.error(f"version {self.builtin_version} of the builtin dialect is newer than any known")
        return name

    def _op_names(self, cursor: Cursor) -> Iterator[OpName]:
        if self.version >= Since.OPTIONAL_ARGUMENT_LOCATIONS:
            cursor.number()  # their number
        while cursor.left:
            dialect = cursor.pick(self.dialects, "dialect")
            for _ in range(cursor.count()):
                name, was_registered = self._flagged_string(cursor, Since.PROPERTIES)
                if len(dialect) + len(name) > _LONGEST_NAME or "\0" in dialect + name:
                    raise cursor.error("invalid operation name")
                yield OpName(f"{dialect}.{name}", was_registered)

    def read_resources(self, document: Document) -> None:
        if not self.sections.keys() & _RESOURCES:
            return
        _check_present(self.sections, _RESOURCES, self.input.size)
        index = self.sections[Section.RESOURCE_SIZES]
        for _ in range(index.count()):
            group = document.resources["external_resources"].setdefault(self.string(index), {})
            group.update({key: value for key, value in self._resource_group(index) if value is not None})
        while index.left:
            dialect = index.pick(self.dialects, "dialect")
            for key, value in self._resource_group(index):
                blob = None
                if dialect != "builtin" and value is not None:
                    document.resources["dialect_resources"].setdefault(dialect, {})[key] = value
                elif dialect == "builtin":
                    if not isinstance(value, Blob | None) or key in document.blobs:
                        raise index.error(f"expected one blob for the resource '{key[:80]}'")
                    blob = document.blobs[key] = value or Blob(key)
                self.blobs.append(blob)

    def _resource_group(self, index: Cursor) -> Iterator[tuple[str, Resource | None]]:
        """The value is None for a resource that is only declared."""
        for _ in range(index.count()):
            key, size, kind = self.string(index), index.number(), index.byte()
            if kind not in (ResourceKind.BLOB, ResourceKind.BOOL, ResourceKind.STRING):
                raise index.error(f"unknown kind of resource: {kind}")
            content = self.sections[Section.RESOURCES].part(size, f"the resource '{key[:80]}'")
            yield key, self._resource(key, kind, content) if size else None
            content.check_at_end()

    def _resource(self, key: str, kind: int, content: Cursor) -> Resource:
        if kind != ResourceKind.BLOB:
            return self.string(content) if kind == ResourceKind.STRING else bool(content.byte())
        alignment, size = content.alignment(), content.number()
        content.align(alignment)
        return Blob(key, content.data(size), alignment)


def _producer(file: Cursor) -> str:
    name, terminator, _ = file.input.read(file.offset, file.offset + _LONGEST_NAME).partition(b"\0")
    if not terminator:
        raise FoldError("the name of the producer has no end", file.offset)
    file.skip(len(name) + 1)
    return from_bytes(name)


def _sections(file: Cursor) -> dict[int, Cursor]:
    sections: dict[int, Cursor] = {}
    while file.left:
        start = file.offset
        id, content = file.section(_SECTIONS)
        if id in sections:
            raise FoldError(f"the file has {content.what} twice", start)
        sections[id] = content
    _check_present(sections, _REQUIRED, file.stop)
    return sections


def _check_present(sections: dict[int, Cursor], required: dict[int, str], end: int) -> None:
    for id, name in required.items():
        if id not in sections:
            raise FoldError(f"the file ends without {name}", end)


def _strings(section: Cursor) -> list[str]:
    """The sizes come first, from the last string to the first. Each includes a terminating NUL."""
    sizes = section.listed(Cursor.number)
    strings = [from_bytes(section.take(size)[:-1]) for size in reversed(sizes)]
    section.check_at_end()
    return strings
