"""What has an effect, or may have one, is neither shared, dropped nor moved."""

import pytest

import tosa_fold
from tosa_fold.ops import DEFINITIONS

T = "tensor<2xf32>"


def test_the_ops_with_effects_are_those_that_llvm_declares_so():
    """LLVM's .td files give each of the others `Pure` or `NoMemoryEffect`."""
    with_effects = {name for name, kind in DEFINITIONS.items() if not kind.pure and kind.dialect != "tosa"}
    globals = {f"ml_program.global{suffix}" for suffix in ("", "_load", "_store")}
    assert with_effects == {"builtin.module", "func.func", "func.call", *globals}


@pytest.mark.parametrize("passes", [None, "cse"])
def test_a_load_after_a_store_reads_the_new_value(passes):
    text = f"""ml_program.global private mutable @g : {T}
    func.func @main(%x: {T}) -> ({T}, {T}) {{
      %before = ml_program.global_load @g : {T}
      ml_program.global_store @g = %x : {T}
      %after = ml_program.global_load @g : {T}
      return %before, %after : {T}, {T}
    }}"""
    before, _, after = tosa_fold.fold(text, passes=passes).partition("global_store")
    assert "global_load" in before
    assert "global_load" in after


@pytest.mark.parametrize(
    ("line", "stays"),
    [("t.op %x", True), (f'"t.op"(%x) : ({T}) -> ()', True), (f"%0 = arith.negf %x : {T}", False)],
)
def test_an_unknown_op_stays_in_its_function(line, stays):
    text = f"""func.func private @f(%x: {T}) {{\n {line}\n return }}
    func.func @main(%x: {T}) {{ call @f(%x) : ({T}) -> ()\n return }}"""
    assert ("call @f" in tosa_fold.fold(text, passes="inline")) == stays
