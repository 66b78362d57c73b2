"""Layout ops that convolutions do as they write: a depth to space, and any choice of channels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tosa_fold.ir.graph import Op, Value
from tosa_fold.numerics.arrays import Array
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import candidate, maker, need
from tosa_fold.rules.ethos_u.gathering import MAX_PLANES, from_earliest, matrix_of
from tosa_fold.rules.ethos_u.layers import LAYER_ENDS, Layer
from tosa_fold.rules.ethos_u.tensors import dims, framed, joined, sliced, unshaped
from tosa_fold.rules.ethos_u.tracing import Origin, numbered, origins, run_length

Parts = Callable[[Layer, Array], list[Value]]  # for each row of an array of channels, an image with these
_MAX_PARTS = 32


def _convolved(layer: Layer, channels: Array) -> list[Value]:
    return [layer.selecting(each).trimmed().built() for each in channels]


def _sliced(layer: Layer, channels: Array) -> list[Value]:
    whole, depth = layer.selecting(channels.ravel()).built(), channels.shape[1]
    return [sliced(layer.build, whole, {3: (start, start + depth)}) for start in range(0, channels.size, depth)]


def _scattered(layer: Layer, indices: Array, parts: Parts) -> Value:
    """What has these indices into a layer's result, if they are [batch, planes, rows, phases, pixels, channels]."""
    build, flat = layer.build, indices.ravel()
    pixel, channel = np.divmod(flat, len(layer.bias))
    sizes, step, count = list[int](), 1, 1  # from the last axis, by turns one that repeats a pixel and one that goes on
    for repeats in True, False, True, False, True:
        ahead = pixel[::step]
        sizes.append(run_length(ahead == (0 if repeats else np.arange(len(ahead)) * count)))
        need(sizes[-1] and len(ahead) % sizes[-1] == 0)
        step, count = step * sizes[-1], count * (1 if repeats else sizes[-1])
    depth, width, phases, height, planes = sizes
    grid = flat.reshape(-1, planes, height, phases, width, depth)
    batch, channels = len(grid), channel.reshape(grid.shape)[0, :, 0, :, 0]
    need(batch * count == dims(layer.x)[0] * layer.size[0] * layer.size[1] and planes * phases <= _MAX_PARTS)
    starts = numbered([batch, 1, height, 1, width, 1]) * len(layer.bias)
    need(channels.size <= len(layer.bias) and (grid == starts + channels[:, None, :, None]).all())
    need(planes * phases == 1 or depth > 1)
    images = [build.reshape(part, [batch, height, width, depth]) for part in parts(layer, channels.reshape(-1, depth))]
    return joined(build, [joined(build, images[at : at + phases], 2) for at in range(0, len(images), phases)], 1)


def _after_convolution(op: Op, build: Builder, parts: Parts) -> Value:
    def rewrite(origin: Origin) -> Value:
        need(all(len(each.operands[0].uses) == 1 for each in origin.ops))
        return _scattered(Layer.ending_in(maker(origin.source, *LAYER_ENDS), build), origin.indices(), parts)

    return from_earliest(op.result, rewrite)


@candidate(tosa.transpose)
def shuffle_pixels_by_slices(op: Op, build: Builder) -> Value:
    """A depth to space after a convolution is a concat of slices, once the channels are in the right order."""
    return _after_convolution(op, build, _sliced)


@candidate(tosa.transpose)
def shuffle_pixels_by_convolutions(op: Op, build: Builder) -> Value:
    """A depth to space after a convolution is a concat of one convolution for each of its rows."""
    return _after_convolution(op, build, _convolved)


@candidate(tosa.transpose)
def deinterleave_by_convolution(op: Op, build: Builder) -> Value:
    """A transpose of a few channels to planes is a concat of one-hot convolutions that each write runs of a plane."""
    batch, pixels, planes = matrix_of(op)
    run = max(length for length in range(1, 17) if pixels % length == 0)
    need(planes <= MAX_PLANES and run > 1)
    layer = Layer.copying(build.reshape(op.input1, [1, batch, pixels // run, run * planes]), build)
    return joined(build, _convolved(layer, numbered([run, planes]).T), 2)


def _sub_pixel(op: Op, build: Builder, parts: Parts) -> Value:
    """A transposed convolution is a plain one for each phase of its stride, and a depth to space."""
    layer = Layer.ending_in(op, build, (tosa.transpose_conv2d,))
    (height, width), (down, across), depth = layer.size, layer.stride, len(layer.bias)
    pads, taps = [], []
    for kernel, shift, stride in zip(layer.kernel, layer.pad, layer.stride):
        pads.append((kernel - 1 + shift) // stride)
        taps.append(np.arange(pads[-1], shift // stride - 1, -1) * stride - shift + np.arange(stride)[:, None])
    rows, columns = -(-height // down), -(-width // across)
    phases = replace(layer.with_phases(*taps), size=(rows, columns), pad=(pads[0], pads[1]), stride=(1, 1))
    result = joined(build, parts(phases, numbered([down, across, depth])), 2)
    result = build.reshape(result, [dims(result)[0], rows * down, columns * across, depth])
    return framed(build, result, [0, height - rows * down, 0, width - columns * across])


@candidate(*LAYER_ENDS)
def upsample_by_rows(op: Op, build: Builder) -> Value:
    """A transposed convolution is a concat of one convolution for each row of its stride."""
    return _sub_pixel(op, build, lambda layer, channels: _convolved(layer, channels.reshape(len(channels), -1)))


@candidate(*LAYER_ENDS)
def upsample_by_pixels(op: Op, build: Builder) -> Value:
    """A transposed convolution is a concat of one convolution for each pixel of its stride."""

    def parts(layer: Layer, channels: Array) -> list[Value]:
        need(channels.shape[1] > 1)
        return [joined(build, _convolved(layer, row), 3) for row in channels]

    return _sub_pixel(op, build, parts)


def _channel_range(cut: Op) -> tuple[Value, int, int]:
    """What a slice reads by way of reshapes, and the range of its last axis that the slice is."""
    source = unshaped(cut.input1)
    origin = next((each for each in origins(cut.result) if each.source is source), None)
    need(origin and dims(source))
    assert origin is not None
    depth, indices = dims(source)[-1], origin.indices().ravel()
    start, stop = int(indices[0]), int(indices[-1]) % depth + 1
    need(np.array_equal(indices, numbered(dims(source))[..., start:stop].ravel()))
    return source, start, stop


def _slices_of(value: Value) -> list[Op]:
    reshaped = [cut for user in value.users if user.kind is tosa.reshape for cut in _slices_of(user.result)]
    return [user for user in value.users if user.kind is tosa.slice] + reshaped


@candidate(*LAYER_ENDS)
def split_sliced_convolution(op: Op, build: Builder) -> Value:
    """A convolution of which slices take channels, such as q, k and v, is a concat of one for each slice."""
    cuts = _slices_of(op.result)
    need(cuts)
    layer = Layer.ending_in(op, build)
    bounds = sorted({0, len(layer.bias), *[bound for cut in cuts for bound in _channel_range(cut)[1:]]})
    need(len(bounds) > 2)
    return joined(build, [layer.selecting(np.arange(*pair)).built() for pair in pairwise(bounds)], 3)


@candidate(tosa.slice)
def slice_before_reshape(op: Op, build: Builder) -> Value:
    """A slice that takes channels of a reshaped concat takes them from the concat itself."""
    maker(maker(op.input1, tosa.reshape).input1, tosa.concat)
    source, start, stop = _channel_range(op)
    return sliced(build, source, {len(dims(source)) - 1: (start, stop)})
