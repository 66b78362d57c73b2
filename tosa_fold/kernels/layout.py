"""Ops that only move elements. They see bits, not values, so they keep every one."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from tosa_fold.kernels.integers import within
from tosa_fold.kernels.kernel import ANY, FIRST, FIRST_AND_THIRD, MOVES, VIEW, Call, Kernel, require
from tosa_fold.numerics.arrays import Array


@Kernel("tosa.identity", VIEW, ANY)
def identity(data: Array) -> Array:
    return data


@Kernel("tosa.transpose", VIEW, ANY)
def transpose(data: Array, *, perms: Sequence[int]) -> Array:
    return data.transpose(perms)


@Kernel("tosa.reverse", VIEW, ANY)
def reverse(data: Array, *, axis: int) -> Array:
    return np.flip(data, axis) if data.ndim else data


@Kernel("tosa.reshape", VIEW, ANY, FIRST)
def reshape(data: Array, shape: Array, *, call: Call) -> Array:
    _require_sizes(shape, call.result.shape)
    require(data.size == prod(call.result.shape), "it would change the number of elements")
    return data.reshape(call.result.shape)


@Kernel("tosa.reshape_block_scaled", MOVES, ANY, slice(-1))
def reshape_block_scaled(*operands: Array, call: Call) -> tuple[Array, ...]:
    _require_sizes(operands[-1], call.result.shape)
    pairs = list(zip(operands[:-1], call.results))
    require(all(data.size == prod(result.shape) for data, result in pairs), "it would change the number of elements")
    return tuple(data.reshape(result.shape) for data, result in pairs)


@Kernel("tosa.slice", VIEW, ANY, FIRST)
def window(data: Array, start: Array, size: Array, *, call: Call) -> Array:
    _require_sizes(size, call.result.shape)
    cuts = [slice(first, first + count) for first, count in zip(start.tolist(), call.result.shape)]
    for cut, count, available in zip(cuts, size.tolist(), data.shape):
        require(cut.start >= 0 and cut.stop <= available, "the slice is out of bounds")
        require(count != -1 or cut.stop == available, "the result's shape is not the one that it computes")
    return data[tuple(cuts)]


def _require_sizes(sizes: Array, shape: Sequence[int]) -> None:
    """MLIR lets -1 stand for a size that follows from the rest."""
    agree = len(sizes) == len(shape) and all(size in (-1, known) for size, known in zip(sizes.tolist(), shape))
    require(agree, "the result's shape is not the one that it computes")


@Kernel("tosa.concat", MOVES, ANY)
def concat(*parts: Array, axis: int) -> Array:
    return np.concatenate(parts, axis)


@Kernel("tosa.tile", MOVES, ANY, FIRST)
def tile(data: Array, multiples: Array, *, call: Call) -> Array:
    counts = [total // max(size, 1) for total, size in zip(call.result.shape, data.shape)]
    _require_sizes(multiples if data.size else np.array(counts), counts)
    tiled = np.broadcast_to(data.reshape(_interleave([1] * data.ndim, data.shape)), _interleave(counts, data.shape))
    return tiled.reshape([count * size for count, size in zip(counts, data.shape)])


def _interleave(outer: Sequence[int], inner: Sequence[int]) -> list[int]:
    return [size for pair in zip(outer, inner) for size in pair]


@Kernel("tosa.pad", MOVES, ANY[:-1], FIRST_AND_THIRD)
def pad(data: Array, padding: Array, filler: Array, *, call: Call) -> Array:
    require(padding >= 0, "the padding is negative")
    before, after = padding[::2].tolist(), padding[1::2].tolist()
    call.require_shape(tuple(map(sum, zip(before, data.shape, after))))
    padded = np.full(call.result.shape, filler.reshape(()))
    padded[tuple(slice(first, first + size) for first, size in zip(before, data.shape))] = data
    return padded


def _batches(indices: Array) -> Array:
    return np.arange(len(indices))[:, None]


@Kernel("tosa.gather", MOVES, ANY, FIRST)
def gather(data: Array, indices: Array) -> Array:
    require(within(indices, 0, data.shape[1] - 1), "an index is out of range")
    return data[_batches(indices), indices]


@Kernel("tosa.row_gather", MOVES, ANY, FIRST)
def row_gather(data: Array, indices: Array, row_count: Array, *, call: Call) -> Array:
    count = row_count.item()
    require(count >= 1, "the row count is not positive")
    call.require_shape((len(indices), indices.shape[1] * count, call.result.shape[2]))
    require(within(indices, 0, data.shape[1] - count), "an index is out of range")
    return gather(data, (indices[..., None] + np.arange(count)).reshape(call.result.shape[:2]))


@Kernel("tosa.row_gather_block_scaled", MOVES, ANY, slice(-2))
def row_gather_block_scaled(*operands: Array, call: Call) -> tuple[Array, ...]:
    *tables, indices, row_count = operands
    return tuple(row_gather(table, indices, row_count, call=call) for table in tables)


@Kernel("tosa.scatter", MOVES, ANY, FIRST_AND_THIRD)
def scatter(data: Array, indices: Array, updates: Array, *, call: Call) -> Array:
    require(within(indices, 0, data.shape[1] - 1), "an index is out of range")
    call.expect(np.diff(np.sort(indices)) != 0, "an index is repeated")
    scattered = data.copy()
    scattered[_batches(indices), indices] = updates
    return scattered
