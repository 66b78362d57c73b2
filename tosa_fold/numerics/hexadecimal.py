"""Bytes to and from hex digits."""

from __future__ import annotations

import binascii


def encode(raw: bytes | memoryview) -> bytes | memoryview:
    return binascii.hexlify(raw).upper()
