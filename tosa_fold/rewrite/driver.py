"""The greedy driver: applies rules to one function until none has anything left to do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from tosa_fold.errors import FoldError, InternalError
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.hoisting import Hoister
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import LocalRule, Rule, Sweep
from tosa_fold.rewrite.scope import is_dead, ops_of

_NOT_OUR_FAULT = (FoldError, MemoryError, OSError)


class RuleSet:
    """Local rules by kind of op, folds first. `steps` are the sweeps, with None where the first local rule stood."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        rules = list(rules)
        self.steps = list(dict.fromkeys([*(rule if isinstance(rule, Sweep) else None for rule in rules), None]))
        self.local: dict[Kind, list[LocalRule]] = {}
        for rule in sorted(rules, key=lambda rule: not rule.is_fold):
            if isinstance(rule, LocalRule):
                for kind in rule.kinds:
                    self.local.setdefault(kind, []).append(rule)


class Driver:
    """Works on one scope. `max_rewrites` bounds the patterns that one round applies."""

    def __init__(
        self, scope: Op, rules: RuleSet, rewriter: Rewriter, top_down: bool = True, max_rewrites: int = -1
    ) -> None:
        self._scope, self._rules, self._rewriter = scope, rules, rewriter
        self._top_down, self._max_rewrites = top_down, max_rewrites
        # Each round, and each rewrite of an op that a rewrite made, gets past some op. Many more of them are a cycle.
        self._patience = 4 * len(ops_of(scope)) + 50
        self._generation: dict[Op, int] = {}
        self._fired: Counter[str] = Counter()

    def run_rounds(self, limit: int) -> bool:
        """As MLIR does: rounds until one changes nothing. False if `limit` rounds were not enough."""
        rounds = 0
        while rounds != limit:
            rounds += 1
            self._queue_all()
            changes = self._rewriter.changes
            self._drain()
            if self._rewriter.changes == changes:
                return True
        return False

    def run_to_fixpoint(self) -> None:
        """The sweeps and the local rules take turns, until each in a row has found nothing to do."""
        steps = [step for step in self._rules.steps if step is None or not step.of_module]
        quiet = 0
        self._share_constants()
        for step in (step for _ in range(self._patience) for step in steps):
            changes = self._rewriter.changes
            if step is None:
                self._queue_all()
            else:
                self.sweep(step)
            self._drain()
            quiet += 1
            if self._rewriter.changes != changes:
                quiet = 0
                self._share_constants()  # now, since doing it in the next round would call for yet another
            elif quiet == len(steps):
                return
        raise self._cycle()

    def sweep(self, sweep: Sweep) -> bool:
        """Whether it changed anything."""
        rewriter = self._rewriter
        changes, replacements = rewriter.changes, rewriter.replacements
        try:
            sweep.visit(self._scope, rewriter)
        except _NOT_OUR_FAULT:
            raise
        except Exception as error:
            raise _failure(sweep, self._scope, error) from error
        if rewriter.changes != changes:
            self._count(sweep, max(rewriter.replacements - replacements, 1))
        return rewriter.changes != changes

    def _share_constants(self) -> None:
        hoister = Hoister(self._rewriter)
        for op in ops_of(self._scope):
            if op.kind.holds:
                hoister.place(op)
        self._drain()

    def _queue_all(self) -> None:
        """Shares constants on the way, as MLIR does: the users of a duplicate get an earlier place in the queue."""
        rewriter, hoister = self._rewriter, Hoister(self._rewriter)
        worklist = rewriter.worklist = {}
        for op in ops_of(self._scope):
            worklist[op] = None
            if op.kind.holds:
                hoister.place(op)
        if self._top_down:
            rewriter.worklist = dict.fromkeys(reversed(worklist))

    def _drain(self) -> None:
        """For each op in the worklist: erase it if it is dead, or else apply the first rule that matches."""
        rewriter, local = self._rewriter, self._rules.local
        worklist, build, rewrites_left = rewriter.worklist, rewriter.builder(self._scope), self._max_rewrites
        while worklist and rewrites_left:
            op = build.origin = worklist.popitem()[0]
            if op.block is None:
                continue
            if is_dead(op):
                rewriter.erase(op)
                continue
            for rule in local.get(op.kind, ()):
                try:
                    found = rule.match(op, build)
                except _NOT_OUR_FAULT:
                    raise
                except Exception as error:
                    raise _failure(rule, op, error) from error
                if found is not None and self._apply(op, [found] if isinstance(found, Value) else found, build):
                    self._count(rule, 1)
                    rewrites_left -= not rule.is_fold
                    break
                if build.built:
                    build.discard()

    def _apply(self, op: Op, values: Sequence[Value], build: Builder) -> bool:
        """Replace an op, unless that would change a type or bring in an op that the output's reader lacks."""
        if [value.type for value in values] != [result.type for result in op.results]:
            return False
        if not all(made.kind is op.kind or build.context.available(made.kind) for made in build.built):
            return False
        successors, generation = {value.op for value in values}, self._generation.pop(op, 0) + 1
        if generation > self._patience:
            raise self._cycle()
        for made in build.built:
            self._generation[made] = generation
            if made in successors:
                made.position, made.location = op.position, op.location
                if op.attrs and not made.kind.holds:
                    made.attrs = {**made.attrs, **op.attrs}
        self._rewriter.insert(build, op)
        self._rewriter.replace(op, values)
        return True

    def _count(self, rule: Rule, times: int) -> None:
        self._rewriter.context.fired[rule.name] += times
        self._fired[rule.name] += times

    def _cycle(self) -> InternalError:
        busiest = self._fired.most_common()
        names = ", ".join(f"'{name}'" for name, times in busiest if times * 10 >= busiest[0][1])
        return InternalError(f"rewriting by {names} never ends", self._scope.position)


def _failure(rule: Rule, op: Op, error: Exception) -> InternalError:
    cause = f"{type(error).__name__}: {error}"
    return InternalError(f"rule '{rule.name}' failed on '{op.kind.name}' ({cause})", op.position)
