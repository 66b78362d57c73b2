"""Selects that have no choice to make, or a simpler one."""

from __future__ import annotations

from itertools import combinations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import GREEDY, rule
from tosa_fold.rules.matching import broadcast_is_known


@rule(tosa.select, passes=GREEDY)
def select_between_equals(op: Op, build: Builder) -> Value | None:
    """select(p, x, x) is x."""
    predicate, on_true, on_false = op.operands
    return on_true if on_true is on_false and broadcast_is_known(predicate.type, on_true.type) else None


@rule(tosa.select, passes=GREEDY)
def select_on_splat(op: Op, build: Builder) -> Value | None:
    """A predicate that is the same everywhere chooses one side."""
    predicate, on_true, on_false = op.operands
    if predicate.scalar is None or not all(broadcast_is_known(a.type, b.type) for a, b in combinations(op.operands, 2)):
        return None
    return on_true if predicate.scalar else on_false


@rule(tosa.select, passes=GREEDY, upstream="SelectOp")
def select_on_negation(op: Op, build: Builder) -> Value | None:
    """select(not p, a, b) is select(p, b, a)."""
    predicate, on_true, on_false = op.operands
    negation = predicate.made_by(tosa.logical_not)
    return None if negation is None else build.like(op, negation.operands[0], on_false, on_true)
