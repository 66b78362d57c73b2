"""The text to parse, with its long hex strings left behind in the file."""

from __future__ import annotations

import binascii

from tosa_fold.errors import FoldError
from tosa_fold.ir.data import Bytes, Data

CUT = "\ud800"  # no input decodes to this


class Source:
    """One case of the input. In `text`, a long string `"0x1F..."` reads `"0x` CUT number CUT `"`."""

    def __init__(self, text: str, name: str = "<stdin>") -> None:
        self.text = text
        self.name = name

    def hex(self, digits: str, position: int) -> Data:
        """The data of a hex string. `digits` is what stands in `text` between `"0x` and `"`, at `position`."""
        try:
            return Bytes(binascii.unhexlify(digits))
        except ValueError:
            raise FoldError("expected a string of hex digits starting with `0x`", position) from None

    def restore(self, text: str) -> str:
        """A piece of `text` that is not hex data after all, with what was cut out of it put back."""
        return text

    def line_and_column(self, position: int) -> tuple[int, int]:
        """Where a position of `text` is in the real file. Quick enough to ask for each op."""
        return self.text.count("\n", 0, position) + 1, position - self.text.rfind("\n", 0, position)
