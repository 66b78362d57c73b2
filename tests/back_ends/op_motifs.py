"""Random programs for real back ends: every TOSA op with random attributes and types, among the motifs of the rules.

Floats are small multiples of a half, so sums and products are exact in any order. A value that has been rounded is
returned and feeds nothing else, since a floor or a comparison could make its last digit into a large difference.
"""

import math
import sys
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "generators"))

import ml_dtypes
import numpy as np
import random_motifs
import random_ops as ops
from random_program import DTYPES, Program, array

FLOATS = ["f32", "f32", "f32", "f16", "bf16"]
INTEGERS = ["i8", "i16", "i32"]
DATA = [*FLOATS, *INTEGERS, "i8", "i32", "i1", "i64", "f64"]
FP8 = ["f8E4M3FN", "f8E5M2"]
STORED = {"ui8": "u1", "ui16": "u2", "f8E4M3FN": ml_dtypes.float8_e4m3fn, "f8E5M2": ml_dtypes.float8_e5m2}
PRODUCTS = [  # input, weight, accumulator, result
    *[("f32", "f32", "f32", "f32"), ("i8", "i8", "i32", "i32")] * 4,
    ("f16", "f16", "f32", "f16"), ("f16", "f16", "f16", "f16"), ("bf16", "bf16", "f32", "bf16"),
    ("i8", "i4", "i32", "i32"), ("i16", "i8", "i48", "i48"), ("i16", "i8", "i48", "i32"),
    ("i32", "i32", "i32", "i32"), ("f8E4M3FN", "f8E4M3FN", "f16", "f16"),
]  # fmt: skip
MATMULS = [  # operands, result
    *[("f32", "f32"), ("i8", "i32")] * 4,
    ("f16", "f16"), ("f16", "f32"), ("bf16", "f32"), ("bf16", "bf16"), ("i16", "i48"), ("i8", "i8"), ("i8", "i16"),
    ("i16", "i16"), ("i16", "i32"), ("i32", "i32"), ("f8E5M2", "f16"), ("f8E4M3FN", "f32"),
]  # fmt: skip
MOTIFS = []
motif = partial(random_motifs.motif, motifs=MOTIFS)


class BackEndProgram(Program):
    """It knows the types that no signature has, and the numbers that an argument has to hold, such as indices."""

    def __init__(self, seed, dynamic):
        super().__init__(seed, tame=True)
        self.dynamic = dynamic and self.chance(0.45)
        self.given, self.rounded, self.declarations = {}, [], []

    def constant(self, shape, element, numbers=None, wild=True):
        if element in DTYPES:
            return super().constant(shape, element, numbers, wild)
        result = self.value(shape, shape, element)
        choices = (
            [-1.0, -0.5, 0.0, 1.0, 2.0] if element in FP8 else [0, 1, 130, 255] if "u" in element else range(-8, 8)
        )
        numbers = self.random.choices(choices, k=result.count) if numbers is None else numbers
        data = np.resize(np.array(numbers, float if element in FP8 else int), shape)
        text = f"dense<{data.tolist()}>"
        if element in STORED and self.chance(0.4):
            text = self.resource(data.astype(STORED[element]))
        self.emit("tosa.const", [], [result], f"values = {text} : {result.type}")
        return result

    def op(self, name, operands, shape=None, dims=None, element=None, props=""):
        """Now and then the type says more than the operands tell."""
        if name not in ("reshape", "slice") and self.chance(0.03):
            shape = dims = operands[0].shape if shape is None else shape
        return super().op(name, operands, shape, dims, element, props)

    def resource(self, data):
        self.blobs.append(f'blob{len(self.blobs)}: "0x08000000{data.tobytes().hex()}"')
        return f"dense_resource<blob{len(self.blobs) - 1}>"

    def fresh(self, shape, element, loose=()):
        """A new input. In a dynamic program its batch is mostly `?`, and so at times are its `loose` axes."""
        if element in FP8:
            return self.op("cast", [self.fresh(shape, "f32", loose)], element=element)
        open_axes = [0] * self.chance(0.7) + [axis for axis in loose if self.chance(0.3)]
        dims = [None if self.dynamic and axis in open_axes else size for axis, size in enumerate(shape)]
        self.arguments.append(self.value(shape, dims, element))
        return self.arguments[-1]

    def parameter(self, shape, element, numbers=None, varies=0.15):
        """Mostly a constant, and else an argument."""
        if element not in DTYPES or not self.chance(varies):
            return self.constant(shape, element, numbers, wild=False)
        argument = self.argument(shape, element, static=shape == [1] or self.chance(0.8))
        if numbers is not None:
            self.given[argument] = np.resize(numbers, shape)
        return argument

    def zero_point(self, element):
        return self.parameter([1], element, self.pick([0, 0, 3, -128]) * (element == "i8"), varies=0.03)

    def end(self, x, is_rounded=False):
        """Brings a value to a type that a signature can have. A rounded one is kept from later ops."""
        if x.element == "i48":
            return rescaled(self, x, "i32", scale32=False, shifts=[14, 16])
        x = self.op("cast", [x], element="f32") if x.element in FP8 else x
        if is_rounded:
            self.pool.remove(x)
            self.rounded.append(x)
        return x

    def finish(self):
        self.pool += self.rounded
        return "\n".join([*self.declarations, super().finish()])

    def numbers(self, wide):
        """For each argument. `wide` integers of 8 and 16 bits take their whole range."""

        def draw(x):
            if x.element in ("ui8", "ui16") or (wide and x.element in ("i8", "i16")):
                limits = np.iinfo({**DTYPES, **STORED}[x.element])
                return self.pick([limits.min, limits.max, *[self.random.randint(limits.min, limits.max)] * 4])
            return self.number(x.element, wild=False)

        drawn = {x: np.reshape([draw(x) for _ in range(x.count)], x.shape) for x in self.arguments}
        return list({**drawn, **self.given}.values())


