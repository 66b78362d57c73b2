"""Motifs for the rarer rules of `--target=iree`, most of which have sizes that are only known at run time."""

import random_ops as ops
from random_types import PLAIN_WINDOW


def opened(p, shape, axes, element="f32"):
    p.arguments.append(p.value(shape, [None if axis in axes else size for axis, size in enumerate(shape)], element))
    return p.arguments[-1]


def reshape_by_the_batch(p, x):
    x, batch, shape = opened(p, [p.pick([1, 3]), 2, 2], [0]), p.value([1], [1], "shape"), p.value([2], [2], "shape")
    p.emit("tosa.dim", [x], [batch], "axis = 0 : i32")
    p.emit("tosa.assert_equal_shape", [batch, p.shape(x.shape[:1])], [], "allow_broadcast = false")
    p.emit("tosa.concat_shape", [batch, p.shape([4])], [shape])
    p.op("reshape", [x, shape], [x.shape[0], 4], [None, 4])


def open_tile(p, x):
    ops.tile(p, opened(p, [2, 3], [0, 1]), [p.pick([1, 2, 3]), p.pick([2, 5])])


def open_average(p, x):
    x, window = (
        opened(p, [1, 3, 2, 2], [1, 2]),
        PLAIN_WINDOW.replace("dilation = array<i64: 1, 1>", "kernel = array<i64: 2, 2>"),
    )
    p.op(
        "avg_pool2d",
        [x, p.scalar("f32"), p.scalar("f32")],
        [1, 2, 1, 2],
        [1, None, None, 2],
        props=f"acc_type = f32, {window}",
    )


def open_batch_of_whole_tiles(p, x):
    operands = [opened(p, [2, 5, 5, 1], [0]), p.constant([2, 2, 2, 1], "f32"), *[p.scalar("f32")] * 3]
    p.op("conv2d", operands, [2, 4, 4, 2], [None, 4, 4, 2], props=f"acc_type = f32, {PLAIN_WINDOW}")


def open_transposed_convolution(p, x):
    operands = [
        opened(p, [1, 2, 2, 1], [p.pick([0, 1])]),
        p.argument([1, 2, 2, 1], "f32", static=True),
        *[p.scalar("f32")] * 3,
    ]
    props = "acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>"
    p.op(
        "transpose_conv2d",
        operands,
        [1, 4, 4, 1],
        [old and new for old, new in zip(operands[0].dims, [1, 4, 4, 1])],
        props=props,
    )


def depthwise_of_one_pixel_in_i48(p, x):
    bias, result = p.value([1], [1], "i48"), p.value([1, 2, 2, 2], [1, 2, 2, 2], "i48")
    p.emit("tosa.const", [], [bias], f"values = dense<3> : {bias.type}")
    operands = [
        opened(p, [1, 2, 2, 2], [], "i16"),
        p.constant([1, 1, 2, 1], "i8"),
        bias,
        p.scalar("i16"),
        p.scalar("i8"),
    ]
    p.emit("tosa.depthwise_conv2d", operands, [result], f"acc_type = i48, {PLAIN_WINDOW}")
    props = "input_unsigned = false, output_unsigned = false, per_channel = false, scale32 = false"
    zero = p.value([1], [1], "i48")
    p.emit("tosa.const", [], [zero], f"values = dense<0> : {zero.type}")
    operands = [result, p.scalar("i16", 1 << 14), p.scalar("i8", 14), zero, p.scalar("i32")]
    p.op("rescale", operands, element="i32", props=f"{props}, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>")


def narrow_negation(p, x):
    ops.unary(p, p.argument(x.shape, p.pick(["i8", "i16"])), "negate")


def product_with_a_computed_shift(p, x):
    x, shift = p.argument(x.shape, "i64"), p.argument([1], "i8", static=True)
    p.elementwise("mul", [x, x], [ops.binary(p, shift, "bitwise_xor", shift)])


MOTIFS = [
    reshape_by_the_batch, open_tile, open_average, open_batch_of_whole_tiles, open_transposed_convolution,
    depthwise_of_one_pixel_in_i48, narrow_negation, product_with_a_computed_shift,
]  # fmt: skip
