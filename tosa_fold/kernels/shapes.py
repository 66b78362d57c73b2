"""Arithmetic on shapes. They hold a few numbers, so Python's unbounded integers show any overflow."""

from __future__ import annotations

import operator
from collections.abc import Callable

import numpy as np

from tosa_fold.kernels.families import INTEGERS
from tosa_fold.kernels.integers import I64
from tosa_fold.kernels.kernel import Call, Kernel, always, require
from tosa_fold.numerics.arrays import Array


def _per_size(
    name: str, function: Callable[..., int], allowed: Callable[..., bool] | None = None, rule: str = ""
) -> None:
    @Kernel(f"tosa.{name}_shape", "general", INTEGERS, may_decline=always)
    def compute(*shapes: Array) -> Array:
        rows = list(zip(*[shape.tolist() for shape in shapes]))
        require(not allowed or all(allowed(*row) for row in rows), rule)
        sizes = [function(*row) for row in rows]
        require(all(I64.lowest <= size <= I64.highest for size in sizes), "a size overflows i64")
        return np.array(sizes, np.int64)


_DIVISION = (lambda a, b: a >= 0 and b > 0), "a size is negative, or a divisor is not positive"
_LOGARITHM = (lambda size: size > 0), "a size is not positive"

_per_size("add", operator.add)
_per_size("sub", operator.sub)
_per_size("mul", operator.mul)
_per_size("max", max)
_per_size("min", min)
_per_size("div_floor", operator.floordiv, *_DIVISION)
_per_size("div_ceil", lambda a, b: -(-a // b), *_DIVISION)
_per_size("mod", operator.mod, *_DIVISION)
_per_size("exp2", lambda size: 1 << size, lambda size: 0 <= size < 63, "an exponent is not between 0 and 62")
_per_size("log2_floor", lambda size: size.bit_length() - 1, *_LOGARITHM)
_per_size("log2_ceil", lambda size: (size - 1).bit_length(), *_LOGARITHM)


@Kernel("tosa.concat_shape", "general", INTEGERS)
def concat_shape(*shapes: Array) -> Array:
    return np.concatenate(shapes)


@Kernel("tosa.slice_shape", "general", INTEGERS, slice(1))
def slice_shape(shape: Array, start: Array, size: Array, *, call: Call) -> Array:
    first, count = start.item(), size.item()
    require(first >= 0 and count > 0 and first + count <= len(shape), "the slice is out of bounds")
    call.require_shape((count,))
    return shape[first : first + count]


@Kernel("tosa.assert_equal_shape", "general", INTEGERS, may_decline=always)
def assert_equal_shape(a: Array, b: Array, *, allow_broadcast: bool) -> tuple[()]:
    require((a == b) | (((a == 1) | (b == 1)) & allow_broadcast), "the shapes differ")
    return ()
