"""Motifs of what targets lack: unsigned integers, f64, variables, high ranks, and the forms that exporters write."""

import math

import numpy as np
import random_ops as ops
import random_ranges
from random_motifs import floats, source
from random_program import DTYPES, UNSIGNED, bits_of

MOTIFS = [random_ranges.guarded_softmax] * 3
PLAIN_WINDOW = "dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
HIGH = [2, 1, 2, 1, 3, 1, 2, 2]


def motif(weight=1):
    def register(function):
        MOTIFS.extend([function] * weight)
        return function

    return register


def beside(p, x, numbers=None):
    shape = [p.pick([1, size]) for size in x.shape]
    if numbers:
        return p.constant(shape, x.element, p.random.choices(numbers, k=math.prod(shape)))
    return p.pick([p.argument, p.constant])(shape, x.element)


def unsigned_step(p, x):
    name = p.pick(
        ["add", "sub", "sum", "mul", "maximum", "minimum", "bitwise_xor", "shift", "select", "clamp", "move", "cast"]
    )
    if name == "sum":
        return random_ranges.reduced(p, x, p.pick(["reduce_sum", "reduce_sum", "reduce_max"]), p.pick(x.axes))
    if name == "shift":
        return ops.binary(p, x, p.pick(random_ranges.SHIFTS), beside(p, x, [0, 1, 7, *[40] * (x.element == "ui64")]))
    if name == "select":
        test = p.elementwise(p.pick(["equal", "greater", "greater_equal"]), [x, beside(p, x)], element="i1")
        return p.elementwise("select", [test, x, beside(p, x)], element=x.element)
    if name == "clamp":
        low, high = sorted(p.number(x.element, wild=True) for _ in range(2))
        return p.op("clamp", [x], props=f"max_val = {high} : {x.element}, min_val = {low} : {x.element}")
    if name == "move":
        return p.pick([ops.pad, ops.window, ops.transpose, ops.reverse])(p, x)
    if name == "cast":
        return p.op("cast", [x], element=p.pick(list(UNSIGNED)))
    return ops.binary(p, x, name, beside(p, x, [0, 1, 2] if name in ("add", "sub") and p.chance(0.7) else None))


@motif(weight=8)
def unsigned_integers(p, x):
    element = p.pick(["ui8", "ui16", "ui32", "ui32", "ui64"])
    x = ops.cast(p, x, element) if p.chance(0.2) and not p.tame else p.argument(x.shape, element)
    for _ in range(p.pick(range(4))):
        x = unsigned_step(p, x)
    if p.chance(0.5):
        return p.results.append(x)
    return p.op("cast", [x], element=p.pick(["i1", "i8", "i32", "i64"] + ["f32", "f16", "bf16"] * (not p.tame)))


@motif()
def cast_that_reads_no_sign(p, x):
    x = p.argument(x.shape, p.pick(["i8", "i16"] + ["i32"] * (not p.tame)))
    p.op("cast", [x], element=p.pick(["i32", "i64", "f32"] + ["bf16"] * (not p.tame)), props="input_unsigned = true")


@motif(weight=3)
def doubles(p, x):
    x = p.op("cast", [x], element="f64") if p.chance(0.5) else p.argument(x.shape, "f64")
    for _ in range(p.pick(range(1, 4))):
        x = p.pick([ops.unary, ops.binary, ops.clamp, ops.select, ops.pad, ops.reduce])(p, x)
    return ops.cast(p, x, p.pick(["f32", "f64", "i32"]))


@motif()
def doubles_of_another_dialect(p, x):
    x = p.op("cast", [floats(p, [2, 3])], element="f64")
    p.results.append(p.value(*x[1:]))
    p.lines.append(f"{p.results[-1].name} = arith.mulf {x.name}, {x.name} : {x.type}")


