"""How far two results may be apart, and where they are further."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

import numpy as np

from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import Array, decode
from tosa_fold.numerics.formats import FloatFormat, IntFormat

_SHARE_OF_LARGEST = 1e-3
_MANY_SIZES = 8  # with fewer, all elements may be the fill of a mask


class Agreement(Enum):
    """The share of their digits in which floats have to agree. Integers always have to be equal."""

    EXACT = 1.0  # the sign of a zero too
    PASSES = 2 / 3
    ROUNDED = 0.6
    FAST_MATH = 1 / 2  # where the input's result is finite
    FRAMEWORK = 0.0  # only to a share of the largest value


class Mismatch(Exception):
    """Two runs differ, and the text says how."""


class Tally(NamedTuple):
    """What was found equal: how many values that are not NaN, and their largest difference."""

    values: int = 0
    largest: float = 0.0

    def plus(self, other: Tally) -> Tally:
        return Tally(self.values + other.values, max(self.largest, other.largest))


class Tolerance(NamedTuple):
    """`precision` is the number of bits of the coarsest float that a result may have passed through."""

    agreement: Agreement
    precision: int = 64

    def compare(self, name: str, old: Tensor, new: Tensor, source: str) -> Tally:
        """Raises `Mismatch` at the worst element if `new` is too far from `old`, which is what `source` has."""
        shape = old.bits.shape
        if new.bits.shape != shape:
            raise Mismatch(f"{name} has the shape {list(new.bits.shape)}, but {list(shape)} in {source}")
        if old.scales and new.scales:
            self.compare(f"the scale of {name}", old.scales, new.scales, source)
        if isinstance(new.format, IntFormat) and new.format.bits == old.format.bits:
            new = new._replace(format=old.format)  # a signless type stands for an unsigned one, bit for bit
        count = old.bits.size
        if not any(old.bits.strides) and not any(new.bits.strides):  # splats, which may be huge
            old, new = (splat._replace(bits=splat.bits[(slice(1),) * len(shape)]) for splat in (old, new))
        was, now = (decode(tensor.bits, tensor.format).reshape(-1) for tensor in (old, new))
        with np.errstate(all="ignore"):
            places = np.flatnonzero(self._differs(was, now))
            distance = np.nan_to_num(abs(was[places].astype(float) - now[places]), nan=np.inf, posinf=np.inf)
            allowed = self._allowed(was, old, new)[places] if places.size else distance
        if (excess := np.where(allowed > 0, distance - allowed, distance + 1)).max(initial=0) > 0:
            worst = int(excess.argmax())
            index = [int(at) for at in np.unravel_index(places[worst], old.bits.shape)]
            values = f"is {now[places[worst]]!s}, but {was[places[worst]]!s} in {source}"
            raise Mismatch(f"{name} at {index} {values}; the tolerance is {allowed[worst]:.3g}")
        counted = np.isfinite(was) if self.agreement is Agreement.FAST_MATH else was == was
        return Tally(count * int(counted.sum()) // max(was.size, 1), float(distance.max(initial=0)))

    def _differs(self, was: Array, now: Array) -> Array:
        """Any NaN is as good as another."""
        differs: Array = (was != now) & ((was == was) | (now == now))
        if self.agreement is Agreement.EXACT:
            differs |= (was == 0) & (np.signbit(was) != np.signbit(now))
        elif self.agreement is Agreement.FAST_MATH:
            differs &= np.isfinite(was)
        return differs

    def _allowed(self, was: Array, old: Tensor, new: Tensor) -> Array:
        if self.agreement is Agreement.EXACT or not isinstance(old.format, FloatFormat):
            return np.zeros(was.shape)
        magnitudes: Array = np.nan_to_num(abs(was.astype(float)), nan=0, posinf=0)
        if self.agreement is Agreement.FRAMEWORK:
            return np.full(was.shape, _SHARE_OF_LARGEST * magnitudes.max())
        own = [side.format.fraction_bits + 1 for side in (old, new) if isinstance(side.format, FloatFormat)]
        share: float = 2.0 ** -(min(self.precision, *own) * self.agreement.value)
        return share * (magnitudes + _usual(magnitudes))


def _usual(magnitudes: Array) -> float:
    """The size of an ordinary element, which bounds the error of one that cancels. A mask's huge ones do not count."""
    distinct = np.unique(magnitudes[magnitudes > 0])
    if not distinct.size:
        return 0.0
    # A fill such as -10000 keeps digits of what it is added to, so a crowd of nearly equal numbers counts as one.
    sizes, first, counts = np.unique(np.floor(16 * np.log2(distinct)), return_index=True, return_counts=True)
    distinct = np.union1d(distinct[first], distinct[np.repeat(counts <= len(distinct) / 8, counts)])
    usual = float(distinct[distinct / 64 <= distinct[(len(distinct) - 1) // 4]].mean())
    return usual if len(sizes) >= _MANY_SIZES else min(usual, 1.0)
