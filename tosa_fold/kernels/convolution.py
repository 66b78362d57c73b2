"""Convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from tosa_fold.kernels import block_scaling
from tosa_fold.kernels.families import BLOCK_SCALED, MX_ELEMENTS, NUMBERS
from tosa_fold.kernels.integers import checked_sum, widen
from tosa_fold.kernels.kernel import Attributes, Call, Kernel, Shape, on_integers
from tosa_fold.kernels.products import PANEL, add_bias, centred, dot, ordered_sum, require_one_kind
from tosa_fold.kernels.windows import Group, Sizes, sliding, spreading, windows
from tosa_fold.numerics.arrays import BLOCK_ELEMENTS, Array, values_dtype, wrap

_TYPES = NUMBERS + BLOCK_SCALED


def _filter_size(shapes: Sequence[Shape], attributes: Attributes) -> int:
    return prod(shapes[1][1:])


def _convolve(images: Array, weight: Array, bias: Array, axes: Sequence[Sequence[Group]], call: Call) -> Array:
    result = np.empty(call.result.shape, values_dtype(call.result.format))
    for where, taps, patches in windows(images, axes, PANEL):
        depth = prod(patches.shape[1:])
        filters = weight[(slice(None), *taps)].reshape(len(weight), depth)
        result[where] = dot(patches.reshape(len(patches), depth), filters, call, bias)
    return result


@Kernel("tosa.conv2d", "general", _TYPES, slice(3), on_integers, _filter_size)
@Kernel("tosa.conv3d", "general", _TYPES, slice(3), on_integers, _filter_size)
def conv(
    images: Array, weight: Array, bias: Array, *zps: Array, pad: Sizes, stride: Sizes, dilation: Sizes, call: Call
) -> Array:
    axes = sliding(images.shape[1:-1], weight.shape[1:-1], pad, stride, dilation, call)
    images, weight = map(centred, (images, weight), zps, call.formats)
    return _convolve(images, weight, bias, axes, call)


@Kernel("tosa.transpose_conv2d", "general", _TYPES, slice(3), on_integers, _filter_size)
def transpose_conv2d(
    images: Array, weight: Array, bias: Array, *zps: Array, out_pad: Sizes, stride: Sizes, call: Call
) -> Array:
    axes = spreading(images.shape[1:-1], weight.shape[1:-1], out_pad, stride, call)
    images, weight = map(centred, (images, weight), zps, call.formats)
    return _convolve(images, weight, bias, axes, call)


@Kernel("tosa.conv2d_block_scaled", "general", MX_ELEMENTS, slice(5), terms=lambda shapes, _: prod(shapes[2][1:]))
def conv2d_block_scaled(
    images: Array, image_scales: Array, weight: Array, weight_scales: Array, bias: Array, *geometry: Array, call: Call
) -> Array:
    pad, stride, dilation = (sizes.tolist() for sizes in geometry)
    axes = sliding(images.shape[1:-1], weight.shape[1:-1], pad, stride, dilation, call)
    images, weight = block_scaling.apply(images, image_scales), block_scaling.apply(weight, weight_scales)
    return _convolve(images, weight, bias, axes, call)


@Kernel("tosa.depthwise_conv2d", "general", NUMBERS, slice(3), on_integers, lambda shapes, _: prod(shapes[1][:2]))
def depthwise_conv2d(
    images: Array, weight: Array, bias: Array, *zps: Array, pad: Sizes, stride: Sizes, dilation: Sizes, call: Call
) -> Array:
    require_one_kind(call, images, weight, bias)
    axes = sliding(images.shape[1:-1], weight.shape[:2], pad, stride, dilation, call)
    images, weight = map(centred, (images, weight), zps, call.formats)
    is_float = images.dtype.kind == "f"
    weight = weight.astype(np.float64) if is_float else widen(weight)
    result = np.empty(call.result.shape, np.float64 if is_float else values_dtype(call.integer))
    for where, taps, patches in windows(images, axes, BLOCK_ELEMENTS // max(weight.shape[3], 1)):
        filters = weight[taps].reshape(*patches.shape[1:], weight.shape[3])
        terms = (patches if is_float else widen(patches))[..., None] * filters
        terms = terms.reshape(*patches.shape[:2], result.shape[3])
        sums = ordered_sum(terms, 1) if is_float else checked_sum(wrap(terms, call.integer).mT, call.integer, call)
        result[where] = add_bias(sums, bias, call)
    return result