@motif(weight=3)
def variable(p, x):
    """State that is read before and after a write, only read, only written, or never used."""
    x = p.argument(x.shape, p.pick([x.element, "f32", "i32", "i64", "f64", "ui8"]), static=True)
    name, start = f"state{len(p.variables)}", [p.number(x.element, wild=False) for _ in range(x.count)]
    data = "dense<true>" if x.element == "i1" else f'dense<"0x{bits_of(start, x.element).tobytes().hex()}">'
    if x.element != "i1" and p.chance(0.3):
        data = f"dense_resource<blob{len(p.blobs)}>"
        p.blobs.append(f'blob{len(p.blobs)}: "0x08000000{bits_of(start, x.element).tobytes().hex()}"')
    p.variables.append(f"tosa.variable @{name} = {data} : {x.type}")
    for step in p.pick(["rw", "rwr", "rwrw", "wr", "rr", "w", ""]):
        if step == "w":
            p.emit("tosa.variable_write", [x], [], f'name = "{name}"')
        else:
            held = p.value(*x[1:])
            p.emit("tosa.variable_read", [], [held], f'name = "{name}"')
            x = ops.binary(p, held, "logical_xor" if x.element == "i1" else p.pick(["add", "maximum"]), x)
            x = held if None in x.dims else x
    p.op("cast", [x], element=x.element if x.element in DTYPES else "i32")


@motif(weight=4)
def high_rank(p, x):
    x = ops.reshape(p, p.argument([math.prod(HIGH)], p.pick(["f32", "i32"]), static=True), HIGH)
    y = p.pick([ops.transpose, ops.reduce, ops.reverse, ops.window, ops.pad, ops.tile, ops.unary])(p, x)
    y = ops.binary(p, y, other=beside(p, y, [1, 2, 3])) if p.chance(0.5) else y
    p.pool[:] = [each for each in p.pool if len(each.shape) < len(HIGH)]
    ops.reshape(p, y, [y.count])


@motif(weight=4)
def op_on_any_type(p, x):
    x = source(p, x.shape, p.pick(["i1", "i8", "i16", "i32", "i64"]))
    if x.element == "i1":
        return ops.binary(p, x, p.pick(["bitwise_and", "bitwise_xor"]))
    if p.chance(0.3):
        return p.op("clamp", [x], props=f"max_val = 5 : {x.element}, min_val = -2 : {x.element}")
    return ops.binary(p, x, p.pick(["add", "maximum", "minimum"]))


@motif(weight=2)
def place_of_extreme(p, x):
    x, axis = p.argument([2, 3, 2], p.pick(["i8", "i16", "i32", "f32"]), static=True), p.pick(range(3))
    shape, props = x.shape[:axis] + x.shape[axis + 1 :], f"axis = {axis} : i32, {ops.nan_mode(p, x)}"
    p.op(p.pick(["argmax", "argmin"]), [x], shape, shape, p.pick(["i32", "i32", "i64"]), props)


@motif(weight=3)
def matmul_of_any_rank(p, x):
    element, result = p.pick([("f32", "f32"), ("bf16", "bf16"), ("bf16", "bf16"), ("i8", "i32"), ("i8", "i8")])
    left, right = p.pick([([], []), ([2], [2]), ([2], [1]), ([2, 1], [2, 3])])
    operands = [p.argument(shape, element, static=True) for shape in ([*left, 2, 3], [*right, 3, 2])]
    shape = [*np.broadcast_shapes(left, right), 2, 2]
    p.op("matmul", [*operands, p.scalar(element), p.scalar(element)], shape, shape, result)


@motif(weight=2)
def matmul_by_the_transpose(p, x):
    p.op(
        "matmul_t", [floats(p, [2, 2, 3]), floats(p, [2, 1, 3]), p.scalar("f32"), p.scalar("f32")], [2, 2, 1], [2, 2, 1]
    )


@motif()
def tied_weights(p, x):
    weight = np.reshape([p.number("f32", wild=False) for _ in range(6)], [2, 3])
    for each in weight, weight.T if p.chance(0.8) else weight.reshape(3, 2):
        ops.binary(p, floats(p, each.shape), "mul", p.constant(each.shape, "f32", each))


@motif()
def mask_expanded_by_adding_false(p, x):
    ops.binary(p, p.argument([2, 1], "i1"), "add", p.constant([1, 3], "i1", False))


