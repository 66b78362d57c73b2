"""The blobs that one output uses, and the trailer that holds them."""

from __future__ import annotations

import re
from collections import Counter

from tosa_fold.ir import strings
from tosa_fold.ir.elements import Blob
from tosa_fold.syntax.document import Document, Resource
from tosa_fold.syntax.printing.marks import Marks

_KEY = r'dense_resource\s*<\s*([\w$.]+|"(?:[^"\\]|\\[\\"nt]|\\[\da-fA-F]{2})*")'


class Resources:
    """Names the blobs in the order of their first use. The trailer leaves out a resource longer than `limit`."""

    def __init__(self, document: Document, marks: Marks, limit: int | None) -> None:
        self.names: dict[Blob, str] = {}
        self._document, self._marks, self._limit = document, marks, limit
        self._taken = {"__elided__"}
        self._suffixes: Counter[str] = Counter()

    def name(self, blob: Blob) -> str:
        if blob not in self.names:
            name = blob.name
            while blob.fresh and (name in self._taken or name in self._document.blobs):
                self._suffixes[blob.name] += 1
                name = f"{blob.name}_{self._suffixes[blob.name]}"
            self._taken.add(name)
            self.names[blob] = name
        return self.names[blob]

    def keep(self, text: str) -> str:
        """Returns opaque text as it is, and marks the blobs that it names as used."""
        for blob in self.named_in(text):
            self.name(blob)
        return text

    def named_in(self, text: str) -> list[Blob]:
        keys = re.findall(_KEY, text) if "dense_resource" in text else ()
        return list(filter(None, [self._document.blobs.get(strings.unquoted(key, 0)) for key in keys]))

    def trailer(self) -> str:
        used: dict[str, Resource] = {name: blob for blob, name in self.names.items() if blob.data}
        resources = self._document.resources
        sections = {**resources, "dialect_resources": {"builtin": used, **resources["dialect_resources"]}}
        if not any(group for groups in sections.values() for group in groups.values()):
            return ""
        text = ",\n".join(filter(None, [self._section(*section) for section in sections.items()]))
        return f"\n{{-#\n{text}\n#-}}\n"

    def _section(self, name: str, groups: dict[str, dict[str, Resource]]) -> str:
        lines = {group: [self._resource(*entry) for entry in entries.items()] for group, entries in groups.items()}
        return _braced(name, 2, [_braced(strings.key(group), 4, lines[group]) for group in groups])

    def _resource(self, key: str, value: Resource) -> str:
        if isinstance(value, Blob):
            assert value.data is not None
            alignment = (value.alignment if value.data.size else 0).to_bytes(4, "little").hex().upper()
            text, length = f'"0x{alignment}{self._marks.new(value.data)}"', len('"0x"') + 2 * (4 + value.data.size)
        else:
            text = strings.quoted(value) if isinstance(value, str) else str(value).lower()
            length = len(text)
        return "" if self._limit is not None and length > self._limit else f"      {strings.key(key)}: {text}"


def _braced(name: str, indent: int, lines: list[str]) -> str:
    body = ",\n".join(filter(None, lines))
    return f"{' ' * indent}{name}: {{\n{body}\n{' ' * indent}}}" if body else ""
