"""What many rules ask about ops and types."""

from __future__ import annotations

from tosa_fold.analysis.zeros import may_be_minus_zero, zero_sign_is_visible
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import BlockScaledType, FloatType, IndexType, IntegerType, QuantType, Type
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder

REDUCTIONS = (tosa.reduce_sum, tosa.reduce_product, tosa.reduce_max, tosa.reduce_min, tosa.reduce_all, tosa.reduce_any)
_PLAIN = (FloatType, IntegerType, IndexType)


def only_from(value: Value, kind: Kind) -> Op | None:
    """The op of this kind that gives a value with one use, and so goes when that use does."""
    return value.made_by(kind) if len(value.uses) == 1 else None


def is_float(type: Type) -> bool:
    return isinstance(type.element, FloatType)


def is_integer(type: Type) -> bool:
    return isinstance(type.element, IntegerType)


def is_plain(type: Type) -> bool:
    """Whether the stored numbers are the values, as they are not when quantized or block-scaled."""
    return isinstance(type.element, _PLAIN)


def is_tied_to_axes(type: Type) -> bool:
    element = type.element
    return isinstance(element, BlockScaledType) or (isinstance(element, QuantType) and element.per_axis)


def broadcast_is_known(first: Type, second: Type) -> bool:
    """Whether the types alone tell which side each dimension comes from. A `?` may turn out to be 1."""
    if first.shape is None or second.shape is None:
        return False
    return all(1 in (a, b) or (a == b and a is not None) for a, b in zip(first.shape[::-1], second.shape[::-1]))


def broadcasts_to(small: Type, large: Type) -> bool:
    """Whether an elementwise op on the two is known to have the shape of the second."""
    if small.static is None or large.shape is None or small.rank != large.rank:
        return False
    return all(dim in (1, other) for dim, other in zip(small.static, large.shape))


def must_keep_zero(op: Op, build: Builder, *sources: Value) -> bool:
    """Whether a rewrite of `op` has to wait that changes a zero's sign, though only where all `sources` hold -0."""
    return build.context.keeps_zero_sign and all(map(may_be_minus_zero, sources)) and zero_sign_is_visible(op.result)


def is_uniform(value: Value) -> bool:
    """Whether a value is one known number throughout: a splat, or the rescale of one that a quantized unit keeps."""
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
