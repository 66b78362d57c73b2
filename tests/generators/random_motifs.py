"""Random programs, made of single ops and of the small patterns that rewrites look for, near misses included."""

import math

import numpy as np
import random_ops as ops
import random_quantized
import random_ranges
from random_program import Program, array, bits_of

MOTIFS = [*ops.KEEP_THE_RANK, ops.transpose, ops.reshape, *random_ranges.MOTIFS, *random_quantized.MOTIFS]


def generate(seed, motifs=MOTIFS, most=7, **options):
    """The program, and its text. Each motif comes first in turn, and at `most` so many follow it."""
    p = Program(seed, **options)
    for step in [motifs[seed % len(motifs)], *p.random.choices(motifs, k=p.pick(range(1, most + 1)))]:
        step(p, p.pick(p.pool[-4:] if p.chance(0.7) else p.pool) if p.pool and p.chance(0.8) else source(p))
    return p, p.finish()


def source(p, shape=None, element=None):
    elements = ["f32", "f32", "i32", "i8", "i1"]
    if not p.tame:
        elements += ["f16", "i16"] + ["bf16", "f64", "i64"] * (not p.portable)
    shape = shape or [p.pick([1, 1, 2, 2, 3, 4]) for _ in range(p.pick([1, 2, 3, 3, 4, 4, 5]))]
    return (p.constant if p.chance(0.2) else p.argument)(shape, element or p.pick(elements))


def motif(weight=1, motifs=MOTIFS):
    def register(function):
        motifs.extend([function] * weight)
        return function

    return register


def arithmetic_on(p, x):
    return x if x.is_float or x.element == "i32" else ops.cast(p, x, "i32")


@motif(weight=3)
def between_transposes(p, x):
    perms = p.random.sample(x.axes, len(x.shape))
    x = ops.transpose(p, x, perms)
    for _ in range(p.pick(range(5))):
        x = p.pick(ops.KEEP_THE_RANK)(p, x)
    ops.transpose(p, x, list(np.argsort(perms)) if p.chance(0.8) else None)


@motif(weight=2)
def between_reshapes(p, x):
    y = ops.reshape(p, x)
    for _ in range(p.pick(range(4))):
        y = p.pick([*ops.ELEMENTWISE, ops.reduce, ops.reverse, ops.concat])(p, y)
    ops.reshape(p, y, x.shape if x.count == y.count and p.chance(0.8) else None)


@motif(weight=2)
def layout_chain(p, x):
    x = p.argument(p.random.choices([1, 2, 3, 4, 6], k=3), x.element) if x.count < 12 else x
    steps = p.random.sample([ops.transpose, ops.reshape], 2) * 3
    for step in steps[: p.pick(range(2, 7))]:
        x = step(p, x)


@motif(weight=3)
def twice(p, x):
    step = p.pick([ops.window, ops.tile, ops.reverse, ops.clamp, ops.cast, ops.concat, ops.unary, ops.unary])
    step(p, step(p, x))


@motif()
def same_unary_twice(p, x):
    name = "logical_not" if x.element == "i1" else p.pick(["negate", "abs" if x.is_float else "bitwise_not"])
    ops.unary(p, ops.unary(p, x, name), name)


@motif()
def two_slices_or_concats(p, x):
    if p.chance(0.5) and x.count < ops.MAX_COUNT:
        ops.concat(p, x, [ops.concat(p, x, [x, x], 0), x], 0)
    else:
        x = p.argument([5, 4], x.element)
        ops.window(p, ops.window(p, x, [1, p.pick([0, 1])]), size=[1, 1], start=[0, 0] if p.chance(0.5) else None)


@motif()
def two_clamps(p, x):
    ops.clamp(p, ops.clamp(p, x if x.is_float else ops.cast(p, x, "i8")))


@motif()
def two_bounds(p, x):
    x = arithmetic_on(p, x)
    for name, bound in p.random.sample([("maximum", p.pick([-1, 0, 3])), ("minimum", p.pick([1, 2]))], 2):
        x = ops.binary(p, x, name, p.constant([1] * len(x.shape), x.element, bound))


@motif()
def two_pads(p, x):
    ops.pad(p, ops.pad(p, x, value=1), value=p.pick([0, 1, 1]))


