"""Reading each version's text, and writing it for another."""

import re

import pytest

from tosa_fold import fold
from tosa_fold.errors import FoldError

EMIT_VERSIONS = ["llvm19", "llvm20", "llvm21", "llvm22", "llvm24-attrdict", "llvm24"]
WINDOW = "kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>"
CONVOLUTION = "dilation = array<i64: 1, 1>, pad = array<i64: 0, 1, 0, 0>"
SCALING = (
    "multiplier = array<i32: 16384>, output_zp = 0 : i32, per_channel = false, scale32 = false, shift = array<i8: 14>"
)


def function(types, *lines):
    """A function as MLIR prints it. `{2x3xf32}` is short for a tensor type."""
    arguments = ", ".join(f"%arg{index}: {{{each}}}" for index, each in enumerate(types.split()))
    body = "".join(f"    {line}\n" for line in (*lines, "return"))
    text = f"module {{\n  func.func @f({arguments}) {{\n{body}  }}\n}}\n\n"
    return re.sub(
        r"\{([\w?*]+|\w+x!quant[^}]*)\}",
        r"tensor<\1>",
        text.replace("u8_scaled", "!quant.uniform<u8:f32, 5.000000e-01>"),
    )


def const(result, value, type):
    return f'{result} = "tosa.const"() <{{value = dense<{value}> : {{{type}}}}}> : () -> {{{type}}}'


def used(text):
    """The same function, returning the result of its last op."""
    name, type = re.findall(r"(%\d+) = .* -> (.*)", text)[-1]
    return text.replace(") {\n", f") -> {type} {{\n", 1).replace("return\n", f"return {name} : {type}\n")


OLD = {
    "constants stay where they are": function(
        "2x3xf32",
        "%0 = tosa.abs %arg0 : ({2x3xf32}) -> {2x3xf32}",
        const("%1", "[1, 0]", "2xi64"),
        const("%2", "0", "1xi8"),
        const("%3", "[1, 0]", "2xi64"),
        "%4 = tosa.transpose %0, %3 : ({2x3xf32}, {2xi64}) -> {3x2xf32}",
        "%5 = tosa.mul %4, %4 {shift = 0 : i8} : ({3x2xf32}, {3x2xf32}) -> {3x2xf32}",
    ),
    "lower ranks": function(
        "2x3xf32 3xf32",
        const("%0", "1.000000e+00", "f32"),
        "%1 = tosa.sub %arg1, %arg0 : ({3xf32}, {2x3xf32}) -> {2x3xf32}",
        "%2 = tosa.pow %1, %0 : ({2x3xf32}, {f32}) -> {2x3xf32}",
    ),
    "fully connected": function(
        "?x2xi8 2xi32",
        const("%0", "[[1, 2], [3, 4]]", "2x2xi8"),
        "%1 = tosa.fully_connected %arg0, %0, %arg1 {quantization_info = #tosa.conv_quant<input_zp = 0, weight_zp = 0>}"
        " : ({?x2xi8}, {2x2xi8}, {2xi32}) -> {?x2xi32}",
    ),
    "a remainder": function(
        "1x4x4x1xf32 1x1x1x1xf32 1xf32",
        f"%0 = tosa.conv2d %arg0, %arg1, %arg2 {{{CONVOLUTION}, stride = array<i64: 3, 2>}}"
        " : ({1x4x4x1xf32}, {1x1x1x1xf32}, {1xf32}) -> {1x2x2x1xf32}",
    ),
    "bounds beyond the type": function(
        "2xi8",
        "%0 = tosa.clamp %arg0 {max_fp = 0.000000e+00 : f32, max_int = 999 : i64, min_fp = 0.000000e+00 : f32,"
        " min_int = 0 : i64} : ({2xi8}) -> {2xi8}",
    ),
    "pad values": function(
        "2xf32 f32",
        const("%0", "[[0, 1]]", "1x2xi64"),
        "%1 = tosa.pad %arg0, %0 : ({2xf32}, {1x2xi64}) -> {3xf32}",
        "%2 = tosa.pad %1, %0, %arg1 : ({3xf32}, {1x2xi64}, {f32}) -> {4xf32}",
    ),
    "unsigned storage": function(
        "2xu8_scaled",
        "%0 = tosa.negate %arg0 {quantization_info = #tosa.unary_quant<input_zp = 200, output_zp = 3>}"
        " : ({2xu8_scaled}) -> {2xu8_scaled}",
        f"%1 = tosa.rescale %0 {{double_round = false, input_zp = 130 : i32, {SCALING}}}"
        " : ({2xu8_scaled}) -> {2xi8}",
    ),
    "a variable in a function": function(
        "2xf32",
        "%0 = tosa.abs %arg0 : ({2xf32}) -> {2xf32}",
        "tosa.variable @a : {2xf32}",
        "tosa.variable @b : {2xf32}",
        "%1 = tosa.variable.read @b : {2xf32}",
        "%2 = tosa.add %0, %1 : ({2xf32}, {2xf32}) -> {2xf32}",
    ),
}


