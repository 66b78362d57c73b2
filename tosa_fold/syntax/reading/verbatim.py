"""The actions for an op in a custom form that we do not know. Its regions are read like any other."""

from __future__ import annotations

import re
from itertools import groupby
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.source import CUT
from tosa_fold.ir.attributes import ArrayAttr, Attribute, OpaqueAttr, TypeAttr
from tosa_fold.ir.graph import Region
from tosa_fold.ir.types import ShapeType, Type
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.mismatches import unknown_op
from tosa_fold.syntax.reading.extents import Stretch, never_closed, scan
from tosa_fold.syntax.reading.form import Form
from tosa_fold.syntax.reading.parameters import (
    FAMILIAR,
    Guess,
    end_of_location,
    has_body,
    has_signature,
    maybe_declared,
)
from tosa_fold.syntax.reading.reader import Reader, Section
from tosa_fold.syntax.reading.scopes import UNTYPED, Parameter
from tosa_fold.syntax.verbatim import Digits, Gap, Text, VerbatimKind

_KNOWN_IN_FULL = ("arith", "builtin", "func", "quant", "tosa")
_ARITH_OF_OTHER_VERSIONS = "maxf minf convertf flush_denormals maximumnumf minimumnumf subui_extended"
_SHORT_NAMES = ("RETURN", "CALL", "CALL_INDIRECT", "FUNCTION_CONSTANT", "MODULE", "UNREALIZED_CAST")  # terminals
_SPELLED_RIGHT = {f"arith.{name}" for name in _ARITH_OF_OTHER_VERSIONS.split()}


class Draft:
    """The parts of an op that have been read so far."""

    def __init__(self, name: Token) -> None:
        self.name = name
        self.brackets: list[Token] = []  # the open ones
        self.parts: list[Attribute | str] = []
        self.operands: list[Token] = []
        self.successors: list[Token] = []
        self.regions: list[Region] = []
        self.parameters: list[Parameter] = []  # each later region has them too, as in `stablehlo.while`
        self.gaps: dict[str, Gap] = {}  # where each of those is named
        self.has_label = False  # whether the region that is being read starts with one
        self.shadowed: dict[str, Token] = {}  # operands whose names the regions may have for their arguments


class VerbatimSection(Section):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._kinds: dict[str, VerbatimKind] = {}
        self._drafts: list[Draft] = []  # of the ops that we are inside
        reader.parser.phrases |= {"CUSTOM_OP": self.scan_start, "CUSTOM_TEXT": self._scan_more}
        reader.parser.phrases |= dict.fromkeys(_SHORT_NAMES, self._scan_short_name)

    def _scan_short_name(self, name: re.Match[str]) -> tuple[None, int] | None:
        return None if "." not in name[0] and self.reader.is_in_unknown_op() else (None, name.end())

    def _scan(self, start: int, draft: Draft) -> Stretch:
        stretch, depths = scan(self.reader.source.text, start, draft.name, draft.brackets), self.reader.unknown_depths
        (depths.add if stretch.region else depths.discard)(self.reader.parser.depth + 1)
        return stretch

    def scan_start(self, name: re.Match[str]) -> tuple[tuple[Stretch, Draft], int]:
        draft = Draft(Token("CUSTOM_OP", name[0], name.start()))
        stretch = self._scan(name.end(), draft)
        return (stretch, draft), stretch.end

    def _scan_more(self, match: re.Match[str]) -> tuple[Stretch, int] | None:
        """What follows the brace that has just closed a region."""
        stretch = self._scan(self.reader.parser.fed + 1, self._drafts[-1])
        is_empty = stretch.end <= match.start()
        return None if is_empty and not stretch.fault else (stretch, stretch.end)

    def custom_start(self, name: Token) -> Draft:
        dialect, dot, _ = name.text.partition(".")
        is_misspelled = dialect in _KNOWN_IN_FULL and name.text not in _SPELLED_RIGHT
        if is_misspelled if dot else not self._drafts:  # a name may lack its dialect only inside another such op
            raise unknown_op(name.text, name.position)
        stretch, draft = name.value
        self._drafts.append(draft)
        return self._add(draft, stretch)

    def custom_more(self, draft: Draft, region: Region, text: Token | None) -> Draft:
        is_second = bool(draft.parts) and isinstance(draft.parts[-1], Gap) and draft.parts[-1].role == "region"
        draft.parts += [" " * is_second, Gap("region", draft.has_label, len(draft.regions))]
        draft.regions.append(region)
        return self._add(draft, text.value) if text else draft

    def custom_end(self, draft: Draft) -> Form:
        for bracket in self._drafts.pop().brackets:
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
        words, parameters = stretch.words, draft.parameters
        meaningless = self._sort_names(draft, stretch)
        last: Gap | None = None
        skip_to = 0
        for index, word in enumerate(words):
            if index < skip_to:
                continue
            if word.type == "value" and word.text in draft.gaps:
                draft.parts.append(last := draft.gaps[word.text])
            elif word.text == "loc" and last and (skip_to := end_of_location(words, index)):
                location = self.reader.parser.parse("trailing_location", word.position, words[skip_to - 1].position + 1)
                parameters[last.index] = parameters[last.index][0], UNTYPED, location
                draft.parts[-1] = Gap("location", last.index, last.region)  # it brings its own blank
            elif word.text in meaningless:
                draft.parts.append(word.text)
            else:
                draft.parts += self._parts(draft, word, words[max(index - 2, 0)].text == "dense")
        draft.has_label = stretch.region == "^"
        if has_body(stretch):
            self.scopes.parameters = parameters
        if stretch.region:
            self.scopes.unknown_region = stretch.end, [] if draft.has_label else list(draft.shadowed.values())
        elif self.scopes.parameters:  # a body such as `{}` stayed text, so they get a region that is not printed
            self.scopes.open()
            draft.regions.append(self.scopes.close())
        return draft

    def _sort_names(self, draft: Draft, stretch: Stretch) -> set[str]:
        """Notes the new parameters and shadows. Gives the names in a function without a body, which stay as text."""
        names = [word for word in stretch.words if word.type == "value" and "#" not in word.text]
        is_followed = bool(names) and has_body(stretch)
        if not is_followed and (not names or draft.regions or not has_signature(stretch)):
            return set()
        is_familiar = not stretch.region or draft.name.text.partition(".")[0] in FAMILIAR
        suspects = maybe_declared(stretch) if is_familiar else {name.text for name in names}
        meaningless = set()
        for name in [name for name in names if name.text in suspects]:
            if outer := self.scopes.values.get(name.text):
                if not isinstance(outer.type, ShapeType):  # TOSA takes no shape from an argument
                    draft.shadowed[name.text] = name
            elif name.text not in draft.gaps:
                around = [(region, region.block()) for region in reversed(self.scopes.regions)]
                self.reader.last_checks.append(Guess(name, around).check)
                if is_followed:
                    draft.gaps[name.text] = Gap("argument", len(draft.parameters), len(draft.regions))
                    draft.parameters.append((name, UNTYPED, None))
                else:
                    meaningless.add(name.text)
        return meaningless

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
