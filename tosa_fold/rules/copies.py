"""Whether rewriting a constant would leave the model with two copies of its data."""

from __future__ import annotations

from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.ir.graph import Value
from tosa_fold.ir.walk import ops_of


def may_rewrite(constant: Value, uses: int, evaluator: Evaluator) -> bool:
    """Whether `uses` of a constant's uses may read a changed copy: it is small, or its data then goes."""
    elements = constant.constant
    if elements is None or elements.data is None:
        return False
    if elements.size <= evaluator.max_growth:
        return True
    if len(constant.uses) > uses or elements.blob is None:
        return len(constant.uses) <= uses
    scope = constant.op and next((op for op in constant.op.ancestors() if op.kind.isolated), None)
    others = [op.result for op in ops_of(scope) if op.kind.is_constant and op is not constant.op] if scope else []
    named_again = any(other.uses and other.constant and other.constant.blob is elements.blob for other in others)
    return not named_again and elements.blob not in evaluator.shared_blobs
