"""The range of the elements of a tensor."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from tosa_fold.ir.types import Type, is_block_scaled
from tosa_fold.numerics.formats import Format, IntFormat, Number


class Range(NamedTuple):
    """Every element lies from `low` to `high`, which may be infinite, or if `nan` says so is NaN. -0 counts as 0."""

    low: Number
    high: Number
    nan: bool = False

    @staticmethod
    def of(numbers: Iterable[Number]) -> Range:
        listed = list(numbers)
        ordered = [number for number in listed if number == number]
        return Range(min(ordered), max(ordered), len(ordered) < len(listed)) if ordered else UNBOUNDED

    @staticmethod
    def of_type(type: Type) -> Range:
        format = type.format
        if isinstance(format, IntFormat) and not is_block_scaled(type):
            return Range(format.lowest, format.highest)
        return UNBOUNDED

    @property
    def is_single(self) -> bool:
        return self.low == self.high and not self.nan

    @property
    def reaches_infinity(self) -> bool:
        return self.low == -math.inf or self.high == math.inf

    def includes(self, number: Number) -> bool:
        return self.low <= number <= self.high

    def within(self, low: Number, high: Number) -> bool:
        """Whether every element is a number from `low` to `high`."""
        return low <= self.low and self.high <= high and not self.nan

    def fits(self, format: Format | None) -> bool:
        """Whether every element is finite and within the limits of a format."""
        return format is not None and self.within(format.lowest, format.highest)

    def negated(self) -> Range:
        return Range(-self.high, -self.low, self.nan)


UNBOUNDED = Range(-math.inf, math.inf, nan=True)


def union(*ranges: Range) -> Range:
    lows, highs, nans = zip(*ranges)
    return Range(min(lows), max(highs), any(nans))
