"""The full job: the run with no pass flag."""

from __future__ import annotations

from collections.abc import Collection

from tosa_fold.ir.graph import Op
from tosa_fold.ir.walk import scopes
from tosa_fold.ops import builtin
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import Rule, local_rules
from tosa_fold.rules import (
    attention,
    casts,
    clamps,
    constants,
    control_flow,
    cse,
    elementwise,
    functions,
    negations,
    other_dialects,
    shapes,
    slicing,
    tiles,
    value_ranges,
    windows,
)
from tosa_fold.rules.layout import chains, into_weights, local, search
from tosa_fold.rules.narrowing import exact
from tosa_fold.rules.quantized import fusion, rescales, rounding, tables
from tosa_fold.rules.results import part_merged_results, results_of
from tosa_fold.rules.scales import folding

# Each function goes through its steps in this order, again and again, until none of them changes it.
FULL_JOB: list[Rule] = [
    constants.fold_constants,
    # The local rules are one step: each op gets the first of them that matches it.
    *local_rules(elementwise, clamps, casts, slicing, tiles, windows, constants, local),
    *local_rules(shapes, control_flow, negations, attention, folding, other_dialects, exact, value_ranges),
    *local_rules(rescales, fusion, rounding),
    shapes.refine_shapes,
    cse.share_equal_ops,
    # What the values decide.
    value_ranges.drop_decided_choices,
    exact.narrow_what_fits,
    tables.tabulate_8_bit_chains,
    negations.negate_the_other_factor,
    # Layout.
    attention.drop_needless_expansions,
    search.move_transposes,
    search.move_reshapes,
    chains.shorten_layout_chains,
    into_weights.transpose_into_integer_weights,
    # These change rounding, so only --fast-math runs them.
    into_weights.transpose_into_float_weights,
    folding.fold_input_into_weights,
    folding.fold_into_weights,
    # These see a whole module, before its functions and after them. If they change it, the functions go again.
    constants.transpose_shared_blobs,
    constants.share_equal_blobs,
    functions.drop_unused_functions,
]
AFTERWARDS: list[Rule] = [part_merged_results]  # once, since the steps would undo it


class FullJob:
    """The pass that runs `FULL_JOB` to a fixpoint."""

    name, title = "full", "FullJob"
    nesting = ()

    def __init__(self, fast_math: bool = False, disabled: Collection[Rule] = ()) -> None:
        self.fast_math, self.disabled = fast_math, disabled
        self.enabled = [rule for rule in FULL_JOB if (rule.exact or fast_math) and rule not in disabled]
        self.rules = RuleSet(self.enabled)

    def run(self, module: Op, context: Context) -> None:
        context.keeps_zero_sign = not self.fast_math
        context.keeps_fused_groups = True
        rewriter = Rewriter(context)
        results = results_of(module)
        self._rewrite(module, rewriter)
        if part_merged_results not in self.disabled:
            Driver(module, self.rules, rewriter).sweep(part_merged_results, before=results)

    def _rewrite(self, module: Op, rewriter: Rewriter) -> None:
        self._run_to_fixpoint(module, self.rules, rewriter)

    def _run_to_fixpoint(self, module: Op, rules: RuleSet, rewriter: Rewriter) -> None:
        self._sweep_modules(module, rewriter)
        while True:
            for scope in scopes(module):
                if not all(op.kind.isolated for block in scope.blocks() for op in block):
                    Driver(scope, rules, rewriter).run_to_fixpoint()
            if not self._sweep_modules(module, rewriter):
                return

    def _sweep_modules(self, root: Op, rewriter: Rewriter) -> bool:
        """Whether the functions may have more to do."""
        drivers = [Driver(scope, self.rules, rewriter) for scope in scopes(root) if scope.kind is builtin.module]
        changed = [driver.sweep(sweep) for driver in drivers for sweep in self.rules.module_sweeps]
        return rewriter.context.budget.may_free_more() or any(changed)
