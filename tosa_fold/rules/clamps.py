"""Clamps that change nothing, clamps in a row, and bounds that make a clamp."""

from __future__ import annotations

import math

from tosa_fold.analysis.zeros import is_minus_zero
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import is_float, is_plain
from tosa_fold.numerics.formats import IntFormat, Number
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.matching import broadcasts_to, must_keep_zero, only_from


@rule(tosa.clamp)
def drop_full_range_clamp(op: Op, build: Builder) -> Value | None:
    """A clamp to all that the type holds is its input, unless it replaces NaN."""
    format, low, high = op.type.format, op.min_val, op.max_val
    if isinstance(format, IntFormat):
        covers = low <= format.lowest and high >= format.highest
    else:
        covers = low == -math.inf and high == math.inf and op.nan_mode == "PROPAGATE"
    return op.input if covers and is_plain(op.type) else None


@rule(tosa.clamp)
def merge_clamps(op: Op, build: Builder) -> Value | None:
    """Two clamps whose ranges overlap are one, to the overlap."""
    inner = op.input.made_by(tosa.clamp)
    if inner is None or not (op.min_val < inner.max_val and inner.min_val < op.max_val):
        return None
    if (inner.nan_mode, op.nan_mode) == ("PROPAGATE", "IGNORE"):
        return None  # NaN would become the greater of the lower bounds, not the outer one
    zeros_differ = _are_opposite_zeros(op.min_val, inner.min_val) or _are_opposite_zeros(op.max_val, inner.max_val)
    if zeros_differ and must_keep_zero(op, build):
        return None
    low = max(op.props["min_val"], inner.props["min_val"], key=lambda bound: bound.value)
    high = min(op.props["max_val"], inner.props["max_val"], key=lambda bound: bound.value)
    return build.like(op, inner.input, min_val=low, max_val=high, nan_mode=inner.nan_mode)


def _are_opposite_zeros(first: Number, second: Number) -> bool:
    return first == second and is_minus_zero(first) != is_minus_zero(second)


@rule(tosa.minimum, tosa.maximum)
def bounds_to_clamp(op: Op, build: Builder) -> Value | None:
    """A maximum and a minimum of floats with single numbers are one clamp."""
    inner = only_from(op.input1, tosa.maximum if op.kind is tosa.minimum else tosa.minimum)
    if inner is None or not is_float(op.type) or inner.nan_mode != op.nan_mode:
        return None
    if op.kind is tosa.maximum and op.nan_mode == "IGNORE":
        return None  # this order turns NaN into the upper bound, and a clamp into the lower
    x, bounds = inner.input1, {inner.kind: inner.input2, op.kind: op.input2}
    low, high = bounds[tosa.maximum].scalar, bounds[tosa.minimum].scalar
    if low is None or high is None or not low < high or not all(broadcasts_to(b.type, x.type) for b in bounds.values()):
        return None
    min_val, max_val = (NumberAttr.of(bound, x.type.element) for bound in (low, high))
    return build(tosa.clamp, x, type=op.type, min_val=min_val, max_val=max_val, nan_mode=op.nan_mode)
