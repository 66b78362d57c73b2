"""The narrowing passes: constants, signatures, calls, regions and variables."""

import math

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint, returned_constants

import tosa_fold

EVERYTHING = "{aggressive-rewrite=1 convert-function-boundaries=1}"
I64, F64 = "tosa-narrow-i64-to-i32", "tosa-narrow-f64-to-f32"

CALLS_AND_REGIONS = """
!t = tensor<2xi64>
tosa.variable @total = dense<[3, 4]> : !t
func.func private @twice(%x: !t) -> !t {
  %0 = tosa.add %x, %x : (!t, !t) -> !t
  return %0 : !t
}
func.func @main(%x: !t, %steps: tensor<i64>) -> !t {
  %zero = "tosa.const"() <{values = dense<990> : tensor<i64>}> : () -> tensor<i64>
  %start = tosa.variable_read @total : !t
  %0:2 = tosa.while_loop (%i = %zero, %sum = %start) : (tensor<i64>, !t) -> (tensor<i64>, !t) {
    %more = tosa.greater %steps, %i : (tensor<i64>, tensor<i64>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^body(%i: tensor<i64>, %sum: !t):
    %one = "tosa.const"() <{values = dense<1> : tensor<i64>}> : () -> tensor<i64>
    %next = tosa.add %i, %one : (tensor<i64>, tensor<i64>) -> tensor<i64>
    %double = func.call @twice(%sum) : (!t) -> !t
    tosa.yield %next, %double : tensor<i64>, !t
  }
  %1 = tosa.sub %0#1, %x : (!t, !t) -> !t
  tosa.variable_write @total, %1 : !t
  return %1 : !t
}
"""


def with_constant(kind, numbers, element, resource=False):
    program, shape = Program(), (len(numbers),)
    constant = program.const(np.array(numbers, f"<{element[0]}8"), resource)
    return program.text(program.op(kind, [program.argument(shape, element), constant], shape, element))


def test_calls_loops_and_variables_follow_the_signature():
    narrowed = tosa_fold.fold(CALLS_AND_REGIONS, passes=I64 + EVERYTHING, check=True)
    assert "i64" not in narrowed
    assert "tosa.cast" not in narrowed


def test_without_the_option_every_signature_stays():
    narrowed = tosa_fold.fold(CALLS_AND_REGIONS, passes=I64 + "{aggressive-rewrite=1}", check=True)
    assert "@main(%arg0: tensor<2xi64>, %arg1: tensor<i64>) -> tensor<2xi64>" in narrowed
    assert "@twice(%arg0: tensor<2xi64>) -> tensor<2xi64>" in narrowed
    assert all(line.endswith("i32>") for line in narrowed.splitlines() if "tosa.add" in line or "tosa.sub" in line)
    assert tosa_fold.fold(narrowed, passes=I64 + "{aggressive-rewrite=1}") == narrowed


def test_unknown_ops_and_the_functions_that_they_name_keep_their_types():
    text = """
    func.func private @callback(%x: tensor<2xi64>) -> tensor<2xi64> { return %x : tensor<2xi64> }
    func.func @main(%x: tensor<2xi64>) -> tensor<2xi64> {
      %0 = "vendor.apply"(%x) {to = @callback} : (tensor<2xi64>) -> tensor<2xi64>
      return %0 : tensor<2xi64>
    }"""
    narrowed = tosa_fold.fold(text, passes=I64 + EVERYTHING)
    assert "@callback(%arg0: tensor<2xi64>) -> tensor<2xi64>" in narrowed
    assert "@main(%arg0: tensor<2xi32>) -> tensor<2xi32>" in narrowed
    assert "{to = @callback} : (tensor<2xi64>) -> tensor<2xi64>" in narrowed


@pytest.mark.parametrize(("name", "element"), [(I64, "i64"), (F64, "f64")])
def test_by_default_moved_data_keeps_its_bits_and_arithmetic_is_refused(name, element):
    program = Program()
    moved = program.text(program.op("reverse", [program.argument([2], element)], [2], element, "axis = 0 : i32"))
    assert tosa_fold.fold(moved, passes=name) == tosa_fold.fold(moved, no_fold=True)
    with pytest.raises(tosa_fold.FoldError, match=r"'tosa\.add' may give another result.*aggressive-rewrite"):
        tosa_fold.fold(with_constant("add", [1, 2], element), passes=name)


def test_by_default_data_that_is_only_truncated_moves_narrow():
    program = Program()
    moved = program.op("reverse", [program.argument([2], "i64")], [2], "i64", "axis = 0 : i32")
    narrowed = tosa_fold.fold(program.text(program.op("cast", [moved], [2], "i32")), passes=I64, check=True)
    assert "{axis = 0 : i32} : (tensor<2xi32>) -> tensor<2xi32>" in narrowed


