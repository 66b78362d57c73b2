"""The passes that change element types: what those of `mlir-opt` do, less their wrong results.

Each sees the whole module, however it is nested, so that calls agree with the signatures.
"""

from __future__ import annotations

from typing import ClassVar

from tosa_fold.analysis.zeros import COPYING
from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import F32, F64, I64, Type
from tosa_fold.mlir_opt.base import Options, Pass
from tosa_fold.ops import tosa
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import Sweep
from tosa_fold.rules.type_changes import make_signless, narrow_f32_to_f16, narrow_f64_to_f32, narrow_i64_to_i32

# `mlir-opt` narrows these without a proof, and can lose bits. Here they stay wide, and the pass still succeeds.
_LEFT_WIDE = COPYING | {tosa.cast, tosa.argmax, tosa.clamp, tosa.dim, tosa.cond_if, tosa.while_loop, tosa.yield_}


class ConvertToSignless(Pass):
    """Turn unsigned and signed integers into signless ones, keeping what each op computes."""

    name, title = "tosa-convert-integer-type-to-signless", "TosaConvertIntegerTypeToSignless"
    rules = (make_signless,)

    def run(self, module: Op, context: Context) -> None:
        if self.enabled:
            Driver(module, self.rule_set, Rewriter(context)).sweep(make_signless, quantized=False)


class NarrowI64(Pass):
    """Turn i64 into i32 where it provably fits, or with aggressive-rewrite everywhere."""

    name, title = "tosa-narrow-i64-to-i32", "TosaNarrowI64ToI32Pass"
    rules: ClassVar[tuple[Sweep]] = (narrow_i64_to_i32,)
    defaults: ClassVar[Options] = {"aggressive-rewrite": False, "convert-function-boundaries": False}
    wide: Type = I64

    def run(self, module: Op, context: Context) -> None:
        """Without aggressive-rewrite, arithmetic that stays wide is an error."""
        from tosa_fold.rules.narrowing.policies import retypable
        from tosa_fold.rules.narrowing.retyping import NARROW

        if not self.enabled:
            return
        trusted, signatures = self.options["aggressive-rewrite"], self.options["convert-function-boundaries"]
        settings = {"trusted": trusted, "signatures": signatures, "arguments": True, "constants": True}
        settings["accumulators"] = self.options.get("convert-accumulator-type", False)
        Driver(module, self.rule_set, Rewriter(context, like_mlir=True)).sweep(self.rules[0], None, **settings)
        for op in () if trusted else retypable(module.walk(), self.wide):
            if op.kind not in _LEFT_WIDE:
                reason = f"'{op.kind.name}' may give another result in {NARROW[self.wide]}"
                raise FoldError(f"{reason}; aggressive-rewrite=1 narrows it anyway", op.position)


class NarrowF64(NarrowI64):
    """Turn f64 into f32 where no digit is lost, or with aggressive-rewrite everywhere."""

    name, title = "tosa-narrow-f64-to-f32", "TosaNarrowF64ToF32Pass"
    rules, wide = (narrow_f64_to_f32,), F64


class NarrowF32(NarrowI64):
    """Turn f32 into f16 where no digit is lost, or with aggressive-rewrite everywhere."""

    name, title = "tosa-narrow-f32-to-f16", "TosaNarrowF32ToF16Pass"
    rules, wide = (narrow_f32_to_f16,), F32
    defaults: ClassVar[Options] = {**NarrowI64.defaults, "convert-accumulator-type": False}
