"""A translation between versions keeps an op's meaning, or refuses."""

import re

import pytest
from random_motifs import generate
from small_functions import const, function, old_const, one_op

from tosa_fold import fold
from tosa_fold.errors import FoldError

EMIT_VERSIONS = ["llvm19", "llvm20", "llvm21", "llvm22", "llvm24-attrdict", "llvm24"]
WINDOW = "dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
NAN, INFINITY = "0x7FC00000", "0x7F800000"


def folded_numbers(text):
    [data] = re.findall(r"dense<(.*?)>", fold(text))
    return [float(number) for number in re.findall(r"[-+.\de]+", data)]


def transpose_conv(attributes, result):
    """Of [1, 10, 100] with the kernel [1, 2, 3] at stride 2, which unpadded is [1, 2, 13, 20, 130, 200, 300]."""
    return function(
        "",
        old_const("%x", "[[[[1.0], [10.0], [100.0]]]]", "1x1x3x1xf32"),
        old_const("%w", "[[[[1.0], [2.0], [3.0]]]]", "1x1x3x1xf32"),
        old_const("%b", "0.0", "1xf32"),
        f'%r = "tosa.transpose_conv2d"(%x, %w, %b) {{{attributes}}}'
        f" : ({{1x1x3x1xf32}}, {{1x1x3x1xf32}}, {{1xf32}}) -> {{{result}xf32}}",
    )


@pytest.mark.parametrize(
    ("pad", "expected"),
    [
        ("1, 0", [2, 13, 20, 130, 200, 300]),
        ("1, 2", [2, 13, 20, 130]),
        ("2, 0", [13, 20, 130]),
        ("1, 0", [0, 1, 2, 13, 20, 130, 200, 300]),
        ("-1, 0", [2, 13, 20, 130, 200, 300]),
    ],
)
def test_a_bracketed_out_pad_is_taken_off_unless_the_size_shows_it_added(pad, expected):
    size = len(expected)
    text = transpose_conv(f"out_pad = [0, 0, {pad}], out_shape = [1, 1, {size}, 1], stride = [1, 2]", f"1x1x{size}x1")
    assert folded_numbers(text) == folded_numbers(fold(text, no_fold=True)) == expected


@pytest.mark.parametrize("result", ["1x1x?x1", "*"])
def test_out_shape_decides_a_size_that_the_result_leaves_open(result):
    lists = "out_pad = array<i64: 0, 0, 0, 0>, out_shape = array<i64: 1, 1, 5, 1>, stride = array<i64: 1, 2>"
    text = transpose_conv(lists, result)
    assert "out_pad([0, 0, 0, -2])" in fold(text, no_fold=True, emit="llvm24")
    assert lists in fold(text, no_fold=True)


def test_an_out_shape_that_no_out_pad_can_stand_for_is_refused():
    lists = "out_pad = array<i64: 0, 0, 0, 0>, out_shape = array<i64: 1, 1, 5, 1>, stride = array<i64: 1, 2>"
    text = function(
        "%x: {1x1x?x1xf32}, %w: {1x1x3x1xf32}, %b: {1xf32}",
        f"%r = tosa.transpose_conv2d %x, %w, %b {{{lists}}}"
        " : ({1x1x?x1xf32}, {1x1x3x1xf32}, {1xf32}) -> {1x1x?x1xf32}",
    )
    assert lists in fold(text)
    with pytest.raises(FoldError, match="out_shape"):
        fold(text, emit="llvm22")


ROWS = f"[[1.0, {NAN}, 3.0, {NAN}], [{INFINITY}, 0.0, {NAN}, 1.0], [1.0, 5.0, 3.0, 2.0]]"
POSITIONS = {"IGNORE": [2, 0, 1], "PROPAGATE": [1, 2, 1]}


def argmax(rows, mode=""):
    return function("", rows, f"%r = tosa.argmax %x {{axis = 1 : i32{mode}}} : ({{3x4xf32}}) -> {{3xi32}}")


@pytest.mark.parametrize("emit", EMIT_VERSIONS)
def test_the_argmax_of_llvm19_passes_over_nan(emit):
    text = argmax(old_const("%x", ROWS, "3x4xf32"))
    assert folded_numbers(fold(text, no_fold=True, emit=emit)) == POSITIONS["IGNORE"]


@pytest.mark.parametrize("emit", EMIT_VERSIONS)
@pytest.mark.parametrize("mode", POSITIONS)
def test_either_argmax_survives_any_version(mode, emit):
    text = argmax(const("%x", ROWS, "3x4xf32"), f", nan_mode = {mode}")
    assert folded_numbers(fold(text, no_fold=True, emit=emit)) == POSITIONS[mode]


