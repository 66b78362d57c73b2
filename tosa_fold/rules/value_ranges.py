"""Comparisons, selects and bounds whose outcome the ranges of integers decide. A guard of floats always stays."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I1, is_float, is_plain
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.matching import broadcast_is_known

if TYPE_CHECKING:
    from tosa_fold.analysis.ranges import Ranges

_CHOICES = frozenset([tosa.select, tosa.clamp, tosa.maximum, tosa.minimum])
_TESTS = frozenset([*tosa.COMPARISONS, tosa.logical_and, tosa.logical_or, tosa.cast])


@sweep(*_CHOICES, *_TESTS)
def drop_decided_choices(function: Op, rewriter: Rewriter) -> None:
    """A select or a bound of integers that cannot act goes, and a test with one possible outcome is a constant."""
    ops = [op for op in ops_of(function) if op.kind in _CHOICES or (op.kind in _TESTS and op.type.element is I1)]
    ops = [op for op in ops if not is_float(op.operands[0].type)]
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
        return op.input if ranges[op.input].within(op.min_val, op.max_val) else None
    if not broadcast_is_known(*op.operands):
        return None
    if op.kind is tosa.select:
        condition = ranges[op.input1]
        return (op.input2 if condition.low else op.input3) if condition.is_single else None
    for larger, smaller in op.operands, op.operands[::-1]:
        if ranges[larger].low >= ranges[smaller].high:
            return larger if op.kind is tosa.maximum else smaller
    return None
