"""Arrays of elements must convert exactly as single elements do."""

import math
import random

import numpy as np
import pytest

from tosa_fold.errors import Declined
from tosa_fold.numerics.arrays import bits_dtype, decode, encode
from tosa_fold.numerics.formats import BOOL, FLOATS, int_format

INTEGERS = [BOOL, *(int_format(bits, signed) for bits in (4, 8, 16, 24, 32, 48, 64) for signed in (True, False))]
NARROW = [format for format in FLOATS.values() if format.bits < 32]


def patterns_of(format):
    if format.bits <= 16:
        return list(range(1 << format.bits))
    chance = random.Random(0)
    return [
        0,
        1,
        format.mask,
        format.mask >> 1,
        (format.mask >> 1) + 1,
        *(chance.getrandbits(format.bits) for _ in range(2000)),
    ]


def array_of(patterns, format):
    return np.frombuffer(b"".join(each.to_bytes(format.size, "little") for each in patterns), bits_dtype(format))


def patterns_in(bits):
    raw = bits.tobytes()
    return [int.from_bytes(raw[at : at + bits.itemsize], "little") for at in range(0, len(raw), bits.itemsize)]


def encoded(values, format):
    try:
        return patterns_in(encode(values, format))
    except Declined as declined:
        pytest.skip(declined.reason)


@pytest.mark.parametrize("format", [*INTEGERS, *FLOATS.values()], ids=repr)
def test_every_pattern_decodes_and_comes_back(format):
    patterns = patterns_of(format)
    values = decode(array_of(patterns, format), format)
    assert [repr(int(each) if format is BOOL else each) for each in values.tolist()] == [
        repr(format.decode(each)) for each in patterns
    ]
    numbers = values == values
    assert encoded(values[numbers], format) == [each for each, keep in zip(patterns, numbers) if keep]


@pytest.mark.parametrize("format", NARROW, ids=repr)
def test_rounds_once_around_every_tie(format):
    patterns = patterns_of(format)
    patterns = [*patterns[:: max(len(patterns) // 1500, 1) | 1], format.encode(format.highest)]
    ties = [(format.decode(each) + format.decode(each - 1)) / 2 for each in patterns if each]
    top = format.highest + (format.highest - format.decode(format.encode(format.highest) - 1)) / 2
    numbers = [tie * factor for tie in [*ties, top] for factor in (1 - 2**-40, 1, 1 + 2**-40)]
    numbers += [1e300, 1e-300, math.inf, math.nan, *([0.0, -0.0, -1e300, -math.inf] if format.signed else [])]
    assert encoded(np.array(numbers), format) == [format.encode(number) for number in numbers]


@pytest.mark.parametrize(("dtype", "power"), [(np.int32, 30), (np.int64, 62), (np.uint64, 63)])
def test_long_integers_round_once(dtype, power):
    tie = (1 << power) + (1 << power - 8)
    even = (127 + power) << 7
    assert encode(np.array([tie - 1, tie, tie + 1], dtype), FLOATS["bf16"]).tolist() == [even, even, even + 1]
    if dtype is not np.uint64:
        assert (encode(-np.array([tie - 1, tie, tie + 1], dtype), FLOATS["bf16"]) - 0x8000).tolist() == [
            even,
            even,
            even + 1,
        ]


def test_integers_wrap():
    assert encode(np.array([-1, 17]), int_format(4)).tolist() == [15, 1]
    assert encode(np.array([-2], np.int8), int_format(48)).tobytes() == b"\xfe\xff\xff\xff\xff\xff"


def test_native_formats_are_views():
    bits = np.arange(4, dtype=np.uint32)
    assert np.shares_memory(decode(bits, FLOATS["f32"]), bits)
    assert np.shares_memory(decode(bits, int_format(32)), bits)


def test_integers_wider_than_numpy_are_declined():
    with pytest.raises(Declined, match="wider than 64 bits"):
        decode(np.zeros(1, bits_dtype(int_format(128))), int_format(128))
