"""Integer and float formats, and single numbers in them. Needs no NumPy, so text without data starts quickly."""

from __future__ import annotations

import math
from typing import Literal

Number = int | float


class Format:
    """How one element is stored: `bits` wide, in the low end of `size` little-endian bytes."""

    lowest: Number  # finite
    highest: Number

    def __init__(self, name: str, bits: int) -> None:
        self.name = name
        self.bits = bits
        self.size = (bits + 7) // 8
        self.mask = (1 << bits) - 1

    def __repr__(self) -> str:
        return self.name

    def decode(self, pattern: int) -> Number:
        raise NotImplementedError

    def encode(self, number: Number) -> int:
        raise NotImplementedError

    def convert(self, number: Number) -> Number:
        """What a number becomes when it is stored: a float is rounded, and an integer wraps around."""
        return self.decode(self.encode(number))

    def saturate(self, number: Number) -> Number:
        return min(max(number, self.lowest), self.highest)

    def holds_all_of(self, other: Format) -> bool:
        """Whether every value of `other` is a value of this format."""
        raise NotImplementedError


class IntFormat(Format):
    lowest: int
    highest: int

    def __init__(self, bits: int, signed: bool) -> None:
        super().__init__(f"{'i' if signed or bits == 1 else 'ui'}{bits}", bits)
        self.signed = signed
        self.lowest = -(1 << bits >> 1) if signed else 0
        self.highest = self.lowest + self.mask

    def decode(self, pattern: int) -> int:
        return ((pattern - self.lowest) & self.mask) + self.lowest

    def encode(self, number: Number) -> int:
        """The bits of a number, which wraps around if it is out of range."""
        return int(number) & self.mask

    def holds_all_of(self, other: Format) -> bool:
        return isinstance(other, IntFormat) and self.lowest <= other.lowest and other.highest <= self.highest


_INTEGERS: dict[tuple[int, bool], IntFormat] = {}


def int_format(bits: int, signed: bool = True) -> IntFormat:
    """The format of that width and sign: the same object on every call. One bit is a boolean, never signed."""
    if bits == 1:
        return BOOL
    return _INTEGERS.get((bits, signed)) or _INTEGERS.setdefault((bits, signed), IntFormat(bits, signed))


class FloatFormat(Format):
    """A binary floating-point format. `specials` says which bit patterns are not numbers.

    "ieee": the top exponent holds infinity and NaNs. "nan": all ones is NaN. "nan_zero": minus zero is NaN.
    "finite": none.
    """

    def __init__(
        self,
        name: str,
        exponent_bits: int,
        fraction_bits: int,
        specials: Literal["ieee", "nan", "nan_zero", "finite"] = "ieee",
        bias: int | None = None,
        signed: bool = True,
    ) -> None:
        super().__init__(name, signed + exponent_bits + fraction_bits)
        self.exponent_bits, self.fraction_bits = exponent_bits, fraction_bits
        self.specials, self.signed = specials, signed
        self.bias = (1 << exponent_bits - 1) - 1 if bias is None else bias
        ones = (1 << exponent_bits + fraction_bits) - 1
        self.sign_bit = ones + 1 if signed else 0
        self.infinity = ones >> fraction_bits << fraction_bits if specials == "ieee" else None
        self.nan = {"nan": ones, "nan_zero": self.sign_bit, "finite": None}.get(specials)
        self._top = ones - (specials == "nan")  # the pattern of the largest finite value
        if self.infinity is not None:
            self.nan, self._top = self.infinity | 1 << fraction_bits - 1, self.infinity - 1
        self._first_normal = 1 if fraction_bits else 0  # without a fraction there are no subnormals, and no zero
        self.smallest_normal = 2.0 ** (self._first_normal - self.bias)
        self.highest = self.decode(self._top)
        self.lowest = -self.highest if signed else self.decode(0)

    def decode(self, pattern: int) -> float:
        sign = -1.0 if pattern & self.sign_bit else 1.0
        magnitude = pattern & self.mask & ~self.sign_bit
        if magnitude == self.infinity:
            return sign * math.inf
        if magnitude > self._top or pattern & self.mask == self.nan:
            return math.copysign(math.nan, sign)
        exponent = max(magnitude >> self.fraction_bits, self._first_normal)
        significand = magnitude - (exponent - 1 << self.fraction_bits)
        return sign * math.ldexp(significand, exponent - self.bias - self.fraction_bits)

    def encode(self, number: Number) -> int:
        """Rounds to nearest, ties to even. Overflow gives infinity, else NaN, else the largest value."""
        sign = self.sign_bit if math.copysign(1, number) < 0 else 0
        if math.isnan(number):
            return sign | (self.nan or 0)
        magnitude = self._round(abs(number)) if math.isfinite(number) else self._top + 1
        if magnitude > self._top:
            return sign | (self.infinity or self.nan or self._top)
        return sign | magnitude if magnitude or self.specials != "nan_zero" else 0

    def holds_all_of(self, other: Format) -> bool:
        if self.specials != "ieee":
            return other is self
        if isinstance(other, FloatFormat):
            inside = other.highest <= self.highest and other.bias <= self.bias
            return inside and other.signed and other.fraction_bits <= self.fraction_bits
        return isinstance(other, IntFormat) and other.bits - other.signed <= self.fraction_bits + 1

    def _round(self, number: Number) -> int:
        if not number:
            return 0
        exponent = max(math.frexp(number)[1] - 1 + self.bias, self._first_normal)
        significand = round(math.ldexp(number, self.bias + self.fraction_bits - exponent))
        return max((exponent - 1 << self.fraction_bits) + significand, 0)


BOOL = IntFormat(1, signed=False)
MXINT8 = IntFormat(8, signed=True)  # TOSA's block-scaled integer, whose unit is 1/64
MXINT8.name = "mxint8"

FLOATS = {
    format.name: format
    for format in (
        FloatFormat("f64", 11, 52),
        FloatFormat("f32", 8, 23),
        FloatFormat("tf32", 8, 10),
        FloatFormat("f16", 5, 10),
        FloatFormat("bf16", 8, 7),
        FloatFormat("f8E5M2", 5, 2),
        FloatFormat("f8E4M3", 4, 3),
        FloatFormat("f8E3M4", 3, 4),
        FloatFormat("f8E4M3FN", 4, 3, "nan"),
        FloatFormat("f8E5M2FNUZ", 5, 2, "nan_zero", bias=16),
        FloatFormat("f8E4M3FNUZ", 4, 3, "nan_zero", bias=8),
        FloatFormat("f8E4M3B11FNUZ", 4, 3, "nan_zero", bias=11),
        FloatFormat("f8E8M0FNU", 8, 0, "nan", signed=False),
        FloatFormat("f8E5M3FNU", 5, 3, "nan", signed=False),
        FloatFormat("f6E2M3FN", 2, 3, "finite"),
        FloatFormat("f6E3M2FN", 3, 2, "finite"),
        FloatFormat("f4E2M1FN", 2, 1, "finite"),
    )
}
