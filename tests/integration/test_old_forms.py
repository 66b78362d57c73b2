"""The forms that only one version, or only a build between two releases, ever wrote."""

import pytest
from small_functions import const, function, old_const, one_op

from tosa_fold import fold
from tosa_fold.errors import FoldError

UNSIGNED = "!quant.uniform<u8:f32, 5.000000e-01>"


def test_a_product_of_floats_in_llvm20_needs_no_shift():
    text = function("%x: {2xf32}", "%r = tosa.mul %x, %x : ({2xf32}, {2xf32}) -> {2xf32}")
    assert "tosa.mul %arg0, %arg0 :" in fold(text)
    assert "tosa.mul %arg0, %arg0 {shift = 0 : i8}" in fold(text, emit="llvm19")
    assert "dense<0> : tensor<1xi8>" in fold(text, emit="llvm21")


@pytest.mark.parametrize(("element", "acc_type"), [("i8", "i32"), ("i16", "i32"), ("f16", "f32")])
def test_an_average_pool_from_before_llvm17_gets_an_accumulator(element, acc_type):
    window = "kernel = [2, 2], pad = [0, 0, 0, 0], stride = [1, 1]"
    text = one_op("avg_pool2d", [f"1x2x2x1x{element}"], f"1x1x1x1x{element}", window)
    assert f"{{acc_type = {acc_type}, kernel = array<i64: 2, 2>" in fold(text)


def test_the_accumulator_of_a_pool_is_no_sign_against_llvm17():
    window = "acc_type = f32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
    text = function(
        "%x: {1x2x2x1xf32}",
        f'%0 = "tosa.avg_pool2d"(%x) {{{window}}} : ({{1x2x2x1xf32}}) -> {{1x2x2x1xf32}}',
        '%1 = "tosa.reverse"(%0) {axis = 1 : i64} : ({1x2x2x1xf32}) -> {1x2x2x1xf32}',
    )
    assert "axis = 1 : i32" in fold(text, no_fold=True)


def unsigned_clamp(low, high):
    return one_op("clamp", [f"2x{UNSIGNED}"], f"2x{UNSIGNED}", f"min_val = {low} : i8, max_val = {high} : i8")


def test_the_bounds_of_unsigned_storage_were_signless_in_llvm21():
    assert "{max_val = -6 : i8, min_val = -56 : i8}" in fold(unsigned_clamp(-56, -6))
    assert "{max_val = 250 : ui8, min_val = 200 : ui8}" in fold(unsigned_clamp(-56, -6), emit="llvm22")
    with pytest.raises(FoldError, match="a negative bound"):
        fold(unsigned_clamp(-1, 1), emit="llvm22")


def test_bounds_on_both_sides_of_128_cannot_be_signless():
    text = unsigned_clamp(1, 200).replace(" : i8", " : ui8")
    with pytest.raises(FoldError, match="bounds in both halves"):
        fold(text, emit="llvm21")


def test_the_zero_points_of_unsigned_storage_were_signless_in_llvm21():
    text = one_op("negate", [f"2x{UNSIGNED}", "1xi8=-56", "1xi8=3"], f"2x{UNSIGNED}")
    assert "dense<-56> : tensor<1xi8>" in fold(text)
    assert "dense<200> : tensor<1xui8>" in fold(text, emit="llvm22")


def test_zero_points_were_once_a_dictionary():
    text = one_op("matmul", ["1x2x2xi8"] * 2, "1x2x2xi32", "quantization_info = {a_zp = 1 : i32, b_zp = -2 : i32}")
    assert "#tosa.matmul_quant<a_zp = 1, b_zp = -2>" in fold(text)


def test_the_names_and_wide_attributes_of_llvm17():
    text = function(
        "%x: {2xi32}",
        '%0 = "tosa.div"(%x, %x) : ({2xi32}, {2xi32}) -> {2xi32}',
        '%1 = "tosa.reverse"(%0) {axis = 0 : i64} : ({2xi32}) -> {2xi32}',
        '%2 = "tosa.custom"(%1) {config = "d", identifier = "n", implementation_attrs = ""} : ({2xi32}) -> {2xi32}',
    )
    written = fold(text, no_fold=True)
    assert all(
        part in written for part in ("tosa.int_div", "axis = 0 : i32", 'domain_name = "d"', 'operator_name = "n"')
    )


