"""Faults that `mlir-opt` lets through, or reports with notes of its own. The rest are in tests/lit/verifier."""

import pytest

import tosa_fold
from tosa_fold.errors import FoldError

CYCLE = """"t.graph"() ({
  %0 = tosa.abs %1 : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.abs %0 : (tensor<2xf32>) -> tensor<2xf32>
}) : () -> ()"""
UNREACHABLE_CYCLE = """func.func @f() {
  return
^dead:
  %0 = tosa.abs %0 : (tensor<2xf32>) -> tensor<2xf32>
  return
}"""
CAPTURE = """%0 = arith.constant 1 : i32
func.func @f() -> i32 {
  return %0 : i32
}"""
SHORT_BLOB = """func.func @f() -> tensor<2xf32> {
  %0 = "tosa.const"() <{values = dense_resource<w> : tensor<2xf32>}> : () -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
{-# dialect_resources: {builtin: {w: "0x040000000000803F"}} #-}"""
WRONG_TERMINATOR = """func.func @f(%c: tensor<i1>) {
  "tosa.cond_if"(%c) ({ "t.end"() : () -> () }, { "tosa.yield"() : () -> () }) : (tensor<i1>) -> ()
  return
}"""
ENDS_IN_A_CALL = """func.func @f(%g: () -> ()) {
  call_indirect %g() : () -> ()
}"""
ENDS_IN_AN_OLD_FORM = """func.func @f(%x: tensor<2x3xf32>, %p: tensor<2xi32>) {
  %0 = tosa.transpose %x, %p : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
}"""
AXIS_OUTSIDE = """func.func @f(%x: tensor<*xf32>) {
  %0 = tosa.concat %x, %x {axis = 1 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<4xf32>
  return
}"""
LOCAL_GLOBAL = """func.func @f() {
  ml_program.global private mutable @g : tensor<2xf32>
  return
}"""


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (CYCLE, 2, "'tosa.abs' op is part of a cycle"),
        (UNREACHABLE_CYCLE, 4, "'tosa.abs' op is part of a cycle"),
        (CAPTURE, 3, "'func.return' op using value defined outside the region"),
        (SHORT_BLOB, 2, "'tosa.const' op resource 'w' holds 4 bytes, but 'tensor<2xf32>' needs 8"),
        (WRONG_TERMINATOR, 2, "'tosa.cond_if' op expects regions to end with 'tosa.yield', found 't.end'"),
        (ENDS_IN_A_CALL, 2, "block with no terminator"),
        (ENDS_IN_AN_OLD_FORM, 2, "block with no terminator"),
        (AXIS_OUTSIDE, 2, "'tosa.concat' op expect axis to be within the output's rank, got 1"),
        (LOCAL_GLOBAL, 2, "'ml_program.global' op symbol's parent must have the SymbolTable trait"),
    ],
    ids=[
        "cycle",
        "unreachable cycle",
        "capture",
        "short blob",
        "wrong terminator",
        "call",
        "old form",
        "axis",
        "global",
    ],
)
def test_a_fault_is_named_and_located(text, line, message):
    with pytest.raises(FoldError) as raised:
        tosa_fold.fold(text, passes="")
    assert message in raised.value.message
    assert raised.value.line == line
