"""Numbers keep their bits through text, and are read and printed as MLIR does."""

import random
import struct

import numpy as np
import pytest

import tosa_fold
from tosa_fold import syntax
from tosa_fold.errors import FoldError
from tosa_fold.files.source import Source
from tosa_fold.numerics.formats import FLOATS

KEYWORDS = "%0 = tosa.const values(dense<1> : tensor<i8>) : () -> tensor<i8>\n"  # only LLVM 24 writes this


def holding(attribute):
    return f'"t.op"() {{v = {attribute}}} : () -> ()\n'


def reprint(attribute, context="", **options):
    printed = tosa_fold.fold(context + holding(attribute), no_fold=True, **options)
    return printed.partition("{v = ")[2].partition("} : () -> ()")[0]


def stored(attribute):
    op = syntax.read(Source(holding(attribute))).module.regions[0][0].first
    return op.attrs["v"].data.whole()


def as_list(words, element, between=", "):
    return f"dense<[{between.join(words)}]> : tensor<{len(words)}x{element}>"


def token_by_token(words, element):
    """A comment keeps a long list from being converted as a whole."""
    return as_list(["//\n" + words[0], *words[1:]], element)


@pytest.mark.parametrize("name", FLOATS)
def test_bit_patterns_survive_decimal_text(name):
    format, seeded = FLOATS[name], random.Random(name)
    patterns = range(1 << format.bits) if format.bits <= 16 else [seeded.getrandbits(format.bits) for _ in range(3000)]
    raw = b"".join(pattern.to_bytes(format.size, "little") for pattern in patterns)
    listed = reprint(f'dense<"0x{raw.hex()}"> : tensor<{len(patterns)}x{name}>', hex_over=-1)
    assert listed.startswith("dense<[")
    assert stored(listed) == raw


@pytest.mark.parametrize(("name", "dtype"), [("f16", "<f2"), ("f32", "<f4"), ("f64", "<f8")])
def test_decimal_literals_round_as_in_ieee_754(name, dtype):
    seeded = random.Random(1)
    values = [seeded.uniform(-2, 2) * 2.0 ** seeded.randint(-160, 140) for _ in range(1000)]
    values += [0.0, -0.0, 65520.0, 2049.0, 2051.0, 2.0**-25, 1 + 2.0**-24, 1 + 3 * 2.0**-24, 2.0**128 - 2.0**103]
    words = [f"{value:.17e}" for value in values]
    with np.errstate(over="ignore"):
        expected = np.array(values).astype(dtype).tobytes()
    assert stored(as_list(words, name)) == stored(token_by_token(words, name)) == expected


@pytest.mark.parametrize("name", FLOATS)
def test_a_long_list_means_what_its_numbers_do(name):
    seeded, low = random.Random(name), -64 if FLOATS[name].signed else 0
    words = [f"{seeded.randint(low, 64) * 2.0 ** seeded.randint(-22, 12):.20e}" for _ in range(500)] + ["0x3", "1.e999"]
    assert stored(as_list(words, name, ",\r\n\t")) == stored(token_by_token(words, name))


@pytest.mark.parametrize(
    ("element", "code", "low", "high"),
    [
        ("i8", "B", -128, 255),
        ("si16", "H", -(2**15), 2**15 - 1),
        ("ui32", "I", 0, 2**32 - 1),
        ("i64", "Q", -(2**63), 2**64 - 1),
    ],
)
def test_long_lists_of_integers(element, code, low, high):
    values = [low, high, 0, 1] * 30_000 if element == "i8" else [low, high, 0, 1] * 300
    wrapped = [value % 256 ** struct.calcsize(code) for value in values]
    assert stored(as_list([*map(str, values)], element)) == struct.pack(f"<{len(values)}{code}", *wrapped)
    for outside in (low - 1, high + 1):
        with pytest.raises(FoldError, match=r"out of range|negative value"):
            stored(as_list([*map(str, values[:1200]), str(outside)], element))


@pytest.mark.parametrize("word", ["1", ".5", "+1.0", "1e5", "inf", "1.0 2.0", "", "1.0.0", "-0x1", "1_0.0", "[1.0]"])
def test_a_bad_number_in_a_long_list_is_located(word):
    with pytest.raises(FoldError) as caught:
        reprint(as_list(["1.5"] * 700 + [word] + ["2.5"] * 3, "f32", ",\n"))
    assert caught.value.line in ((1,) if "[" in word else (700, 701))


def test_a_long_list_has_to_have_the_shape_of_its_type():
    rows = ", ".join([str(list(range(100)))] * 20)
    assert stored(f"dense<[{rows}]> : tensor<20x100xi8>") == bytes(range(100)) * 20
    with pytest.raises(FoldError, match="does not match type"):
        stored(f"dense<[{rows}]> : tensor<100x20xi8>")


def test_llvm_24_rounds_a_literal_once():
    above_a_tie = "1.0000000596046447753906250000001"
    assert reprint(f"{above_a_tie} : f32") == "1.000000e+00 : f32"
    assert reprint(f"{above_a_tie} : f32", KEYWORDS) == "1.00000012 : f32"
    assert reprint(as_list([above_a_tie] * 200, "f32"), KEYWORDS) == "dense<1.00000012> : tensor<200xf32>"


def test_one_byte_of_booleans_follows_the_version():
    assert reprint('dense<"0x06"> : tensor<3xi1>') == "dense<[false, true, true]> : tensor<3xi1>"
    assert reprint('dense<"0x06"> : tensor<3xi1>', KEYWORDS) == "dense<true> : tensor<3xi1>"


def test_booleans_are_packed_for_the_reader():
    packed, unpacked = 'dense<"0x{}01"> : tensor<105xi1>'.format("81" * 13), "0100000000000001" * 13 + "01"
    assert reprint(packed, emit="llvm24") == f'dense<"0x{unpacked}"> : tensor<105xi1>'
    assert reprint(f'dense<"0x{unpacked.replace("01", "02")}"> : tensor<105xi1>', emit="llvm22") == packed


def test_unused_bits_do_not_hide_a_splat():
    assert reprint('dense<"0x73F3"> : tensor<2xi4>') == "dense<3> : tensor<2xi4>"


def test_mxint8_and_block_scaled_constants_hold_numbers():
    assert stored('dense<["0x40", "0xc0"]> : tensor<2x!tosa.mxint8>') == b"\x40\xc0"
    assert stored("dense<tensor<2x!tosa.mxint8> : [64 : i8, -64 : i8]>") == b"\x40\xc0"
    assert reprint('dense<"0x40C0"> : tensor<2xmxi8>') == "dense<tensor<2xmxi8> : [64 : i8, -64 : i8]>"
    assert stored("dense<[64, -64]> : tensor<2xmxi8>") == b"\x40\xc0"
    scaled = "tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN, {0x7FF8000000000000}>>"
    assert stored(f"dense<{scaled} : 1.5 : f4E2M1FN>") == b"\x03"
    assert reprint(f'dense<"0x03"> : {scaled}') == f"dense<{scaled} : 1.500000e+00 : f4E2M1FN>"
