"""Which passes and rules a run's options ask for. The modules of the others are not loaded."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tosa_fold.errors import UsageError
from tosa_fold.files.threads import THREADS
from tosa_fold.options import Options
from tosa_fold.pipeline import FULL_JOB, FullJob
from tosa_fold.reports.statistics import Statistics
from tosa_fold.rewrite.rule import Rule

if TYPE_CHECKING:
    from tosa_fold.mlir_opt.base import Pass


def chosen_passes(options: Options, statistics: Statistics) -> Sequence[Pass | FullJob]:
    disabled, enabled = options.get("disable_patterns") or (), options.get("enable_patterns")
    if not disabled and enabled is None:
        return _passes(options, (), statistics)
    from tosa_fold.catalog import rules_named

    off = rules_named(disabled)
    if enabled is not None:
        offered = {rule for step in _passes(options, (), statistics) for rule in step.enabled}
        for name in filter(None, enabled):
            if offered.isdisjoint(named := rules_named([name])):
                is_inexact = options.get("passes") is None and any(not rule.exact for rule in named & {*FULL_JOB})
                advice = "it needs --fast-math" if is_inexact else "--list-rules shows where it runs"
                raise UsageError(f"--enable-patterns cannot choose '{name}' in this run; {advice}")
        off |= offered - rules_named(enabled)
    return _passes(options, off, statistics)


def _passes(options: Options, disabled: Collection[Rule], statistics: Statistics) -> Sequence[Pass | FullJob]:
    pipeline = options.get("passes")
    is_full, target = pipeline is None and not options.get("no_fold"), options.get("target")
    if target is None and options.get("narrow_i64"):
        raise UsageError("--narrow-i64 goes with --target; without one, see --tosa-narrow-i64-to-i32")
    npu = target.lower() if target and target.lower().startswith("ethos") else None
    if npu is None and options.get("vela_flags") is not None:
        raise UsageError("--vela-flags goes with an Ethos-U target, such as --target=ethos-u85-256")
    if target is not None:
        from tosa_fold.legalization import TargetJob
        from tosa_fold.target.names import parse_target

        if not is_full:
            raise UsageError("--target belongs to the full job, so it cannot go with pass flags or --no-fold")
        narrow_i64, fast_math = options.get("narrow_i64", False), options.get("fast_math", False)
        if npu:
            from tosa_fold.ethos_u.job import EthosUJob
            from tosa_fold.ethos_u.vela import Vela

            vela = Vela(npu, options.get("vela_flags"), options.get("threads") or THREADS)
            progress = partial(options.get("on_progress") or (lambda stage, fraction: None), "Vela")
            return [EthosUJob(vela, narrow_i64, fast_math, disabled, progress, partial(setattr, statistics, "vela"))]
        return [TargetJob(parse_target(target), narrow_i64, fast_math, disabled)]
    if is_full:
        return [FullJob(options.get("fast_math", False), disabled)]
    if pipeline and options.get("no_fold"):
        raise UsageError("--no-fold runs no pass, so it cannot go with one")
    if options.get("fast_math"):
        raise UsageError("--fast-math belongs to the full job, so it cannot go with pass flags or --no-fold")
    if not pipeline:
        return []
    from tosa_fold.mlir_opt.pipeline_text import parse_pipeline

    return parse_pipeline(pipeline, disabled)
