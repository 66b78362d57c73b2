"""`--target`: the full job, and beside it what one back end needs."""

from __future__ import annotations

from collections.abc import Collection

from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import I64, FunctionType, TensorType
from tosa_fold.ir.walk import defined_in, scopes
from tosa_fold.ops import builtin, func
from tosa_fold.pipeline import FullJob
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import LocalRule, Rule, Sweep, local_rules
from tosa_fold.rules import iree
from tosa_fold.rules.constants import fold_constants
from tosa_fold.rules.elementwise import whole_power_by_mul
from tosa_fold.rules.functions import inline_calls
from tosa_fold.rules.input_shapes import infer_signatures
from tosa_fold.rules.legalize import casts, element_types, forms, graphs, products, ranks, storage, tensor_ops
from tosa_fold.rules.legalize.signless import signless
from tosa_fold.rules.shapes import refine_shapes
from tosa_fold.rules.type_changes import make_signless, narrow_f64_to_f32, narrow_i64_to_i32
from tosa_fold.rules.value_ranges import drop_decided_choices
from tosa_fold.target.environment import ATTRIBUTE, Target
from tosa_fold.target.limits import tensors_of
from tosa_fold.target.refusal import problems_of, refusal, require_model

_TYPES = [make_signless, narrow_f64_to_f32, narrow_i64_to_i32]
# These run once the types are as narrow as they will get, since a wide op may take many more steps.
LEGALIZATIONS: list[Rule] = [whole_power_by_mul, *local_rules(ranks, forms, casts, element_types, products)]
# For a TOSA target, these sweeps run once before all else, and once at the end.
_FIRST = [graphs.hide_nested_functions, tensor_ops.convert_tensor_ops, storage.store_data_densely]
_LAST = [
    storage.drop_unused_variables, storage.read_variables_outside_regions, storage.store_data_densely,
    graphs.give_outputs_own_values,
]  # fmt: skip
TARGET_RULES: list[Rule] = [inline_calls, *_TYPES, *LEGALIZATIONS, graphs.close_regions, *_FIRST, *_LAST]
TARGET_RULES = list(dict.fromkeys([*TARGET_RULES, *iree.ADDED]))
_MAX_ROUNDS = 4  # of the full job between legalizations