@pytest.mark.parametrize("text", OLD.values(), ids=OLD)
def test_old_text_comes_back_as_it_was(text):
    assert fold(text, passes="") == text


@pytest.mark.parametrize("generic", [False, True])
@pytest.mark.parametrize("emit", [None, *EMIT_VERSIONS])
@pytest.mark.parametrize("text", OLD.values(), ids=OLD)
def test_a_second_run_changes_nothing(text, emit, generic):
    once = fold(used(text), emit=emit, generic=generic)
    assert fold(once, emit=emit, generic=generic) == once


def test_old_constants_are_hoisted_as_the_old_tool_does():
    text = function(
        "2x3xi32",
        "%0 = tosa.abs %arg0 : ({2x3xi32}) -> {2x3xi32}",
        const("%1", "5", "1x1xi32"),
        const("%2", "[1, 0]", "2xi32"),
        const("%3", "7", "1x1xi32"),
        "%4 = tosa.sub %0, %1 : ({2x3xi32}, {1x1xi32}) -> {2x3xi32}",
        "%5 = tosa.transpose %4, %2 : ({2x3xi32}, {2xi32}) -> {3x2xi32}",
        "%6 = tosa.sub %5, %3 : ({3x2xi32}, {1x1xi32}) -> {3x2xi32}",
    )
    assert re.findall("dense<(.*?)>", fold(used(text), passes="canonicalize")) == ["7", "[1, 0]", "5"]


@pytest.mark.parametrize(
    ("emit", "spelled"),
    [
        ("llvm20", '{nan_mode = "IGNORE"}'),
        ("llvm21", '{nan_mode = "IGNORE"}'),
        ("llvm22", "{nan_mode = IGNORE}"),
        ("llvm24-attrdict", "{nan_mode = IGNORE}"),
        ("llvm24", "nan_mode<IGNORE>"),
    ],
)
def test_ignoring_nan_survives(emit, spelled):
    line = "%0 = tosa.maximum %arg0, %arg0 SPELLED : ({2xf32}, {2xf32}) -> {2xf32}"
    source = function("2xf32", line).replace("SPELLED", '{nan_mode = "IGNORE"}')
    assert fold(source, passes="", emit=emit) == function("2xf32", line).replace("SPELLED", spelled)


def test_text_that_fits_every_version_is_written_for_llvm22():
    text = used(function("2xi32", "%0 = tosa.equal %arg0, %arg0 : ({2xi32}, {2xi32}) -> {2xi1}"))
    assert '"tosa.const"() <{values = dense<true>' in fold(text)


def test_the_zero_point_of_unsigned_storage_was_signless():
    assert "dense<-56> : tensor<1xi8>" in fold(OLD["unsigned storage"], passes="", emit="llvm21")
    assert "dense<200> : tensor<1xui8>" in fold(OLD["unsigned storage"], passes="", emit="llvm22")