def generate(seed, dynamic=True):
    """The program, and its text. Each motif of this file comes first in turn."""
    p = BackEndProgram(seed, dynamic)
    steps = [p.pick(p.pick([MOTIFS, random_motifs.MOTIFS])) for _ in range(p.pick([0, 1, 1, 2]))]
    for step in [MOTIFS[seed % len(MOTIFS)], *steps][:: p.pick([1, -1])]:
        usable = [x for x in p.pool[-3:] if x.element in DTYPES and x.shape and x.count <= ops.MAX_COUNT]
        step(p, p.pick(usable) if usable and p.chance(0.7) else source(p, DATA))
    return p, p.finish()


def source(p, elements):
    return p.argument([p.pick([1, 2, 2, 3, 4, 5]) for _ in range(p.pick([1, 2, 2, 3, 3, 4]))], p.pick(elements))


def of_type(p, x, elements):
    return x if x.element in elements else source(p, elements)


def following(x, axis, size):
    """The declared size of a result's axis: `?` if that of `x` is."""
    return x.dims[axis] and size


MOTIFS += [ops.window, ops.pad, ops.tile, ops.concat, ops.reverse, ops.transpose, ops.reshape, ops.reduce] * 2
MOTIFS += [ops.unary, ops.binary, ops.binary, ops.compare, ops.select, ops.clamp, random_motifs.computed_shape]
MOTIFS += [random_motifs.branch, random_motifs.loop, random_motifs.grouped_queries]


@motif(weight=2)
def function_of_floats(p, x):
    x = of_type(p, x, FLOATS)
    name = p.pick(["exp", "log", "sin", "cos", "erf", "tanh", "sigmoid", "reciprocal", "rsqrt", "pow"])
    if name in ("log", "reciprocal", "rsqrt", "pow"):
        x = ops.binary(p, p.op("abs", [x]), "add", p.constant([1] * len(x.shape), x.element, 0.5))
    p.end(p.elementwise(name, [x, ops.partner(p, x)]) if name == "pow" else p.op(name, [x]), is_rounded=True)


