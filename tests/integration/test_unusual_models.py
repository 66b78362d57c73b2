"""Valid models of a form that exporters seldom write, where a rule could assume the usual one."""

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint
from test_legalization import computed, one_op

import tosa_fold


@pytest.mark.parametrize(("rows", "weights"), [((5, 6), (6, 6)), ((1, 1, 5, 6), (1, 6, 6, 2)), ((5, 6), (2, 6, 3))])
def test_a_transpose_goes_into_the_weights_of_a_matmul_of_any_rank(rows, weights):
    x, w = np.arange(30, dtype="i1").reshape(5, 2, 3), np.arange(np.prod(weights), dtype="i1").reshape(weights)
    program, expected = Program(), x.transpose(0, 2, 1).reshape(rows).astype("i4") @ w
    moved = program.transpose(program.argument(x.shape, "i8"), (0, 2, 1), (5, 3, 2), "i8")
    flat, zero = program.op("reshape", [moved, program.shape(*rows)], rows, "i8"), program.const(np.zeros(1, "i1"))
    text = program.text(program.op("matmul", [flat, program.const(w), zero, zero], expected.shape, "i32"))
    assert "tosa.transpose" not in tosa_fold.fold(text)
    np.testing.assert_array_equal(computed(text, [x], "i32"), expected)


def test_a_cast_that_wraps_takes_no_way_through_floats():
    text = one_op("cast", [np.zeros(2, "i2")], ["i16"], [2], "i8")
    with pytest.raises(tosa_fold.FoldError, match=r"requires \[pro_int\]"):
        tosa_fold.fold(text, target="tosa-1.0+FP")


@pytest.mark.parametrize("returned", ["xx", "aab", "abbx"])
def test_outputs_of_their_own_are_a_fixpoint(returned):
    program = Program()
    x = program.argument([2], "f32")
    values = {"x": x, "a": program.op("abs", [x], [2], "f32"), "b": program.op("abs", [x], [2], "f32")}
    output = fold_to_fixpoint(program.text(*[values[name] for name in returned]), target="tosa-1.0")
    assert output.count("tosa.identity") + output.count("tosa.abs") == len(returned)


@pytest.mark.parametrize(
    ("multiplier", "rounding", "unsigned"), [("i32", "SINGLE_ROUND", "true"), ("i16", "DOUBLE_ROUND", "false")]
)
def test_a_rescale_at_scale_one_that_is_an_error_stays(multiplier, rounding, unsigned):
    program = Program()
    numbers = [(4, multiplier), (2, "i8"), (0, "i8"), (0, "i8")]
    operands = [program.literal(f"dense<{number}>", [1], element) for number, element in numbers]
    attributes = (
        f"scale32 = {str(multiplier == 'i32').lower()}, rounding_mode = {rounding}, per_channel = false, "
        f"input_unsigned = {unsigned}, output_unsigned = {unsigned}"
    )
    text = program.text(program.op("rescale", [program.argument([4], "i8"), *operands], [4], "i8", attributes))
    assert "tosa.rescale" in tosa_fold.fold(text)


@pytest.mark.parametrize("exponent", [1, 3, -2])
def test_a_whole_exponent_that_is_larger_than_its_base(exponent):
    program, x, exponents = Program(), np.array([[-2, 4]], "f4"), np.full((3, 2), exponent, "f4")
    text = program.text(program.op("pow", [program.argument(x.shape, "f32"), program.const(exponents)], (3, 2), "f32"))
    assert "tosa.pow" not in tosa_fold.fold(text, target="tosa-1.0")
    np.testing.assert_array_equal(computed(text, [x], "f32", target="tosa-1.0"), x**exponents)
