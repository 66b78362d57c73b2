"""The search for the rewrites that Vela rates best. It depends on Vela's verdicts alone, and never on time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from tosa_fold.ethos_u.plans import Place, Plan, Rewrites, look, steps
from tosa_fold.ethos_u.trials import Change, Trials
from tosa_fold.ethos_u.vela import Estimate, Refusal, Verdict
from tosa_fold.pipeline import FullJob
from tosa_fold.rewrite.rule import LocalRule, Rule
from tosa_fold.rules.ethos_u import CURES, ETHOS_U

_ROUNDS = 6
_PAIRS = 8  # steps that lose, and get a second try
Step = tuple[Place, LocalRule]


def is_within(estimate: Estimate, input: Estimate) -> bool:
    """Whether a model takes no more cycles or memory than the input, and at most 10% or 4 KiB more flash."""
    flash = input.flash + max(input.flash // 10, 4096)
    return all(figure <= limit for figure, limit in zip(estimate, input._replace(flash=flash)))


class Search:
    """`verdict` is Vela's on the module as it stands. `input` is its estimate for the first form that it compiled."""

    def __init__(self, trials: Trials, verdict: Verdict, input: Estimate | None, disabled: Collection[Rule]) -> None:
        self._trials, self.verdict, self.input, self._disabled = trials, verdict, input, disabled

    def keep_best(self, changes: Sequence[Change]) -> bool:
        """Makes the change that gains most, and says whether there was one."""
        best, verdict = None, self.verdict
        for change, rated in zip(changes, self._trials.rate(changes)):
            if self._beats(rated, verdict):
                best, verdict = change, rated
        if best is not None:
            self._keep(best, verdict)
        return best is not None

    def cure(self, preparation: FullJob) -> None:
        """Applies the rules that can remove a refusal: at all their places, and then only where and as they pay."""
        [verdict] = self._trials.rate([[preparation]])
        if not isinstance(verdict, Estimate | Refusal):  # the pass has failed, or Vela cannot be given its result
            self.verdict = self.verdict if isinstance(self.verdict, Refusal) else verdict
            return
        self._keep([preparation], verdict)
        if isinstance(verdict, Estimate):
            return
        found = self._steps(CURES)
        plans = [{place: rule for place, rule in found if rule is only} for only in CURES]
        plans += [{**dict(reversed(found)), **plan} for plan in plans]
        plan, verdict = self._best_plan(plans, plans[-1], self.verdict)
        if not isinstance(verdict, Estimate):  # so that the error names a cause that has no cure
            return self._keep(self._change(plan), self._trials.rate([self._change(plan)])[0])
        for place in dict(found):
            rest = {other: rule for other, rule in plan.items() if other != place}
            options = [rest, *[{**plan, place: rule} for other, rule in found if other == place]]
            plan, verdict = self._best_plan(options, plan, verdict)
        self._keep(self._change(plan), verdict)

    def improve(self, full_job: FullJob) -> None:
        """Each round rates every step on the same graph, and combines those that gain, starting with the best."""
        for _ in range(_ROUNDS):
            found = self._steps(ETHOS_U)
            verdicts = self._trials.rate(self._change(dict([step])) for step in found)
            rated = [(verdict.cycles, step) for verdict, step in zip(verdicts, found) if isinstance(verdict, Estimate)]
            rated.sort(key=lambda pair: pair[0])
            assert isinstance(self.verdict, Estimate)
            gaining = [step for cycles, step in rated if cycles < self.verdict.cycles]
            if not (self._combine(gaining) or self._pair([step for _, step in rated], full_job)):
                return

    def _combine(self, gaining: Sequence[Step]) -> bool:
        plan: Plan = {}
        verdict = self.verdict
        for place, rule in gaining[: max(self._trials.left, 1)]:
            options = [{**plan, place: rule}]
            plan, verdict = self._best_plan(options, plan, verdict)
        if plan:
            self._keep(self._change(plan), verdict)
        return bool(plan)

    def _pair(self, losing: Sequence[Step], full_job: FullJob) -> bool:
        """Where no step gains alone, one may together with a step that it opens, or the full job may."""
        known = set(map(look, self._trials.module.walk()))
        changes: list[Change] = [[full_job]]
        for step in losing[:_PAIRS]:
            first = self._change(dict([step]))
            module, context = self._trials.changed(first)
            opened = steps(module, self._enabled(ETHOS_U), context, max(self._trials.left - len(changes), 0), known)
            changes += [[*first, *self._change(dict([second]))] for second in opened]
        return self.keep_best(changes)

    def _steps(self, rules: Sequence[LocalRule]) -> list[Step]:
        return steps(self._trials.module, self._enabled(rules), self._trials.context, max(self._trials.left, 0) // 2)

    def _enabled(self, rules: Iterable[LocalRule]) -> list[LocalRule]:
        return [rule for rule in rules if rule not in self._disabled]

    def _change(self, plan: Plan) -> Change:
        return [Rewrites(plan, self._disabled)]

    def _best_plan(self, plans: Sequence[Plan], best: Plan, verdict: Verdict) -> tuple[Plan, Verdict]:
        for plan, rated in zip(plans, self._trials.rate(map(self._change, plans))):
            if self._beats(rated, verdict):
                best, verdict = plan, rated
        return best, verdict

    def _beats(self, new: Verdict, old: Verdict) -> bool:
        if not isinstance(new, Estimate) or (self.input and not is_within(new, self.input)):
            return False
        return not isinstance(old, Estimate) or new < old

    def _keep(self, change: Change, verdict: Verdict) -> None:
        self._trials.keep(change)
        self.verdict = verdict
        if self.input is None and isinstance(verdict, Estimate):
            self.input = verdict
