"""Made-up inputs that take time by their size. Each function yields the pieces of one file's text."""

import random

WIDTHS = {"f32": 4, "bf16": 2, "i8": 1}
ROW = "tensor<1x64xf32>"


def function(lines, result, type, arguments="", name="main"):
    yield f"func.func @{name}({arguments}) -> {type} {{\n"
    yield from (f"  {line}\n" for line in lines)
    yield f"  return {result} : {type}\n}}\n"


def const(name, values, type):
    return f'%{name} = "tosa.const"() <{{values = {values} : {type}}}> : () -> {type}'


def shape(name, dims):
    values = f"dense<{list(dims)}> : tensor<{len(dims)}xindex>"
    return f"%{name} = tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{len(dims)}>"


def binary(name, op, left, right, type):
    return f"%{name} = tosa.{op} %{left}, %{right} : ({type}, {type}) -> {type}"


def unary(name, op, operand, type):
    return f"%{name} = tosa.{op} %{operand} : ({type}) -> {type}"


def transpose(name, operand, type, result):
    return f"%{name} = tosa.transpose %{operand} {{perms = array<i32: 1, 0>}} : ({type}) -> {result}"


def reshape(name, operand, type, dims, element="f32"):
    result = f"tensor<{'x'.join(map(str, dims))}x{element}>"
    yield shape(f"{name}_shape", dims)
    yield f"%{name} = tosa.reshape %{operand}, %{name}_shape : ({type}, !tosa.shape<{len(dims)}>) -> {result}"


def digits(number, size):
    return random.Random(number).randbytes(size).hex().upper()


def floats(number, count):
    """The digits of f32 numbers between 1/8 and 1/2."""
    raw = bytearray(random.Random(number).randbytes(4 * count))
    raw[3::4] = b"\x3e" * count
    return raw.hex().upper()


def trailer(count, content):
    yield "{-#\n  dialect_resources: {\n    builtin: {\n"
    for index in range(count):
        yield f'      w{index}: "0x04000000{content(index)}"{"," * (index + 1 < count)}\n'
    yield "    }\n  }\n#-}\n"


def transposed_weights(megabytes, element="f32", inline=False):
    """Linear layers whose weights are each transposed and then reshaped, in a file of the given size."""
    rows, columns = 768, 3072 // WIDTHS[element]
    size = rows * columns * WIDTHS[element]
    count = round(megabytes * 1e6 / (2 * size))
    stored, turned = f"tensor<{rows}x{columns}x{element}>", f"tensor<{columns}x{rows}x{element}>"
    weight, zero = f"tensor<1x{columns}x{rows}x{element}>", f"tensor<1x{element}>"
    data, product = f"tensor<1x8x{columns}x{element}>", f"tensor<1x8x{rows}x{'i32' if element == 'i8' else 'f32'}>"

    def lines():
        yield const("zero", "dense<0>" if element == "i8" else "dense<0.0>", zero)
        yield shape("shape", [1, columns, rows])
        for at in range(count):
            yield const(f"w{at}", f'dense<"0x{digits(at, size)}">' if inline else f"dense_resource<w{at}>", stored)
            yield transpose(f"t{at}", f"w{at}", stored, turned)
            yield f"%r{at} = tosa.reshape %t{at}, %shape : ({turned}, !tosa.shape<3>) -> {weight}"
            yield f"%m{at} = tosa.matmul %x, %r{at}, %zero, %zero : ({data}, {weight}, {zero}, {zero}) -> {product}"
            yield binary(f"s{at}", "add", f"s{at - 1}" if at else "m0", f"m{at}", product)

    yield from function(lines(), f"%s{count - 1}", product, f"%x: {data}")
    if not inline:
        yield from trailer(count, lambda at: digits(at, size))


def lit_test(with_data, name="main"):
    type = "tensor<2x2xf32>"
    lines = [transpose("0", "x", type, type), transpose("1", "0", type, type), unary("2", "abs", "1", type)]
    if with_data:
        lines += [const("c", "dense<[[1.0, 2.0], [3.0, 4.0]]>", type), binary("d", "add", "c", "c", type)]
    lines.append(binary("3", "add", "2", "d" if with_data else "x", type))
    yield "// CHECK-LABEL: func.func\n// CHECK-NOT: tosa.transpose\n"
    yield from function(lines, "%3", type, f"%x: {type}", name)


def many_cases(count):
    for index in range(count):
        yield "\n// -----\n\n" * bool(index)
        yield from lit_test(index % 2, f"case{index}")


