"""Reads the format's numbers and lists from a range of the input, and never past its end."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from tosa_fold.bytecode.format import ALIGNED, PADDING
from tosa_fold.errors import FoldError
from tosa_fold.files.input import Input, InputRange
from tosa_fold.ir.data import Bytes, Data

Item = TypeVar("Item")
_WINDOW = 1 << 12  # bytes that are read at a time; longer data stays in the input


class Cursor:
    """A position in the bytes from `start` to `stop`. `what` names them in errors, as in "the string section"."""

    __slots__ = ("_base", "_index", "_window", "input", "stop", "what")

    def __init__(self, input: Input, start: int, stop: int, what: str) -> None:
        self.input, self.stop, self.what = input, stop, what
        self._window, self._base, self._index = b"", start, 0

    @property
    def offset(self) -> int:
        return self._base + self._index

    @property
    def left(self) -> int:
        return self.stop - self._base - self._index

    def error(self, message: str) -> FoldError:
        """An error about the byte that was read last."""
        return FoldError(message, max(self.offset - 1, 0))

    def check_at_end(self) -> None:
        if self.left:
            raise FoldError(f"unexpected bytes at the end of {self.what}", self.offset)

    def skip(self, size: int) -> int:
        """Returns where the skipped bytes start."""
        start = self._base + self._index
        if size > self.stop - start:
            raise FoldError(f"{self.what} is cut short: it has {self.left} of the next {size} bytes", start)
        self._index += size
        return start

    def take(self, size: int) -> bytes:
        start = self.skip(size)
        if self._index > len(self._window):
            self._window = self.input.read(start, min(start + max(size, _WINDOW), self.stop))
            self._base, self._index = start, size
        return self._window[self._index - size : self._index]

    def byte(self) -> int:
        index = self._index
        if index >= len(self._window):
            return self.take(1)[0]
        self._index = index + 1
        return self._window[index]

    def number(self) -> int:
        """A varint: the trailing zero bits of its first byte count the bytes that follow."""
        first = self.byte()
        if first & 1:
            return first >> 1
        if first & 2:
            return first >> 2 | self.byte() << 6
        size = (first & -first).bit_length() or 9
        return first >> size | int.from_bytes(self.take(size - 1), "little") << max(8 - size, 0)

    def signed(self) -> int:
        zigzag = self.number()
        return zigzag >> 1 ^ -(zigzag & 1)

    def flagged(self) -> tuple[int, int]:
        """A number whose lowest bit is a flag."""
        return divmod(self.number(), 2)

    def check_count(self, count: int) -> int:
        """Every item takes a byte at least, so a count that passes is no larger than the input."""
        if count > self.left:
            raise self.error(f"{self.what} has {self.left} bytes left, too few for the {count} items that it announces")
        return count

    def count(self) -> int:
        return self.check_count(self.number())

    def listed(self, read: Callable[[Cursor], Item]) -> list[Item]:
        return [read(self) for _ in range(self.count())]

    def pick(self, table: Sequence[Item], what: str, index: int | None = None) -> Item:
        """The item of a table that the next number names, or that `index` does."""
        if index is None:
            index = self.number()
        if index >= len(table):
            raise self.error(f"invalid {what} index {index}: there are {len(table)}")
        return table[index]

    def part(self, size: int, what: str) -> Cursor:
        if size > self.left:
            raise FoldError(f"{self.what} is cut short: it has {self.left} of the {size} bytes of {what}", self.offset)
        start = self.skip(size)
        return Cursor(self.input, start, start + size, what)

    def data(self, size: int) -> Data:
        return Bytes(self.take(size)) if size <= _WINDOW else InputRange(self.input, self.skip(size), size)

    def alignment(self) -> int:
        alignment = self.number() or 1  # an empty blob has none
        if alignment.bit_count() != 1 or alignment >> 32:
            raise self.error(f"expected an alignment that is a power of two, but got {alignment}")
        return alignment

    def align(self, alignment: int) -> None:
        if self.take(-self.offset % alignment).strip(PADDING):
            raise self.error("expected padding (0xCB) up to the aligned data")

    def section(self, names: dict[int, str]) -> tuple[int, Cursor]:
        """The id and the content of the next section, which has to be one of those named."""
        is_aligned, id = divmod(self.byte(), ALIGNED)
        if id not in names:
            raise self.error(f"unexpected section with the id {id}")
        size = self.number()
        if is_aligned:
            self.align(self.alignment())
        return id, self.part(size, names[id])
