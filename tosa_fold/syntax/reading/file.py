"""The actions for a whole file: its module, and the trailer with its resources."""

from __future__ import annotations

import re
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.source import Source
from tosa_fold.ir.data import Tail
from tosa_fold.ir.elements import Blob
from tosa_fold.ir.graph import Block
from tosa_fold.syntax.document import Document, Resource
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.mismatches import Mismatch, explain
from tosa_fold.syntax.numbers import Literals
from tosa_fold.syntax.reading.affine import AffineSection
from tosa_fold.syntax.reading.attributes import AttributeSection
from tosa_fold.syntax.reading.dialects import DialectSection
from tosa_fold.syntax.reading.elements import ElementsSection
from tosa_fold.syntax.reading.lines import LineSection
from tosa_fold.syntax.reading.locations import LocationSection
from tosa_fold.syntax.reading.operations import OperationSection
from tosa_fold.syntax.reading.other_forms import OtherFormSection
from tosa_fold.syntax.reading.quant import QuantSection
from tosa_fold.syntax.reading.reader import Reader, Section
from tosa_fold.syntax.reading.tosa_forms import TosaFormSection
from tosa_fold.syntax.reading.types import TypeSection
from tosa_fold.versions import Version
from tosa_fold.versions.version import preferred

Group = tuple[Token, list[tuple[Token, Token]] | None]


def read(source: Source) -> Document:
    """Parses a text into the ops as they are written. `versions.upgrade` and the verifier come next.

    Raises a located `FoldError`. The text is read twice if its version turns out to round some float differently.
    """
    literals, document = Literals(), Document(source)
    _parse("file", Reader(source, document, literals))
    if literals.mattered and preferred(document.evidence.likely) >= Version.LLVM24:
        document = Document(source)
        _parse("file", Reader(source, document, Literals(once=True)))
    return document


def read_attribute(text: str, document: Document) -> Any:
    """One attribute, or a type as a `TypeAttr`, that belongs to a document from elsewhere."""
    return _parse("attribute", Reader(Source(text), document, Literals()))


def _parse(rule: str, reader: Reader) -> Any:
    reader.parser.sections += [*[section(reader) for section in _SECTIONS], reader.aliases, AffineSection(), reader]
    try:
        return reader.parser.parse(rule, 0, len(reader.source.text))
    except Mismatch as mismatch:
        raise explain(mismatch, reader.source.text) from None
    finally:
        vars(reader.parser).clear()  # its callbacks make a cycle, which would keep the text and its data alive


class FileSection(Section):
    def file(self, items: object) -> None:
        [block] = self.scopes.close() or [Block()]
        self.scopes.check_defined()
        for owner, alias in self.scopes.located_later:
            if alias.text not in self.reader.aliases.defined:
                raise FoldError("operation location alias was never defined", alias.position)
            owner.location = self.reader.aliases.location_alias(alias)
        self.document.set_top_level(block)

    def resource_group(self, key: Token, runs: list[Token] | None, entries: list[tuple[Token, Token]] | None) -> Group:
        leading = []
        for run in runs or ():
            for entry in re.finditer(r'([\w$.]+): ("[^"]*"),', run.text):
                name = Token("NAME", entry[1], run.position + entry.start())
                leading.append((name, Token("STRING", entry[2], run.position + entry.start(2))))
        return key, [*leading, *(entries or ())]

    def trailer(self, sections: list[tuple[Token, list[Group] | None]] | None) -> None:
        for section, groups in sections or ():
            kept = self.document.resources.get(section.text)
            if kept is None:
                raise FoldError(f"unknown key '{section.text}' in file metadata dictionary", section.position)
            for group, entries in groups or ():
                for key, value in entries or ():
                    name = self.reader.string(key)
                    if (section.text, group.text) == ("dialect_resources", "builtin"):
                        self._fill(self.document.blob(name), value)
                    else:
                        kept.setdefault(self.reader.string(group), {})[name] = self._resource(name, value)

    def _resource(self, name: str, value: Token) -> Resource:
        if value.text.startswith('"0x'):
            return self._fill(Blob(name), value)
        return self.reader.string(value) if value.type == "STRING" else value.text == "true"

    def _fill(self, blob: Blob, value: Token) -> Blob:
        expected = f"expected hex string blob for key '{blob.name}'"
        if not value.text.startswith('"0x'):
            raise FoldError(expected, value.position)
        data = self.reader.hex(value)
        if data.size < 4:
            raise FoldError(f"{expected} to encode alignment in first 4 bytes", value.position)
        alignment = int.from_bytes(data.read(0, 4), "little")
        if alignment.bit_count() != 1 and (alignment or data.size > 4):
            found = f"got non-power-of-2 value: {alignment}"
            raise FoldError(f"{expected} to encode alignment in first 4 bytes, but {found}", value.position)
        blob.data, blob.alignment = Tail(data, 4), alignment or 1
        return blob


_SECTIONS = (
    TypeSection, QuantSection, DialectSection, AttributeSection, LocationSection, ElementsSection,
    OperationSection, LineSection, TosaFormSection, OtherFormSection, FileSection,
)  # fmt: skip
