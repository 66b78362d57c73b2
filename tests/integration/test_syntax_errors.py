"""Damaged text gets one located error in the user's terms, and text beyond a limit a quick refusal."""

import re

import pytest

import tosa_fold
from tosa_fold.errors import FoldError, InternalError

VALUE = '%a = "t.make"() : () -> i1\n'
FUNCTION = """#where = loc("model.py":1:2)
func.func @f(%x: tensor<2xf32> {t.name = "x"}) -> tensor<2xf32> {
  %w = "tosa.const"() <{values = dense_resource<w> : tensor<2xf32>}> : () -> tensor<2xf32> loc(#where)
  %y = tosa.maximum %x, %w {nan_mode = IGNORE, t.list = dense<[1, 2]> : tensor<2xi8>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
{-# dialect_resources: { builtin: { w: "0x040000000000803F00000040" } } #-}"""  # noqa: E501


def reprint(text, **options):
    return tosa_fold.fold(text, no_fold=True, **options)


def holding(attribute):
    return f'"t.op"() {{v = {attribute}}} : () -> ()'


def refusal(text, **options):
    with pytest.raises(FoldError) as caught:
        reprint(text, **options)
    assert not isinstance(caught.value, InternalError)
    return caught.value


def assert_refused_at_mark(text, words):
    """`§` stands where the error has to point."""
    before = text.partition("§")[0]
    error = refusal(text.replace("§", ""))
    assert words in error.message
    assert (error.line, error.column) == (before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)


@pytest.mark.parametrize(
    ("attribute", "words"),
    [
        ("§256 : i8", "integer constant out of range for attribute"),
        ("§128 : si8", "integer constant out of range for attribute"),
        ("§-1 : ui8", "negative integer literal not valid for unsigned integer type"),
        ("§1.5 : i8", "floating point value not valid for specified type"),
        ("§1 : f32", "unexpected decimal integer literal for a floating point value"),
        ("§0x10000 : f16", "hexadecimal float constant out of range for type"),
        ("§-0x1 : f16", "hexadecimal float literal should not have a leading minus"),
        ("dense<[1, §-129]> : tensor<2xi8>", "integer constant out of range for type"),
        ("dense<[1, §2.0]> : tensor<2xi8>", "expected integer elements, but parsed floating-point"),
        ("dense<§true> : tensor<2xi8>", "expected i1 type for 'true' or 'false' values"),
        ("§dense<[1, 2]> : tensor<3xi8>", "inferred shape of elements literal ([2]) does not match type ([3])"),
        ("§dense<[[1], [2, 3]]> : tensor<2x2xi8>", "ranks are not consistent between elements"),
        ("§dense<1> : tensor<?xi8>", "elements literal type must have static shape"),
        ("§dense<> : tensor<1xi8>", "parsed zero elements"),
        ('dense<§"0x0102"> : tensor<3xi8>', "elements hex data size is invalid for provided type"),
        ('dense<§"0x010101"> : tensor<9xi1>', "elements hex data size is invalid for provided type"),
        ('dense<§"12"> : tensor<1xi8>', "expected string containing hex digits starting with `0x`"),
        ("§sparse<[[2]], [1]> : tensor<2xi8>", "not contained within the value shape"),
        (r'§"a\qb"', "unknown escape in string literal"),
        ("{a, §a}", "duplicate key 'a' in dictionary attribute"),
        ("[1 §2]", "expected ',' or ']'"),
        ("[1, §]", "expected attribute value"),
        ("§#nowhere", "undefined symbol alias id 'nowhere'"),
        ("tensor<2x§f33>", "there is no type 'f33'"),
        ("tensor<2x§>", "expected non-function type"),
        ("tensor<§9223372036854775808xi8>", "invalid dimension"),
        ("!t.open<(§>", "expected ')' to balance the brackets"),
        ("!quant.uniform<i8<§-200:5>:f32, 1.0>", "illegal storage type minimum: -200"),
        ("affine_map<(i) -> (§j)>", "use of undeclared identifier"),
        ("§é", "unexpected character"),
    ],
)
def test_bad_attribute(attribute, words):
    assert_refused_at_mark(holding(attribute), words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('"t.use"(§%a) : (i1) -> ()', "use of undeclared SSA value name"),
        (VALUE + '%b = "t.use"(%a, §%c) : (i1, i1) -> i1\n' + '"t.end"() : () -> ()', "use of undeclared SSA value"),
        (VALUE + "§" + VALUE + VALUE, "redefinition of SSA value '%a'"),
        (VALUE + '"t.use"(§%a) : (i8) -> ()', "use of value '%a' expects different type than prior uses: 'i8' vs 'i1'"),
        (VALUE + '"t.use"(§%a#1) : (i1) -> ()', "reference to invalid result number"),
        ('"t.use"(%a) : (i8) -> ()\n§' + VALUE, "definition of SSA value '%a#0' has type 'i1'"),
        ('§%a, %b = "t.make"() : () -> i1', "operation defines 1 results but was provided 2 to bind"),
        ('§%a = "t.make"() : () -> ()', "cannot name an operation with no results"),
        ('"t.op"() ({' + VALUE + '}) : () -> ()\n"t.use"(§%a) : (i1) -> ()', "use of undeclared SSA value name"),
        ('"t.op"() ({"t.br"()[§^gone] : () -> ()}) : () -> ()', "reference to an undefined block"),
        ('"t.op"() ({^a: §^a:}) : () -> ()', "redefinition of block '^a'"),
        ("#a = 1\n§#a = 2", "redefinition of attribute alias id 'a'"),
        ('"t.op"() : () -> () loc(§#a)', "operation location alias was never defined"),
        (
            "%a = §fill ins(%b : f32)",
            "custom op 'fill' is unknown",
        ),
        ("%a = §tosa.addd %b : (i1) -> i1", "custom op 'tosa.addd' is unknown"),
        ("%a = tosa.abs %b §axis(1) : (i1) -> i1", "'tosa.abs' has no clause 'axis'"),
        ("%a = §tosa.abs %b {nan_mode = IGNORE} : (i1) -> i1", "'tosa.abs' has no 'nan_mode'"),
        ("%a = tosa.abs %b§\n%c = tosa.abs %a : (i1) -> i1", "expected ':'"),
        ("§func.func @f() {}", "expected non-empty function body"),
        ("module {§\n", "but the file ends here"),
        ('{-# dialect_resources: {builtin: {w: §"0x0300000001"}} #-}', "got non-power-of-2 value: 3"),
        ('{-# dialect_resources: {builtin: {w: §"0x0000000001"}} #-}', "got non-power-of-2 value: 0"),
        ('{-# dialect_resources: {builtin: {w: §"0x01"}} #-}', "to encode alignment in first 4 bytes"),
        ("{-# §resources: {} #-}", "unknown key 'resources' in file metadata dictionary"),
    ],
)
def test_bad_text(text, words):
    assert_refused_at_mark(text, words)


