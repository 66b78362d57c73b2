"""Passes: each is a set of rules and a policy over the one driver."""

from tosa_fold.passes.catalog import PASSES, Pass, full_job
from tosa_fold.passes.pipeline import parse_pipeline

__all__ = ["PASSES", "Pass", "full_job", "parse_pipeline"]
