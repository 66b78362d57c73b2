"""Hex data of i1, which has eight elements to a byte up to LLVM 22 and one from then on."""

from __future__ import annotations

from functools import cached_property

from tosa_fold.ir.data import Buffer, Bytes, Data, unpack_bits
from tosa_fold.versions import Evidence, Version

_TRUTH = bytes([0, *[1] * 255])


class HexBooleans(Data):
    """Booleans that are decoded on first use, when their digits have been checked and the version is known."""

    def __init__(self, stored: Data, count: int, evidence: Evidence) -> None:
        self._stored, self.size, self._evidence = stored, count, evidence

    @cached_property
    def _bytes(self) -> Data:
        stored = self._stored
        if stored.size == 1:
            byte = stored.whole()[0]
            packed = self._evidence.packs_booleans
            return Bytes(bytes([byte >> index & 1 if packed else 1 for index in range(self.size)]))
        return stored if stored.size == self.size else unpack_bits(stored, self.size)

    def read(self, start: int, stop: int) -> Buffer:
        return bytes(self._bytes.read(start, stop)).translate(_TRUTH)

    def release(self) -> None:
        self._stored.release()


def booleans(stored: Data, count: int, evidence: Evidence) -> Data | None:
    """A byte for each element, or one for a splat. None if the length suits no version."""
    if stored.size == 1:
        byte = stored.whole()[0]
        if byte not in (0, 0xFF) and count > 8:
            evidence.since(Version.LLVM24_ATTRDICT)
        elif byte not in (0, 0xFF) and count:
            return HexBooleans(stored, count, evidence)
        return Bytes(_TRUTH[byte : byte + 1])
    if stored.size not in (count, (count + 7) // 8):
        return None
    if stored.size < count:
        evidence.until(Version.LLVM22)
    elif count:
        evidence.since(Version.LLVM24_ATTRDICT)
    return HexBooleans(stored, count, evidence)
