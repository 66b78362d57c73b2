"""What every section of the reader needs: the document, strings, and aliases."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.source import CUT, Source
from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.locations import Location
from tosa_fold.ir.types import Encoding, Type
from tosa_fold.syntax import limits, strings
from tosa_fold.syntax.document import Document
from tosa_fold.syntax.numbers import FloatLiterals
from tosa_fold.syntax.parser import Parser, Token
from tosa_fold.syntax.printing.attributes import inline_text

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_STEPS = {"(": 1, "[": 1, "{": 1, "<": 1, ")": -1, "]": -1, "}": -1, ">": -1}


class Alias:
    """`size` and `depth` are those of its text once the aliases within are expanded.

    Locations inside locations count for neither. `hidden` is how deep they lie inside each other's attributes.
    """

    def __init__(self, value: Attribute | Type, size: int, depth: int, hidden: int = 0) -> None:
        self.value, self.size, self.depth, self.hidden = value, size, depth, hidden


class BaseReader(Parser):
    def __init__(self, source: Source, floats: FloatLiterals) -> None:
        super().__init__(source.text)
        self.source, self.floats = source, floats
        self.document = Document(source)
        self.evidence = self.document.evidence
        self.aliases: dict[str, Alias] = {}
        self.expansion = 0  # characters that aliases have added
        self._alias_uses: list[tuple[int, Alias]] = []
        self._hidden_depths: list[tuple[int, int]] = []  # by position

    def string_of(self, token: Token, skip: int = 0) -> str:
        text = token.text[skip:]
        return strings.unquoted(self.source.restore(text) if CUT in text else text, token.position)

    def encoding_of(self, attribute: Attribute, elide_type: bool = False) -> Encoding:
        encoding = Encoding(self._inlined(attribute, elide_type))
        encoding.attribute = attribute
        return encoding

    def define_alias(self, name: Token, value: Attribute | Type) -> None:
        kind = "type" if name.text[0] == "!" else "attribute"
        if name.text in self.aliases:
            raise FoldError(f"redefinition of {kind} alias id '{name.text[1:]}'", name.position)
        if "." in name.text:
            raise FoldError(f"{kind} names with a '.' are reserved for dialect-defined names", name.position)
        uses, self._alias_uses = self._alias_uses, []
        used = [alias for position, alias in uses if position > name.position]
        depths, self._hidden_depths = self._hidden_depths, []
        hidden = max([depth for position, depth in depths if position > name.position], default=0)
        if isinstance(value, Location) and not used:  # these print as aliases, so they do not expand
            self.aliases[name.text] = Alias(value, 0, 0, hidden)
            return
        written, added = self.text[name.position : self.fed], sum(alias.size for alias in used)
        if added > limits.ALIAS_SIZE + len(self.text):
            raise FoldError(f"alias expands to more than the limit of {limits.ALIAS_SIZE >> 20} MiB", name.position)
        steps = (_STEPS.get(each, 0) for each in re.findall(rf"{_STRING}|//.*|->|>=|<=|[][(){{}}<>]", written))
        depth = max(accumulate(steps), default=0) + max((alias.depth for alias in used), default=0)
        self.aliases[name.text] = Alias(value, len(written) + added, depth, hidden)

    def alias(self, name: str, position: int, as_location: bool = False) -> Any:
        alias = self.aliases.get(name)
        if alias is None:
            raise FoldError(f"undefined symbol alias id '{name[1:]}'", position)
        if alias.hidden or (isinstance(alias.value, Location) and not as_location):
            self._hidden_depths.append((position, alias.hidden + (0 if as_location else self.depth)))
            self.check_depth(0 if as_location else alias.hidden)
        if alias.size:
            self._expand(alias, position)
        return alias.value

    def _expand(self, alias: Alias, position: int) -> None:
        self.check_depth(alias.depth)
        self._alias_uses.append((position, alias))
        self.expansion += alias.size
        if self.expansion > limits.EXPANSION + len(self.text):
            raise FoldError(f"aliases expand to more than the limit of {limits.EXPANSION >> 20} MiB", position)

    def _inlined(self, value: Attribute | Type, elide_type: bool = False) -> str:
        text = inline_text(value, elide_type)
        if "loc(" in text:  # only here do the aliases of locations expand
            self._expand(Alias(value, len(text), 0), self.fed - 1)
        return text

    def body(self, opening: Token, parts: object, closing: Token) -> str:
        """The text between the brackets. The output does not define our aliases, so those in it are expanded."""

        def expanded(match: re.Match[str]) -> str:
            return self._inlined(self.alias(match[0], opening.position)) if match[0] in self.aliases else match[0]

        text = self.text[opening.position + 1 : closing.position]
        if "\0" in text:
            raise FoldError("unexpected nul in the body of a dialect's type or attribute", opening.position)
        if self.aliases and ("#" in text or "!" in text):
            text = re.sub(rf"{_STRING}|[#!][\w$.-]+<?", expanded, text)
        return (self.source.restore(text) if CUT in text else text).replace("\r\n", "\n")

    def dialect_text(self, name: Token, body: str | None) -> str:
        """`!a<b<c>>` and `!a.b<c>` are the same; MLIR prints the second where it can."""
        dialect, dot, rest = name.text.partition(".")
        if not strings.is_bare(dialect[1:]):
            raise FoldError(f"invalid dialect namespace '{dialect[1:]}'", name.position)
        data = (body or "") if not dot else rest if body is None else f"{rest}<{body}>"
        head, bracket, _ = data.partition("<")
        simple = head[:1].isalpha() and strings.is_bare(head) and "$" not in head and (not bracket or data[-1] == ">")
        if simple and (dot or _closes_last(data)):
            return f"{dialect}.{data}"
        return f"{dialect}<{data} >" if data.endswith("-") else f"{dialect}<{data}>"


def _closes_last(text: str) -> bool:
    """Whether the first angle bracket, if there is one, is closed by the last character and no sooner."""
    brackets = [match for match in re.finditer(rf"{_STRING}|->|[<>]", text) if match[0] in "<>"]
    depths = list(accumulate(_STEPS[match[0]] for match in brackets))
    return not brackets or (all(depths[:-1]) and brackets[-1].end() == len(text))
