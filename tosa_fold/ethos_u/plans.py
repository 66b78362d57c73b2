"""The changes that the search tries: where the rules for an Ethos-U match, and a pass that applies some of them."""

from __future__ import annotations

from collections.abc import Collection, Container, Hashable, Mapping, Sequence

from tosa_fold.ir.graph import Op
from tosa_fold.pipeline import FullJob
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import LocalRule, Rule
from tosa_fold.rules.ethos_u import TIDY

Place = tuple[int, ...]  # ops that are rewritten alike, by their order in the module
Step = tuple[Place, LocalRule]
Plan = Mapping[Place, LocalRule]
Case = tuple[Hashable, LocalRule]  # a rule, and what an op looks like where it matches; this outlasts other changes


class Rewrites(FullJob):
    """The pass that carries out a plan, and tidies up. A step is skipped if an earlier one has taken its op away."""

    def __init__(self, plan: Plan, disabled: Collection[Rule]) -> None:
        self.plan, self.fast_math, self.disabled = plan, False, disabled
        self.rules = RuleSet(rule for rule in TIDY if rule not in disabled)

    def _rewrite(self, module: Op, rewriter: Rewriter) -> None:
        ops = module.walk()
        for place, rule in self.plan.items():
            driver = Driver(module, RuleSet([rule]), rewriter)
            for op in [ops[index] for index in place]:
                if op.block:
                    driver.rewrite(op, rewriter.builder(op))
        self._run_to_fixpoint(module, self.rules, rewriter)


def steps(
    module: Op, rules: Sequence[LocalRule], context: Context, most: int, known: Container[Case] = ()
) -> dict[Step, list[Case]]:
    """At most `most` steps, those of the first rules first, each with the cases that it covers. None is `known`.

    Ops that look alike, as in the layers of a transformer, are one place. If there are too many steps, so are others.
    """
    by_kind = RuleSet(rules).local
    found: dict[tuple[LocalRule, ...], dict[Hashable, list[int]]] = {}
    for index, op in enumerate(module.walk()):
        if op.kind in by_kind:
            look = _look(op)
            fresh = [rule for rule in by_kind[op.kind] if (look, rule) not in known]
            matching = tuple(rule for rule in fresh if _matches(rule, Builder(context, op)))
            found.setdefault(matching, {}).setdefault(look, []).append(index)
    size = 1 + sum(len(matching) * len(alike) for matching, alike in found.items()) // (most + 1)
    listed: list[tuple[Step, list[Case]]] = []
    for matching, alike in found.items():
        for looks in [list(alike)[start : start + size] for start in range(0, len(alike), size)]:
            place = tuple(index for look in looks for index in alike[look])
            listed += [((place, rule), [(look, rule) for look in looks]) for rule in matching]
    return dict(sorted(listed, key=lambda entry: rules.index(entry[0][1]))[:most])


def _matches(rule: LocalRule, build: Builder) -> bool:
    found = rule.match(build.origin, build)
    build.discard()
    return found is not None


def _look(op: Op, depth: int = 3) -> Hashable:
    """The kinds, types and windows of an op and of those just before it."""
    makers = [value.op for value in op.operands if value.op and not value.constant] if depth else []
    types = [value.type for value in (*op.operands, *op.results)]
    windows = [op.props.get(name) for name in ("stride", "dilation", "kernel")]
    return op.kind, *types, *windows, *[_look(maker, depth - 1) for maker in makers[:2]]