def test_an_unranked_argmax_that_finds_nan_is_refused_for_llvm19():
    text = function("%x: {*xf32}", "%r = tosa.argmax %x {axis = 0 : i32, nan_mode = PROPAGATE} : ({*xf32}) -> {*xi32}")
    with pytest.raises(FoldError, match="nan_mode PROPAGATE"):
        fold(text, emit="llvm19")


def convolution(input, result, acc_type=None, weight=None):
    types = f"{{1x1x1x2x{input}}}, {{1x1x1x2x{weight or input}}}, {{1x{result}}}"
    arguments = ", ".join(f"{name}: {type}" for name, type in zip(("%x", "%w", "%b"), types.split(", ")))
    if acc_type is None:
        return function(arguments, f"%r = tosa.conv2d %x, %w, %b {{{WINDOW}}} : ({types}) -> {{1x1x1x1x{result}}}")
    return function(
        arguments,
        const("%z", "0.0" if "f" in input else "0", f"1x{input}"),
        f"%r = tosa.conv2d %x, %w, %b, %z, %z {{acc_type = {acc_type}, {WINDOW}}}"
        f" : ({types}, {{1x{input}}}, {{1x{input}}}) -> {{1x1x1x1x{result}}}",
    )


@pytest.mark.parametrize(
    ("element", "acc_type", "sums_in"), [("f16", "f32", "f32"), ("bf16", "f32", "f32"), ("f16", "f16", "f16")]
)
def test_a_convolution_for_llvm19_gives_the_type_that_it_has_to_sum_in(element, acc_type, sums_in):
    once = fold(convolution(element, element, acc_type), emit="llvm19")
    assert re.search(rf"tosa.conv2d .* -> tensor<1x1x1x1x{sums_in}>", once)
    assert fold(once) == once


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_a_convolution_of_llvm19_gains_no_casts_in_its_own_version(element):
    assert "cast" not in fold(convolution(element, element), emit="llvm19")


@pytest.mark.parametrize(
    ("input", "result", "acc_type"),
    [("f8E5M2", "f16", "f16"), ("f8E5M2", "f32", "f32"), ("f16", "f32", "f32"), ("i16", "i48", "i48")],
)
def test_an_upgraded_accumulator_holds_the_result(input, result, acc_type):
    text = convolution(input, result, weight="i8" if input == "i16" else None)
    assert f"acc_type({acc_type})" in fold(text, emit="llvm24")


@pytest.mark.parametrize(("input", "result"), [("f64", "f64"), ("i8", "i48")])
def test_a_sum_too_wide_for_any_accumulator_stays_in_llvm19(input, result):
    text = convolution(input, result)
    assert "acc_type" not in fold(text)
    with pytest.raises(FoldError, match=f"a sum in {result}"):
        fold(text, emit="llvm22")


PADDING = "%p = tosa.const_shape {values = dense<[0, 1]> : {2xindex}} : () -> !tosa.shape<2>"
LEFTOVERS = [
    ("pad %x, %p, %x {quantization_info = #tosa.pad_quant<input_zp = 5>}", "{1xi8}, !tosa.shape<2>, {1xi8}", "2xi8"),
    ("mul %x, %x, %x {shift = 0 : i32}", "{1xi8}, {1xi8}, {1xi8}", "1xi32"),
    ("reshape %x, %q {new_shape = [1, 1]}", "{1xi8}, !tosa.shape<2>", "1x1xi8"),
    (
        "negate %x, %x, %x {quantization_info = #tosa.unary_quant<input_zp = 1, output_zp = 1>}",
        "{1xi8}, {1xi8}, {1xi8}",
        "1xi8",
    ),
]


@pytest.mark.parametrize("emit", [None, "llvm24"])
@pytest.mark.parametrize(("op", "operands", "result"), LEFTOVERS)
def test_a_leftover_attribute_passes_through_and_is_no_sign_of_age(op, operands, result, emit):
    text = function(
        "%x: {1xi8}",
        PADDING,
        PADDING.replace("%p", "%q").replace("[0, 1]", "1"),
        "%m = tosa.maximum %x, %x {nan_mode = IGNORE} : ({1xi8}, {1xi8}) -> {1xi8}",
        f"%r = tosa.{op} : ({operands}) -> {{{result}}}",
    )
    leftover = op[op.index(" {") :]
    written = fold(text, no_fold=True, emit=emit)
    assert leftover in written
    assert written.replace(leftover, "") == fold(text.replace(leftover, ""), no_fold=True, emit=emit)


