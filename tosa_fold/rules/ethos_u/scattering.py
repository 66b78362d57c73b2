"""Layout ops that convolutions do as they write: a depth to space, and any choice of channels."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tosa_fold.ir.graph import Op, Value
from tosa_fold.numerics.arrays import Array
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import candidate, maker, need
from tosa_fold.rules.ethos_u.gathering import from_earliest, largest_divisor
from tosa_fold.rules.ethos_u.layers import LAYER_ENDS, Layer
from tosa_fold.rules.ethos_u.tensors import RUN, dims, framed, joined, sliced, unshaped
from tosa_fold.rules.ethos_u.tracing import Origin, numbered, origins, run_length

Part = Callable[[int, Array], Value]  # given a number of rows, makes an image of so many with some channels
_MAX_PARTS = 16


def _spread(origin: Origin, part: Part, build: Builder) -> Value:
    """What an origin leads to, if that has the axes [batch, planes, rows, phases, pixels, channels].

    Planes and phases are parts of the source's channels, and the other axes are its pixels, in their order.
    """
    depth, flat = math.prod(dims(origin.source)[-1:]), origin.indices().ravel()
    pixel, channel = np.divmod(flat, depth)
    sizes, step, count = list[int](), 1, 1
    for stays in True, False, True, False, True:  # from the last axis, one stays at a pixel and the next goes on
        ahead = pixel[::step]
        sizes.insert(0, run_length(ahead == (0 if stays else np.arange(len(ahead)) * count)))
        need(sizes[0] and len(ahead) % sizes[0] == 0)
        step, count = step * sizes[0], count * (1 if stays else sizes[0])
    grid, (planes, rows, phases, pixels, _) = flat.reshape(-1, *sizes), sizes
    channels = channel.reshape(grid.shape)[0, :, 0, :, 0]
    starts = numbered([len(grid), 1, rows, 1, pixels, 1]) * depth
    need(starts.size * depth == origin.source.type.count and 1 < phases <= _MAX_PARTS >= planes)
    need((grid == starts + channels[:, None, :, None]).all())
    if planes == 1:
        return _in_turn(part, len(grid) * rows, channels[0], build)
    image = _in_turn(part, len(grid), channels.reshape(planes, -1), build)
    image = build.reshape(image, [len(grid), planes * rows, pixels, channels[0].size])
    return _in_turn(_one_hot(image, build), len(grid) * planes * rows, numbered(channels.shape[1:]), build)


def _in_turn(part: Part, rows: int, channels: Array, build: Builder) -> Value:
    """For each row, the parts with these channels one after the other."""
    parts = [part(rows, each) for each in channels]
    batch, height, width, depth = dims(parts[0])
    if rows == batch:
        return joined(build, parts, 1)
    return joined(build, [build.reshape(each, [1, rows, batch * height * width // rows, depth]) for each in parts], 2)


def _one_hot(source: Value, build: Builder) -> Part:
    def part(rows: int, channels: Array) -> Value:
        pixels = math.prod(dims(source)[:-1]) // rows
        run = largest_divisor(pixels, max(RUN // len(channels), 1))
        need(run * len(channels) > 1)
        image = build.reshape(source, [1, rows, pixels // run, run * dims(source)[-1]])
        return Layer.copying(image, build).selecting(numbered([run, dims(source)[-1]])[:, channels].ravel()).built()

    return part


@candidate(tosa.transpose)
def layout_out_of_convolution(op: Op, build: Builder) -> Value:
    """A depth to space or a split into heads after a convolution is a concat of one convolution for each part."""

    def rewrite(origin: Origin) -> Value:
        need(all(len(each.operands[0].uses) == 1 for each in origin.ops))
        layer = Layer.ending_in(maker(origin.source, *LAYER_ENDS), build)
        need(not layer.is_depthwise and dims(origin.source)[-1] == len(layer.bias))

        def part(rows: int, channels: Array) -> Value:
            need(len(channels) > 1 or len(layer.bias) <= 4)
            in_pairs = len(channels) <= 4 and layer.stride[1] == 1 and layer.size[1] % 2 == 0
            in_pairs &= math.prod(dims(origin.source)[:-1]) // rows % 2 == 0
            return layer.selecting(channels).widened(1 + in_pairs).built()

        return _spread(origin, part, build)

    return from_earliest(op.result, rewrite)


@candidate(tosa.transpose)
def scatter_by_convolution(op: Op, build: Builder) -> Value:
    """A depth to space or a transpose to a few planes is a concat of one-hot convolutions."""
    return from_earliest(op.result, lambda origin: _spread(origin, _one_hot(origin.source, build), build))


def _sub_pixel(op: Op, build: Builder, by_pixels: bool) -> Value:
    """A transposed convolution is a plain one for each phase of its stride, and a depth to space."""
    layer = Layer.ending_in(op, build, (tosa.transpose_conv2d,))
    (height, width), (down, across), depth = layer.size, layer.stride, len(layer.bias)
    need(across > 1 or not by_pixels)
    pads, taps = [], []
    for kernel, shift, stride in zip(layer.kernel, layer.pad, layer.stride):
        pads.append((kernel - 1 + shift) // stride)
        taps.append(np.arange(pads[-1], shift // stride - 1, -1) * stride - shift + np.arange(stride)[:, None])
    rows, columns = -(-height // down), -(-width // across)
    phases = replace(layer.with_phases(*taps), size=(rows, columns), pad=(pads[0], pads[1]), stride=(1, 1))
    channels = numbered([down, across, depth] if by_pixels else [down, 1, across * depth])
    parts = [joined(build, [phases.selecting(each).trimmed().built() for each in row], 3) for row in channels]
    result = build.reshape(joined(build, parts, 2), [dims(layer.x)[0], rows * down, columns * across, depth])
    return framed(build, result, [0, height - rows * down, 0, width - columns * across])


@candidate(*LAYER_ENDS)
def upsample_by_rows(op: Op, build: Builder) -> Value:
    """A transposed convolution is a concat of one convolution for each row of its stride."""
    return _sub_pixel(op, build, by_pixels=False)


@candidate(*LAYER_ENDS)
def upsample_by_pixels(op: Op, build: Builder) -> Value:
    """A transposed convolution is a concat of one convolution for each pixel of its stride."""
    return _sub_pixel(op, build, by_pixels=True)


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
    views = [value, *[user.result for user in value.users if user.kind is tosa.reshape]]
    return [user for view in views for user in view.users if user.kind is tosa.slice]


@candidate(*LAYER_ENDS)
def split_sliced_convolution(op: Op, build: Builder) -> Value:
    """A convolution of which slices take channels, such as q, k and v, is a concat of one for each slice."""
    cuts = _slices_of(op.result)
    need(cuts)
    layer = Layer.ending_in(op, build)
    need(not layer.is_depthwise and dims(op.result)[-1] == len(layer.bias))
    bounds = sorted({0, len(layer.bias), *[bound for cut in cuts for bound in _channel_range(cut)[1:]]})
    need(len(bounds) > 2)
    return joined(build, [layer.selecting(np.arange(*pair)).built() for pair in pairwise(bounds)], 3)


@candidate(tosa.slice)
def slice_before_reshape(op: Op, build: Builder) -> Value:
    """A slice that takes channels of a reshaped concat takes them from the concat itself."""
    maker(maker(op.input1, tosa.reshape).input1, tosa.concat)
    source, start, stop = _channel_range(op)
    return sliced(build, source, {len(dims(source)) - 1: (start, stop)})
