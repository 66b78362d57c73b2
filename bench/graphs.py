"""Graphs on which a careless optimizer takes more than linear time. Each function yields a file of about `ops` ops."""

from inputs import binary, const, floats, function, reshape, shape, trailer, transpose, unary


def rows_of(count, width=8):
    return f"tensor<{count}x{width}xf32>"


ONE = rows_of(1)


def rows(name, source, height, start, count):
    """`count` rows of a tensor that has `height` of them."""
    yield shape(f"{name}_start", [start, 0])
    yield shape(f"{name}_size", [count, 8])
    types = f"({rows_of(height)}, !tosa.shape<2>, !tosa.shape<2>) -> {rows_of(count)}"
    yield f"%{name} = tosa.slice %{source}, %{name}_start, %{name}_size : {types}"


def stack(name, heights, width=8):
    """A concat of rows. `heights` has the name and the height of each part."""
    operands, types = ", ".join(f"%{part}" for part in heights), [rows_of(n, width) for n in heights.values()]
    result = rows_of(sum(heights.values()), width)
    return f"%{name} = tosa.concat {operands} {{axis = 0 : i32}} : ({', '.join(types)}) -> {result}"


def row_updates(ops):
    """A cache gets one new row at each step: the rows above it, the row, and the rows below."""
    steps = ops // 8
    height = steps + 2

    def lines():
        for at in range(steps):
            yield unary(f"row{at + 1}", "tanh", f"row{at}", ONE)
            yield from rows(f"above{at}", f"cache{at}", height, 0, at + 1)
            yield from rows(f"below{at}", f"cache{at}", height, at + 2, steps - at)
            yield stack(f"cache{at + 1}", {f"above{at}": at + 1, f"row{at + 1}": 1, f"below{at}": steps - at})

    return function(lines(), f"%cache{steps}", rows_of(height), f"%cache0: {rows_of(height)}, %row0: {ONE}")


def queue(ops):
    """Each step takes the first row, and hands on the others."""
    steps = ops // 7

    def lines():
        for at in range(steps):
            yield from rows(f"first{at}", f"rest{at}", steps + 1 - at, 0, 1)
            yield from rows(f"rest{at + 1}", f"rest{at}", steps + 1 - at, 1, steps - at)
            yield binary(f"sum{at + 1}", "add", f"sum{at}", f"first{at}", ONE)

    return function(lines(), f"%sum{steps}", ONE, f"%rest0: {rows_of(steps + 1)}, %sum0: {ONE}")


def delay_line(ops):
    """A window of 16 rows, from which the oldest leaves as the newest comes."""
    steps = ops // 8

    def lines():
        for at in range(steps):
            yield from rows(f"oldest{at}", f"window{at}", 16, 0, 1)
            yield from rows(f"others{at}", f"window{at}", 16, 1, 15)
            yield binary(f"sum{at + 1}", "add", f"sum{at}", f"oldest{at}", ONE)
            yield stack(f"window{at + 1}", {f"others{at}": 15, f"sum{at + 1}": 1})

    return function(lines(), f"%window{steps}", rows_of(16), f"%window0: {rows_of(16)}, %sum0: {ONE}")


def wide_concat(ops):
    """One concat, each of whose inputs is reshaped there and back."""
    count = ops // 7

    def lines():
        for at in range(count):
            yield from rows(f"row{at}", "x", count, 7 * at % count, 1)
            yield from reshape(f"flat{at}", f"row{at}", ONE, [8])
            yield from reshape(f"back{at}", f"flat{at}", "tensor<8xf32>", [1, 8])
        yield stack("all", {f"back{at}": 1 for at in range(count)})

    return function(lines(), "%all", rows_of(count), f"%x: {rows_of(count)}")


def zero_recurrence(ops):
    """A state that stays zero, which each step shows only once the step before has been simplified and folded."""
    type, shift, steps = "tensor<8xi32>", "tensor<1xi8>", ops // 3

    def lines():
        yield from (const("h0", "dense<0>", type), const("shift", "dense<0>", shift))
        yield const("c", f"dense<{list(range(3, 11))}>", type)
        for at in range(steps):
            yield f"%product{at} = tosa.mul %x, %h{at}, %shift : ({type}, {type}, {shift}) -> {type}"
            yield binary(f"sum{at}", "add", f"product{at}", "c", type)
            yield binary(f"h{at + 1}", "sub", f"sum{at}", "c", type)

    return function(lines(), f"%h{steps}", type, f"%x: {type}")