def test_a_file_cut_off_anywhere_is_refused_in_plain_words():
    body = FUNCTION.index("{\n") + 1
    inside = [*range(body, FUNCTION.index("\n{-#")), *range(FUNCTION.index("{-#") + 1, len(FUNCTION))]
    for length in inside:
        error = refusal(FUNCTION[:length])
        assert error.line >= FUNCTION.count("\n", 0, length - 3)
        assert not re.search(r"[A-Z]{4}|\$END", error.message), error.message


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "\n"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace(" ", " // 注釈 \udce9 %x = {\n"),
        lambda text: text.replace("\n", ' // loc("not here")\n'),
        lambda text: re.sub(r"(?<=[(<\[,])|(?=[)\],])|(?<=2)(?=x[fi])", "  ", text),
        lambda text: text.replace("803F", "803f"),
    ],
)
def test_layout_does_not_matter(respell):
    assert reprint(respell(FUNCTION)) == reprint(FUNCTION)
    assert "loc(#loc3)" in reprint(respell(FUNCTION), debuginfo=True)
    assert "not here" not in reprint(respell(FUNCTION), debuginfo=True)


@pytest.mark.parametrize("text", ["", " \n", "// nothing"])
def test_an_empty_file_is_an_empty_module(text):
    assert reprint(text) == "module {\n}\n\n"


def doubling(sigil, first, template, count=60):
    lines = [f"{sigil}a{n + 1} = {template.replace('@', f'{sigil}a{n}')}" for n in range(count)]
    return "\n".join([f"{sigil}a0 = {first}", *lines, ""])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (holding("[" * 100_000), "nesting is deeper than the limit of 100"),
        (holding("dense<" + "[" * 5000 + "1" + "]" * 5000 + "> : tensor<i8>"), "nesting is deeper"),
        (holding("tensor<f32, " * 5000), "nesting is deeper"),
        ("module {" * 100_000, "nesting is deeper"),
        (doubling("#", "1", "[@]", 500), "nesting is deeper"),
        (holding(f"tensor<{'1x' * 65}i8>"), "rank is above the limit of 64"),
        (holding(f"tensor<{'1x?x' * 100_000}i8>"), "rank is above the limit of 64"),
        (holding("9" * 100_000), "number is longer than the limit"),
        (holding("1." + "9" * 100_000), "number is longer than the limit"),
        (holding("i99999999"), "integer bitwidth is limited"),
        (holding(f"affine_map<(i, j) -> ({'i mod 2 + j floordiv 3 + ' * 5000}1)>"), "longer than the limit"),
        (doubling("#", "1", "[@, @]"), "alias expands to more than the limit"),
        (doubling("!", "i1", "tuple<@, @>"), "alias expands to more than the limit"),
        (doubling("#", "1", "[tensor<i1, @>, tensor<i1, @>]"), "alias expands to more than the limit"),
        (doubling("#", 'loc("f")', "loc(callsite(@ at @))") + holding("tensor<i1, #a60>"), "a location expands"),
        (doubling("#", "1", "#t.pair<@, @>"), "alias expands to more than the limit"),
        (doubling("#", "1", "[@, @]", 18) + holding(f"[{'#a18, ' * 1000}1]"), "aliases expand to more than the limit"),
    ],
    ids=lambda value: value[:24],
)
def test_limits(text, words):
    error = refusal(text)
    assert words in error.message
    assert error.line is not None


