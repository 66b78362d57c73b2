"""The tables of a flatbuffer that may be damaged.

The `flatbuffers` library reads only from memory, and checks no bounds. This reads from the input, a page at a time.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.input import Input, InputRange
from tosa_fold.flatbuffer.schema import Layout
from tosa_fold.ir.data import Data
from tosa_fold.ir.strings import from_bytes
from tosa_fold.syntax.limits import RANK

_LONGEST_STRING = 1 << 26
_PAGE = 1 << 10  # bytes; each is read with the next, into which its last numbers may reach
_SLOTS = 16  # no table that we know has more
_FREE_REPEATS, _REPEATS_OF_EACH = 1 << 14, 4


@cache
def _struct(letters: str) -> struct.Struct:
    return struct.Struct("<" + letters)


class File:
    """The input, and how much more of it may be read: offsets can name the same bytes any number of times."""

    def __init__(self, input: Input) -> None:
        self.input = input
        self._bytes_left, self._repeats_left = 2 * input.size, _FREE_REPEATS
        self._page = lru_cache(64)(lambda number: input.read(number * _PAGE, min((number + 2) * _PAGE, input.size)))
        self._visited: set[int] = set()
        self._strings: dict[int, str] = {}
        self._vtables: dict[int, tuple[int, ...]] = {}

    def spend(self, position: int, size: int = 0) -> None:
        """Counts a visit to a place, and the bytes from there that are kept in memory."""
        self._repeats_left += -1 if position in self._visited else _REPEATS_OF_EACH
        self._bytes_left -= size
        self._visited.add(position)
        if self._bytes_left < 0 or self._repeats_left < 0:
            raise FoldError("the flatbuffer refers to the same parts over and over", position)

    def check_inside(self, start: int, size: int, origin: int) -> None:
        """`origin` is where the file says that there are such bytes."""
        if start < 0 or start + size > self.input.size:
            fault = f"it has {self.input.size} bytes, but refers to byte {start if start < 0 else start + size - 1}"
            raise FoldError(f"the flatbuffer is damaged or cut short: {fault}", min(origin, self.input.size))

    def unpack(self, letters: str, start: int, origin: int) -> tuple[Any, ...]:
        layout = _struct(letters)
        self.check_inside(start, layout.size, origin)
        return layout.unpack_from(self._page(start // _PAGE), start % _PAGE)

    def follow(self, position: int) -> int:
        """Where the offset at `position` leads. Whatever it leads to starts with four bytes."""
        target: int = position + self.unpack("I", position, position)[0]
        self.check_inside(target, 4, position)
        if target == position or target % 4:
            raise FoldError(
                f"the flatbuffer is damaged: an offset leads to {target}, where nothing can start", position
            )
        return target

    def items(self, vector: int, width: int, most: int = 1 << 32) -> range:
        """Where the items of a vector are."""
        (count,) = self.unpack("I", vector, vector)
        self.check_inside(vector + 4, count * width, vector)
        if count > most:
            raise FoldError(f"the flatbuffer is damaged: a list has {count} items, where {most} are the most", vector)
        return range(vector + 4, vector + 4 + count * width, width)

    def string(self, position: int) -> str:
        if position not in self._strings:
            span = self.items(position, 1, _LONGEST_STRING)
            self.spend(position, len(span))
            self._strings[position] = from_bytes(self.input.read(span.start, span.stop))
        return self._strings[position]

    def slots(self, table: int) -> tuple[int, ...]:
        """Where in a table each of its fields is, or 0 for one that it lacks."""
        vtable = table - self.unpack("i", table, table)[0]
        if vtable not in self._vtables:
            (size,) = self.unpack("H", vtable, table)
            if size < 4 or size % 2:
                raise FoldError("the flatbuffer is damaged: this is not a table", table)
            self._vtables[vtable] = self.unpack(f"{min(size // 2 - 2, _SLOTS)}H", vtable + 4, table) + (0,) * _SLOTS
        return self._vtables[vtable]


class Table:
    """One table. A field that it lacks reads as zero or as empty."""

    __slots__ = ("_file", "_layout", "_slots", "position")

    def __init__(self, file: File, position: int, layout: Layout) -> None:
        self._file, self._layout, self.position = file, layout, position
        self._slots = file.slots(position)

    def number(self, name: str, default: int = 0) -> int:
        slot, letter = self._layout[name]
        at = self._slots[slot]
        return self._file.unpack(letter, self.position + at, self.position)[0] if at else default

    def _target(self, name: str) -> int:
        at = self._slots[self._layout[name][0]]
        return at and self._file.follow(self.position + at)

    def _targets(self, name: str) -> Iterator[int]:
        vector = self._target(name)
        for position in self._file.items(vector, 4) if vector else ():
            self._file.spend(position)
            yield self._file.follow(position)

    def string(self, name: str) -> str:
        target = self._target(name)
        return self._file.string(target) if target else ""

    def strings(self, name: str) -> list[str]:
        return [self._file.string(target) for target in self._targets(name)]

    def table(self, name: str, layout: Layout) -> Table | None:
        target = self._target(name)
        return Table(self._file, target, layout) if target else None

    def tables(self, name: str, layout: Layout) -> Iterator[Table]:
        return (Table(self._file, target, layout) for target in self._targets(name))

    def ints(self, name: str) -> tuple[int, ...]:
        vector = self._target(name)
        count = vector and len(self._file.items(vector, 4, RANK))
        return self._file.unpack(f"{count}i", vector + 4, vector)

    def data(self, name: str) -> Data:
        """A vector of bytes, which stay in the input. Those of a tensor may lie behind the flatbuffer instead."""
        outside, size = name.replace("data", "offset"), name.replace("data", "size")
        if outside != name and outside in self._layout and (start := self.number(outside)) > 1:
            self._file.check_inside(start, self.number(size), self.position)
            return InputRange(self._file.input, start, self.number(size))
        vector = self._target(name)
        return InputRange(self._file.input, vector + 4, vector and len(self._file.items(vector, 1)))
