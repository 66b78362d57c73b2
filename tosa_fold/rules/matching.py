"""What many rules ask about ops and types."""

from __future__ import annotations

from itertools import combinations

from tosa_fold.analysis.zeros import may_be_minus_zero, zero_sign_is_visible
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import Type, is_tied_to_axes
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder


def only_from(value: Value, kind: Kind) -> Op | None:
    """`value.made_by(kind)`, if the value has only one use, so that the op goes when that use does."""
    return value.made_by(kind) if len(value.uses) == 1 else None


def constant_last(op: Op) -> tuple[Value, Value]:
    """The two operands of a commutative op, swapped if the first is a constant."""
    return (op.input2, op.input1) if op.input1.constant else (op.input1, op.input2)


def is_finite(value: Value) -> bool:
    """Whether it is a constant whose data is at hand, and holds no infinity or NaN."""
    from tosa_fold.analysis.constants import all_finite

    return value.constant is not None and all_finite(value.constant)


def broadcast_is_known(*values: Value) -> bool:
    """Whether the types alone tell which of the values each dimension comes from. A `?` may turn out to be 1."""
    shapes = [value.type.shape[::-1] for value in values if value.type.shape is not None]
    sizes = [pair for first, second in combinations(shapes, 2) for pair in zip(first, second)]
    return len(shapes) == len(values) and all(1 in (a, b) or (a == b and a is not None) for a, b in sizes)


def broadcasts_to(small: Type, large: Type) -> bool:
    """Whether an elementwise op on the two is known to have the shape of the second."""
    if small.static is None or large.shape is None or small.rank != large.rank:
        return False
    return all(dim in (1, other) for dim, other in zip(small.static, large.shape))


def must_keep_zero(op: Op, build: Builder, *sources: Value) -> bool:
    """Whether a result could tell if `op` gave the other zero, which it would only where all `sources` hold -0."""
    return build.context.keeps_zero_sign and all(map(may_be_minus_zero, sources)) and zero_sign_is_visible(op.result)


def is_uniform(value: Value) -> bool:
    """Whether a value is one known number throughout: a splat, or the rescale of one that a fused group keeps."""
    rescale = value.made_by(tosa.rescale)
    if rescale and not rescale.per_channel:
        value = rescale.input
    return value.scalar is not None and not is_tied_to_axes(value.type)


def is_pointwise(op: Op) -> bool:
    """Whether an op does the same to every element, wherever it lies: elementwise, and broadcasting only splats."""
    if not op.kind.elementwise or op.type.shape is None or (op.kind is tosa.rescale and op.per_channel):
        return False
    operands = op.operands[: op.kind.elementwise]
    if any(is_tied_to_axes(value.type) for value in (*operands, op.result)):
        return False
    varying = [value.type for value in operands if not is_uniform(value)]
    if not varying or any(type.shape != op.type.shape for type in varying):
        return False
    return all(broadcasts_to(value.type, op.type) for value in operands if is_uniform(value))
