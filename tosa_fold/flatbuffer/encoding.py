"""Builds a flatbuffer whose weights are not in memory: they follow its tables, and are read as they are written."""

from __future__ import annotations

import struct
from collections.abc import Hashable, Sequence

from flatbuffers import Builder  # type: ignore[import-untyped]

from tosa_fold.files.input import FLATBUFFER_MAGIC
from tosa_fold.flatbuffer.schema import BOOL, BYTE, INT, OFFSET, UINT, ULONG, Layout
from tosa_fold.ir.data import Data
from tosa_fold.ir.strings import to_bytes

LARGEST = (1 << 31) - 1  # bytes that offsets can span
_ALIGNMENT = 8
_PREPEND = {
    BOOL: Builder.PrependBool, BYTE: Builder.PrependUint8, INT: Builder.PrependInt32, UINT: Builder.PrependUint32,
    ULONG: Builder.PrependUint64, OFFSET: Builder.PrependUOffsetTRelative,
}  # fmt: skip


class Encoder:
    """Each method gives the offset of what it adds. Equal tables, strings and lists of numbers are added once.

    The library builds from the end of its buffer, and counts offsets from there. So a weight has a negative one.
    With `weights_start`, tensors give their data's place in the file instead, as they have to beyond `LARGEST`.
    """

    def __init__(self, weights_start: int | None) -> None:
        self._builder = Builder(1 << 16)
        self._known: dict[Hashable, int] = {}
        self._weights: list[bytes | Data] = []
        self._weights_start = weights_start
        self.weights_size = 0

    def table(self, layout: Layout, **fields: int) -> int:
        key = id(layout), *fields.items()
        if key not in self._known:
            builder = self._builder
            builder.StartObject(len(layout))
            for name, value in fields.items():
                slot, holds = layout[name]
                _PREPEND[holds](builder, value)
                builder.Slot(slot)
            self._known[key] = builder.EndObject()
        return self._known[key]

    def string(self, text: str) -> int:
        return self._known.get(text) or self._known.setdefault(text, self._builder.CreateString(to_bytes(text)))

    def strings(self, texts: Sequence[str]) -> int:
        return self.vector([self.string(text) for text in texts])

    def ints(self, numbers: Sequence[int]) -> int:
        key = tuple(numbers)
        return self._known.get(key) or self._known.setdefault(key, self.vector(numbers, INT))

    def vector(self, items: Sequence[int], holds: str = OFFSET) -> int:
        self._builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            _PREPEND[holds](self._builder, item)
        offset: int = self._builder.EndVector()
        return offset

    def byte_vector(self, content: bytes) -> int:
        self._builder.Prep(_ALIGNMENT, len(content))
        offset: int = self._builder.CreateByteVector(content)
        return offset

    def weight(self, data: Data, prefix: str = "") -> dict[str, int]:
        """The fields of a tensor that say where its data is."""
        start = self.weights_size + _ALIGNMENT
        padding = bytes(-data.size % _ALIGNMENT)
        self._weights += struct.pack("<4xI", min(data.size, LARGEST)), data, padding
        self.weights_size = start + data.size + len(padding)
        if self._weights_start is None and start <= LARGEST:
            return {f"{prefix}data": 4 - start}
        return {f"{prefix}offset": (self._weights_start or 0) + start, f"{prefix}size": data.size}

    def finish(self, root: int) -> tuple[bytes, list[bytes | Data]]:
        """The tables, and the weights that follow them."""
        self._builder.Prep(_ALIGNMENT, 0)  # so that the size of the whole is a multiple of it too
        self._builder.Finish(root, FLATBUFFER_MAGIC)
        return bytes(self._builder.Output()), self._weights
