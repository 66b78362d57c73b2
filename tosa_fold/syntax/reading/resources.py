"""The actions for the trailer, which holds the resources of a file."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.data import Tail
from tosa_fold.ir.elements import Blob
from tosa_fold.syntax.document import Resource
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.reader import Section

Group = tuple[Token, list[tuple[Token, Token]] | None]


class ResourceSection(Section):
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
