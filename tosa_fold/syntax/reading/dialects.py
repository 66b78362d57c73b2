"""The actions for `!dialect.name<...>` and `#dialect.name<...>`. All but a few are kept as their text."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.source import CUT
from tosa_fold.ir import strings
from tosa_fold.ir.attributes import Attribute, EnumAttr, OpaqueAttr
from tosa_fold.ir.types import NONE, Mxint8Type, Type
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.other_forms import FLAGS
from tosa_fold.syntax.reading.reader import Reader, Section

_ENUMS = ("#tosa.nan_mode", "#tosa.rounding_mode", "#tosa.resize_mode", "#tosa.block_size")
_KNOWN_TYPES = ("", "shape", "block_scaled", "mxint8", "uniform", "any", "calibrated")


class DialectSection(Section):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._names: dict[int, str] = {}  # the aliases in the body that is being read, by position

    def name_in_body(self, name: Token) -> None:
        if name.text in self.reader.aliases.defined:
            self._names[name.position] = name.text

    def body(self, opening: Token, parts: object, closing: Token) -> str:
        """The text between the brackets. The output does not define our aliases, so those in it are expanded."""
        source, aliases, start, text = self.reader.source, self.reader.aliases, opening.position + 1, ""
        names, self._names = self._names, {}
        if source.text.find("\0", start, closing.position) >= 0:
            raise FoldError("unexpected nul in the body of a dialect's type or attribute", opening.position)
        for position, name in names.items():
            if start <= position < closing.position:
                text += source.text[start:position] + aliases.inlined(aliases.use(name, position))
                start = position + len(name)
        text += source.text[start : closing.position]
        return (source.restore(text) if CUT in text else text).replace("\r\n", "\n")

    def named_type(self, name: Token) -> Any:
        return self.dialect_type(name, None) if "." in name.text else self.reader.aliases.use(name.text, name.position)

    def dialect_type(self, name: Token, body: str | None) -> Type:
        text = _canonical(name, body)
        if "".join(text.split()) in ("!tosa.mxint8", "!tosa<mxint8>"):
            return Mxint8Type("!tosa.mxint8")
        dialect, _, mnemonic = text[1:].partition("<")[0].partition(".")
        if dialect in ("tosa", "quant", "builtin") and mnemonic in _KNOWN_TYPES:
            raise FoldError(f"malformed type of the dialect `{dialect}`", name.position)
        return Type(text)

    def named_attribute(self, name: Token, type: Type | None) -> Any:
        if "." in name.text:
            return self.dialect_attribute(name, None, type)
        if type:
            raise FoldError("an alias takes no type", name.position)
        return self.reader.aliases.use(name.text, name.position)

    def dialect_attribute(self, name: Token, body: str | None, type: Type | None) -> Attribute:
        text = _canonical(name, body)
        if name.text.partition(".")[0] not in ("#tosa", "#arith"):
            return OpaqueAttr(text if type in (None, NONE) else f"{text} : {type}")
        # No attribute of these two dialects has a type, and MLIR ignores one that follows it.
        dotted = text if "." in name.text else f"{name.text}.{body}"
        enum, _, rest = "".join(dotted.split())[:-1].partition("<")
        cases = [case.strip('"') for case in rest.split(",")]
        if enum in _ENUMS and len(cases) == 1 and cases[0].isidentifier():
            return EnumAttr(enum[1:], cases[0])
        return FLAGS[enum].read(enum.removeprefix("#arith."), cases) if enum in FLAGS else OpaqueAttr(text)


def _canonical(name: Token, body: str | None) -> str:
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
    outside_strings = "".join(text.replace("\\\\", "").replace('\\"', "").split('"')[::2]).replace("->", "-")
    depths = list(accumulate([1 if bracket == "<" else -1 for bracket in outside_strings if bracket in "<>"]))
    return not depths or (all(depths[:-1]) and outside_strings.endswith(">"))
