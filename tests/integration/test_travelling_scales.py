"""Under --fast-math, scales travel through random tangles of linear ops and products, and the results stay the same.

`TOSA_FOLD_TANGLES=5000 pytest tests/integration/test_travelling_scales.py` runs that many.
"""

import os
import re

import numpy as np
import pytest
import random_ops as ops
from linear_work import assert_linear
from programs import Program as Text
from programs import fold_to_fixpoint
from random_program import Program, array, numbers_of
from running import main_function, run_function

import tosa_fold

TANGLES = int(os.environ.get("TOSA_FOLD_TANGLES", "40"))


def weights(p, shape):
    return p.constant(shape, "f32", [p.random.gauss(0, 1) for _ in range(np.prod(shape))])


def scale(p, x):
    shape = [1, p.pick([1, 1, 1, x.shape[1]]), p.pick([1, x.shape[2]])]
    return ops.binary(
        p, x, "mul", p.constant(shape, "f32", [p.pick([0.3, 0.7, 3, 5, -2, 0]) for _ in range(np.prod(shape))])
    )


def shift(p, x):
    return ops.binary(
        p, x, p.pick(["add", "sub"]), weights(p, [1, p.pick([1, 1, x.shape[1]]), p.pick([1, x.shape[2]])])
    )


def combine(p, x):
    others = [
        y
        for y in p.pool
        if len(y.shape) == 3 and y.element == "f32" and all(a in (1, b) for a, b in zip(y.shape, x.shape))
    ]
    return ops.binary(p, x, p.pick(["add", "sub", "mul"]), p.pick(others or [x]))


def matmul(p, x):
    right = weights(p, [1, x.shape[2], p.pick([2, 3])]) if p.chance(0.8) else ops.transpose(p, x, [0, 2, 1])
    shape = [1, x.shape[1], right.shape[2]]
    return p.op("matmul", [x, right, p.scalar("f32"), p.scalar("f32")], shape, shape)


def convolution(p, x):
    (_, height, depth), padding = x.shape, p.pick([0, 1])
    name, kernel, out = p.pick([("conv2d", [3, 1, 1, depth], 3), ("depthwise_conv2d", [1, 1, depth, 2], 2 * depth)])
    operands = [ops.reshape(p, x, [1, height, 1, depth]), weights(p, kernel), weights(p, [p.pick([1, out])])]
    ones, shape = array("i64", [1, 1]), [1, height + padding, 1, out]
    props = f"acc_type = f32, dilation = {ones}, stride = {ones}, pad = {array('i64', [padding, 0, 0, 0])}"
    y = p.op(name, [*operands, p.scalar("f32"), p.scalar("f32")], shape, shape, props=props)
    return ops.reshape(p, y, [1, shape[1], out])


def normalize(p, x):
    total = sum_up(p, ops.binary(p, x, "mul", x))
    total = ops.binary(
        p, ops.binary(p, total, "mul", p.constant([1] * 3, "f32", 0.3)), "add", p.constant([1] * 3, "f32", 0.1)
    )
    return ops.binary(p, x, "mul", p.op(p.pick(["rsqrt", "reciprocal"]), [total]))


def through_f64(p, x):
    x = p.op("cast", [x], element="f64")
    return p.op("cast", [ops.binary(p, x, "mul", p.constant([1] * 3, "f64", 0.7))], element="f32")


def sum_up(p, x):
    axis = p.pick([1, 2])
    shape = [1 if at == axis else size for at, size in enumerate(x.shape)]
    return p.op("reduce_sum", [x], shape, shape, props=f"axis = {axis} : i32")


def choose(p, x):
    return p.elementwise("select", [p.argument([1, x.shape[1], 1], "i1"), x, weights(p, [1] * 3)], element="f32")


STEPS = [scale] * 5 + [shift, combine, matmul] * 2 + [convolution, normalize, sum_up, choose, ops.window, ops.reverse]
STEPS += [
    through_f64,
    lambda p, x: ops.transpose(p, x, [0, 2, 1]),
    lambda p, x: ops.reshape(p, x, [1, x.shape[2], x.shape[1]]),
    lambda p, x: ops.concat(p, x, [x, scale(p, x)], p.pick([1, 2])),
    lambda p, x: ops.pad(p, x, [0, 0, p.pick([0, 1]), 0, 0, p.pick([0, 1])], p.pick([0, 0, 1])),
    lambda p, x: ops.unary(p, x, p.pick(["negate", "tanh"])),
]