def test_out_shape_beside_zero_points_decides_nothing():
    lists = "out_pad = array<i64: 0, 0, 0, 0>, out_shape = array<i64: 1, 9, 9, 1>, stride = array<i64: 1, 1>"
    text = function(
        "",
        const("%x", "2.0", "1x1x1x1xf32"),
        const("%z", "0.0", "1xf32"),
        f"%r = tosa.transpose_conv2d %x, %x, %z, %z, %z {{acc_type = f32, {lists}}}"
        " : ({1x1x1x1xf32}, {1x1x1x1xf32}, {1xf32}, {1xf32}, {1xf32}) -> {1x1x1x1xf32}",
    )
    assert folded_numbers(text) == [4]
    assert lists in fold(text, no_fold=True)


@pytest.mark.parametrize("unranked", ["4x", "2x4x"])
@pytest.mark.parametrize("ranked", ["", "1x1x1x"])
def test_ranks_may_turn_out_to_differ_in_old_text(unranked, ranked):
    text = function(
        f"%a: {{{unranked}f32}}, %b: {{{ranked}f32}}",
        f"%0 = tosa.abs %a : ({{{unranked}f32}}) -> {{*xf32}}",
        f"%1 = tosa.sub %0, %b : ({{*xf32}}, {{{ranked}f32}}) -> {{*xf32}}",
        "%2 = tosa.exp %1 : ({*xf32}) -> {*xf32}",
    )
    shape = "1x" * (ranked.count("x") - unranked.count("x")) + unranked
    for options in ({"passes": "tosa-infer-shapes"}, {}, {"emit": "llvm22"}):
        assert re.search(rf"tosa.sub .* -> tensor<{shape}f32>", fold(text, **options))
    assert "reshape" not in fold(text, no_fold=True)


def test_a_ranked_operand_does_not_decide_the_rank_of_an_unranked_one():
    text = function(
        "%a: {*xf32}, %b: {f32}",
        "%0 = tosa.sub %a, %b : ({*xf32}, {f32}) -> {*xf32}",
        "%1 = tosa.exp %0 : ({*xf32}) -> {*xf32}",
    )
    assert "-> tensor<f32>" not in fold(text)


def branches(name, perms):
    return f"""{name} = "tosa.cond_if"(%c, %x) ({{
    ^bb0(%a: {{2x2xf32}}):
      {old_const("%p", perms, "2xi32")}
      %t = tosa.transpose %a, %p : ({{2x2xf32}}, {{2xi32}}) -> {{2x2xf32}}
      %u = tosa.transpose %t, %p : ({{2x2xf32}}, {{2xi32}}) -> {{2x2xf32}}
      %e = tosa.exp %u : ({{2x2xf32}}) -> {{2x2xf32}}
      tosa.yield %e : {{2x2xf32}}
    }}, {{
    ^bb0(%a: {{2x2xf32}}):
      tosa.yield %a : {{2x2xf32}}
    }}) : ({{i1}}, {{2x2xf32}}) -> {{2x2xf32}}"""


@pytest.mark.parametrize("generic", [False, True])
def test_old_text_that_loses_every_sign_of_its_age_is_at_its_fixpoint(generic):
    text = function(
        "%c: {i1}, %x: {2x2xf32}",
        branches("%r", "[0, 1]"),
        branches("%s", "[1, 0]"),
        "%d = tosa.pow %r, %s : ({2x2xf32}, {2x2xf32}) -> {2x2xf32}",
        "%m = tosa.reduce_max %d {axis = 0 : i32} : ({2x2xf32}) -> {1x2xf32}",
    )
    once = fold(text, generic=generic)
    assert once.count('"tosa.cond_if"') == once.count("cond_if") == 1
    assert fold(once, generic=generic) == once


FINE, COARSE = "!quant.uniform<i8:f32, 0.25>", "!quant.uniform<i8:f32, 0.5>"
POOL = "acc_type = i32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
SPREAD = "acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"


