"""Shapes that the specification refuses with an ERROR_IF, though `mlir-opt` 22 lets them through."""

import pytest

import tosa_fold
from tosa_fold.errors import FoldError

ACCUMULATE = "acc_type = f32, "
CONV2D = ACCUMULATE + "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>"
CONV3D = ACCUMULATE + "pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>"
TRANSPOSED = ACCUMULATE + "out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
POOL = "kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>, nan_mode = IGNORE"
NEAREST = "mode = NEAREST_NEIGHBOR"
SCALED = "!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f8E4M3FN>"

# An op, its attributes, and its signature. `[1,2]` is a constant shape, and `good|bad` is where the two cases differ.
CASES = [
    ("conv2d", CONV2D, "1x4x4x{3|6} 8x1x1x3 8 1 1 -> 1x4x4x8", "channels"),
    ("conv2d", CONV2D, "1x4x4x3 {8|5}x1x1x3 1 1 1 -> 1x4x4x8", "shape"),
    ("conv2d", CONV2D, "1x4x4x3 8x1x1x3 {8|5} 1 1 -> 1x4x4x?", "biases"),
    ("conv2d", CONV2D, "{1|2}x4x4x3 8x1x1x3 8 1 1 -> 1x4x4x8", "shape"),
    ("conv2d", CONV2D, "1x4x4x3 8x{4|5}x1x3 8 1 1 -> 1x?x4x8", "impossible"),
    ("conv3d", CONV3D, "1x2x4x4x{3|6} 8x1x1x1x3 8 1 1 -> 1x2x4x4x8", "channels"),
    ("depthwise_conv2d", CONV2D, "1x4x4x3 1x1x{3|2}x2 1 1 1 -> 1x4x4x6", "channels"),
    ("depthwise_conv2d", CONV2D, "1x4x4x3 1x1x3x{2|3} 1 1 1 -> 1x4x4x6", "shape"),
    ("transpose_conv2d", TRANSPOSED, "1x4x4x{3|6} 8x1x1x3 8 1 1 -> 1x4x4x8", "channels"),
    ("max_pool2d", POOL, "1x4x4x{3|6} -> 1x2x2x3", "shape"),
    ("max_pool2d", POOL, "{1|2}x4x4x3 -> 1x2x2x3", "shape"),
    ("resize", NEAREST, "1x2x2x{3|4} [2,1,2,1] [0,0] [0,0] -> 1x3x3x3", "shape"),
    ("resize", NEAREST, "1x1x2x3 [2,1,2,1] [0,0] [1,0] -> 1x{2|5}x3x3", "height"),
    ("identity", "", "{2|3} -> 2", "shape"),
    ("tile", "", "2 [{3|2}] -> 6", "shape"),
    ("reshape", "", "{8|6} [-1,4] -> ?x4", "multiple of 4"),
    ("slice", "", "4 [{2|3}] [2] -> 2", "outside"),
    ("slice", "", "4 [{0|-1}] [2] -> 2", "outside"),
    ("slice", "", "? [0] [{1|0}] -> ?", "outside"),
    ("slice", "", "4 [0] [{2|3}] -> 2", "shape"),
    ("slice", "", "4 [{3|4}] [-1] -> ?", "outside"),
    ("slice", "", "4 [{1|3}] [-1] -> 2", "outside"),
    ("slice", "", f"96x{SCALED} [{{32|16}}] [32] -> 32x{SCALED}", "block size"),
    ("transpose", "perms = array<i32: {0, 1|1, 0}>", f"32x32x{SCALED} -> 32x32x{SCALED}", "stay last"),
    ("assert_equal_shape", "allow_broadcast = false", "[2,3] [2,{3|1}] ->", "equal"),
    ("assert_equal_shape", "allow_broadcast = true", "[2,3] [2,{1|4}] ->", "equal"),
]


def choose(text, which):
    before, _, rest = text.partition("{")
    choices, _, after = rest.partition("}")
    return before + choices.split("|")[which] + after if rest else text


def program(name, attributes, signature):
    """The op is on the line before the last two."""
    operands, results = (side.split() for side in signature.split("->"))
    arguments, lines, types = [], [], []
    for number, operand in enumerate(operands):
        if operand.startswith("["):
            length = operand.count(",") + 1
            types.append(f"!tosa.shape<{length}>")
            values = f"values = dense<{operand}> : tensor<{length}xindex>"
            lines.append(f"%v{number} = tosa.const_shape {{{values}}} : () -> {types[-1]}")
        else:
            types.append(tensor(operand))
            arguments.append(f"%v{number}: {types[-1]}")
    uses = ", ".join(f"%v{number}" for number in range(len(operands)))
    lines.append(f"tosa.{name} {uses} {{{attributes}}} : ({', '.join(types)}) -> ({', '.join(map(tensor, results))})")
    return "\n".join([f"func.func @f({', '.join(arguments)}) {{", *lines, "return", "}"])


def tensor(sizes):
    return f"tensor<{sizes}>" if SCALED in sizes else f"tensor<{sizes}xf32>"


@pytest.mark.parametrize(("name", "attributes", "signature", "words"), CASES)
def test_shapes_that_disagree_are_refused_at_the_op(name, attributes, signature, words):
    good, bad = (program(name, choose(attributes, which), choose(signature, which)) for which in (0, 1))
    assert f"tosa.{name}" in tosa_fold.fold(good, no_fold=True)
    with pytest.raises(FoldError, match=f"'tosa.{name}' op .*{words}") as raised:
        tosa_fold.fold(bad, no_fold=True)
    assert raised.value.line == bad.count("\n") - 1


@pytest.mark.parametrize(
    ("name", "signature"),
    [("slice", "8 [1] [-1] -> 3"), ("slice", "8 [1] [-1] -> ?"), ("tile", "2 [-1] -> 6"), ("pad", "2 [-1,0] 1 -> 5")],
)
def test_a_size_of_minus_one_stays_readable(name, signature):
    assert f"tosa.{name}" in tosa_fold.fold(program(name, "", signature), no_fold=True)