def between_releases(*lines):
    """A transpose that could be a reshape, in text whose old constant and new slice fit no one release."""
    shape = "tosa.const_shape {value = dense<1> : {3xindex}} : () -> !tosa.shape<3>"
    return function(
        "%x: {2x2x3xf32}",
        old_const("%p", "[1, 0, 2]", "3xi32"),
        f"%one = {shape}",
        f"%size = {shape.replace('<1>', '<[1, 1, 2]>')}",
        "%s = tosa.slice %x, %one, %size : ({2x2x3xf32}, !tosa.shape<3>, !tosa.shape<3>) -> {1x1x2xf32}",
        "%e = tosa.concat %s, %s {axis = 1 : i32} : ({1x1x2xf32}, {1x1x2xf32}) -> {1x2x2xf32}",
        "%t = tosa.transpose %e, %p : ({1x2x2xf32}, {3xi32}) -> {2x1x2xf32}",
        *lines,
    )


def test_between_releases_no_rewrite_brings_in_an_op_whose_spelling_is_open():
    assert "tosa.reshape" not in fold(between_releases())


def test_between_releases_a_new_op_is_spelled_like_the_others_of_its_kind():
    flat = "%r = tosa.reshape %t {new_shape = array<i64: 4>} : ({2x1x2xf32}) -> {4xf32}"
    written = fold(between_releases(flat))
    assert "tosa.transpose" not in written and "{new_shape = array<i64: 4>}" in written


def test_new_ops_become_the_older_ones_that_say_the_same():
    text = function(
        "%x: {1x2x2xf32}, %i: {1x1xi32}",
        const("%one", "1", "1xi32"),
        "%r = tosa.row_gather %x, %i, %one : ({1x2x2xf32}, {1x1xi32}, {1xi32}) -> {1x1x2xf32}",
    )
    written = fold(text, no_fold=True, emit="llvm22")
    assert "tosa.gather %arg0, %arg1 :" in written and "tosa.const" not in written


@pytest.mark.parametrize(
    ("name", "operands", "result", "words"),
    [
        ("pad", "%s, %x, %v", "{3xi8}", "expects only tensors, but got '!tosa.shape<2>'"),
        ("pad", "%x, %v, %s", "{3xi8}", "expects only tensors, but got '!tosa.shape<2>'"),
        ("pad", "%x, %v", "{3xi8}", "expects 'padding' to have size 2"),
        ("pad", "%x, %x", "{3x3xi8}", "expects 'padding' to have size 4"),
        ("pad", "%x, %x, %v, %v", "{3xi8}", "expected 3 operands"),
        ("transpose", "%x, %s", "{2xi8}", "expects only tensors"),
        ("transpose", "%x, %x", "{2xi8}", "expects 'perms' to have size 1"),
    ],
)
def test_an_invalid_op_does_not_pass_for_an_old_one_with_a_run_time_operand(name, operands, result, words):
    types = {"%s": "!tosa.shape<2>", "%x": "{2xi8}", "%v": "{1xi8}"}
    text = function(
        "%x: {2xi8}, %v: {1xi8}",
        "%s = tosa.const_shape {values = dense<[0, 1]> : {2xindex}} : () -> !tosa.shape<2>",
        f"%r = tosa.{name} {operands} : ({', '.join(map(types.get, operands.split(', ')))}) -> {result}",
    )
    with pytest.raises(FoldError, match=words):
        fold(text)


def test_an_op_with_no_new_form_can_be_inlined():
    signature, types = "(%x: tensor<2x2xf32>, %p: tensor<2xi32>)", "(tensor<2x2xf32>, tensor<2xi32>)"
    text = "\n".join(
        f"func.func {name}{signature} -> tensor<2x2xf32> {{\n%0 = {op} : {types} -> tensor<2x2xf32>\n"
        "return %0 : tensor<2x2xf32>\n}"
        for name, op in [("private @f", "tosa.transpose %x, %p"), ("@main", "call @f(%x, %p)")]
    )
    printed = fold(text, passes="inline")
    assert "= tosa.transpose %arg0, %arg1 :" in printed
    assert "@f" not in printed
