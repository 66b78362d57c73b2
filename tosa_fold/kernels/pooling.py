"""Pools. The adaptive ones take as operands what the others take as attributes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from tosa_fold.kernels.families import NUMBERS
from tosa_fold.kernels.integers import I32, apply_scale, checked_sum, zero_point
from tosa_fold.kernels.kernel import Attributes, Call, Kernel, Shape, on_integers, require
from tosa_fold.kernels.products import centred
from tosa_fold.kernels.reductions import extreme
from tosa_fold.kernels.windows import Group, Sizes, sliding, windows
from tosa_fold.numerics.arrays import Array, values_dtype

_MOST_STEPS = 1 << 34  # for the adaptive pools, whose kernel is not known from types


def _window_size(shapes: Sequence[Shape], attributes: Attributes) -> int:
    return prod(attributes.get("kernel", ()))


def _axes(images: Array, kernel: Sizes, stride: Sizes, pad: Sizes, call: Call) -> list[list[Group]]:
    require(max(pad[:2]) < kernel[0] and max(pad[2:]) < kernel[1], "the padding is not smaller than the kernel")
    require(all(images.shape[1:3]), "the image is empty")
    require(prod(call.result.shape) * prod(kernel) <= _MOST_STEPS, "the kernel is too large")
    return sliding(images.shape[1:3], kernel, pad, stride, (1, 1), call)


@Kernel("tosa.max_pool2d", "general", NUMBERS, slice(1), terms=_window_size)
def max_pool2d(images: Array, *, kernel: Sizes, stride: Sizes, pad: Sizes, nan_mode: str, call: Call) -> Array:
    result = np.empty(call.result.shape, images.dtype)
    for where, _, patches in windows(images, _axes(images, kernel, stride, pad, call)):
        result[where] = extreme(np.maximum, patches, 1, nan_mode)[:, 0]
    return result


@Kernel("tosa.max_pool2d_adaptive", "general", NUMBERS, slice(1), terms=_window_size)
def max_pool2d_adaptive(images: Array, *geometry: Array, nan_mode: str, call: Call) -> Array:
    kernel, stride, pad = (sizes.tolist() for sizes in geometry)
    return max_pool2d(images, kernel=kernel, stride=stride, pad=pad, nan_mode=nan_mode, call=call)


@Kernel("tosa.avg_pool2d", "general", NUMBERS, slice(1), on_integers, _window_size)
def avg_pool2d(
    images: Array, input_zp: Array, output_zp: Array, *, kernel: Sizes, stride: Sizes, pad: Sizes, call: Call
) -> Array:
    is_float, offset = images.dtype.kind == "f", zero_point(output_zp, call.result.format)
    result = np.empty(call.result.shape, np.float64 if is_float else values_dtype(call.integer))
    axes = _axes(images, kernel, stride, pad, call)
    for where, _, patches in windows(centred(images, input_zp, call.formats[0]), axes):
        count = patches.shape[1]
        if is_float:
            result[where] = patches.sum(1, np.float64, initial=0.0) / count
        else:
            means = _divide(checked_sum(patches.mT, I32, call), count, call) + offset
            result[where] = means.clip(call.integer.lowest, call.integer.highest)
    return result


def _divide(sums: Array, count: int, call: Call) -> Array:
    """Divides as the specification's reciprocal_scale does."""
    digits = (count - 1).bit_length()
    multiplier = ((1 << 30) + 1 << digits) // count
    return apply_scale(sums, np.array([multiplier]), np.array([30 + digits]), True, False, call)


@Kernel("tosa.avg_pool2d_adaptive", "general", NUMBERS, slice(1), on_integers, _window_size)
def avg_pool2d_adaptive(images: Array, input_zp: Array, output_zp: Array, *geometry: Array, call: Call) -> Array:
    kernel, stride, pad = (sizes.tolist() for sizes in geometry)
    return avg_pool2d(images, input_zp, output_zp, kernel=kernel, stride=stride, pad=pad, call=call)
