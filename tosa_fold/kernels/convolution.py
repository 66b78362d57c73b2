"""Convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from tosa_fold.kernels import scaling
from tosa_fold.kernels.blocks import BLOCK
from tosa_fold.kernels.integers import checked_sum, widen
from tosa_fold.kernels.kernel import (
    BLOCK_SCALED,
    COMPUTES,
    MX_ELEMENTS,
    NUMBERS,
    Attributes,
    Call,
    Cost,
    Kernel,
    Shape,
    linear_cost,
    on_integers,
)
from tosa_fold.kernels.products import PANEL, add_bias, centred, dot, ordered_sum, require_one_kind
from tosa_fold.kernels.windows import Group, sliding, spreading, windows
from tosa_fold.numerics.arrays import Array, values_dtype, wrap

Sizes = Sequence[int]
_INPUT_WEIGHT_BIAS = slice(3)


def _cost(weight: int, summed: slice) -> Cost:
    """Each result sums over these axes of that operand."""

    def cost(operands: Sequence[Shape], results: Sequence[Shape], attributes: Attributes) -> tuple[int, int]:
        positions = max(results[0][1:-1]) * max(operands[weight][summed][:2])
        return prod(results[0]) * prod(operands[weight][summed]), linear_cost(operands, results, attributes)[
            1
        ] + 32 * positions

    return cost


def _convolve(images: Array, weight: Array, bias: Array, axes: Sequence[Sequence[Group]], call: Call) -> Array:
    result = np.empty(call.result.shape, values_dtype(call.result.format))
    for where, taps, patches in windows(images, axes, PANEL):
        depth = prod(patches.shape[1:])
        filters = weight[(slice(None), *taps)].reshape(len(weight), depth)
        result[where] = dot(patches.reshape(len(patches), depth), filters, call, bias)
    return result


@Kernel("tosa.conv2d", COMPUTES, NUMBERS + BLOCK_SCALED, _INPUT_WEIGHT_BIAS, on_integers, _cost(1, slice(1, None)))
@Kernel("tosa.conv3d", COMPUTES, NUMBERS + BLOCK_SCALED, _INPUT_WEIGHT_BIAS, on_integers, _cost(1, slice(1, None)))
def conv(
    images: Array,
    weight: Array,
    bias: Array,
    input_zp: Array,
    weight_zp: Array,
    *,
    pad: Sizes,
    stride: Sizes,
    dilation: Sizes,
    call: Call,
) -> Array:
    axes = sliding(images.shape[1:-1], weight.shape[1:-1], pad, stride, dilation, call)
    images, weight = centred(images, input_zp, call.formats[0]), centred(weight, weight_zp, call.formats[1])
    return _convolve(images, weight, bias, axes, call)


@Kernel(
    "tosa.transpose_conv2d", COMPUTES, NUMBERS + BLOCK_SCALED, _INPUT_WEIGHT_BIAS, on_integers, _cost(1, slice(1, None))
)
def transpose_conv2d(
    images: Array,
    weight: Array,
    bias: Array,
    input_zp: Array,
    weight_zp: Array,
    *,
    out_pad: Sizes,
    stride: Sizes,
    call: Call,
) -> Array:
    axes = spreading(images.shape[1:-1], weight.shape[1:-1], out_pad, stride, call)
    images, weight = centred(images, input_zp, call.formats[0]), centred(weight, weight_zp, call.formats[1])
    return _convolve(images, weight, bias, axes, call)


@Kernel("tosa.conv2d_block_scaled", COMPUTES, MX_ELEMENTS, slice(5), cost=_cost(2, slice(1, None)))
def conv2d_block_scaled(
    images: Array, image_scales: Array, weight: Array, weight_scales: Array, bias: Array, *geometry: Array, call: Call
) -> Array:
    pad, stride, dilation = (each.tolist() for each in geometry)
    axes = sliding(images.shape[1:-1], weight.shape[1:-1], pad, stride, dilation, call)
    return _convolve(scaling.apply(images, image_scales), scaling.apply(weight, weight_scales), bias, axes, call)


@Kernel("tosa.depthwise_conv2d", COMPUTES, NUMBERS, _INPUT_WEIGHT_BIAS, on_integers, _cost(1, slice(2)))
def depthwise_conv2d(
    images: Array,
    weight: Array,
    bias: Array,
    input_zp: Array,
    weight_zp: Array,
    *,
    pad: Sizes,
    stride: Sizes,
    dilation: Sizes,
    call: Call,
) -> Array:
    require_one_kind(call, images, weight, bias)
    axes = sliding(images.shape[1:-1], weight.shape[:2], pad, stride, dilation, call)
    images, weight = centred(images, input_zp, call.formats[0]), centred(weight, weight_zp, call.formats[1])
    is_float = images.dtype.kind == "f"
    weight = weight.astype(np.float64) if is_float else widen(weight)
    result = np.empty(call.result.shape, np.float64 if is_float else values_dtype(call.integer))
    for where, taps, patches in windows(images, axes, BLOCK // max(weight.shape[3], 1)):
        filters = weight[taps].reshape(*patches.shape[1:], weight.shape[3])
        terms = (patches if is_float else widen(patches))[..., None] * filters
        terms = terms.reshape(*patches.shape[:2], result.shape[3])
        sums = ordered_sum(terms, 1) if is_float else checked_sum(wrap(terms, call.integer).mT, call.integer, call)
        result[where] = add_bias(sums, bias, call)
    return result
