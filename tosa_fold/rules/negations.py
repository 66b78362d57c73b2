"""Negations of floats that another op can do on the way."""

from __future__ import annotations

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Block, Op, Value
from tosa_fold.ir.types import is_float
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.rules.matching import only_from

Signs = tuple[int, tuple[int, ...]]  # an axis, and 1 or -1 for each index of it
_SIGNED = (tosa.negate, tosa.concat, tosa.reshape)
_LONGEST_AXIS = 1 << 12


@rule(tosa.add)
def subtract_negated(op: Op, build: Builder) -> Value | None:
    """a + -b is a - b, and a + -b * c is a - b * c."""
    for term, other in (op.operands, op.operands[::-1]) if is_float(op.type) else ():
        positive, mul = _unnegated(term, build), only_from(term, tosa.mul)
        if mul and (left := _unnegated(mul.input1, build)):
            positive = build.like(mul, left, mul.input2, mul.shift)
        elif mul and (right := _unnegated(mul.input2, build)):
            positive = build.like(mul, mul.input1, right, mul.shift)
        if positive:
            return build(tosa.sub, other, positive, type=op.type)
    return None


@sweep(tosa.mul)
def negate_the_other_factor(scope: Op, rewriter: Rewriter) -> None:
    """A negation, also of one part of a concat, goes into the constant or the shared table that it is multiplied by."""
    signed_tables: dict[tuple[Block, Value, Signs], Value] = {}  # each layer's rotary embedding reads the same sines
    for op in [op for op in ops_of(scope) if op.kind is tosa.mul and is_float(op.type)]:
        for x, table in op.operands[:2], op.operands[1::-1]:
            if not op.block or not x.op or x.op.kind not in _SIGNED or not _is_table(table, x):
                continue
            build, block = rewriter.builder(op), op.block
            if apart := _signs_apart(x, build):
                positive, signs = apart
                signed = signed_tables.get((block, table, signs)) or _signed(table, signs, build)
                if signed and rewriter.try_replace(op, [build.like(op, positive, signed, op.shift)], build):
                    signed_tables[block, table, signs] = signed
            build.discard()


def _is_table(table: Value, x: Value) -> bool:
    """Whether to negate it in place of `x` saves work: it is a constant, or it is smaller and others read it too."""
    if table.type.element is not x.type.element or table.type.count is None:
        return False
    if table.constant:
        return bool(table.constant.data)
    return len(table.uses) > 1 and table.type.count < (x.type.count or 0)


def _signed(table: Value, signs: Signs, build: Builder) -> Value | None:
    """The table times the signs. None if it would have to grow."""
    (axis, numbers), shape = signs, table.type.static or ()
    if len(numbers) > 1 and shape[axis] != len(numbers):
        return None
    type = table.type.with_shape([len(numbers) if at == axis else 1 for at in range(len(shape))])
    return build.product(table, build.constant(Elements.of(numbers, type)), table.type)


def _signs_apart(x: Value, build: Builder) -> tuple[Value, Signs] | None:
    """`x` without its negations, and the signs that they gave it."""
    if whole := _unnegated(x, build):
        return whole, (0, (-1,))
    reshape = only_from(x, tosa.reshape)
    concat = only_from(reshape.input1 if reshape else x, tosa.concat)
    if concat is None:
        return None
    sizes = [_size(part, concat.axis) for part in concat.operands]
    length = _size(x, -1 if reshape else concat.axis)
    if not all(sizes) or not 0 < length <= _LONGEST_AXIS or length % sum(sizes):
        return None
    if reshape and concat.axis + 1 != concat.type.rank:
        return None
    parts = [_unnegated(part, build) for part in concat.operands]
    if not any(parts):
        return None
    signs = tuple([-1 if part else 1 for part, size in zip(parts, sizes) for _ in range(size)])
    positive = build.like(concat, *[new or old for new, old in zip(parts, concat.operands)])
    if reshape:  # interleaved halves
        return build.like(reshape, positive, reshape.shape), ((x.type.rank or 0) - 1, signs * (length // len(signs)))
    return positive, (concat.axis, signs)


def _size(value: Value, axis: int) -> int:
    """The size along an axis, or 0 if it is not known."""
    return (value.type.shape[axis] or 0) if value.type.shape else 0


def _unnegated(x: Value, build: Builder) -> Value | None:
    """What `x` is the negation of, if that serves only one op. A reshape may stand between."""
    reshape = only_from(x, tosa.reshape)
    negate = only_from(reshape.input1 if reshape else x, tosa.negate)
    if negate is None or negate.input1.type is not negate.type:
        return None
    return build.like(reshape, negate.input1, reshape.shape) if reshape else negate.input1