@motif(weight=2)
def softmax(p, x):
    x = p.fresh([p.pick([1, 4]), p.pick([3, 17]), p.pick([5, 17])], p.pick(["f32", "f16", "bf16"]), loose=[1, 2])
    known = len(p.pool)

    def reduced(name, y):
        return p.op(name, [y], [*y.shape[:2], 1], [*y.dims[:2], 1], props="axis = 2 : i32")

    powers = p.op("exp", [ops.binary(p, x, "sub", reduced("reduce_max", x))])
    y = ops.binary(p, powers, "mul", p.op("reciprocal", [reduced("reduce_sum", powers)]))
    p.pool[known:] = [y]
    p.end(y, is_rounded=True)


@motif(weight=2)
def integer_arithmetic(p, x):
    x = of_type(p, x, [*INTEGERS, "i64"])
    name = p.pick(["logical_left_shift", "logical_right_shift", "arithmetic_right_shift", "intdiv", "mul", "mul"])
    x = source(p, ["i32", "i64"]) if name == "intdiv" and x.element in ("i8", "i16") else x
    numbers = p.random.choices([-3, 1, 2, 7] if name in ("intdiv", "mul") else [0, 1, 2, 7], k=x.count)
    other = p.parameter(x.shape, x.element, numbers, varies=0.5)
    if name == "mul":
        shift = p.parameter([1], "i8", p.pick([0, 1, 3]) * (x.element == "i32"))
        return p.elementwise(name, [x, other], [shift], "i64" if x.element == "i64" else "i32")
    props = f"round = {p.pick(['true', 'false'])}" if name == "arithmetic_right_shift" else ""
    return p.elementwise(name, [x, other], props=props)


@motif(weight=4)
def conversion(p, x):
    element = p.pick([*DATA, *FP8])
    if p.chance(0.15):
        x = p.pick([p.argument, p.constant])(x.shape, p.pick(["ui8", "ui16"]))
    y = p.op("cast", [x], element=element)
    return p.op("cast", [y], element=p.pick(FLOATS)) if element in FP8 else y


def rescaled(p, x, element, scale32, shifts, unsigned=(False, False)):
    per_channel = x.dims[-1] is not None and p.chance(0.5)
    count, bits = x.shape[-1] if per_channel else 1, 30 if scale32 else 14
    multipliers = [p.random.randrange(1 << bits, 2 << bits) for _ in range(count)]
    operands = [x, p.parameter([count], "i32" if scale32 else "i16", multipliers, varies=0.05)]
    operands.append(p.parameter([count], "i8", p.random.choices(shifts, k=count), varies=0.05))
    operands += [p.zero_point(side.removeprefix("u")) for side in (x.element, element)]
    mode = p.pick(["SINGLE_ROUND", "SINGLE_ROUND", "DOUBLE_ROUND" if scale32 else "SINGLE_ROUND"])
    flags = {"input_unsigned": unsigned[0], "output_unsigned": unsigned[1], "per_channel": per_channel}
    props = ", ".join(f"{name} = {str(flag).lower()}" for name, flag in {**flags, "scale32": scale32}.items())
    return p.op("rescale", operands, element=element, props=f"{props}, rounding_mode = #tosa.rounding_mode<{mode}>")


@motif(weight=4)
def rescale(p, x):
    x, element, scale32 = of_type(p, x, INTEGERS), p.pick(INTEGERS), p.chance(0.7)
    is_narrow = "i32" not in (x.element, element)
    unsigned = p.pick([(False, False), (True, False), (False, True)]) if is_narrow else (False, False)
    x = p.argument(x.shape, f"u{x.element}") if unsigned[0] and p.chance(0.5) else x
    rescaled(p, x, element, scale32, range(29, 35) if scale32 else range(13, 18), unsigned)


@motif()
def apply_scale(p, x):
    x = of_type(p, x, ["i32"])
    x = p.argument(x.shape, "i32", static=True) if None in x.dims else x
    operands = [x, p.parameter(x.shape, "i32", 1500000000), p.parameter(x.shape, "i8", p.pick([29, 32]))]
    p.op("apply_scale", operands, props=f"rounding_mode = #tosa.rounding_mode<{p.pick(['SINGLE', 'DOUBLE'])}_ROUND>")


