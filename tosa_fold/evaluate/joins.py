"""Concats, pads and scatters that share their operands' data, so that a chain of them does not copy it at each step."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import prod

import numpy as np

from tosa_fold.evaluate.recipes import Box, Recipe, Strided
from tosa_fold.evaluate.tensors import data_of, shape_of, to_bytes
from tosa_fold.ir.data import Buffer, Bytes, Data, Repeated
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.numerics.arrays import Array, raw_dtype
from tosa_fold.ops import tosa

_SMALL_BYTES = 1 << 16  # neighbours that together take no more are copied into one piece, so pieces stay few
_LEAST_READ = 1 << 12  # bytes that a block should take from each piece


class Joined(Recipe):
    """Matrices of equally many rows, side by side. Any concat is that, with the axes before its own as the rows."""

    def __init__(self, rows: int, width: int, pieces: list[Data], sizes: list[int], steps: int) -> None:
        self.rows, self.width, self.sources, self.sizes, self.steps = rows, width, pieces, sizes, steps
        self._ends = list(accumulate(sizes, initial=0))
        self.size = self._ends[-1]
        row = self.size // rows
        self.shape = (rows, row // width)
        self.grain = width if rows == 1 or row > len(pieces) << 16 else -(-len(pieces) * _LEAST_READ // row) * row

    def compute(self, box: Box) -> Array:
        (row, rows), (column, columns) = box
        start, stop = column * self.width, (column + columns) * self.width
        parts = []
        for index in self._overlapping(start * self.rows, stop * self.rows):
            left, length = self._ends[index] // self.rows, self.sizes[index] // self.rows
            first, last = max(start - left, 0), min(stop - left, length)
            raw = self.sources[index].read(row * length + first, (row + rows - 1) * length + last)
            parts.append(np.frombuffer(raw, raw_dtype(self.width)).reshape(rows, -1))
        return np.concatenate(parts, 1)

    def read(self, start: int, stop: int) -> Buffer:
        is_in_first_piece = stop * self.rows <= self.sizes[0]  # as when asked whether this is a splat
        return self.sources[0].read(start, stop) if is_in_first_piece else super().read(start, stop)

    def repeats(self, element: bytes) -> bool:
        return all(piece.repeats(element) for piece in self.sources)

    def cut(self, start: int, stop: int) -> Data:
        """Some of the columns."""
        start, stop = start * self.width * self.rows, stop * self.width * self.rows
        some = self._overlapping(start, stop)
        pieces, sizes = list(self.sources[some.start : some.stop]), self.sizes[some.start : some.stop]
        for index in {some[0], some[-1]}:
            first, last = max(start - self._ends[index], 0), min(stop - self._ends[index], self.sizes[index])
            if last - first < self.sizes[index]:
                stride = self.width * self.rows
                piece = _cut(self.sources[index], self.rows, self.width, first // stride, last // stride)
                pieces[index - some.start], sizes[index - some.start] = piece, piece.size
        steps = max(self.steps, pieces[0].steps + 1, pieces[-1].steps + 1)
        return pieces[0] if len(pieces) == 1 else Joined(self.rows, self.width, pieces, sizes, steps)

    def _overlapping(self, start: int, stop: int) -> range:
        return range(bisect_right(self._ends, start) - 1, bisect_left(self._ends, stop))


def joined_result(op: Op, operands: Sequence[Elements]) -> Data | None:
    """The data of a result that is pieces of its operands. None for other ops, and for any that a kernel must judge."""
    source, shape = operands[0], shape_of(op.type)
    if source.format is not op.type.format or not source.count:
        return None
    if op.kind is tosa.concat and all(part.format is source.format for part in operands):
        return _join([_piece(part) for part in operands if part.count], prod(shape[: op.axis]), source.format.size)
    if op.kind is tosa.slice and isinstance(source.data, Joined):
        return _slice(source.data, shape_of(source.type), _integers(operands[1]), _integers(operands[2]), shape)
    if op.kind is tosa.pad and operands[2].format is source.format and (filler := operands[2].scalar_bytes):
        return _pad(source, _integers(operands[1]), filler, shape)
    if op.kind is tosa.scatter and operands[1].count * _SMALL_BYTES < source.count * source.format.size:
        return _scatter(*operands) if operands[2].format is source.format else None
    return None


def _slice(data: Joined, whole: Sequence[int], start: list[int], size: list[int], shape: Sequence[int]) -> Data | None:
    axis = next((axis for axis, length in enumerate(shape) if length != whole[axis]), None)
    if axis is None:
        return data if size == list(shape) and not any(start) else None
    others_are_whole = shape[axis + 1 :] == whole[axis + 1 :] and not any(start[:axis] + start[axis + 1 :])
    if size != list(shape) or not others_are_whole or prod(shape[:axis]) != data.rows:
        return None
    first, last, inner = start[axis], start[axis] + size[axis], prod(shape[axis + 1 :])
    return data.cut(first * inner, last * inner) if first >= 0 and last <= whole[axis] else None


def _pad(source: Elements, padding: list[int], filler: bytes, shape: Sequence[int]) -> Data | None:
    sizes, data = shape_of(source.type), _piece(source)
    if min(padding) < 0 or list(map(sum, zip(padding[::2], sizes, padding[1::2]))) != list(shape):
        return None
    for axis in reversed(range(len(shape))):
        rows = prod(sizes[:axis])
        stride = rows * prod(shape[axis + 1 :]) * len(filler)
        before, after = (Repeated(filler, count * stride) for count in padding[2 * axis : 2 * axis + 2])
        data = _join([part for part in (before, data, after) if part.size], rows, len(filler))
    return data


def _scatter(table: Elements, indices: Elements, updates: Elements) -> Data | None:
    (batches, rows, columns), width = shape_of(table.type), table.format.size
    numbers, per_batch = _integers(indices), indices.count // batches
    places = {(at // per_batch * rows + number) * columns: at * columns for at, number in enumerate(numbers)}
    if not numbers or len(places) < len(numbers) or min(numbers) < 0 or max(numbers) >= rows:
        return None
    old, new, parts, done = _piece(table), _piece(updates), [], 0
    for place, update in sorted(places.items()):
        parts += [_cut(old, 1, width, done, place), _cut(new, 1, width, update, update + columns)]
        done = place + columns
    parts.append(_cut(old, 1, width, done, table.count))
    return _join([part for part in parts if part.size], 1, width)


def _join(parts: Sequence[Data], rows: int, width: int) -> Data:
    pieces: list[Data] = []
    sizes: list[int] = []
    steps = 0
    for part in parts:
        seam = len(pieces)
        if isinstance(part, Joined) and part.rows == rows:
            pieces += part.sources
            sizes += part.sizes
            steps = max(steps, part.steps)
        else:
            pieces.append(part)
            sizes.append(part.size)
            steps = max(steps, part.steps + 1)
        if seam and sizes[seam - 1] + sizes[seam] <= _SMALL_BYTES:
            pair = [np.frombuffer(piece.read(0, piece.size), raw_dtype(width)) for piece in pieces[seam - 1 : seam + 1]]
            merged = Bytes(to_bytes(np.concatenate([half.reshape(rows, -1) for half in pair], 1)))
            pieces[seam - 1 : seam + 1], sizes[seam - 1 : seam + 1] = [merged], [merged.size]
    return pieces[0] if len(pieces) == 1 else Joined(rows, width, pieces, sizes, steps)


def _cut(data: Data, rows: int, width: int, start: int, stop: int) -> Data:
    """Some columns of a matrix."""
    if start == stop:
        return Bytes(b"")
    if isinstance(data, Repeated):
        return Repeated(data.element, (stop - start) * rows * width)
    if isinstance(data, Joined) and data.rows == rows:
        return data.cut(start, stop)
    return Strided.following(lambda matrix: matrix[:, start:stop], data, (rows, data.size // rows // width), width)


def _piece(elements: Elements) -> Data:
    splat = elements.splat_bytes
    return Repeated(splat, elements.count * len(splat)) if splat else data_of(elements)


def _integers(elements: Elements) -> list[int]:
    data_of(elements)  # declines if it is elided
    return list(map(int, elements.values or ()))
