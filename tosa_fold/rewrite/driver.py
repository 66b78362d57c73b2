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
LOCAL_RULES = None  # the step in which the local rules run
MANY = 64  # operands or uses: an op with more is not worth a look after each change around it


class RuleSet:
    """An ordered list of rules, indexed for the driver.

    `steps` are the sweeps over a function, and `LOCAL_RULES` in the place of the first local rule. `local` has those
    rules by kind of op.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.local: dict[Kind, list[LocalRule]] = {}
        self.module_sweeps: list[Sweep] = []
        steps: list[Sweep | None] = []
        for rule in rules:
            if isinstance(rule, LocalRule):
                steps.append(LOCAL_RULES)
                for kind in rule.kinds:
                    self.local.setdefault(kind, []).append(rule)
            elif isinstance(rule, Sweep):
                (self.module_sweeps if rule.of_module else steps).append(rule)
        self.steps = list(dict.fromkeys([*steps, LOCAL_RULES]))
        self.resumed = [step for step in steps if step and step.resume]


class Driver:
    """Applies a set of rules to one function, or to what a module holds beside its functions."""

    def __init__(self, scope: Op, rules: RuleSet, rewriter: Rewriter) -> None:
        self.scope, self.rules, self.rewriter = scope, rules, rewriter
        # Each round, and each rewrite of an op that a rewrite made, gets past some op. Many more of them are a cycle.
        self._max_steps = 4 * len(ops_of(scope)) + 50
        self.generation: dict[Op, int] = {}  # how many rewrites in a row led to an op
        self._fired: Counter[str] = Counter()
        self._journal = rewriter.context.journal
        self._kinds_seen = -1, set[Kind]()  # after how many changes
        self._wide: set[Op] = set()
        self.waiting: dict[Op, bool] = {}

    def run_to_fixpoint(self) -> None:
        """The sweeps and the local rules take turns, until each in a row has found nothing to do."""
        previous, self.rewriter.settle = self.rewriter.settle, self._settle
        try:
            self._take_turns()
        finally:
            self.rewriter.settle = previous  # a cycle would keep the pool of constants, and so the weights, alive

    def _take_turns(self) -> None:
        steps, quiet, rewriter = self.rules.steps, 0, self.rewriter
        self.queue_ops(only_changed=True)
        for count, step in enumerate(step for _ in range(self._max_steps) for step in steps):
            changes = rewriter.changes
            if step is LOCAL_RULES:
                self.queue_ops()
                self.drain()
            elif not step.kinds or not self._kinds().isdisjoint(step.kinds):
                self.sweep(step)
            quiet = quiet + 1 if rewriter.changes == changes else 0
            if quiet == len(steps):
                return
            if not quiet and count >= steps.index(LOCAL_RULES):  # until then, their first turn is near
                self.queue_ops(only_changed=True)
                self.drain()
        raise self._cycle()

    def _kinds(self) -> set[Kind]:
        if self._kinds_seen[0] != self.rewriter.changes:
            self._kinds_seen = self.rewriter.changes, {op.kind for op in ops_of(self.scope)}
        return self._kinds_seen[1]

    def sweep(self, sweep: Sweep, start: Op | None = None, **settings: object) -> bool:
        """Runs a sweep once with its `settings`, or resumes it at `start`, and says whether it changed anything."""
        rewriter, visit = self.rewriter, (start and sweep.resume) or sweep.visit
        changes, replacements, journal = rewriter.changes, rewriter.replacements, self._journal
        if len(journal) >= journal.fuel:
            return False
        journal.append((sweep, start or self.scope))  # before the local rules that it may call on
        try:
            visit(start or self.scope, rewriter, **settings)
        except _PASSED_THROUGH:
            raise
        except Exception as error:
            raise _failure(sweep, start or self.scope, error) from error
        if rewriter.changes != changes:
            self.record(sweep, max(rewriter.replacements - replacements, 1))
        else:
            journal.pop()
        return rewriter.changes != changes

    def queue_ops(self, top_down: bool = True, only_changed: bool = False) -> None:
        """Queues the ops in order, and shares constants on the way. As in MLIR, a duplicate's users come earlier.

        With `only_changed` the others keep their place too, so that a change reaches them after all that is above.
        """
        rewriter, hoister = self.rewriter, Hoister(self.rewriter)
        ops, self._wide = ops_of(self.scope), set()
        worklist = rewriter.worklist = dict.fromkeys(ops, False) | rewriter.worklist if only_changed else {}
        for op in ops:
            if not only_changed:
                worklist[op] = True
            if op.kind.is_constant:
                hoister.place(op)
        if top_down:
            rewriter.worklist = dict(reversed(worklist.items()))

    def drain(self) -> None:
        """Rewrites the ops in the worklist until it is empty. A large op waits for all others before a second look."""
        worklist, build = self.rewriter.worklist, self.rewriter.builder(self.scope)
        waiting = self.waiting
        while worklist or waiting:
            op, is_due = worklist.popitem() if worklist else waiting.popitem()
            if not is_due or op.block is None:
                continue
            if worklist and self.must_wait(op):
                waiting[op] = True
            else:
                self.rewrite(op, build)

    def must_wait(self, op: Op) -> bool:
        if len(op.operands) <= MANY:
            return False
        is_known = op in self._wide
        self._wide.add(op)
        return is_known

    def rewrite(self, op: Op, build: Builder) -> Sequence[Op]:
        """Erases an op if it is dead, or else applies the first rule that matches. Gives the ops that are new."""
        if is_dead(op):
            self.rewriter.erase(op)
            return ()
        first = op.operands[0].op if op.operands else None
        if first and first.kind.is_constant:
            for sweep in self.rules.resumed:
                if self.sweep(sweep, op) and op.block is None:
                    return ()
        build.origin = op
        for rule in self.rules.local.get(op.kind, ()):
            try:
                found = rule.match(op, build)
            except _PASSED_THROUGH:
                raise
            except Exception as error:
                raise _failure(rule, op, error) from error
            if found is not None and len(self._journal) < self._journal.fuel:
                built = build.built
                if self.rewriter.try_replace(op, [found] if isinstance(found, Value) else found, build):
                    self._journal.append((rule, op))
                    self._check_progress(op, built)
                    self.record(rule, 1)
                    return built
            if build.built:
                build.discard()
        return ()

    def _settle(self, op: Op) -> list[Op]:
        """Rewrites a queued op now, and then the ops that this builds. Gives those that stand in its place."""
        worklist, build, pending, standing = self.rewriter.worklist, self.rewriter.builder(op), [op], []
        while pending:
            op = pending.pop()
            if op.block and worklist.pop(op, False):
                pending += reversed(self.rewrite(op, build))
            standing.append(op)
        return [op for op in standing if op.block]

    def record(self, rule: Rule, times: int) -> None:
        self.rewriter.context.fired[rule.name] += times
        self._fired[rule.name] += times

    def _check_progress(self, replaced: Op, built: Sequence[Op]) -> None:
        generation = self.generation.pop(replaced, 0) + 1
        if generation > self._max_steps:
            raise self._cycle()
        self.generation.update(dict.fromkeys(built, generation))

    def _cycle(self) -> InternalError:
        busiest = self._fired.most_common()
        names = ", ".join(f"'{name}'" for name, times in busiest if times * 10 >= busiest[0][1])
        return InternalError(f"rewriting by {names} never ends", self.scope.position)


def _failure(rule: Rule, op: Op, error: Exception) -> InternalError:
    cause = f"{type(error).__name__}: {error}"
    return InternalError(f"rule '{rule.name}' failed on '{op.kind.name}' ({cause})", op.position)
