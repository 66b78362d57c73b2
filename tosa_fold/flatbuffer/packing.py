"""A tensor's data as the format holds it: every element, and those of 4 or 6 bits without gaps, lowest bit first."""

from __future__ import annotations

from tosa_fold.ir.data import Buffer, Data, Repeated
from tosa_fold.numerics.formats import BOOL, Format

_TRUTH = bytes([0] + [1] * 255)


def packed_size(count: int, format: Format) -> int:
    return count if format is BOOL else (count * format.bits + 7) // 8


def unpacked(data: Data, count: int, format: Format) -> Data:
    """`count` elements in whole bytes, from data that holds at least so many."""
    if format is BOOL:
        return _Booleans(data, count)
    return _Respaced(data, count, format.bits, 8) if format.bits < 8 else _Head(data, count * format.size)


def packed(data: Data, count: int, format: Format) -> Data:
    """The format's form of `count` elements. `data` has them all, or the one of a splat."""
    if data.size != count * format.size:
        data = Repeated(data.whole(), count * data.size)
    return _Respaced(data, count, 8, format.bits) if 1 < format.bits < 8 else data


class _Head(Data):
    """Other data, less the padding at its end."""

    def __init__(self, data: Data, size: int) -> None:
        self._data, self.size = data, size

    def read(self, start: int, stop: int) -> Buffer:
        return self._data.read(start, stop)


class _Booleans(_Head):
    def read(self, start: int, stop: int) -> Buffer:
        return bytes(super().read(start, stop)).translate(_TRUTH)


class _Respaced(Data):
    """Elements that are `old` bits apart in other data, `new` bits apart. Eight of them fill whole bytes in both."""

    def __init__(self, data: Data, count: int, old: int, new: int) -> None:
        self._data, self._count, self._old, self._new = data, count, old, new
        self.size = (count * new + 7) // 8

    def read(self, start: int, stop: int) -> Buffer:
        import numpy as np

        old, new = self._old, self._new
        first, last = start // new * 8, min((stop + new - 1) // new * 8, self._count)
        raw = np.frombuffer(self._data.read(first * old // 8, (last * old + 7) // 8), np.uint8)
        bits = np.unpackbits(raw, count=(last - first) * old, bitorder="little").reshape(-1, old)
        spaced = np.pad(bits[:, :new], [(0, 0), (0, max(new - old, 0))])
        return np.packbits(spaced, bitorder="little")[start % new :][: stop - start].data

    def release(self) -> None:
        self._data.release()
