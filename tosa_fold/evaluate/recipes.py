"""Recipes: large results that are never held whole, but computed a block at a time whenever they are read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import prod
from threading import Lock

import numpy as np

from tosa_fold.evaluate.tensors import data_of, read_bits, shape_of, to_bytes, to_tensor
from tosa_fold.ir.data import BLOCK, Buffer, Data, load
from tosa_fold.ir.elements import Elements
from tosa_fold.kernels import Tensor
from tosa_fold.kernels.kernel import Shape
from tosa_fold.numerics.arrays import Array, raw_dtype

Box = tuple[tuple[int, int], ...]  # the first index and the length along each axis

_FEW = 16  # elements that are cheaper to fetch one by one than with all that lies between them
_CACHE_LINE = 64
_KEPT_AS_DIGITS = 1 << 26  # a larger source is held decoded, in half the memory


def boxes(shape: Shape, start: int, stop: int) -> Iterator[Box]:
    """Covers a range of elements, in order, with boxes that are each one run of them."""
    if not shape:
        yield ()
        return
    row = prod(shape[1:])
    while start < stop:
        index, within = divmod(start, row)
        rows = 0 if within else (stop - start) // row
        if rows:
            yield ((index, rows), *[(0, size) for size in shape[1:]])
        else:
            yield from (((index, 1), *box) for box in boxes(shape[1:], within, min(row, stop - index * row)))
        start = (index + max(rows, 1)) * row


def _halves(box: Box) -> list[Box]:
    axis = next(axis for axis, (_, length) in enumerate(box) if length > 1)
    index, length = box[axis]
    parts = (index, length // 2), (index + length // 2, length - length // 2)
    return [(*box[:axis], part, *box[axis + 1 :]) for part in parts]


class Recipe(Data):
    """A tensor of elements of `width` bytes, any box of which can be computed from `sources`."""

    def __init__(self, shape: Shape, width: int, sources: Sequence[Data]) -> None:
        self.shape, self.width, self.sources = shape, width, sources
        self.size = prod(shape) * width
        self.steps = 1 + sum([source.steps for source in sources])
        runs = [prod(shape[axis:]) * width for axis in range(len(shape) + 1)]
        self.grain = next(run for run in runs if run <= BLOCK)

    def compute(self, box: Box) -> Array:
        raise NotImplementedError

    def read(self, start: int, stop: int) -> Buffer:
        return self._assemble(self.compute, start, stop)

    def release(self) -> None:
        for source in self.sources:
            source.release()

    def _assemble(self, compute: Callable[[Box], Array], start: int, stop: int) -> Buffer:
        parts = [to_bytes(compute(box)) for box in boxes(self.shape, start // self.width, stop // self.width)]
        return parts[0] if len(parts) == 1 else b"".join(parts)


class Mapped(Recipe):
    """The result of an elementwise kernel. The operands that `broadcast` are cut to each box; the rest go whole."""

    def __init__(
        self,
        shape: Shape,
        width: int,
        kernel: Callable[[list[Tensor]], Array],
        operands: Sequence[Elements],
        broadcast: Sequence[int],
    ) -> None:
        self._kernel = kernel
        self._operands: list[Tensor | Elements] = list(operands)
        for index, operand in enumerate(operands):
            if index not in broadcast or operand.splat_bytes:
                self._operands[index] = to_tensor(operand, (1,) * len(shape) if index in broadcast else None)
        super().__init__(shape, width, [data_of(x) for x in self._operands if isinstance(x, Elements)])
        for source in self.sources:
            if isinstance(source, Recipe) and prod(source.shape) == prod(shape):
                self.grain = max(self.grain, source.grain // source.width * width)

    def compute(self, box: Box) -> Array:
        lengths = tuple([length for _, length in box])
        bits = self._kernel([x if isinstance(x, Tensor) else _part(x, box, lengths) for x in self._operands])
        return bits if bits.shape == lengths else np.broadcast_to(bits, lengths)


def _part(elements: Elements, box: Box, result: Shape) -> Tensor:
    """What of an operand a box of the result needs. Broadcast or not, that is one run of its elements."""
    shape = shape_of(elements.type)
    first, lengths = 0, []
    for size, (index, length) in zip(shape, box[len(box) - len(shape) :]):
        first = first * size + (index if size > 1 else 0)
        lengths.append(length if size > 1 else 1)
    bits = read_bits(elements, first, first + prod(lengths))
    if 1 < bits.size == lengths[-1] <= _FEW < prod(result):  # NumPy would start a loop for each short row
        return Tensor(np.tile(bits, prod(result[:-1])).reshape(result), elements.format)
    return Tensor(bits.reshape(lengths), elements.format)


class Strided(Recipe):
    """A transpose, slice or reversal of other data. Hex in the input is rearranged as it is, without decoding.

    `offset` and `strides` count elements of the source.
    """

    def __init__(self, shape: Shape, width: int, source: Data, offset: int, strides: Shape, is_one_run: bool) -> None:
        super().__init__(shape, width, [source])
        self._source, self._offset, self._strides, self._is_one_run = source, offset, strides, is_one_run
        self.is_text = source.is_text and source.size <= _KEPT_AS_DIGITS
        steps = [abs(stride) for size, stride in zip(shape, strides) if size > 1]
        self._keeps_order = steps == sorted(steps, reverse=True)  # so no two blocks need the same part of the source
        self._loaded: dict[bool, Buffer] = {}
        self._lock = Lock()
        # A block should use up the cache lines that it fetches, so it spans enough of the source's innermost axis.
        innermost = min(range(len(shape)), key=lambda axis: (shape[axis] == 1, abs(strides[axis])))
        run = prod(shape[innermost + 1 :]) * min(shape[innermost] * width, _CACHE_LINE // width * width)
        self.grain = max(self.grain, run) if run <= 32 * BLOCK else self.grain

    @staticmethod
    def following(view: Callable[[Array], Array], source: Data, shape: Shape, width: int) -> Strided:
        """Learns offset and strides by applying `view` to an array whose memory is never touched.

        A view of a view reads the first one's source, so a chain of them costs no more than one.
        """
        offset, strides = 0, None
        if isinstance(source, Strided) and (source.shape == shape or source._is_one_run):
            offset, strides = source._offset, source._strides if source.shape == shape else None
            source = source._source
        blank = np.empty(source.size // width, np.uint8)
        seen = view(np.ndarray(shape, np.uint8, blank, offset, strides))
        offset = seen.__array_interface__["data"][0] - blank.__array_interface__["data"][0]
        return Strided(seen.shape, width, source, offset, seen.strides, seen.flags.c_contiguous)

    def compute(self, box: Box, as_digits: bool = False) -> Array:
        width = self.width * (2 if as_digits else 1)
        dtype = raw_dtype(width)
        lengths = [length for _, length in box]
        first = self._offset + sum([index * stride for (index, _), stride in zip(box, self._strides)])
        reaches = [(length - 1) * stride for length, stride in zip(lengths, self._strides)]
        low = first + sum([reach for reach in reaches if reach < 0])
        high = low + sum(map(abs, reaches))
        is_close = high - low < 4 * prod(lengths) or (self._keeps_order and (high - low) * width < 4 * BLOCK)
        if is_close and as_digits not in self._loaded:
            raw = self._fetch(low, high + 1, as_digits)
        elif prod(lengths) <= _FEW:
            places = first + np.dot(self._strides, np.indices(lengths).reshape(len(lengths), -1))
            return np.frombuffer(b"".join([self._fetch(at, at + 1, as_digits) for at in places.tolist()]), dtype)
        elif self._keeps_order:
            return np.concatenate([self.compute(half, as_digits).reshape(-1) for half in _halves(box)])
        else:
            raw, low = self._load(as_digits), 0
        view = np.ndarray(lengths, dtype, raw, (first - low) * width, [stride * width for stride in self._strides])
        return view.copy("K") if high - low > 4 * view.size else view  # first gather it, in the source's own order

    def read(self, start: int, stop: int) -> Buffer:
        skipped = self._offset * self.width
        return self._source.read(skipped + start, skipped + stop) if self._is_one_run else super().read(start, stop)

    def digits(self, start: int, stop: int) -> Buffer:
        if not self.is_text:
            return super().digits(start, stop)
        return self._assemble(lambda box: self.compute(box, as_digits=True), start, stop)

    def release(self) -> None:
        self._loaded = {}
        super().release()

    def _fetch(self, start: int, stop: int, as_digits: bool) -> Buffer:
        return (self._source.digits if as_digits else self._source.read)(start * self.width, stop * self.width)

    def _load(self, as_digits: bool) -> Buffer:
        with self._lock:
            loaded = self._loaded
            if as_digits not in loaded:
                loaded[as_digits] = load(self._source, as_digits)
            return loaded[as_digits]