def repeating_layers(ops):
    """A normalisation and an activation, over and over."""
    column, shift = "tensor<1x1xf32>", "tensor<1xi8>"

    def lines():
        yield const("shift", "dense<0>", shift)
        yield const("mean", "dense<0.015625>", column)
        yield const("epsilon", "dense<1.0e-5>", column)
        for at in range(ops // 10):
            x = f"%y{at - 1}" if at else "%x"
            yield f"%a{at} = tosa.reduce_sum {x} {{axis = 1 : i32}} : ({ROW}) -> {column}"
            yield f"%b{at} = tosa.mul %a{at}, %mean, %shift : ({column}, {column}, {shift}) -> {column}"
            yield f"%c{at} = tosa.sub {x}, %b{at} : ({ROW}, {column}) -> {ROW}"
            yield f"%d{at} = tosa.mul %c{at}, %c{at}, %shift : ({ROW}, {ROW}, {shift}) -> {ROW}"
            yield f"%e{at} = tosa.reduce_sum %d{at} {{axis = 1 : i32}} : ({ROW}) -> {column}"
            yield binary(f"f{at}", "add", f"e{at}", "epsilon", column)
            yield unary(f"g{at}", "rsqrt", f"f{at}", column)
            yield f"%h{at} = tosa.mul %c{at}, %g{at}, %shift : ({ROW}, {column}, {shift}) -> {ROW}"
            yield f"%i{at} = tosa.clamp %h{at} {{max_val = 6.0 : f32, min_val = 0.0 : f32}} : ({ROW}) -> {ROW}"
            yield f"%y{at} = tosa.add %i{at}, {x} : ({ROW}, {ROW}) -> {ROW}"

    return function(lines(), f"%y{ops // 10 - 1}", ROW, f"%x: {ROW}")


def decimal_list(count):
    type, numbers = f"tensor<{count}xf32>", random.Random(0)
    yield f'func.func @main(%x: {type}) -> {type} {{\n  %c = "tosa.const"() <{{values = dense<[0.0'
    yield from (f", {numbers.gauss(0, 1):.6e}" for _ in range(count - 1))
    yield f"]> : {type}}}> : () -> {type}\n  {binary('y', 'add', 'x', 'c', type)}\n  return %y : {type}\n}}\n"


def distinct_constants(ops):
    """Layers of five ops, of which one is a constant that no other layer has."""
    scalar, shift = "tensor<1x1xf32>", "tensor<1xi8>"

    def lines():
        yield const("shift", "dense<0>", shift)
        for at in range(ops // 5):
            yield const(f"c{at}", f"dense<{at}.5>", scalar)
            yield f"%a{at} = tosa.add %v{at}, %c{at} : ({ROW}, {scalar}) -> {ROW}"
            yield unary(f"s{at}", "sigmoid", f"a{at}", ROW)
            yield f"%m{at} = tosa.mul %a{at}, %s{at}, %shift : ({ROW}, {ROW}, {shift}) -> {ROW}"
            yield binary(f"v{at + 1}", "sub", f"m{at}", f"v{at}", ROW)

    return function(lines(), f"%v{ops // 5}", ROW, f"%v0: {ROW}")


def deep_network(ops):
    """Small linear layers with a skip connection. Each has two blobs, and three ops that fold."""
    data, square, zero, layers = "tensor<1x8x16xf32>", "tensor<16x16xf32>", "tensor<1xf32>", ops // 12

    def lines():
        for at in range(layers):
            yield const(f"w{at}", f"dense_resource<w{2 * at}>", square)
            yield transpose(f"t{at}", f"w{at}", square, square)
            yield from reshape(f"r{at}", f"t{at}", square, [1, 16, 16])
            yield const(f"z{at}", "dense<0.0>", zero)
            types = f"({data}, tensor<1x16x16xf32>, {zero}, {zero}) -> {data}"
            yield f"%m{at} = tosa.matmul %v{at}, %r{at}, %z{at}, %z{at} : {types}"
            yield const(f"b{at}", f"dense_resource<w{2 * at + 1}>", "tensor<16xf32>")
            yield from reshape(f"c{at}", f"b{at}", "tensor<16xf32>", [1, 1, 16])
            yield f"%a{at} = tosa.add %m{at}, %c{at} : ({data}, tensor<1x1x16xf32>) -> {data}"
            yield unary(f"h{at}", "tanh", f"a{at}", data)
            yield binary(f"v{at + 1}", "add", f"v{at}", f"h{at}", data)

    yield from function(lines(), f"%v{layers}", data, f"%v0: {data}")
    yield from trailer(2 * layers, lambda at: floats(at, 16 if at % 2 else 256))


def many_functions(ops):
    """Functions of five ops, each of which transposes a blob of its own."""
    square = "tensor<16x16xf32>"
    for at in range(ops // 5):
        lines = [const("w", f"dense_resource<w{at}>", square), transpose("t", "w", square, square)]
        lines += [unary("a", "abs", "x", square), binary("y", "add", "a", "t", square)]
        yield from function(lines, "%y", square, f"%x: {square}", f"f{at}")
    yield from trailer(ops // 5, lambda at: floats(at, 256))