@pytest.mark.parametrize(
    ("types", "op", "oldest"),
    [
        ("2xf32", "argmin %arg0 axis(0) : ({2xf32}) -> {i32}", "llvm24"),
        ("2xi8", "cast %arg0 input_unsigned(true) : ({2xi8}) -> {2xf32}", "llvm24"),
        (
            "2x2xf32 1xf32",
            "matmul %arg0, %arg0, %arg1, %arg1 : ({2x2xf32}, {2x2xf32}, {1xf32}, {1xf32}) -> {2x2xf32}",
            "llvm24",
        ),
        ("2xf8E5M3FNU", "identity %arg0 : ({2xf8E5M3FNU}) -> {2xf8E5M3FNU}", "llvm24-attrdict"),
        ("?xf32", "dim %arg0 {axis = 0 : i32} : ({?xf32}) -> !tosa.shape<1>", "llvm22"),
        ("1x2x1xf32 1x1xi64", "gather %arg0, %arg1 : ({1x2x1xf32}, {1x1xi64}) -> {1x1x1xf32}", "llvm22"),
        ("1xi8", "negate %arg0, %arg0, %arg0 : ({1xi8}, {1xi8}, {1xi8}) -> {1xi8}", "llvm21"),
        ("1xi32 1xi8", "mul %arg0, %arg0, %arg1 : ({1xi32}, {1xi32}, {1xi8}) -> {1xi32}", "llvm20"),
        ("2xf32", "reduce_max %arg0 axis(0) nan_mode<IGNORE> : ({2xf32}) -> {1xf32}", "llvm20"),
    ],
)
def test_a_refusal_names_the_op_and_the_oldest_version_that_has_it(types, op, oldest):
    text = function(types, f"%0 = tosa.{op}")
    assert op.split()[0] in fold(text, passes="", emit=oldest)
    with pytest.raises(
        FoldError, match=f"(?sm)'tosa.{op.split()[0]}' op .* the oldest version that has it is {oldest}$"
    ) as caught:
        fold(text, passes="", emit=EMIT_VERSIONS[EMIT_VERSIONS.index(oldest) - 1])
    assert (caught.value.line, caught.value.column) == (3, 10)


@pytest.mark.parametrize(
    ("types", "op", "newest"),
    [
        ("2x2xf32 2xi32", "transpose %arg0, %arg1 : ({2x2xf32}, {2xi32}) -> {2x2xf32}", "llvm20"),
        ("2xf32 1x2xi32", "pad %arg0, %arg1 : ({2xf32}, {1x2xi32}) -> {?xf32}", "llvm19"),
        (
            "2xi32",
            f"rescale %arg0 {{double_round = false, input_zp = 5 : i32, {SCALING}}} : ({{2xi32}}) -> {{2xi8}}",
            "llvm20",
        ),
        ("2xu8_scaled", "reverse %arg0 {axis = 0 : i32} : ({2xu8_scaled}) -> {2xui8}", "llvm20"),
        ("?x?xf32 1x2x2xf32", "add %arg0, %arg1 : ({?x?xf32}, {1x2x2xf32}) -> {1x2x2xf32}", "llvm19"),
        (
            "1x2xi16 1x2xi8 1xi48",
            "fully_connected %arg0, %arg1, %arg2 {quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = 0>}"
            " : ({1x2xi16}, {1x2xi8}, {1xi48}) -> {1x1xi48}",
            "llvm20",
        ),
    ],
)
def test_an_op_with_no_new_form_passes_through_the_versions_that_have_it(types, op, newest):
    text = used(function(types, f"%0 = tosa.{op}"))
    assert fold(text) == fold(text, emit=newest) == text
    with pytest.raises(FoldError, match=f"(?s)'tosa.{op.split()[0]}' op .* the newest version that has it is {newest}"):
        fold(text, emit=EMIT_VERSIONS[EMIT_VERSIONS.index(newest) + 1])


@pytest.mark.parametrize(
    ("op", "complaint"),
    [
        ('%0 = "tosa.reshape"(%arg0) {new_shape = "4"} : ({4xi8}) -> {4xi8}', "attribute 'new_shape' failed"),
        ('%0 = "tosa.slice"(%arg0) {start = array<i64: 0>} : ({4xi8}) -> {4xi8}', "requires attribute 'size'"),
        ('"tosa.clamp"(%arg0) {min_int = 0} : ({4xi8}) -> ()', "requires one result"),
        (
            '%0 = "tosa.negate"(%arg0) {quantization_info = #tosa.pad_quant<input_zp = 1>} : ({4xi8}) -> {4xi8}',
            "output_zp",
        ),
        (
            '%0 = "tosa.fully_connected"(%arg0, %arg0, %arg0) : ({4xi8}, {4xi8}, {4xi8}) -> {4xi8}',
            "expects a 2D tensor",
        ),
    ],
)
def test_a_faulty_old_op_is_a_located_error(op, complaint):
    with pytest.raises(FoldError, match=complaint) as caught:
        fold(function("4xi8", op))
    assert caught.value.line == 3


def test_what_only_old_versions_allow_is_refused_in_new_text():
    pool = f"%0 = tosa.max_pool2d %arg0 {{{WINDOW}, nan_mode = IGNORE}} : ({{1x5x4x1xf32}}) -> {{1x2x2x1xf32}}"
    with pytest.raises(FoldError, match="divisible"):
        fold(function("1x5x4x1xf32", pool))


