"""Whether a product of constants is still a number that its type holds with full precision."""

from __future__ import annotations

import numpy as np

from tosa_fold.evaluate.tensors import shape_of, to_tensor, value_blocks
from tosa_fold.ir.elements import Elements
from tosa_fold.numerics.arrays import Array, decode
from tosa_fold.numerics.formats import FloatFormat


def leaves_normal_range(product: Elements, weights: Elements, scale: Elements) -> bool:
    """Whether scaling made a finite, non-zero weight infinite, zero or subnormal. A scale of 0 loses nothing."""
    format, shape = product.format, shape_of(product.type)
    assert isinstance(format, FloatFormat)
    factors: list[Array] = []
    start = 0
    for sizes in map(np.abs, value_blocks(product)):
        suspects = np.flatnonzero(~((sizes >= format.smallest_normal) & (sizes <= format.highest)))
        if suspects.size:
            factors = factors or [np.broadcast_to(to_tensor(factor).bits, shape) for factor in (weights, scale)]
            weight, factor = (np.abs(decode(array.flat[start + suspects], format)) for array in factors)
            stays_subnormal = (weight < format.smallest_normal) & (sizes[suspects] > 0)  # as in a CNN's dead channels
            if (np.isfinite(weight) & (weight != 0) & (factor != 0) & ~stays_subnormal).any():
                return True
        start += sizes.size
    return False
