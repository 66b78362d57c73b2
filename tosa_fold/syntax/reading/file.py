"""The rules for a whole file: its module, and the trailer with its resources."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.files.source import Source
from tosa_fold.ir.data import Tail
from tosa_fold.ir.elements import Blob
from tosa_fold.ir.graph import Block, Op
from tosa_fold.ir.locations import FileLocation
from tosa_fold.syntax.document import Document, Resource
from tosa_fold.syntax.mismatches import explain
from tosa_fold.syntax.numbers import FloatLiterals
from tosa_fold.syntax.parser import Mismatch, Token
from tosa_fold.syntax.reading.other_forms import FormReader
from tosa_fold.versions import Version
from tosa_fold.versions.version import preferred

Group = tuple[Token, list[tuple[Token, Token]] | None]


def read(source: Source) -> Document:
    """The ops as they are written: `versions.upgrade` and the verifier come next. Raises a located `FoldError`."""
    floats = FloatLiterals()
    document = FileReader(source, floats).read()
    if floats.mattered and preferred(document.evidence.likely) is Version.LLVM24:
        return FileReader(source, FloatLiterals(once=True)).read()
    return document


class FileReader(FormReader):
    def read(self) -> Document:
        try:
            self.parse("file", 0, len(self.text))
        except Mismatch as mismatch:
            raise explain(mismatch, self.text) from None
        else:
            return self.document
        finally:
            vars(self).clear()  # the parser's callbacks make a cycle, which would keep the text and its data alive

    def file(self, items: object) -> None:
        [block] = self.scopes.close() or [Block()]
        self.scopes.check_defined()
        for owner, alias in self.located_later:
            if alias.text not in self.aliases:
                raise FoldError("operation location alias was never defined", alias.position)
            owner.location = self.location_alias(alias)
        kind, only = self.kind("builtin.module"), block.first
        if only and only is block.last and only.kind is kind:
            block.remove(only)
            self.document.module, self.evidence.has_module = only, True
        else:
            self.document.module = Op(kind, regions=[[block]], location=FileLocation(self.source.name, 0, 0, 0, 0))

    def trailer(self, sections: list[tuple[Token, list[Group] | None]] | None) -> None:
        for section, groups in sections or ():
            kept = self.document.resources.get(section.text)
            if kept is None:
                raise FoldError(f"unknown key '{section.text}' in file metadata dictionary", section.position)
            for group, entries in groups or ():
                for key, value in entries or ():
                    name = self.string_of(key)
                    if (section.text, group.text) == ("dialect_resources", "builtin"):
                        self._fill(self.blob(name), value)
                    else:
                        kept.setdefault(self.string_of(group), {})[name] = self._resource(name, value)

    def _resource(self, name: str, value: Token) -> Resource:
        if value.text.startswith('"0x'):
            return self._fill(Blob(name), value)
        return self.string_of(value) if value.type == "STRING" else value.text == "true"

    def _fill(self, blob: Blob, value: Token) -> Blob:
        expected = f"expected hex string blob for key '{blob.name}'"
        if not value.text.startswith('"0x'):
            raise FoldError(expected, value.position)
        data = self.hex_string(value)
        if data.size < 4:
            raise FoldError(f"{expected} to encode alignment in first 4 bytes", value.position)
        alignment = int.from_bytes(data.read(0, 4), "little")
        if alignment.bit_count() != 1 and (alignment or data.size > 4):
            found = f"got non-power-of-2 value: {alignment}"
            raise FoldError(f"{expected} to encode alignment in first 4 bytes, but {found}", value.position)
        blob.data, blob.alignment = Tail(data, 4), alignment or 1
        return blob
