"""Arithmetic on the constants that take a scale or a shift."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tosa_fold.ir.graph import Value
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.rewrite.builder import Builder


def has_data(value: Value) -> bool:
    return value.constant is not None and value.constant.data is not None


def size_of(value: Value) -> int:
    return value.constant.size if value.constant else 0


def reshaped(build: Builder, constant: Value, shape: Sequence[int]) -> Value:
    type = constant.type.with_shape(shape)
    return constant if type is constant.type else build.reshaped_constant(constant, type)


def swallows(shift: Value, term: Value) -> bool:
    """Whether a single float that is added to a constant may be rounded away, in f32 at the least, as an epsilon is."""
    from tosa_fold.analysis.constants import finite_range

    format = term.type.format
    if not (term.scalar and shift.constant and shift.constant.data and isinstance(format, FloatFormat)):
        return False
    return abs(term.scalar) < abs(finite_range(shift.constant).extreme) * 2.0 ** -min(format.fraction_bits, 23)


def normal_product(build: Builder, weights: Value, scale: Value) -> Value | None:
    """The product as a constant, unless a weight would become infinite, zero or subnormal."""
    from tosa_fold.analysis.underflow import leaves_normal_range

    result = build.evaluated(build.product(weights, scale))
    if result.constant is None or weights.constant is None or scale.constant is None:
        return None
    return None if leaves_normal_range(result.constant, weights.constant, scale.constant) else result


def times_vector(build: Builder, weights: Value, vector: Value, axes: Sequence[int]) -> Value | None:
    """`normal_product` with a vector that is laid along these axes of the weights."""
    sizes, length = weights.type.static or (), vector.type.count or 1
    shape = [1] * len(sizes)
    for axis in axes if length != 1 else ():
        shape[axis] = sizes[axis] if len(axes) > 1 else length
    return normal_product(build, weights, reshaped(build, vector, shape)) if math.prod(shape) == length else None