def tangle(seed):
    p = Program(seed, tame=True, portable=True)
    values = [p.argument([1, 3, 3], "f32")]
    for _ in range(p.pick(range(4, 14))):
        values.append(p.pick(STEPS)(p, values[-1] if p.chance(0.75) else p.pick(values)))
    return p, p.finish()


def test_random_tangles_keep_their_results():
    muls_before = muls_after = 0
    for seed in range(TANGLES):
        program, text = tangle(seed)
        folded, inputs = tosa_fold.fold(text, fast_math=True), program.inputs(wild=False)
        assert tosa_fold.fold(folded, fast_math=True) == folded, seed
        outputs = [run_function(main_function(version), inputs) for version in (text, folded)]
        for result, *both in zip(program.results, *outputs, strict=True):
            wanted, got = (numbers_of(bits, result.element) for bits in both)
            np.testing.assert_allclose(got, wanted, atol=1e-4 * max(1, abs(wanted).max()), err_msg=f"seed {seed}")
        muls_before += tosa_fold.fold(text, fast_math=True, disable_patterns=["fold_into_weights"]).count("tosa.mul")
        muls_after += folded.count("tosa.mul")
    assert muls_after < 0.85 * muls_before


class Layers(Text):
    SHAPE = (1, 2, 2)

    def times(self, x, y):
        y = y if isinstance(y, str) else self.literal(f"dense<{y:e}>", (1, 1, 1), "f32")
        return self.op("mul", [x, y, self.literal("dense<0>", (1,), "i8")], self.SHAPE, "f32")

    def linear(self, x):
        zero, weights = self.literal("dense<0.0>", (1,), "f32"), self.const(np.array([[[1, 2], [3, 4]]], "f4"))
        return self.op("matmul", [x, weights, zero, zero], self.SHAPE, "f32")


@pytest.mark.parametrize(("factor", "muls"), [(0.5, 1), (1e-18, 2)])
def test_a_scale_stays_if_a_square_would_overflow_without_it(factor, muls):
    p = Layers()
    x = p.times(p.argument(p.SHAPE, "f32"), factor)
    assert fold_to_fixpoint(p.text(p.linear(p.times(x, x))), fast_math=True).count("tosa.mul") == muls


def test_the_mean_of_a_norm_changes_no_weights_before_it():
    p = Layers()
    x = p.linear(p.argument(p.SHAPE, "f32"))
    mean = p.op("add", [p.times(p.times(x, x), 0.25), p.literal("dense<1.0>", (1, 1, 1), "f32")], p.SHAPE, "f32")
    folded = fold_to_fixpoint(p.text(p.linear(p.times(x, p.op("rsqrt", [mean], p.SHAPE, "f32")))), fast_math=True)
    constants = [
        [float(word) for word in re.findall(r"[\d.]+e.\d+", data)] for data in re.findall("dense<.*?>", folded)
    ]
    assert sorted(filter(any, constants)) == [[1, 2, 3, 4], [2, 4, 6, 8], [4]]


def residual_stream(steps):
    p = Layers()
    x = p.linear(p.argument(p.SHAPE, "f32"))
    for _ in range(steps):
        x = p.op("add", [x, p.linear(p.times(x, 0.5))], p.SHAPE, "f32")
    return p.text(p.linear(x))


def product_of_many(steps):
    p = Layers()
    total = x = p.argument(p.SHAPE, "f32")
    for _ in range(steps):
        x = p.op("sin", [x], p.SHAPE, "f32")
        total = p.times(p.times(total, p.linear(x)), 0.99)
    return p.text(p.linear(total))


def tower_of_squares(steps):
    p = Layers()
    x = p.linear(p.argument(p.SHAPE, "f32"))
    for _ in range(steps):
        x = p.times(p.times(x, x), 0.5)
    return p.text(x)


@pytest.mark.parametrize("graph", [residual_stream, product_of_many, tower_of_squares])
def test_the_work_is_linear(graph):
    assert_linear(graph, fast_math=True)
