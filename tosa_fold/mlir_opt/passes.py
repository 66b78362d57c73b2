"""The passes that flags and pipelines name: their options, their rules, and how each drives them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from tosa_fold.errors import FoldError, UsageError
from tosa_fold.ir.graph import Op
from tosa_fold.ir.locations import UNKNOWN
from tosa_fold.mlir_opt import folds, patterns
from tosa_fold.mlir_opt.base import Options, Pass, on_demand
from tosa_fold.mlir_opt.narrowing import ConvertToSignless, NarrowF32, NarrowF64, NarrowI64
from tosa_fold.mlir_opt.rounds import MAX_ROUNDS, Rounds
from tosa_fold.pipeline import FULL_JOB
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import Rule, local_rules
from tosa_fold.rules.cse import share_equal_ops
from tosa_fold.rules.functions import drop_unused_functions, inline_calls


class Canonicalize(Pass):
    """Apply the folds and patterns of `mlir-opt`, share constants and erase dead ops."""

    name, title = "canonicalize", "Canonicalizer"
    rules = (*patterns.FOLDS, *patterns.OTHER_DIALECT_FOLDS, *patterns.TOSA_PATTERNS, *patterns.TENSOR_PATTERNS)
    defaults: ClassVar[Options] = {
        "top-down": True,
        "max-iterations": MAX_ROUNDS,
        "max-num-rewrites": -1,
        "region-simplify": ("normal", "disabled", "aggressive"),
        "test-convergence": False,
        "disable-patterns": [],
        "enable-patterns": [],
    }

    def turned_off(self) -> Iterable[Rule]:
        """To disable a rule that it lacks is harmless, but to enable one would test nothing."""
        known = [*self.rules, *patterns.LABELS, *FULL_JOB]
        disabled = patterns.find_rules(self.options["disable-patterns"], known)
        enabled = patterns.find_rules(self.options["enable-patterns"], known)
        if lacking := sorted(rule.name for rule in enabled.difference(self.rules, patterns.UNSOUND_PATTERNS)):
            raise UsageError(f"canonicalize has no pattern '{lacking[0]}' to enable; --list-rules shows its passes")
        return disabled | (patterns.LABELS.keys() - enabled) if enabled else disabled

    def apply(self, scope: Op, rewriter: Rewriter) -> None:
        top_down, rounds, rewrites = map(self.options.__getitem__, ("top-down", "max-iterations", "max-num-rewrites"))
        converged = Rounds(scope, self.rule_set, rewriter).run(top_down, rounds, rewrites)
        if not converged and self.options["test-convergence"]:
            raise FoldError(f"canonicalize did not converge with max-iterations={rounds}", scope.position)


class LayerwiseConstantFold(Pass):
    """Fold transposes, reciprocals and integer reductions of constants, and canonicalize from the last op up."""

    name, title = "tosa-layerwise-constant-fold", "TosaLayerwiseConstantFoldPass"
    rules = (*patterns.FOLDS, *patterns.LAYERWISE_PATTERNS, *patterns.TOSA_PATTERNS)
    defaults: ClassVar[Options] = {"aggressive-reduce-constant": False}
    on_functions = True

    def turned_off(self) -> Iterable[Rule]:
        return () if self.options["aggressive-reduce-constant"] else [folds.reduce_shared_constant]

    def apply(self, scope: Op, rewriter: Rewriter) -> None:
        Rounds(scope, self.rule_set, rewriter).run(top_down=False)


class ReduceTransposes(Pass):
    """Cancel transposes across elementwise ops."""

    name, title = "tosa-reduce-transposes", "TosaReduceTransposes"
    on_functions = True

    @on_demand
    @staticmethod
    def rules() -> Sequence[Rule]:
        from tosa_fold.mlir_opt.reduce_transposes import cancel_transpose_paths

        return [cancel_transpose_paths]


class InferShapes(Pass):
    """Refine result types from the operands' shapes."""

    name, title = "tosa-infer-shapes", "TosaInferShapesPass"
    defaults: ClassVar[Options] = {"convert-function-boundaries": False, "fold-shape-expressions": False}
    on_functions = True

    @on_demand
    @staticmethod
    def rules() -> Sequence[Rule]:
        from tosa_fold.mlir_opt.infer_shapes import infer_and_fold_shapes, infer_shapes

        return [infer_shapes, infer_and_fold_shapes]

    def turned_off(self) -> Iterable[Rule]:
        plain, folding = self.rules
        return [plain if self.options["fold-shape-expressions"] else folding]

    def run(self, module: Op, context: Context) -> None:
        from tosa_fold.mlir_opt.infer_shapes import refine_signatures

        super().run(module, context)
        if self.options["convert-function-boundaries"]:
            refine_signatures(module, Rewriter(context, like_mlir=True))


class InputShape(Pass):
    """Give arguments the shapes in args=arg0:1x3,arg1:8, and infer nothing from them."""

    name, title = "tosa-experimental-input-shape", "TosaInputShape"
    defaults: ClassVar[Options] = {"args": []}
    on_functions = True

    def run(self, module: Op, context: Context) -> None:
        from tosa_fold.mlir_opt.input_shape import retype_arguments

        retype_arguments(module, self.anchors(module), self.options["args"], Rewriter(context, like_mlir=True))


class GreedyPass(Pass):
    """Its sweeps run once. Then its patterns and the folds are applied, as by `applyPatternsGreedily`."""

    on_functions = True

    def apply(self, scope: Op, rewriter: Rewriter) -> None:
        super().apply(scope, rewriter)
        Rounds(scope, self.rule_set, rewriter).run(top_down=False)


