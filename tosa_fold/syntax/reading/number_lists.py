"""A long list of numbers, converted as a whole: a token for each of a million numbers would be too slow.

Whatever is irregular gives None here, and the reader then goes through the list token by token. That would take
minutes for a large weight, so its likely faults are raised here.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tosa_fold.errors import Declined, FoldError
from tosa_fold.ir.data import Buffer
from tosa_fold.ir.types import Type
from tosa_fold.numerics.arrays import decode, encode
from tosa_fold.numerics.formats import FloatFormat, IntFormat, int_format
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.numbers import Literals, literal_range
from tosa_fold.syntax.tables import TABLES

_BLOCK = 1 << 17  # characters converted at a time
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b"[],"))
_BLANKED = bytes.maketrans(b"[]\r\n", b"    ")


def stored(literal: Token, type: Type, shape: tuple[int, ...], literals: Literals) -> Buffer | None:
    """The bytes of elements of `type`. The few numbers that need a closer look go to `literals`."""
    pattern_of = cache(partial(literals.pattern, type=type))
    raw, format = literal.text.encode(), type.format
    if not 0 < math.prod(shape) < len(raw) or not _has_shape(raw, shape):
        if len(raw) > _BLOCK and all(shape):
            found = f"shape of elements literal ({raw.count(b',') + 1} elements)"
            raise FoldError(f"{found} does not match type ({list(shape)})", literal.position)
        return None
    converted, position = bytearray(), literal.position
    for block in _blocks(raw):
        patterns = None
        if isinstance(format, FloatFormat):
            with suppress(FoldError, Declined):
                patterns = _floats(block, format, pattern_of)
        else:
            assert isinstance(format, IntFormat)
            patterns = _integers(block, format, literal_range(type))
        if patterns is None:
            _check_words(block.decode(), position, pattern_of)
            return None
        position += len(block) + 1
        converted += patterns.view(np.uint8).reshape(-1, 8)[:, : format.size].tobytes()
    return memoryview(converted).toreadonly()


def _check_words(block: str, position: int, pattern_of: Callable[[str], int]) -> None:
    terminals = [TABLES.terminals[name] for name in ("NUMBER", "BOOLEAN")]
    for word in re.finditer(r"[^,\s](?:[^,]*[^,\s])?", block):
        matches = [terminal.pattern.match(block, *word.span()) for terminal in terminals]
        try:
            if not any(match and match[0] == word[0] for match in matches):
                raise FoldError("expected element literal of primitive type")
            pattern_of(word[0])
        except FoldError as error:
            raise FoldError(error.message, position + word.start()) from None


def _has_shape(raw: bytes, shape: tuple[int, ...]) -> bool:
    expected = b""
    for size in reversed(shape):
        expected = b"[" + ((expected + b",") * size)[:-1] + b"]"
    if raw.translate(None, _NOT_PUNCTUATION) != expected:
        return False
    return not re.search(rb"\]\s*[^\s,\]]", raw) and not re.search(rb"\[(?<=[^\s,\[]\[)", raw)


def _blocks(raw: bytes) -> Iterator[bytes]:
    """Runs of numbers with nothing but commas and spaces between them."""
    start = 0
    while (stop := raw.find(b",", start + _BLOCK)) >= 0:
        yield raw[start:stop].translate(_BLANKED)
        start = stop + 1
    yield raw[start:].translate(_BLANKED)


def _parsed(block: bytes, dtype: str) -> NDArray[Any] | None:
    try:
        return None if block.isspace() else np.loadtxt([block.decode()], dtype, delimiter=",", comments=None, ndmin=1)
    except (ValueError, OverflowError):
        return None


def _integers(block: bytes, format: IntFormat, allowed: range) -> NDArray[Any] | None:
    if format.bits == 1:
        block = block.replace(b"true", b" 1 ").replace(b"false", b" 0 ")
    values = None if format.bits > 64 or block.translate(None, b"0123456789-, \t") else _parsed(block, "<i8")
    if values is None or int(values.min()) not in allowed or int(values.max()) not in allowed:
        return None
    patterns: NDArray[Any] = values.view("<u8") & format.mask
    return patterns


def _floats(block: bytes, format: FloatFormat, pattern_of: Callable[[str], int]) -> NDArray[Any] | None:
    decimal = re.sub(rb"0x[0-9A-Fa-f]+", b"1.e999", block) if b"x" in block else block  # infinity gets the closer look
    values = _parsed(decimal, "<f8")
    characters = np.frombuffer(b" " + decimal, np.uint8)
    before_points, before_pluses = (characters[:-1][characters[1:] == ord(sign)] for sign in ".+")
    if values is None or len(before_points) != len(values):
        return None
    if (before_points - ord("0") > 9).any() or (before_pluses | 32 != ord("e")).any():
        return None
    patterns = decode(encode(values, format), int_format(format.bits, signed=False)).astype("<u8")
    # How a tie rounds depends on the version, and the reader has its own rules outside the normal numbers.
    bits, magnitudes, half = values.view("<u8"), np.abs(values), 1 << 52 - format.fraction_bits >> 1
    settled = ((magnitudes if format.signed else values) >= 2.0 ** (1 - format.bias)) & (magnitudes <= format.highest)
    if half:
        settled &= bits & 2 * half - 1 != half
    rest = np.flatnonzero(~settled & (bits != 0)).tolist()
    if rest:
        words = block.decode().split(",")
        patterns[rest] = [pattern_of(words[index].strip()) for index in rest]
    return patterns
