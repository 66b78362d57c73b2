"""The actions for an op in a custom form that we do not know. Its regions are read like any other."""

from __future__ import annotations

import re
from itertools import groupby
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.source import CUT
from tosa_fold.ir.attributes import ArrayAttr, Attribute, OpaqueAttr, TypeAttr
from tosa_fold.ir.graph import Region
from tosa_fold.ir.types import Type
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.mismatches import unknown_op
from tosa_fold.syntax.other_forms import SCALAR_OPS
from tosa_fold.syntax.reading.extents import Stretch, never_closed, scan
from tosa_fold.syntax.reading.form import Form
from tosa_fold.syntax.reading.parameters import declared_names, end_of_location, is_declaration
from tosa_fold.syntax.reading.reader import Reader, Section
from tosa_fold.syntax.reading.scopes import UNTYPED, Parameter
from tosa_fold.syntax.verbatim import Digits, Gap, Text, VerbatimKind

_KNOWN_IN_FULL = ("arith", "builtin", "func", "quant", "tosa")
_ARITH_OF_OTHER_VERSIONS = "maxf minf convertf flush_denormals maximumnumf minimumnumf subui_extended"
_SPELLED_RIGHT = {*SCALAR_OPS, *[f"arith.{name}" for name in _ARITH_OF_OTHER_VERSIONS.split()]}


class Draft:
    """The parts of an op that have been read so far."""

    def __init__(self, name: Token) -> None:
        self.name = name
        self.parts: list[Attribute | str] = []
        self.operands: list[Token] = []
        self.successors: list[Token] = []
        self.regions: list[Region] = []


class VerbatimSection(Section):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._kinds: dict[str, VerbatimKind] = {}
        self._brackets: list[list[Token]] = []  # the open ones, of each of these ops that we are inside
        reader.parser.phrases |= {"CUSTOM_OP": self.scan_start, "CUSTOM_TEXT": self._scan_more}

    def scan_start(self, name: re.Match[str]) -> tuple[tuple[Stretch, list[Token]], int]:
        opened: list[Token] = []
        stretch = scan(self.reader.source.text, name.end(), opened)
        return (stretch, opened), stretch.end

    def _scan_more(self, match: re.Match[str]) -> tuple[Stretch, int] | None:
        """What follows the brace that has just closed a region."""
        stretch = scan(self.reader.source.text, self.reader.parser.fed + 1, self._brackets[-1])
        is_empty = stretch.end <= match.start()
        return None if is_empty and not stretch.fault else (stretch, stretch.end)

    def custom_start(self, name: Token) -> Draft:
        dialect, dot, _ = name.text.partition(".")
        is_misspelled = dialect in _KNOWN_IN_FULL and name.text not in _SPELLED_RIGHT
        if is_misspelled if dot else not self._brackets:  # a name may lack its dialect only inside another such op
            raise unknown_op(name.text, name.position)
        stretch, opened = name.value
        self._brackets.append(opened)
        return self._add(Draft(name), stretch)

    def custom_more(self, draft: Draft, region: Region, text: Token | None) -> Draft:
        is_second = bool(draft.parts) and isinstance(draft.parts[-1], Gap) and draft.parts[-1].role == "region"
        draft.parts += [" " * is_second, Gap("region", 0, len(draft.regions))]
        draft.regions.append(region)
        return self._add(draft, text.value) if text else draft

    def custom_end(self, draft: Draft) -> Form:
        for bracket in self._brackets.pop():
            raise never_closed(bracket)
        parts: list[Attribute] = []
        for is_text, run in groupby(draft.parts, lambda part: isinstance(part, str)):
            pieces: list[Any] = list(run)
            parts += [Text("".join(pieces))] if is_text else pieces
        inputs = [UNTYPED] * len(draft.operands)
        form = Form(draft.name, draft.operands, inputs, (), {"text": ArrayAttr(tuple(parts))})
        form.regions, form.successors = draft.regions, draft.successors
        form.kind = self._kinds.setdefault(draft.name.text, VerbatimKind(draft.name.text))
        return form

    def _add(self, draft: Draft, stretch: Stretch) -> Draft:
        if stretch.fault:
            raise stretch.fault
        words, region = stretch.words, len(draft.regions)
        if is_declaration(stretch) and not region:  # its names mean nothing
            words = [Token("text", word.text, word.position) if word.type == "value" else word for word in words]
        declared: list[Parameter] = [(name, UNTYPED, None) for name in declared_names(stretch, self.scopes.values)]
        numbers = {name.text: number for number, (name, _, _) in enumerate(declared)}
        last_declared, skip_to = None, 0
        for index, word in enumerate(words):
            if index < skip_to:
                continue
            if word.text in numbers:
                last_declared = numbers[word.text]
                draft.parts.append(Gap("argument", last_declared, region))
            elif word.text == "loc" and last_declared is not None and (skip_to := end_of_location(words, index)):
                location = self.reader.parser.parse("trailing_location", word.position, words[skip_to - 1].position + 1)
                declared[last_declared] = declared[last_declared][0], UNTYPED, location
                draft.parts[-1] = Gap("location", last_declared, region)  # it brings its own blank
            else:
                draft.parts += self._parts(draft, word, words[max(index - 2, 0)].text == "dense")
        self.scopes.parameters = declared
        if declared and not stretch.region:  # a body such as `{}` stayed text, so they get a region that is not printed
            self.scopes.open()
            draft.regions.append(self.scopes.close())
        return draft

    def _parts(self, draft: Draft, word: Token, is_weight: bool) -> list[Attribute | str]:
        if word.type in ("value", "block"):
            role, listed = ("operand", draft.operands) if word.type == "value" else ("successor", draft.successors)
            listed.append(word)
            return [Gap(role, len(listed) - 1, 0)]
        if word.type == "spacing" and "\n" in word.text:
            return [OpaqueAttr(word.text)]  # unlike `Text`, it is not indented
        if word.type == "alias":
            value = self.reader.aliases.use(word.text, word.position)
            return [TypeAttr(value) if isinstance(value, Type) else value]
        if word.text == "distinct":
            raise FoldError("a distinct attribute in an unknown custom form needs an alias", word.position)
        if CUT in word.text and is_weight:
            return ['"0x', Digits(self.reader.hex(word)), '"']
        return [self.reader.source.restore(word.text) if CUT in word.text else word.text]
