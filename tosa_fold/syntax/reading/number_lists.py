"""A bracketed list of numbers, taken in as a whole: a token for each of a million numbers would be too slow."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tosa_fold.ir.data import Buffer
from tosa_fold.ir.types import IntegerType, Type
from tosa_fold.numerics.formats import FloatFormat, IntFormat
from tosa_fold.syntax import limits

if TYPE_CHECKING:
    from numpy.typing import NDArray

_NOT_PUNCTUATION = bytes(set(range(256)) - set(b"[],"))
_BLANK_BRACKETS = bytes.maketrans(b"[]", b"  ")


class NumberList:
    """`text` is at `position`, and has the brackets and commas of `shape`."""

    def __init__(self, text: bytes, position: int, shape: tuple[int, ...]) -> None:
        self.text, self.position, self.shape = text, position, shape

    def stored(self, type: Type, pattern_of: Callable[[str], int]) -> Buffer | None:
        """The elements' bytes, or None unless all are valid. `pattern_of` settles the numbers that need a closer look."""
        import numpy as np

        format, listed = type.format, self.text.translate(_BLANK_BRACKETS)
        if isinstance(format, FloatFormat):
            patterns = _floats(listed, format, pattern_of)
        else:
            assert isinstance(format, IntFormat)
            patterns = _integers(listed, format, type.prefix if isinstance(type, IntegerType) else "si")
        if patterns is None or len(patterns) != math.prod(self.shape):
            return None
        return (
            np.ascontiguousarray(patterns.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8)[:, : format.size])
            .reshape(-1)
            .data
        )


def scan(text: str, position: int) -> NumberList | None:
    """None unless the brackets are those of a regular, non-empty shape."""
    raw = text.encode()
    punctuation = raw.translate(None, _NOT_PUNCTUATION)
    rank = len(punctuation) - len(punctuation.lstrip(b"["))
    if rank >= limits.NESTING or re.search(rb"\]\s*[^\s,\]]", raw) or re.search(rb"\[(?<=[^\s,\[]\[)", raw):
        return None
    shape: list[int] = []
    expected = b""
    for level in range(1, rank + 1):
        length = punctuation.find(b"]" * level) + level - (rank - level)
        shape.insert(0, (length - 1) // (len(expected) + 1))
        expected = b"[" + ((expected + b",") * shape[0])[:-1] + b"]"
    return NumberList(raw, position, tuple(shape)) if expected == punctuation else None


def _parsed(listed: bytes, dtype: str) -> NDArray[Any] | None:
    import numpy as np

    try:
        return np.loadtxt(
            [listed.replace(b"\n", b" ").replace(b"\r", b" ").decode()], dtype, delimiter=",", comments=None, ndmin=1
        )
    except (ValueError, OverflowError):
        return None


def _integers(listed: bytes, format: IntFormat, prefix: str) -> NDArray[Any] | None:
    if format.bits == 1:
        listed = listed.replace(b"true", b" 1 ").replace(b"false", b" 0 ")
    if format.bits > 64 or listed.translate(None, b"0123456789-, \t\r\n") or not listed.strip():
        return None
    values = _parsed(listed, "<i8")
    lowest = 0 if prefix == "ui" else -(1 << format.bits - 1)
    if values is None or int(values.min()) < lowest or int(values.max()) > format.mask >> (prefix == "si"):
        return None
    return values.view("<u8") & format.mask


def _floats(listed: bytes, format: FloatFormat, pattern_of: Callable[[str], int]) -> NDArray[Any] | None:
    import numpy as np

    if b"x" in listed or not listed.strip():
        return None
    values = _parsed(listed, "<f8")
    characters = np.frombuffer(listed, np.uint8)
    points = np.flatnonzero(characters == ord("."))
    if values is None or len(points) != len(values) or (characters[points - 1] - ord("0") > 9).any():
        return None
    if format.bits == 64:
        return values.view("<u8")
    # Among the format's normal numbers, rounding is an addition on the bits. The rest, and ties, get the closer look.
    bits, dropped = values.view("<u8"), 52 - format.fraction_bits
    half, magnitudes = 1 << dropped - 1, np.abs(values)
    patterns = (magnitudes.view("<u8") + half >> dropped) - (1023 - format.bias << format.fraction_bits)
    patterns |= (bits >> 63) * format.sign_bit
    ordinary = (magnitudes >= 2.0 ** (1 - format.bias)) & (magnitudes <= format.highest) & (bits & 2 * half - 1 != half)
    if not format.signed:
        ordinary &= values > 0
    zeros = bits == 0
    patterns[zeros] = 0
    rest = np.flatnonzero(~(ordinary | zeros))
    if len(rest):
        commas = np.concatenate([[-1], np.flatnonzero(characters == ord(",")), [len(listed)]])
        spans = zip(commas[rest].tolist(), commas[rest + 1].tolist())
        patterns[rest] = [pattern_of(listed[start + 1 : stop].strip().decode()) for start, stop in spans]
    return patterns
