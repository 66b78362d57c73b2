"""Families of element types, by which a kernel says what it takes."""

from __future__ import annotations

from tosa_fold.numerics.formats import BOOL, MXINT8, FloatFormat, Format

# Integers are signed or unsigned, of 2 to 64 bits.
BOOLS, INTEGERS, FLOATS, BLOCK_SCALED = ("i1",), ("integers",), ("floats",), ("block-scaled",)
NUMBERS = INTEGERS + FLOATS
MX_ELEMENTS = (*FLOATS, "mxint8")
ANY = BOOLS + INTEGERS + MX_ELEMENTS + BLOCK_SCALED


def family(format: Format) -> str:
    if format is BOOL or format is MXINT8:
        return format.name
    return "floats" if isinstance(format, FloatFormat) else "integers"
