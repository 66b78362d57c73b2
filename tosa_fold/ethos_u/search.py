"""The search for the rewrites that Vela rates best. It depends on Vela's verdicts alone, and never on time."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import chain, takewhile
from typing import NamedTuple, TypeGuard

from tosa_fold.ethos_u.plans import Case, Plan, Rewrites, Step, steps
from tosa_fold.ethos_u.trials import Change, Trials
from tosa_fold.ethos_u.vela import Estimate, Refusal, Verdict
from tosa_fold.ir.graph import Op
from tosa_fold.pipeline import FullJob
from tosa_fold.rewrite.rule import LocalRule, Rule
from tosa_fold.rules.ethos_u import CURES, ETHOS_U

_PAIRS = 8  # how many of the steps that lose alone are tried with a second one
_MUCH = 0.95  # a step gains much if it leaves no more than this share of the cycles


class Draft(NamedTuple):
    """A form of the model, Vela's verdict on it, and the passes that lead there from the input."""

    module: Op
    verdict: Verdict
    history: Change = ()


class Search:
    """One search. Its limits follow from `input`, or if Vela refuses that, from the first form that it compiles."""

    def __init__(self, trials: Trials, input: Estimate | None, full_job: FullJob, disabled: Collection[Rule]) -> None:
        self._trials, self._input, self._full_job, self._disabled = trials, input, full_job, disabled
        self._rules = [rule for rule in ETHOS_U if rule not in disabled]

    def run(self, input: Draft, legalization: FullJob) -> Draft:
        """The best draft, or one that Vela refuses for a cause that has no cure.

        The rules see most in the full job's result, so the search starts there. It also starts at a better input.
        """
        folded = self._after(input, self._full_job)
        if self._is_allowed(folded.verdict) and not _gains(input.verdict, folded.verdict):
            return self._improved(folded)
        if isinstance(input.verdict, Estimate):
            first, second = self._improved(folded), self._improved(input)
            return first if self._is_allowed(first.verdict) and not _gains(second.verdict, first.verdict) else second
        draft = self._cured(folded if isinstance(folded.verdict, Refusal) else input)
        if not isinstance(draft.verdict, Estimate):
            legal = self._cured(self._after(input, legalization))
            if isinstance(legal.verdict, Estimate) or not isinstance(draft.verdict, Refusal):
                draft = legal
        return self._improved(draft)

    def _cured(self, draft: Draft) -> Draft:
        """Applies the rules that can remove a refusal: at all their places, and then only where and as they pay."""
        cures = [rule for rule in self._rules if rule in CURES]
        if not isinstance(draft.verdict, Refusal) or not (found := self._steps(draft.module, cures)):
            return draft
        everywhere = dict(reversed(list(found)))  # the first rule for each place
        singly = [{place: rule for place, rule in found if rule is only} for only in cures]
        plans: list[Plan] = [everywhere, *[plan for one in singly if one for plan in (one, everywhere | one)]]
        plan, verdict = min(zip(plans, self._rate(draft, plans)), key=lambda rated: _cycles(rated[1]))
        for place in everywhere if isinstance(verdict, Estimate) else ():
            plans = [{other: rule for other, rule in plan.items() if other != place}]
            plans += [{**plan, place: rule} for other, rule in found if other == place and rule is not plan.get(place)]
            options = [*zip(plans, self._rate(draft, plans)), (plan, verdict)]
            plan, verdict = min(options, key=lambda rated: _cycles(rated[1]))
        return self._changed(draft, self._change(plan), verdict)

    def _improved(self, draft: Draft) -> Draft:
        """Each round rates steps on the same graph, combines those that gain, and sees if the full job then gains more.

        A step that has lost is tried again only when the others gain no more. If that fails too, steps go in pairs.
        """
        if not isinstance(draft.verdict, Estimate):
            return draft
        self._input = self._input or draft.verdict
        lost: set[Case] = set()
        while self._trials.left > 0:
            found, is_whole = self._steps(draft.module, self._rules, lost), not lost
            rated = zip(found, self._rate(draft, [dict([step]) for step in found]))
            gains = {step: verdict for step, verdict in rated if _gains(verdict, draft.verdict)}
            lost.update(case for step, cases in found.items() if step not in gains for case in cases)
            known = lost.union(*found.values())
            if not (better := self._gained(draft, gains, known)):
                lost.clear()
                if not is_whole:
                    continue
                if not (better := self._paired(draft, [step for step in found if step not in gains], known)):
                    break
            draft = self._best(better, [[self._full_job]]) or better
        return draft

    def _gained(self, draft: Draft, gains: Mapping[Step, Estimate], known: Container[Case]) -> Draft | None:
        """Takes the steps that gain, the best first.

        One that is over a limit may be within it together with a step that it opens. That is tried once it is the best
        that is left, so if it gains much, the lesser steps, which could take its place, wait for the next round.
        """
        gaining = sorted(gains, key=gains.__getitem__)
        over = {step for step in gaining if not self._is_allowed(gains[step], draft.verdict)}
        first = list(takewhile(over.__contains__, gaining))
        rest, much = gaining[len(first) :], _MUCH * _cycles(draft.verdict)
        now = takewhile(lambda step: step not in over or gains[step].cycles > much, rest)
        rival = draft._replace(verdict=gains[rest[0]]) if rest else draft
        return self._paired(rival, first, known) or self._combined(draft, [*first, *now])

    def _combined(self, draft: Draft, gaining: Sequence[Step]) -> Draft | None:
        """Adds the steps one by one. One that is over a limit comes again at the end, as others may have made room."""
        plan: Plan = {}
        verdict, waiting = draft.verdict, list[Step]()
        for place, rule in chain(gaining, waiting):
            if plan and self._trials.left <= 0:
                break
            [rated] = self._rate(draft, [tried := {**plan, place: rule}])
            if _gains(rated, verdict) and self._is_allowed(rated, verdict):
                plan, verdict = tried, rated
            elif _gains(rated, verdict) and (place, rule) not in waiting:
                waiting.append((place, rule))
        return self._changed(draft, self._change(plan), verdict) if plan else None

    def _paired(self, draft: Draft, losing: Sequence[Step], known: Container[Case]) -> Draft | None:
        """Where no step gains alone, one may together with a step that it opens."""
        changes: list[Change] = []
        for step in losing[:_PAIRS]:
            if len(changes) < self._trials.width:
                first = self._change(dict([step]))
                opened = self._steps(self._trials.changed(draft.module, first), self._rules, known)
                changes += [[*first, *self._change(dict([second]))] for second in opened]
        return self._best(draft, changes[: self._trials.width])

    def _best(self, draft: Draft, changes: Sequence[Change]) -> Draft | None:
        """The draft after the change that gains most within the limits, if any does."""
        options = [
            (change, verdict)
            for change, verdict in zip(changes, self._trials.rate(draft.module, changes))
            if _gains(verdict, draft.verdict) and self._is_allowed(verdict, draft.verdict)
        ]
        return self._changed(draft, *min(options, key=lambda rated: rated[1])) if options else None

    def _is_allowed(self, verdict: Verdict, old: Verdict | None = None) -> bool:
        """Whether a model takes no more cycles or memory than the input, and at most 10% or 4 KiB more flash.

        A figure that was over its limit in the `old` verdict only has to grow no further.
        """
        if not isinstance(verdict, Estimate) or self._input is None:
            return isinstance(verdict, Estimate)
        limits = self._input._replace(flash=self._input.flash + max(self._input.flash // 10, 4096))
        return all(
            new <= max(most) for new, *most in zip(verdict, limits, old if isinstance(old, Estimate) else limits)
        )

    def _steps(self, module: Op, rules: Sequence[LocalRule], known: Container[Case] = ()) -> dict[Step, list[Case]]:
        return steps(module, rules, self._trials.context(module), self._trials.width, known)

    def _change(self, plan: Plan) -> Change:
        return [Rewrites(plan, self._disabled)]

    def _rate(self, draft: Draft, plans: Iterable[Plan]) -> list[Verdict]:
        return self._trials.rate(draft.module, map(self._change, plans))

    def _after(self, draft: Draft, step: FullJob) -> Draft:
        """The draft after a pass, whatever Vela says of it. If the pass fails, its error is the verdict."""
        [verdict] = self._trials.rate(draft.module, [[step]])
        if isinstance(verdict, Estimate | Refusal):
            return self._changed(draft, [step], verdict)
        return draft._replace(verdict=verdict)

    def _changed(self, draft: Draft, change: Change, verdict: Verdict) -> Draft:
        return Draft(self._trials.changed(draft.module, change), verdict, [*draft.history, *change])


def _cycles(verdict: Verdict) -> float:
    return verdict.cycles if isinstance(verdict, Estimate) else float("inf")


def _gains(new: Verdict, old: Verdict) -> TypeGuard[Estimate]:
    return _cycles(new) < _cycles(old)
