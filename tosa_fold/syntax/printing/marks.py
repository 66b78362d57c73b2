"""Placeholders for what cannot be text yet.

An alias's name and a distinct attribute's number are known only at the end, and large data never becomes a string.
Each stands in the text as a mark, its index between two NULs.
"""

from __future__ import annotations

from collections.abc import Callable

from tosa_fold.ir.data import Data


class Marks:
    def __init__(self) -> None:
        self._marked: list[Data | Callable[[], str]] = []

    def new(self, item: Data | Callable[[], str]) -> str:
        self._marked.append(item)
        return f"\0{len(self._marked) - 1}\0"

    def pieces(self, text: str) -> list[str | Data]:
        """The text with its marks resolved."""
        parts = text.split("\0")
        pieces: list[str | Data] = []
        start = 0
        for index in range(1, len(parts), 2):
            item = self._marked[int(parts[index])]
            if isinstance(item, Data):
                pieces += "".join(parts[start:index]), item
                start = index + 1
            else:
                parts[index] = item()
        return [*pieces, "".join(parts[start:])]
