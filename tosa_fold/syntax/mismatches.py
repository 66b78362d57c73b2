"""Says what was expected where the grammar refused the text."""

from __future__ import annotations

import re

from lark.parsers.lalr_analysis import Shift

from tosa_fold.errors import FoldError
from tosa_fold.syntax.parser import Mismatch
from tosa_fold.syntax.tables import Tables, tables

# If one of these terminals could come next, its words stand for all that could.
_WHOLE = {
    "LINES": "operation name in quotes",
    "NUMBERS": "element literal of primitive type",
    "DENSE": "attribute value",
    "SCALAR": "non-function type",
    "DIGITS": "affine expression",
    "UNKNOWN": "location instance",
}
_PARTS = {
    "VALUE": "SSA operand",
    "SYMBOL": "valid '@'-identifier for symbol name",
    "BLOCK": "block name",
    "NUMBER": "a number",
    "BOOLEAN": "a boolean",
    "NAME": "a name",
    "CASE": "a name in capitals",
    "STRING": "a string",
    "VISIBILITY": "a visibility",
}


def unknown_op(name: str, position: int) -> FoldError:
    advice = "print the file with `--mlir-print-op-generic`, since any op passes through in generic form"
    return FoldError(f"custom op '{name}' is unknown; {advice}", position)


def explain(mismatch: Mismatch, text: str) -> FoldError:
    grammar, position = tables(), mismatch.position or 0
    possible = [name for name in grammar.states[mismatch.states[-1]] if _fits(grammar, mismatch.states, name)]
    rest = text[position : position + 100]
    word = re.match(r"[A-Za-z_][\w$.]*", rest, re.ASCII)
    if word and "FUNC" in possible:
        return unknown_op(word[0], position)
    if rest.startswith(('"', '@"')) and not grammar.terminals["STRING"].match(
        text, text.find('"', position), len(text)
    ):
        cut_off = "" if "\n" in text[position:].rstrip() else ", but the file ends inside it"
        return FoldError(f"expected '\"' in string literal{cut_off}", position)
    if rest and not " " < rest[0] < "\x7f":
        return FoldError("unexpected character", position)
    expected = _describe(grammar, possible)
    if not rest:
        return FoldError(f"expected {expected}, but the file ends here", mismatch.previous_end)
    belongs_to_line_above = "\n" in text[mismatch.previous_end : position] and "FUNC" not in possible
    return FoldError(f"expected {expected}", mismatch.previous_end if belongs_to_line_above else position)


def _fits(grammar: Tables, states: list[int], terminal: str) -> bool:
    """A state lists each terminal that follows it in any context. Only reducing tells which do in this one."""
    states = states.copy()
    while terminal in grammar.terminals and terminal in grammar.states[states[-1]]:
        action, rule = grammar.states[states[-1]][terminal]
        if action is Shift:
            return True
        del states[len(states) - len(rule.expansion) :]
        states.append(grammar.states[states[-1]][rule.origin.name][1])
    return False


def _describe(grammar: Tables, possible: list[str]) -> str:
    literals = {grammar.terminals[name].literal for name in possible} - {""}
    closing = [f"'{each}'" for each in ")]>}" if each in literals]
    if "BODY_TEXT" in possible:
        return f"{closing[0]} to balance the brackets in a dialect's type or attribute"
    for name, words in _WHOLE.items():
        if name in possible:
            return " or ".join([words, *closing]) if name == "LINES" else words
    if ":" in literals and not closing:  # all that may stand before it is optional
        return "':' followed by operation type" if "[" in literals else "':'"
    if not closing:
        closing = [f"'{each}'" for each in sorted(literals)]
    elif "," in literals:
        closing.insert(0, "','")
    *others, last = [words for name, words in _PARTS.items() if name in possible] + closing
    return f"{', '.join(others)} or {last}" if others else last
