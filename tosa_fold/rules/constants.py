"""Folding all that is constant."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.ir.walk import ops_of
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep


def _fold_from(op: Op, rewriter: Rewriter) -> None:
    rewriter.context.evaluator.fold_from(op, rewriter.replace_by_constants)


@sweep(resume=_fold_from)
def fold_constants(function: Op, rewriter: Rewriter) -> None:
    """Ops that depend on constants alone become constants, unless the model would swell."""
    rewriter.context.evaluator.fold_all(ops_of(function), rewriter.replace_by_constants)
