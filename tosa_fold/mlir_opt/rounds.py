"""The policy of MLIR's greedy driver."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.ir.walk import ops_of
from tosa_fold.mlir_opt.patterns import LABELS
from tosa_fold.rewrite.driver import MANY, Driver
from tosa_fold.rewrite.rule import Rule

MAX_ROUNDS = 10


class Rounds(Driver):
    """A driver that goes over all ops a limited number of times, and may apply a limited number of patterns in each."""

    def run(self, top_down: bool, max_rounds: int = MAX_ROUNDS, max_rewrites: int = -1) -> bool:
        """Whether a round changed nothing. A limit of -1 is none."""
        while max_rounds:
            max_rounds, self._top_down = max_rounds - 1, top_down
            self.queue_ops(top_down)
            changes, self._rewrites_left = self.rewriter.changes, max_rewrites
            if max_rewrites:
                self.drain()
            if self.rewriter.changes == changes:
                return True
        return False

    def must_wait(self, op: Op) -> bool:
        """From the last op up, many uses would be handed on from one replaced op to the next."""
        if not self._top_down and self.generation.get(op, 0) > MANY:
            self._turn_around()
        return super().must_wait(op) or (not self._top_down and any(len(result.uses) > MANY for result in op.results))

    def _turn_around(self) -> None:
        """An op is climbing a long chain, as each link of it would. From the top, one step each is enough."""
        self._top_down = True
        self.rewriter.worklist.clear()
        self.rewriter.worklist.update(dict.fromkeys(reversed(ops_of(self.scope)), True))

    def record(self, rule: Rule, times: int) -> None:
        super().record(rule, times)
        self._rewrites_left -= rule in LABELS  # folds do not count
        if not self._rewrites_left:
            self.rewriter.worklist.clear()
            self.waiting.clear()
