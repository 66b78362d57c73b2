"""Reshapes, transposes and reversals that move less than they seem to."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import is_tied_to_axes
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.layout.axes import reorders
from tosa_fold.rules.layout.npu import would_become_a_copy


@rule(tosa.reshape)
def drop_same_shape_reshape(op: Op, build: Builder) -> Value | None:
    """A reshape to the same shape is its input. With two dynamic dimensions, the same type may be another shape."""
    type = op.type
    return op.input1 if op.input1.type is type and type.shape is not None and type.shape.count(None) < 2 else None


@rule(tosa.reshape)
def merge_reshapes(op: Op, build: Builder) -> Value | None:
    """A reshape of a reshape reads the first one's input."""
    inner = op.input1.made_by(tosa.reshape)
    if inner is None or inner.type.shape is None or op.type.shape is None:
        return None
    if build.context.keeps_fused_groups and inner.input1.type is not op.type and would_become_a_copy(inner):
        return None
    return build.like(op, inner.input1, op.shape)


@rule(tosa.transpose)
def drop_identity_transpose(op: Op, build: Builder) -> Value | None:
    """A transpose that leaves each axis in its place is its input."""
    return op.input1 if op.input1.type is op.type and list(op.perms) == sorted(op.perms) else None


@rule(tosa.transpose)
def merge_transposes(op: Op, build: Builder) -> Value | None:
    """Two transposes are one."""
    inner = op.input1.made_by(tosa.transpose)
    if inner is None or len(inner.perms) != len(op.perms):
        return None
    return build.like(op, inner.input1, perms=[inner.perms[axis] for axis in op.perms])


@rule(tosa.transpose)
def transpose_to_reshape(op: Op, build: Builder) -> Value | None:
    """A transpose that moves only dimensions of size 1 is a reshape, unless it can merge with another transpose."""
    source, perms = op.input1, op.perms
    shape = source.type.shape
    if shape is None or reorders(shape, perms) or shape.count(None) > 1 or 0 in shape or is_tied_to_axes(source.type):
        return None
    if source.made_by(tosa.transpose) or any(user.kind is tosa.transpose for user, _ in op.result.uses):
        return None
    return build(tosa.reshape, source, build.shape(shape[axis] or -1 for axis in perms), type=op.type)


@rule(tosa.reverse)
def drop_idle_reverse(op: Op, build: Builder) -> Value | None:
    """Reversing one element, or a splat, changes nothing."""
    source = op.input1
    if source.type.shape and source.type.shape[op.axis] == 1:
        return source
    return source if source.scalar is not None and not is_tied_to_axes(source.type) else None
