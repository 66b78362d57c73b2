"""Valid models of a form that exporters seldom write, where a rule could assume the usual one."""

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint
from running import computed, main_function, one_op

import tosa_fold
from tosa_fold.analysis.interval import Range
from tosa_fold.analysis.ranges import nearby_range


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


def rescale(program, x, shift, source, result, rounding):
    numbers = [(1 << 30, "i32"), (shift, "i8"), (0, source), (0, result)]
    operands = [program.literal(f"dense<{number}>", [1], element) for number, element in numbers]
    flags = "scale32 = true, per_channel = false, input_unsigned = false, output_unsigned = false"
    return program.op("rescale", [x, *operands], [1 << 16], result, f"rounding_mode = {rounding}, {flags}")


@pytest.mark.parametrize(("shift", "left"), [(40, 0), (39, 1), (41, 2)])
def test_rescales_that_would_round_twice_merge_if_they_round_nothing(shift, left):
    program, x = Program(), np.arange(-(1 << 15), 1 << 15).astype("i2")
    wide = rescale(program, program.argument(x.shape, "i16"), 20, "i16", "i32", "DOUBLE_ROUND")
    text = program.text(rescale(program, wide, shift, "i32", "i16", "DOUBLE_ROUND"))
    assert tosa_fold.fold(text).count("tosa.rescale") == left
    np.testing.assert_array_equal(computed(text, [x], "i16"), computed(text, [x], "i16", no_fold=True))


def test_a_rotary_embedding_of_any_batch_size():
    program, halves = Program(), [np.array([[1, 2], [3, 0]], "f4"), np.array([[5, 6], [0, 8]], "f4")]
    first, second = (program.argument(["?", 2], "f32") for _ in halves)
    zero, sines = program.const(np.zeros(1, "f4")), np.array([[3, 1, 2, 4]], "f4")
    negated = program.op("negate", [second, zero, zero], ["?", 2], "f32")
    rotated = program.op("concat", [negated, first], ["?", 4], "f32", "axis = 1 : i32")
    operands = [rotated, program.const(sines), program.const(np.zeros(1, "i1"))]
    text = program.text(program.op("mul", operands, ["?", 4], "f32"))
    assert "tosa.negate" not in tosa_fold.fold(text)
    np.testing.assert_array_equal(computed(text, halves, "f32"), np.hstack([-halves[1], halves[0]]) * sines)


@pytest.mark.parametrize(
    ("kind", "last", "goes"), [("mul", "tanh", True), ("add", "exp", True), ("add", "tanh", False)]
)
def test_a_float_mask_is_not_expanded_unless_the_sign_of_a_zero_shows(kind, last, goes):
    program, full = Program(), (3, 4)
    operands = [program.argument([1, 4], "f32"), program.const(np.full(full, kind == "mul", "f4"))]
    mask = program.op(kind, operands + [program.const(np.zeros(1, "i1"))] * (kind == "mul"), full, "f32")
    masked = program.op("add", [program.argument(full, "f32"), mask], full, "f32")
    output = fold_to_fixpoint(program.text(program.op(last, [masked], full, "f32")), check=True)
    assert ("tosa.const" not in output) == goes


def masked_by_product(element):
    program = Program()
    mask = program.op("cast", [program.argument([2], element)], [2], "f64")
    inverted = program.op("sub", [program.const(np.ones(1)), mask], [2], "f64")
    fill, shift = program.const(np.array([np.finfo("f8").min])), program.const(np.zeros(1, "i1"))
    return program.text(program.op("mul", [inverted, fill, shift], [2], "f64"))


def test_a_fill_that_a_mask_is_multiplied_by_saturates():
    mask = computed(masked_by_product("i32"), [np.array([1, 0], "i4")], "f32", target="tosa-1.0")
    np.testing.assert_array_equal(mask, [0, np.finfo("f4").min])
    with pytest.raises(tosa_fold.FoldError, match="does not fit in f32"):
        tosa_fold.fold(masked_by_product("f32"), target="tosa-1.0")


def test_a_nearby_range_goes_back_only_so_far():
    program = Program()
    one = program.const(np.ones(1, "i8"))
    sums = [program.op("cast", [program.argument([2], "i1")], [2], "i64")]
    for _ in range(200):
        sums.append(program.op("add", [sums[-1], one], [2], "i64"))
    near, far = main_function(program.text(sums[20], sums[200])).blocks()[0].last.operands
    assert nearby_range(near) == Range(20, 21)
    assert nearby_range(far) == Range.of_type(far.type)
