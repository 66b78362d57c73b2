"""Ops of a higher rank than the level allows, with neighbouring axes merged."""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable, Sequence

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import TensorType, Type, is_tied_to_axes
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.layout.axes import permuted

Groups = list[list[int]]  # the axes that make up each new axis

_ELEMENTWISE = [kind for kind in DEFINITIONS.values() if kind.elementwise and kind.dialect == "tosa"]


def _shapes_above_level(op: Op, build: Builder, tensors: Sequence[Value]) -> list[tuple[int, ...]]:
    """The shapes of the tensors and of the result, if their rank is above the level and they can be reshaped."""
    target, types = build.context.target, [value.type for value in (*tensors, op.result)]
    if target is None or not target.is_tosa_spec or (types[0].rank or 0) <= target.level.max_rank:
        return []
    shapes = [type.static for type in types if type.static is not None and not is_tied_to_axes(type)]
    return shapes if len(shapes) == len(types) else []


def _groups(labels: Sequence[Hashable]) -> Groups:
    """Neighbours with the same label merge. An axis with None has size 1 everywhere, and goes."""
    axes = [axis for axis, label in enumerate(labels) if label is not None]
    return [list(group) for _, group in itertools.groupby(axes, labels.__getitem__)] or [[0]]


def _merged(type: Type, groups: Groups) -> TensorType:
    shape = type.static or ()
    return type.with_shape([math.prod([shape[axis] for axis in group]) for group in groups])


def _with_merged_axes(
    op: Op, build: Builder, groups: Groups, tensors: int, *others: Value, **props: object
) -> Value | None:
    """The op on its first operands with their axes merged, if that lowers the rank."""
    if len(groups) == op.operands[0].type.rank:
        return None
    merged = [build.rearranged(value, _merged(value.type, groups)) for value in op.operands[:tensors]]
    operands = [*merged, *others, *op.operands[tensors + len(others) :]]
    if op.kind in tosa.ARG_REDUCTIONS:
        type = _merged(op.input.type, [group for group in groups if group != [op.axis]]).with_element(op.type.element)
    else:
        type = _merged(op.type, groups)
    return build.rearranged(build.like(op, *operands, type=type, **props), op.type)


@rule(*_ELEMENTWISE)
def merge_elementwise_axes(op: Op, build: Builder) -> Value | None:
    """Above the level's rank, axes that broadcast alike are merged."""
    shapes = _shapes_above_level(op, build, op.operands[: op.kind.elementwise])
    if not shapes:
        return None
    labels: list[Hashable]
    labels = [tuple([size == 1 for size in sizes]) if max(sizes) > 1 else None for sizes in zip(*shapes)]
    if op.kind is tosa.rescale and op.per_channel:
        labels[-1] = "channels"
    return _with_merged_axes(op, build, _groups(labels), op.kind.elementwise)


@rule(*tosa.REDUCTIONS, *tosa.ARG_REDUCTIONS, tosa.concat, tosa.reverse)
def merge_axes_around(op: Op, build: Builder) -> Value | None:
    """Above the level's rank, the axes before an op's axis are merged, and so are those after it."""
    shapes = _shapes_above_level(op, build, op.operands)
    if not shapes:
        return None
    groups = _groups([(axis > op.axis) - (axis < op.axis) for axis in range(len(shapes[0]))])
    return _with_merged_axes(op, build, groups, len(op.operands), axis=groups.index([op.axis]))


@rule(tosa.slice, tosa.tile, tosa.pad)
def merge_untouched_axes(op: Op, build: Builder) -> Value | None:
    """Above the level's rank, the axes that a slice, a tile or a pad leaves whole join the one before them."""
    shapes = _shapes_above_level(op, build, op.operands[:1])
    amounts = op.operands[1].ints
    if not shapes or amounts is None or (op.kind is tosa.pad and min(amounts) < 0):
        return None
    before, after = shapes
    starts = [axis for axis in range(len(before)) if axis == 0 or before[axis] != after[axis]]
    groups = [list(range(start, end)) for start, end in zip(starts, [*starts[1:], len(before)])]
    steps = [(group[0], math.prod([before[axis] for axis in group[1:]])) for group in groups]
    if op.kind is tosa.tile:
        lists = [[amounts[axis] for axis, _ in steps]]
    elif op.kind is tosa.pad:
        lists = [[amount * step for axis, step in steps for amount in amounts[2 * axis : 2 * axis + 2]]]
    else:
        lists = [[sizes[axis] * step for axis, step in steps] for sizes in (amounts, after)]
    return _with_merged_axes(op, build, groups, 1, *map(build.shape, lists))


@rule(tosa.transpose)
def transpose_in_low_ranks(op: Op, build: Builder) -> Value | None:
    """Above the level's rank, axes that stay neighbours are merged, and if need be the first few move at a time."""
    shapes, target = _shapes_above_level(op, build, op.operands), build.context.target
    if not shapes or target is None:
        return None
    sizes, value = shapes[0], op.input1
    wanted = [axis for axis in op.perms if sizes[axis] > 1]
    order = sorted(wanted)
    while order != wanted:
        goals = [wanted[:count] + [axis for axis in order if axis not in wanted[:count]] for count in range(len(order))]
        goal = next(goal for goal in reversed(goals) if len(_runs(order, goal)) <= target.level.max_rank)
        runs = _runs(order, goal)
        source = _merged(op.input1.type, runs)
        perms = tuple(sorted(range(len(runs)), key=lambda at: goal.index(runs[at][0])))
        value = build.rearranged(value, source)
        value = build.rearranged(value, source.with_shape(permuted(source.shape or (), perms)), perms)
        order = goal
    return build.rearranged(value, op.type)


def _runs(order: list[int], goal: list[int]) -> Groups:
    """`order` cut into the stretches that `goal` has too."""
    return [list(run) for _, run in itertools.groupby(order, lambda axis: goal.index(axis) - order.index(axis))]