@motif(weight=2)
def slice_of_larger(p, x):
    ops.window(p, p.pick([ops.pad, ops.concat])(p, x))


@motif()
def split_and_join(p, x):
    axis, parts = p.pick(x.axes), []
    cuts = sorted({0, x.shape[axis], *p.random.choices(range(x.shape[axis]), k=2)})
    for low, high in zip(cuts, cuts[1:]):  # noqa: RUF007
        start = [low * (at == axis) for at in x.axes]
        parts.append(ops.window(p, x, start, [high - low if at == axis else x.shape[at] for at in x.axes]))
    ops.concat(p, x, p.pick([parts, parts, parts[::-1], [*parts, x], parts[1:] or parts]), axis)


@motif()
def cast_and_back(p, x):
    ops.cast(p, ops.cast(p, x), x.element)


@motif()
def widened_weight(p, x):
    """Large enough to stay narrow."""
    weight = p.constant([2, 41, 51], "i8", np.arange(2 * 41 * 51) % p.pick([7, 11]))
    wide = p.pick([ops.transpose, ops.reshape, ops.window])(p, ops.cast(p, weight, "f32"))
    ops.binary(p, wide, other=p.argument([1] * len(wide.shape), "f32"))


@motif()
def block_scaled_casts(p, x):
    if p.portable:
        return ops.cast(p, x)
    x = p.argument([p.pick([1, 2]), 32], "f32", static=True)
    for element in (p.pick(["f32", "bf16"]), "f32"):
        packed = p.value(*x[1:3], "!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>")
        p.emit("tosa.cast", [x], [packed])
        x = p.op("cast", [packed], element=element)
    return x


@motif()
def shape_casts(p, x):
    for _ in range(0 if p.portable else 2):
        loose = p.value(x.shape, [p.pick([size, None]) for size in x.shape], x.element)
        p.emit("tensor.cast", [x], [loose])
        x = loose
    ops.unary(p, x)


