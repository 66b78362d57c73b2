"""The passes, their options, and how each drives its rules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ops import builtin
from tosa_fold.passes.names import rules_named
from tosa_fold.rewrite import rule
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.scope import is_scope, ops_of, scopes
from tosa_fold.rules import RULES
from tosa_fold.rules.results import distinct_results


class Pass:
    """`nesting` names the ops to go through, from the outermost module to those that the pass runs on.

    An option's default also gives its type. A tuple lists the words that it may be, the default first.
    """

    name: str
    title: str  # what `mlir-opt` calls it in dumps and timings
    defaults: ClassVar[Mapping[str, Any]] = {}
    on_functions = False  # nests itself in `func.func`
    by_content = False  # blobs with equal bytes are equal constants

    def __init__(self, options: Mapping[str, Any], nesting: Sequence[str] = (), disabled: Iterable[str] = ()) -> None:
        self.options = {**self.defaults, **options}
        self.nesting = nesting
        if self.on_functions and "func.func" not in nesting:
            self.nesting = [*(nesting[:-1] if nesting and nesting[-1] == "any" else nesting), "func.func"]
        off = rules_named(disabled)
        self.rules = RuleSet(each for each in self.select() if each not in off)

    def select(self) -> list[rule.Rule]:
        return _rules_of(self.name)

    def run(self, module: Op, context: Context) -> None:
        roots = [module]
        for name in self.nesting:
            inner = [op for root in roots for op in ops_of(root)]
            roots = [op for op in inner if is_scope(op) and name in (op.kind.name, "any")]
        rewriter = Rewriter(context, self.by_content)
        for root in roots:
            self.apply(root, rewriter)

    def apply(self, root: Op, rewriter: Rewriter) -> None:
        """Each sweep once, with no folding."""
        for sweep in filter(None, self.rules.steps):
            for scope in scopes(root):
                if scope.kind is builtin.module or not sweep.of_module:
                    Driver(scope, self.rules, rewriter).sweep(sweep)


class Canonicalize(Pass):
    """Apply the folds and patterns of `mlir-opt`, share constants and erase dead ops."""

    name, title = rule.CANONICALIZE, "Canonicalizer"
    defaults: ClassVar[Mapping[str, Any]] = {
        "top-down": True,
        "max-iterations": 10,
        "max-num-rewrites": -1,
        "region-simplify": ("normal", "disabled", "aggressive"),
        "test-convergence": False,
        "disable-patterns": [],
        "enable-patterns": [],
    }

    def select(self) -> list[rule.Rule]:
        disabled, enabled = rules_named(self.options["disable-patterns"]), rules_named(self.options["enable-patterns"])
        rules = [each for each in _rules_of(self.name) if each not in disabled]
        return [each for each in rules if each.is_fold or each in enabled] if enabled else rules

    def apply(self, root: Op, rewriter: Rewriter) -> None:
        rounds = self.options["max-iterations"]
        for scope in scopes(root):
            driver = Driver(scope, self.rules, rewriter, self.options["top-down"], self.options["max-num-rewrites"])
            if not driver.run_rounds(rounds) and self.options["test-convergence"]:
                raise FoldError(f"canonicalize did not converge with max-iterations={rounds}", scope.position)


class LayerwiseConstantFold(Pass):
    """Fold transposes, reciprocals and integer reductions of constants, and canonicalize from the last op up."""

    name, title = rule.LAYERWISE, "TosaLayerwiseConstantFoldPass"
    defaults: ClassVar[Mapping[str, Any]] = {"aggressive-reduce-constant": False}
    on_functions = True

    def select(self) -> list[rule.Rule]:
        aggressive = _rules_of(rule.AGGRESSIVE_LAYERWISE) if self.options["aggressive-reduce-constant"] else []
        return sorted(aggressive + _rules_of(self.name), key=lambda each: rule.CANONICALIZE in each.passes)

    def apply(self, root: Op, rewriter: Rewriter) -> None:
        for scope in scopes(root):
            Driver(scope, self.rules, rewriter, top_down=False).run_rounds(Canonicalize.defaults["max-iterations"])


class ReduceTransposes(Pass):
    """Cancel transposes across elementwise ops."""

    name, title = rule.REDUCE_TRANSPOSES, "TosaReduceTransposes"
    on_functions = True


class InferShapes(Pass):
    """Refine result types from the operands' shapes."""

    name, title = rule.INFER_SHAPES, "TosaInferShapesPass"
    on_functions = True


class Cse(Pass):
    """Share equal ops."""

    name, title = rule.CSE, "CSE"


class SymbolDce(Pass):
    """Drop private functions that nothing refers to."""

    name, title = rule.SYMBOL_DCE, "SymbolDCE"


class FullJob(Pass):
    """Everything, until nothing changes."""

    name, title = rule.FULL, "FullJob"
    by_content = True

    def select(self) -> list[rule.Rule]:
        return _rules_of(self.name, exact_only=not self.options["fast-math"])

    def apply(self, root: Op, rewriter: Rewriter) -> None:
        rewriter.context.keeps_zero_sign = not self.options["fast-math"]
        with distinct_results(root, rewriter):
            self._run_to_fixpoint(root, rewriter)

    def _run_to_fixpoint(self, root: Op, rewriter: Rewriter) -> None:
        self._sweep_modules(root, rewriter)
        while True:
            for scope in scopes(root):
                if not all(is_scope(op) for block in scope.blocks() for op in block):
                    Driver(scope, self.rules, rewriter).run_to_fixpoint()
            if not self._sweep_modules(root, rewriter):
                return

    def _sweep_modules(self, root: Op, rewriter: Rewriter) -> bool:
        """Whether the functions may have more to do."""
        sweeps = [step for step in self.rules.steps if step and step.of_module]
        drivers = [Driver(scope, self.rules, rewriter) for scope in scopes(root) if scope.kind is builtin.module]
        changed = [driver.sweep(sweep) for driver in drivers for sweep in sweeps]
        return rewriter.context.evaluator.recount_blobs() or any(changed)


PASSES: Mapping[str, type[Pass]] = {
    each.name: each for each in (Canonicalize, LayerwiseConstantFold, ReduceTransposes, InferShapes, Cse, SymbolDce)
}


def full_job(fast_math: bool = False, disabled: Iterable[str] = ()) -> Pass:
    return FullJob({"fast-math": fast_math}, disabled=disabled)


def _rules_of(name: str, exact_only: bool = True) -> list[rule.Rule]:
    return [each for each in RULES if name in each.passes and (each.exact or not exact_only)]
