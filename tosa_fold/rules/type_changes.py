"""The rules that change element types throughout a module. Their code is loaded only when one of them runs."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import F32, F64, I64, IntegerType, Type
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep


@sweep(of_module=True)
def make_signless(module: Op, rewriter: Rewriter, quantized: bool = True) -> None:
    """Integers become signless, for a target quantized ones too, and each op computes what it did."""
    from tosa_fold.rules.legalize import signless

    signless.make_signless(module, rewriter, quantized)


@sweep(of_module=True)
def narrow_i64_to_i32(module: Op, rewriter: Rewriter, **settings: bool) -> None:
    """i64 becomes i32 where it is proven to fit, or where the user says that it does."""
    has_promise = rewriter.context.target and settings.get("trusted")
    for wide in (I64, IntegerType("si", 64), IntegerType("ui", 64)) if has_promise else (I64,):
        _narrow(module, wide, rewriter, settings)


@sweep(of_module=True, rounds=True)
def narrow_f64_to_f32(module: Op, rewriter: Rewriter, **settings: bool) -> None:
    """f64 becomes f32, and its guards and masks keep their effect."""
    _narrow(module, F64, rewriter, settings)


@sweep(of_module=True, rounds=True)
def narrow_f32_to_f16(module: Op, rewriter: Rewriter, **settings: bool) -> None:
    """f32 becomes f16, and its guards and masks keep their effect."""
    _narrow(module, F32, rewriter, settings)


def _narrow(module: Op, wide: Type, rewriter: Rewriter, settings: dict[str, bool]) -> None:
    from tosa_fold.rules.narrowing.modules import Narrowing

    Narrowing(wide, rewriter, **settings).run(module)