@motif(weight=2)
def table(p, x):
    x = of_type(p, x, ["i8", "i16"])
    length, top = (256, 127) if x.element == "i8" else (513, 9000)
    entries = p.parameter([length], x.element, [p.random.randint(-top, top) for _ in range(length)])
    y = p.op("table", [x, entries], element="i8" if x.element == "i8" else "i32")
    ops.binary(p, y, "bitwise_xor", p.fresh(y.shape, y.element))


@motif(weight=2)
def arg_extreme(p, x):
    x = of_type(p, x, [*FLOATS, *INTEGERS])
    axis = p.pick(x.axes)
    shape, dims = (sizes[:axis] + sizes[axis + 1 :] for sizes in (x.shape, x.dims))
    props = f"axis = {axis} : i32, {ops.nan_mode(p, x)}"
    p.op(p.pick(["argmax", "argmax", "argmin"]), [x], shape, dims, p.pick(["i32", "i32", "i64"]), props)


def geometry(p, rank, is_pool=False):
    """The sizes of an input, of a result and of a kernel, with the attributes of a window that fits them exactly."""
    sizes, results, kernel, named = [], [], [], {"pad": [], "stride": [], "dilation": []}
    is_unit = p.chance(0.2)
    while len(sizes) < rank:
        window, stride = 1 if is_unit else p.pick([1, 2, 3]), p.pick([1, 1, 1, 2] if is_unit else [1, 1, 2, 3])
        dilation, count = 1 if is_pool else p.pick([1, 1, 2]), p.pick([1, 2, 3, 4][: 6 - rank])
        pad = [p.pick([0, 0, 1, 2]) % (window if is_pool else 3) for _ in range(2)]
        size = (count - 1) * stride + (window - 1) * dilation + 1 - sum(pad)
        if size > 0:
            sizes, results, kernel = [*sizes, size], [*results, count], [*kernel, window]
            named = {name: named[name] + more for name, more in zip(named, [pad, [stride], [dilation]])}
    return sizes, results, kernel, named


def listed(named):
    return ", ".join(f"{name} = {array('i64', numbers)}" for name, numbers in named.items())


def convolved(p, name, sizes, results, kernel, named):
    element, weight, accumulator, wide = p.pick(PRODUCTS)
    batch, depth, out = p.pick([1, 2, 3]), p.pick([1, 2, 3, 8]), p.pick([1, 2, 3])
    x = p.fresh([batch, *sizes, depth], element, loose=range(1, len(sizes) + 1))
    shape, out = ([*kernel, depth, out], depth * out) if name == "depthwise_conv2d" else ([out, *kernel, depth], out)
    operands = [x, p.parameter(shape, weight), p.parameter([p.pick([out, out, 1])], wide)]
    operands += [p.zero_point(element), p.zero_point(weight)]
    dims = [following(x, axis, size) for axis, size in enumerate([batch, *results, out])]
    p.end(p.op(name, operands, [batch, *results, out], dims, wide, f"acc_type = {accumulator}, {listed(named)}"))


@motif(weight=9)
def convolution(p, x):
    name = p.pick(["conv2d", "conv2d", "depthwise_conv2d", "depthwise_conv2d", "conv3d"])
    convolved(p, name, *geometry(p, 3 if name == "conv3d" else 2))


@motif(weight=4)
def transposed_convolution(p, x):
    kernel, stride, sizes = ([p.pick([1, 2, 2, 3]) for _ in range(2)] for _ in range(3))
    stride = [1, 1] if p.chance(0.25) else stride
    full = [(size - 1) * step + window for size, step, window in zip(sizes, stride, kernel)]
    pad = [max(p.pick([0, 0, -1, -1, -2, 1, 2]), 1 - window) for window in kernel for _ in range(2)]
    results = [size + before + after for size, before, after in zip(full, pad[::2], pad[1::2])]
    pad, results = (pad, results) if min(results) > 0 else ([0] * 4, full)
    convolved(p, "transpose_conv2d", sizes, results, kernel, {"out_pad": pad, "stride": stride})


