"""The fast path: runs of ops on a line each.

Layers repeat, so most lines differ from an earlier one only in their names, or else in their types and a constant's
value. The grammar reads the first, and its form serves for the others.
"""

from __future__ import annotations

import re

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.form import Form
from tosa_fold.syntax.reading.reader import Reader, Section
from tosa_fold.syntax.reading.scopes import Place
from tosa_fold.syntax.tables import TABLES

_SMALL_EXPANSION = 1 << 10  # a line with larger aliases is not remembered, so that each use counts against the limit
_LONGEST_RUN = 256  # lines that wait in memory to become ops
_BEFORE_VALUE = (") <{values = ", ") <{value = ", " {values = ", "{values = ", " values(", "values(")

Learned = tuple[Kind, Form]
Line = tuple[re.Match[str], list[str], Learned, Place]
Signature = tuple[list[Type], list[Type]]


class LineSection(Section):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._forms: dict[tuple[str, int, str], Learned] = {}  # by all that follows the operands
        self._outlines: dict[tuple[str, int, str], Form] = {}  # by the same, less the types and a constant's value
        self._signatures: dict[str, Signature | None] = {}
        self._locations: dict[str, Place] = {}
        reader.parser.phrases["LINES"] = self._scan

    def _scan(self, match: re.Match[str] | None) -> tuple[list[Line], int] | None:
        text, forms, following = self.reader.source.text, self._forms, TABLES.terminals["LINES"].pattern.match
        lines: list[Line] = []
        size = len(text)
        while match and len(lines) < _LONGEST_RUN:
            _, name, listed, rest = match.groups()
            if "." not in name and self.reader.is_in_unknown_op():
                break
            operands = listed.split(", ") if listed else []
            location = None
            if " loc(" in rest:
                rest, location = self._split_location(rest, match.start(4))
            key = name, len(operands), rest
            learned = forms.get(key) or self._learn(key, operands, match)
            if learned is None:
                break
            lines.append((match, operands, learned, location))
            match = following(text, match.end(), size)
        return (lines, lines[-1][0].end(4)) if lines else None

    def _learn(self, key: tuple[str, int, str], operands: list[str], line: re.Match[str]) -> Learned | None:
        """The form of a line that is new: that of one with other types and values if there is one, or else parsed."""
        (name, count, rest), parser, aliases = key, self.reader.parser, self.reader.aliases
        if "//" in rest:
            return None
        start, expansion = line.start(4), aliases.expansion
        head, colon, types = rest.rpartition(" : (")
        signature = self._signature(types, start + len(head) + len(colon)) if colon else None
        before = head.partition("dense")[0]
        value = None
        if before in _BEFORE_VALUE:
            value = TABLES.terminals["ELEMENTS"].pattern.match(parser.text, start + len(before), start + len(head))
        outline = name, count, f"{before}\n{head[value.end() - start :]}" if value else head
        like = self._outlines.get(outline)
        form = self._varied(like, signature, value) if like and signature and len(signature[0]) == count else None
        if form is None:
            form = parser.attempt("flat_form", line.start(2), start + len(rest))
            if not form or form.successors or [use.text for use in form.operands] != operands:
                return None
            if signature == ([*form.inputs], [*form.results]) and aliases.expansion == expansion:
                self._outlines[outline] = form
        if len(form.results) != (name != "return "):
            return None
        learned = self.reader.kind(form.name), form
        if aliases.expansion - expansion < _SMALL_EXPANSION:
            self._forms[key] = learned
        return learned

    def _varied(self, like: Form, signature: Signature, value: re.Match[str] | None) -> Form | None:
        form = like.with_types(*signature)
        if value:
            found = self.reader.parser.phrases["ELEMENTS"](value)
            if found is None:
                return None
            if like.props:
                form.props = {**like.props, next(iter(like.props)): found[0]}
            else:
                form.attrs = {**like.attrs, next(iter(like.attrs)): found[0]}
        return form

    def _signature(self, text: str, position: int) -> Signature | None:
        """The types in `a, b) -> c`, if each can be read by itself."""
        if text not in self._signatures:
            inputs, _, result = text.partition(") -> ")
            listed = [*re.split(r", (?=tensor<|!tosa\.shape)", inputs)] if inputs else []
            types = [self.reader.type_at(part, position + text.find(part)) for part in (*listed, result)]
            self._signatures[text] = (types[:-1], types[-1:]) if all(types) else None
        return self._signatures[text]

    def _split_location(self, rest: str, position: int) -> tuple[str, Place]:
        cut = rest.rfind(" loc(")
        written = rest[cut + 5 :].rstrip()
        if written[:1] == "#" and written[-1] == ")" and written[1:-1].isalnum() and written.isascii():
            return rest[:cut], Token("ATTRIBUTE_NAME", written[:-1], position + cut + 5)
        location = self._locations.get(written) or self.reader.parser.attempt(
            "trailing_location", position + cut, position + len(rest)
        )
        self._locations[written] = location
        return (rest[:cut], location) if location else (rest, None)

    def lines(self, run: Token) -> None:
        scopes = self.scopes
        known, define, insert = scopes.values.get, scopes.define, scopes.regions[-1].block().insert
        for match, names, (kind, form), location in run.value:
            operands: list[Value] = []
            for name, type in zip(names, form.inputs):
                value = known(name)
                if value is None or value.type is not type:
                    value = scopes.use(name, type, match.start(3) + len(", ".join([*names[: len(operands)], ""])))
                operands.append(value)
            op = Op(kind, operands, form.results, form.props, form.attrs, (), match.start(2))
            op.written = form.written
            if location:
                scopes.locate(op, location)
            insert(op)
            if form.results:
                define(match[1], op.results[0], match.start())
