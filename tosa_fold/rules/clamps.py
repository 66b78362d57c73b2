"""Clamps that change nothing, and clamps in a row."""

from __future__ import annotations

import math

from tosa_fold.analysis.zeros import is_minus_zero
from tosa_fold.ir.graph import Op, Value
from tosa_fold.numerics.formats import IntFormat, Number
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import GREEDY, rule
from tosa_fold.rules.matching import is_plain, must_keep_zero


@rule(tosa.clamp, passes=GREEDY, upstream="ClampIsNoOp")
def drop_full_range_clamp(op: Op, build: Builder) -> Value | None:
    """A clamp to all that the type holds is its input, unless it replaces NaN."""
    format, low, high = op.type.format, op["min_val"], op["max_val"]
    if isinstance(format, IntFormat):
        covers = low <= format.lowest and high >= format.highest
    else:
        covers = low == -math.inf and high == math.inf and op["nan_mode"] == "PROPAGATE"
    return op.operands[0] if covers and is_plain(op.type) else None


@rule(tosa.clamp, passes=GREEDY, upstream="ClampClampOptimization")
def merge_clamps(op: Op, build: Builder) -> Value | None:
    """Two clamps whose ranges overlap are one, to the overlap."""
    inner = op.operands[0].made_by(tosa.clamp)
    if inner is None or not (op["min_val"] < inner["max_val"] and inner["min_val"] < op["max_val"]):
        return None
    if (inner["nan_mode"], op["nan_mode"]) == ("PROPAGATE", "IGNORE"):
        return None  # NaN would become the greater of the lower bounds, not the outer one
    if any(_are_opposite_zeros(op[name], inner[name]) for name in ("min_val", "max_val")) and must_keep_zero(op, build):
        return None
    low = max(op.props["min_val"], inner.props["min_val"], key=lambda bound: bound.value)
    high = min(op.props["max_val"], inner.props["max_val"], key=lambda bound: bound.value)
    return build.like(op, inner.operands[0], min_val=low, max_val=high, nan_mode=inner["nan_mode"])


def _are_opposite_zeros(first: Number, second: Number) -> bool:
    return first == second and is_minus_zero(first) != is_minus_zero(second)
