"""Ops that only move elements. They see bits, not values, so they keep every one."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from tosa_fold.kernels.families import ANY
from tosa_fold.kernels.integers import within
from tosa_fold.kernels.kernel import WRONG_SHAPE, Call, Kernel, require
from tosa_fold.numerics.arrays import Array


@Kernel("tosa.identity", "view", ANY)
def identity(data: Array) -> Array:
    return data


@Kernel("tosa.transpose", "view", ANY)
def transpose(data: Array, *, perms: Sequence[int]) -> Array:
    return data.transpose(perms)


@Kernel("tosa.reverse", "view", ANY)
def reverse(data: Array, *, axis: int) -> Array:
    return np.flip(data, axis) if data.ndim else data


@Kernel("tosa.reshape", "view", ANY, slice(1))
def reshape(data: Array, shape: Array, *, call: Call) -> Array:
    _require_sizes(shape, call.result.shape)
    require(data.size == prod(call.result.shape), "it would change the number of elements")
    return data.reshape(call.result.shape)


@Kernel("tosa.reshape_block_scaled", "moves", ANY, slice(-1))
def reshape_block_scaled(*operands: Array, call: Call) -> tuple[Array, ...]:
    _require_sizes(operands[-1], call.result.shape)
    pairs = list(zip(operands[:-1], call.results))
    require(all(data.size == prod(result.shape) for data, result in pairs), "it would change the number of elements")
    return tuple(data.reshape(result.shape) for data, result in pairs)


@Kernel("tosa.slice", "view", ANY, slice(1))
def window(data: Array, start: Array, size: Array, *, call: Call) -> Array:
    _require_sizes(size, call.result.shape)
    cuts = [slice(first, first + count) for first, count in zip(start.tolist(), call.result.shape)]
    for cut, count, available in zip(cuts, size.tolist(), data.shape):
        require(cut.start >= 0 and cut.stop <= available, "the slice is out of bounds")
        require(count != -1 or cut.stop == available, WRONG_SHAPE)
    return data[tuple(cuts)]


def _require_sizes(sizes: Array, shape: Sequence[int]) -> None:
    """Declines unless a shape operand agrees with `shape`. MLIR lets -1 stand for a size that follows from the rest."""
    agree = len(sizes) == len(shape) and all(size in (-1, known) for size, known in zip(sizes.tolist(), shape))
    require(agree, WRONG_SHAPE)


@Kernel("tosa.concat", "moves", ANY)
def concat(*parts: Array, axis: int) -> Array:
    return np.concatenate(parts, axis)


@Kernel("tosa.tile", "moves", ANY, slice(1))
def tile(data: Array, multiples: Array, *, call: Call) -> Array:
    counts = [total // max(size, 1) for total, size in zip(call.result.shape, data.shape)]
    _require_sizes(multiples if data.size else np.array(counts), counts)
    tiled = np.broadcast_to(data.reshape(_interleave([1] * data.ndim, data.shape)), _interleave(counts, data.shape))
    return tiled.reshape([count * size for count, size in zip(counts, data.shape)])


def _interleave(outer: Sequence[int], inner: Sequence[int]) -> list[int]:
    return [size for pair in zip(outer, inner) for size in pair]


@Kernel("tosa.pad", "moves", ANY[:-1], slice(0, 3, 2))
def pad(data: Array, padding: Array, filler: Array, *, call: Call) -> Array:
    require(padding >= 0, "the padding is negative")
    before, after = padding[::2].tolist(), padding[1::2].tolist()
    call.require_shape(tuple(map(sum, zip(before, data.shape, after))))
    padded = np.full(call.result.shape, filler.reshape(()))
    padded[tuple(slice(first, first + size) for first, size in zip(before, data.shape))] = data
    return padded


def _batches(indices: Array) -> Array:
    return np.arange(len(indices))[:, None]


@Kernel("tosa.gather", "moves", ANY, slice(1))
def gather(data: Array, indices: Array) -> Array:
    require(within(indices, 0, data.shape[1] - 1), "an index is out of range")
    if len(data) == 1 and data.flags.c_contiguous:  # several times as fast as indexing
        return np.take(data[0], indices, axis=0)
    return data[_batches(indices), indices]


@Kernel("tosa.row_gather", "moves", ANY, slice(1))
def row_gather(data: Array, indices: Array, row_count: Array, *, call: Call) -> Array:
    count = row_count.item()
    require(count >= 1, "the row count is not positive")
    call.require_shape((len(indices), indices.shape[1] * count, call.result.shape[2]))
    require(within(indices, 0, data.shape[1] - count), "an index is out of range")
    return gather(data, (indices[..., None] + np.arange(count)).reshape(call.result.shape[:2]))


@Kernel("tosa.row_gather_block_scaled", "moves", ANY, slice(-2))
def row_gather_block_scaled(*operands: Array, call: Call) -> tuple[Array, ...]:
    *tables, indices, row_count = operands
    return tuple(row_gather(table, indices, row_count, call=call) for table in tables)


@Kernel("tosa.scatter", "moves", ANY, slice(0, 3, 2))
def scatter(data: Array, indices: Array, updates: Array, *, call: Call) -> Array:
    require(within(indices, 0, data.shape[1] - 1), "an index is out of range")
    call.expect(np.diff(np.sort(indices)) != 0, "an index is repeated")
    scattered = data.copy()
    scattered[_batches(indices), indices] = updates
    return scattered
