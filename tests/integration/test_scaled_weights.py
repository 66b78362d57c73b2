"""--fast-math puts a scale into weights only while they stay normal numbers."""

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint

CASES = [
    ("f16", 200, 400, False),
    ("f16", 200, 300, True),
    ("f16", 1e-4, 0.25, False),
    ("f16", 1e-4, 1e-4, False),
    ("f16", 1e-6, 2, True),
    ("f16", 1e-6, 1e-2, False),
    ("f16", 0, 1e-4, True),
    ("f16", 3, 0, True),
    ("f32", 1e30, 1e9, False),
    ("f32", 1e-30, 1e-9, False),
    ("f32", 1e-30, 1e-7, True),
]


def multiplied(program, x, numbers, shape, element):
    scale = program.const(np.array(numbers, f"<f{int(element[1:]) // 8}").reshape(1, 1, -1))
    return program.op("mul", [x, scale, program.literal("dense<0>", [1], "i8")], shape, element)


@pytest.mark.parametrize("scale_first", [False, True])
@pytest.mark.parametrize(("element", "weight", "scale", "folds"), CASES)
def test_a_scale_beside_a_matmul(element, weight, scale, folds, scale_first):
    program, shape = Program(), (1, 2, 2)
    x, zero = program.argument(shape, element), program.literal("dense<0.0>", [1], element)
    weights = program.const(np.array([[[1, 0], [0, weight]]], f"<f{int(element[1:]) // 8}"))
    x = multiplied(program, x, [2, scale], shape, element) if scale_first else x
    y = program.op("matmul", [x, weights, zero, zero], shape, element)
    y = y if scale_first else multiplied(program, y, [2, scale], shape, element)
    assert ("tosa.mul" not in fold_to_fixpoint(program.text(y), fast_math=True)) == folds


def test_scales_that_would_vanish_together_stay_apart():
    program, shape = Program(), (1, 1, 2)
    x = program.argument(shape, "f32")
    for _ in range(2):
        x = multiplied(program, x, [2, 1e-25], shape, "f32")
    assert fold_to_fixpoint(program.text(x), fast_math=True).count("tosa.mul") == 2
