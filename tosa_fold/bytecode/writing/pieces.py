"""The parts that the output is made of: varints, numbered tables, and runs of bytes with weights between them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from tosa_fold.bytecode.format import ALIGNED, PADDING
from tosa_fold.ir.data import Data

Key = TypeVar("Key", bound=Hashable)


def varint(number: int) -> bytes:
    """The trailing zero bits of the first byte count the bytes that follow."""
    size = (number.bit_length() + 6) // 7 or 1
    if size > 8:
        return b"\0" + number.to_bytes(8, "little")
    return ((2 * number + 1) << size - 1).to_bytes(size, "little")


def varints(*numbers: int) -> bytes:
    return b"".join(map(varint, numbers))


def counted(numbers: Sequence[int]) -> bytes:
    return varints(len(numbers), *numbers)


class Table(dict[Key, int]):
    """Numbers its keys in the order in which they are first asked for."""

    def __missing__(self, key: Key) -> int:
        self[key] = index = len(self)
        return index


class Pieces:
    """Bytes, and data that is read only when the output is written. `alignment` is what the start has to have."""

    def __init__(self, parts: Iterable[bytes | Data] = ()) -> None:
        self.parts: list[bytes | Data] = []
        self.size, self.alignment = 0, 1
        self.add(*parts)

    def add(self, *parts: bytes | Data) -> None:
        self.parts += parts
        self.size += sum([len(part) if isinstance(part, bytes) else part.size for part in parts])

    def align(self, alignment: int) -> None:
        self.add(PADDING * (-self.size % alignment))
        self.alignment = max(self.alignment, alignment)

    def add_section(self, id: int, content: Pieces) -> None:
        is_aligned = content.alignment > 1
        self.add(bytes([id + ALIGNED * is_aligned]), varint(content.size))
        if is_aligned:
            self.add(varint(content.alignment))
            self.align(content.alignment)
        self.add(*content.parts)
