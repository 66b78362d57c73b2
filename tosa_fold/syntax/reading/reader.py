"""The state that all sections of the grammar share while one text is read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.source import CUT, Source
from tosa_fold.ir import strings
from tosa_fold.ir.attributes import Attribute, UnitAttr
from tosa_fold.ir.data import Data
from tosa_fold.ir.graph import Kind
from tosa_fold.ir.types import Type
from tosa_fold.ops import DEFINITIONS
from tosa_fold.syntax.document import Document
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.numbers import Literals
from tosa_fold.syntax.parser import Parser
from tosa_fold.syntax.reading.aliases import Aliases
from tosa_fold.syntax.reading.scopes import Scopes


class Reader:
    """The parser, the aliases and scopes so far, and the meaning of the tokens that many rules have."""

    def __init__(self, source: Source, document: Document, literals: Literals) -> None:
        self.source, self.document, self.evidence, self.literals = source, document, document.evidence, literals
        self.parser, self.scopes = Parser(source.text), Scopes()
        self.aliases = Aliases(self.parser)
        self.types: dict[str, Type] = {}  # by their text
        self.unknown_depths: set[int] = set()  # of brackets, at which the open regions of unknown custom forms are
        self.last_checks: list[Callable[[], None]] = []  # that need the whole graph
        self._unknown_kinds: dict[str, Kind] = {}

    def string(self, token: Token) -> str:
        """The value of a string, a name or an `@symbol`."""
        text = token.text.removeprefix("@")
        return strings.unquoted(self.source.restore(text) if CUT in text else text, token.position)

    def hex(self, literal: Token) -> Data:
        if not literal.text.startswith('"0x'):
            raise FoldError("expected string containing hex digits starting with `0x`", literal.position)
        return self.source.hex(literal.text[3:-1], literal.position)

    def dictionary(self, entries: list[tuple[Token, Attribute | None]] | None) -> dict[str, Attribute]:
        found = {}
        for key, value in entries or ():
            name = key.text if key.type == "NAME" else self.string(key)
            if not name:
                raise FoldError("expected valid attribute name", key.position)
            if name in found:
                raise FoldError(f"duplicate key '{name}' in dictionary attribute", key.position)
            found[name] = value or UnitAttr()
        return found

    def patterns(self, literals: list[Token], type: Type) -> tuple[int, ...]:
        return tuple([self.literals.pattern(literal.text, type, literal.position) for literal in literals])

    def type_at(self, text: str, position: int, rule: str = "plain_type") -> Any:
        """Parses `text` at this position as a type, once. None if it is none, or has an alias: each use must count."""
        if text not in self.types:
            expansion = self.aliases.expansion
            type = self.parser.attempt(rule, position, position + len(text))
            if type is None or self.aliases.expansion > expansion:
                self.aliases.expansion = expansion
                return None
            self.types[text] = type
        return self.types[text]

    def is_in_unknown_op(self) -> bool:
        """Whether the next op stands directly in an unknown one, which decides what a name without a dialect means."""
        return self.parser.depth in self.unknown_depths

    def kind(self, name: str) -> Kind:
        return DEFINITIONS.get(name) or self._unknown_kinds.setdefault(name, Kind(name))


class Section:
    """The actions of one section of the grammar: a method for each rule. Sections do not know each other."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.scopes, self.document = reader, reader.scopes, reader.document
