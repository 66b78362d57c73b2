"""`--target=ethos-u...`: the pass that takes a module to the form that Vela rates best."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import closing
from typing import Any, NamedTuple

from tosa_fold.errors import FoldError, InternalError
from tosa_fold.ethos_u.refusals import located
from tosa_fold.ethos_u.search import Draft, Search
from tosa_fold.ethos_u.trials import Trials, make
from tosa_fold.ethos_u.vela import Estimate, Refusal, Vela
from tosa_fold.files.store import Store
from tosa_fold.ir.graph import Op
from tosa_fold.legalization import TargetJob, public_signatures, signature_changes
from tosa_fold.pipeline import FullJob
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import Rule
from tosa_fold.rules.ethos_u import ETHOS_U, TIDY
from tosa_fold.rules.type_changes import make_signless
from tosa_fold.target.names import parse_target

_PROFILE = "tosa-1.0+int+int16+int4+doubleround+variable+controlflow"  # for a model that Vela cannot read as it is


class VelaReport(NamedTuple):
    """Vela's estimates for the input and the output. `before` is None if it refused the input."""

    accelerator: str
    version: str
    flags: list[str]
    before: Estimate | None
    after: Estimate
    rewrites: dict[str, int]  # how often each rule for an Ethos-U was kept
    calls: int

    def as_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "before": self.before and self.before._asdict(), "after": self.after._asdict()}


class EthosUJob(FullJob):
    """Raises `FoldError` unless Vela compiles the result. `report` is given the estimates."""

    def __init__(
        self,
        vela: Vela,
        narrow_i64: bool,
        fast_math: bool,
        disabled: Collection[Rule],
        progress: Callable[[float], object],
        report: Callable[[VelaReport], object],
    ) -> None:
        self._full_job = FullJob(fast_math, disabled)
        self._legalization = TargetJob(parse_target(_PROFILE), narrow_i64, fast_math, disabled)
        self.enabled = [*self._legalization.enabled, *[rule for rule in (*ETHOS_U, *TIDY) if rule not in disabled]]
        self._vela, self._disabled, self._progress, self._report = vela, disabled, progress, report
        self._inputs: dict[Op, Estimate | None] = {}  # the pass may run on a module again

    def run(self, module: Op, context: Context) -> None:
        context.budget.has_splats = False  # Vela gets a flatbuffer, whatever the output is
        signatures = public_signatures(module)
        if make_signless not in self._disabled:
            Driver(module, self._full_job.rules, Rewriter(context)).sweep(make_signless)
        context.changes += signature_changes(signatures)
        with closing(self._vela) as vela, closing(Store()) as store:
            before, after = self._search(module, context, Trials(module, context, vela, store, self._progress))
        kept = {rule.name: context.fired[rule.name] for rule in ETHOS_U if context.fired[rule.name]}
        self._report(VelaReport(vela.accelerator, vela.version, vela.flags, before, after, kept, len(vela.verdicts)))

    def _search(self, module: Op, context: Context, trials: Trials) -> tuple[Estimate | None, Estimate]:
        """Searches on copies, and then takes the module the same way, so that the job sees each rule that fires."""
        input = Draft(module, trials.rate_as_is(module))
        before = self._inputs.setdefault(module, input.verdict if isinstance(input.verdict, Estimate) else None)
        best = Search(trials, before, self._full_job, self._disabled).run(input, self._legalization)
        if isinstance(best.verdict, Refusal):
            raise located(best.verdict, best.module, self._vela.accelerator, trials.rate_as_is)
        if isinstance(best.verdict, FoldError):
            raise best.verdict
        make(best.history, module, context)
        if trials.rate_as_is(module) != best.verdict:
            raise InternalError("the output is not the model that Vela has rated")
        return before, best.verdict
