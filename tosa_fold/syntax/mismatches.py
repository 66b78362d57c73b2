"""Says what was expected where the grammar refused the text."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.syntax.tables import TABLES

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


class Mismatch(FoldError):
    """The grammar does not allow what stands at `position`. `states` is the parser's stack there."""

    def __init__(self, position: int, previous_end: int, states: list[int]) -> None:
        super().__init__("syntax error", position)
        self.previous_end, self.states = previous_end, states


def unknown_op(name: str, position: int) -> FoldError:
    advice = "if it is spelled right, print the file with `--mlir-print-op-generic`, and it will pass through"
    return FoldError(f"custom op '{name}' is unknown; {advice}", position)


def explain(mismatch: Mismatch, text: str) -> FoldError:
    position, possible = mismatch.position or 0, [terminal.name for terminal in TABLES.expected(mismatch.states)]
    rest = text[position : position + 100]
    string = TABLES.terminals["STRING"].pattern
    if rest.startswith(('"', '@"')) and not string.match(text, text.find('"', position)):
        cut_off = "" if "\n" in text[position:].rstrip() else ", but the file ends inside it"
        return FoldError(f"expected '\"' in string literal{cut_off}", position)
    if rest and not " " < rest[0] < "\x7f":
        return FoldError("unexpected character", position)
    expected = _describe(possible)
    if not rest:
        return FoldError(f"expected {expected}, but the file ends here", mismatch.previous_end)
    belongs_to_line_above = "\n" in text[mismatch.previous_end : position] and "FUNC" not in possible
    return FoldError(f"expected {expected}", mismatch.previous_end if belongs_to_line_above else position)


def _describe(possible: list[str]) -> str:
    literals = {TABLES.terminals[name].literal for name in possible} - {""}
    closing = [f"'{bracket}'" for bracket in ")]>}" if bracket in literals]
    if "BODY_TEXT" in possible:
        return f"{closing[0]} to balance the brackets in a dialect's type or attribute"
    for name, words in _WHOLE.items():
        if name in possible:
            return " or ".join([words, *closing]) if name == "LINES" else words
    if ":" in literals and not closing:  # all that may stand before it is optional
        return "':' followed by operation type" if "[" in literals else "':'"
    if not closing:
        closing = [f"'{literal}'" for literal in sorted(literals)]
    elif "," in literals:
        closing.insert(0, "','")
    *others, last = [words for name, words in _PARTS.items() if name in possible] + closing or ["the end"]
    return f"{', '.join(others)} or {last}" if others else last
