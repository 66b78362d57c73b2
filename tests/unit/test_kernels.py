"""What the kernels compute. Expected values are worked out from the TOSA specification's pseudocode."""

import cmath
import itertools
import math
from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest

from tosa_fold import kernels
from tosa_fold.errors import Declined
from tosa_fold.kernels import Result, Tensor, all_kernels
from tosa_fold.numerics.arrays import decode, encode
from tosa_fold.numerics.formats import FLOATS, MXINT8, int_format

DEFAULTS = {
    "nan_mode": "PROPAGATE",
    "rounding_mode": "SINGLE_ROUND",
    "input_unsigned": False,
    "output_unsigned": False,
    "scale32": True,
    "round": False,
}
IGNORE = {"nan_mode": "IGNORE"}
UNSCALED = [[1], [1], [2], [0], [0]]
LOW, HIGH = -(2**31), 2**31 - 1


def format_of(name):
    return {**FLOATS, "mxint8": MXINT8}.get(name) or int_format(int(name.lstrip("ui")), name[0] == "i")


def tensor(name, numbers):
    format = format_of(name)
    bits = encode(np.array(numbers, float if name in FLOATS else np.uint64 if name == "ui64" else np.int64), format)
    bits.flags.writeable = False
    return Tensor(bits, format)


def run(op, operands, result, shape, lenient=False, **attributes):
    (answer,) = kernels.run(f"tosa.{op}", operands, [Result(shape, format_of(result))], DEFAULTS | attributes, lenient)
    assert answer.bits.shape == shape
    return decode(answer.bits, answer.format)


def operands_of(types, operands):
    """The last of the types serves for the remaining operands."""
    names = types.split(">")[0].split()
    return [tensor(names[min(index, len(names) - 1)], numbers) for index, numbers in enumerate(operands)]


def result_of(types):
    return types.split(">")[1].strip() if ">" in types else types.split()[0]


def row(*numbers):
    """An image of one row and one channel."""
    return [[[[number] for number in numbers]]]


