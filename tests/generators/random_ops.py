"""One random valid op on a given tensor. Each function takes the program and the tensor, and gives the result."""

import math

import numpy as np
from random_program import DTYPES, FLOATS, array, bits_of

MAX_COUNT = 200  # larger tensors do not grow any more
CASTS = {  # the pairs of TOSA 1.0
    "i1": ["i8", "i16", "i32"],
    "i8": ["i1", "i16", "i32", "f16", "f32"],
    "i16": ["i1", "i8", "i32", "f16", "f32"],
    "i32": ["i1", "i8", "i16", "f16", "f32"],
    "f16": ["i8", "i16", "i32", "f32"],
    "f32": ["i8", "i16", "i32", "f16"],
}


def nan_mode(p, x):
    return f"nan_mode = #tosa.nan_mode<{p.pick(['PROPAGATE', 'IGNORE']) if x.is_float else 'PROPAGATE'}>"


def partner(p, x, element=None):
    """Something that broadcasts against `x`: a value so far, a constant, or a new argument, perhaps rearranged."""
    element = element or x.element
    fitting = [
        each
        for each in p.pool
        if each.element == element and each.axes == x.axes and all(a in (1, b) for a, b in zip(each.shape, x.shape))
    ]
    if fitting and p.chance(0.4):
        return p.pick(fitting)
    grows = x.count < MAX_COUNT / 4 and p.chance(0.1)
    shape = [1 if p.chance(0.3) else 2 if size == 1 and grows else size for size in x.shape]
    if p.chance(0.6):
        return p.constant(shape, element)
    if p.chance(0.5):
        perms = p.random.sample(x.axes, len(shape))
        return transpose(p, p.argument([shape[axis] for axis in np.argsort(perms)], element), perms)
    return p.argument(shape, element)


def transpose(p, x, perms=None):
    perms = p.random.sample(x.axes, len(x.shape)) if perms is None else perms
    shape, dims = ([sizes[axis] for axis in perms] for sizes in (x.shape, x.dims))
    return p.op("transpose", [x], shape, dims, props=f"perms = {array('i32', perms)}")


def reshape(p, x, shape=None):
    """Splits and joins neighbouring axes, or now and then deals the factors anew."""
    if shape is None:
        factors = [factor for size in x.shape for factor in _factors(size)] + [1] * p.pick([0, 0, 1])
        if p.chance(0.25):
            p.random.shuffle(factors)
        cuts = sorted(p.random.choices(range(len(factors) + 1), k=p.pick(range(5))))
        shape = [math.prod(factors[start:stop]) for start, stop in zip([0, *cuts], [*cuts, None])]
    dims = list(shape)
    if None in x.dims or (p.dynamic and p.chance(0.1)):
        dims[0 if p.chance(0.6) else p.pick(range(len(dims)))] = None
    return p.op("reshape", [x, p.shape(dim or -1 for dim in dims)], shape, dims)


def window(p, x, start=None, size=None):
    start = start or [p.pick(range(each)) if p.chance(0.3) else 0 for each in x.shape]
    room = [each - at for each, at in zip(x.shape, start)]
    size = size or [p.pick(range(each)) + 1 if p.chance(0.3) else each for each in room]
    written = [-1 if each == left and p.dynamic and p.chance(0.4) else each for each, left in zip(size, room)]
    dims = [None if dim is None and each < 0 else real for each, dim, real in zip(written, x.dims, size)]
    return p.op("slice", [x, p.shape(start), p.shape(written)], size, dims)


def pad(p, x, padding=None, value=None):
    padding = padding or [p.pick([0, 0, 0, 1, 2]) * (x.count < MAX_COUNT) for _ in 2 * x.shape]
    value = p.number(x.element, wild=True) if value is None else value
    shape = [size + sum(padding[2 * axis : 2 * axis + 2]) for axis, size in enumerate(x.shape)]
    return _resized(p, "pad", [x, p.shape(padding), p.scalar(x.element, value)], shape)


def tile(p, x, multiples=None):
    multiples = multiples or [p.pick([1, 1, 2]) if x.count < MAX_COUNT else 1 for _ in x.shape]
    return _resized(p, "tile", [x, p.shape(multiples)], [size * times for size, times in zip(x.shape, multiples)])


def concat(p, x, parts=None, axis=None):
    axis = p.pick(x.axes) if axis is None else axis
    if parts is None:
        others = [x, unary(p, x), p.constant(x.shape, x.element)] if x.count < MAX_COUNT else []
        parts = [x, *p.random.sample(others, p.pick([0, 1, 1, 2]) if others else 0)]
    shape = [sum(each.shape[at] for each in parts) if at == axis else parts[0].shape[at] for at in x.axes]
    dims = [None if any(each.dims[at] is None for each in parts) else shape[at] for at in x.axes]
    return p.op("concat", parts, shape, dims, props=f"axis = {axis} : i32")


def reverse(p, x):
    return p.op("reverse", [x], props=f"axis = {p.pick(x.axes)} : i32")


