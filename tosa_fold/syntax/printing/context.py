"""What the attributes of one output share: aliases, blobs, and data too large to be text.

An alias's name and a distinct attribute's number are known only at the end, and large data never becomes a string.
Each stands in the text as a mark, its index between two NULs, until `pieces` resolves it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from tosa_fold.ir.attributes import AffineAttr, Attribute, DistinctAttr
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Blob, Elements
from tosa_fold.ir.locations import Location
from tosa_fold.numerics.formats import BOOL
from tosa_fold.syntax import strings
from tosa_fold.syntax.document import Document, Resource
from tosa_fold.syntax.printing.attributes import AttributePrinter
from tosa_fold.syntax.printing.options import PrintOptions
from tosa_fold.versions import Spelling, Version


class Alias:
    """`early` if it is defined before the module: only the locations of ops may wait until after it."""

    __slots__ = ("children", "depth", "early", "mark", "name", "text")

    def __init__(self, attribute: Attribute, mark: Callable[[Alias], str]) -> None:
        if isinstance(attribute, Location):
            self.name = "loc"
        elif isinstance(attribute, AffineAttr):
            self.name = attribute.kind
        else:
            self.name = "distinct" if isinstance(attribute, DistinctAttr) else "extern"
        self.mark, self.text, self.depth, self.early = mark(self), "", 1, False
        self.children: list[Alias] = []


class Context(AttributePrinter):
    def __init__(self, document: Document, spelling: Spelling, options: PrintOptions) -> None:
        super().__init__(options)
        self.document, self.spelling = document, spelling
        self.newest, self.packs_booleans = spelling.version >= Version.LLVM24_ATTRDICT, spelling.packs_booleans
        self._marked: list[Alias | Data | DistinctAttr] = []
        self._aliases: dict[Attribute, Alias] = {}  # in the order of their first visit
        self._defining: Alias | None = None
        self._blobs: dict[Blob, str] = {}  # in the order of their first use
        self._blob_names = {*document.blobs, "__elided__"}
        self._suffixes: Counter[str] = Counter()

    def _mark(self, item: Alias | Data | DistinctAttr) -> str:
        self._marked.append(item)
        return f"\0{len(self._marked) - 1}\0"

    def digits(self, data: Data) -> str:
        return self._mark(data)

    def identity(self, attribute: DistinctAttr) -> str:
        return self._mark(attribute)

    def was_listed(self, elements: Elements) -> bool:
        return elements.home in self.document.listed

    def may_be_hex(self, elements: Elements) -> bool:
        unreadable = elements.format is BOOL and self.spelling.booleans_open  # all versions read only a list alike
        if unreadable and (self.options.fixpoint or not self.was_listed(elements)):
            return False
        return super().may_be_hex(elements)

    # Aliases

    def aliased(self, attribute: Attribute) -> str:
        if self.options.local_scope:
            return super().aliased(attribute)
        alias = self._alias(attribute)
        pending = [] if self._defining else [alias]
        while pending:
            each = pending.pop()
            if not each.early:
                each.early = True
                pending += each.children
        return alias.mark

    def inner_location(self, location: Location) -> str:
        return super().inner_location(location) if self.options.local_scope else self._alias(location).mark

    def _alias(self, attribute: Attribute) -> Alias:
        if attribute not in self._aliases:
            self._visit(attribute)
        alias = self._aliases[attribute]
        if self._defining:
            self._defining.children.append(alias)
            self._defining.depth = max(self._defining.depth, alias.depth + 1)
        return alias

    def _visit(self, root: Attribute) -> None:
        """Parents are numbered before their children and defined after them. Call stacks go deeper than Python's."""
        outer, pending = self._defining, [(root, False)]
        while pending:
            attribute, ready = pending.pop()
            if ready:
                alias = self._defining = self._aliases[attribute]
                alias.text = self.definition(attribute)
            elif attribute not in self._aliases:
                self._aliases[attribute] = Alias(attribute, self._mark)
                pending.append((attribute, True))
                if isinstance(attribute, Location):
                    pending += [(child, False) for child in reversed(attribute.children)]
        self._defining = outer

    def alias_definitions(self) -> tuple[str, str]:
        """Those before the module and those after it. This gives the aliases their names."""
        counts: Counter[str] = Counter()
        lines: tuple[list[str], list[str]] = [], []
        for alias in sorted(self._aliases.values(), key=lambda each: (each.depth, each.name)):
            counts[alias.name] += 1
            alias.name = f"#{alias.name}{counts[alias.name] - 1 or ''}"
            lines[not alias.early].append(f"{alias.name} = {alias.text}\n")
        return "".join(lines[0]), "".join(lines[1])

    # Resources

    def blob_name(self, blob: Blob) -> str:
        if blob not in self._blobs:
            name = blob.name
            while blob.fresh and name in self._blob_names:
                self._suffixes[blob.name] += 1
                name = f"{blob.name}_{self._suffixes[blob.name]}"
            self._blob_names.add(name)
            self._blobs[blob] = name
        return self._blobs[blob]

    def opaque(self, text: str) -> str:
        """Text that we only pass through keeps the blobs that it names."""
        if "dense_resource" in text:
            for key in re.findall(r'dense_resource\s*<\s*([\w$.]+|"(?:[^"\\]|\\[\\"nt]|\\[\da-fA-F]{2})*")', text):
                if blob := self.document.blobs.get(strings.unquoted(key, 0)):
                    self.blob_name(blob)
        return text

    def trailer(self) -> str:
        used: dict[str, Resource] = {name: blob for blob, name in self._blobs.items() if blob.data}
        resources = self.document.resources
        sections = {**resources, "dialect_resources": {"builtin": used, **resources["dialect_resources"]}}
        if not any(group for groups in sections.values() for group in groups.values()):
            return ""
        text = ",\n".join(filter(None, [self._section(*each) for each in sections.items()]))
        return f"\n{{-#\n{text}\n#-}}\n"

    def _section(self, name: str, groups: dict[str, dict[str, Resource]]) -> str:
        lines = {group: [self._resource(*each) for each in entries.items()] for group, entries in groups.items()}
        return _braced(name, 2, [_braced(strings.key(group), 4, lines[group]) for group in groups])

    def _resource(self, key: str, value: Resource) -> str:
        if isinstance(value, Blob):
            assert value.data is not None
            alignment = (value.alignment if value.data.size else 0).to_bytes(4, "little").hex().upper()
            text, length = f'"0x{alignment}{self.digits(value.data)}"', len('"0x"') + 2 * (4 + value.data.size)
        else:
            text = strings.quoted(value) if isinstance(value, str) else str(value).lower()
            length = len(text)
        limit = self.options.elide_resources_over
        return "" if limit is not None and length > limit else f"      {strings.key(key)}: {text}"

    def pieces(self, text: str) -> list[str | Data]:
        """The text with its marks resolved."""
        parts = text.split("\0")
        pieces: list[str | Data] = []
        start = 0
        for index in range(1, len(parts), 2):
            item = self._marked[int(parts[index])]
            if isinstance(item, Alias):
                parts[index] = item.name
            elif isinstance(item, DistinctAttr):
                parts[index] = super().identity(item)
            else:
                pieces += "".join(parts[start:index]), item
                start = index + 1
        return [*pieces, "".join(parts[start:])]


def _braced(name: str, indent: int, lines: list[str]) -> str:
    body = ",\n".join(filter(None, lines))
    return f"{' ' * indent}{name}: {{\n{body}\n{' ' * indent}}}" if body else ""
