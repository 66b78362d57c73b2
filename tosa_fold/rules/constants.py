"""Folding all that is constant."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from tosa_fold.errors import Declined
from tosa_fold.evaluate.evaluator import Evaluator, renames_blob
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.rewrite.scope import is_pure, ops_of


@sweep()
def fold_constants(function: Op, rewriter: Rewriter) -> None:
    """Ops that depend on constants alone become constants, unless the model would swell."""
    evaluator = rewriter.context.evaluator
    while subgraph := _fold_what_is_free(function, rewriter):
        from tosa_fold.evaluate.growth import Plan

        constants = [op.result for op in ops_of(function) if op.kind.holds and op.result.uses]
        wanted = Plan(subgraph, constants, evaluator).folded
        results = _compute(subgraph, wanted, evaluator)
        if results is not None:  # or else an op failed, and the plan has to do without it
            for op in reversed(wanted):
                _replace(op, results[op], rewriter)
            return


def _fold_what_is_free(function: Op, rewriter: Rewriter) -> list[Op]:
    """Folds splats and the reshapes of resources. Returns the other ops on constants alone that could be folded."""
    evaluator, known, subgraph = rewriter.context.evaluator, set[Value](), []
    for op in ops_of(function):
        if op.kind.holds and op.result.constant:
            known.add(op.result)
        if not known.issuperset(op.operands) or not _is_computation(op) or op in evaluator.failed:
            continue
        from tosa_fold.evaluate.computing import check_effort, check_meaning
        from tosa_fold.evaluate.splats import fold_splats

        operands = [constant for each in op.operands if (constant := each.constant)]
        try:
            check_meaning(op)
            free = None
            if len(operands) == len(op.operands):
                free = operands[0].reshaped(op.type) if renames_blob(op, operands) else fold_splats(op, operands)
            if free:
                known.update(_replace(op, [free], rewriter))
                continue
            check_effort(op)
        except Declined as declined:
            evaluator.reasons[op] = declined.with_traceback(None)
        else:
            subgraph.append(op)
            known.update(op.results)
    return subgraph


def _is_computation(op: Op) -> bool:
    if not op.operands or not op.results or not is_pure(op):
        return False
    if not op.regions:
        return True
    inside: set[Value] = {value for each in (op, *op.nested()) for block in each.blocks() for value in block.arguments}
    inside.update([value for each in op.nested() for value in each.results])
    return all(value in inside or value.constant for each in op.nested() for value in each.operands)


def _compute(subgraph: Sequence[Op], wanted: Sequence[Op], evaluator: Evaluator) -> dict[Op, list[Elements]] | None:
    """The results of the wanted ops, or None if any op fails. A temporary is dropped after its last use."""
    readers = Counter(wanted)
    for op in reversed(subgraph):
        if readers[op]:
            readers.update(_producers(op))
    results: dict[Op, list[Elements]] = {}
    complete = True
    for op in subgraph:
        if not readers[op] or not all(each in results for each in _producers(op)):
            continue
        operands = [each.constant or results[each.op][each.op.results.index(each)] for each in op.operands if each.op]
        try:
            results[op] = evaluator.compute(op, operands)
        except Declined as declined:
            evaluator.reasons[op], complete = declined.with_traceback(None), False
        for each in _producers(op):
            readers[each] -= 1
            if not readers[each]:
                del results[each]
    return results if complete else None


def _producers(op: Op) -> Iterator[Op]:
    return (each.op for each in op.operands if each.op and not each.op.kind.holds)


def _replace(op: Op, results: Sequence[Elements], rewriter: Rewriter) -> list[Value]:
    if op.block is None:  # it went with the region that held it
        return []
    build = rewriter.builder(op)
    constants = [build.constant(elements, old.type) for elements, old in zip(results, op.results)]
    rewriter.insert(build, op)
    rewriter.replace(op, constants)
    return constants


@rule(tosa.transpose, tosa.reshape, tosa.slice, tosa.reverse)
def rearrange_before_widening(op: Op, build: Builder) -> Value | None:
    """A transpose, reshape or slice of a widened weight moves in front of the cast and folds there."""
    cast, evaluator = op.operands[0].made_by(tosa.cast), build.context.evaluator
    if cast is None or len(cast.result.uses) > 1 or evaluator.max_growth == math.inf:
        return None
    weight = cast.operands[0]
    stored = weight.constant
    if stored is None or stored.type.element is not weight.type.element or op.type.element is not cast.type.element:
        return None
    if len(weight.uses) > 1 and stored.size > evaluator.max_growth and not (stored.blob and op.kind is tosa.reshape):
        return None
    moved = build.like(op, weight, *op.operands[1:], type=op.type.with_element(weight.type.element))
    folded = moved.op and build.folded(moved.op)
    return build.like(cast, folded[0], type=op.type) if folded else None
