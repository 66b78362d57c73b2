"""Block scaling: each run of 32 elements along the last axis shares a power of two."""

from __future__ import annotations

import math

import numpy as np

from tosa_fold.kernels.kernel import require
from tosa_fold.numerics.arrays import Array
from tosa_fold.numerics.formats import FLOATS, MXINT8, FloatFormat, Format

BLOCK_SIZE = 32
MXINT8_UNIT = 1 / 64


def _in_blocks(array: Array) -> Array:
    require(array.ndim and array.shape[-1] % BLOCK_SIZE == 0, "the last axis does not hold whole blocks")
    return array.reshape(*array.shape[:-1], array.shape[-1] // BLOCK_SIZE, BLOCK_SIZE)


def spread(scales: Array) -> Array:
    """A scale for each element."""
    return scales.repeat(BLOCK_SIZE, axis=-1)


def collect(spread_scales: Array) -> Array:
    """A scale for each block."""
    scales = _in_blocks(spread_scales)
    require(scales == scales[..., :1], "it would split a block of scaled values")
    return scales[..., 0]


def apply(values: Array, scales: Array) -> Array:
    """The numbers that the values stand for, exactly."""
    grouped = _in_blocks(values)
    require(grouped.shape[:-1] == scales.shape, "there is not one scale for each block")
    return (grouped * scales[..., None].astype(np.float64)).reshape(values.shape)


def extract(numbers: Array, format: Format, scale_format: Format) -> tuple[Array, Array]:
    """Values, yet to be rounded, and the smallest scales that let them fit: the specification's calc_block_scale."""
    require(numbers.dtype.kind == "f", "only floats can become block-scaled")
    require(scale_format is FLOATS["f8E8M0FNU"], f"scales of type {scale_format} have no defined meaning")
    grouped = _in_blocks(numbers)
    largest = np.abs(grouped).max(axis=-1)
    fraction, exponent = np.frexp(largest / np.float64(_overflow_threshold(format)))
    if format is FLOATS["f8E4M3FN"]:  # only here does the threshold itself round down
        exponent -= fraction == 0.5
    scales = np.ldexp(1.0, np.where(largest == 0, -127, exponent.clip(-127, 127)))
    scales[~np.isfinite(largest)] = np.nan
    return (grouped / scales[..., None]).reshape(numbers.shape), scales


def _overflow_threshold(format: Format) -> float:
    """Half a unit in the last place above the largest value."""
    if isinstance(format, FloatFormat):
        return format.highest + math.ldexp(1, math.frexp(format.highest)[1] - format.fraction_bits - 2)
    require(format is MXINT8, f"block-scaled {format} has no defined meaning")
    return 127.5 * MXINT8_UNIT
