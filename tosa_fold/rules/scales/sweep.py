"""The rule that lets scales travel. It loads its solver, and NumPy, only where there is a scale."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.matching import is_float


@sweep(exact=False)
def fold_into_weights(scope: Op, rewriter: Rewriter) -> None:
    """A constant scale travels through linear ops, products and fan-out until weights or other constants take it."""
    if any(op.kind is tosa.mul and is_float(op.type) for op in ops_of(scope)):
        from tosa_fold.rules.scales.travel import Travel

        for per_channel in (False, True):
            Travel(ops_of(scope), rewriter, per_channel).run()
