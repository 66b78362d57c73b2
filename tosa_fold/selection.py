"""Which passes a run's options ask for. The modules of the others are not loaded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tosa_fold.errors import UsageError
from tosa_fold.options import Options
from tosa_fold.pipeline import FullJob
from tosa_fold.rewrite.rule import Rule

if TYPE_CHECKING:
    from tosa_fold.mlir_opt.base import Pass


def chosen_passes(options: Options) -> Sequence[Pass | FullJob]:
    pipeline, disabled = options.get("passes"), set[Rule]()
    if names := options.get("disable_patterns"):
        from tosa_fold.catalog import rules_named

        disabled = rules_named(names)
    is_full, target = pipeline is None and not options.get("no_fold"), options.get("target")
    if target is None and options.get("narrow_i64"):
        raise UsageError("--narrow-i64 goes with --target; without one, see --tosa-narrow-i64-to-i32")
    if target is not None:
        from tosa_fold.legalization import TargetJob
        from tosa_fold.target.names import parse_target

        if not is_full:
            raise UsageError("--target belongs to the full job, so it cannot go with pass flags or --no-fold")
        narrow_i64, fast_math = options.get("narrow_i64", False), options.get("fast_math", False)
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
