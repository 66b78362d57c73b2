"""Folding all that is constant."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import has_scales
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep


@sweep()
def fold_constants(function: Op, rewriter: Rewriter) -> None:
    """Ops that depend on constants alone become constants, unless the model would swell."""
    rewriter.context.evaluator.fold_all(ops_of(function), rewriter.replace_by_constants)


@rule(*[kind for kind in DEFINITIONS.values() if kind.elementwise])
def fold_new_splats(op: Op, build: Builder) -> list[Value] | None:
    """An elementwise op on splats that another rule brought together folds at once, not a round later."""
    data = op.operands[: op.kind.elementwise]
    if not all(value.constant for value in data) or (op.kind is tosa.rescale and op.per_channel) or has_scales(op.type):
        return None
    return build.folded(op) if all(value.scalar is not None and not has_scales(value.type) for value in data) else None
