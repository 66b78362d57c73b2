"""Single numbers: from a literal to bits, and from bits to MLIR's text."""

from __future__ import annotations

import math
from collections.abc import Callable

from tosa_fold.errors import FoldError
from tosa_fold.ir.types import FloatType, IntegerType, Type
from tosa_fold.numerics.formats import BOOL, FLOATS, FloatFormat, IntFormat
from tosa_fold.syntax import limits

_F64 = FLOATS["f64"]
_WIDE_PRECISIONS = {80: 64, 128: 113}  # floats that are only passed through


def _compact(word: str, position: int | None = None) -> str:
    """A literal without the blanks that may follow its minus."""
    if len(word) > limits.LITERAL_LENGTH:
        raise FoldError(f"number is longer than the limit of {limits.LITERAL_LENGTH} characters", position)
    return "".join(word.split())


def integer(word: str, position: int | None = None) -> int:
    """The value of an integer literal."""
    try:
        return int(_compact(word, position), 16 if "x" in word else 10)
    except ValueError:
        raise FoldError("expected integer value", position) from None


def bounded(word: str, position: int, lowest: int = -(1 << 63), highest: int = (1 << 63) - 1) -> int:
    value = integer(word, position)
    if not lowest <= value <= highest:
        raise FoldError(f"integer value out of range: expected {lowest} to {highest}", position)
    return value


def literal_range(type: Type) -> range:
    """The literals that fit an integer or index type. A signless type takes both the signed and the unsigned ones."""
    assert type.format is not None
    prefix, mask = type.prefix if isinstance(type, IntegerType) else "si", type.format.mask
    return range(0 if prefix == "ui" else -((mask + 1) >> 1), (mask >> (prefix == "si")) + 1)


def _integer_bits(word: str, type: Type, what: str) -> int:
    format = type.format
    assert isinstance(format, IntFormat)
    if word in ("true", "false"):
        if format is not BOOL:
            raise FoldError("expected i1 type for 'true' or 'false' values")
        return int(word == "true")
    if "." in word:
        raise FoldError("expected integer elements, but parsed floating-point")
    value = integer(word)
    if value < 0 and isinstance(type, IntegerType) and type.prefix == "ui":
        raise FoldError(
            "negative integer literal not valid for unsigned integer type"
            if what == "attribute"
            else "expected unsigned integer elements, but parsed negative value"
        )
    if value not in literal_range(type):
        raise FoldError(f"integer constant out of range for {what}: {type}")
    return value & format.mask


class Literals:
    """Turns the literals of one text into bits.

    MLIR rounds a decimal literal to f64 and then to its type, but from LLVM 24's keywords on it rounds `once`.
    `mattered` records that the two ways differ for some literal that has been read.
    """

    def __init__(self, once: bool = False) -> None:
        self.once, self.mattered = once, False

    def pattern(self, word: str, type: Type, position: int | None = None, what: str = "type") -> int:
        """The bits of a literal in an integer, index or float type."""
        format = type.format
        try:
            return self._float(word, format) if isinstance(format, FloatFormat) else _integer_bits(word, type, what)
        except FoldError as error:
            raise FoldError(error.message, position) from None

    def _float(self, word: str, format: FloatFormat) -> int:
        if "." not in word:
            return _float_bits(word, format.bits)
        value = _float_value(word)
        if value < 0 and not format.signed:
            raise FoldError(f"negative floating point literal not valid for {format.name}")
        twice = format.encode(value)
        if format.bits == 64 or not (math.frexp(value)[0] * (4 << format.fraction_bits)).is_integer():
            return twice  # too many bits to lie halfway between two numbers of the format
        if format.decode(twice) == value or not math.isfinite(value):
            return twice
        from decimal import Decimal

        side = int(Decimal(_compact(word)).compare(Decimal(value)))
        once = format.encode(math.nextafter(value, side * math.inf)) if side else twice
        self.mattered |= once != twice
        return once if self.once else twice


def _float_value(word: str) -> float:
    try:
        return float(_compact(word))
    except ValueError:
        raise FoldError("expected floating point literal") from None


def _float_bits(word: str, bits: int) -> int:
    if word in ("true", "false"):
        raise FoldError("expected floating point literal")
    if "x" not in word:
        raise FoldError("unexpected decimal integer literal for a floating point value; add a trailing dot")
    if word[0] == "-":
        raise FoldError("hexadecimal float literal should not have a leading minus")
    pattern = integer(word)
    if pattern >> bits:
        raise FoldError("hexadecimal float constant out of range for type")
    return pattern


def double(word: str) -> float:
    """A literal whose type is f64 by its place, such as a scale."""
    return _float_value(word) if "." in word else _F64.decode(_float_bits(word, 64))


def double_text(value: float) -> str:
    return float_text(_F64.encode(value), _F64)


def wide_float_text(word: str, type: FloatType) -> str:
    """An f80 or f128 literal in canonical text. MLIR gives it the value of the nearest f64."""
    from fractions import Fraction

    if "." not in word:
        return f"0x{_float_bits(word, type.bits):X}"
    value = _float_value(word)
    if math.isinf(value):
        return word
    return _decimal(value, _WIDE_PRECISIONS[type.bits], lambda short: Fraction(short) == value) or f"{value:.1f}"


def float_text(pattern: int, format: FloatFormat) -> str:
    value = format.decode(pattern)
    precision = format.fraction_bits + 1
    text = math.isfinite(value) and _decimal(value, precision, lambda short: format.encode(float(short)) == pattern)
    return text or f"0x{pattern:X}"


def _decimal(value: float, precision: int, reads_back: Callable[[str], bool]) -> str:
    """Six digits if they read back, else all that the precision needs. Empty if that text would have no point."""
    sign = "-" if math.copysign(1, value) < 0 else ""
    if not value:
        return f"{sign}0.000000e+00"
    numerator, denominator = abs(value).as_integer_ratio()
    places = denominator.bit_length() - 1
    exact = numerator * 5**places
    digits, exponent = _rounded(exact, -places, 6)
    short = f"{sign}{digits[0]}.{digits[1:]:0<6}e{exponent + len(digits) - 1:+03d}"
    if reads_back(short):
        return short
    most = 2 + precision * 59 // 196
    digits, exponent = _rounded(exact, -places, most)
    whole = exponent + len(digits)
    if exponent > 3 or (exponent >= 0 and whole > most) or whole < -2:
        return f"{sign}{digits[0]}.{digits[1:] or 0}E{whole - 1:+d}"
    if exponent >= 0:
        return ""
    return f"{sign}{digits[:whole]}.{digits[whole:]}" if whole > 0 else f"{sign}0.{'0' * -whole}{digits}"


def _rounded(number: int, exponent: int, count: int) -> tuple[str, int]:
    """`number` x 10^`exponent` in at most `count` digits. LLVM truncates before it rounds, so this is not `%e`."""
    dropped = max(number.bit_length() - (196 * count + 58) // 59, 0) * 59 // 196
    digits = str(number // 10**dropped)
    exponent += dropped
    if len(digits) > count:
        exponent += len(digits) - count
        digits = str(int(digits[:count]) + (digits[count] >= "5"))
    stripped = digits.rstrip("0")
    return stripped, exponent + len(digits) - len(stripped)


def printer_of(type: Type) -> Callable[[int], str]:
    """The function from the bits of an element to its text."""
    format = type.format
    assert format is not None
    if isinstance(format, FloatFormat):
        return lambda pattern: float_text(pattern, format)
    if format is BOOL:
        return ("false", "true").__getitem__
    return lambda pattern: str(format.decode(pattern))