def appended_table(ops):
    """A constant that grows by one blob of 1 KiB at a time."""
    count = ops // 2

    def lines():
        yield const("table1", "dense_resource<w0>", rows_of(1, 256))
        for at in range(1, count):
            yield const(f"row{at}", f"dense_resource<w{at}>", rows_of(1, 256))
            yield stack(f"table{at + 1}", {f"table{at}": at, f"row{at}": 1}, 256)

    yield from function(lines(), f"%table{count}", rows_of(count, 256))
    yield from trailer(count, lambda at: floats(at, 256))


def constant_chain(ops):
    type = "tensor<4xi32>"
    lines = [const("v0", "dense<[1, 2, 3, 4]>", type), const("step", "dense<[4, 3, 2, 1]>", type)]
    lines += [binary(f"v{at + 1}", "add", f"v{at}", "step", type) for at in range(ops)]
    return function(lines, f"%v{ops}", type)


def transpose_chain(ops):
    def lines():
        for at in range(ops // 2):
            yield transpose(f"t{at}", f"v{at}", rows_of(8), rows_of(8))
            yield unary(f"v{at + 1}", "tanh", f"t{at}", rows_of(8))

    return function(lines(), f"%v{ops // 2}", rows_of(8), f"%v0: {rows_of(8)}")


def shared_weights(ops):
    """Ops on constants, each of which shares a weight with the next. For `--max-growth=0`."""
    steps = ops // 3

    def lines():
        yield const("w0", f'dense<"0x{floats(0, 256)}">', rows_of(32))
        for at in range(steps):
            yield const(f"w{at + 1}", f'dense<"0x{floats(at + 1, 256)}">', rows_of(32))
            yield binary(f"pair{at}", "add", f"w{at}", f"w{at + 1}", rows_of(32))
            yield binary(f"v{at + 1}", "pow", f"v{at}", f"pair{at}", rows_of(32))

    return function(lines(), f"%v{steps}", rows_of(32), f"%v0: {rows_of(32)}")


def sharing_enables_rules(ops):
    """Each step selects between two equal ops, which are only seen to be equal once the step before has gone."""
    steps, condition = ops // 3, "tensor<1x8xi1>"

    def lines():
        for at in range(steps):
            yield unary(f"left{at + 1}", "tanh", f"left{at}", ONE)
            yield unary(f"right{at}", "tanh", f"chosen{at}" if at else "left0", ONE)
            types = f"({condition}, {ONE}, {ONE}) -> {ONE}"
            yield f"%chosen{at + 1} = tosa.select %p, %left{at + 1}, %right{at} : {types}"

    return function(lines(), f"%chosen{steps}", ONE, f"%left0: {ONE}, %p: {condition}")


def tapped_chain(ops):
    """A chain of clamps whose every link is also used elsewhere. For the passes that work from the last op up."""
    steps = ops // 2

    def lines():
        for at in range(steps):
            bounds = f"max_val = {steps - at}.0 : f32, min_val = 0.0 : f32"
            yield f"%v{at + 1} = tosa.clamp %v{at} {{{bounds}}} : ({ONE}) -> {ONE}"
            yield binary(f"sum{at + 1}", "add", f"sum{at}", f"v{at + 1}", ONE)

    return function(lines(), f"%sum{steps}", ONE, f"%v0: {ONE}, %sum0: {ONE}")


def cancelling_matmul(size):
    """Two elements of the square of a matrix, in which each sum cancels. The size is the matrix's."""
    seed, matrix, zero, corner = "tensor<1x1x2xf32>", f"tensor<1x{size}x{size}xf32>", "tensor<1xf32>", "!tosa.shape<3>"
    lines = [const("seed", "dense<[[[2.0, -2.0]]]>", seed), const("zero", "dense<0.0>", zero)]
    lines += [shape("copies", [1, size, size // 2]), shape("start", [0, 0, 0]), shape("size", [1, 1, 2])]
    lines += [
        f"%m = tosa.tile %seed, %copies : ({seed}, {corner}) -> {matrix}",
        f"%square = tosa.matmul %m, %m, %zero, %zero : ({matrix}, {matrix}, {zero}, {zero}) -> {matrix}",
        f"%y = tosa.slice %square, %start, %size : ({matrix}, {corner}, {corner}) -> {seed}",
    ]
    return function(lines, "%y", seed)
