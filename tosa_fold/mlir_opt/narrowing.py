"""What `mlir-opt`'s two narrowing passes do, less their wrong results."""

from __future__ import annotations

from tosa_fold.analysis.zeros import COPYING
from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Type
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.narrowing.modules import Narrowing
from tosa_fold.rules.narrowing.policies import proof, retypable
from tosa_fold.rules.narrowing.retyping import NARROW, Retyping, is_convertible, is_tensor_of

# `mlir-opt` narrows these without a proof, and can lose bits. Here they stay wide, and the pass still succeeds.
_LEFT_WIDE = COPYING | {tosa.cast, tosa.argmax, tosa.clamp, tosa.dim, tosa.cond_if, tosa.while_loop, tosa.yield_}


def narrow(root: Op, wide: Type, rewriter: Rewriter, aggressive: bool, boundaries: bool) -> None:
    """Raises `FoldError` for a constant that does not fit, and unless `aggressive` for arithmetic that may not."""
    narrowing = Narrowing(rewriter)
    narrowing.run(root, wide, trusted=aggressive, signatures=boundaries, arguments=True)
    for op, reason in narrowing.refused.items():
        raise FoldError(reason, op.position)
    for op in retypable(root.walk(), wide):
        if op.kind not in _LEFT_WIDE:
            reason = f"'{op.kind.name}' may give another result in {NARROW[wide]}"
            raise FoldError(f"{reason}; aggressive-rewrite=1 narrows it anyway", op.position)
    _narrow_remaining_constants(root, Retyping(wide, rewriter))


def _narrow_remaining_constants(root: Op, retyping: Retyping) -> None:
    """Those that fit are stored narrow even for users that stay wide."""
    fits = proof([], retyping.wide)
    for op in [op for op in root.walk() if op.kind is tosa.const and is_tensor_of(op.result, retyping.wide)]:
        is_operand = all(user.block for user, _ in op.result.uses)  # and not a part of some op's old spelling
        if is_operand and is_convertible(op.result) and fits(op.result):
            retyping.rewriter.replace(op, [retyping.cast(retyping.narrowed(op.result, op), op.type, op)])
