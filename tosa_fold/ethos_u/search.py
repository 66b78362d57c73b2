"""The search for the rewrites that Vela rates best. It depends on Vela's verdicts alone, and never on time."""

from __future__ import annotations

from collections.abc import Collection, Container, Sequence
from itertools import chain
from typing import TypeGuard, TypeVar

from tosa_fold.ethos_u.plans import Case, Plan, Rewrites, Step, steps
from tosa_fold.ethos_u.trials import Change, Trials
from tosa_fold.ethos_u.vela import Estimate, Refusal, Verdict
from tosa_fold.pipeline import FullJob
from tosa_fold.rewrite.rule import Rule
from tosa_fold.rules.ethos_u import CURES, ETHOS_U

Option = TypeVar("Option")
_PAIRS = 8  # how many of the steps that lose alone are tried with a second one


class Search:
    """`verdict` is Vela's on the module as it stands.

    `input` sets the limits. If Vela refuses the input, it is the estimate for the first form that Vela compiles.
    """

    def __init__(self, trials: Trials, verdict: Verdict, input: Estimate | None, disabled: Collection[Rule]) -> None:
        self._trials, self.verdict, self._input, self._disabled = trials, verdict, input, disabled
        self._rules = [rule for rule in ETHOS_U if rule not in disabled]

    def start(self, full_job: FullJob) -> None:
        """Runs the full job, unless Vela rates the module better without it."""
        [verdict] = self._trials.rate([[full_job]])
        if self._is_allowed(verdict) and not _gains(self.verdict, verdict):
            self._keep([full_job], verdict)

    def cure(self, preparation: FullJob) -> None:
        """Applies the rules that can remove a refusal: at all their places, and then only where and as they pay."""
        trials = self._trials
        [verdict] = trials.rate([[preparation]])
        if not isinstance(verdict, Estimate | Refusal):  # the pass has failed, or Vela cannot be given its result
            self.verdict = self.verdict if isinstance(self.verdict, Refusal) else verdict
            return
        self._keep([preparation], verdict)
        cures = [rule for rule in self._rules if rule in CURES]
        if isinstance(verdict, Estimate) or not (found := steps(trials.module, cures, trials.context, trials.width)):
            return
        everywhere = dict(reversed(list(found)))  # the first rule for each place
        singly = [{place: rule for place, rule in found if rule is only} for only in cures]
        plans: list[Plan] = [everywhere, *[plan for one in singly if one for plan in (one, everywhere | one)]]
        # If none helps, all stay applied, so that the error names a cause that has no cure.
        verdicts = self._rate(plans)
        plan, verdict = self._best(plans, verdicts, plans[0], verdicts[0])
        for place in everywhere if isinstance(verdict, Estimate) else ():
            plans = [{other: rule for other, rule in plan.items() if other != place}]
            plans += [{**plan, place: rule} for other, rule in found if other == place and rule is not plan.get(place)]
            plan, verdict = self._best(plans, self._rate(plans), plan, verdict)
        self._keep(self._change(plan), verdict)

    def improve(self, full_job: FullJob) -> None:
        """Each round rates steps on the same graph, and combines those that gain.

        A step that has lost is tried again only when the others gain no more. If that fails too, steps go in pairs.
        """
        trials, lost = self._trials, set[Case]()
        while trials.left > 0:
            found, is_whole = steps(trials.module, self._rules, trials.context, trials.width, lost), not lost
            rated = zip(found, self._rate([dict([step]) for step in found]))
            gains = {step: verdict for step, verdict in rated if _gains(verdict, self.verdict)}
            gaining = sorted(gains, key=gains.__getitem__)
            lost.update(case for step, cases in found.items() if step not in gains for case in cases)
            if not self._combine(gaining):
                lost.clear()
                if is_whole and not self._pair([*gaining, *found], set(chain(*found.values())), full_job):
                    return

    def _combine(self, gaining: Sequence[Step]) -> bool:
        """Adds the steps one by one. One that is over a limit comes again at the end, as others may have made room."""
        plan: Plan = {}
        verdict, waiting = self.verdict, list[Step]()
        for place, rule in chain(gaining, waiting):
            if plan and self._trials.left <= 0:
                break
            [rated] = self._rate([tried := {**plan, place: rule}])
            if _gains(rated, verdict) and self._is_allowed(rated):
                plan, verdict = tried, rated
            elif _gains(rated, verdict) and (place, rule) not in waiting:
                waiting.append((place, rule))
        if plan:
            self._keep(self._change(plan), verdict)
        return bool(plan)

    def _pair(self, losing: Sequence[Step], known: Container[Case], full_job: FullJob) -> bool:
        """Where no step gains alone, one may together with a step that it opens, or the full job may."""
        trials = self._trials
        changes: list[Change] = [[full_job]]
        for step in list(dict.fromkeys(losing))[:_PAIRS]:
            if (room := trials.left - len(changes)) > 0:
                module, context = trials.changed(first := self._change(dict([step])))
                opened = steps(module, self._rules, context, room, known)
                changes += [[*first, *self._change(dict([second]))] for second in opened]
        best, verdict = self._best(changes, trials.rate(changes), [], self.verdict)
        self._keep(best, verdict)
        return bool(best)

    def _change(self, plan: Plan) -> Change:
        return [Rewrites(plan, self._disabled)]

    def _rate(self, plans: Sequence[Plan]) -> list[Verdict]:
        return self._trials.rate(map(self._change, plans))

    def _best(
        self, options: Sequence[Option], verdicts: Sequence[Verdict], best: Option, verdict: Verdict
    ) -> tuple[Option, Verdict]:
        for option, rated in zip(options, verdicts):
            if _gains(rated, verdict) and self._is_allowed(rated):
                best, verdict = option, rated
        return best, verdict

    def _is_allowed(self, verdict: Verdict) -> bool:
        """Whether a model takes no more cycles or memory than the input, and at most 10% or 4 KiB more flash."""
        if not isinstance(verdict, Estimate) or self._input is None:
            return isinstance(verdict, Estimate)
        flash = self._input.flash + max(self._input.flash // 10, 4096)
        return all(figure <= limit for figure, limit in zip(verdict, self._input._replace(flash=flash)))

    def _keep(self, change: Change, verdict: Verdict) -> None:
        self._trials.keep(change)
        self.verdict = verdict
        if self._input is None and isinstance(verdict, Estimate):
            self._input = verdict


def _gains(new: Verdict, old: Verdict) -> TypeGuard[Estimate]:
    return isinstance(new, Estimate) and (not isinstance(old, Estimate) or new.cycles < old.cycles)