def test_the_data_of_unsigned_storage_was_signless():
    old = function("", '%0 = "tosa.const"() <{value = dense<[-1, 2]> : {2xi8}}> : () -> {2xu8_scaled}')
    new = fold(old, passes="", emit="llvm22")
    assert "dense<[255, 2]> : tensor<2xui8>" in new
    assert fold(old, passes="") == fold(new, passes="", emit="llvm20") == old


def test_variables_of_one_name_stay_in_their_functions():
    body = "tosa.variable @v : tensor<2xf32>\n%0 = tosa.variable.read @v : tensor<2xf32>\nreturn"
    text = f"func.func @f() {{ {body} }} func.func @g() {{ {body} }}"
    assert re.findall(r"func.func|tosa.variable ", fold(text)) == ["func.func", "tosa.variable "] * 2
    with pytest.raises(FoldError, match="a name that its module has already"):
        fold(text, emit="llvm22")


def test_a_leftover_attribute_does_not_come_to_mean_something():
    line = "%0 = tosa.pad %arg0, %p, %arg0 {input_zp = 4 : i32} : ({1xi8}, !tosa.shape<2>, {1xi8}) -> {2xi8}"
    text = function("1xi8", "%p = tosa.const_shape {values = dense<[0, 1]> : {2xindex}} : () -> !tosa.shape<2>", line)
    assert "input_zp = 4" in fold(text, passes="")
    assert "input_zp" not in fold(text, passes="", emit="llvm19")


def test_an_op_with_no_new_form_is_not_folded():
    rescale = f"%1 = tosa.rescale %0 {{double_round = false, input_zp = 5 : i32, {SCALING}}} : ({{2xi32}}) -> {{2xi8}}"
    text = used(function("", const("%0", "[1, 2]", "2xi32"), rescale))
    assert fold(text) == text


def test_a_reshape_that_a_rewrite_makes_has_a_ranked_result_for_old_readers():
    transpose = "%1 = tosa.transpose %arg0, %0 : ({1x2xf32}, {2xi32}) -> {*xf32}"
    once = fold(used(function("1x2xf32", const("%0", "[1, 0]", "2xi32"), transpose)))
    assert "tosa.reshape %arg0 {new_shape = array<i64: 2, 1>} : (tensor<1x2xf32>) -> tensor<2x1xf32>" in once
    assert fold(once) == once


def test_a_zero_point_may_use_all_of_its_64_bits():
    info = f"quantization_info = #tosa.matmul_quant<a_zp = {-(2**63)}, b_zp = {2**63 - 1}>"
    matmul = f"%1 = tosa.matmul %arg0, %arg0 {{{info}}} : ({{1x2x2xi8}}, {{1x2x2xi8}}) -> {{1x2x2xi32}}"
    assert info in fold(used(function("1x2x2xi8", matmul)))


@pytest.mark.parametrize("emit", ["llvm19", "llvm20"])
@pytest.mark.parametrize("source", ["%c", "%x"])
@pytest.mark.parametrize(
    "op",
    [
        "tosa.reshape {}, %s : (tensor<2xf32>, !tosa.shape<2>)",
        "tosa.pad {}, %s, %zero : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>)",
    ],
)
def test_an_unranked_result_is_at_its_fixpoint_for_old_readers(emit, source, op):
    text = f"""func.func @f(%x: tensor<2xf32>) -> tensor<*xf32> {{
      %c = "tosa.const"() <{{values = dense<[1.0, 2.0]> : tensor<2xf32>}}> : () -> tensor<2xf32>
      %zero = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
      %s = tosa.const_shape {{values = dense<[2, 1]> : tensor<2xindex>}} : () -> !tosa.shape<2>
      %r = {op.format(source)} -> tensor<*xf32>
      return %r : tensor<*xf32>
    }}"""
    once = fold(text, emit=emit)
    assert fold(once, emit=emit) == once and (op.split()[0] in once) == (source == "%x")


def test_a_contradiction_that_lowering_exposes_is_not_printed():
    text = """func.func @f(%x: tensor<?xf32>) -> tensor<7xf32> {
      %half = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
      %size = tosa.add_shape %half, %half : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
      %y = tosa.reshape %x, %size : (tensor<?xf32>, !tosa.shape<1>) -> tensor<7xf32>
      return %y : tensor<7xf32>
    }"""
    assert "array<i64: 4>" in fold(text.replace("7x", "4x"), no_fold=True, emit="llvm19")
    with pytest.raises(FoldError, match=r"(?s):4:12: error: 'tosa.reshape'.*once constants and shapes are known"):
        fold(text, no_fold=True, emit="llvm19")
