"""Motifs of quantized models: units, rescales in a row, quantize and dequantize, and the layouts around layers."""

import math

import numpy as np
import random_ops as ops
from random_program import array, bits_of

ONE = 1 << 30


def int8(p, x):
    return x if x.element == "i8" and x.count <= ops.MAX_COUNT else p.argument(x.shape[-3:], "i8")


def splat(p, x, number):
    return p.constant([1] * len(x.shape), x.element, number)


def rescale(p, x, element, multiplier, shift, zero_points=(0, 0), rounding="SINGLE_ROUND"):
    points = [p.scalar(side, point * (side == "i8")) for side, point in zip((x.element, element), zero_points)]
    props = "input_unsigned = false, output_unsigned = false, per_channel = false"
    props += f", rounding_mode = #tosa.rounding_mode<{rounding}>, scale32 = true"
    operands = [x, p.scalar("i32", multiplier), p.scalar("i8", shift), *points]
    return p.op("rescale", operands, element=element, props=props)


def any_multiplier(p):
    return p.random.randrange(ONE, 2 * ONE)


def private(p, x):
    """Keeps later motifs off a value, whose range they do not know."""
    p.pool.remove(x)
    return x


def rescales_in_a_row(p, x):
    x = int8(p, x) if p.chance(0.7) else p.argument(x.shape, "i16")
    up, point = p.pick([0, 0, 4, 12]), p.pick([0, -128, 17])
    if p.chance(0.3):
        return rescale(p, x, x.element, ONE, p.pick([30, 30, 31]), (point, p.pick([point, point, 3])))
    wide = rescale(p, x, "i32", p.pick([ONE, ONE, ONE, 3 * ONE // 2]), 30 - up, (point, 0))
    multiplier, rounding = p.pick([ONE, any_multiplier(p)]), p.pick(["SINGLE_ROUND", "DOUBLE_ROUND"])
    return rescale(p, wide, x.element, multiplier, 30 + up + p.pick([0, 0, 2]), (0, point), rounding)


def unit(p, x, other, name, scales):
    """A quantized add, sub or mul. Gives the wide result too."""
    up, down = (30, 37) if name == "mul" else (11, 50)
    multipliers = [ONE, ONE if name == "mul" else scales[0]]
    wide = [private(p, rescale(p, y, "i32", m, up, (5, 0))) for y, m in zip((x, other), multipliers)]
    result = private(p, p.elementwise(name, wide, [p.scalar("i8")] * (name == "mul")))
    return rescale(p, result, "i8", scales[1], down, (0, -3)), result


def units(p, x):
    """The same unit once or twice, perhaps between transposes or reshapes, or with a second reader inside."""
    x = p.pick([ops.transpose, ops.reshape, lambda p, x: x])(p, int8(p, x))
    other = p.pick([x, splat(p, x, 77), ops.partner(p, x)])
    name, scales = p.pick(["add", "sub", "mul"]), [any_multiplier(p), any_multiplier(p)]
    for _ in range(p.pick([1, 2])):
        y, wide = unit(p, x, other, name, scales)
    if p.chance(0.5):
        ops.reverse(p, wide)
    p.pick([ops.transpose, ops.reshape, ops.table, ops.clamp])(p, y)


def add_as_tflite_writes_it(p, x):
    x, up = int8(p, x), p.pick([20, 20, 20, 2])
    shifted = private(p, rescale(p, x, "i32", ONE, 30 - up, (-128, 0), "DOUBLE_ROUND"))
    first = private(p, rescale(p, shifted, "i32", any_multiplier(p), 33, rounding="DOUBLE_ROUND"))
    second = private(p, rescale(p, ops.partner(p, x), "i32", ONE, 31 - up, (4, 0), "DOUBLE_ROUND"))
    total = private(p, p.elementwise("add", [first, second]))
    rescale(p, total, "i8", any_multiplier(p), 30 + up, (0, 1), "DOUBLE_ROUND")


def activation_after_layout(p, x):
    x = int8(p, x)
    parts = [rescale(p, x, "i8", any_multiplier(p), 31) for _ in range(2)]
    p.pick([ops.table, ops.clamp])(p, ops.reshape(p, parts[0]) if p.chance(0.5) else ops.concat(p, x, parts, 0))


def clamp(p, x, low, high, nan_mode="PROPAGATE"):
    low, high = (f"{hex(bits_of(bound, x.element))} : {x.element}" for bound in (low, high))
    return p.op("clamp", [x], props=f"max_val = {high}, min_val = {low}, nan_mode = #tosa.nan_mode<{nan_mode}>")


def times(p, x, number):
    return p.elementwise("mul", [x, splat(p, x, number)], [p.scalar("i8")])


def round_half_to_even(p, x):
    def test(name, *operands):
        return p.elementwise(name, operands, element="i1")

    half, floor = splat(p, x, 0.5 if p.chance(0.9) else 0.25), p.op("floor", [x])
    fraction = p.elementwise("sub", [x, floor])
    is_even = test("equal", floor, times(p, p.op("floor", [times(p, floor, 0.5)]), 2))
    is_even_tie = test("logical_and", test("equal", fraction, half), is_even)
    goes_down = test("logical_or", test("greater", half, fraction), is_even_tie)
    return p.elementwise("select", [goes_down, floor, p.op("ceil", [x])], element=x.element)


def quantize(p, x, scale, zero_point):
    """As torch-mlir writes it."""
    x = round_half_to_even(p, times(p, x, 1 / scale))
    x = p.elementwise("add", [x, splat(p, x, zero_point)]) if zero_point else x
    return p.op("cast", [clamp(p, x, p.pick([-128, -128, -100.5]), 127)], element="i8")


def quantize_a_float(p, x):
    x = x if x.element in ("f16", "f32") else p.argument(x.shape, "f32")
    numbers = clamp(p, x, -math.inf, math.inf, "IGNORE")  # a cast of NaN is unpredictable
    quantize(p, numbers, p.pick([1, 2, 0.25]), p.pick([0, 0, 3, -128]))


def dequantize_and_quantize(p, x):
    scale, zero_point = p.pick([0.25, 2] if p.tame else [0.25, 0.0268]), p.pick([0, 3, -128])
    x = p.op("cast", [int8(p, x)], element="f32")
    x = times(p, p.elementwise("sub", [x, splat(p, x, zero_point)]), scale)
    for _ in range(p.pick(range(3))):
        x = p.pick([ops.reshape, ops.transpose, lambda p, x: clamp(p, x, 0, 6), lambda p, x: p.op("abs", [x])])(p, x)
    quantize(p, x, scale * p.pick([1, 1, 2]), zero_point)


def transposes_around_reshape(p, x):
    """Heads with their channels moved first, their height and width joined, and the channels moved back."""
    batch, channels, heads = p.pick([1, 2]), p.pick([2, 3]), []
    for _ in range(p.pick([1, 2])):
        height, width = p.pick([1, 2, 3]), p.pick([2, 4])
        y = ops.transpose(p, p.argument([batch, height, width, channels], x.element), [0, 3, 1, 2])
        y = p.pick([ops.unary, ops.reverse])(p, y) if p.chance(0.5) else y
        heads.append(
            ops.reshape(p, y, p.pick([[batch, channels, height * width]] * 4 + [[batch, 1, y.count // batch]]))
        )
    alike = len({(head.element, head.shape[1]) for head in heads}) == 1
    y = ops.concat(p, heads[0], heads, 2) if alike else heads[0]
    ops.transpose(p, p.pick(ops.KEEP_THE_RANK)(p, y), [0, 2, 1])


def flatten_and_layer(p, x):
    element, wide = p.pick([("i8", "i32"), ("f32", "f32")])
    x = p.argument([p.pick([1, 2]), *p.random.choices([1, 2, 3, 4], k=3)], element, static=True)
    x = ops.transpose(p, x, p.pick([[0, 3, 1, 2], [0, 3, 1, 2], [0, 1, 3, 2], None]))
    x = p.pick([ops.clamp, ops.binary, lambda p, x: x])(p, x)
    depth, width = int(np.prod(x.shape[p.pick([0, 1, 1, 1, 2]) :])), p.pick([1, 3])
    rows, points = x.count // depth, [p.scalar(element, p.pick([0, 3]) * (element == "i8")) for _ in range(2)]
    if p.chance(0.5):
        operands = [ops.reshape(p, x, [1, rows, depth]), p.constant([1, depth, width], element), *points]
        return p.op("matmul", operands, [1, rows, width], element=wide)
    operands = [ops.reshape(p, x, [rows, 1, 1, depth]), p.constant([width, 1, 1, depth], element)]
    operands += [p.constant([width], wide, wild=False), *points]
    ones = array("i64", [1, 1])
    props = f"acc_type = {wide}, dilation = {ones}, pad = {array('i64', [0] * 4)}, stride = {ones}"
    return p.op("conv2d", operands, [rows, 1, 1, width], element=wide, props=props)


MOTIFS = [
    rescales_in_a_row,
    units,
    flatten_and_layer,
    transposes_around_reshape,
    add_as_tflite_writes_it,
    activation_after_layout,
    quantize_a_float,
    dequantize_and_quantize,
]
