"""The shapes of text that elements take."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.types import Type


class StringElements(Elements):
    """mxint8 numbers that were written as strings, `["0x01", "0xFE"]`, and go back as that `text`."""

    def __init__(self, type: Type, home: Data, text: str) -> None:
        super().__init__(type, home)
        self.text = text


def listed(words: Sequence[str], shape: Sequence[int]) -> str:
    """Nested lists, or the one word of a splat."""
    if len(set(words)) <= 1:
        return words[0] if words else ""
    for size in reversed(shape):
        words = [f"[{', '.join(words[at : at + size])}]" for at in range(0, len(words), size)]
    return words[0]
