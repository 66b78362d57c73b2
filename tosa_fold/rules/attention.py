"""The copies that attention can do without: expanded masks, and the keys and values of grouped queries."""

from __future__ import annotations

import math

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import Type, is_plain
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.rules.matching import constant_last, must_keep_zero, only_from
from tosa_fold.rules.tiles import COPIERS, multiples_of
from tosa_fold.target.fused_groups import is_inside_fused_group

# What exporters expand with, beside a tile: an op with a large splat that leaves every number alone.
_NEUTRAL: dict[Kind, int] = {tosa.logical_and: 1, tosa.logical_or: 0, tosa.mul: 1, tosa.add: 0}
_EXPANDERS = {*_NEUTRAL, *COPIERS}
_MAX_STEPS = 8  # from an expansion to the ops that make it needless; so the search stays linear


@sweep(*_EXPANDERS)
def drop_needless_expansions(scope: Op, rewriter: Rewriter) -> None:
    """A mask is not expanded if the elementwise ops that read it end in ones that broadcast just as far."""
    for op in ops_of(scope):
        source = _expanded_by(op) if op.kind in _EXPANDERS and op.block else None
        shapes = source and _shapes_without(op, source)
        if not source or not shapes or (rewriter.context.keeps_fused_groups and is_inside_fused_group(op.result)):
            continue
        if op.kind is tosa.add and must_keep_zero(op, rewriter.builder(op), source):
            continue
        for value, shape in shapes.items():
            rewriter.retype(value, value.type.with_shape(shape))
            if value.op and value.op is not op:
                _shrink_splats(value.op, rewriter)
        rewriter.replace(op, [source])


def _shrink_splats(op: Op, rewriter: Rewriter) -> None:
    for index, operand in enumerate(op.operands[: op.kind.elementwise]):
        if operand.scalar is not None and operand.type.count != 1:
            build = rewriter.builder(op)
            rewriter.set_operand(op, index, _single(build, operand, op.type), build)


def _single(build: Builder, splat: Value, beside: Type) -> Value:
    """One element of a splat, with the rank of the type `beside` it."""
    return build.reshaped_constant(splat, splat.type.with_shape([1] * (beside.rank or 0)))


def _expanded_by(op: Op) -> Value | None:
    """The tensor of which `op` only repeats the axes of size 1."""
    source, type = op.operands[0], op.type
    if op.kind in COPIERS:
        only_repeats = multiples_of(op) is not None
    else:
        other = op.operands[1]
        source, splat = (other, source) if source.op and source.op.kind.is_constant else (source, other)
        only_repeats = source.type is not type and splat.scalar == _NEUTRAL[op.kind]
    if not only_repeats or (op.kind is tosa.mul and op.shift.scalar != 0) or type.static is None or not is_plain(type):
        return None
    sizes = source.type.static
    if sizes is None or sizes == type.static or source.type.with_shape(type.static) is not type:
        return None
    return source if all(size in (1, full) for size, full in zip(sizes, type.static)) else None


def _shapes_without(expansion: Op, source: Value) -> dict[Value, tuple[int, ...]] | None:
    """The values that would be smaller without an expansion, with their shapes. None if an op needs one whole."""
    shapes = {expansion.result: source.type.static or ()}
    pending = [expansion.result]
    for value in pending:
        for user, index in value.uses:
            operands = user.operands[: user.kind.elementwise]
            if index >= len(operands) or user.kind in (tosa.apply_scale, tosa.rescale) or len(pending) > _MAX_STEPS:
                return None
            if not all(other.type.static and is_plain(other.type) for other in (*operands, user.result)):
                return None
            varying = [other for other in operands if other in shapes or other.scalar is None]
            shape = tuple(map(max, zip(*[shapes.get(other) or other.type.static or () for other in varying])))
            if shape != shapes.get(user.result, user.type.static):
                shapes[user.result] = shape
                pending.append(user.result)
    return shapes


@rule(tosa.matmul, tosa.matmul_t)
def group_queries(op: Op, build: Builder) -> Value | None:
    """A matmul whose second operand is tiled along the batch reads one copy, with the rows of the first stacked."""
    left, right, result = op.a.type.static, op.b.type.static, op.type.static
    if not (left and right and result and len(left) == len(right) == 3 and left[0] == right[0] and is_plain(op.type)):
        return None
    steps, value = list[Op](), op.b
    while len(value.uses) == 1 and value.op and len(steps) < _MAX_STEPS and (source := _moved_by(value.op)):
        steps.append(value.op)
        value = source
    tile, size = only_from(value, tosa.tile), right[1] * right[2]
    copies = tile and _copies_of_each_matrix(tile, size)
    if not tile or not copies or not (is_plain(op.a.type) and is_plain(tile.input1.type)):
        return None
    value, batch = tile.input1, right[0] // copies
    for step in reversed(steps):
        if step.kind is tosa.transpose:
            sizes = step.input1.type.static or ()
            kept = next((at for at in range(len(sizes)) if math.prod(sizes[at:]) == size), None)
            if kept is None or step.perms[:kept] != tuple(range(kept)):
                return None
            value = build.reshape(value, [batch, *sizes[kept:]])
            value = build(tosa.transpose, value, perms=[0, *[axis - kept + 1 for axis in step.perms[kept:]]])
        elif step.kind is tosa.mul:
            _, scale = constant_last(step)
            value = build.like(step, value, _single(build, scale, value.type), step.shift, type=value.type)
    rows = [batch, copies * left[1]]
    a = build.reshape(op.a, [*rows, left[2]])
    b = build.reshape(value, [batch, *right[1:]])
    product = build.like(op, a, b, op.a_zp, op.b_zp, type=op.type.with_shape([*rows, result[2]]))
    return build.rearranged(product, op.type)


def _moved_by(op: Op) -> Value | None:
    """The input of a reshape, of a transpose, or of a mul by a splat."""
    if op.kind is tosa.mul:
        source, scale = constant_last(op)
        return source if scale.scalar is not None and source.type is op.type else None
    is_move = op.kind in (tosa.reshape, tosa.transpose) and op.input1.type.static
    return op.input1 if is_move and op.input1.type.element is op.type.element else None


def _copies_of_each_matrix(tile: Op, size: int) -> int | None:
    """How often a tile repeats each run of `size` elements, if that is all that it does."""
    before, after = tile.input1.type.static, tile.type.static
    if not before or not after or tile.input1.type.element is not tile.type.element:
        return None
    grown = [axis for axis in range(len(before)) if before[axis] != after[axis]]
    if len(grown) != 1 or before[grown[0]] != 1 or math.prod(before[grown[0] :]) != size:
        return None
    return after[grown[0]]
