"""Casts that change nothing, and casts in a row."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import BF16, F32, BlockScaledType, IntegerType, Type, holds_all_values, is_float
from tosa_fold.ops import tensor, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.target.environment import lacks_integer_profile
from tosa_fold.target.profiles import cast_needs_integer_profile, has_cast


@rule(tosa.cast, tensor.cast)
def drop_same_type_cast(op: Op, build: Builder) -> Value | None:
    """A cast to the type that a value has is that value."""
    (source,) = op.operands
    return source if source.type is op.type else None


@rule(tosa.cast)
def cancel_cast_round_trip(op: Op, build: Builder) -> Value | None:
    """A cast to a type that holds every value, and back, is x."""
    inner = op.input.made_by(tosa.cast)
    if inner is None or inner.input_unsigned or op.input_unsigned or inner.input.type is not op.type:
        return None
    end, middle = op.type.element, inner.type.element
    if isinstance(end, IntegerType) and isinstance(middle, IntegerType):  # the bits come back, whatever the signs
        return inner.input if end.bits <= middle.bits else None
    return inner.input if holds_all_values(middle, end) else None


@rule(tosa.cast)
def skip_widening_cast(op: Op, build: Builder) -> Value | None:
    """A cast after one that loses nothing reads the first one's input, if TOSA has that cast."""
    inner = op.input.made_by(tosa.cast)
    if inner is None or not _keeps_every_value(inner, op):
        return None
    source, result = inner.input.type.element, op.type.element
    if not has_cast(source, result) or (cast_needs_integer_profile(source, result) and lacks_integer_profile(op)):
        return None
    return build(tosa.cast, inner.input, type=op.type, **inner.props)


def _keeps_every_value(inner: Op, outer: Op) -> bool:
    """Whether `outer` reads the same number that `inner` did."""
    source, middle = inner.input.type.element, inner.type.element
    if not (isinstance(source, IntegerType) and isinstance(middle, IntegerType)):
        return is_float(source) and holds_all_values(middle, source)
    if source.prefix != middle.prefix or source.bits > middle.bits:
        return False
    return inner.input_unsigned == outer.input_unsigned or (inner.input_unsigned and source is not middle)


@rule(tosa.cast, exact=False)
def drop_block_scaled_round_trip(op: Op, build: Builder) -> Value | None:
    """A block-scaled tensor comes back from f32 or bf16 as it was, although a block that overflows would be NaN."""
    inner = op.input.made_by(tosa.cast)
    if inner is None or not isinstance(op.type.element, BlockScaledType) or inner.type.element not in (F32, BF16):
        return None
    return inner.input


@rule(tensor.cast)
def merge_shape_casts(op: Op, build: Builder) -> Value | None:
    """Two tensor.casts are one, unless the type between them asserts something that neither end does."""
    inner = op.source.made_by(tensor.cast)
    if inner is None:
        return None
    first, middle, last = (_facts(value.type) for value in (inner.source, inner.result, op.result))
    agree = all(last.get(subject, fact) == fact for subject, fact in first.items())
    return build.like(op, inner.source) if agree and middle.keys() <= first.keys() | last.keys() else None


def _facts(type: Type) -> dict[int | str, int]:
    """What a type says about the rank, and about the size along each axis."""
    sizes: dict[int | str, int] = {axis: size for axis, size in enumerate(type.shape or ()) if size is not None}
    return sizes if type.rank is None else {**sizes, "rank": type.rank}
