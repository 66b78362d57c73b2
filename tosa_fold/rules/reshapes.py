"""Reshapes, transposes, reversals and gathers that move less than they seem to."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import GREEDY, rule
from tosa_fold.rules.matching import is_tied_to_axes


@rule(tosa.reshape, passes=GREEDY)
def drop_same_shape_reshape(op: Op, build: Builder) -> Value | None:
    """A reshape to the same shape is its input. With two dynamic dimensions, the same type may be another shape."""
    type = op.type
    return (
        op.operands[0]
        if op.operands[0].type is type and type.shape is not None and type.shape.count(None) < 2
        else None
    )


@rule(tosa.reshape, passes=GREEDY)
def merge_reshapes(op: Op, build: Builder) -> Value | None:
    """A reshape of a reshape reads the first one's input."""
    inner = op.operands[0].made_by(tosa.reshape)
    if inner is None or inner.type.shape is None or op.type.shape is None:
        return None
    return build.like(op, inner.operands[0], op.operands[1])


@rule(tosa.transpose, passes=GREEDY)
def drop_identity_transpose(op: Op, build: Builder) -> Value | None:
    """A transpose that leaves each axis in its place is its input."""
    return op.operands[0] if op.operands[0].type is op.type and list(op["perms"]) == sorted(op["perms"]) else None


@rule(tosa.transpose, passes=GREEDY, upstream="ConsolidateTransposeOptimization")
def merge_transposes(op: Op, build: Builder) -> Value | None:
    """Two transposes are one."""
    inner = op.operands[0].made_by(tosa.transpose)
    if inner is None or len(inner["perms"]) != len(op["perms"]):
        return None
    return build.like(op, inner.operands[0], perms=[inner["perms"][axis] for axis in op["perms"]])


@rule(tosa.transpose, passes=GREEDY, upstream="TransposeIsReshape")
def transpose_to_reshape(op: Op, build: Builder) -> Value | None:
    """A transpose that moves only dimensions of size 1 is a reshape, unless it can merge with another transpose."""
    source, perms = op.operands[0], op["perms"]
    shape = source.type.shape
    if shape is None:
        return None
    order = [axis for axis in perms if shape[axis] != 1]
    if order != sorted(order) or shape.count(None) > 1 or 0 in shape or is_tied_to_axes(source.type):
        return None
    if source.made_by(tosa.transpose) or any(user.kind is tosa.transpose for user, _ in op.result.uses):
        return None
    return build(tosa.reshape, source, build.shape(shape[axis] or -1 for axis in perms), type=op.type)


@rule(tosa.reverse, passes=GREEDY)
def drop_idle_reverse(op: Op, build: Builder) -> Value | None:
    """Reversing one element, or a splat, changes nothing."""
    source = op.operands[0]
    if source.type.shape and source.type.shape[op["axis"]] == 1:
        return source
    return source if source.scalar is not None and not is_tied_to_axes(source.type) else None


@rule(tosa.row_gather, passes=GREEDY, upstream="RowGatherToGather")
def row_gather_to_gather(op: Op, build: Builder) -> Value | None:
    """Gathering one row for each index is a plain gather."""
    values, indices, rows = op.operands
    return (
        build(tosa.gather, values, indices, type=op.type) if rows.scalar == 1 and not is_tied_to_axes(op.type) else None
    )
