"""Motifs for the rules that ask for ranges: i64 near the limits of i32, widened floats, and sizes in other dialects."""

import math

import random_ops as ops

EDGES = [0, 1, -1, 2, 7, 31, 32, 1 << 15, 1 << 16, (1 << 31) - 1, 1 << 31, -(1 << 31), -(1 << 31) - 1, 1 << 32]
EXTREMES = [*EDGES, (1 << 31) - 128, (1 << 31) - 32768, 1 << 24, (1 << 63) - 1, -(1 << 63)]
THRESHOLDS = [0, -0.0, 0.1, -0.1, 0.5, 1 + 2**-30, 65520, 1e-40, 1e-60, 1e39, -1e300, math.inf, -math.inf, math.nan]
SHIFTS = ["logical_left_shift", "logical_right_shift", "arithmetic_right_shift"]


def wide_constant(p, x, choices=None):
    shape = [p.pick([1, size]) for size in x.shape]
    choices = choices or p.pick([EXTREMES, EDGES[:7], EDGES[:7]])
    return p.constant(shape, "i64", p.random.choices(choices, k=p.pick([1, math.prod(shape)])))


def wide_arithmetic(p, x):
    name = p.pick(["add", "add", "sub", "mul", "maximum", "minimum", "bitwise_and", "bitwise_or", "bitwise_xor"])
    other = p.pick([wide_constant, wide_constant, widened, lambda p, x: x])(p, x)
    return ops.binary(p, x, name, other) if p.chance(0.7) else ops.binary(p, other, name, x)


def wide_quotient(p, x):
    return ops.binary(p, x, "intdiv", wide_constant(p, x, [-7, -2, -1, 1, 3, 1 << 31]))


def wide_shift(p, x):
    return ops.binary(p, x, p.pick(SHIFTS), wide_constant(p, x, p.pick([[0, 1, 5], [16, 24, 31], [32, 40, 63]])))


def wide_unary(p, x):
    return ops.unary(p, x, p.pick(["abs", "negate", "bitwise_not", "clz"]))


def reduced(p, x, name, axis, *props):
    shape, dims = ([1 if at == axis else size for at, size in enumerate(sizes)] for sizes in (x.shape, x.dims))
    return p.op(name, [x], shape, dims, props=", ".join([f"axis = {axis} : i32", *props]))


def wide_sum(p, x):
    return reduced(p, x, "reduce_sum", p.pick(x.axes))


def wide_clamp(p, x):
    low, high = sorted(p.random.choices(EXTREMES, k=2))
    return p.op("clamp", [x], props=f"max_val = {high} : i64, min_val = {low} : i64")


def wide_branch(p, x):
    regions = [p.region([x], lambda y: [p.pick([wide_unary, wide_clamp, ops.reverse])(p, y)]) for _ in range(2)]
    result = p.value(*x[1:])
    p.emit("tosa.cond_if", [p.argument([], "i1"), x], [result], regions=regions)
    return result


def wide_select(p, x):
    test = p.elementwise(p.pick(["equal", "greater", "greater_equal"]), [x, wide_constant(p, x)], element="i1")
    return p.elementwise("select", [test, x, wide_constant(p, x)], element="i64")


def widened(p, x):
    source = p.argument(x.shape, p.pick(["i1", "i1", "i8", "i8", "i16", "i32", "i64"]))
    return source if source.element == "i64" else ops.cast(p, source, "i64")


WIDE_STEPS = [
    *[wide_arithmetic] * 5, wide_quotient, wide_shift, wide_unary, wide_sum, wide_clamp, wide_branch, wide_select,
    ops.pad, ops.window, ops.transpose, ops.reshape, ops.reverse, ops.reduce,
]  # fmt: skip