class MakeBroadcastable(GreedyPass):
    """Reshape each operand of an elementwise op to the rank of the others."""

    name, title = "tosa-make-broadcastable", "TosaMakeBroadcastablePass"
    rules = (folds.keep_ranks_equal, *patterns.FOLDS, *patterns.OTHER_DIALECT_FOLDS)


class OptionalDecompositions(GreedyPass):
    """Turn transposed convolutions into plain ones, and depthwise convolutions of one pixel into products."""

    name, title = "tosa-optional-decompositions", "TosaOptionalDecompositionsPass"

    @on_demand
    @staticmethod
    def rules() -> Sequence[Rule]:
        from tosa_fold.rules import decompositions, slicing

        # LLVM 22 keeps the idle slice of a dynamic batch.
        kept = [folds.drop_whole_static_slice if rule is slicing.drop_whole_slice else rule for rule in patterns.FOLDS]
        return [*kept, *patterns.OTHER_DIALECT_FOLDS, *local_rules(decompositions)]


class HardenIndices(GreedyPass):
    """Bound the indices of each gather and scatter to the rows that there are."""

    name, title = "tosa-gather-scatter-hardening", "TosaGatherScatterHardeningPass"

    @on_demand
    @staticmethod
    def rules() -> Sequence[Rule]:
        from tosa_fold.mlir_opt.hardening import bound_indices

        return [bound_indices]


class Downgrade(GreedyPass):
    """Rewrite what only TOSA 1.1 has with the ops of 1.0, where that gives the same values."""

    name, title = "tosa-downgrade-1-1-to-1-0", "TosaDowngrade1p1To1p0Pass"

    @on_demand
    @staticmethod
    def rules() -> Sequence[Rule]:
        from tosa_fold.mlir_opt.downgrade import DOWNGRADES

        return [*DOWNGRADES, *patterns.FOLDS, *patterns.OTHER_DIALECT_FOLDS]

    def apply(self, scope: Op, rewriter: Rewriter) -> None:
        from tosa_fold.mlir_opt.downgrade import DOWNGRADES, downgrade

        downgrade(scope, [rule for rule in self.enabled if rule in DOWNGRADES], rewriter)
        Rounds(scope, RuleSet(rule for rule in self.enabled if rule not in DOWNGRADES), rewriter).run(top_down=False)


class AttachTarget(Pass):
    """Set the module's tosa.target_env."""

    name, title = "tosa-attach-target", "TosaAttachTarget"
    defaults: ClassVar[Options] = {
        "specification_version": ("1.0", "1.1.draft"),
        "level": ("8k", "none"),
        "profiles": [],
        "extensions": [],
    }

    def run(self, module: Op, context: Context) -> None:
        from tosa_fold.mlir_opt.targets import attach_target

        attach_target(self.anchors(module), self.options)


class Validate(Pass):
    """Fail unless the TOSA ops conform to the module's tosa.target_env."""

    name, title = "tosa-validate", "TosaValidation"
    defaults: ClassVar[Options] = {
        "strict-op-spec-alignment": False,
        "allow-invalid-op-datatype-combinations": False,
        "validate-function-signature": True,
        "profile": [],
        "extension": [],
        "level": ("8k", "none"),
    }

    def run(self, module: Op, context: Context) -> None:
        from tosa_fold.mlir_opt.targets import validate

        validate(self.anchors(module), self.options)


class Inline(Pass):
    """Replace calls by the bodies of their functions, canonicalize, and drop the private ones that are left unused."""

    name, title = "inline", "Inliner"
    rules = (inline_calls,)
    defaults: ClassVar[Options] = {
        "default-pipeline": "canonicalize",
        "op-pipelines": "",
        "max-iterations": 4,  # one goes all the way here
        "inlining-threshold": 2**32 - 1,
    }

    def inner_pipeline(self) -> str:
        return f"builtin.module({self.options['op-pipelines'] or self.options['default-pipeline']})"

    def run(self, module: Op, context: Context) -> None:
        context.inlining_threshold = self.options["inlining-threshold"] % 2**32
        super().run(module, context)
        for step in self.inner:
            for root in self.anchors(module):
                step.run(root, context)
        SymbolDce({}, self.nesting, self.disabled).run(module, context)


class ArithConstToTosaConst(Pass):
    """Turn each tensor arith.constant into a tosa.const."""

    name, title = "tosa-arith-const-to-tosa-const", "TosaArithConstantToTosaConstPass"
    rules = (folds.convert_arith_constants,)
    on_functions = True


class Cse(Pass):
    """Share equal ops."""

    name, title = "cse", "CSE"
    rules = (share_equal_ops,)


class SymbolDce(Pass):
    """Drop private functions that nothing refers to."""

    name, title = "symbol-dce", "SymbolDCE"
    rules = (drop_unused_functions,)


class StripDebugInfo(Pass):
    """Make every location unknown."""

    name, title = "strip-debuginfo", "StripDebugInfo"

    def apply(self, scope: Op, rewriter: Rewriter) -> None:
        for op in (scope, *scope.walk()):
            op.location = UNKNOWN
            for argument in [argument for block in op.blocks() for argument in block.arguments]:
                argument.location = UNKNOWN


PASSES: Mapping[str, type[Pass]] = {
    kind.name: kind
    for kind in (
        Canonicalize,
        LayerwiseConstantFold,
        ReduceTransposes,
        InferShapes,
        InputShape,
        MakeBroadcastable,
        OptionalDecompositions,
        HardenIndices,
        Downgrade,
        ArithConstToTosaConst,
        NarrowI64,
        NarrowF64,
        NarrowF32,
        ConvertToSignless,
        AttachTarget,
        Validate,
        Inline,
        Cse,
        SymbolDce,
        StripDebugInfo,
    )
}
