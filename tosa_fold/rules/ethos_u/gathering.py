"""Layout ops that a convolution does as it reads: padding, a space to depth, and any choice of channels."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tosa_fold.errors import Declined
from tosa_fold.ir.graph import Op, Value
from tosa_fold.numerics.arrays import Array
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import candidate, need
from tosa_fold.rules.ethos_u.layers import LAYER_ENDS, MAX_STRIDE, Layer
from tosa_fold.rules.ethos_u.tensors import RUN, dims, transposed
from tosa_fold.rules.ethos_u.tracing import FILLED, Origin, moved, numbered, origins


def largest_divisor(number: int, most: int) -> int:
    return max(divisor for divisor in range(1, most + 1) if number % divisor == 0)


def from_earliest(value: Value, rewrite: Callable[[Origin], Value]) -> Value:
    """The rewrite, from the earliest origin of a value that it applies to."""
    for origin in origins(value):
        with suppress(Declined):
            return rewrite(origin)
    raise Declined("no origin suits the rewrite")


def _gathered(layer: Layer, source: Value, indices: Array) -> Layer:
    """The layer on `source`, seen as an image with channels last or first, if its input has these indices into that."""
    build, count, (batch, rows, columns, _) = layer.build, source.type.count or 0, indices.shape
    need(indices.min() >= 0 and count % (batch * rows * columns) == 0)
    block = count // (batch * rows * columns)
    across = int(indices[0, 0, 1, 0] - indices[0, 0, 0, 0]) if columns > 1 else block
    need(across > 0 and block % across == 0)
    down = int(indices[0, 1, 0, 0] - indices[0, 0, 0, 0]) // (across * columns) if rows > 1 else block // across
    need(down > 0 and block % (across * down) == 0)
    planes = block // (across * down)
    view = numbered([batch, planes, rows, down, columns, across]).transpose(0, 2, 4, 1, 3, 5)
    offsets = indices[0, 0, 0]
    need(np.isin(offsets, view[0, 0, 0]).all() and len(set(offsets)) == len(offsets))
    need((indices == view[..., :1, 0, 0] + offsets).all())
    plane, row, _, column = np.unravel_index(offsets, (planes, rows * down, columns, across))
    if planes == 1:
        image, taps = build.reshape(source, [batch, rows * down, columns, across]), (row, 0, column)
        across = 1
    else:
        need(down * across > 1)
        image = transposed(build, build.reshape(source, [batch, planes, rows * down, columns * across]), [0, 2, 3, 1])
        taps = row, column, plane
    need(layer.size[0] == 1 or layer.stride[0] * down <= MAX_STRIDE or planes > 1)
    layer = layer.dense().dilated((1, 1))
    weights = layer.blank(len(layer.bias), *layer.kernel, down, across, dims(image)[3])
    weights[(..., *taps)] = layer.weights
    weights = weights.swapaxes(2, 3).reshape(len(weights), layer.kernel[0] * down, layer.kernel[1] * across, -1)
    return replace(
        layer, x=image, weights=weights,
        pad=(layer.pad[0] * down, layer.pad[1] * across), stride=(layer.stride[0] * down, layer.stride[1] * across),
    )  # fmt: skip


@candidate(*LAYER_ENDS)
def layout_into_convolution(op: Op, build: Builder) -> Value:
    """A space to depth or a choice of channels before a convolution goes into its weights and its stride."""
    layer = Layer.ending_in(op, build)
    need(not layer.is_depthwise)

    def rewrite(origin: Origin) -> Value:
        need(origin.has(tosa.transpose, tosa.concat))
        return _gathered(layer, origin.source, origin.indices()).built()

    return from_earliest(layer.x, rewrite)


@candidate(*LAYER_ENDS)
def reshaped_pad_into_convolution(op: Op, build: Builder) -> Value:
    """A convolution does the padding with zeros itself, also where other layout ops stand between."""
    layer = Layer.ending_in(op, build)

    def rewrite(origin: Origin) -> Value:
        need(origin.has(tosa.pad, tosa.concat))
        indices = origin.indices(layer.input_zp)
        rows, columns = (np.flatnonzero((indices != FILLED).any((0, axis, 3))) for axis in (2, 1))
        need(rows.size and columns.size)
        inner = indices[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        need(indices.size > inner.size == origin.source.type.count and (inner == numbered(inner.shape)).all())
        pad = layer.pad[0] + int(rows[0]), layer.pad[1] + int(columns[0])
        return replace(layer, x=build.reshape(origin.source, inner.shape), pad=pad).built()

    return from_earliest(layer.x, rewrite)


def _matrices(op: Op) -> tuple[int, int, int]:
    """The batch, rows and columns of the matrices that a transpose turns."""
    shape = dims(op.input1)
    perms = [axis for axis in op.perms if shape[axis] > 1]
    axes = sorted(perms)
    same = next((place for place, axis in enumerate(perms) if axis != axes[place]), 0)
    cut = axes.index(perms[same]) if perms else 0
    need(cut > same and perms[same:] == axes[cut:] + axes[same:cut])
    batch, rows, columns = (
        math.prod(shape[axis] for axis in each) for each in (axes[:same], axes[same:cut], axes[cut:])
    )
    return batch, rows, columns


@candidate(tosa.transpose)
def interleave_by_convolution(op: Op, build: Builder) -> Value:
    """A transpose of a few planes to channels is a one-hot convolution that reads a run of each plane."""
    batch, planes, pixels = _matrices(op)
    run = largest_divisor(pixels, RUN if planes <= RUN // 2 else RUN // 2)
    need(planes <= RUN and run > 1)
    x = build.reshape(op.input1, [1, batch * planes, pixels // run, run])
    layer = Layer.copying(x, build).with_phases(np.arange(planes) - np.arange(planes)[:, None], np.zeros((1, 1), int))
    layer = replace(layer, size=(batch, pixels // run), stride=(planes if batch > 1 else 1, 1))
    return layer.selecting(numbered([planes, run]).T.ravel()).built()


@candidate(tosa.reshape, tosa.concat)
def gather_by_convolution(op: Op, build: Builder) -> Value:
    """A shuffle of channels or a space to depth is a one-hot convolution."""
    need(op.type.rank == 4)

    def rewrite(origin: Origin) -> Value:
        need(origin.has(tosa.transpose, tosa.concat))
        return _gathered(Layer.copying(op.result, build), origin.source, origin.indices()).built()

    return from_earliest(op.result, rewrite)


@candidate(tosa.concat, tosa.reshape)
def copy_by_convolution(op: Op, build: Builder) -> Value:
    """An image that has to be copied for a concat or a reshape is copied by a depthwise convolution."""

    def copied(x: Value) -> Value:
        maker = x.op.kind if x.op else None
        is_moved = maker is tosa.slice or (op.kind is tosa.concat and maker in (None, tosa.reshape, tosa.concat))
        is_image = x.type.rank == 4 and dims(x)[0] == 1 and not x.constant
        return Layer.copying(x, build).built() if is_image and (is_moved or len(x.uses) > 1) else x

    parts = list(map(copied, moved(op)))
    need(parts != moved(op))
    return build.like(op, *parts, *op.operands[len(parts) :])
