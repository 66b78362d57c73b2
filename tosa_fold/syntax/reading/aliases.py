"""The `#names` and `!names` that a file defines, and the limits on what they expand to."""

from __future__ import annotations

from typing import Any, NamedTuple

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.locations import Location
from tosa_fold.ir.types import Encoding, Type
from tosa_fold.syntax import limits
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.parser import Parser
from tosa_fold.syntax.printing.attributes import inline_text


class Definition(NamedTuple):
    """What an alias stands for, with the length and the nesting of its text once the aliases in it are expanded."""

    value: Attribute | Type
    size: int
    depth: int


class Aliases:
    def __init__(self, parser: Parser) -> None:
        self.defined: dict[str, Definition] = {}
        self.expansion = 0  # characters that aliases have added to the file
        self._parser = parser

    def alias_start(self, name: Token) -> tuple[Token, int]:
        kind = "type" if name.text[0] == "!" else "attribute"
        if name.text in self.defined:
            raise FoldError(f"redefinition of {kind} alias id '{name.text[1:]}'", name.position)
        if "." in name.text:
            raise FoldError(f"{kind} names with a '.' are reserved for dialect-defined names", name.position)
        self._parser.deepest = 0
        return name, self.expansion

    def define_alias(self, start: tuple[Token, int], value: Attribute | Type) -> None:
        name, expansion_before = start
        parser, added = self._parser, self.expansion - expansion_before
        if added > limits.ALIAS_SIZE + len(parser.text):
            raise FoldError(f"alias expands to more than the limit of {limits.ALIAS_SIZE >> 20} MiB", name.position)
        stays_alias = isinstance(value, Location) and not added  # the output names it too, so it does not expand
        size = 0 if stays_alias else parser.fed - name.position + added
        self.defined[name.text] = Definition(value, size, parser.deepest)

    def use(self, name: str, position: int, in_location: bool = False) -> Any:
        """What an alias stands for. In a location it adds no depth, since nothing recurses into inner locations."""
        if name not in self.defined:
            raise FoldError(f"undefined symbol alias id '{name[1:]}'", position)
        value, size, depth = self.defined[name]
        self._parser.reach(depth if in_location else self._parser.depth + depth)
        self._expand(size, position)
        return value

    def location_alias(self, name: Token) -> Location:
        location = self.use(name.text, name.position, in_location=True)
        if not isinstance(location, Location):
            raise FoldError(f"expected location, but found '{self.inlined(location)[:80]}'", name.position)
        return location

    def inlined(self, value: Attribute | Type, elide_type: bool = False) -> str:
        """A value's text without any alias. Only here do those of locations expand."""
        text = inline_text(value, elide_type)
        self._expand(len(text) if "loc(" in text else 0, self._parser.fed - 1)
        return text

    def encoding(self, attribute: Attribute, elide_type: bool = False) -> Encoding:
        encoding = Encoding(self.inlined(attribute, elide_type))
        encoding.attribute = attribute
        return encoding

    def _expand(self, size: int, position: int) -> None:
        self.expansion += size
        if self.expansion > limits.EXPANSION + len(self._parser.text):
            raise FoldError(f"aliases expand to more than the limit of {limits.EXPANSION >> 20} MiB", position)