WINDOW = {"stride": (1, 1), "dilation": (1, 1)}
POOL = {"kernel": (1, 2), "pad": (0, 0, 1, 0), **WINDOW}
RESCALE = "i32 i32 i8 i32 i8 > i8"
VALUES = [
    ("add", "f32", [[inf, -0.0, 1], [-inf, -0.0, 2**-24]], {}, [nan, -0.0, 1]),
    ("add", "bf16", [[256, 258], [1]], {}, [256, 260]),
    ("add", "i48", [2**47 - 2, 1], {}, 2**47 - 1),
    ("sub", "ui8", [[200], [100]], {}, [100]),
    ("mul", "i8 > i32", [[-2, 100], [3, 100], [0]], {}, [-6, 10000]),
    ("mul", "i32 i32 i8", [[65536, 3], [65537, 5], [0]], {}, [65536, 15]),
    ("mul", "i32 i32 i8", [[3, -3, 5], [1], [1]], {}, [2, -1, 3]),
    ("mul", "i32 i32 i8", [[LOW], [LOW], [63]], {}, [1]),
    ("mul", "f16 f16 i8", [[0, 300], [inf, 300], [0]], {}, [nan, inf]),
    ("intdiv", "i32", [[7, -7, 7, LOW], [2, 2, -2, 1]], {}, [3, -3, -3, LOW]),
    ("intdiv", "i64", [[-(2**63), 2**63 - 1], [3, -2]], {}, [-(2**63 // 3), -(2**62 - 1)]),
    ("abs", "f32", [[-0.0, -inf]], {}, [0.0, inf]),
    ("negate", "i8", [[-128, 5], [0], [0]], {}, [127, -5]),
    ("negate", "i8", [[-128, 5], [-3], [5]], {}, [127, -3]),
    ("negate", "f32", [[0.0], [0], [0]], {}, [-0.0]),
    ("maximum", "f32", [[nan, 1, -0.0, 0.0], [1, nan, 0.0, -0.0]], {}, [nan, nan, -0.0, 0.0]),
    ("minimum", "f32", [[nan, 1, nan, -0.0], [1, nan, nan, 0.0]], IGNORE, [1, 1, nan, 0.0]),
    ("clamp", "f32", [[nan, 9]], {"min_val": -inf, "max_val": 6.0, **IGNORE}, [-inf, 6]),
    ("clamp", "ui8", [[0, 250]], {"min_val": 3, "max_val": -56}, [3, 200]),
    ("greater", "ui8 > i1", [[200], [1]], {}, [True]),
    ("equal", "f32 > i1", [[nan, -0.0], [nan, 0.0]], {}, [False, True]),
    ("bitwise_not", "i4", [[-8, 0]], {}, [7, -1]),
    ("bitwise_not", "i1", [[1, 0]], {}, [False, True]),
    ("clz", "i32", [[0, 1, -1, 65535]], {}, [32, 31, 0, 16]),
    ("clz", "i64", [[2**62 - 1]], {}, [2]),
    ("logical_left_shift", "i8", [[65], [1]], {}, [-126]),
    ("logical_right_shift", "i8", [[-128], [1]], {}, [64]),
    ("logical_right_shift", "i48", [[-1], [47]], {}, [1]),
    ("arithmetic_right_shift", "i8", [[-3, 127, 5], [1, 1, 0]], {"round": True}, [-1, 64, 5]),
    ("select", "i1 i48 > i48", [[1, 0], [-1], [7, 8]], {}, [-1, 8]),
    ("reciprocal", "f32", [[-0.0, 4]], {}, [-inf, 0.25]),
    ("rsqrt", "f32", [[-0.0, -1, inf, 4]], {}, [-inf, nan, 0.0, 0.5]),
    ("log", "f32", [[-0.0, -1, 1]], {}, [-inf, nan, 0.0]),
    ("sigmoid", "f32", [[-inf, 0, inf]], {}, [0.0, 0.5, 1]),
    ("erf", "f32", [[-inf, -0.0, nan]], {}, [-1, -0.0, nan]),
    ("pow", "f32", [[0, 4], [2, -0.5]], {}, [0.0, 0.5]),
    ("cast", "i1 > f32", [[1, 0]], {}, [1, 0.0]),
    ("cast", "f32 > i1", [[0.25, -0.0, nan]], {}, [True, False, True]),
    ("cast", "f32 > i32", [[0.5, 1.5, -2.5, 2**31, -inf]], {}, [0, 2, -2, HIGH, LOW]),
    ("cast", "f64 > ui64", [[-1, 2**64]], {}, [0, 2**64 - 1]),
    ("cast", "f32 > f8E4M3FN", [[464, 465, -inf]], {}, [448, nan, nan]),
    ("cast", "i32 > i8", [[384]], {}, [-128]),
    ("cast", "i8 > i32", [[-1]], {"input_unsigned": True}, [255]),
    ("cast", "i32 > bf16", [[2**30 + 2**22 + 1]], {}, [2**30 + 2**23]),
    ("rescale", RESCALE, [[1, -1, 1000], [2**30], [31], [0], [-3]], {}, [-2, -3, 127]),
    ("rescale", RESCALE, [[1, -2], [2**30], [32], [0], [0]], {}, [0, 0]),
    ("rescale", RESCALE, [[1, -2], [2**30], [32], [0], [0]], {"rounding_mode": "DOUBLE_ROUND"}, [1, -1]),
    ("rescale", RESCALE, [[[8, 8]], [2**30, 2**29], [30, 31], [0], [0]], {}, [[8, 2]]),
    (
        "rescale",
        "i8 i16 i8 > i8",
        [[-1, 0], [2**14], [14], [-128], [0]],
        {"scale32": False, "input_unsigned": True},
        [127, -128],
    ),
    ("rescale", "ui8 i32 i8 i8 i32 > i32", [[200, 3], [2**30], [30], [0], [0]], {}, [-56, 3]),
    ("rescale", "i32 i32 i8 i32 i8 > ui8", [[200, -3], [2**30], [30], [0], [0]], {}, [127, 253]),
    ("apply_scale", "i32 i32 i8", [[3], [2**30], [31]], {}, [2]),
    ("table", "i8", [[-128, 127], list(range(127, -129, -1))], {}, [127, -128]),
    ("table", "i16 > i32", [[-32768, 1, 32767], list(range(0, 1026, 2))], {}, [0, 512 * 128 + 2, 1022 * 128 + 254]),
    ("reduce_sum", "f32", [[2**24, 1, 1]], {"axis": 0}, [2**24 + 2]),
    ("reduce_sum", "i32", [[HIGH, -1, 1]], {"axis": 0}, [HIGH]),
    ("reduce_product", "f16", [[300, 300, 2**-8]], {"axis": 0}, [351.5]),
    ("reduce_max", "f32", [[[nan, 1], [nan, nan], [-0.0, 0.0]]], {"axis": 1, **IGNORE}, [[1], [nan], [-0.0]]),
    ("reduce_min", "ui8", [[200, 1]], {"axis": 0}, [1]),
    ("argmax", "f32 > i32", [[1, nan, inf, nan]], {"axis": 0}, 1),
    ("argmax", "f32 > i32", [[[nan, -inf, -inf], [nan, nan, nan]]], {"axis": 1, **IGNORE}, [1, 0]),
    ("argmin", "i8 > i64", [[3, 1, 1]], {"axis": 0}, 1),
    ("slice", "i8 i64", [[1, 2, 3], [1], [-1]], {}, [2, 3]),
    ("tile", "i8 i64", [[[1], [2]], [2, 2]], {}, [[1, 1], [2, 2], [1, 1], [2, 2]]),
    ("pad", "i48 i64 i48", [[1], [1, 2], [-9]], {}, [-9, 1, -9, -9]),
    ("row_gather", "i8 i32", [[[[1], [2], [3]]], [[1, 0]], [2]], {}, [[[2], [3], [1], [2]]]),
    ("scatter", "i8 i32 i8", [[[[1], [2], [3]]], [[2, 0]], [[[8], [9]]]], {}, [[[9], [2], [8]]]),
    ("matmul", "i8 > i32", [[[[-128, 127]]], [[[1], [2]]], [127], [-1]], {}, [[[-510]]]),
    ("matmul", "i64", [[[[2**31 + 1, 1]]], [[[2**31 + 1], [1]]], [0], [0]], {}, [[[2**62 + 2**32 + 2]]]),
    ("matmul", "f32", [[[[2.0**100, 1], [inf, 1]]], [[[0], [1]]], [0], [0]], {}, [[[1], [nan]]]),
    ("conv2d", "f32", [row(2), row(inf, 3), [1], [0], [0]], {"pad": (0, 0, 1, 2), **WINDOW}, row(7, inf, 1)),
    ("avg_pool2d", "f32", [row(1, 2), [0], [0]], POOL, row(1, 1.5)),
    ("avg_pool2d", "i8", [row(-1, -2), [0], [5]], POOL | {"pad": (0, 0, 0, 0)}, row(3)),
    ("max_pool2d", "f32", [row(nan, -inf)], POOL | IGNORE, row(nan, -inf)),
    ("resize", "i8 i64 > i32", [row(1, 3), [2, 2, 2, 1], [0, 0], [0, 0]], {"mode": "BILINEAR"}, row(4, 8, 12)),
    ("resize", "f32 i64", [row(1, inf), [1, 1, 1, 1], [0, 0], [0, 0]], {"mode": "BILINEAR"}, row(nan, nan)),
    ("resize", "i8 i64", [row(1, 3), [1, 1, 2, 1], [0, 0], [0, 0]], {"mode": "NEAREST_NEIGHBOR"}, row(1, 3, 3)),
    ("div_ceil_shape", "i64", [[0, 7], [2, 2]], {}, [0, 4]),
    ("log2_ceil_shape", "i64", [[1, 8, 9]], {}, [0, 3, 4]),
]
DECLINED = [
    ("add", "i32", [[HIGH], [1]], {}, "overflows i32"),
    ("add", "i4", [[7], [1]], {}, "overflows i4"),
    ("add", "i1", [[1], [1]], {}, "no defined meaning for i1"),
    ("sub", "i64", [[-(2**63)], [1]], {}, "overflows i64"),
    ("sub", "ui8", [[1], [2]], {}, "overflows ui8"),
    ("mul", "i8 > i32", [[17], [32], [3]], {}, "only a product of i32"),
    ("mul", "i32 i32 i8", [[HIGH], [4], [1]], {}, "overflows i32"),
    ("intdiv", "i32", [[1], [0]], {}, "division by zero"),
    ("intdiv", "i32", [[LOW], [-1]], {}, "overflows i32"),
    ("abs", "i32", [[LOW]], {}, "overflows i32"),
    ("negate", "i32", [[LOW], [0], [0]], {}, "overflows i32"),
    ("negate", "i16", [[1], [1], [0]], {}, "zero point"),
    ("logical_left_shift", "i8", [[1], [8]], {}, "shift"),
    ("exp", "i32", [[1]], {}, "no defined meaning for i32"),
    ("pow", "f32", [[-2], [2]], {}, "negative"),
    ("pow", "f32", [[0], [0]], {}, "zero is raised"),
    ("cast", "f32 > i32", [[nan]], {}, "NaN"),
    ("cast", "f32 > f4E2M1FN", [[nan]], {}, "NaN"),
    ("rescale", RESCALE, [[2], [1], [2], [0], [0]], {}, "too large for its shift"),
    ("rescale", "i8 i32 i8", UNSCALED, {"input_unsigned": True, "output_unsigned": True}, "both unsigned"),
    ("rescale", "i8 i32 i8 > i32", UNSCALED, {"input_unsigned": True}, "from ui8 to i32"),
    ("rescale", RESCALE, UNSCALED, {"output_unsigned": True}, "from i32 to ui8"),
    ("rescale", RESCALE, UNSCALED, {"input_unsigned": True}, "from ui32 to i8"),
    ("rescale", "i48 i16 i8 > i16", UNSCALED, {"scale32": False, "output_unsigned": True}, "from i48 to ui16"),
    ("rescale", RESCALE, [[0], [-1], [30], [0], [0]], {}, "multiplier"),
    ("table", "i16 > i32", [[-32768], [-32768] + [32767] * 512], {}, "neighbouring entries"),
    ("reduce_sum", "i32", [[HIGH, 1, -1]], {"axis": 0}, "overflows i32"),
    ("reduce_sum", "i64", [[2**62, 2**62, -1]], {"axis": 0}, "overflows i64"),
    ("slice", "i8 i64", [[1, 2], [2], [1]], {}, "out of bounds"),
    ("gather", "i8 i32", [[[[1]]], [[-1]]], {}, "out of range"),
    ("scatter", "i8 i32 i8", [[[[1], [2]]], [[0, 0]], [[[8], [9]]]], {}, "repeated"),
    ("matmul", "i16 > i32", [[[[-32768] * 3]], [[[-32768], [-32768], [32767]]], [0], [0]], {}, "overflows i32"),
    ("mul_shape", "i64", [[2**32], [2**31]], {}, "overflows i64"),
    ("mod_shape", "i64", [[1], [0]], {}, "divisor"),
]


@pytest.mark.parametrize(("op", "types", "operands", "attributes", "expected"), VALUES)
def test_value(op, types, operands, attributes, expected):
    got = run(op, operands_of(types, operands), result_of(types), np.shape(expected), **attributes)
    assert repr(got.tolist()) == repr(np.array(expected, got.dtype).tolist())


@pytest.mark.parametrize(("op", "types", "operands", "attributes", "reason"), DECLINED)
def test_declined(op, types, operands, attributes, reason):
    with pytest.raises(Declined, match=reason):
        run(op, operands_of(types, operands), result_of(types), (1,), **attributes)


def test_a_lenient_call_gives_the_natural_answer():
    assert run("pow", operands_of("f32", [[-3], [2]]), "f32", (1,), lenient=True) == 9


@pytest.mark.parametrize("name", ["f16", "bf16", "f32", "f64"])
def test_arithmetic_gives_one_nan_and_layout_keeps_each(name):
    format = FLOATS[name]
    odd = Tensor(np.array([format.sign_bit | format.infinity | 1, 0], f"u{format.size}"), format)
    (added,) = kernels.run("tosa.add", [odd, odd], [Result((2,), format)], {})
    (flipped,) = kernels.run("tosa.reverse", [odd], [Result((2,), format)], {"axis": 0})
    assert added.bits.tolist() == [format.nan, 0]
    assert flipped.bits.tolist() == odd.bits.tolist()[::-1]
    assert np.shares_memory(flipped.bits, odd.bits)


def test_erf_is_accurate_in_f64():
    points = np.concatenate([np.linspace(-7, 7, 20011), np.geomspace(1e-300, 1, 3000)])
    got = run("erf", [tensor("f64", points)], "f64", points.shape)
    np.testing.assert_allclose(got, [math.erf(point) for point in points], rtol=1e-15)


def test_sums_of_products_are_correctly_rounded():
    chance = np.random.default_rng(0)
    a, b = (chance.standard_normal(shape).astype(np.float32).astype(float) for shape in [(2, 5, 40), (40, 7)])
    exact = np.vectorize(Fraction)(a) @ np.vectorize(Fraction)(b)
    got = run("matmul", operands_of("f32", [a, b, [0], [0]]), "f32", (2, 5, 7))
    np.testing.assert_array_equal(got, exact.astype(float).astype(np.float32))


def test_sums_of_products_do_not_depend_on_how_blas_cuts_them():
    """These sums cancel, so each order of additions gives other digits, and BLAS has one for each shape."""
    chance = np.random.default_rng(1)
    half = chance.standard_normal((24, 300)) * 2.0 ** chance.integers(-30, 30, 300)
    a, b = np.hstack([half, -half]), np.tile(chance.standard_normal((300, 24)), (2, 1))
    whole = run("matmul", operands_of("f32", [a, b, [0], [0]]), "f32", (24, 24))
    rows = [run("matmul", operands_of("f32", [line[None], b, [0], [0]]), "f32", (1, 24)) for line in a]
    np.testing.assert_array_equal(whole, np.vstack(rows))


@pytest.mark.parametrize("name", ["i8", "f32"])
@pytest.mark.parametrize("op", ["conv2d", "depthwise_conv2d", "transpose_conv2d"])
def test_convolutions_follow_the_pseudocode(op, name):
    chance = np.random.default_rng(2)
    zeros = (3, -2) if name == "i8" else (0, 0)
    images, bias = chance.integers(-9, 9, (2, 5, 4, 3)), chance.integers(-9, 9, 6)
    weight = chance.integers(-9, 9, (3, 2, 3, 2) if op == "depthwise_conv2d" else (6, 3, 2, 3))
    shape = (2, 12, 5, 6) if op == "transpose_conv2d" else (2, 4, 7, 6)
    expected = np.zeros(shape, int) + bias
    for n, oy, ox, ky, kx in itertools.product(*map(range, [*shape[:3], 3, 2])):
        y, x = oy * 2 - 4 + ky, ox - 4 + kx * 2
        if op == "transpose_conv2d":
            y, x = (oy + 1 - ky) / 2, ox - kx
        if y in range(5) and x in range(4):
            pixel = images[n, int(y), x] - zeros[0]
            if op == "depthwise_conv2d":
                expected[n, oy, ox] += (pixel[:, None] * (weight[ky, kx] - zeros[1])).ravel()
            else:
                expected[n, oy, ox] += (weight[:, ky, kx] - zeros[1]) @ pixel
    wide = "i32" if name == "i8" else name
    operands = operands_of(f"{name} {name} {wide} {name}", [images, weight, bias, zeros[:1], zeros[1:]])
    geometry = {"pad": (4, 0, 4, 1), "out_pad": (-1, 2, 0, 0), "stride": (2, 1), "dilation": (1, 2)}
    np.testing.assert_array_equal(run(op, operands, wide, shape, **geometry), expected)


@pytest.mark.parametrize("inverse", [False, True])
def test_fft_follows_the_pseudocode(inverse):
    parts = np.random.default_rng(3).standard_normal((2, 1, 2, 4))
    results = [Result((1, 2, 4), FLOATS["f64"])] * 2
    real, imaginary = kernels.run("tosa.fft2d", operands_of("f64", parts), results, {"inverse": inverse})
    for oy, ox in np.ndindex(2, 4):
        turns = {(y, x): (y * oy / 2 + x * ox / 4) * (1 if inverse else -1) for y, x in np.ndindex(2, 4)}
        expected = sum(complex(*parts[:, 0, y, x]) * cmath.exp(2j * math.pi * turn) for (y, x), turn in turns.items())
        assert complex(real.bits.view(float)[0, oy, ox], imaginary.bits.view(float)[0, oy, ox]) == pytest.approx(
            expected
        )


def test_rfft_of_an_infinity_keeps_exact_zeros():
    results = [Result((1, 1, 2), FLOATS["f32"])] * 2
    answers = kernels.run("tosa.rfft2d", [tensor("f32", [[[1, inf]]])], results, {})
    assert [each.bits.view(np.float32).ravel().tolist() for each in answers] == [[inf, -inf], [0, 0]]


@pytest.mark.parametrize(
    ("name", "value", "scale"), [("f8E4M3FN", 256, 2**-8), ("f4E2M1FN", 4, 0.25), ("mxint8", 64, 1)]
)
def test_block_scales(name, value, scale):
    numbers = tensor("f32", [1] * 32 + [0] * 32)
    result = Result((64,), format_of(name), FLOATS["f8E8M0FNU"])
    (scaled,) = kernels.run("tosa.cast", [numbers], [result], DEFAULTS)
    assert decode(scaled.bits, scaled.format).tolist() == [value] * 32 + [0] * 32
    assert decode(scaled.scales.bits, scaled.scales.format).tolist() == [scale, 2**-127]
    (flipped,) = kernels.run("tosa.reverse", [scaled], [result], {"axis": 0})
    assert run("cast", [flipped], "f32", (64,)).tolist() == [0] * 32 + [1] * 32
    with pytest.raises(Declined, match="split a block"):
        kernels.run("tosa.slice", [scaled, *operands_of("i64", [[1], [32]])], [result._replace(shape=(32,))], {})


def test_tile_takes_the_highest_rank():
    def tile(rank):
        operands = operands_of("i8 i64", [np.reshape([1, 2], [2] + [1] * (rank - 1)), [1] * (rank - 1) + [2]])
        return run("tile", operands, "i8", (2, *[1] * (rank - 2), 2)).ravel().tolist()

    assert tile(32) == [1, 1, 2, 2]
    with pytest.raises(Declined, match="rank is above 32"):
        tile(33)


def test_cost_counts_the_multiplications_and_the_largest_tensor():
    assert (
        all_kernels()["tosa.matmul"].cost([(2, 3, 5), (2, 5, 7), (1,), (1,)], [(2, 3, 7)], {})[0] == 2 * 3 * 5 * 7 + 70
    )
    assert (
        all_kernels()["tosa.conv2d"].cost([(1, 8, 8, 3), (4, 3, 3, 3), (4,)], [(1, 6, 6, 4)], {})[0] == 144 * 27 + 192
    )


@pytest.mark.parametrize("size", [3, 40])
def test_sums_that_cancel_are_added_from_first_to_last(size):
    """1e30 swallows the 1 before it is taken away again, but not the term that follows."""
    a = tensor("f32", [[[1e30, 1, -1e30, row] for row in range(size)]])
    operands = [a, tensor("f32", np.ones((1, 4, size))), tensor("f32", [0]), tensor("f32", [0])]
    assert run("matmul", operands, "f32", (1, size, size)).tolist() == [[[row] * size for row in range(size)]]