@motif(weight=5)
def pool(p, x):
    name = p.pick(["max_pool2d", "avg_pool2d"])
    element = p.pick([*FLOATS, "i8", "i8", "i16", p.pick(["i32", "i64", *FP8] if name == "max_pool2d" else FP8)])
    sizes, results, kernel, named = geometry(p, 2, is_pool=True)
    x = p.fresh([p.pick([1, 2]), *sizes, p.pick([1, 3])], element, loose=[1, 2, 3])
    named = {"kernel": kernel, "stride": named["stride"], "pad": named["pad"]}
    operands, props = [x], [ops.nan_mode(p, x)]
    if name == "avg_pool2d":
        operands += [p.zero_point(element), p.zero_point(element)]
        props = [f"acc_type = {'i32' if element in INTEGERS else 'f16' if element in FP8 else 'f32'}"]
    if p.chance(0.15):
        name, operands = f"{name}_adaptive", [*operands, *map(p.shape, named.values())]
    else:
        props.append(listed(named))
    shape = [x.shape[0], *results, x.shape[3]]
    y = p.op(name, operands, shape, [following(x, *each) for each in enumerate(shape)], props=", ".join(props))
    p.end(y, is_rounded="avg" in name and element not in INTEGERS)


@motif(weight=4)
def resize(p, x):
    element, mode = p.pick([*FLOATS, "i8", "i8", "i16"]), p.pick(["NEAREST_NEIGHBOR", "BILINEAR"])
    sizes, results, scale, offset, border = [], [], [], [], []
    while len(sizes) < 2:
        size, up, down = p.pick([1, 2, 3, 4]), p.pick([1, 2, 2, 3, 4, 8]), p.pick([1, 1, 2, 3])
        start, end = p.random.randrange(-up, up), p.random.randrange(-up, up)
        span = (size - 1) * up - start + end
        if 0 <= span < 9 * down and span % down == 0:
            sizes, results = [*sizes, size], [*results, span // down + 1]
            scale, offset, border = [*scale, up, down], [*offset, start], [*border, end]
    x = p.fresh([p.pick([1, 2]), *sizes, p.pick([1, 2])], element, loose=[1, 2, 3])
    wide = {"i8": "i32", "i16": "i48"}.get(element, element) if mode == "BILINEAR" else element
    shape, operands = [x.shape[0], *results, x.shape[3]], [x, *map(p.shape, (scale, offset, border))]
    dims = [following(x, *each) for each in enumerate(shape)]
    y = p.op("resize", operands, shape, dims, wide, f"mode = #tosa.resize_mode<{mode}>")
    p.end(y, is_rounded=mode == "BILINEAR" and x.is_float)


@motif(weight=5)
def matmul(p, x):
    (element, wide), name = p.pick(MATMULS), p.pick(["matmul"] * 5 + ["matmul_t"])
    batch = p.pick([[1], [1], [2], [3], [2], [], [2, 2]])
    rows, depth, width = (p.pick([1, 2, 3, 5, 17]) for _ in range(3))
    a = p.fresh([*batch, rows, depth], element, loose=range(1, len(batch) + 2))
    shape = [*[1 if p.chance(0.1) else size for size in batch], *[depth, width][:: 1 if name == "matmul" else -1]]
    b = p.constant(shape, element) if p.chance(0.5) else p.fresh(shape, element, loose=range(1, len(shape)))
    dims = [*a.dims[:-1], b.dims[-1 if name == "matmul" else -2]]
    p.end(p.op(name, [a, b, p.zero_point(element), p.zero_point(element)], [*batch, rows, width], dims, wide))


@motif(weight=3)
def matmul_of_computed(p, x):
    """As in attention, with sizes around those of a compiler's tiles."""
    element, wide = p.pick([("f32", "f32")] * 4 + [("bf16", "f32"), ("f16", "f32"), *[("i8", "i32")] * 2])
    batch, depth = p.pick([2, 3, 4, 9]), p.pick([4, 16, 33])
    sizes = [p.pick([1, 3, 6, 7, 12, 15, 16, 23, 31]) for _ in range(2)]

    def computed(rows):
        y = p.fresh([batch, rows, depth], element, loose=[1])
        other = p.parameter(p.pick([[1, 1, depth], [1, 1, depth], [batch, rows, 1]]), element, varies=0.5)
        return ops.binary(p, y, "add" if y.is_float else "bitwise_xor", other) if p.chance(0.8) else y

    a, b = computed(sizes[0]), ops.transpose(p, computed(sizes[1]), [0, 2, 1])
    operands = [a, b, p.zero_point(element), p.zero_point(element)]
    p.op("matmul", operands, [batch, *sizes], [*a.dims[:2], b.dims[2]], wide)


@motif(weight=2)
def convolution_of_larger_image(p, x):
    results, window, stride = [p.pick([4, 6, 8, 12, 16]) for _ in range(2)], p.pick([1, 3, 3]), p.pick([1, 1, 2])
    named = {"pad": [window // 2] * 4, "stride": [stride] * 2, "dilation": [1, 1]}
    convolved(p, "conv2d", [(size - 1) * stride + 1 for size in results], results, [window] * 2, named)


@motif()
def conditions_with_axes(p, x):
    shape = p.pick([[1], [1, 1]])
    start, results = p.constant(shape, "i32", 0), [p.value(*x[1:]) for _ in range(2)]

    def condition(count, _):
        return [p.op("greater", [p.constant(shape, "i32", 2), count], element="i1")]

    def body(count, y):
        return [p.op("add", [count, p.constant(shape, "i32", 1)]), ops.reverse(p, y)]

    regions = [p.region([start, x], step) for step in (condition, body)]
    p.emit("tosa.while_loop", [start, x], [p.value(*start[1:]), results[0]], regions=regions)
    regions = [p.region([x], lambda y: [ops.unary(p, y)]) for _ in range(2)]
    p.emit("tosa.cond_if", [p.argument(shape, "i1", static=True), results[0]], results[1:], regions=regions)
    p.pool.append(results[1])
    p.unused[results[1]] = None


@motif()
def expansion(p, x):
    x = p.fresh([2, 1, 3], p.pick(DATA), loose=[2, 2, 2])
    ops.tile(p, x, [p.pick([1, 1, 2]), p.pick([2, 5]), p.pick([1, 1, 3])])


@motif()
def fine_resize(p, x):
    x, steps = p.fresh([1, 1, 2, 1], p.pick(["bf16", "f16"])), p.pick([255, 1001, 2047])
    operands, shape = [x, p.shape([1, 1, steps, 1]), p.shape([0, 0]), p.shape([0, 0])], [1, 1, steps + 1, 1]
    p.op("resize", operands, shape, [x.dims[0], *shape[1:]], props="mode = #tosa.resize_mode<NEAREST_NEIGHBOR>")


@motif()
def padded_twice(p, x):
    x = ops.pad(p, ops.unary(p, p.fresh([1, 3, 2, 2], p.pick(["f32", "i8"]), loose=[1, 2])), [0, 0, 1, 2, 0, 1, 0, 0])
    window = listed({"kernel": [2, 2], "stride": [1, 1], "pad": [1, 0, 0, 1]})
    return ops.pad(p, x) if p.chance(0.5) else p.op("max_pool2d", [x], props=window)


@motif(weight=5)
def gather_or_scatter(p, x):
    name, element = p.pick(["gather", "gather", "scatter", "scatter", "row_gather"]), p.pick(DATA)
    batch, rows, depth, width = p.pick([1, 1, 2]), p.pick([3, 5]), p.pick([1, 2, 4]), p.pick([1, 2])
    shape = [batch, rows, depth]
    values = p.fresh(shape, element, loose=[1, 2]) if p.chance(0.7) else p.constant(shape, element)
    numbers = [p.random.sample(range(rows - (name == "row_gather")), width) for _ in range(batch)]
    indices = p.parameter([batch, width], p.pick(["i32", "i32", "i32", "i64"]), numbers, varies=0.7)
    if name == "scatter":
        return p.op(name, [values, indices, p.fresh([batch, width, depth], element, loose=[1, 2])])
    count = p.pick([1, 2]) if name == "row_gather" else 1
    operands = [values, indices, *([p.scalar("i32", count)] if name == "row_gather" else [])]
    dims = [values.dims[0], following(indices, 1, width * count), values.dims[2]]
    return p.op(name, operands, [batch, width * count, depth], dims)


@motif()
def fourier(p, x):
    x = p.fresh([p.pick([1, 2]), p.pick([1, 2, 4]), p.pick([1, 2, 8])], "f32", loose=[1, 2])
    if p.chance(0.5):
        name, operands, shape, props = "rfft2d", [x], [*x.shape[:2], x.shape[2] // 2 + 1], ""
    else:
        p.arguments.append(p.value(*x[1:]))
        name, operands, shape, props = "fft2d", [x, p.arguments[-1]], x.shape, f"inverse = {p.pick(['true', 'false'])}"
    parts = [p.value(shape, [following(x, *each) for each in enumerate(shape)], "f32") for _ in range(2)]
    p.emit(f"tosa.{name}", operands, parts, props)
    p.rounded += parts
    p.unused.update(dict.fromkeys(parts))


@motif(weight=3)
def variable(p, x):
    """State that is read before and after a write, or never read, or never used."""
    x = p.argument(x.shape, p.pick(["f32", "f32", "f16", "i8", "i8", "i32", "i1", "bf16"]), static=True)
    name, start = f"state{len(p.declarations)}", "dense<true>"
    if x.element != "i1":
        data = np.reshape([p.number(x.element, wild=False) for _ in range(x.count)], x.shape)
        data = data.astype(ml_dtypes.bfloat16 if x.element == "bf16" else DTYPES[x.element])
        start = p.resource(data) if p.chance(0.5) else f'dense<"0x{data.tobytes().hex()}">'
    p.declarations.append(f"tosa.variable @{name} = {start} : {x.type}")
    for step in p.pick(["rw", "rw", "rwr", "wr", "r", "w", ""]):
        if step == "w":
            p.emit("tosa.variable_write", [x], [], f'name = "{name}"')
        else:
            held = p.value(*x[1:])
            p.emit("tosa.variable_read", [], [held], f'name = "{name}"')
            new = ops.binary(p, held, other=x)
            x = x if None in new.dims else new
    ops.unary(p, x)


@motif(weight=2)
def reshape_by_own_sizes(p, x):
    """Merges neighbouring axes, with sizes that `tosa.dim` reads."""

    def shape_op(name, *operands, length=1, props=""):
        result = p.value([length], [length], "shape")
        p.emit(f"tosa.{name}", operands, [result], props)
        return result

    cuts = [0, *[axis for axis in x.axes[1:] if p.chance(0.6)], len(x.shape)]
    groups, sizes = [range(*pair) for pair in zip(cuts, cuts[1:])], []  # noqa: RUF007
    for group in groups:
        sizes.append(p.shape([1]))
        for axis in group:
            sizes[-1] = shape_op("mul_shape", sizes[-1], shape_op("dim", x, props=f"axis = {axis} : i32"))
    shape = [math.prod(x.shape[axis] for axis in group) for group in groups]
    dims = [size if all(x.dims[axis] for axis in group) else None for size, group in zip(shape, groups)]
    p.op("reshape", [x, shape_op("concat_shape", *sizes, length=len(sizes))], shape, dims)


@motif(weight=2)
def stored_operand(p, x):
    """A resource of any type, on either side of the sizes at which a compiler inlines data."""
    element, count = p.pick(DATA), p.pick([1, 2, 8, 64, 128, 129, 257, 1100, 2049])
    data = np.array([p.number(element, wild=False) for _ in range(count)])
    stored = p.value([count], [count], element)
    resource = p.resource(data.astype(ml_dtypes.bfloat16 if element == "bf16" else DTYPES[element]))
    p.emit("tosa.const", [], [stored], f"values = {resource} : {stored.type}")
    x = p.argument([count], "f32" if element == "i1" else element)
    if element == "i1":
        return p.elementwise("select", [stored, x, p.constant([1], "f32")], element="f32")
    return ops.binary(p, x, other=stored)
