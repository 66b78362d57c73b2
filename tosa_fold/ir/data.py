"""Bytes whose size is known without touching them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tosa_fold.numerics import hexadecimal
from tosa_fold.numerics.formats import Format

Buffer = bytes | memoryview
BLOCK = 1 << 18  # bytes handled at a time, so that a block and its temporaries stay in the processor's cache


class Data:
    """`size` bytes that can be read a range at a time, from any thread."""

    size: int
    grain = 1  # reading is cheapest from one multiple of this to another
    is_text = False  # whether it is held as hex, so that `digits` is cheaper than `read`
    steps = 0  # how many kernels reading it runs

    def read(self, start: int, stop: int) -> Buffer:
        raise NotImplementedError

    def digits(self, start: int, stop: int) -> Buffer:
        """The same range of bytes as upper-case hex."""
        return hexadecimal.encode(self.read(start, stop))

    def release(self) -> None:
        """Give back the memory that reading took."""

    def ranges(self) -> Iterator[tuple[int, int]]:
        step = max(BLOCK // self.grain, 1) * self.grain
        return ((start, min(start + step, self.size)) for start in range(0, self.size, step))

    def repeats(self, element: bytes) -> bool:
        """Whether this is one element over and over. Most data that is not shows it at once."""
        start, step = 0, 8 * len(element)
        while start < self.size:
            stop = min(start + step, self.size)
            if bytes(self.read(start, stop)) != element * ((stop - start) // len(element)):
                return False
            start, step = stop, min(64 * step, len(element) << 16)
        return True

    def whole(self) -> bytes:
        return bytes(self.read(0, self.size))

    def digest(self) -> bytes:
        """SHA-256, read a block at a time."""
        import hashlib

        digest = hashlib.sha256()
        for start, stop in self.ranges():
            digest.update(self.read(start, stop))
        self.release()
        return digest.digest()


class Bytes(Data):
    """Data in memory."""

    def __init__(self, content: Buffer) -> None:
        self.content = memoryview(content)
        self.size = len(content)

    def read(self, start: int, stop: int) -> Buffer:
        return self.content[start:stop]


class Repeated(Data):
    """One element over and over."""

    def __init__(self, element: bytes, size: int) -> None:
        self.element, self.size = element, size

    def read(self, start: int, stop: int) -> Buffer:
        skipped, size = start % len(self.element), stop - start
        return memoryview(self.element * (size // len(self.element) + 2))[skipped : skipped + size]

    def repeats(self, element: bytes) -> bool:
        return element == self.element


class Tail(Data):
    """Other data, less its first bytes."""

    def __init__(self, data: Data, skipped: int) -> None:
        self.data, self.skipped = data, skipped
        self.size = data.size - skipped
        self.is_text = data.is_text

    def read(self, start: int, stop: int) -> Buffer:
        return self.data.read(start + self.skipped, stop + self.skipped)

    def digits(self, start: int, stop: int) -> Buffer:
        return self.data.digits(start + self.skipped, stop + self.skipped)


def load(data: Data, as_digits: bool = False) -> Buffer:
    """All of the data, read a block at a time."""
    read, width = (data.digits, 2) if as_digits else (data.read, 1)
    if data.size <= BLOCK or isinstance(data, Bytes):
        return read(0, data.size)
    import numpy as np

    loaded = np.empty(width * data.size, np.uint8)
    for start, stop in data.ranges():
        loaded[width * start : width * stop] = np.frombuffer(read(start, stop), np.uint8)
    data.release()
    return loaded.data


def pack_patterns(patterns: Iterable[int], format: Format) -> Data:
    """The stored form of elements that are given as bit patterns."""
    return Bytes(b"".join([pattern.to_bytes(format.size, "little") for pattern in patterns]))


def unpack_patterns(raw: bytes, format: Format) -> tuple[int, ...]:
    """The bit pattern of each stored element, without its unused bits."""
    size, mask = format.size, format.mask
    return tuple([int.from_bytes(raw[at : at + size], "little") & mask for at in range(0, len(raw), size)])


def unpack_bits(packed: Data, count: int) -> Data:
    """A byte for each of `count` booleans that were stored eight to a byte, lowest bit first."""
    import numpy as np

    return Bytes(np.unpackbits(np.frombuffer(packed.whole(), np.uint8), count=count, bitorder="little").data)


def pack_bits(booleans: Data) -> Data:
    import numpy as np

    return Bytes(np.packbits(np.frombuffer(booleans.whole(), np.uint8), bitorder="little").data)
