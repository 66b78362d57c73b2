"""Every TOSA op with every element type, each case a function of its own.

An op is written `operands -> results {attributes}`. A tensor is its shape and its element, which is a type or one of
the variables A, B and C. `=` and a value make it a constant, and a list in brackets is a shape.
"""

import itertools
import re

INTEGERS = ["i1", "i4", "i8", "i16", "i32", "i48", "i64", "ui8", "ui16", "ui32"]
FLOATS = ["f16", "bf16", "f32", "f64", "f8E4M3FN", "f8E5M2", "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"]
MX = ["f8E4M3FN", "f8E5M2", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN", "!tosa.mxint8"]
BLOCK_SCALED = [f"!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:{name}>" for name in MX]
ELEMENTS = [*INTEGERS, *FLOATS, "!tosa.mxint8", *BLOCK_SCALED]
SUMS = ["i16", "i32", "i48", "i64", "f16", "bf16", "f32", "f64"]  # what C stands for
ACCUMULATORS = ["i32", "i48", "f16", "bf16", "f32"]  # and ACC
FACTORS = {"i4", "i8", "i16", "f16", "bf16", "f32", "f8E4M3FN", "f8E5M2", BLOCK_SCALED[0], BLOCK_SCALED[-1]}

WINDOW = "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
POOL = f"{WINDOW}, kernel = array<i64: 2, 2>"
CONV = f"{WINDOW}, dilation = array<i64: 1, 1>, acc_type = ACC"
CONV3D = "pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>"
TRANSPOSED = "out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, acc_type = ACC"
RESCALE = "per_channel = false, input_unsigned = false, output_unsigned = false, rounding_mode = #tosa.rounding_mode"
BLOCKS = "block_size = #tosa.block_size<BLOCK_SIZE_32>"
NO_BLOCKS = "block_size = #tosa.block_size<BLOCK_SIZE_1>"
RESIZE = "1x2x2x32:A [2,1,2,1] [0,0] [0,0] -> 1x3x3x32:B {mode = #tosa.resize_mode"

OPS = [
    ("abs bitwise_not ceil clz cos erf exp floor identity log logical_not reciprocal rsqrt", "2x32:A -> 2x32:A"),
    ("sigmoid sin tanh", "2x32:A -> 2x32:A"),
    ("add sub maximum minimum pow intdiv bitwise_and bitwise_or bitwise_xor", "2x32:A 2x32:A -> 2x32:A"),
    ("logical_and logical_or logical_xor logical_left_shift logical_right_shift", "2x32:A 2x32:A -> 2x32:A"),
    ("arithmetic_right_shift", "2x32:A 2x32:A -> 2x32:A {round = true}"),
    ("equal greater greater_equal", "2x32:A 2x32:A -> 2x32:i1"),
    ("mul", "2x32:A 2x32:A 1:i8=0 -> 2x32:B"),
    ("negate", "2x32:A 1:A=0 1:A=0 -> 2x32:A"),
    ("select", "2x32:i1 2x32:A 2x32:A -> 2x32:A"),
    ("clamp", "2x32:A -> 2x32:A {min_val = ONE : A, max_val = ONE : A}"),
    ("table", "2x32:A 256:A=0 -> 2x32:B"),
    ("table", "2x32:A 513:A=0 -> 2x32:B"),
    ("cast", "2x32:A -> 2x32:B"),
    ("cast", "2x32:A -> 2x32:B {input_unsigned = true}"),
    ("rescale", f"2x32:A 1:i32=1 1:i8=2 1:A=0 1:B=0 -> 2x32:B {{scale32 = true, {RESCALE}<SINGLE_ROUND>}}"),
    ("rescale", f"2x32:A 1:i16=1 1:i8=2 1:A=0 1:B=0 -> 2x32:B {{scale32 = false, {RESCALE}<SINGLE_ROUND>}}"),
    ("rescale", f"2x32:A 1:i32=1 1:i8=2 1:A=0 1:A=0 -> 2x32:A {{scale32 = true, {RESCALE}<DOUBLE_ROUND>}}"),
    ("rescale", f"2x32:A 1:i32=1 1:i8=2 1:A=0 1:A=0 -> 2x32:A {{scale32 = true, {RESCALE}<INEXACT_ROUND>}}"),
    ("apply_scale", "2:A 2:A 2:i8 -> 2:A {rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>}"),
    ("reduce_all reduce_any reduce_max reduce_min reduce_product reduce_sum", "2x32:A -> 1x32:A {axis = 0 : i32}"),
    ("argmax argmin", "2x32:A -> 32:B {axis = 0 : i32}"),
    ("concat", "2x32:A 2x32:A -> 4x32:A {axis = 0 : i32}"),
    ("pad", "2x32:A [1,0,0,0] 1:A=0 -> 3x32:A"),
    ("reshape", "2x32:A [64] -> 64:A"),
    ("reverse", "2x32:A -> 2x32:A {axis = 0 : i32}"),
    ("slice", "2x32:A [1,0] [1,32] -> 1x32:A"),
    ("tile", "2x32:A [2,1] -> 4x32:A"),
    ("transpose", "2x3x32:A -> 3x2x32:A {perms = array<i32: 1, 0, 2>}"),
    ("gather", "1x4x32:A 1x2:C -> 1x2x32:A"),
    ("row_gather", "1x4x32:A 1x2:C 1:i32=2 -> 1x4x32:A"),
    ("scatter", "1x4x32:A 1x2:C 1x2x32:A -> 1x4x32:A"),
    ("resize", RESIZE + "<BILINEAR>}"),
    ("resize", RESIZE + "<NEAREST_NEIGHBOR>}"),
    ("avg_pool2d", f"1x2x2x32:A 1:A=0 1:A=0 -> 1x1x1x32:A {{{POOL}, acc_type = ACC}}"),
    ("avg_pool2d_adaptive", "1x2x2x32:A 1:A=0 1:A=0 [2,2] [1,1] [0,0,0,0] -> 1x1x1x32:A {acc_type = ACC}"),
    ("max_pool2d", f"1x2x2x32:A -> 1x1x1x32:A {{{POOL}}}"),
    ("max_pool2d_adaptive", "1x2x2x32:A [2,2] [1,1] [0,0,0,0] -> 1x1x1x32:A"),
    ("conv2d", f"1x2x2x32:A 2x2x2x32:B 2:C 1:A=0 1:B=0 -> 1x1x1x2:C {{{CONV}}}"),
    ("conv3d", f"1x2x2x2x32:A 2x2x2x2x32:B 2:C 1:A=0 1:B=0 -> 1x1x1x1x2:C {{{CONV3D}, acc_type = ACC}}"),
    ("depthwise_conv2d", f"1x2x2x32:A 2x2x32x1:B 32:C 1:A=0 1:B=0 -> 1x1x1x32:C {{{CONV}}}"),
    ("transpose_conv2d", f"1x2x2x32:A 2x2x2x32:B 2:C 1:A=0 1:B=0 -> 1x3x3x2:C {{{TRANSPOSED}}}"),
    ("matmul matmul_t", "1x32x32:A 1x32x32:B 1:A=0 1:B=0 -> 1x32x32:C"),
    ("fft2d", "1x4x32:A 1x4x32:A -> 1x4x32:A 1x4x32:A {inverse = false}"),
    ("rfft2d", "1x4x32:A -> 1x4x17:A 1x4x17:A"),
    ("custom", '2x32:A -> 2x32:A {operator_name = "a", domain_name = "b", implementation_attrs = "c"}'),
    ("cast_from_block_scaled", f"2x32:A 2x1:f8E8M0FNU -> 2x32:C {{{BLOCKS}}}"),
    ("cast_to_block_scaled", f"2x32:C -> 2x32:A 2x1:f8E8M0FNU {{{BLOCKS}}}"),
    ("matmul_t_block_scaled", f"1x2x32:A 1x2x1:f8E8M0FNU 1x2x32:A 1x2x1:f8E8M0FNU -> 1x2x2:C {{{BLOCKS}}}"),
    (
        "conv2d_block_scaled",
        "1x1x1x32:A 1x1x1x1:f8E8M0FNU 2x1x1x32:A 2x1x1x1:f8E8M0FNU 2:C [0,0,0,0] [1,1] [1,1] "
        f"-> 1x1x1x2:C {{{BLOCKS}}}",
    ),
    ("reshape_block_scaled", f"2x32:A [64] -> 64:A {{{NO_BLOCKS}}}"),
    ("reshape_block_scaled", f"2x32:A 2x1:f8E8M0FNU [64] -> 64:A 2:f8E8M0FNU {{{BLOCKS}}}"),
    ("row_gather_block_scaled", f"1x4x32:A 1x2:C 1:i32=1 -> 1x2x32:A {{{NO_BLOCKS}}}"),
    ("row_gather_block_scaled", f"1x4x32:A 1x4x1:f8E8M0FNU 1x2:C 1:i32=1 -> 1x2x32:A 1x2x1:f8E8M0FNU {{{BLOCKS}}}"),
    ("identity", "32:A=0 -> 32:A"),
    ("dim", "2x32:A -> [2] {axis = 0 : i32}"),
    ("add_shape sub_shape mul_shape div_ceil_shape div_floor_shape mod_shape max_shape min_shape", "[2] [2] -> [2]"),
    ("exp2_shape log2_ceil_shape log2_floor_shape", "[2] -> [2]"),
    ("concat_shape", "[2] [2] -> [2,2]"),
    ("slice_shape", "[2,2] 1:i32=0 1:i32=1 -> [2]"),
    ("assert_equal_shape", "[2] [2] -> {allow_broadcast = true}"),
]

_UNSIGNED = "per_channel = false, scale32 = true, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, input_unsigned"
_NEAREST = "mode = #tosa.resize_mode<NEAREST_NEIGHBOR>"
_BIG = "pad = array<i64: 0, 0, 0, 0>, acc_type = f32"
# Each side of each limit of a level, and of the ERROR_IFs.
LIMITS = [
    *[("abs", f"{shape}:f32 -> {shape}:f32") for shape in ("1x1x1x1x1x2", "1x1x1x1x1x1x2", "?x2", "*", "536870911")],
    ("abs", "536870912:f32 -> 536870912:f32"),
    ("argmax", "1x1x1x1x1x1x2:f32 -> 1x1x1x1x1x2:i32 {axis = 0 : i32}"),
    ("pad", "1x1x1x1x2:f32 [0,0,0,0,0,0,0,0,1,0] 1:f32=0 -> 1x1x1x1x3:f32"),
    ("pad", "4:f32 [1,0] 1:f32 -> 5:f32"),
    ("pad", "4:f32 [-1,0] 1:f32=0 -> 3:f32"),
    ("reshape", "4:f32 [2,-1] -> 2x2:f32"),
    ("reshape", "4:f32 [1,1,1,1,1,2,2] -> 1x1x1x1x1x2x2:f32"),
    ("slice", "4:f32 [1] [-1] -> 3:f32"),
    *[("concat", f"{'1:f32 ' * count}-> {count}:f32 {{axis = 0 : i32}}") for count in (64, 65)],
    *[("add_shape", f"[1{',1' * more}] [1{',1' * more}] -> [1{',1' * more}]") for more in (15, 16)],
    ("slice_shape", "[2,2] 1:i32 1:i32=1 -> [2]"),
    ("row_gather", "1x4x2:f32 1x2:i32 1:i32 -> 1x4x2:f32"),
    ("scatter", "1x4x2:f32 1x2:i32=1 1x2x2:f32 -> 1x4x2:f32"),
    *[("mul", f"2:{type} 2:{type} 1:i8{shift} -> 2:i32") for type in ("i16", "i32") for shift in ("", "=1", "=64")],
    ("table", "2:i8 256:i8 -> 2:i8"),
    ("negate", "2:i8 1:i8 1:i8=0 -> 2:i8"),
    ("matmul matmul_t", "1x2x2:f32 1x2x2:f32 1:f32=0 1:f32 -> 1x2x2:f32"),
    ("conv2d", f"1x2x2x1:i8 1x2x2x1:i8 1:i32 1:i8 1:i8=0 -> 1x1x1x1:i32 {{{CONV.replace('ACC', 'i32')}}}"),
    ("avg_pool2d", f"1x2x2x1:i8 1:i8 1:i8=0 -> 1x1x1x1:i8 {{{POOL}, acc_type = i32}}"),
    ("matmul", "3x2x2:f32 1x2x2:f32 1:f32=0 1:f32=0 -> 3x2x2:f32"),
    ("matmul", "2x3x2x2:f32 2x1x2x2:f32 1:f32=0 1:f32=0 -> 2x3x2x2:f32"),
    ("matmul", "2x2:f32 2x2:f32 1:f32=0 1:f32=0 -> 2x2:f32"),
    *[("rfft2d", f"1x{size}x2:f32 -> 1x{size}x2:f32 1x{size}x2:f32") for size in (8192, 16384)],
    *[
        ("rescale", f"2:{a} 1:i32=1 1:i8=2 1:{a}=0 1:{b}=0 -> 2:{b} {{{_UNSIGNED} = {x}, output_unsigned = {y}}}")
        for a, b, x, y in itertools.product(["i8", "i32"], ["i16", "i32"], ["true", "false"], ["true", "false"])
    ],
    *[
        ("resize", f"1x2x2x1:f32 [{up},{down},1,1] [{start},0] [{end},0] -> 1x{size}x2x1:f32 {{{_NEAREST}}}")
        for up, down, start, end, size in [
            (256, 1, 0, 0, 257), (257, 1, 0, 0, 258), (4096, 4096, 0, 0, 2), (1, 16, 1, 0, 1), (2, 1, -2, 1, 6),
            (2, 1, -3, 0, 6), (2, 1, 0, 2, 5),
        ]
    ],
    *[
        case
        for n in (8192, 8193)
        for case in [
            ("max_pool2d", f"1x{n}x1x1:f32 -> 1x1x1x1:f32 {{{WINDOW}, kernel = array<i64: {n}, 1>}}"),
            ("max_pool2d_adaptive", f"1x1x1x1:f32 [1,1] [{n},1] [0,0,0,0] -> 1x1x1x1:f32"),
            (
                "conv2d",
                "1x1x1x1:f32 1x1x1x1:f32 1:f32 1:f32=0 1:f32=0 -> 1x1x1x1:f32 "
                f"{{{_BIG}, stride = array<i64: 1, 1>, dilation = array<i64: {n}, 1>}}",
            ),
        ]
    ],
]  # fmt: skip

# Ops that the notation has no words for. T is a tensor of A.
WRITTEN_OUT = {
    "variable": """tosa.variable @v : T
func.func @main(%x: T) -> T {
  tosa.variable_write @v, %x : T
  %r = tosa.variable_read @v : T
  return %r : T
}""",
    "cond_if": """func.func @main(%c: tensor<i1>, %x: T) -> T {
  %r = "tosa.cond_if"(%c, %x) ({
  ^then(%a: T):
    tosa.yield %a : T
  }, {
  ^else(%a: T):
    tosa.yield %a : T
  }) : (tensor<i1>, T) -> T
  return %r : T
}""",
    "open_cond_if": """func.func @main(%c: tensor<i1>, %x: T) -> T {
  %r = "tosa.cond_if"(%c) ({
    tosa.yield %x : T
  }, {
    %n = tosa.identity %x : (T) -> T
    tosa.yield %n : T
  }) : (tensor<i1>) -> T
  return %r : T
}""",
    "while_loop": """func.func @main(%c: tensor<i1>, %x: T) -> T {
  %r:2 = "tosa.while_loop"(%c, %x) ({
  ^cond(%d: tensor<i1>, %a: T):
    tosa.yield %d : tensor<i1>
  }, {
  ^body(%d: tensor<i1>, %a: T):
    %n = tosa.logical_not %d : (tensor<i1>) -> tensor<i1>
    tosa.yield %n, %a : tensor<i1>, T
  }) : (tensor<i1>, T) -> (tensor<i1>, T)
  return %r#1 : T
}""",
}


def cases(elements):
    """Pairs of a label, which is the op and what its variables stand for, and the text."""
    for names, form in OPS:
        variables = sorted(set(re.findall(r"(?<=:)[ABC]\b|ACC", form)))
        for name, binding in itertools.product(names.split(), _bindings(variables, elements)):
            yield (name, *binding.values()), _function(name, form, binding)
    for names, form in LIMITS:
        yield from [((name, form[:70]), _function(name, form, {})) for name in names.split()]
    for (name, text), element in itertools.product(WRITTEN_OUT.items(), elements):
        yield (name, element), re.sub(r"\bT\b", f"tensor<2x32x{element}>", text)


def _bindings(variables, elements):
    choices = {"A": elements, "B": elements, "C": [name for name in SUMS if name in elements], "ACC": ACCUMULATORS}
    for chosen in itertools.product(*[choices[variable] for variable in variables]):
        binding = dict(zip(variables, chosen))
        is_product = "B" in binding and "C" in binding
        if not is_product or _is_plausible_product(binding):
            yield binding


def _is_plausible_product(binding):
    """No verifier lets a product mix integers and floats. A type that none takes is tried only with itself."""
    is_mixed = len({name in INTEGERS for name in binding.values()}) > 1
    return not is_mixed and (binding["A"] == binding["B"] or {binding["A"], binding["B"]} <= FACTORS)


def _function(name, form, binding):
    signature, _, attributes = form.partition(" {")
    operands, results = (side.split() for side in signature.split("->"))
    arguments, lines, types = [], [], []
    for number, operand in enumerate(operands):
        type, constant = _operand(operand, binding)
        types.append(type)
        if constant:
            lines.append(f"%v{number} = {constant} : () -> {type}")
        else:
            arguments.append(f"%v{number}: {type}")
    made = [_operand(result, binding)[0] for result in results]
    attributes = attributes[:-1].replace("ONE", "1" if binding.get("A") in INTEGERS else "1.0")
    attributes = re.sub(r"\b(A|ACC)\b", lambda match: binding[match[0]], attributes)
    values = ", ".join(f"%v{number}" for number in range(len(operands)))
    named = f"%r:{len(made)} = " if made else ""
    properties = f" <{{{attributes}}}>" if attributes else ""
    lines.append(f'{named}"tosa.{name}"({values}){properties} : ({", ".join(types)}) -> ({", ".join(made)})')
    returned = [type for type in made if type.startswith("tensor")][:1]
    lines.append(f"return %r#0 : {returned[0]}" if returned else "return")
    return "\n  ".join([f"func.func @main({', '.join(arguments)}) -> ({''.join(returned)}) {{", *lines]) + "\n}"


def _operand(text, binding):
    """Its type, and the op that makes it if it is a constant."""
    if text.startswith("["):
        length = text.count(",") + 1
        return f"!tosa.shape<{length}>", f'"tosa.const_shape"() <{{values = dense<{text}> : tensor<{length}xindex>}}>'
    shape, element, value = re.fullmatch(r"([\w?*]+):(\w+)=?(\d*)", text).groups()
    element = binding.get(element, element)
    if value and element in BLOCK_SCALED:
        element = "f32"  # the zero point of block-scaled data
    type = f"tensor<{shape}x{element}>"
    literal = value if element in INTEGERS else f"{value}.0" if element in FLOATS else '"0x00"'
    return type, value and f'"tosa.const"() <{{values = dense<{literal}> : {type}}}>'
