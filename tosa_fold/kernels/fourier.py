"""Fourier transforms, in f64."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from tosa_fold.kernels.families import FLOATS
from tosa_fold.kernels.kernel import Attributes, Kernel, Shape, always, require
from tosa_fold.numerics.arrays import Array, blocks

_MOST_VALUES = 1 << 28  # complex ones in memory: all spectra, and the temporaries of one
_MOST_TERMS = 1 << 28  # that `_add_non_finite` may sum


def _stages(shapes: Sequence[Shape], attributes: Attributes) -> int:
    return prod(shapes[0][1:]).bit_length()


@Kernel("tosa.fft2d", "general", FLOATS, may_decline=always, terms=_stages)
def fft2d(real: Array, imaginary: Array, *, inverse: bool) -> tuple[Array, Array]:
    return _transform(real, imaginary, inverse)


@Kernel("tosa.rfft2d", "general", FLOATS, may_decline=always, terms=_stages)
def rfft2d(real: Array) -> tuple[Array, Array]:
    return _transform(real, None, False)


def _transform(real: Array, imaginary: Array | None, inverse: bool) -> tuple[Array, Array]:
    count, height, width = real.shape
    require(height.bit_count() == width.bit_count() == 1, "a size is not a power of two")
    require(real.size + 3 * height * width <= _MOST_VALUES, "the images are too large")
    parts = [real] if imaginary is None else [real, imaginary]
    finite = np.isfinite(real) & np.isfinite(parts[-1])
    spectra = np.empty((count, height, width // 2 + 1 if imaginary is None else width), np.complex128)
    for block in blocks([count], height * width):
        signal = np.zeros(real[block].shape, np.float64 if imaginary is None else np.complex128)
        for side, part in zip([signal.real, signal.imag], parts):
            np.copyto(side, part[block], where=finite[block])
        if imaginary is None:
            spectra[block] = np.fft.rfft2(signal)
        else:
            spectra[block] = np.fft.ifft2(signal, norm="forward") if inverse else np.fft.fft2(signal)
    if not finite.all():
        _add_non_finite(spectra, real, imaginary, np.nonzero(~finite), inverse)
    return spectra.real, spectra.imag


def _add_non_finite(
    spectra: Array, real: Array, imaginary: Array | None, where: tuple[Array, ...], inverse: bool
) -> None:
    """Term by term as the specification does, since a fast transform turns infinities into other NaNs than that."""
    _, height, width = real.shape
    require(where[0].size * spectra[0].size <= _MOST_TERMS, "too many values are not finite")
    for (part,) in blocks(where[0].shape, spectra[0].size):
        image, y, x = (index[part, None, None] for index in where)
        turn_y, turn_x = y * np.arange(height)[:, None] % height, x * np.arange(spectra.shape[2]) % width
        angle = (-2 if inverse else 2) * np.pi * (turn_y / height + turn_x / width)
        cos, sin, a = np.cos(angle), np.sin(angle), real[image, y, x]
        if imaginary is None:
            terms = a * cos, np.where((2 * turn_y % height > 0) | (2 * turn_x % width > 0), -a * sin, 0)
        else:
            b = imaginary[image, y, x]
            terms = a * cos + b * sin, b * cos - a * sin
        np.add.at(spectra.real, image.ravel(), terms[0])
        np.add.at(spectra.imag, image.ravel(), terms[1])
