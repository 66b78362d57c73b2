"""Tells the names that an op in an unknown custom form declares, as in `scf.for %i = ...`, from those that it uses."""

from __future__ import annotations

import re
from collections.abc import Container

from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.extents import VALUE, Stretch

# These are matched against the words without their blanks.
_FUNCTION = re.compile(rf'@(?:[\w$.]+|"[^"]*")\({VALUE}:')  # @f(%x: i32)
_LAMBDA = re.compile(rf"=\({VALUE}:")  # = (%x: i32)
_ASSIGNED = re.compile(r"=(?![=({]|$)")
_MAYBE_DECLARED = re.compile(rf"(?:,{VALUE}){{0,999}}\)?(?:=|:|in\b)")


def is_declaration(stretch: Stretch) -> bool:
    """Whether this is a function without a body."""
    texts = [word.text for word in _without_blanks(stretch)]
    return not _has_body(stretch, texts) and bool(_FUNCTION.search("".join(texts)))


def declared_names(stretch: Stretch, in_scope: Container[str]) -> list[Token]:
    """The names that are arguments of the region that follows.

    Such a name stands where one can be declared. If a value of that name is in scope, only a sure sign counts.
    """
    words = _without_blanks(stretch)
    texts = [word.text for word in words]
    if stretch.region == "^" or not _has_body(stretch, texts):
        return []
    text, end = "".join(texts), 0
    signature = _FUNCTION.search(text) or ("to" not in texts and _LAMBDA.search(text))
    declared: dict[str, Token] = {}
    for before, word in zip(["", *texts], words):
        end += len(word.text)
        if word.type == "value" and "#" not in word.text:
            is_parameter = signature and end > signature.start() and before in ("(", ",") and text.startswith(":", end)
            is_sure = is_parameter or (stretch.region and (before == "as" or _ASSIGNED.match(text, end)))
            if is_sure or (word.text not in in_scope and (before == "->" or _MAYBE_DECLARED.match(text, end))):
                declared.setdefault(word.text, word)
    return list(declared.values())


def end_of_location(words: list[Token], start: int) -> int:
    """The index after the `loc(...)` of a parameter, or 0 if this one is an attribute."""
    if start < 2 or words[start - 1].type != "blank" or words[start - 2].text in ("=", ",", "[", "<"):
        return 0
    depth = 0
    for index in range(start + 1, len(words)):
        depth += (words[index].text == "(") - (words[index].text == ")")
        if not depth:
            return index + 1 if words[index].text == ")" else 0
    return 0


def _without_blanks(stretch: Stretch) -> list[Token]:
    return [word for word in stretch.words if word.type != "blank"]


def _has_body(stretch: Stretch, texts: list[str]) -> bool:
    """A region, or one so short that it stayed text: `{}` or `{ scf.yield }`."""
    return bool(stretch.region) or ("{" in texts[-3:-1] and "attributes" not in texts[-4:])
