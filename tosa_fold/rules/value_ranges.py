"""Comparisons, selects and bounds whose outcome the ranges of their operands decide."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I1, is_float, is_plain
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.matching import broadcast_is_known, must_keep_zero

if TYPE_CHECKING:
    from tosa_fold.analysis.ranges import Ranges

_CHOICES = frozenset([tosa.select, tosa.clamp, tosa.maximum, tosa.minimum])
_TESTS = frozenset([*tosa.COMPARISONS, tosa.logical_and, tosa.logical_or, tosa.cast])


@sweep()
def drop_decided_choices(function: Op, rewriter: Rewriter) -> None:
    """A select, clamp, maximum or minimum that cannot act goes, and a test with one possible outcome is a constant."""
    ops = [op for op in ops_of(function) if op.kind in _CHOICES or (op.kind in _TESTS and op.type.element is I1)]
    if not ops:
        return
    from tosa_fold.analysis.ranges import Ranges

    ranges = Ranges()
    for op in ops:
        build = rewriter.builder(op)
        if op.block is not None and is_plain(op.type) and (value := _decided(op, ranges, build)):
            rewriter.try_replace(op, [value], build)


def _decided(op: Op, ranges: Ranges, build: Builder) -> Value | None:
    if op.kind in _TESTS:
        outcome = ranges[op.result]
        return build.splat(outcome.low, op.type) if outcome.is_single and op.type.count else None
    if op.kind is tosa.clamp:
        return op.input if _cannot_clamp(op, ranges, build) else None
    if not broadcast_is_known(*op.operands):
        return None
    if op.kind is tosa.select:
        condition = ranges[op.input1]
        return (op.input2 if condition.low else op.input3) if condition.is_single else None
    return next((op.operands[index] for index in (0, 1) if _always_wins(op, index, ranges, build)), None)


def _cannot_clamp(op: Op, ranges: Ranges, build: Builder) -> bool:
    x = ranges[op.input]
    if x.low < op.min_val or x.high > op.max_val or (x.nan and op.nan_mode == "IGNORE"):
        return False
    return not (is_float(op.type) and x.high == op.max_val == 0 and must_keep_zero(op, build))  # the bound wins a tie


def _always_wins(op: Op, index: int, ranges: Ranges, build: Builder) -> bool:
    """Whether a maximum or minimum is its operand `index`."""
    winner, loser = ranges[op.operands[index]], ranges[op.operands[1 - index]]
    if op.kind is tosa.minimum:
        winner, loser = winner.negated(), loser.negated()
    if winner.low < loser.high or (winner if op.nan_mode == "IGNORE" else loser).nan:
        return False
    loses_ties = index == (op.kind is tosa.maximum)
    return not (is_float(op.type) and winner.low == loser.high == 0 and loses_ties and must_keep_zero(op, build))
