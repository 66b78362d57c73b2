"""Checking the names that users give for passes, options and rules."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from tosa_fold.errors import UsageError
from tosa_fold.rewrite.rule import Rule
from tosa_fold.rules import RULES


def unknown(what: str, name: str, known: Collection[str], otherwise: str) -> UsageError:
    from difflib import get_close_matches

    close = get_close_matches(name, known, 1, cutoff=0.8)
    return UsageError(f"unknown {what} '{name}'; " + (f"did you mean '{close[0]}'?" if close else otherwise))


def rules_named(labels: Iterable[str]) -> set[Rule]:
    """A label is a rule's name, or the C++ class of a pattern of `mlir-opt`, whose namespace may be left out."""
    chosen = set()
    for label in labels:
        bare = label.partition("<")[0].rpartition("::")[2].strip()
        matching = {rule for rule in RULES if bare and bare.replace("-", "_") in (rule.name, rule.upstream)}
        if label and not matching:
            known = [name for rule in RULES for name in (rule.name, rule.upstream)]
            raise unknown("pattern", label, known, "--list-rules shows them all")
        chosen |= matching
    return chosen
