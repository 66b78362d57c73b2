"""Keeping the results of a public function apart, since a TOSA graph names each output once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.walk import is_pure, scopes
from tosa_fold.ops import func, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep


def results_of(module: Op) -> dict[Op, list[Value]]:
    """What each return of a public function gives."""
    public = [op for op in scopes(module) if func.is_entry(op)]
    return {end: list(end.operands) for function in public for end in func.returns(function)}


@sweep(of_module=True)
def part_merged_results(module: Op, rewriter: Rewriter, before: Mapping[Op, Sequence[Value]]) -> None:
    """Results that other rules have made one value, other than a constant, are parted again by an identity."""
    for end, originals in before.items():
        if end.block is not None and rewriter.context.may_build(tosa.identity):
            _separate(end, originals, rewriter)


def _separate(end: Op, originals: Sequence[Value], rewriter: Rewriter) -> None:
    stands_for: dict[Value, Value] = {}
    copies: dict[Value, Value] = {}
    for index, (value, original) in enumerate(zip(list(end.operands), originals)):
        if stands_for.setdefault(value, original) is original or (value.op and value.op.kind.is_constant):
            continue
        if original not in copies:
            build = rewriter.builder(original.op or end)
            copies[original] = _copy(value, build)
            rewriter.insert(build, end)
        rewriter.set_operand(end, index, copies[original])


def _copy(value: Value, build: Builder) -> Value:
    """An identity of a value. One of a type that TOSA lacks is computed again instead."""
    try:
        tosa.identity.infer([value], {})
    except FoldError:
        maker = value.op
        if maker is None or not is_pure(maker):
            return value
        return build.clone(maker, {}).results[maker.results.index(value)]
    return build(tosa.identity, value, type=value.type)
