"""Finds where the text of an op in an unknown custom form ends, or opens a region, and cuts it into words.

MLIR has no mark for either, so this goes by what follows: an op ends, outside all brackets, where the next begins.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from tosa_fold.errors import FoldError
from tosa_fold.syntax import limits
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.tables import TABLES

VALUE = r"%(?:\d+|[A-Za-z$._-][\w$.-]*)"
_STRING = r'"[^"\\\n\0]*(?:\\[^\n\0][^"\\\n\0]*)*"'
_NAME = r"[A-Za-z_][\w$.]*(?![\w$.])"
_DOTTED = r"[A-Za-z_][\w$]*\.[\w$.]*(?![\w$.])"
_SHORT = r"(?:return|call|call_indirect|constant|module|unrealized_conversion_cast)(?![\w$.])"
_RESULTS = rf"{VALUE}(?:\s*:\s*\d+)?(?:\s*,\s*{VALUE}(?:\s*:\s*\d+)?){{0,999}}\s*=\s*"
_GENERIC = rf"{_STRING}\s*\("
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_UNFINISHED = (",", "=", ":", "->", "<")  # an op does not end with one of these


def _matcher(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.ASCII)


_WORD = _matcher(
    rf"(?P<value>{VALUE}(?:#\d+)?)",
    r"(?P<block>\^[\w$.-]+)",
    r"(?P<alias>[#!][\w$-]+(?![\w$.<-]))",
    rf"(?P<string>{_STRING})",
    r"(?P<text>[#!@]?[\w$.]+|\[[-+\w., ]*\]|->|[!#-$&-~])",  # a flat list is one word, which only saves time
)
_NEXT_OP = _matcher(rf"{_RESULTS}(?:{_DOTTED}|{_GENERIC})", r"(?:tosa|func)\.", r"return(?![\w$.])")
_NEXT_LINE = _matcher(
    rf"{_RESULTS}(?!(?:max|min|affine_map|symbol)(?![\w$.])){_NAME}",
    *(_DOTTED, _SHORT, _GENERIC, r"\^[\w$.-]+\s*[:(]", r"[#!][\w$.-]+\s*="),
)
# The op's own location. That of a parameter has more of the op behind it, as in `%i loc("a") = 0`.
_LOCATION = _matcher(rf'loc\s*\((?!(?:{_STRING}|[^"\n%/{{}}]){{0,999}}\) *(?:[=,:]|->|in\b|\{{(?!-)))')
_SHORT_OP = _matcher(rf"(?!case\b|default\b){_NAME}")
# What stands first in a region, and never in a dictionary. `{ arith.addf }` on one line is neither, and stays text.
_FIRST_OP = _matcher(rf'{_RESULTS}[A-Za-z_"]', _GENERIC, r"\^", rf"(?:{_DOTTED}|{_SHORT})\s*[^\s=,{{}}]")
_FIRST_LINE = _matcher(r"\}", rf"{_DOTTED}\s*:", rf"{_NAME}\s*[^\s=,:]")


class Stretch(NamedTuple):
    """The text of an op up to a region or to its own end. `region` is the first character inside that region.

    A stretch with a `fault` reaches to the end of the file. The fault is raised once the parser takes it for an op.
    """

    words: list[Token]
    end: int
    region: str = ""
    fault: FoldError | None = None


def scan(text: str, start: int, name: Token, opened: list[Token]) -> Stretch:
    """The words after an op's name or region. A blank is one space, or a line break indented relative to the op.

    In the body of a dialect's type or attribute the spacing stays as it is, since it may be part of the meaning.
    `opened` has the op's brackets that are not closed yet, and is kept up to date.
    """
    words: list[Token] = []
    previous, margin, end = "", None, start
    while True:
        position = _skip_blanks(text, end)
        line = text.rfind("\n", end, position) + 1
        in_body = any(bracket.text == "<" for bracket in opened)  # of a dialect's type or attribute
        region = "" if in_body or previous in ("attributes", "<") else _region_at(text, position)
        if line and margin is None:
            first_line = text[text.rfind("\n", 0, start) + 1 : start]
            margin = len(first_line) - len(first_line.lstrip())
        indent = position - line - (margin or 0)
        is_sibling = bool(line) and indent <= 0 and "." not in name.text
        if not region and not opened and _ends_at(text, position, previous, bool(line), is_sibling):
            fault = _unclear(f"it cannot end with '{previous}'", end) if previous in _UNFINISHED else None
            return Stretch(words, len(text) if fault else end, fault=fault)
        if in_body:
            words += [Token("spacing", text[end:position].replace("\r", ""), end)] * (position > end)
        elif line:
            words.append(Token("blank", "\n" + " " * indent, end))
        elif position > end:
            words.append(Token("blank", " ", end))
        if region:
            return Stretch(words, end, region)
        match = _WORD.match(text, position)
        starts_body = position == end and previous.startswith(("#", "!")) and text.startswith("<", position)
        is_bracket = in_body or starts_body or not text.startswith(("<", ">"), position)  # `a <= b` has none
        fault = _fault(text, position, match, opened) if is_bracket else None
        if fault or not match:
            return Stretch(words, len(text) if fault else end, fault=fault)
        previous, end = match[0], match.end()
        words.append(Token("text" if in_body and previous[0] in "%^" else match.lastgroup or "", previous, position))
        if is_bracket and previous in _CLOSING:
            opened.append(words[-1])
        elif is_bracket and previous in _CLOSING.values():
            opened.pop()


def _skip_blanks(text: str, position: int) -> int:
    while blank := TABLES.terminals["BLANK"].pattern.match(text, position, len(text)):
        position = blank.end()
    return position


def _region_at(text: str, position: int) -> str:
    if not text.startswith("{", position):
        return ""
    first = _skip_blanks(text, position + 1)
    is_region = _FIRST_OP.match(text, first) or ("\n" in text[position:first] and _FIRST_LINE.match(text, first))
    return text[first] if is_region else ""


def _ends_at(text: str, position: int, previous: str, is_new_line: bool, is_sibling: bool) -> bool:
    """After an op that is written without its dialect, any word that is not indented further starts another."""
    if position == len(text) or text.startswith(("}", "{-#"), position):
        return True
    if previous in _UNFINISHED:
        return False
    signs = _LOCATION, _NEXT_OP, *[_NEXT_LINE] * is_new_line, *[_SHORT_OP] * is_sibling
    return any(sign.match(text, position) for sign in signs)


def _fault(text: str, position: int, word: re.Match[str] | None, opened: list[Token]) -> FoldError | None:
    if len(opened) > limits.NESTING:
        return FoldError(limits.TOO_DEEP, position)
    if opened and position == len(text):
        return never_closed(opened[-1])
    if word is None:
        is_string = text.startswith('"', position)
        return FoldError("expected '\"' in string literal" if is_string else "unexpected character", position)
    if word[0] in _CLOSING.values() and (not opened or _CLOSING[opened[-1].text] != word[0]):
        return _unclear(f"this '{word[0]}' closes no bracket", position)
    return None


def never_closed(bracket: Token) -> FoldError:
    return _unclear(f"this '{bracket.text}' is never closed", bracket.position)


def _unclear(why: str, position: int) -> FoldError:
    advice = "any op passes through in generic form, which `--mlir-print-op-generic` prints"
    return FoldError(f"cannot tell the extent of an op in an unknown custom form: {why}; {advice}", position)