@motif()
def weights_of_four_bits(p, x):
    weights, zero = p.value([1, 1, 1, 2], [1, 1, 1, 2], "i4"), p.value([1], [1], "i4")
    for value, data in (weights, [[[[p.pick([-8, -8, -7]), 7]]]]), (zero, 0):
        p.emit("tosa.const", [], [value], f"values = dense<{data}> : {value.type}")
    operands = [p.argument([1, 2, 2, 2], "i8", static=True), weights, p.scalar("i32", 5), p.scalar("i8"), zero]
    p.op("conv2d", operands, [1, 2, 2, 1], element="i32", props=f"acc_type = i32, {PLAIN_WINDOW}")


@motif()
def variable_of_a_branch(p, x):
    name, held = f"state{len(p.variables)}", p.value([2], [2], "f32")
    p.variables.append(f"tosa.variable @{name} = dense<[1.0, -2.0]> : {held.type}")

    def read(y):
        p.emit("tosa.variable_read", [], [held], f'name = "{name}"')
        p.emit("tosa.variable_write", [y], [], f'name = "{name}"')
        return [held]

    x = floats(p, [2])
    regions = [p.region([x], read), p.region([x], lambda y: [ops.unary(p, y, "abs")])]
    p.results.append(p.value(*x[1:]))
    p.emit("tosa.cond_if", [p.argument([], "i1"), x], p.results[-1:], regions=regions)


@motif()
def whole_power(p, x):
    x = ops.unary(p, p.argument(x.shape, p.pick(["f32", "f16", "bf16"])), "abs")
    p.results.append(ops.binary(p, x, "pow", p.constant([1] * len(x.shape), x.element, p.pick([3, 4, 5]))))
    p.pool.pop()


@motif()
def long_concat(p, x):
    parts = [p.argument([1], "f32", static=True) for _ in range(2)]
    ops.concat(p, parts[0], p.random.choices(parts, k=p.pick([64, 65, 70])), 0)


@motif()
def rescale_that_may_round_either_way(p, x):
    x = p.argument(x.shape, "i8")
    props = "input_unsigned = false, output_unsigned = false, per_channel = false, scale32 = true"
    operands = [x, p.scalar("i32", 3 << 29), p.scalar("i8", 32), p.scalar("i8"), p.scalar("i8")]
    p.op("rescale", operands, props=f"{props}, rounding_mode = #tosa.rounding_mode<INEXACT_ROUND>")


@motif()
def constants_of_exporters(p, x):
    result, numbers = p.value([3], [3], "i32"), [p.number("i32", wild=False) for _ in range(3)]
    p.lines.append(f"{result.name} = arith.constant dense<{numbers}> : {result.type}")
    p.results.append(result)


@motif()
def tensor_ops(p, x):
    x, result = floats(p, [2, 3]), p.value([6], [6], "f32")
    p.lines.append(f"{result.name} = tensor.collapse_shape {x.name} [[0, 1]] : {x.type} into {result.type}")
    ops.unary(p, result)


@motif()
def dropped_row(p, x):
    p.op("pad", [floats(p, [3, 2]), p.shape([-1, 0, 0, 1]), p.scalar("f32", 2)], [2, 3], [2, 3])


@motif()
def call(p, x):
    x, name = floats(p, [2, 3]), f"helper{len(p.functions)}"
    body = f'%y = "tosa.reverse"(%x) <{{axis = 1 : i32}}> : ({x.type}) -> {x.type}\nreturn %y : {x.type}'
    p.functions.append(f"func.func {p.pick(['private', 'nested'])} @{name}(%x: {x.type}) -> {x.type} {{\n{body}\n}}")
    p.emit("func.call", [x], [result := p.value(*x[1:])], f"callee = @{name}")
    ops.unary(p, result)


@motif()
def branch_that_reads_from_outside(p, x):
    x = floats(p, [2, 3])
    regions = [p.region([], lambda name=name: [ops.unary(p, x, name)]) for name in ("abs", "floor")]
    p.emit("tosa.cond_if", [p.argument([], "i1")], [result := p.value(*x[1:])], regions=regions)
    p.results += [result, x]
