"""Arrays of stored elements ("bits") to arrays of numbers ("values") and back: `formats.py`, many at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from tosa_fold.errors import Declined
from tosa_fold.numerics.formats import BOOL, FloatFormat, Format, IntFormat

Array = np.ndarray[Any, np.dtype[Any]]

BLOCK_ELEMENTS = 1 << 16  # worked on at a time, so that temporaries stay in the cache
_NATIVE = {"f16": "<f2", "f32": "<f4", "f64": "<f8"}
_SHORTENED = ("bf16", "tf32")  # the upper bits of an f32


def blocks(shape: Sequence[int], weight: int = 1, limit: int = BLOCK_ELEMENTS) -> Iterator[tuple[slice, ...]]:
    """Covers the shape in order, with about `limit` elements at a time if each position stands for `weight`."""
    room, cuts = limit // max(weight, 1), []
    for size in reversed(shape):
        step = max(room, 1)
        cuts.append([slice(start, min(start + step, size)) for start in range(0, size, step)])
        room //= max(size, 1)
    return product(*reversed(cuts))


@cache
def raw_dtype(size: int) -> np.dtype[Any]:
    """The dtype in which raw elements of that many bytes travel."""
    return np.dtype(f"<u{size}" if size in (1, 2, 4, 8) else f"V{size}")


@cache
def bits_dtype(format: Format) -> np.dtype[Any]:
    return raw_dtype(format.size)


@cache
def values_dtype(format: Format) -> np.dtype[Any]:
    """The dtype that holds every value of the format."""
    if format.bits > 64:
        raise Declined(f"{format} is wider than 64 bits")
    if isinstance(format, IntFormat):
        return np.dtype(bool if format is BOOL else f"<{'i' if format.signed else 'u'}{_word(format).itemsize}")
    return np.dtype("<f8" if format.bits == 64 else "<f4")


def decode(bits: Array, format: Format) -> Array:
    """The numbers that raw elements stand for: exact, and a view where the format is one of NumPy's own."""
    if not bits.ndim:
        return decode(bits.reshape(1), format).reshape(())
    dtype = values_dtype(format)
    if format.bits == 8 * dtype.itemsize:
        return bits.view(dtype)
    words = _unpack(bits, format)
    if isinstance(format, IntFormat):
        return wrap(words, format)
    assert isinstance(format, FloatFormat)
    if format.name in _SHORTENED:
        return np.left_shift(words, 32 - format.bits, dtype=np.uint32).view(dtype)
    if format.size == 1:
        return _every_value(format).take(words)
    with np.errstate(invalid="ignore"):
        return words.view(_NATIVE[format.name]).astype(dtype)


def encode(values: Array, format: Format) -> Array:
    """Raw elements for numbers of any dtype. Integers wrap around, and floats are rounded once, to nearest even."""
    if not values.ndim:
        return encode(values.reshape(1), format).reshape(())
    if values.dtype == values_dtype(format) and format.bits == 8 * values.itemsize:
        return values.view(bits_dtype(format))
    if isinstance(format, FloatFormat):
        with np.errstate(all="ignore"):
            return _pack(_round(values, format), format)
    word = _word(format)
    words = values.view(word) if values.itemsize == word.itemsize else values.astype(word)
    return _pack(words if format.bits == 8 * word.itemsize or values.dtype == bool else words & format.mask, format)


def wrap(integers: Array, format: IntFormat) -> Array:
    """The values that the low bits of these integers have in the format."""
    dtype = values_dtype(format)
    if format is BOOL:
        return (integers.astype(np.uint8, copy=False) & 1).view(dtype)
    values = integers.view(dtype) if integers.itemsize == dtype.itemsize else integers.astype(dtype)
    spare = 8 * dtype.itemsize - format.bits
    return values << spare >> spare if spare else values


@cache
def _word(format: Format) -> np.dtype[Any]:
    return np.dtype(f"<u{1 << (format.size - 1).bit_length()}")


def _unpack(bits: Array, format: Format) -> Array:
    word = _word(format)
    return bits.view(word) if word.itemsize == format.size else bits.astype(f"V{word.itemsize}").view(word)


def _pack(words: Array, format: Format) -> Array:
    return words if words.itemsize == format.size else words.view(f"V{words.itemsize}").astype(bits_dtype(format))


@cache
def _every_value(format: FloatFormat) -> Array:
    return np.array([format.decode(pattern) for pattern in range(256)], np.float32)


def _round(values: Array, format: FloatFormat) -> Array:
    if format.name in _NATIVE:
        return values.astype(_NATIVE[format.name], copy=False).view(_word(format))
    singles = _round_to_odd(values)
    words = _shorten(singles, format) if format.name in _SHORTENED else _to_one_byte(singles, format)
    nans = np.isnan(singles)
    if nans.any():
        words[nans] = np.where(np.signbit(singles[nans]), format.encode(-np.nan), format.encode(np.nan))
    return words


def _round_to_odd(values: Array) -> Array:
    """An f32 whose last bit says that more was cut off, so that rounding it again is like rounding only once."""
    if np.can_cast(values.dtype, np.float32):
        return values.astype(np.float32, copy=False)
    if values.dtype.kind != "f" and values.itemsize == 8:  # the same trick takes a long integer to f64
        sticky = (values | (values & 0x7FF) + 0x7FF) >> 11 << 11
        values = np.where(np.abs(values.astype(np.float64)) < 2.0**53, values, sticky)
    doubles = values.astype(np.float64, copy=False)
    singles = doubles.astype(np.float32)
    inexact, words = singles != doubles, singles.view(np.uint32)
    words -= np.abs(singles) > np.abs(doubles)
    words |= inexact
    return singles


def _shorten(singles: Array, format: FloatFormat) -> Array:
    words, cut = singles.view(np.uint32), 32 - format.bits
    rounded: Array = words >> cut
    rounded &= 1
    rounded += (1 << cut - 1) - 1
    rounded += words
    rounded >>= cut
    return rounded.astype(_word(format), copy=False)


def _to_one_byte(singles: Array, format: FloatFormat) -> Array:
    if not format.fraction_bits:  # a bare exponent, whose lowest values each release of ml_dtypes rounds differently
        words = np.abs(singles).view(np.uint32)
        return np.where(words < 3 << 21, 0, words + (1 << 22) >> 23).astype(np.uint8)
    import ml_dtypes  # slow to load, and few models need it

    name = f"float{format.bits}_{format.name[2:].lower()}"
    if not hasattr(ml_dtypes, name):
        raise Declined(f"ml_dtypes {ml_dtypes.__version__} cannot round to {format}")
    return singles.astype(getattr(ml_dtypes, name)).view(np.uint8)