class TargetJob(FullJob):
    """The pass that takes a module to a target, or raises `FoldError` with all that stands in the way."""

    def __init__(self, target: Target, narrow_i64: bool, fast_math: bool, disabled: Collection[Rule]) -> None:
        super().__init__(fast_math, disabled if target.is_tosa_spec else [*disabled, *iree.LEFT_OUT])
        self.target, self.narrow_i64, self.disabled = target, narrow_i64, disabled
        converting = {tensor_ops.convert_tensor_ops}.difference(disabled) if target.is_tosa_spec else ()
        self.preparing = RuleSet([*filter(_prepares, self.enabled), *converting])
        added = [*LEGALIZATIONS, *([graphs.close_regions] if target.is_tosa_spec else iree.ADDED)]
        self.legalizing = RuleSet(rule for rule in (fold_constants, *added) if rule not in disabled)

    def run(self, module: Op, context: Context) -> None:
        require_model(module)
        context.target = self.target
        attributes = module.attrs
        if self.target.is_tosa_spec:  # rules read the profiles and the level there
            module.attrs = {**attributes, ATTRIBUTE: self.target.attribute()}
        super().run(module, context)
        if problems := problems_of(module, self.target):
            raise refusal(problems, self.target, may_narrow=not self.narrow_i64)
        module.attrs = module.attrs if ATTRIBUTE in attributes else attributes

    def _rewrite(self, module: Op, rewriter: Rewriter) -> None:
        """Constants fold before the types change, so that they keep their digits and more is proven to fit."""
        signatures = public_signatures(module)
        for sweep in [*_FIRST * self.target.is_tosa_spec, inline_calls]:
            self._sweep(sweep, module, rewriter)
        self._run_to_fixpoint(module, self.preparing, rewriter)
        self._change_types(module, rewriter)
        self._optimize(module, rewriter)
        while self._narrow_proven(module, rewriter):
            self._optimize(module, rewriter)
        for sweep in _LAST * self.target.is_tosa_spec:
            self._sweep(sweep, module, rewriter)
        rewriter.context.changes += signature_changes(signatures)

    def _optimize(self, module: Op, rewriter: Rewriter) -> None:
        """The full job and the legalizations take turns, and the legalizations have the last.

        They share no fixpoint, so a rule that undoes a legalization cannot keep the job from ending.
        """
        for scope in scopes(module):  # the new types leave casts that cancel, and those need no legalization
            driver = Driver(scope, self.preparing, rewriter)
            driver.queue_ops(only_changed=True)
            driver.drain()
        self._legalize(module, rewriter)
        for _ in range(_MAX_ROUNDS):
            self._run_to_fixpoint(module, self.rules, rewriter)
            if not self._legalize(module, rewriter):
                return

    def _legalize(self, module: Op, rewriter: Rewriter) -> bool:
        changes = rewriter.changes
        for scope in scopes(module):
            Driver(scope, self.legalizing, rewriter).run_to_fixpoint()
        return rewriter.changes != changes

    def _sweep(self, sweep: Sweep, module: Op, rewriter: Rewriter) -> None:
        for scope in scopes(module) if sweep not in self.disabled else ():
            if (scope.kind is builtin.module) == sweep.of_module:
                Driver(scope, self.rules, rewriter).sweep(sweep)

    def _change_types(self, module: Op, rewriter: Rewriter) -> None:
        if self.narrow_i64:  # first, since the user's word does not cover the i64 that later steps make
            self._retype(narrow_i64_to_i32, module, rewriter, trusted=True, signatures=not self.target.has_type(I64))
        types = {value.type for value in defined_in(module.blocks())}
        has_signs = any(signless(type, quantized=True) is not type for type in types)
        if has_signs and (self.target.is_tosa_spec or _refuses_signs(module, self.target)):
            self._retype(make_signless, module, rewriter)
        if self.target.is_tosa_spec and any(isinstance(type, TensorType) and type.static is None for type in types):
            infer_signatures(module, rewriter)
        self._retype(narrow_f64_to_f32, module, rewriter, trusted=True, signatures=True)
        self._narrow_proven(module, rewriter)

    def _narrow_proven(self, module: Op, rewriter: Rewriter) -> bool:
        return not self.target.has_type(I64) and self._retype(narrow_i64_to_i32, module, rewriter, signatures=True)

    def _retype(self, sweep: Sweep, module: Op, rewriter: Rewriter, **settings: bool) -> bool:
        """These sweeps see nested modules too, so they run once, on the outermost."""
        return sweep not in self.disabled and Driver(module, self.rules, rewriter).sweep(sweep, None, **settings)


def _prepares(rule: Rule) -> bool:
    """Whether narrowing gains by a rule. The other sweeps can wait, and then run once."""
    return isinstance(rule, LocalRule) or rule in (fold_constants, refine_shapes, drop_decided_choices)


def _refuses_signs(module: Op, target: Target) -> bool:
    """Whether a type with a sign stands in the way. IREE takes unsigned integers that only a rescale reads."""
    types = [type for problem in problems_of(module, target) for type in tensors_of(problem.op)]
    return any(signless(type, quantized=True) is not type for type in types)


def public_signatures(module: Op) -> dict[Op, FunctionType]:
    return {op: op.function_type for op in scopes(module) if func.is_entry(op)}


def signature_changes(signatures: dict[Op, FunctionType]) -> list[str]:
    """What to tell the user of each function that no longer has its signature."""
    changed = [function for function, old in signatures.items() if function.function_type is not old]
    return [f"the signature of @{function.sym_name} is now {function.function_type}" for function in changed]
