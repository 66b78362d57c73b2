"""`--tosa-gather-scatter-hardening`."""

from __future__ import annotations

from tosa_fold.analysis.interval import Range
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import tensor
from tosa_fold.ops import tosa
from tosa_fold.ops.verifier import located
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule


@rule(*tosa.SCATTER_GATHER)
def bound_indices(op: Op, build: Builder) -> Value | None:
    """An index that may lie outside the rows of a gather or a scatter becomes the nearest one inside."""
    values, indices, *others = op.operands
    rows = values.type.shape and values.type.shape[1]
    taken = op.row_count.scalar if op.kind is tosa.row_gather else 1
    if not rows or not taken or taken > rows:
        raise located(op, "requires a statically known indexed dimension for gather/scatter hardening")
    last = min(rows - taken, Range.of_type(indices.type).high)
    if _written_bounds(indices).within(0, last):
        return None
    bounds = [build.splat(number, tensor([1, 1], indices.type.element)) for number in (0, last)]
    for kind, bound in zip((tosa.maximum, tosa.minimum), bounds):
        indices = build(kind, indices, bound, type=indices.type)
    return build.like(op, values, indices, *others)


def _written_bounds(value: Value, depth: int = 2) -> Range:
    """What a maximum and a minimum tell. The range analysis would also trust that no op before them overflows."""
    op = value.op
    if value.scalar is not None:
        return Range(value.scalar, value.scalar)
    if op is None or op.kind not in (tosa.maximum, tosa.minimum) or not depth:
        return Range.of_type(value.type)
    first, second = (_written_bounds(operand, depth - 1) for operand in op.operands)
    extreme = max if op.kind is tosa.maximum else min
    return Range(extreme(first.low, second.low), extreme(first.high, second.high))