def wide_integers(p, x):
    if p.portable:
        return ops.unary(p, x)
    if len(x.shape) > 1 and x.element in ("i8", "f32") and p.chance(0.3):
        x = p.op("argmax", [x], x.shape[1:], x.dims[1:], "i64", "axis = 0 : i32")
    else:
        x = widened(p, x)
    for _ in range(p.pick(range(1, 7))):
        x = p.pick(WIDE_STEPS)(p, x)
    return ops.cast(p, x, p.pick(["i32", "i32", "i8", "i1", "i64"] + ["f32"] * (not p.tame)))


def widened_comparison(p, x):
    narrow, wide = ("f16", "f32") if p.portable else p.pick([("f32", "f64"), ("f16", "f32"), ("bf16", "f64")])
    x = ops.cast(p, p.argument(x.shape, narrow), wide)
    x = p.pick([ops.reverse, ops.clamp, ops.pad])(p, x) if p.chance(0.3) else x
    thresholds = [number for number in THRESHOLDS if wide == "f64" or not 1e38 < abs(number) < math.inf]
    other = p.constant([1] * len(x.shape), wide, p.pick(thresholds))
    other = ops.cast(p, p.argument(x.shape, narrow), wide) if p.chance(0.2) else other
    return p.elementwise(p.pick(["equal", "greater", "greater_equal"]), p.random.sample([x, other], 2), element="i1")


def bounded_floats(p, x):
    """Arithmetic on floats whose range is known, and then a choice that the range may decide."""
    x = ops.cast(p, p.argument(x.shape, p.pick(["i1", "i8"])), "f32") if p.chance(0.6) or not x.is_float else x
    for _ in range(p.pick(range(4))):
        x = p.pick([ops.unary, ops.unary, ops.binary, ops.clamp, ops.reduce, ops.pad])(p, x)
    bound = p.constant([1] * len(x.shape), x.element, p.pick([-300, -128, -1, -0.0, 0, 1, 127, 300]))
    pair = p.random.sample([x, bound], 2)
    if p.chance(0.5):
        test = p.elementwise(p.pick(["equal", "greater", "greater_equal"]), pair, element="i1")
        return p.elementwise("select", [test, x, bound], element=x.element)
    return ops.binary(p, pair[0], p.pick(["maximum", "minimum"]), pair[1]) if p.chance(0.5) else ops.clamp(p, x)


def guarded_softmax(p, x):
    """Asks whether a row is masked throughout, beside a maximum that may or may not be of the same rows."""
    masked = p.constant([1] * len(x.shape), "f32", -2 if p.tame else -math.inf)
    x = p.elementwise("select", [p.argument(x.shape, "i1"), masked, p.argument(x.shape, "f32")], element="f32")
    axis = p.pick(x.axes)
    reduced(p, x, "reduce_max", axis if p.chance(0.8) else p.pick(x.axes), ops.nan_mode(p, x))
    return reduced(p, p.elementwise("equal", [x, masked], element="i1"), "reduce_all", axis)


def sizes_in_other_dialects(p, x):
    if p.portable:
        return ops.unary(p, x)

    def line(text):
        name = p.value([], [], "scalar").name
        p.lines.append(f"{name} = {text}")
        return name

    axis, number = line(f"arith.constant {p.pick(x.axes)} : index"), line(f"arith.constant {p.pick([-3, 1, 5])} : i32")
    size = line(f"arith.index_cast {line(f'tensor.dim {x.name}, {axis} : {x.type}')} : index to i32")
    name = p.pick(["addi", "subi", "muli", "divsi", "floordivsi", "ceildivsi", "remsi", "maxui", "xori"])
    pair = line(f"tensor.from_elements {size}, {line(f'arith.{name} {size}, {number} : i32')} : tensor<2xi32>")
    second = line(f"tensor.extract {pair}[{line('arith.constant 1 : index')}] : tensor<2xi32>")
    sizes = p.value([2], [2], "i32")
    p.lines.append(f"{sizes.name} = tensor.from_elements {second}, {size} : tensor<2xi32>")
    return ops.binary(p, p.argument([2], "i32"), "bitwise_xor", sizes)


MOTIFS = [*[wide_integers] * 4, widened_comparison, *[bounded_floats] * 2, guarded_softmax, sizes_in_other_dialects]
