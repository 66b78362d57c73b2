"""The float constants that narrowing must not simply round: bounds, epsilons and the fills of masks."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from tosa_fold.analysis.constants import constant_range, finite_range
from tosa_fold.analysis.linear import LINEAR
from tosa_fold.analysis.ranges import Ranges
from tosa_fold.evaluate.tensors import value_blocks
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import INLINE_LIMIT, Blob, Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type, is_integer
from tosa_fold.numerics.arrays import Array, decode, encode
from tosa_fold.numerics.formats import FloatFormat, Format, Number
from tosa_fold.ops import tosa

DOWN, NEAREST, UP = -1, 0, 1  # the side towards which a guard is safe
# These only compare a constant with the data, or fill with it, so the largest finite float does as well as a larger.
_BOUNDS_AND_FILLS = (*tosa.COMPARISONS, tosa.maximum, tosa.minimum, tosa.select, tosa.pad)
# These may add an epsilon, or hand one on.
_ADDING = (tosa.add, tosa.sub, tosa.concat, tosa.tile, tosa.cond_if, tosa.while_loop, tosa.yield_, tosa.variable_write)
_MAX_MASK_OPS = 8


def guard_side(user: Op, index: int) -> int | None:
    """Towards which side a constant operand guards. None if it is no guard, as a weight is not."""
    if user.kind in (tosa.greater, tosa.greater_equal):
        return UP if (user.kind is tosa.greater) == (index == 0) else DOWN
    if user.kind in (tosa.maximum, tosa.minimum):
        return UP if user.kind is tosa.maximum else DOWN
    return NEAREST if user.kind in _BOUNDS_AND_FILLS or user.kind in _ADDING else None


def guard_constant(constant: Elements, type: Type, side: int) -> Elements:
    """A constant as a guard of a narrower type."""
    blocks: Iterable[Array] = value_blocks(constant) if constant.scalar is None else [np.array([constant.scalar])]
    data = Bytes(b"".join([_guard_bits(block, type.format, side).tobytes() for block in blocks]))
    blob = constant.blob if constant.count > INLINE_LIMIT else None
    return Elements(type, Blob(blob.name, data, blob.alignment, fresh=True) if blob else data)


def guard_bound(bound: Number, format: Format, side: int) -> float:
    return float(decode(_guard_bits(np.array([bound]), format, side), format)[0])


def _guard_bits(numbers: Array, format: Format | None, side: int) -> Array:
    """Finite numbers stay finite, and those other than 0 become normal, since a back end may flush the rest.

    Nor does one round away from its side onto a whole number, as 1 - 1e-12 would onto the 1 that it keeps out.
    """
    assert isinstance(format, FloatFormat)
    with np.errstate(invalid="ignore"):
        sizes = np.abs(numbers)
        inside = np.copysign(sizes.clip(format.smallest_normal, format.highest), numbers)
        numbers = np.where((sizes > 0) & (sizes < np.inf), inside, numbers)
        bits = encode(numbers, format)
        rounded = decode(bits, format)
        has_slipped = ((rounded - numbers) * side < 0) & (rounded == np.floor(rounded))
        return np.where(has_slipped, np.where(numbers * side > 0, bits + 1, bits - 1), bits)


def may_saturate(constant: Elements, user: Op, format: Format, ranges: Ranges) -> bool:
    """Whether a constant is only a bound or a fill.

    A mask that is added holds its fill beside zeros, or the type's lowest number beside the biases of attention.
    """
    if user.kind is tosa.mul:
        return any(_is_mask(factor, constant, ranges) for factor in user.operands[:2])
    if user.kind is tosa.add:
        low, high = finite_range(constant)
        return constant_range(constant).high == 0 or (low < constant.format.lowest / 2 and high <= format.highest)
    return user.kind in _BOUNDS_AND_FILLS


def vanishes(constant: Elements, user: Op, format: Format) -> bool:
    """Whether a constant that is no guard becomes 0 throughout. Weights and biases may: they are terms of a sum."""
    if user.kind in LINEAR or guard_side(user, 0) is not None:
        return False
    size = finite_range(constant).extreme
    return size != 0 and format.convert(size) == 0


def _is_mask(factor: Value, fill: Elements, ranges: Ranges) -> bool:
    """Whether floats are cast from 0 and 1, perhaps as `1 - mask`.

    Any integer will do if twice the fill overflows in the wide type too, as the type's lowest number does.
    """
    op = factor.op
    for _ in range(_MAX_MASK_OPS):
        if op and op.kind is tosa.sub and op.input1.scalar == 1:
            op = op.input2.op
        elif op and op.kind in (tosa.reshape, tosa.tile, tosa.slice):
            op = op.input1.op
    if op is None or op.kind is not tosa.cast or not is_integer(op.input.type):
        return False
    return abs(fill.scalar or 0) > fill.format.highest / 2 or ranges[op.input].within(0, 1)
