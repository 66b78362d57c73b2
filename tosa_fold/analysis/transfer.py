"""Transfer functions: the range of an op's result, from the ranges of its data operands.

They compute without rounding or overflow, and `ranges.py` fits the answer to the result's type. An op that has none
here can give any value of its type.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from tosa_fold.analysis.interval import UNBOUNDED, Range, union
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.types import I1, FloatType, IntegerType, Type, is_float
from tosa_fold.numerics.formats import IntFormat, Number
from tosa_fold.ops import tensor, tosa

Function = Callable[..., Range]


class Transfer(NamedTuple):
    function: Function
    operands: slice  # those whose ranges it takes
    elements: tuple[type[Type], ...]  # the kinds of number that it is defined on


TRANSFERS: dict[Kind, Transfer] = {}


def transfer(
    *kinds: Kind, operands: slice | None = None, on: type[Type] | None = None
) -> Callable[[Function], Function]:
    """Unless `operands` says otherwise, the function gets the elementwise operands, or else the first."""

    def register(function: Function) -> Function:
        for kind in kinds:
            taken = operands or slice(kind.elementwise or 1)
            TRANSFERS[kind] = Transfer(function, taken, (on,) if on else (IntegerType, FloatType))
        return function

    return register


@transfer(tosa.identity, tosa.reshape, tosa.transpose, tosa.reverse, tosa.slice, tosa.tile, tensor.cast)
@transfer(tosa.gather, tosa.row_gather)
@transfer(tosa.reduce_max, tosa.reduce_min, tosa.reduce_all, tosa.reduce_any, tosa.max_pool2d)
@transfer(tosa.concat, operands=slice(None))
@transfer(tosa.pad, tosa.scatter, operands=slice(0, 3, 2))
def _copies(op: Op, *sources: Range) -> Range:
    return union(*sources)


@transfer(tosa.table, operands=slice(1, 2), on=IntegerType)
def _table(op: Op, entries: Range) -> Range:
    return entries if op.type.element is op.table.type.element else UNBOUNDED


@transfer(tosa.select)
def _select(op: Op, condition: Range, on_true: Range, on_false: Range) -> Range:
    return union(*[on_true] * int(condition.high), *[on_false] * int(1 - condition.low))


@transfer(tosa.add)
def _add(op: Op, a: Range, b: Range) -> Range:
    if math.inf in (min(a.high, -b.low), min(b.high, -a.low)):  # opposite infinities can meet
        return UNBOUNDED
    return Range(a.low + b.low, a.high + b.high, a.nan or b.nan)


@transfer(tosa.sub)
def _sub(op: Op, a: Range, b: Range) -> Range:
    return _add(op, a, b.negated())


@transfer(tosa.negate, operands=slice(3))
def _negate(op: Op, x: Range, input_zp: Range, output_zp: Range) -> Range:
    return _add(op, x.negated(), _add(op, input_zp, output_zp))


@transfer(tosa.mul)
def _mul(op: Op, a: Range, b: Range) -> Range:
    if op.shift.scalar != 0:
        return UNBOUNDED
    if op.input1 is op.input2:
        size = _abs(op, a)
        return Range(size.low * size.low, size.high * size.high, a.nan)
    if (a.includes(0) and b.reaches_infinity) or (b.includes(0) and a.reaches_infinity):
        return UNBOUNDED
    return _at_corners(lambda x, y: x * y, a, b)


@transfer(tosa.intdiv)
def _intdiv(op: Op, a: Range, b: Range) -> Range:
    divisors = [divisor for divisor in (b.low, -1, 1, b.high) if divisor and b.includes(divisor)]
    return Range.of(abs(x) // abs(y) * (1 if x * y > 0 else -1) for x in (a.low, a.high) for y in divisors)


@transfer(tosa.abs)
def _abs(op: Op, x: Range) -> Range:
    return Range(max(x.low, -x.high, 0), max(x.high, -x.low), x.nan)


@transfer(tosa.maximum, tosa.logical_or)
def _maximum(op: Op, a: Range, b: Range) -> Range:
    larger = Range(max(a.low, b.low), max(a.high, b.high), a.nan or b.nan)
    if not (a.nan or b.nan) or op.nan_mode != "IGNORE":
        return larger
    return union(larger, *[b] * a.nan, *[a] * b.nan)._replace(nan=a.nan and b.nan)


@transfer(tosa.minimum, tosa.logical_and)
def _minimum(op: Op, a: Range, b: Range) -> Range:
    return _maximum(op, a.negated(), b.negated()).negated()


@transfer(tosa.clamp)
def _clamp(op: Op, x: Range) -> Range:
    low, high = (min(max(end, op.min_val), op.max_val) for end in (x.low, x.high))
    return Range(op.min_val, high) if x.nan and op.nan_mode == "IGNORE" else Range(low, high, x.nan)


@transfer(tosa.floor, tosa.ceil, on=FloatType)
def _whole(op: Op, x: Range) -> Range:
    return _rounded(x, math.floor if op.kind is tosa.floor else math.ceil)


@transfer(tosa.sigmoid, tosa.tanh, tosa.erf, tosa.sin, tosa.cos, on=FloatType)
def _saturating(op: Op, x: Range) -> Range:
    is_periodic = op.kind is tosa.sin or op.kind is tosa.cos
    return Range(0 if op.kind is tosa.sigmoid else -1, 1, x.nan or (is_periodic and x.reaches_infinity))


@transfer(tosa.exp, on=FloatType)
def _exp(op: Op, x: Range) -> Range:
    return Range(0, math.inf, x.nan)


@transfer(tosa.greater, tosa.greater_equal)
def _ordered(op: Op, a: Range, b: Range) -> Range:
    def holds(x: Number, y: Number) -> bool:
        return x > y or (x == y and op.kind is tosa.greater_equal)

    return Range(int(holds(a.low, b.high) and not a.nan and not b.nan), int(holds(a.high, b.low)))


@transfer(tosa.equal)
def _equal(op: Op, a: Range, b: Range) -> Range:
    has_nan_operand = any(math.isnan(operand.scalar or 0) for operand in op.operands)
    return Range(int(a.is_single and a == b), int(a.low <= b.high and b.low <= a.high and not has_nan_operand))


@transfer(tosa.logical_not)
def _logical_not(op: Op, x: Range) -> Range:
    return Range(1 - x.high, 1 - x.low)


@transfer(tosa.bitwise_not, on=IntegerType)
def _bitwise_not(op: Op, x: Range) -> Range:
    return Range(-1 - x.high, -1 - x.low)


@transfer(tosa.bitwise_and, tosa.bitwise_or, tosa.bitwise_xor, on=IntegerType)
def _bitwise(op: Op, a: Range, b: Range) -> Range:
    masks = [operand.high for operand in (a, b) if operand.low >= 0]
    if masks and op.kind is tosa.bitwise_and:
        return Range(0, min(masks))
    limit = 1 << int(max(a.high, b.high, -1 - a.low, -1 - b.low)).bit_length()
    return Range(0 if len(masks) == 2 else -limit, limit - 1)


@transfer(*tosa.SHIFTS, on=IntegerType)
def _shift(op: Op, x: Range, amount: Range) -> Range:
    format = op.type.format
    if not isinstance(format, IntFormat) or not amount.within(0, format.bits - 1):
        return UNBOUNDED
    if op.kind is tosa.logical_left_shift:
        return _at_corners(lambda value, bits: int(value) << int(bits), x, amount)
    if op.kind is tosa.logical_right_shift and x.low < 0:
        return Range(0, format.mask >> int(amount.low))
    shifted = _at_corners(lambda value, bits: int(value) >> int(bits), x, amount)
    return shifted._replace(high=shifted.high + (op.kind is tosa.arithmetic_right_shift and op.round))


@transfer(tosa.clz, operands=slice(0), on=IntegerType)
def _clz(op: Op) -> Range:
    return Range(0, op.type.format.bits) if op.type.format else UNBOUNDED


@transfer(tosa.cast)
def _cast(op: Op, x: Range) -> Range:
    source, target = op.input.type.format, op.type.format
    if op.type.element is I1:
        return Range(int(not x.includes(0)), int(x != Range(0, 0)))
    if isinstance(source, IntFormat):
        return Range(0, source.mask) if op.input_unsigned and x.low < 0 else x
    if not isinstance(target, IntFormat):
        return x
    whole = _rounded(x, round)
    return UNBOUNDED if x.nan else Range.of(map(target.saturate, whole[:2]))


@transfer(tosa.reduce_sum)
def _reduce_sum(op: Op, x: Range) -> Range:
    """The range holds every partial sum too. In floats, rounding at most doubles what a term adds."""
    terms = _axis_size(op)
    if is_float(op.type):
        low, high = (end and end * 2 * (terms or math.inf) for end in (min(x.low, 0), max(x.high, 0)))
        overflows_both_ways = low < 0 < high and not Range(low, high).fits(op.type.format)
        return Range(low, high, x.nan or overflows_both_ways)
    return union(x, Range(x.low * terms, x.high * terms)) if terms else UNBOUNDED


@transfer(tosa.argmax, tosa.argmin, operands=slice(0))
def _position(op: Op) -> Range:
    size = _axis_size(op)
    return Range(0, size - 1) if size else UNBOUNDED


def _axis_size(op: Op) -> int | None:
    shape = op.input.type.shape
    return shape[op.axis] if shape else None


def _at_corners(function: Callable[[Number, Number], Number], a: Range, b: Range) -> Range:
    """The range of a function that is monotonic in each operand."""
    return Range.of(function(x, y) for x, y in product(a[:2], b[:2]))._replace(nan=a.nan or b.nan)


def _rounded(x: Range, to_whole: Callable[[Number], int]) -> Range:
    low, high = (end if math.isinf(end) else to_whole(end) for end in (x.low, x.high))
    return Range(low, high, x.nan)
