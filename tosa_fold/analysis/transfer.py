"""Transfer functions: the range of an integer op's result, from the ranges of its data operands.

They compute without overflow, and `ranges.py` fits the answer to the result's type. An op that has none here can give
any value of its type.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from tosa_fold.analysis.interval import UNBOUNDED, Range, union
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.types import I1
from tosa_fold.numerics.formats import IntFormat, Number
from tosa_fold.ops import tensor, tosa

Function = Callable[..., Range]


class Transfer(NamedTuple):
    function: Function
    operands: slice  # those whose ranges it takes


TRANSFERS: dict[Kind, Transfer] = {}


def transfer(*kinds: Kind, operands: slice | None = None) -> Callable[[Function], Function]:
    """Unless `operands` says otherwise, the function gets the elementwise operands, or else the first."""

    def register(function: Function) -> Function:
        for kind in kinds:
            TRANSFERS[kind] = Transfer(function, operands or slice(kind.elementwise or 1))
        return function

    return register


@transfer(tosa.identity, tosa.reshape, tosa.transpose, tosa.reverse, tosa.slice, tosa.tile, tensor.cast)
@transfer(tosa.gather, tosa.row_gather)
@transfer(tosa.reduce_max, tosa.reduce_min, tosa.reduce_all, tosa.reduce_any, tosa.max_pool2d)
@transfer(tosa.concat, operands=slice(None))
@transfer(tosa.pad, tosa.scatter, operands=slice(0, 3, 2))
def _copies(op: Op, *sources: Range) -> Range:
    return union(*sources)


@transfer(tosa.table, operands=slice(1, 2))
def _table(op: Op, entries: Range) -> Range:
    return entries if op.type.element is op.table.type.element else UNBOUNDED


@transfer(tosa.select)
def _select(op: Op, condition: Range, on_true: Range, on_false: Range) -> Range:
    return union(*[on_true] * int(condition.high), *[on_false] * int(1 - condition.low))


@transfer(tosa.add)
def _add(op: Op, a: Range, b: Range) -> Range:
    return Range(a.low + b.low, a.high + b.high)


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
        return Range(size.low * size.low, size.high * size.high)
    return _at_corners(lambda x, y: x * y, a, b)


@transfer(tosa.intdiv)
def _intdiv(op: Op, a: Range, b: Range) -> Range:
    divisors = [divisor for divisor in (b.low, -1, 1, b.high) if divisor and b.includes(divisor)]
    return Range.of(abs(x) // abs(y) * (1 if x * y > 0 else -1) for x in (a.low, a.high) for y in divisors)


@transfer(tosa.abs)
def _abs(op: Op, x: Range) -> Range:
    return Range(max(x.low, -x.high, 0), max(x.high, -x.low))


@transfer(tosa.maximum, tosa.logical_or)
def _maximum(op: Op, a: Range, b: Range) -> Range:
    return Range(max(a.low, b.low), max(a.high, b.high))


@transfer(tosa.minimum, tosa.logical_and)
def _minimum(op: Op, a: Range, b: Range) -> Range:
    return _maximum(op, a.negated(), b.negated()).negated()


@transfer(tosa.clamp)
def _clamp(op: Op, x: Range) -> Range:
    return Range.of(min(max(end, op.min_val), op.max_val) for end in x)


@transfer(tosa.greater, tosa.greater_equal)
def _ordered(op: Op, a: Range, b: Range) -> Range:
    def holds(x: Number, y: Number) -> bool:
        return x > y or (x == y and op.kind is tosa.greater_equal)

    return Range(int(holds(a.low, b.high)), int(holds(a.high, b.low)))


@transfer(tosa.equal)
def _equal(op: Op, a: Range, b: Range) -> Range:
    return Range(int(a.is_single and a == b), int(a.low <= b.high and b.low <= a.high))


@transfer(tosa.logical_not)
def _logical_not(op: Op, x: Range) -> Range:
    return Range(1 - x.high, 1 - x.low)


@transfer(tosa.bitwise_not)
def _bitwise_not(op: Op, x: Range) -> Range:
    return Range(-1 - x.high, -1 - x.low)


@transfer(tosa.bitwise_and, tosa.bitwise_or, tosa.bitwise_xor)
def _bitwise(op: Op, a: Range, b: Range) -> Range:
    masks = [operand.high for operand in (a, b) if operand.low >= 0]
    if masks and op.kind is tosa.bitwise_and:
        return Range(0, min(masks))
    limit = 1 << int(max(a.high, b.high, -1 - a.low, -1 - b.low)).bit_length()
    return Range(0 if len(masks) == 2 else -limit, limit - 1)


@transfer(*tosa.SHIFTS)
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


@transfer(tosa.clz, operands=slice(0))
def _clz(op: Op) -> Range:
    return Range(0, op.type.format.bits) if op.type.format else UNBOUNDED


@transfer(tosa.cast)
def _cast(op: Op, x: Range) -> Range:
    if op.type.element is I1:
        return Range(int(not x.includes(0)), int(x != Range(0, 0)))
    source = op.input.type.format
    return Range(0, source.mask) if source and op.input_unsigned and x.low < 0 else x


@transfer(tosa.reduce_sum)
def _reduce_sum(op: Op, x: Range) -> Range:
    """The range holds every partial sum too."""
    terms = _axis_size(op)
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
    return Range.of(function(x, y) for x, y in product(a, b))