def reduce(p, x):
    names = ["all", "any"] if x.element == "i1" else ["max", "min"]
    name = p.pick(names + ["sum", "product"] * (x.element in ("f16", "f32")) + ["sum"] * (x.element == "i32"))
    axis = p.pick(x.axes)
    shape, dims = ([1 if at == axis else size for at, size in enumerate(sizes)] for sizes in (x.shape, x.dims))
    props = f"axis = {axis} : i32" + (f", {nan_mode(p, x)}" if name in ("max", "min") else "")
    return p.op(f"reduce_{name}", [x], shape, dims, props=props)


def unary(p, x, name=None):
    names = {"i1": ["logical_not"], "i32": ["abs", "bitwise_not", "clz", "negate"]}.get(x.element)
    if x.is_float:
        names = ["abs", "negate", "floor", "ceil"] + ["exp", "tanh", "sigmoid", "reciprocal", "rsqrt"] * (not p.tame)
    name = name or p.pick([*(names or ["bitwise_not", "negate"]), "identity"])
    if name in ("reciprocal", "rsqrt") and not p.shows_zeros:
        x = p.op("abs", [x])
    points = [p.scalar(x.element, p.pick([0, 0, 3]) if x.element == "i8" else 0) for _ in range(2 * (name == "negate"))]
    return p.op(name, [x, *points])


def binary(p, x, name=None, other=None):
    bitwise = ["bitwise_and", "bitwise_or", "bitwise_xor"]
    arithmetic = ["add", "sub", "mul", "maximum", "minimum"]
    names = {"i1": ["logical_and", "logical_or", "logical_xor"], "i8": bitwise, "i16": bitwise}
    name = name or p.pick(names.get(x.element, arithmetic + bitwise * (x.element == "i32")))
    operands = [x, other or (x if p.chance(0.1) else partner(p, x))]
    if other is None:
        p.random.shuffle(operands)
    props = nan_mode(p, x) if name in ("maximum", "minimum") else ""
    props = "round = true" if name == "arithmetic_right_shift" else props
    return p.elementwise(name, operands, [p.scalar("i8")] if name == "mul" else [], props=props)


def compare(p, x):
    x = x if x.is_float or x.element == "i32" else cast(p, x, "i32")
    other = x if p.chance(0.2) else partner(p, x)
    return p.elementwise(p.pick(["equal", "greater", "greater_equal"]), [x, other], element="i1")


def select(p, x):
    condition = partner(p, x, "i1")
    condition = unary(p, condition, "logical_not") if p.chance(0.3) else condition
    return p.elementwise("select", [condition, x, x if p.chance(0.2) else partner(p, x)], element=x.element)


def clamp(p, x):
    if x.element not in (*FLOATS, "i8", "i16"):
        return unary(p, x)
    limits = (-math.inf, math.inf) if x.is_float else (np.iinfo(DTYPES[x.element]).min, np.iinfo(DTYPES[x.element]).max)
    bounds = (
        limits if p.chance(0.2) else sorted(p.random.choices([*limits, -2, 0, -0.0 if x.is_float else 0, 1, 6], k=2))
    )
    if p.tame and bounds[0] == bounds[1]:  # a clamp to one infinity would make all that follows non-finite
        bounds = (0, 0)
    low, high = (f"{hex(bits_of(each, x.element)) if x.is_float else each} : {x.element}" for each in bounds)
    return p.op("clamp", [x], props=f"max_val = {high}, min_val = {low}, {nan_mode(p, x)}")


def cast(p, x, element=None):
    choices = CASTS[x.element] if p.portable else ["i1", "i8", "i32", "f32"] if p.tame else list(DTYPES)
    element = element or p.pick(choices)
    if x.is_float and element not in (*FLOATS, "i1"):  # NaN has no integer
        zero = p.constant([1] * len(x.shape), x.element, 0)
        x = p.elementwise("select", [p.elementwise("equal", [x, x], element="i1"), x, zero], element=x.element)
    return p.op("cast", [x], element=element)


def rescale(p, x):
    x = x if x.element in ("i8", "i16") else cast(p, x, "i8")
    per_channel = x.dims[-1] is not None and p.chance(0.5)
    channels, element = x.shape[-1] if per_channel else 1, p.pick(["i8", "i16", "i32"])
    multiplier = p.constant([channels], "i32", [p.random.randrange(1 << 30, 1 << 31) for _ in range(channels)])
    shift = p.constant([channels], "i8", [p.pick(range(28, 34)) for _ in range(channels)])
    points = [p.scalar(each, 5 * (each == "i8")) for each in (x.element, element)]
    props = f"input_unsigned = false, output_unsigned = false, per_channel = {str(per_channel).lower()}"
    props += ", rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = true"
    return p.op("rescale", [x, multiplier, shift, *points], element=element, props=props)


def table(p, x):
    x = x if x.element == "i8" else cast(p, x, "i8")
    return p.op("table", [x, p.constant([256], "i8")])


def _resized(p, name, operands, shape):
    return p.op(name, operands, shape, [dim and size for dim, size in zip(operands[0].dims, shape)])


def _factors(size):
    factor = next((each for each in range(2, size) if size % each == 0), None)
    return [factor, *_factors(size // factor)] if factor else [size]


ELEMENTWISE = [unary, unary, binary, binary, binary, compare, select, clamp, cast, rescale, table]
KEEP_THE_RANK = [*ELEMENTWISE, window, pad, tile, concat, reverse, reduce]
