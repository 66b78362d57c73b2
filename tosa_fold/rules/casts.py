"""Casts that change nothing, and casts in a row."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import BF16, F16, F32, I1, I64, BlockScaledType, FloatType, IntegerType, Type
from tosa_fold.ops import tensor, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import CANONICALIZE, FULL, GREEDY, rule
from tosa_fold.rules.matching import declared_target

_F8 = (FloatType("f8E4M3FN"), FloatType("f8E5M2"))
# TOSA's floats, each with those that hold all of its values.
_HELD_BY: dict[Type, tuple[Type, ...]] = {
    **{narrow: (narrow, F16, BF16, F32) for narrow in _F8},
    F16: (F16, F32),
    BF16: (BF16, F32),
    F32: (F32,),
}


def _keeps_every_value(inner: Op, outer: Op) -> bool:
    """Whether `outer` reads the same number that `inner` did."""
    source, middle = inner.operands[0].type.element, inner.type.element
    if not (isinstance(source, IntegerType) and isinstance(middle, IntegerType)):
        return middle in _HELD_BY.get(source, ())
    if source.prefix != middle.prefix or source.bits > middle.bits:
        return False
    return inner["input_unsigned"] == outer["input_unsigned"] or (inner["input_unsigned"] and source is not middle)


def _has_cast(source: Type, target: Type) -> bool:
    """Whether a model that could cast by way of a third type can do so directly, within the same TOSA profile."""
    if isinstance(source, IntegerType) and isinstance(target, IntegerType):
        return target.bits != 64 or source.bits not in (8, 16)
    if source in _HELD_BY and target in _HELD_BY:
        return source is target or F32 in (source, target) or (source in _F8) != (target in _F8)
    integer, other = (source, target) if isinstance(source, IntegerType) else (target, source)
    return isinstance(integer, IntegerType) and integer not in (I1, I64) and other in (F16, BF16, F32)


def _needs_integer_profile(source: Type, target: Type) -> bool:
    """Casts to and from i64 come with their extension, so a way through i64 may do without the profile."""
    return source is not target and all(isinstance(end, IntegerType) and end.bits < 64 for end in (source, target))


def _lacks_integer_profile(op: Op) -> bool:
    declared = declared_target(op)
    return declared is not None and "pro_int" not in declared


@rule(tosa.cast, tensor.cast, passes=GREEDY)
def drop_same_type_cast(op: Op, build: Builder) -> Value | None:
    """A cast to the type that a value has is that value."""
    return op.operands[0] if op.operands[0].type is op.type else None


@rule(tosa.cast, passes=GREEDY, upstream="NonNarrowingCastsOptimization")
def skip_widening_cast(op: Op, build: Builder) -> Value | None:
    """A cast after one that loses nothing reads the first one's input, if TOSA has that cast."""
    inner = op.operands[0].made_by(tosa.cast)
    if inner is None or not _keeps_every_value(inner, op):
        return None
    source, target = inner.operands[0].type.element, op.type.element
    if not _has_cast(source, target) or (_needs_integer_profile(source, target) and _lacks_integer_profile(op)):
        return None
    return build(tosa.cast, inner.operands[0], type=op.type, **inner.props)


@rule(tosa.cast, exact=False, upstream="CancellingBlockScaledCastsOptimization")
def drop_block_scaled_round_trip(op: Op, build: Builder) -> Value | None:
    """A block-scaled tensor comes back from f32 or bf16 as it was, although a block that overflows would be NaN."""
    inner = op.operands[0].made_by(tosa.cast)
    if inner is None or not isinstance(op.type.element, BlockScaledType) or inner.type.element not in (F32, BF16):
        return None
    return inner.operands[0]


@rule(tensor.cast, passes=(FULL, CANONICALIZE), upstream="ChainedTensorCast")
def merge_shape_casts(op: Op, build: Builder) -> Value | None:
    """Two tensor.casts are one, unless the type between them asserts something that neither end does."""
    inner = op.operands[0].made_by(tensor.cast)
    if inner is None:
        return None
    first, middle, last = (_facts(each.type) for each in (inner.operands[0], inner.result, op.result))
    agree = all(last.get(subject, fact) == fact for subject, fact in first.items())
    return build.like(op, inner.operands[0]) if agree and middle.keys() <= first.keys() | last.keys() else None


def _facts(type: Type) -> dict[int | str, int]:
    """What a type says about the rank, and about the size along each axis."""
    sizes: dict[int | str, int] = {axis: size for axis, size in enumerate(type.shape or ()) if size is not None}
    return sizes if type.rank is None else {**sizes, "rank": type.rank}