# Each reader's answer is that of its own mlir-opt.
@pytest.mark.parametrize(
    ("text", "refused"),
    [
        (convolution("f8E5M2", "f32", "f32"), ["llvm20", "llvm21", "llvm22"]),
        (one_op("gather", ["1x2x3xf32", "*xi32"], "1x4x3xf32"), ["llvm19", "llvm20"]),
        (one_op("clamp", ["2xi1"], "2xi1", "min_val = false, max_val = true"), ["llvm19", "llvm20", "llvm21"]),
        (one_op("mul", ["*xf32", "2xf32", "1xi8=0"], "2xf32"), ["llvm20"]),
        (one_op("matmul", ["1x2x2xf16", "1x2x2xf32", "1xf16=0.0", "1xf32=0.0"], "1x2x2xf32"), ["llvm21"]),
        (one_op("avg_pool2d", [f"1x1x1x1x{FINE}", "1xi8=0", "1xi8=0"], f"1x1x1x1x{COARSE}", POOL), EMIT_VERSIONS[4:]),
        (one_op("negate", [f"2x{FINE}", "1xi8=0", "1xi8=0"], f"2x{COARSE}"), EMIT_VERSIONS[2:]),
        (one_op("mul", [f"2x{FINE}", f"2x{FINE}", "1xi8=1"], f"2x{FINE}"), EMIT_VERSIONS[2:5]),
        (
            one_op(
                "transpose_conv2d", ["1x1x1x1xf32", "2x1x1x1xf32", "2xf32", *["1xf32=0.0"] * 2], "1x1x1x?xf32", SPREAD
            ),
            ["llvm21"],
        ),
    ],
    ids=range(9),
)
def test_what_a_reader_refuses_is_not_written_for_it(text, refused):
    for emit in EMIT_VERSIONS:
        if emit in refused:
            with pytest.raises(FoldError, match=f"which {emit} cannot express"):
                fold(text, no_fold=True, emit=emit)
        else:
            assert "tosa." in fold(text, no_fold=True, emit=emit)


@pytest.mark.parametrize("emit", EMIT_VERSIONS)
def test_the_result_of_a_table_has_a_rank_where_the_reader_needs_one(emit):
    written = fold(one_op("table", ["2xi8", "256xi8"], "*xi8"), emit=emit)
    assert ("tosa.identity" in written) == (emit in ("llvm20", "llvm21"))
    assert fold(written, emit=emit) == written


@pytest.mark.parametrize("emit", ["llvm19", "llvm20", "llvm21", "llvm24"])
def test_the_full_job_on_generated_graphs_is_at_its_fixpoint_in_each_spelling(emit):
    written = 0
    for seed in range(25):
        options = {"generic": seed % 5 == 0}
        try:
            once = fold(generate(seed)[1], emit=emit, **options)
        except FoldError as refusal:
            assert "version that has it" in str(refusal)
            continue
        assert fold(once, **options) == once, seed
        written += 1
    assert written > 12


@pytest.mark.parametrize("source", ["%x", "%k"])
def test_the_flips_that_stand_for_unsigned_data_in_llvm19_are_folded_and_shared(source):
    flags = "input_unsigned = true, output_unsigned = false, per_channel = false, scale32 = true"
    rescale = (
        f"{{{flags}, rounding_mode = SINGLE_ROUND}} : ({{2xi8}}, {{1xi32}}, {{1xi8}}, {{1xi8}}, {{1xi8}}) -> {{2xi8}}"
    )
    text = function(
        "%x: {2xi8}",
        const("%k", "[-56, 3]", "2xi8"),
        const("%m", "1073741824", "1xi32"),
        const("%s", "32", "1xi8"),
        const("%z", "-100", "1xi8"),
        f"%a = tosa.rescale {source}, %m, %s, %z, %z {rescale}",
        f"%b = tosa.rescale {source}, %m, %s, %s, %z {rescale}",
        "%r = tosa.bitwise_or %a, %b : ({2xi8}, {2xi8}) -> {2xi8}",
    )
    written = fold(text, emit="llvm19", check=True)
    assert written.count("tosa.bitwise_xor") <= 1 and fold(written) == written


@pytest.mark.parametrize(
    ("input", "output", "unsigned"),
    [("i8", "i8", ("true", "true")), ("i8", "i32", ("true", "false")), ("i32", "i8", ("false", "true"))],
)
def test_a_rescale_that_the_specification_forbids_does_not_become_legal_in_llvm19(input, output, unsigned):
    flags = "input_unsigned = {}, output_unsigned = {}, per_channel = false, scale32 = true".format(*unsigned)
    types = f"({{2x{input}}}, {{1xi32}}, {{1xi8}}, {{1x{input}}}, {{1x{output}}}) -> {{2x{output}}}"
    text = function(
        f"%x: {{2x{input}}}",
        const("%m", "1073741824", "1xi32"),
        const("%s", "32", "1xi8"),
        const("%in", "0", f"1x{input}"),
        const("%out", "0", f"1x{output}"),
        f"%r = tosa.rescale %x, %m, %s, %in, %out {{{flags}, rounding_mode = SINGLE_ROUND}} : {types}",
    )
    with pytest.raises(FoldError, match="which llvm19 cannot express"):
        fold(text, emit="llvm19")
