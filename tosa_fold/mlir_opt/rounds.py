"""The policy of MLIR's greedy driver."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.mlir_opt.patterns import LABELS
from tosa_fold.rewrite.driver import MANY, Driver
from tosa_fold.rewrite.rule import Rule

MAX_ROUNDS = 10


class Rounds(Driver):
    """A driver that goes over all ops a limited number of times, and may apply a limited number of patterns in each."""

    def run(self, top_down: bool, max_rounds: int = MAX_ROUNDS, max_rewrites: int = -1) -> bool:
        """Whether a round changed nothing. A limit of -1 is none."""
        self._top_down = top_down
        while max_rounds:
            max_rounds -= 1
            self.queue_ops(top_down)
            changes, self._rewrites_left = self.rewriter.changes, max_rewrites
            if max_rewrites:
                self.drain()
            if self.rewriter.changes == changes:
                return True
        return False

    def must_wait(self, op: Op) -> bool:
        """From the last op up, many uses would be handed on from one replaced op to the next."""
        return super().must_wait(op) or (not self._top_down and any(len(result.uses) > MANY for result in op.results))

    def record(self, rule: Rule, times: int) -> None:
        super().record(rule, times)
        self._rewrites_left -= rule in LABELS  # folds do not count
        if not self._rewrites_left:
            self.rewriter.worklist.clear()
            self.waiting.clear()
