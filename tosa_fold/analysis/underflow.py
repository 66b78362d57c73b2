"""Whether a product of constants is still a number that its type holds with full precision."""

from __future__ import annotations

import numpy as np

from tosa_fold.evaluate.tensors import data_of, shape_of, to_tensor
from tosa_fold.ir.elements import Elements
from tosa_fold.numerics.arrays import Array, bits_dtype, decode
from tosa_fold.numerics.formats import FloatFormat


def leaves_normal_range(product: Elements, weights: Elements, scale: Elements) -> bool:
    """Whether scaling made a finite, non-zero weight infinite, zero or subnormal. A scale of 0 loses nothing."""
    format, data, shape = product.format, data_of(product), shape_of(product.type)
    assert isinstance(format, FloatFormat)
    smallest_normal, width = 2.0 ** (1 - format.bias), format.size
    factors: list[Array] = []
    try:
        for start, stop in data.ranges():
            first = start // width
            bits = np.frombuffer(data.read(first * width, stop // width * width), bits_dtype(format))
            sizes = np.abs(decode(bits, format))
            suspects = np.flatnonzero(~((sizes >= smallest_normal) & (sizes <= format.highest)))
            if not suspects.size:
                continue
            factors = factors or [np.broadcast_to(to_tensor(factor).bits, shape) for factor in (weights, scale)]
            weight, factor = (np.abs(decode(array.flat[first + suspects], format)) for array in factors)
            stays_subnormal = (weight < smallest_normal) & (sizes[suspects] > 0)  # as in the dead channels of a CNN
            if (np.isfinite(weight) & (weight != 0) & (factor != 0) & ~stays_subnormal).any():
                return True
        return False
    finally:
        data.release()
