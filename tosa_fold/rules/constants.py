"""Folding all that is constant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from tosa_fold.errors import Declined
from tosa_fold.evaluate.evaluator import Evaluator, constant_operands, renames_blob
from tosa_fold.evaluate.limits import stays_narrow
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import has_scales
from tosa_fold.ir.walk import captures, is_pure, ops_of
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep


@sweep()
def fold_constants(function: Op, rewriter: Rewriter) -> None:
    """Ops that depend on constants alone become constants, unless the model would swell."""
    evaluator = rewriter.context.evaluator
    while subgraph := _fold_what_is_free(function, rewriter):
        from tosa_fold.evaluate.growth import Plan

        constants = [op.result for op in ops_of(function) if op.kind.is_constant and op.result.uses]
        plan = Plan(subgraph, constants, evaluator)
        wanted = plan.folded
        growth = [plan.growth.get(op, 0) for op in wanted]
        evaluator.budget.check_fits(growth)
        results = _compute(subgraph, wanted, evaluator)
        if results is not None:  # or else an op failed, and the plan has to do without it
            evaluator.budget.spend(growth)
            for op in reversed(wanted):
                rewriter.replace_by_constants(op, results[op])
            return


def _fold_what_is_free(function: Op, rewriter: Rewriter) -> list[Op]:
    """Folds splats and the reshapes of resources. Returns the other ops on constants alone that could be folded."""
    evaluator, known, subgraph = rewriter.context.evaluator, set[Value](), []
    for op in ops_of(function):
        if op.kind.is_constant and op.result.constant:
            known.add(op.result)
        if not known.issuperset(op.operands) or not _is_computation(op) or op in evaluator.failed:
            continue
        from tosa_fold.evaluate.computing import check_effort, check_meaning
        from tosa_fold.evaluate.splats import fold_splats

        try:
            check_meaning(op)
            free = None
            if operands := constant_operands(op):
                free = operands[0].reshaped(op.type) if renames_blob(op, operands) else fold_splats(op, operands)
            if free:
                known.update(rewriter.replace_by_constants(op, [free]))
                continue
            check_effort(op)
        except Declined as declined:
            evaluator.note(op, declined)
        else:
            subgraph.append(op)
            known.update(op.results)
    return subgraph


def _is_computation(op: Op) -> bool:
    if not op.operands or not op.results or not is_pure(op):
        return False
    if not op.regions:
        return True
    if op.kind is tosa.cond_if and any(stays_narrow(8, result.type.count or 0) for result in op.results):
        return False  # it is inlined, and then its ops are judged one by one
    return all(value.constant for value in captures(op.blocks()))


def _compute(subgraph: Sequence[Op], wanted: Sequence[Op], evaluator: Evaluator) -> dict[Op, list[Elements]] | None:
    """The results of the wanted ops, or None if any op fails. A temporary is dropped after its last use."""
    readers = Counter(wanted)
    for op in reversed(subgraph):
        if readers[op]:
            readers.update(_producers(op))
    results: dict[Op, list[Elements]] = {}
    complete = True
    for op in subgraph:
        if not readers[op] or not all(producer in results for producer in _producers(op)):
            continue
        operands = [x.constant or results[x.op][x.op.results.index(x)] for x in op.operands if x.op]
        try:
            results[op] = evaluator.compute(op, operands)
        except Declined as declined:
            evaluator.note(op, declined)
            complete = False
        for producer in _producers(op):
            readers[producer] -= 1
            if not readers[producer]:
                del results[producer]
    return results if complete else None


def _producers(op: Op) -> Iterator[Op]:
    return (operand.op for operand in op.operands if operand.op and not operand.op.kind.is_constant)


@rule(*[kind for kind in DEFINITIONS.values() if kind.elementwise])
def fold_new_splats(op: Op, build: Builder) -> list[Value] | None:
    """An elementwise op on splats that another rule brought together folds at once, not a round later."""
    data = op.operands[: op.kind.elementwise]
    if not all(value.constant for value in data) or (op.kind is tosa.rescale and op.per_channel) or has_scales(op.type):
        return None
    return build.folded(op) if all(value.scalar is not None and not has_scales(value.type) for value in data) else None
