"""Resizing images."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tosa_fold.kernels.families import BLOCK_SCALED, BOOLS, NUMBERS
from tosa_fold.kernels.integers import fits
from tosa_fold.kernels.kernel import WRONG_SHAPE, Call, Kernel, on_integers, require
from tosa_fold.numerics.arrays import Array, blocks

_TYPES = BOOLS + NUMBERS + BLOCK_SCALED


class _Axis(NamedTuple):
    """Where the outputs lie along one axis: `part / unit` of the way from the input `before` to the input `after`."""

    before: Array
    after: Array
    part: Array
    unit: int

    def nearest(self) -> Array:
        return np.where(2 * self.part >= self.unit, self.after, self.before)

    def interpolate(self, images: Array, axis: int, some: slice = slice(None)) -> Array:
        """Blends neighbouring inputs, in f64 or i64. Integers are left multiplied by the unit."""
        part = self.part[some].reshape(-1, *[1] * (3 - axis))
        weights = [share / self.unit if images.dtype.kind == "f" else share for share in (self.unit - part, part)]
        blend: Array = images.take(self.before[some], axis) * weights[0]
        blend += images.take(self.after[some], axis) * weights[1]
        return blend


def _axis(size: int, outputs: int, numerator: int, denominator: int, offset: int, border: int) -> _Axis:
    require(size > 0 and max(size, outputs) < 16384, "the image is empty or too large")
    require(0 < numerator <= 2048 and 0 < denominator < 16 * numerator, "a scale is out of range")
    require(-numerator <= offset < 16 * numerator, "an offset is out of range")
    require(-16 * numerator <= border < numerator, "a border is out of range")
    travel = (size - 1) * numerator - offset + border
    require(travel == (outputs - 1) * denominator, WRONG_SHAPE)
    index, part = np.divmod(np.arange(outputs) * denominator + offset, numerator)
    return _Axis(np.maximum(index, 0), np.minimum(index + 1, size - 1), part, numerator)


@Kernel("tosa.resize", "general", _TYPES, slice(1), on_integers, copies=lambda attrs: attrs["mode"] != "BILINEAR")
def resize(images: Array, scale: Array, offset: Array, border: Array, *, mode: str, call: Call) -> Array:
    geometry = [numbers.tolist() for numbers in (scale[::2], scale[1::2], offset, border)]
    y, x = map(_axis, images.shape[1:], call.result.shape[1:], *geometry)
    if mode != "BILINEAR":
        return images[:, y.nearest()[:, None], x.nearest()]
    require(call.result.scale_format is None, "block-scaled values cannot be interpolated")
    is_float = images.dtype.kind == "f"
    widens = images.itemsize <= 2 and call.result.format.bits >= 32
    require(is_float or widens, "only i8 and i16 interpolate, into i32 or i48")
    images = np.ascontiguousarray(images)  # or each `take` would copy a splat anew
    result = np.empty(call.result.shape, np.float64 if is_float else np.int64)
    for batch, rows in blocks(result.shape[:2], max(images.shape[2], result.shape[2]) * result.shape[3]):
        result[batch, rows] = x.interpolate(y.interpolate(images[batch], 1, rows), 2)
    call.expect(is_float or fits(result, call.integer), f"a value overflows {call.result.format}")
    return result
