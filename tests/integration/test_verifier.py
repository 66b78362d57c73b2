"""Faults that `mlir-opt` lets through, or reports with notes of its own. The rest are in lit/syntax/verifier.mlir."""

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


@pytest.mark.parametrize(
    "line, words",
    [
        ("%0 = tosa.transpose %x {perms = array<i32: 3>} : (tensor<2xf32>) -> tensor<2xf32>", "permutation"),
        ("func.call @nowhere() : () -> ()", "valid function"),
    ],
)
def test_each_function_reports_its_first_fault(line, words):
    body = f"(%x: tensor<2xf32>) {{\n{line} // expected-error {{{{{words}}}}}\n{line.replace('%0', '%1')}\nreturn }}\n"
    text = f"func.func @a{body}func.func @b{body}"
    assert tosa_fold.fold(text, verify_diagnostics=True) == ""
    with pytest.raises(FoldError) as raised:
        tosa_fold.fold(text)
    assert [each.line for each in raised.value.flattened()] == [2, 6]


@pytest.mark.parametrize("type", ["tensor<2xf32>", "none", "() -> ()"])
def test_a_variable_holds_what_a_tensor_can(type):
    props = f'sym_name = "a", type = {type}, var_shape = dense<2> : tensor<1xindex>'
    with pytest.raises(FoldError, match="invalid tensor element type"):
        tosa_fold.fold(f'"tosa.variable"() <{{{props}}}> : () -> ()')


def test_an_old_cond_if_that_lost_its_operands():
    text = """func.func @f(%arg0: tensor<i1>) {
      %0 = tosa.cond_if %arg0 -> (tensor<f32>) {
        tosa.yield %arg1 : tensor<f32>
      } else {
        tosa.yield %arg1 : tensor<f32>
      }
      return
    }"""
    with pytest.raises(FoldError, match=r"(?s):3:20: error: use of undeclared.*:2:12: note: .*--mlir-print-op-generic"):
        tosa_fold.fold(text)
