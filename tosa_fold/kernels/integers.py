"""The specification's integer arithmetic, in which overflow is unpredictable."""

from __future__ import annotations

from typing import Any

import numpy as np

from tosa_fold.kernels.kernel import Call, require
from tosa_fold.numerics.arrays import Array, blocks, values_dtype, wrap
from tosa_fold.numerics.formats import Format, IntFormat, int_format

I32, I64 = int_format(32), int_format(64)
_SHORT_AXIS = 8


def within(values: Array, lowest: float, highest: float) -> bool:
    return not values.size or bool(lowest <= values.min().item() and values.max().item() <= highest)


def fits(values: Array, format: IntFormat) -> bool:
    is_native = values.dtype == values_dtype(format) and format.bits == 8 * values.itemsize
    return is_native or within(values, format.lowest, format.highest)


def magnitude(values: Array) -> int:
    """The largest absolute value."""
    return max(-int(values.min(initial=0)), int(values.max(initial=0)))


def widen(values: Array) -> Array:
    require(values.dtype != np.uint64 or fits(values, I64), "a value is too large for 64-bit arithmetic")
    return values.astype(np.int64, copy=False)


def as_unsigned(values: Array, format: Format) -> Array:
    return wrap(values, int_format(format.bits, signed=False))


def bit_length(values: Array) -> Array:
    """How many bits each value needs. None is negative."""
    smeared = values.copy()
    for step in range((8 * values.itemsize - 1).bit_length()):
        smeared |= smeared >> (1 << step)
    lengths: Array = np.bitwise_count(smeared)
    return lengths


def zero_point(tensor: Array, format: Format) -> int:
    """The one number of a zero-point operand for data of that format."""
    require(tensor.size == 1, "a zero point is not a single number")
    number = tensor.item()
    require(number == 0 or (isinstance(format, IntFormat) and format.bits == 8), f"{format} cannot have a zero point")
    return int(number)


def is_sum(total: Array, a: Array, b: Array) -> Any:
    """Given total = a + b with wrap-around: whether nothing wrapped."""
    if total.dtype.kind == "u":
        return (total >= a).all()
    flipped = total ^ a
    flipped &= total ^ b
    return flipped.min(initial=0) >= 0


def checked_sum(terms: Array, format: IntFormat, call: Call) -> Array:
    """Sums along the last axis. Every partial sum has to fit the format."""
    dtype = values_dtype(format)
    if not call.lenient and magnitude(terms) * terms.shape[-1] > format.highest:
        for block in blocks(terms.shape[:-1], terms.shape[-1]):
            require(fits(terms[block], format), f"the sum overflows {format}")
            steps = terms[block].astype(dtype, copy=False)
            partial = steps.cumsum(axis=-1, dtype=dtype)
            sound = is_sum(partial[..., 1:], partial[..., :-1], steps[..., 1:]) and fits(partial, format)
            require(sound, f"the sum overflows {format}")
    if 1 < terms.shape[-1] <= _SHORT_AXIS:  # NumPy would start a loop for each row
        terms = np.ascontiguousarray(np.moveaxis(terms, -1, 0))
        return np.asarray(terms.sum(axis=0, dtype=dtype))
    return np.asarray(terms.sum(axis=-1, dtype=dtype))


def apply_scale(value: Array, multiplier: Array, shift: Array, scale32: bool, double_round: bool, call: Call) -> Array:
    """value * multiplier / 2**shift, rounded: the specification's apply_scale_32 and apply_scale_16."""
    require(within(shift, 2, 62), "a shift is not between 2 and 62")
    require(within(multiplier, 0, 2**31 - 1 if scale32 else 2**15 - 1), "a multiplier is negative or too large")
    shift = widen(shift)
    half = 1 << shift - 1
    largest = magnitude(value)
    require(largest <= 2**31 or (not scale32 and largest <= 2**47), "a value is too large to scale")
    if scale32 and half.size and largest >= half.min():
        call.expect((-half <= value) & (value < half), "a value is too large for its shift")
    if double_round and (shift > 31).any():
        nudge = (shift > 31) << 30
        half = half + nudge - (value < 0) * (2 * nudge)
    scaled: Array = widen(value) * widen(multiplier) + half
    scaled >>= shift
    call.expect(scale32 or fits(scaled, I32), "a scaled value overflows i32")
    return scaled
