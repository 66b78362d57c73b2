"""The element types that MLIR adds to TOSA's, and Arm's suite therefore lacks, against Python's exact arithmetic."""

import itertools
import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from tosa_fold import kernels
from tosa_fold.errors import Declined
from tosa_fold.kernels import Result, Tensor, all_kernels
from tosa_fold.numerics.arrays import bits_dtype, decode
from tosa_fold.numerics.formats import BOOL, FLOATS, MXINT8, int_format

INTEGERS = [int_format(bits, signed) for bits in (4, 8, 16, 32, 48, 64) for signed in (True, False)]
SIGNED_FLOATS = [FLOATS[name] for name in ("f64", "f32", "tf32", "f16", "bf16", "f8E5M2", "f8E4M3FN", "f4E2M1FN")]
I8 = int_format(8, True)
ATTRIBUTES = {"nan_mode": "IGNORE", "round": True, "input_unsigned": False, "min_val": 0, "max_val": 1, "axis": 0}


def tensor(format, numbers):
    raw = b"".join(format.encode(number).to_bytes(format.size, "little") for number in numbers)
    return Tensor(np.frombuffer(raw, bits_dtype(format)), format)


def answer(op, operands, format):
    """The one number that comes out, or None if the kernel declines."""
    try:
        (result,) = kernels.run(f"tosa.{op}", operands, [Result((1,), format)], ATTRIBUTES)
    except Declined:
        return None
    return decode(result.bits, format).item()


def edges(format):
    near = [format.lowest, format.highest, format.highest // 2, format.bits, 0]
    return sorted(
        {each + step for each in near for step in (-1, 0, 1) if format.lowest <= each + step <= format.highest}
    )


def exact(op, a, b, format):
    def checked(number):
        return number if format.lowest <= number <= format.highest else None

    if op.endswith("shift") and not 0 <= b < format.bits:
        return None
    return {
        "add": lambda: checked(a + b),
        "sub": lambda: checked(a - b),
        "reduce_sum": lambda: checked(a + b),
        "mul": lambda: format.decode(a * b),
        "reduce_product": lambda: format.decode(a * b),
        "intdiv": lambda: checked(math.trunc(Fraction(a, b))) if b else None,
        "maximum": lambda: max(a, b),
        "bitwise_xor": lambda: a ^ b,
        "logical_left_shift": lambda: format.decode(a << b),
        "logical_right_shift": lambda: format.decode((a & format.mask) >> b),
        "arithmetic_right_shift": lambda: (a >> b) + (b > 0 and a >> b - 1 & 1),
    }[op]()


@pytest.mark.parametrize("format", INTEGERS, ids=repr)
def test_integer_arithmetic(format):
    shifts = ["logical_left_shift", "logical_right_shift", "arithmetic_right_shift"]
    ops = ["add", "sub", "mul", "intdiv", "maximum", "bitwise_xor", "reduce_sum", "reduce_product", *shifts]
    for op, a, b in itertools.product(ops, edges(format), edges(format)):
        operands = [tensor(format, [a, b])] if "reduce" in op else [tensor(format, [a]), tensor(format, [b])]
        operands += [tensor(I8, [0])] * (op == "mul")
        assert answer(op, operands, format) == exact(op, a, b, format), (op, a, b)


@pytest.mark.parametrize("source", INTEGERS, ids=repr)
def test_casts_of_integers(source):
    for target, number in itertools.product([*INTEGERS, *SIGNED_FLOATS], edges(source)):
        expected = target.decode(target.encode(number))
        assert repr(answer("cast", [tensor(source, [number])], target)) == repr(expected), (target, number)


@pytest.mark.parametrize("source", SIGNED_FLOATS, ids=repr)
def test_casts_to_integers_saturate(source):
    for target in INTEGERS:
        for near in (*edges(target), 0.5, 1.5, -2.5, source.lowest, source.highest):
            number = source.decode(source.encode(min(max(near, source.lowest), source.highest)))
            expected = min(max(round(number), target.lowest), target.highest)
            assert answer("cast", [tensor(source, [number])], target) == expected, (target, number)


@pytest.mark.parametrize("format", SIGNED_FLOATS[1:], ids=repr)
@pytest.mark.parametrize("op", ["add", "mul", "reciprocal"])
def test_float_arithmetic_is_correctly_rounded(op, format):
    patterns = np.random.default_rng(0).integers(0, 1 << format.bits, 3000).tolist()
    numbers = [number for number in map(format.decode, patterns) if math.isfinite(number) and number]
    columns = [numbers] if op == "reciprocal" else [numbers, numbers[::-1]]
    operands = [tensor(format, column) for column in columns] + [tensor(I8, [0])] * (op == "mul")
    (result,) = kernels.run(f"tosa.{op}", operands, [Result((len(numbers),), format)], {})
    expected = tensor(format, map(getattr(operator, op, lambda number: 1 / number), *columns))
    assert repr(decode(result.bits, format).tolist()) == repr(decode(expected.bits, format).tolist())


@pytest.mark.parametrize("format", [BOOL, MXINT8, *INTEGERS, *SIGNED_FLOATS, FLOATS["f8E8M0FNU"]], ids=repr)
def test_kernels_that_promise_not_to_decline_on_values_do_not(format):
    """The evaluator tries such a kernel on one element, and computes the others while it writes the output."""
    numbers = [format.lowest, 0, 1, format.highest] + ([math.nan, -math.inf] if format in FLOATS.values() else [])
    extras = {"tosa.mul": [tensor(I8, [0])], "tosa.negate": [tensor(format, [0])] * 2}
    for name, kernel in all_kernels().items():
        if kernel.nature != "elementwise" or name.endswith(("scale", "table", "select")):
            continue
        extra = extras.get(name, [])
        count = kernel.function.__code__.co_argcount - len(extra)
        targets = (
            [BOOL, I8, *FLOATS.values()]
            if name == "tosa.cast"
            else [BOOL if "equal" in name or "greater" in name else format]
        )
        for target in targets:
            verdicts = {
                answer(name[5:], [tensor(format, [each]) for each in given] + extra, target) is None
                for given in itertools.product(numbers, repeat=count)
            }
            assert len(verdicts) == 1 or kernel.may_decline([format] * count, [target]), (name, target)
