"""The greedy driver: applies rules to one function until none has anything left to do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from tosa_fold.errors import FoldError, InternalError
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.walk import is_dead, ops_of
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.hoisting import Hoister
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import LocalRule, Rule, Sweep

_PASSED_THROUGH = (FoldError, MemoryError, OSError)  # any other exception in a rule is our own fault


class RuleSet:
    """An ordered list of rules, indexed for the driver.

    `local` has the local rules by kind of op. They make one of the `steps`, None, which stands where the first of
    them does; the other steps are the sweeps over a function.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.local: dict[Kind, list[LocalRule]] = {}
        self.module_sweeps: list[Sweep] = []
        steps: list[Sweep | None] = []
        for rule in rules:
            if isinstance(rule, LocalRule):
                steps.append(None)
                for kind in rule.kinds:
                    self.local.setdefault(kind, []).append(rule)
            elif isinstance(rule, Sweep):
                (self.module_sweeps if rule.of_module else steps).append(rule)
        self.steps = list(dict.fromkeys([*steps, None]))


class Driver:
    """Applies a set of rules to one function, or to what a module holds beside its functions."""

    def __init__(self, scope: Op, rules: RuleSet, rewriter: Rewriter) -> None:
        self.scope, self.rules, self.rewriter = scope, rules, rewriter
        # Each round, and each rewrite of an op that a rewrite made, gets past some op. Many more of them are a cycle.
        self._max_steps = 4 * len(ops_of(scope)) + 50
        self._generation: dict[Op, int] = {}
        self._fired: Counter[str] = Counter()

    def run_to_fixpoint(self) -> None:
        """The sweeps and the local rules take turns, until each in a row has found nothing to do."""
        steps, quiet = self.rules.steps, 0
        self._share_constants()
        for step in (step for _ in range(self._max_steps) for step in steps):
            changes = self.rewriter.changes
            if step is None:
                self.queue_all()
            else:
                self.sweep(step)
            self.drain()
            quiet += 1
            if self.rewriter.changes != changes:
                quiet = 0
                self._share_constants()  # now, since doing it in the next round would call for yet another
            elif quiet == len(steps):
                return
        raise self._cycle()

    def sweep(self, sweep: Sweep) -> bool:
        """Runs a sweep once, and says whether it changed anything."""
        rewriter = self.rewriter
        changes, replacements = rewriter.changes, rewriter.replacements
        try:
            sweep.visit(self.scope, rewriter)
        except _PASSED_THROUGH:
            raise
        except Exception as error:
            raise _failure(sweep, self.scope, error) from error
        if rewriter.changes != changes:
            self.record(sweep, max(rewriter.replacements - replacements, 1))
        return rewriter.changes != changes

    def queue_all(self, top_down: bool = True) -> None:
        """Queues every op. Constants are shared on the way, as in MLIR, so a duplicate's users come earlier."""
        rewriter, hoister = self.rewriter, Hoister(self.rewriter)
        worklist = rewriter.worklist = {}
        for op in ops_of(self.scope):
            worklist[op] = None
            if op.kind.is_constant:
                hoister.place(op)
        if top_down:
            rewriter.worklist = dict.fromkeys(reversed(worklist))

    def drain(self) -> None:
        """For each op in the worklist: erase it if it is dead, or else apply the first rule that matches."""
        rewriter, local = self.rewriter, self.rules.local
        worklist, build = rewriter.worklist, rewriter.builder(self.scope)
        while worklist:
            op = build.origin = worklist.popitem()[0]
            if op.block is None:
                continue
            if is_dead(op):
                rewriter.erase(op)
                continue
            for rule in local.get(op.kind, ()):
                try:
                    found = rule.match(op, build)
                except _PASSED_THROUGH:
                    raise
                except Exception as error:
                    raise _failure(rule, op, error) from error
                if found is not None and self._replace(op, [found] if isinstance(found, Value) else found, build):
                    self.record(rule, 1)
                    break
                if build.built:
                    build.discard()

    def record(self, rule: Rule, times: int) -> None:
        self.rewriter.context.fired[rule.name] += times
        self._fired[rule.name] += times

    def _share_constants(self) -> None:
        hoister = Hoister(self.rewriter)
        for op in ops_of(self.scope):
            if op.kind.is_constant:
                hoister.place(op)
        self.drain()

    def _replace(self, op: Op, values: Sequence[Value], build: Builder) -> bool:
        built = build.built
        if not self.rewriter.replace(op, values, build):
            return False
        generation = self._generation.pop(op, 0) + 1
        if generation > self._max_steps:
            raise self._cycle()
        self._generation.update(dict.fromkeys(built, generation))
        return True

    def _cycle(self) -> InternalError:
        busiest = self._fired.most_common()
        names = ", ".join(f"'{name}'" for name, times in busiest if times * 10 >= busiest[0][1])
        return InternalError(f"rewriting by {names} never ends", self.scope.position)


def _failure(rule: Rule, op: Op, error: Exception) -> InternalError:
    cause = f"{type(error).__name__}: {error}"
    return InternalError(f"rule '{rule.name}' failed on '{op.kind.name}' ({cause})", op.position)
