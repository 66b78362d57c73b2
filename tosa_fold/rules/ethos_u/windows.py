"""Convolutions whose stride, dilation, batch or few channels suit an NPU badly, in other shapes."""

from __future__ import annotations

import math
from dataclasses import replace

from tosa_fold.ir.graph import Op, Value
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import candidate, need
from tosa_fold.rules.ethos_u.layers import LAYER_ENDS, MAX_DILATION, MAX_STRIDE, Layer
from tosa_fold.rules.ethos_u.tensors import RUN, dims, framed

_FEW_CHANNELS = 8


@candidate(*LAYER_ENDS)
def space_to_depth_for_stride(op: Op, build: Builder) -> Value:
    """A convolution with a stride over 3, or a strided one of very few channels, has none on a space to depth."""
    layer = Layer.ending_in(op, build)
    is_narrow = layer.stride[0] > 1 and layer.depth * math.prod(layer.stride) <= _FEW_CHANNELS
    need(max(layer.stride) > MAX_STRIDE or is_narrow)
    layer = layer.as_row()
    return layer.folded(1, layer.stride[1]).folded(0, layer.stride[0] if layer.size[0] > 1 else 1).built()


@candidate(*LAYER_ENDS)
def patches_as_batch(op: Op, build: Builder) -> Value:
    """A convolution whose rows of windows do not overlap runs on a batch of these rows."""
    layer = Layer.ending_in(op, build)
    (rows, columns), down = layer.size, layer.stride[0]
    need(down > MAX_STRIDE and rows > 1 and (layer.kernel[0] - 1) * layer.dilation[0] < down)
    layer = layer.folded(1, layer.stride[1])
    batch, height, width, depth = dims(layer.x)
    x = framed(build, layer.x, [layer.pad[0], rows * down - layer.pad[0] - height, 0, 0], layer.input_zp)
    x = build.reshape(x, [batch * rows, down, width, depth])
    return replace(layer, x=x, size=(1, columns), pad=(0, layer.pad[1]), stride=(1, 1)).built()


def _with_wide_pixels(op: Op, build: Builder, factor: int) -> Value:
    layer = Layer.ending_in(op, build)
    if layer.depth > _FEW_CHANNELS:
        need(1 < factor <= MAX_STRIDE // layer.stride[1] and len(layer.bias) * factor <= _FEW_CHANNELS)
        return layer.widened(factor).built()
    layer = layer.as_row()
    need(layer.stride[1] * factor > 1 and max(layer.stride) <= MAX_STRIDE)
    return layer.widened(factor).folded(1, layer.stride[1] * factor).built()


@candidate(*LAYER_ENDS)
def stride_into_channels(op: Op, build: Builder) -> Value:
    """A strided convolution of few channels reads the pixels of each step along a row as one."""
    return _with_wide_pixels(op, build, 1)


@candidate(*LAYER_ENDS)
def convolve_pixel_pairs(op: Op, build: Builder) -> Value:
    """A convolution of few channels reads two steps along a row as one pixel, and writes two pixels as one."""
    return _with_wide_pixels(op, build, 2)


@candidate(*LAYER_ENDS)
def dilate_by_zeros(op: Op, build: Builder) -> Value:
    """A dilation over 2 is one of 1 or 2 with zeros in the kernel, less the taps that meet only padding."""
    layer = Layer.ending_in(op, build)
    need(max(layer.dilation) > MAX_DILATION)
    return layer.trimmed().dilated((2 - layer.dilation[0] % 2, 2 - layer.dilation[1] % 2)).built()


@candidate(*LAYER_ENDS)
def dilate_by_rows(op: Op, build: Builder) -> Value:
    """A 1-D convolution with a dilation d over 2 has none down the columns of its input in rows of d."""
    layer = Layer.ending_in(op, build)
    need(max(layer.dilation) > MAX_DILATION)
    layer = layer.as_row()
    (batch, height, width, depth), step, length = dims(layer.x), layer.dilation[1], layer.size[1]
    need(height == layer.kernel[0] == layer.size[0] == layer.stride[1] == 1 and not layer.pad[0] and step > 1)
    pad, lead = divmod(layer.pad[1], step)
    x = framed(build, layer.x, [0, 0, lead, -(lead + width) % step], layer.input_zp)
    rows = -(-length // step)
    result = replace(
        layer, x=build.reshape(x, [batch, dims(x)[2] // step, step, depth]), weights=layer.weights.swapaxes(1, 2),
        size=(rows, step), pad=(pad, 0), stride=(1, 1), dilation=(1, 1),
    ).built()  # fmt: skip
    result = build.reshape(result, [batch, 1, rows * step, len(layer.bias)])
    return framed(build, result, [0, 0, 0, length - rows * step])


@candidate(*LAYER_ENDS)
def batch_into_rows(op: Op, build: Builder) -> Value:
    """A convolution that treats each row by itself, as a linear layer does, takes its batch as more pixels."""
    layer = Layer.ending_in(op, build)
    batch, height, width, depth = dims(layer.x)
    need(batch > 1 and layer.kernel[0] == 1 and layer.size[0] == height and not any(layer.margins()[:2]))
    x = build.reshape(layer.x, [1, batch * height, width, depth])
    return replace(layer, x=x, size=(batch * height, layer.size[1]), stride=(1, layer.stride[1])).as_row().built()


@candidate(*LAYER_ENDS)
def depthwise_to_dense(op: Op, build: Builder) -> Value:
    """A depthwise convolution of up to 16 channels is a dense one with zeros."""
    layer = Layer.ending_in(op, build)
    need(layer.is_depthwise and layer.depth <= RUN and layer.kernel != (1, 1))
    return layer.dense().built()
