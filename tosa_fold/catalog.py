"""Every rule by its name, for `--list-rules` and for the flags that choose rules."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.legalization import TARGET_RULES
from tosa_fold.mlir_opt.passes import PASSES
from tosa_fold.mlir_opt.patterns import find_rules
from tosa_fold.pipeline import AFTERWARDS, FULL_JOB, FullJob
from tosa_fold.rewrite.rule import Rule
from tosa_fold.rules.ethos_u import ETHOS_U, TIDY


def all_rules() -> dict[Rule, list[str]]:
    """Every rule that some pipeline lists, with the names of the passes that run it."""
    lists = {FullJob.name: [*FULL_JOB, *AFTERWARDS], "target": TARGET_RULES, "ethos-u": [*ETHOS_U, *TIDY]}
    lists |= {name: [*kind.rules] for name, kind in PASSES.items()}
    found: dict[Rule, list[str]] = {}
    for name, rules in lists.items():
        for rule in rules:
            found.setdefault(rule, []).append(name)
    return found


def rules_named(names: Iterable[str]) -> set[Rule]:
    return find_rules(names, all_rules())
