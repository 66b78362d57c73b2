"""Random quantized graphs of the kinds that the Ethos-U rewrites are for. It uses nothing of tosa_fold."""

import math

import numpy as np
from random_program import Program, array

ONE = 1 << 30
MOTIFS = []


def motif(function):
    MOTIFS.append(function)
    return function


class Network(Program):
    """A program on 8-bit or 16-bit activations."""

    def __init__(self, seed):
        super().__init__(seed, portable=True)
        self.rng = np.random.default_rng(seed)
        self.element = self.pick(["i8", "i8", "i16"])
        self.batch = self.pick([1, 1, 2, 3])

    def between(self, low, high):
        return self.random.randint(low, high)

    def numbers(self, shape, element):
        limit = 1 << int(element[1:]) - 1
        return np.maximum(self.rng.integers(-limit, limit, shape), -7 if element == "i4" else -limit)  # as TOSA has it

    def inputs(self):
        arrays = [self.numbers(x.shape, x.element).astype(f"int{x.element[1:]}") for x in self.arguments]
        return [each.view(f"u{each.itemsize}") for each in arrays]

    def input(self, *shape):
        return self.argument(shape, self.element)

    def data(self, numbers, element):
        numbers = np.atleast_1d(numbers)
        if element not in ("i4", "i48"):
            return self.constant(numbers.shape, element, numbers)
        result = self.value(numbers.shape, numbers.shape, element)
        self.emit("tosa.const", [], [result], f"values = dense<{numbers.tolist()}> : {result.type}")
        return result

    def zero_point(self):
        return self.pick([-128, 0, 127, self.between(-128, 127)]) if self.element == "i8" else 0

    def finish(self, results):
        self.pool, self.unused, self.chance = results, dict.fromkeys(results), lambda probability: True
        return super().finish()

    def reshape(self, x, *shape):
        shape = np.empty(x.shape, bool).reshape(shape).shape
        return self.op("reshape", [x, self.shape(shape)], shape)

    def transpose(self, x, *perms):
        return self.op("transpose", [x], [x.shape[axis] for axis in perms], props=f"perms = {array('i32', perms)}")

    def slice(self, x, axis, start, size):
        starts, sizes = [start * (each == axis) for each in x.axes], [*x.shape[:axis], size, *x.shape[axis + 1 :]]
        return self.op("slice", [x, self.shape(starts), self.shape(sizes)], sizes)

    def concat(self, parts, axis):
        shape = [*parts[0].shape[:axis], sum(part.shape[axis] for part in parts), *parts[0].shape[axis + 1 :]]
        return self.op("concat", parts, shape, props=f"axis = {axis} : i32")

    def pad(self, x, padding, fill):
        shape = [size + sum(pair) for size, pair in zip(x.shape, padding)]
        return self.op("pad", [x, self.shape(np.ravel(padding).tolist()), self.data(fill, x.element)], shape)

    def rescale(self, x, element, multiplier, shift, input_zp=0, output_zp=0, rounding=None):
        scale32 = x.element != "i48"
        rounding = rounding or self.pick(["SINGLE_ROUND", "DOUBLE_ROUND"][: 1 + scale32])
        flags = {"input_unsigned": 0, "output_unsigned": 0, "per_channel": np.size(shift) > 1, "scale32": scale32}
        props = ", ".join(f"{name} = {str(bool(flag)).lower()}" for name, flag in flags.items())
        operands = [self.data(multiplier, "i32" if scale32 else "i16"), self.data(shift, "i8")]
        operands += [self.data(input_zp, x.element), self.data(output_zp, element)]
        props += f", rounding_mode = #tosa.rounding_mode<{rounding}>"
        return self.op("rescale", [x, *operands], element=element, props=props)

    def narrowed(self, x, largest, per_channel=False):
        """A rescale down that spreads values of up to `largest` over the whole range."""
        count, top = x.shape[-1] if per_channel else 1, 14 if x.element == "i48" else 30
        shift = top + 1 + max(round(math.log2(largest)) - int(self.element[1:]) + 1, 0) + self.rng.integers(0, 2, count)
        multiplier = self.rng.integers(1 << top, 2 << top, count)
        return self.rescale(x, self.element, multiplier, shift, output_zp=self.zero_point() // 2)

    def widened(self, x, left_shift=0, multiplier=ONE):
        return self.rescale(x, "i32", multiplier, 30 - left_shift, self.zero_point())

    def clamp(self, x):
        low, high = sorted(self.numbers(2, x.element) // 4 + np.array([-3, 3]) * (1 << int(x.element[1:]) - 3))
        bounds = f"max_val = {high} : {x.element}, min_val = {low} : {x.element}"
        return self.op("clamp", [x], props=f"{bounds}, nan_mode = #tosa.nan_mode<PROPAGATE>")

    def table(self, x, order=np.array):
        return self.op("table", [x, self.data(order(self.numbers(256, "i8")), "i8")])

    def activated(self, x):
        x = self.clamp(x) if self.chance(0.3) else x
        return self.table(x) if x.element == "i8" and self.chance(0.3) else x

    def layer(self, kind, x, weights, shape, props, input_zp):
        accumulator, terms = "i32" if x.element == "i8" else "i48", math.prod(weights) // shape[3]
        weight_type = "i4" if x.element == "i8" and self.chance(0.05) else "i8"
        largest = math.sqrt(terms) * 2 ** (int(x.element[1:]) + int(weight_type[1:]) - 2)
        bias = self.rng.integers(-largest // 2, largest // 2, self.pick([shape[3]] * 4 + [1]))
        operands = [x, self.data(self.numbers(weights, weight_type), weight_type), self.data(bias, accumulator)]
        weight_zp = self.pick([0, 0, self.between(-128, 127)]) * (weight_type == "i8")
        operands += [self.data(self.zero_point() if input_zp is None else input_zp, x.element)]
        operands += [self.data(weight_zp, weight_type)]
        props = ", ".join(f"{name} = {array('i64', numbers)}" for name, numbers in props.items())
        sums = self.op(kind, operands, shape, element=accumulator, props=f"acc_type = {accumulator}, {props}")
        if accumulator == "i48" or self.chance(0.9):  # TOSA has no reshape of i48
            return self.activated(self.narrowed(sums, 2 * largest, per_channel=self.chance(0.7)))
        sums = self.reshape(sums, *self.pick([(-1, shape[3]), (shape[0], -1)]))
        return self.reshape(self.activated(self.narrowed(sums, 2 * largest, self.chance(0.5))), *shape)

    def conv(self, x, outputs=None, kernel=None, stride=(1, 1), dilation=(1, 1), input_zp=None, depthwise=False):
        """Pads at random, and cuts off or pads what the stride does not reach."""
        kernel, pad, size = kernel or (self.between(1, 3), self.between(1, 3)), [], []
        for axis, taps, step, gap in zip((1, 2), kernel, stride, dilation):
            span = (taps - 1) * gap + 1
            before, after = (self.pick([0, span // 2, self.between(0, span - 1)]) for _ in range(2))
            after = max(after, span - before - x.shape[axis])
            extra = (x.shape[axis] + before + after - span) % step
            if extra > after and x.shape[axis] > extra and self.chance(0.8):
                x, after = self.slice(x, axis, 0, x.shape[axis] - extra + after), 0
            elif extra:
                after += -extra if extra <= after else step - extra
            pad += [before, after]
            size.append((x.shape[axis] + before + after - span) // step + 1)
        depth, multiplier = x.shape[3], self.pick([1, 1, 2, 3])
        outputs = depth * multiplier if depthwise else outputs or self.between(1, 6)
        weights = (*kernel, depth, multiplier) if depthwise else (outputs, *kernel, depth)
        kind, props = (
            "depthwise_conv2d" if depthwise else "conv2d",
            {"dilation": dilation, "pad": pad, "stride": stride},
        )
        return self.layer(kind, x, weights, (x.shape[0], *size, outputs), props, input_zp)

    def image(self, largest=6, depth=None):
        return self.input(self.batch, self.between(1, largest), self.between(1, largest), depth or self.between(1, 5))

    def line(self, longest):
        """An image of one row or of one column, and a function that puts a number on that axis."""
        order = self.pick([1, -1])
        x = self.input(self.batch, *(1, self.between(2, longest))[::order], self.between(1, 4))
        return x, lambda number: (1, number)[::order]


@motif
def strided(p):
    stride = p.pick([(p.between(1, 6), p.between(1, 6)), (2, 2), (4, 4), (1, 1)])
    kernel = p.pick([stride, None, (p.between(1, 7), p.between(1, 7))])
    dilation = p.pick([(1, 1), (1, 1), (p.between(1, 3), p.between(1, 3))])
    return p.conv(p.image(17), None, kernel, stride, dilation, depthwise=p.chance(0.25))


@motif
def dilated(p):
    return p.conv(p.image(12), dilation=(p.between(1, 9), p.between(1, 9)), depthwise=p.chance(0.3))


@motif
def along_a_line(p):
    x, along = p.line(40)
    stride, dilation = p.pick([(1, p.between(3, 9)), (p.between(2, 7), 1)])
    return p.conv(x, None, along(p.between(1, 5)), along(stride), along(dilation), depthwise=p.chance(0.3))


@motif
def linear(p):
    return p.conv(p.input(p.between(2, 12), 1, p.pick([1, 1, 3]), p.between(1, 12)), kernel=(1, 1))


@motif
def transposed_convolution(p):
    x, outputs = p.image(5), p.between(1, 4)
    kernel, stride = ([p.between(1, most) for _ in range(2)] for most in (5, 4))
    out_pad = [p.between(-(taps - 1) // 2 + (taps % 2 == 0), 2) for taps in kernel for _ in range(2)]
    size = [(x.shape[at + 1] - 1) * stride[at] + kernel[at] + sum(out_pad[2 * at : 2 * at + 2]) for at in range(2)]
    props = {"out_pad": out_pad, "stride": stride}
    return p.layer("transpose_conv2d", x, (outputs, *kernel, x.shape[3]), (p.batch, *size, outputs), props, None)


@motif
def padded_behind_layout(p):
    x, zero = p.input(p.batch, p.between(2, 9), p.between(1, 4)), p.zero_point()
    fill = zero if p.chance(0.8) else 5
    if p.chance(0.3):
        x = p.concat([p.data(np.full((p.batch, 2, x.shape[2]), fill), x.element), x], 1)
    else:
        x = p.pad(x, [(0, 0), (p.between(0, 4), p.between(0, 2)), (0, int(p.chance(0.1)))], fill)
    x = p.reshape(x, p.batch, *p.pick([(1, -1), (-1, 1)]), x.shape[2])
    return p.conv(x, dilation=(1, p.between(1, 4)), input_zp=zero, depthwise=p.chance(0.3))


@motif
def planes_and_channels(p):
    few, height, width = p.between(2, 9), p.between(1, 6), p.pick([4, 7, 16, 19, 24])
    if p.chance(0.5):
        return p.transpose(p.input(p.batch, few, height, width), 0, 2, 3, 1)
    return p.activated(p.transpose(p.input(p.batch, height, width, few), 0, 3, 1, 2))


def every(p, x, axis, start, step):
    """A strided slice, as ExecuTorch writes it."""
    front, back = x.shape[:axis], x.shape[axis + 1 :]
    if start:
        filler = p.data(np.full((*front, start, *back), 3), x.element)
        x = p.concat([p.slice(x, axis, start, x.shape[axis] - start), filler], axis)
    return p.reshape(p.slice(p.reshape(x, *front, -1, step, *back), axis + 1, 0, 1), *front, -1, *back)


@motif
def space_to_depth(p):
    down, across, depth, rows, columns = (p.between(1, most) for most in (3, 3, 3, 4, 4))
    axes = p.pick([(1, 2, 3), (2, 3, 1)])
    shape = dict(zip(axes, (rows * down, columns * across, depth)))
    x = p.input(p.batch, shape[1], shape[2], shape[3])
    if p.chance(0.5):
        phases = [(row, column) for row in range(down) for column in range(across)]
        phases = p.random.sample(phases, p.pick([len(phases), p.between(1, len(phases))]))
        x = p.concat([every(p, every(p, x, axes[0], y, down), axes[1], z, across) for y, z in phases], axes[2])
        x = p.transpose(x, 0, *axes)
    else:
        x = p.reshape(p.transpose(x, 0, *axes), p.batch, rows, down, columns, across, depth)
        x = p.transpose(x, 0, *p.pick([(1, 3)] * 5 + [(3, 1)]), *p.random.sample([2, 4, 5], 3))
        x = p.reshape(x, p.batch, rows, columns, -1)
    return p.conv(x, stride=(p.between(1, 2), p.between(1, 2))) if p.chance(0.7) else p.activated(x)


@motif
def channel_shuffle(p):
    groups, each = p.between(2, 4), p.between(2, 4)
    x = p.image(4, groups * each)
    y = p.reshape(p.transpose(p.reshape(x, -1, x.shape[2], groups, each), 0, 1, 3, 2), *x.shape)
    return p.pick([p.conv, p.activated, lambda y: p.conv(p.slice(y, 3, 1, each))])(y)


@motif
def depth_to_space(p):
    down, across, depth = p.between(1, 3), p.between(1, 3), p.between(1, 3)
    x = p.conv(p.image(4), down * across * depth)
    names = p.random.sample("yxc", 3)
    x = p.reshape(x, *x.shape[:3], *[{"y": down, "x": across, "c": depth}[name] for name in names])
    order = p.pick(["nhywxc", "nchywx", "nhywxc", "nchywx", p.random.sample("nhywxc", 6)])
    return p.transpose(x, *[["n", "h", "w", *names].index(name) for name in order])


@motif
def chunks(p):
    count, depth = p.between(2, 3), p.between(1, 4)
    x = whole = p.conv(p.image(4), count * depth)
    if p.chance(0.5):
        x = p.reshape(x, -1, count, depth)
        parts = [p.slice(x, 1, index, 1) for index in range(count)]
    else:
        parts = [p.slice(x, 3, index * depth, depth) for index in range(count)]
    return [*map(p.activated, parts[p.between(0, 1) :]), *[whole] * p.chance(0.2)]


def reduced(p, name, x, axis):
    props = f"axis = {axis} : i32" + ", nan_mode = #tosa.nan_mode<PROPAGATE>" * (name != "sum")
    return p.op(f"reduce_{name}", [x], [1 if each == axis else size for each, size in enumerate(x.shape)], props=props)


def any_tensor(p):
    return p.input(*[p.between(1, 7) for _ in range(p.between(1, 4))])


def maybe_reshaped(p, x):
    return p.reshape(x, 1, -1, x.shape[-1]) if p.chance(0.2) else x


def any_multiplier(p):
    return p.pick([ONE, p.between(ONE, 2 * ONE - 1)])


def wide_shift(p):
    """Of an add's operands, as ExecuTorch has it."""
    return 19 if p.element == "i8" else 11


@motif
def extremum(p):
    x = any_tensor(p)
    x = maybe_reshaped(p, p.widened(x, p.between(0, 4), any_multiplier(p))) if p.chance(0.5) else x
    return reduced(p, p.pick(["max", "max", "min"]), x, p.pick([p.pick(x.axes), len(x.shape) - 1]))


@motif
def sums(p):
    x = p.widened(any_tensor(p), p.pick([0, 0, 0, 0, 1]))
    count = x.count
    for _ in range(p.between(1, 3)):
        x = maybe_reshaped(p, reduced(p, "sum", x, p.pick(x.axes)))
    return p.activated(p.narrowed(x, count // x.count << int(p.element[1:])))


def pooled(p, name, x, operands, props):
    kernel = p.pick([x.shape[1:3], [p.between(1, size) for size in x.shape[1:3]]])
    pad = [p.between(0, taps - 1) * p.chance(0.15) for taps in kernel for _ in range(2)]
    spans = [x.shape[at + 1] + sum(pad[2 * at : 2 * at + 2]) - kernel[at] for at in range(2)]
    stride = [p.pick([step for step in (1, 2, 3) if span % step == 0]) for span in spans]
    if p.chance(0.3):
        kernel = stride = [p.pick([taps for taps in range(1, 7) if size % taps == 0]) for size in x.shape[1:3]]
        pad, spans = [0] * 4, [size - taps for size, taps in zip(x.shape[1:3], kernel)]
    shape = (x.shape[0], *[span // step + 1 for span, step in zip(spans, stride)], x.shape[3])
    window = [f"{key} = {array('i64', each)}" for key, each in {"kernel": kernel, "pad": pad, "stride": stride}.items()]
    return p.op(name, [x, *operands], shape, props=", ".join([*window, props]))


@motif
def average_pool(p):
    zero_points = [p.data(p.zero_point(), p.element) for _ in range(2)]
    x = p.input(p.batch, p.between(7, 13), p.between(8, 13), p.between(1, 4))
    return p.activated(pooled(p, "avg_pool2d", x, zero_points, "acc_type = i32"))


@motif
def max_pool_after_table(p):
    x = p.image(12)
    x = p.table(x, p.pick([np.sort, np.sort, np.array])) if p.element == "i8" else x
    return pooled(p, "max_pool2d", x, [], "nan_mode = #tosa.nan_mode<PROPAGATE>")


def quantized_op(p, name, operands):
    shift = 0 if name == "mul" else wide_shift(p)
    multipliers = [ONE, ONE if name == "mul" else any_multiplier(p)]
    wide = [p.widened(x, max(shift - p.between(0, 2), 0), each) for x, each in zip(operands, multipliers)]
    result = p.elementwise(name, p.random.sample(wide, 2), [p.data(0, "i8")] * (name == "mul"))
    bits = int(p.element[1:])
    return p.activated(p.narrowed(maybe_reshaped(p, result), 1 << (2 * bits - 1 if name == "mul" else bits + shift)))


@motif
def difference(p):
    x = any_tensor(p)
    return quantized_op(p, p.pick(["sub", "add"]), [x, p.pick([p.input(*x.shape), reduced(p, "max", x, 0)])])


@motif
def residual(p):
    x = p.input(p.between(1, 6), p.between(1, 6), p.between(1, 4))
    y = p.conv(p.reshape(x, 1, -1, 1, x.shape[2]), x.shape[2], (1, 1))
    return quantized_op(p, p.pick(["add", "sub", "mul"]), [x, p.reshape(y, *x.shape)])


@motif
def with_a_constant(p):
    p.element = "i8"
    x = any_tensor(p)
    ones = [1] * len(x.shape)
    shape = p.pick([ones, x.shape, *[[*ones[1:], x.shape[-1]]] * 3])
    return quantized_op(
        p, p.pick(["add", "sub", "mul"]), [x, x if p.chance(0.2) else p.data(p.numbers(shape, "i8"), "i8")]
    )


@motif
def activation_after_layout(p):
    x = p.image()
    parts = [p.narrowed(p.widened(x), 1 << int(p.element[1:])) for _ in range(p.between(1, 3))]
    return p.activated(p.activated(p.transpose(p.concat(parts, p.between(0, 3)), 0, 3, 1, 2)))


def generate(seed):
    """The program and its text. Its results are those of the ops that a rule would rewrite."""
    p = Network(seed)
    results = MOTIFS[seed % len(MOTIFS)](p)
    return p, p.finish(results if isinstance(results, list) else [results])