@motif()
def tile_for_broadcast(p, x):
    small = [1 if p.chance(0.5) else size for size in x.shape]
    tiled = ops.tile(p, source(p, small, x.element), [size // each for size, each in zip(x.shape, small)])
    if p.chance(0.5):
        p.elementwise("select", [ops.partner(p, x, "i1"), tiled, x], element=x.element)
    else:
        ops.binary(p, tiled, other=x if p.chance(0.7) else None)


@motif(weight=5)
def special_operand(p, x):
    element = p.pick([x.element if x.is_float else "f32", "i32", "i32", "i1"])
    cases = {
        "i1": [(name, number) for name in ("logical_and", "logical_or") for number in (0, 1)],
        "i32": [("add", 0), ("mul", 0), ("mul", 1), ("intdiv", 1), ("bitwise_and", -1), ("arithmetic_right_shift", 0)],
    }
    name, number = p.pick(
        cases.get(element, [("add", 0), ("sub", 0), ("mul", 0), ("mul", 1), ("pow", 1), ("pow", 2), ("pow", 3)])
    )
    x, number = x if x.element == element else source(p, x.shape, element), number + p.chance(0.1)
    shape = [p.pick([1, size, size if size > 1 or x.count > ops.MAX_COUNT else 2]) for size in x.shape]
    x = ops.unary(p, x, "abs") if name == "pow" else x
    ops.binary(p, x, name, p.constant(shape, x.element, number))


def zero_like(p, x):
    return p.constant([1] * len(x.shape), x.element, p.pick([0.0, -0.0]))


def zero_term(p, x):
    return ops.binary(p, x, p.pick(["add", "sub"]), zero_like(p, x))


def bound_by_zero(p, x):
    name, other = p.pick(["maximum", "minimum"]), p.pick([zero_like, ops.partner, ops.unary])(p, x)
    return [ops.binary(p, first, name, second) for first, second in [(x, other), (other, x)][p.pick([0, 1]) :]][-1]


def clamp_at_zero(p, x):
    low, high = (hex(bits_of(bound, x.element)) for bound in sorted([p.pick([0.0, -0.0]), p.pick([-1, 1, 2])]))
    return p.op("clamp", [x], props=f"max_val = {high} : {x.element}, min_val = {low} : {x.element}")


@motif(weight=4)
def signs_of_zeros(p, x):
    """Steps that may change the sign of a zero, among others that make, pass on, hide or show it."""
    x = x if x.is_float else source(p, x.shape, "f32")
    for _ in range(p.pick(range(1, 6))):
        changes = [zero_term, zero_term, bound_by_zero, clamp_at_zero]
        x = p.pick([*changes, ops.unary, ops.unary, ops.binary, ops.reduce, ops.select, ops.pad])(p, x)


@motif()
def on_splats(p, x):
    x = arithmetic_on(p, x)
    left, right = (p.constant(x.shape, x.element, p.number(x.element, wild=x.is_float) or 1) for _ in range(2))
    if p.chance(0.3):
        p.elementwise(p.pick(["equal", "greater", "greater_equal"]), [left, right], element="i1")
    elif p.chance(0.3) and x.is_float and not p.tame:
        p.op("reciprocal", [p.constant(x.shape, x.element, p.pick([[2], range(1, x.count + 1)]))])
    else:
        ops.binary(p, left, p.pick(["add", "sub", "mul"] + ["intdiv"] * (not x.is_float)), right)


@motif()
def on_a_constant(p, x):
    p.pick([ops.transpose, ops.reshape, ops.window, ops.reduce, ops.cast])(p, p.constant(x.shape, x.element))


@motif()
def repeated_work(p, x):
    numbers = [p.number(x.element, wild=False) for _ in range(x.count)]
    for _ in range(2):
        ops.binary(p, x, other=p.constant(x.shape, x.element, numbers))
        p.op("identity", [p.op("reverse", [x], props="axis = 0 : i32")])


@motif()
def equal_data_in_two_shapes(p, x):
    numbers = [p.number(x.element, wild=False) for _ in range(6)]
    for shape in ([2, 3], [6], [3, 2]):
        ops.binary(p, p.argument(shape, x.element), other=p.constant(shape, x.element, numbers))


@motif()
def scales_and_shifts(p, x, per_channel=False):
    x = arithmetic_on(p, x)
    for _ in range(p.pick(range(1, 5))):
        shape = [1 if p.chance(0.95 if per_channel else 0.5) else size for size in x.shape[:-1]]
        constant = p.constant([*shape, p.pick([1, x.shape[-1], x.shape[-1]])], x.element)
        x = ops.binary(p, x, p.pick(["add", "sub", "mul"]), constant)
        if p.chance(0.1) and len(x.shape) > 1 and None not in x.dims:
            x = ops.reshape(p, x, [*x.shape[-2::-1], x.shape[-1]])
    return x


@motif()
def arg_extreme(p, x):
    x, axis = x if x.element in ("i8", "f16", "f32") else ops.cast(p, x, "i8"), p.pick(x.axes)
    axis = x.shape.index(1) if 1 in x.shape and p.chance(0.5) else axis
    if len(x.shape) > 1:
        shape, dims = (sizes[:axis] + sizes[axis + 1 :] for sizes in (x.shape, x.dims))
        p.op("argmax", [x], shape, dims, "i32", f"axis = {axis} : i32, {ops.nan_mode(p, x)}")


def image(p, x, rank=4, pads_low=False):
    """`x` or a new tensor, with no `?` but in the batch, and perhaps padded."""
    if len(x.shape) != rank or x.element not in ("f32", "i8") or None in x.dims[1:] or x.count > ops.MAX_COUNT:
        x = p.argument([p.pick([1, 2, 3]) for _ in range(rank)], p.pick(["f32", "f32", "i8"]), static=True)
    if p.chance(0.7 if pads_low else 0.5):
        lowest = p.pick([-math.inf, -math.inf, -np.finfo("f4").max][2 * p.tame :]) if x.is_float else -128
        padding = [0, 0, *p.random.choices([0, 1], k=2 * rank - 4), 0, 0]
        x = ops.pad(p, x, padding, lowest if pads_low else p.pick([0, 0, -0.0 if x.is_float else 0, 1]))
        if pads_low and p.tame:  # arithmetic on it would overflow, so only the pool may use it
            p.pool.remove(x)
    return x


@motif(weight=4)
def convolution(p, x):
    name = p.pick(["conv2d", "conv2d", "depthwise_conv2d", "conv3d", "transpose_conv2d"])
    x = image(p, x, 5 if name == "conv3d" else 4)
    x = scales_and_shifts(p, x, per_channel=True) if x.is_float and p.chance(0.2) else x
    (batch, *sizes, depth), out, wide = x.shape, p.pick([1, 2, 3]), "f32" if x.is_float else "i32"
    kernel, padding = (
        [min(size, p.pick([1, 2])) for size in sizes],
        p.random.choices(p.pick([[0], [0, 1]]), k=2 * len(sizes)),
    )
    margins = [before + after for before, after in zip(padding[::2], padding[1::2])]
    ones, weights = array("i64", [1] * len(sizes)), [out, *kernel, depth]
    props = f"dilation = {ones}, pad = {array('i64', padding)}"
    sizes = [
        size + margin + (each - 1) * (-1) ** (name != "transpose_conv2d")
        for size, margin, each in zip(sizes, margins, kernel)
    ]
    if name == "depthwise_conv2d":
        weights, out = [*kernel, depth, out], depth * out
    elif name == "transpose_conv2d":
        props = f"out_pad = {array('i64', padding)}"
    operands = [
        x,
        p.constant(weights, x.element) if p.chance(0.6) else p.argument(weights, x.element, static=True),
        p.constant([p.pick([out, out, 1])], wide, wild=False),
    ]
    operands += [p.scalar(x.element, 0 if x.is_float else p.pick([0, 1])), p.scalar(x.element)]
    props = f"acc_type = {wide}, {props}, stride = {ones}"
    y = p.op(name, operands, [batch, *sizes, out], [x.dims[0], *sizes, out], wide, props)
    return scales_and_shifts(p, y, per_channel=True) if p.chance(0.6) else y


@motif()
def matmul(p, x):
    x, width = image(p, x, 3), p.pick([1, 2, 3])
    x = scales_and_shifts(p, x, per_channel=True) if x.is_float and p.chance(0.3) else x
    name = "matmul_t" if not p.portable and p.chance(0.2) else "matmul"
    weights = p.constant([x.shape[0], *[x.shape[2], width][:: 1 if name == "matmul" else -1]], x.element)
    operands = [x, weights, p.scalar(x.element), p.scalar(x.element)]
    y = p.op(name, operands, [*x.shape[:2], width], [*x.dims[:2], width], "f32" if x.is_float else "i32")
    scales_and_shifts(p, y, per_channel=True)


@motif(weight=3)
def pool(p, x):
    name = p.pick(["max_pool2d", "max_pool2d", "avg_pool2d"])
    x = image(p, x, pads_low=name == "max_pool2d" and p.chance(0.8))
    kernel = (
        [1, 1]
        if p.chance(0.3 if name == "max_pool2d" else 0.6) and not p.tame
        else [min(size, 2) for size in x.shape[1:3]]
    )
    sizes = [size - each + 1 for size, each in zip(x.shape[1:3], kernel)]
    operands, geometry = [x], {"kernel": kernel, "stride": [1, 1], "pad": [0] * 4}
    props = [ops.nan_mode(p, x)]
    if name == "avg_pool2d":
        operands += [p.scalar(x.element), p.scalar(x.element)]
        props = [f"acc_type = {'f32' if x.is_float else 'i32'}"]
    if p.chance(0.2) and not p.portable:
        name, operands = f"{name}_adaptive", [*operands, *map(p.shape, geometry.values())]
    else:
        props += [f"{key} = {array('i64', numbers)}" for key, numbers in geometry.items()]
    y = p.op(name, operands, [x.shape[0], *sizes, x.shape[3]], [x.dims[0], *sizes, x.shape[3]], props=", ".join(props))
    if y.is_float and p.chance(0.5):
        ops.unary(p, y, "abs")


@motif()
def resize_by_one(p, x):
    x = image(p, x)
    mode = p.pick(["NEAREST_NEIGHBOR", "BILINEAR" if x.is_float else "NEAREST_NEIGHBOR"])
    p.op("resize", [x, p.shape([1] * 4), p.shape([0, 0]), p.shape([0, 0])], props=f"mode = #tosa.resize_mode<{mode}>")


@motif()
def gather(p, x):
    x = image(p, x, 3)
    numbers = p.random.choices(range(x.shape[1]), k=2 * x.shape[0])
    indices = p.constant([x.shape[0], 2], "i32", [0, 1] * x.shape[0] if max(numbers) and p.chance(0.5) else numbers)
    rows = [] if p.portable or p.chance(0.5) else [p.scalar("i32", 1)]
    p.op("row_gather" if rows else "gather", [x, indices, *rows], [x.shape[0], 2, x.shape[2]])


@motif()
def computed_shape(p, x):
    """Flattens by a shape that ops work out."""
    if p.portable:
        return ops.reshape(p, x)

    def shape_op(name, *operands, length=1, props=""):
        result = p.value([length], [length], "shape")
        p.emit(f"tosa.{name}", operands, [result], props)
        return result

    size = p.shape([1])
    for axis in x.axes:
        size = shape_op("mul_shape", size, shape_op("dim", x, props=f"axis = {axis} : i32"))
    neutral = {"add": 0, "sub": 0, "max": 1, "min": 1 << 20, "div_ceil": 1, "div_floor": 1, "mod": 1 << 20}
    name = p.pick(list(neutral))
    size = shape_op(f"{name}_shape", size, p.shape([neutral[name]]))
    p.emit("tosa.assert_equal_shape", [size, p.shape([x.count])], [], "allow_broadcast = false")
    one = shape_op("exp2_shape", shape_op(p.pick(["log2_ceil_shape", "log2_floor_shape"]), p.shape([1])))
    three = shape_op("concat_shape", one, one, size, length=3)
    shape = shape_op("slice_shape", three, p.scalar("i32", 1), p.scalar("i32", 2), length=2)
    return p.op("reshape", [x, shape], [1, x.count], [None, None] if p.dynamic else None)


def same_type(p, x):
    """Work that keeps the type and needs no argument of the function."""
    y = p.pick([ops.unary, ops.reverse, ops.clamp])(p, x)
    return ops.binary(p, y, other=p.constant([1] * len(x.shape), x.element, wild=False)) if p.chance(0.5) else y


@motif()
def branch(p, x):
    condition = p.constant([], "i1") if p.chance(0.6) else p.argument([], "i1")
    regions = [p.region([x], lambda y: [same_type(p, y)]) for _ in range(2)]
    p.pool.append(p.value(*x[1:]))
    p.emit("tosa.cond_if", [condition, x], p.pool[-1:], regions=regions)
    p.unused[p.pool[-1]] = None


@motif()
def loop(p, x):
    limit, start = p.pick([0, 0, 2]), p.constant([], "i32", 0)

    def condition(count, _):
        return [p.op("greater", [p.constant([], "i32", limit), count], element="i1")]

    def body(count, y):
        return [p.op("add", [count, p.constant([], "i32", 1)]), same_type(p, y)]

    regions = [p.region([start, x], condition), p.region([start, x], body)]
    p.pool.append(p.value(*x[1:]))
    p.emit("tosa.while_loop", [start, x], [p.value(*start[1:]), p.pool[-1]], regions=regions)
    p.unused[p.pool[-1]] = None


@motif()
def weight_of_two_functions(p, x):
    if p.portable:
        return ops.unary(p, x)
    blob, first = f"blob{len(p.blobs)}", len(p.lines)
    p.blobs.append(f'{blob}: "0x08000000{p.random.randbytes(6).hex()}"')
    weight = p.value([2, 3], [2, 3], "i8")
    p.emit("tosa.const", [], [weight], f"values = dense_resource<{blob}> : {weight.type}")
    y = ops.transpose(p, weight, [1, 0])
    body = "\n".join([*p.lines[first:], f"return {y.name} : {y.type}"])
    p.functions.append(f"func.func @twin{len(p.functions)}() -> {y.type} {{\n{body}\n}}")


@motif()
def unused_function(p, x):
    if not p.portable:
        p.functions.append(f"func.func private @spare{len(p.functions)}() {{\n  return\n}}")
    ops.unary(p, x)


def floats(p, shape):
    return p.argument(shape, "f32", static=True)


def product(p, left, right):
    shape = [left.shape[0], left.shape[1], right.shape[2]]
    return p.op("matmul", [left, right, p.scalar("f32"), p.scalar("f32")], shape, shape)


@motif()
def rotary_embedding(p, x):
    x, axis = floats(p, [2, 3, p.pick([1, 2])]), p.pick([2, 2, 1])
    parts = [ops.unary(p, x, "negate"), x]
    x = ops.concat(p, parts[0], parts[:: p.pick([1, -1])], axis) if p.chance(0.8) else parts[0]
    x = ops.reshape(p, x, [2, x.count // 2]) if p.chance(0.3) else x
    shape = [1, *x.shape[1:-1], p.pick([x.shape[-1], x.shape[-1], 1])]
    table = p.constant(shape, "f32") if p.chance(0.7) else floats(p, shape)
    ops.binary(p, ops.binary(p, x, "mul", table), "add", table)


@motif()
def negated_term(p, x):
    x = floats(p, [2, 3])
    term = ops.unary(p, x, "negate")
    ops.binary(p, ops.binary(p, term, "mul") if p.chance(0.5) else term, "add")


@motif()
def expanded_mask(p, x):
    mask = p.argument([2, 1, 3], "i1", static=True)
    if p.chance(0.7):
        mask = p.elementwise("logical_and", [mask, p.constant([1, 4, 1], "i1", p.chance(0.9))])
    else:
        mask = ops.tile(p, mask, [1, 4, 1])
    sides = [p.constant([p.pick([1, 2]), p.pick([1, 4]), 1], "f32", number) for number in (0, -2)]
    bias = p.elementwise("select", [mask, *sides], element="f32")
    ops.binary(p, floats(p, [2, p.pick([4, 4, 1]), 3]), "add", bias)


@motif()
def grouped_queries(p, x):
    groups, is_transposed = p.pick([1, 2]), p.chance(0.5)
    shape, multiples = p.pick([([groups, 1, 3, 2], [1, 2, 1, 1])] * 4 + [([1, groups, 3, 2], [2, 1, 1, 1])])
    keys = ops.reshape(p, ops.tile(p, floats(p, shape), multiples), [1, 2 * groups, 3, 2])
    keys = ops.transpose(p, keys, [0, 1, 3, 2]) if is_transposed else keys
    keys = ops.binary(p, keys, "mul", p.constant([1] * 4, "f32", 2)) if p.chance(0.5) else keys
    keys = ops.reshape(p, keys, keys.shape[1:])
    product(p, floats(p, [2 * groups, 2, keys.shape[1]]), keys)


@motif()
def scale_before_several_matmuls(p, x):
    x = scales_and_shifts(p, floats(p, [1, 2, 3]), per_channel=True)
    outputs = [product(p, x, p.constant([1, x.shape[-1], 2], "f32", wild=False)) for _ in range(2)]
    query, key = (ops.binary(p, output, "add", p.constant([1, 1, 2], "f32", wild=False)) for output in outputs)
    scores = product(p, query, ops.transpose(p, key, [0, 2, 1]))
    ops.binary(p, scores, "mul", p.constant([1, 1, 1], "f32", 0.5))


@motif()
def stack_and_merge(p, x):
    axis, parts = p.pick(x.axes), [x, ops.unary(p, x)]
    stacked = [*x.shape[:axis], 1, *x.shape[axis:]]
    parts = [ops.reshape(p, part, stacked) for part in parts]
    y = ops.concat(p, parts[0], parts, axis + p.chance(0.2))
    ops.reshape(p, y, [size * (1 + (at == axis)) for at, size in enumerate(x.shape)] if p.chance(0.8) else None)


@motif()
def repeat_and_merge(p, x):
    axis = p.pick(x.axes)
    unit = axis + p.chance(0.3)  # after the axis, each element is repeated, which no single tile does
    y = ops.reshape(p, x, [*x.shape[:unit], 1, *x.shape[unit:]])
    y = ops.tile(p, y, [1 + (at == unit) for at in y.axes])
    ops.reshape(p, y, [size * (1 + (at == axis)) for at, size in enumerate(x.shape)] if p.chance(0.8) else None)


@motif()
def copies_side_by_side(p, x):
    y = ops.concat(p, x, [x] * p.pick([2, 3]))
    ops.binary(p, y, other=p.argument(y.shape, y.element) if p.chance(0.8) else None)