@pytest.mark.parametrize(("first", "middle"), [("f32", "i64"), ("i32", "f64")])
def test_by_default_a_round_trip_keeps_its_width(first, middle):
    program = Program()
    wide = program.op("cast", [program.argument([2], first)], [2], middle)
    text = program.text(program.op("cast", [wide], [2], first))
    assert f"-> tensor<2x{middle}>" in tosa_fold.fold(text, passes=f"{I64},{F64}")


@pytest.mark.parametrize("resource", [False, True])
@pytest.mark.parametrize(("name", "element", "large"), [(I64, "i64", 1 << 31), (F64, "f64", 1e39)])
def test_a_constant_that_does_not_fit_is_an_error(name, element, large, resource):
    with pytest.raises(tosa_fold.FoldError, match=f"an {element} constant holds") as refusal:
        tosa_fold.fold(with_constant("sub", [*range(300), large], element, resource), passes=name + EVERYTHING)
    assert refusal.value.line == 2


@pytest.mark.parametrize(("kind", "numbers"), [("maximum", [-1e300, 2, -math.inf]), ("add", [-1e300, 0, -math.inf])])
def test_a_bound_or_a_mask_saturates_and_stays_finite(kind, numbers):
    narrowed = tosa_fold.fold(with_constant(kind, numbers, "f64"), passes=F64 + EVERYTHING)
    assert f"dense<[-3.40282347E+38, {numbers[1]:.6e}, 0xFF800000]> : tensor<3xf32>" in narrowed


def test_a_large_mask_saturates_too():
    program, mask = Program(), np.triu(np.full((300, 300), np.finfo("f8").min), 1)
    masked = program.op("add", [program.argument(mask.shape, "f64"), program.const(mask, True)], mask.shape, "f64")
    narrowed = tosa_fold.fold(program.text(masked), passes=F64 + EVERYTHING)
    assert np.triu(np.full(mask.shape, np.finfo("f4").min), 1).tobytes().hex().upper() in narrowed


def test_a_large_resource_is_converted_whole():
    program, numbers = Program(), np.arange(-50_000, 50_000)
    text = program.text(program.const(numbers, resource=True))
    (narrowed,) = returned_constants(tosa_fold.fold(text, passes=I64 + "{convert-function-boundaries=1}"))
    assert narrowed.dtype == np.int32
    np.testing.assert_array_equal(narrowed, numbers)


@pytest.mark.parametrize(("last", "fits"), [((1 << 31) - 1, True), (1 << 31, False)])
def test_the_full_job_reads_a_table_to_its_end(last, fits):
    program = Program()
    table = program.const(np.array([*range(99_999), last]).reshape(1, -1, 1), resource=True)
    rows = program.op("gather", [table, program.argument([1, 3], "i32")], [1, 3, 1], "i64")
    folded = fold_to_fixpoint(program.text(program.op("cast", [rows], [1, 3, 1], "f32")), check=True)
    assert "dense_resource" in folded
    assert ("i64" not in folded) == fits


def test_check_allows_for_the_digits_of_f32():
    text = with_constant("add", [0.1, 1 / 3], "f64")
    assert "xf64>, tensor<2xf64>" not in tosa_fold.fold(text, passes=F64 + "{aggressive-rewrite=1}", check=True)


def test_old_spellings_are_narrowed_too():
    text = """
    func.func @main(%x: tensor<2xi64>) -> tensor<4xi64> {
      %padding = "tosa.const"() <{value = dense<1> : tensor<1x2xi64>}> : () -> tensor<1x2xi64>
      %fill = "tosa.const"() <{value = dense<7> : tensor<i64>}> : () -> tensor<i64>
      %0 = tosa.pad %x, %padding, %fill : (tensor<2xi64>, tensor<1x2xi64>, tensor<i64>) -> tensor<4xi64>
      %1 = tosa.negate %0 : (tensor<4xi64>) -> tensor<4xi64>
      %2 = tosa.clamp %1 {min_int = -5, max_int = 9223372036854775807, min_fp = 0.0 : f32, max_fp = 0.0 : f32}
        : (tensor<4xi64>) -> tensor<4xi64>
      return %2 : tensor<4xi64>
    }"""
    narrowed = tosa_fold.fold(text, passes=I64 + EVERYTHING, check=True)
    assert "<4xi64>" not in narrowed
    assert "dense<7> : tensor<i32>" in narrowed
