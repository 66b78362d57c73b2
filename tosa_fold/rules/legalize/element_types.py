"""Ops that a target has, though not for these element types."""

from __future__ import annotations

import itertools
import math

from tosa_fold.analysis.ranges import nearby_range
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import I1, I32, I64, IntegerType, TensorType, Type, is_integer, tensor
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.legalize.casts import cast
from tosa_fold.rules.legalize.steps import Steps, legalization, types_holding

# On integers, the low bits of these are those of a wider result.
_WRAPPING = (tosa.abs, tosa.add, tosa.sub, tosa.mul, tosa.reduce_sum)
_MOVING = (*tosa.DATA_LAYOUT, *tosa.SCATTER_GATHER)
_LONGEST_LIST = 64  # of indices, that a legalization writes out whatever --max-growth says
_LOGICAL: dict[Kind, OpDef] = {
    tosa.bitwise_and: tosa.logical_and, tosa.bitwise_or: tosa.logical_or, tosa.bitwise_xor: tosa.logical_xor,
    tosa.bitwise_not: tosa.logical_not, tosa.mul: tosa.logical_and,
}  # fmt: skip


@legalization(*_LOGICAL)
def bitwise_to_logical(op: Op, steps: Steps) -> Value:
    """A bitwise op or a product on booleans is the logical op."""
    steps.require(op.type.element is op.input1.type.element is I1)
    return steps.build(_LOGICAL[op.kind], *op.operands[:2], type=op.type)


@legalization(tosa.add, tosa.sub)
def broadcast_by_logical_or(op: Op, steps: Steps) -> Value:
    """Adding false to booleans, as exporters do to expand a mask, is an or with false."""
    addends = op.operands if op.kind is tosa.add else op.operands[1:]
    steps.require(op.type.element is I1 and any(nearby_range(value).within(0, 0) for value in addends))
    return steps.build(tosa.logical_or, *op.operands, type=op.type)


@legalization(*_MOVING, *tosa.COMPARISONS, *tosa.ARG_REDUCTIONS, *tosa.EXTREMA, *_WRAPPING, tosa.select)
def compute_in_wider_type(op: Op, steps: Steps) -> Value:
    """An op that rounds nothing works in a type that holds every value, with the indices that the target has."""
    data = _data(op)
    element = data[0].type.element
    steps.require(all(value.type.element is element for value in data))
    steps.require(element is not I1 or op.kind in (*_MOVING, tosa.equal))
    types = types_holding(element)
    if op.kind in _WRAPPING:
        steps.require(is_integer(element) and is_integer(op.type) and (op.kind is not tosa.mul or op.shift.scalar == 0))
        types = [type for type in types if isinstance(type, IntegerType) and type in types_holding(op.type.element)]
    index = op.indices.type.element if op.kind in tosa.SCATTER_GATHER else op.type.element
    indices = [index, I32, I64] if op.kind in (*tosa.SCATTER_GATHER, *tosa.ARG_REDUCTIONS) else [index]
    return steps.first(itertools.product(types, indices), lambda choice: _retyped(op, steps, *choice))


def _data(op: Op) -> list[Value]:
    others = [op.indices, *op.operands[2:][: op.kind is tosa.row_gather]] if op.kind in tosa.SCATTER_GATHER else []
    operands = op.operands[1:] if op.kind is tosa.select else op.operands[:2] if op.kind is tosa.mul else op.operands
    return [value for value in operands if isinstance(value.type, TensorType) and value not in others]


def _retyped(op: Op, steps: Steps, wide: Type, index: Type) -> Value:
    """The op on data cast to `wide` and on indices of type `index`. A valid index fits in any such type."""
    widened = {value: cast(steps, value, wide) for value in dict.fromkeys(_data(op))}
    operands = [widened.get(value, value) for value in op.operands]
    if op.kind in tosa.SCATTER_GATHER:
        operands[1] = cast(steps, op.indices, index)
    if op.kind is tosa.mul:
        operands[2] = op.shift
    result = I1 if op.kind in tosa.COMPARISONS else index if op.kind in tosa.ARG_REDUCTIONS else wide
    retyped = steps.checked(steps.build.like(op, *operands, type=op.type.with_element(result)))
    return cast(steps, retyped, op.type.element)


@legalization(tosa.clamp)
def clamp_by_bounds(op: Op, steps: Steps) -> Value:
    """A clamp is a maximum and then a minimum."""

    def bounded(wide: Type) -> Value:
        raised = steps(tosa.maximum, cast(steps, op.input, wide), op.min_val, nan_mode=op.nan_mode)
        return cast(steps, steps(tosa.minimum, raised, op.max_val, nan_mode=op.nan_mode), op.type.element)

    return steps.first(types_holding(op.type.element), bounded)


@legalization(*tosa.ARG_REDUCTIONS)
def locate_by_reductions(op: Op, steps: Steps) -> Value:
    """The place of an integer extreme is the least index at which an element equals it."""
    shape, build, axis = op.input.type.static, steps.build, op.axis
    steps.require(shape and 0 < shape[axis] < 1 << 30 and is_integer(op.input.type) and op.input.type.element is not I1)
    assert shape is not None
    x = cast(steps, op.input, I32 if I32 in types_holding(op.input.type.element) else I64)
    extreme = steps.checked(build(tosa.reduce_max if op.kind is tosa.argmax else tosa.reduce_min, x, axis=axis))
    along = [size if at == axis else 1 for at, size in enumerate(shape)]
    indices = build.reshape(_multiples(build, shape[axis], 1), along)
    candidates = steps(tosa.select, steps(tosa.equal, x, extreme), indices, shape[axis])
    least = steps.checked(build(tosa.reduce_min, candidates, axis=axis))
    flat = build.rearranged(least, tensor(shape[:axis] + shape[axis + 1 :], I32))
    return cast(steps, flat, op.type.element)


def _multiples(build: Builder, count: int, step: int) -> Value:
    """The first multiples of `step`, from 0. A long row is a column plus a row, which folds if the model may grow."""
    if count <= _LONGEST_LIST:
        return build.constant(Elements.of(range(0, count * step, step), tensor([count], I32)))
    width = math.isqrt(count)
    height = -(-count // width)
    column = build.reshape(_multiples(build, height, width * step), [height, 1])
    grid = build(tosa.add, column, build.reshape(_multiples(build, width, step), [1, width]))
    return build(tosa.slice, build.reshape(grid, [height * width]), build.shape([0]), build.shape([count]))
