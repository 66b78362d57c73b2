"""Bytes to and from hex digits. Long runs go through NumPy, which is quicker and lets other threads work."""

from __future__ import annotations

import binascii

Buffer = bytes | memoryview
_LONG = 1 << 13  # bytes; below this NumPy's calls cost more than they save


def encode(raw: Buffer) -> Buffer:
    """The upper-case hex digits of some bytes."""
    if len(raw) < _LONG:
        return binascii.hexlify(raw).upper()
    import numpy as np

    pairs = np.multiply(np.frombuffer(raw, np.uint8), 0x1001, dtype="<u2")
    pairs >>= 4  # the high half of each byte now stands first, and the low half second
    digits = pairs.view(np.uint8)
    offsets = (digits > 9).view(np.uint8)
    offsets *= ord("A") - ord("9") - 1
    offsets += ord("0")
    digits += offsets
    return digits.data


def decode(digits: Buffer) -> Buffer:
    """The bytes of digits that are known to be hex, in either case."""
    if len(digits) < 2 * _LONG:
        return binascii.unhexlify(digits)
    import numpy as np

    pairs = np.frombuffer(digits, "<u2")
    halves = pairs >> 6
    halves &= 0x0101  # one for each letter
    halves *= 9
    halves += pairs & 0x0F0F
    halves *= 0x1001
    halves >>= 8
    return memoryview(halves.astype(np.uint8))


def canonical_pages(text: Buffer, size: int) -> bytes:
    """For each `size` bytes of the text, 1 if they are all upper-case hex digits, else 0."""
    import numpy as np

    codes = np.frombuffer(text, np.uint8).reshape(-1, size)
    past_nine = (codes - (ord("9") + 1)).min(1)  # digits wrap around to large numbers
    return bytes((codes.min(1) >= ord("0")) & (codes.max(1) <= ord("F")) & (past_nine >= ord("A") - ord("9") - 1))
