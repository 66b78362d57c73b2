"""TOSA lets an op's types disagree on where a `?` stands. IREE does not, so a `tensor.cast` goes between them."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.analysis.shapes import ShapeInference, accepts_refinement
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Dim
from tosa_fold.ops import func, tensor, tosa
from tosa_fold.ops.dims import known
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.rules.shapes import retype_with_casts


@sweep()
def match_open_types(function: Op, rewriter: Rewriter) -> None:
    """For IREE, a value has the sizes that its operands decide, and is cast where it leaves or enters a region."""
    ops = function.walk() if function.kind is func.func else []
    if all(result.type.static is not None for op in ops for result in op.results):
        return
    inference = ShapeInference(rewriter.context.evaluator)
    inference.through(function.regions[0])
    for loose in [op.result for op in ops if op.kind is tensor.cast]:
        if not any(map(_takes_any_type, loose.users)):  # it is there to give them the `?`
            inference.stand_ins.pop(loose, None)
    if not inference.contradiction(ops):
        retype_with_casts(inference, _takes_any_type, rewriter)
    for op in [op for op in ops if op.kind in (tosa.cond_if, tosa.while_loop)]:
        ends = [block.last for block in op.blocks()]
        for end in filter(None, ends if op.kind is tosa.cond_if else [op, ends[1]]):
            for index, (value, result) in enumerate(zip(end.operands, op.results)):
                if value.type is not result.type:
                    build = rewriter.builder(end)
                    rewriter.set_operand(end, index, build(tensor.cast, value, type=result.type), build)


def _takes_any_type(op: Op) -> bool:
    return accepts_refinement(op) and op.kind not in (tosa.yield_, tosa.while_loop)


@rule(tosa.transpose, *tosa.SCATTER_GATHER)
def pin_operand_sizes(op: Op, build: Builder) -> Value | None:
    """For IREE, the operands of a transpose, a gather or a scatter have the sizes that its result tells."""
    if op.type.shape is None or any(x.type.shape is None for x in op.operands):
        return None
    operands = list(op.operands)
    for at, (x, sizes) in enumerate(zip(op.operands, _told_by(op, op.type.shape))):
        if (type := x.type.with_shape(map(known, x.type.shape or (), sizes))) is not x.type:
            operands[at] = build(tensor.cast, x, type=type)
    return build.like(op, *operands) if build.built else None


def _told_by(op: Op, result: Sequence[Dim]) -> list[Sequence[Dim]]:
    if op.kind is tosa.transpose:
        return [[result[op.perms.index(axis)] for axis in range(len(result))]]
    batch, rows, depth = result
    if op.kind is tosa.scatter:
        return [result, (batch, None), (batch, None, depth)]
    return [(batch, None, depth), (batch, rows if op.kind is tosa.gather else None)]
