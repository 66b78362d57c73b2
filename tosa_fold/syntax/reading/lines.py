"""The fast path: runs of ops on a line each.

Layers repeat, so most lines differ from an earlier one only in their names. The grammar reads the first, and its form
serves for the others.
"""

from __future__ import annotations

import re

from tosa_fold.ir.graph import Op, Value
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.form import Form
from tosa_fold.syntax.reading.reader import Reader, Section
from tosa_fold.syntax.reading.scopes import Place
from tosa_fold.syntax.tables import TABLES

_SMALL_EXPANSION = 1 << 10  # a line with larger aliases is not remembered, so that each use counts against the limit
_LONGEST_RUN = 256  # lines that wait in memory to become ops

Line = tuple[re.Match[str], list[str], Form, Place]


class LineSection(Section):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._forms: dict[tuple[str, int, str], Form] = {}
        self._locations: dict[str, Place] = {}
        reader.parser.phrases["LINES"] = self._scan

    def _scan(self, match: re.Match[str] | None) -> tuple[list[Line], int] | None:
        text, forms, following = self.reader.source.text, self._forms, TABLES.terminals["LINES"].match
        lines: list[Line] = []
        size = len(text)
        while match and len(lines) < _LONGEST_RUN:
            _, name, listed, rest = match.groups()
            operands = listed.split(", ") if listed else []
            location = None
            if " loc(" in rest:
                rest, location = self._split_location(rest, match.start(4))
            key = name, len(operands), rest
            form = forms.get(key) or self._learn_line(key, operands, match.start(2), match.start(4) + len(rest))
            if form is None:
                break
            lines.append((match, operands, form, location))
            match = following(text, match.end(), size)
        return (lines, lines[-1][0].end(4)) if lines else None

    def _learn_line(self, key: tuple[str, int, str], operands: list[str], start: int, end: int) -> Form | None:
        expansion = self.reader.aliases.expansion
        form: Form | None = None if "//" in key[2] else self.reader.parser.attempt("flat_form", start, end)
        if not form or len(form.results) != 1 or form.successors or [use.text for use in form.operands] != operands:
            return None
        if self.reader.aliases.expansion - expansion < _SMALL_EXPANSION:
            self._forms[key] = form
        return form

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
        kind, known, define, insert = (
            self.reader.kind,
            scopes.values.get,
            scopes.define,
            scopes.regions[-1].block().insert,
        )
        for match, names, form, location in run.value:
            operands: list[Value] = []
            for name, type in zip(names, form.inputs):
                value = known(name)
                if value is None or value.type is not type:
                    value = scopes.use(name, type, match.start(3) + f"{match[3]},".index(f"{name},"))
                operands.append(value)
            op = Op(kind(form.name), operands, form.results, form.props, form.attrs, (), match.start(2))
            op.spelling = form.spelling
            if location:
                scopes.locate(op, location)
            insert(op)
            define(match[1], op.results[0], match.start())
