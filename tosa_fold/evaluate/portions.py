"""Ops that make a small result of a large operand, run without holding all of that operand."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from tosa_fold import kernels
from tosa_fold.errors import Declined
from tosa_fold.evaluate.tensors import attributes_of, data_of, kernel_of, shape_of, to_result, to_tensor
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import has_scales
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import Array, bits_dtype, decode
from tosa_fold.ops import tosa

PORTION = 1 << 20  # elements
_READ_COST = 1 << 12  # elements that can be read in bulk in the time that fetching one row takes


def run_in_portions(op: Op, operands: Sequence[Elements]) -> Tensor | None:
    """None if there is nothing to gain."""
    source = operands[0]
    if source.count <= max(PORTION, 2 * (op.type.count or 0)) or source.splat or has_scales(source.type):
        return None
    if op.kind is tosa.gather and 0 < operands[1].count * _READ_COST < source.count:
        return _gather(op, *operands)
    if kernel_of(op).nature == "reduces" and prod(shape_of(source.type)[: op["axis"]]) > 1:
        return _reduce(op, source)
    return None


def _gather(op: Op, table: Elements, indices: Elements) -> Tensor:
    """Reads only the rows that are taken, and has the kernel take those in order."""
    (batches, rows, columns), wanted = shape_of(table.type), to_tensor(indices)
    numbers = decode(wanted.bits, wanted.format)
    if numbers.min() < 0 or numbers.max() >= rows:
        raise Declined("an index is out of range")
    starts = (numbers.astype(np.int64) + rows * np.arange(batches)[:, None]) * columns
    taken = np.stack([_read(table, start, start + columns) for start in starts.reshape(-1).tolist()])
    data_of(table).release()
    places = np.broadcast_to(np.arange(numbers.shape[1], dtype=wanted.bits.dtype), numbers.shape)
    inputs = [Tensor(taken.reshape(batches, -1, columns), table.format), wanted._replace(bits=places)]
    return kernels.run(op.kind.name, inputs, [to_result(op.type)], attributes_of(op))[0]


def _reduce(op: Op, source: Elements) -> Tensor:
    """The dimensions before the axis are joined, and reduced a few rows at a time."""
    shape, result = shape_of(source.type), to_result(op.type)
    row, attributes = shape[op["axis"] :], {**attributes_of(op), "axis": 1}
    reduced = (1, *row[1:]) if len(result.shape) == len(shape) else row[1:]
    step, parts = max(PORTION // prod(row), 1) * prod(row), []
    for start in range(0, source.count, step):
        rows = _read(source, start, min(start + step, source.count)).reshape(-1, *row)
        part = result._replace(shape=(len(rows), *reduced))
        parts.append(kernels.run(op.kind.name, [Tensor(rows, source.format)], [part], attributes)[0].bits)
    data_of(source).release()
    return Tensor(np.concatenate(parts).reshape(result.shape), result.format)


def _read(elements: Elements, start: int, stop: int) -> Array:
    size = elements.format.size
    return np.frombuffer(data_of(elements).read(start * size, stop * size), bits_dtype(elements.format))