@pytest.mark.parametrize("generic", [False, True])
def test_nesting_within_the_limit_is_printed(generic):
    inner = holding("{k = " * 49 + "1" + "}" * 49)
    assert reprint("module {" * 50 + inner + "}" * 50, generic=generic).count("{k = ") == 49


def test_call_stacks_may_be_deeper_than_the_nesting_limit():
    text = doubling("#", 'loc("f")', 'loc(callsite("g" at @))', 3000) + '"t.op"() : () -> () loc(#a3000)'
    assert reprint(text, debuginfo=True).count("callsite") == 3000
    assert reprint(text, debuginfo=True, local_scope=True).count("callsite") == 3000


def test_shared_locations_expand_only_when_asked():
    text = doubling("#", 'loc("f")', "loc(callsite(@ at @))") + '"t.op"() : () -> () loc(#a60)'
    assert reprint(text, debuginfo=True).count("callsite") == 60
    assert "a location expands to more" in refusal(text, debuginfo=True, local_scope=True).message


def test_a_huge_type_allocates_nothing():
    attribute = "dense<1.000000e+00> : tensor<1000000000x1000000000xf32>"
    assert attribute in reprint(holding(attribute))
    assert "does not match type" in refusal(holding(f"dense<[{'1, ' * 2000}1]> : tensor<{10**18}xi8>")).message


def test_locations_inside_the_attributes_of_locations_count_as_nesting():
    text = doubling("#", 'loc("f")', 'loc("n"(fused<@>["g"]))', 5000) + '"t.op"() : () -> () loc(#a5000)'
    assert "nesting is deeper" in refusal(text, debuginfo=True).message


@pytest.mark.parametrize(
    ("middle", "words"),
    [("§300", "out of range"), ("§x", "expected element literal"), ("§1.5", "expected integer elements")],
)
def test_a_fault_deep_in_a_long_list_is_found(middle, words):
    assert_refused_at_mark(holding(f"dense<[{'1, ' * 99_998}{middle}, 1]> : tensor<100000xi8>"), words)


def test_a_long_list_that_is_too_short_or_cut_off():
    assert_refused_at_mark(holding(f"dense<§[{'1, ' * 99_998}1]> : tensor<100000xi8>"), "(99999 elements) does not")
    assert "the file ends here" in refusal('"t.op"() {v = dense<[' + "1, " * 100_000).message


def test_long_comments_and_strings():
    assert reprint("// a remark\n" * 5000 + VALUE + "//\n" * 5000 + FUNCTION) == reprint(VALUE + FUNCTION)
    assert '"' + r"\\n\0A\22\09\FF\\" * 5000 + '"' in reprint(holding('"' + r"\\n\n\"\t\ff\\" * 5000 + '"'))


@pytest.mark.parametrize("escape", [r"\x41", r"\4", r"\4g", r"\u0041", "\\ "])
def test_only_mlirs_escapes_are_known(escape):
    assert "unknown escape" in refusal(holding(f'"{escape}"')).message


def test_a_shape_is_never_elided():
    text = "%0 = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>"
    assert "dense<[1, 2, 3]>" in reprint(text, elide_elements_over=2)


def test_a_unit_attribute_is_spelled_for_every_version_that_the_result_fits():
    text = """func.func @f(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
      %dead = tosa.minimum %x, %y {nan_mode = "IGNORE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      %0 = tosa.maximum %x, %y {t.flag} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      return %0 : tensor<2xf32>
    }"""
    once = tosa_fold.fold(text)
    assert "{t.flag = unit}" in once
    assert tosa_fold.fold(once) == once


def test_llvm24s_space_for_an_absent_clause_needs_another_sign_of_that_version():
    text = """func.func @f(%x: tensor<2xf32>) -> tensor<2xf16> {
      %dead = tosa.reverse %x axis(0) : (tensor<2xf32>) -> tensor<2xf32>
      %0 = tosa.cast %x : (tensor<2xf32>) -> tensor<2xf16>
      return %0 : tensor<2xf16>
    }"""
    once = tosa_fold.fold(text)
    assert tosa_fold.fold(once) == once
    assert "tosa.cast %0  :" in tosa_fold.fold(text.replace("cast %x", "cast %dead"))


def test_equal_sparse_indices_stay_a_list():
    attribute = "sparse<[[0, 0], [0, 0]], [5, 6]> : tensor<2x2xi8>"
    assert attribute in reprint(holding(attribute))


def test_an_operand_that_repeats_is_located_at_the_use_that_is_wrong():
    text = VALUE + '%b = "t.use"(%a, §%a) : (i1, i8) -> i1\n"t.end"() : () -> ()'
    assert_refused_at_mark(text, "expects different type than prior uses")


def test_a_block_scale_names_no_other_type_than_its_own():
    scaled = "!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN, {§0.5 : f32}>"
    assert_refused_at_mark(holding(scaled), "expected a scale of type 'f8E8M0FNU', got 'f32'")
