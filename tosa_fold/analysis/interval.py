"""The range of the elements of a tensor."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from tosa_fold.ir.types import Type, is_block_scaled
from tosa_fold.numerics.formats import Format, IntFormat, Number


class Range(NamedTuple):
    """Every element that is not NaN lies from `low` to `high`, both included."""

    low: Number
    high: Number

    @staticmethod
    def of(numbers: Iterable[Number]) -> Range:
        ordered = [number for number in numbers if number == number]
        return Range(min(ordered), max(ordered)) if ordered else UNBOUNDED

    @staticmethod
    def of_type(type: Type) -> Range:
        format = type.format
        if isinstance(format, IntFormat) and not is_block_scaled(type):
            return Range(format.lowest, format.highest)
        return UNBOUNDED

    @property
    def is_single(self) -> bool:
        return self.low == self.high

    @property
    def extreme(self) -> Number:
        """The end that is further from 0."""
        return self.low if -self.low > self.high else self.high

    def includes(self, number: Number) -> bool:
        return self.low <= number <= self.high

    def within(self, low: Number, high: Number) -> bool:
        return low <= self.low and self.high <= high

    def fits(self, format: Format | None) -> bool:
        return format is not None and self.within(format.lowest, format.highest)

    def negated(self) -> Range:
        return Range(-self.high, -self.low)


UNBOUNDED = Range(-math.inf, math.inf)


def union(*ranges: Range) -> Range:
    lows, highs = zip(*ranges)
    return Range(min(lows), max(highs))
