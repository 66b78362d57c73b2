"""What `--target` makes of ops that a target lacks computes the same, on the values where steps could go wrong."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from programs import Program
from random_motifs import generate
from running import computed, one_op

import tosa_fold

DTYPES = {"i1": "?", "f16": "f2", "f32": "f4"} | {
    f"{sign}i{bits}": f"{sign or 'i'}{bits // 8}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
EDGES = sorted({sign * (2**power + step) for sign in (1, -1) for power in range(65) for step in (-1, 0, 1)})
# Just above and below the middle of two f32, where rounding twice goes wrong.
EDGES += [
    sign * (2**power + 2 ** (power - 24) + step) for sign in (1, -1) for power in (30, 31, 60) for step in (-1, 0, 1)
]


def samples(element):
    dtype = np.dtype(DTYPES[element])
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            halves = [number + 0.5 for number in EDGES]
            return np.array([*map(float, EDGES), *halves, 0.25, -0.25, -0.0, math.inf, -math.inf]).astype(dtype)
    low, high = (0, 1) if element == "i1" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.array([number for number in EDGES if low <= number <= high], dtype)


def cast_by_the_specification(number, result):
    dtype = np.dtype(DTYPES[result])
    if result == "i1":
        return number != 0
    if dtype.kind == "f":
        digits = np.finfo(dtype).nmant + 1
        unit = 2 ** max(int(number).bit_length() - digits, 0) if not isinstance(number, float) else None
        return float(round(Fraction(number, unit)) * unit) if unit else number
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return round(min(max(number, low), high)) if isinstance(number, float) else (number - low) % (high - low + 1) + low


NARROW = ["i1", "i8", "i16", "i32", "ui8", "ui16", "f16", "f32"]
CASTS = [
    *[("tosa-1.0", *pair) for pair in itertools.permutations(NARROW, 2)],
    *[("tosa-1.0", *pair) for pair in [("ui32", "f32"), ("f32", "ui32"), ("ui32", "i1"), ("ui8", "ui32")]],
    *[("iree", *pair) for other in NARROW for pair in [("i64", other), (other, "i64")]],
    ("iree", "ui32", "i64"),
    *[("tosa-1.0+FP", *pair) for pair in [("i1", "i8"), ("i32", "i1"), ("i8", "i32"), ("ui8", "f16"), ("f16", "i1")]],
]


@pytest.mark.parametrize(("target", "source", "result"), CASTS)
def test_casts(target, source, result):
    values = samples(source)
    if result == "i1" and source.startswith("f"):
        values = np.append(values, values.dtype.type("nan"))
    with np.errstate(over="ignore"):
        expected = np.array([cast_by_the_specification(x, result) for x in values.tolist()], DTYPES[result])
    text = one_op("cast", [values], [source], values.shape, result)
    np.testing.assert_array_equal(computed(text, [values], result, target=target), expected)


BINARY = {"greater": np.greater, "equal": np.equal, "maximum": np.maximum, "minimum": np.minimum}


@pytest.mark.parametrize("element", ["i8", "i16", "ui8", "ui16", "ui32"])
@pytest.mark.parametrize("kind", BINARY)
def test_order_of_narrow_and_unsigned_integers(kind, element):
    pair = [np.ascontiguousarray(side) for side in np.meshgrid(samples(element), samples(element))]
    expected = BINARY[kind](*pair)
    result = "i1" if expected.dtype == bool else element
    text = one_op(kind, pair, [element] * 2, expected.shape, result)
    np.testing.assert_array_equal(computed(text, pair, result, target="tosa-1.0"), expected)
    np.testing.assert_array_equal(
        computed(text, pair, result, passes="tosa-convert-integer-type-to-signless"), expected
    )


@pytest.mark.parametrize(
    ("target", "element", "low", "high"),
    [
        ("tosa-1.0", "i32", -5, 70000),
        ("tosa-1.0", "i16", -300, 9),
        ("tosa-1.0", "ui8", 3, 200),
        ("iree", "i64", -3, 2**40),
    ],
)
def test_clamps(target, element, low, high):
    values = samples(element)
    text = one_op(
        "clamp",
        [values],
        [element],
        values.shape,
        element,
        f"min_val = {low} : {element}, max_val = {high} : {element}",
    )
    np.testing.assert_array_equal(computed(text, [values], element, target=target), values.clip(low, high))


@pytest.mark.parametrize("target", ["tosa-1.0", "iree"])
@pytest.mark.parametrize("kind", ["argmax", "argmin"])
@pytest.mark.parametrize("element", ["i8", "i16", "i32", "ui8", "f32"])
def test_places_of_extremes(target, kind, element):
    values = np.random.default_rng(0).choice(samples(element)[[0, 1, 2, -2, -1]], (9, 4, 3))
    text = one_op(kind, [values], [element], (9, 3), "i32", "axis = 1 : i32")
    np.testing.assert_array_equal(computed(text, [values], "i32", target=target), getattr(values, kind)(1))


@pytest.mark.parametrize(("target", "element"), [("tosa-1.0", "i1"), ("iree", "i64"), ("tosa-1.0+FP", "i8")])
def test_gathers(target, element):
    values = samples(element).reshape(1, -1, 1)
    indices = np.arange(values.size, dtype="i4")[None, ::-1].copy()
    text = one_op("gather", [values, indices], [element, "i32"], values.shape, element)
    np.testing.assert_array_equal(computed(text, [values, indices], element, target=target), values[:, ::-1])


@pytest.mark.parametrize("exponent", [-3, -2, 0, 3, 4, 5, 11])
def test_whole_powers_of_negative_numbers(exponent):
    program, values = Program(), np.array([-2, -0.5, 1, 4], "f4")
    x = program.argument([4], "f32")
    text = program.text(program.op("pow", [x, program.const(np.array([exponent], "f4"))], [4], "f32"))
    assert "tosa.pow" not in tosa_fold.fold(text, target="iree")
    np.testing.assert_array_equal(computed(text, [values], "f32", target="iree"), values**exponent)


@pytest.mark.parametrize(("left", "right"), [((2, 3), (3, 4)), ((5, 2, 3), (1, 3, 4)), ((2, 1, 2, 3), (2, 3, 3, 4))])
def test_matmuls_of_any_rank(left, right):
    arrays = [np.arange(math.prod(shape), dtype="f4").reshape(shape) for shape in (left, right)]
    program, expected = Program(), arrays[0] @ arrays[1]
    zero = program.const(np.zeros(1, "f4"))
    operands = [program.argument(left, "f32"), program.argument(right, "f32"), zero, zero]
    text = program.text(program.op("matmul", operands, expected.shape, "f32"))
    np.testing.assert_array_equal(computed(text, arrays, "f32", target="tosa-1.0"), expected)


HIGH = (2, 3, 1, 2, 2, 3, 2, 2)
MIXED = [7, 5, 3, 0, 6, 2, 4, 1]
HIGH_RANK_OPS = [  # the op, its attributes, its shape operands, how many tensors it takes, and what it computes
    ("transpose", f"perms = array<i32: {str(MIXED)[1:-1]}>", [], 1, lambda x: x.transpose(MIXED)),
    ("reduce_sum", "axis = 4 : i32", [], 1, lambda x: x.sum(4, keepdims=True)),
    ("reverse", "axis = 5 : i32", [], 1, lambda x: np.flip(x, 5)),
    ("concat", "axis = 2 : i32", [], 2, lambda x: np.concatenate([x, x], 2)),
    ("add", "", [], 2, lambda x: x + x),
    ("tile", "", [(1, 2, 3, 1, 1, 2, 1, 1)], 1, lambda x: np.tile(x, (1, 2, 3, 1, 1, 2, 1, 1))),
    ("slice", "", [(0, 1, 0, 0, 0, 1, 0, 0), (2, 2, 1, 2, 2, 1, 2, 2)], 1, lambda x: x[:, 1:, :, :, :, 1:2]),
]


@pytest.mark.parametrize(("kind", "attributes", "shapes", "count", "function"), HIGH_RANK_OPS)
def test_ranks_above_the_level(kind, attributes, shapes, count, function):
    values, program = np.arange(math.prod(HIGH), dtype="f4"), Program()
    expected = function(values.reshape(HIGH))
    x = program.op("reshape", [program.argument(values.shape, "f32"), program.shape(*HIGH)], HIGH, "f32")
    result = program.op(
        kind, [x] * count + [program.shape(*sizes) for sizes in shapes], expected.shape, "f32", attributes
    )
    text = program.text(program.op("reshape", [result, program.shape(expected.size)], [expected.size], "f32"))
    np.testing.assert_array_equal(computed(text, [values], "f32", target="tosa-1.0"), expected.ravel())


def test_a_concat_longer_than_the_level():
    arrays = [np.array([number], "f4") for number in range(129)]
    text = one_op("concat", arrays, ["f32"] * 129, [129], "f32", "axis = 0 : i32")
    np.testing.assert_array_equal(computed(text, arrays, "f32", target="tosa-1.0"), np.arange(129))


@pytest.mark.parametrize("target", ["iree", "tosa-1.0+controlflow+int16+doubleround", "tosa-1.1+controlflow+int64"])
def test_a_second_run_changes_nothing(target):
    """On 40 programs that the target takes. `test_generated_graphs.py` compares the values."""
    taken = 0
    for seed in range(160):
        try:
            output = tosa_fold.fold(generate(seed, shows_zeros=True)[1], target=target)
        except tosa_fold.FoldError as error:
            assert "internal error" not in str(error), seed
            continue
        assert tosa_fold.fold(output, target=target) == output, seed
        if (taken := taken + 1) == 40:
            break
    assert taken == 40
