"""What the rules of one pass over one module share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Protocol

from tosa_fold.evaluate.budget import Budget
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.files.store import Store
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.target.environment import Target


class Fired(Protocol):
    """What the journal knows of a rule."""

    name: str
    exact: bool
    rounds: bool


class Journal(list[tuple[Fired, Op]]):
    """The rules that changed a module, in order, each with its op or scope.

    None runs once there are `fuel` entries, so a bisection can look at the module after any of them.
    """

    fuel = float("inf")


class Context:
    def __init__(self, evaluator: Evaluator, may_build: Callable[[Kind], bool], fired: Counter[str]) -> None:
        self.evaluator, self.budget = evaluator, evaluator.budget
        self.may_build = may_build  # whether the consumer of the output knows an op
        self.fired = fired  # how often each rule changed something
        self.journal = Journal()
        self.keeps_zero_sign = False  # as the full job does without --fast-math
        self.keeps_fused_groups = False  # see `target/fused_groups.py`; as the full job does
        self.target: Target | None = None  # of --target
        self.trusts_i64 = False  # to fit in 32 bits, as --narrow-i64 says
        self.inlining_threshold = float("inf")  # how large a callee may be, in percent of its caller
        self.changes: list[str] = []  # what the user has to be told: lost precision and new signatures

    @staticmethod
    def outside_passes(module: Op, store: Store) -> Context:
        """For a change that is no optimization: it may build any op, lets no fold grow, and is not counted."""
        return Context(Evaluator(Budget(module, 0), store, keeps_resources=False), lambda kind: True, Counter())
