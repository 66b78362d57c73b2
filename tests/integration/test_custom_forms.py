"""Ops in custom forms that are not known. tests/lit/syntax/custom-forms.mlir has what they print as."""

import random

import damage
import pytest

import tosa_fold
from tosa_fold.errors import FoldError

SAMPLES = (damage.LIT_TESTS / "syntax" / "custom-forms.mlir").read_text().split("// -----\n")


def inside(*lines):
    return "\n".join(["func.func @f(%x: tensor<2xf32>) {", *lines, "return", "}"])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("§tosa.ad %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>", "custom op 'tosa.ad' is unknown"),
        ("%0 = §arith.adf %x, %x : tensor<2xf32>", "custom op 'arith.adf' is unknown"),
        ("§func.cal @f(%x) : (tensor<2xf32>) -> ()", "custom op 'func.cal' is unknown"),
        ("%0 = §exp %x : tensor<2xf32>", "custom op 'exp' is unknown"),
        ("t.op %x §tosa.ad %x : (tensor<2xf32>) -> ()", "custom op 'tosa.ad' is unknown"),
        ("t.op [%x§)", "this ')' closes no bracket"),
        ('t.op §"open', "expected '\"' in string literal"),
        ("t.op §\0", "unexpected character"),
        ("t.op %x, §%y : i32", "use of undeclared SSA value name"),
        ("scf.if §%y { t.op %x }", "use of undeclared SSA value name"),
        ("t.op §#nowhere", "undefined symbol alias id 'nowhere'"),
        ("t.op §^nowhere", "reference to an undefined block"),
        ("t.op §distinct[0]<>", "needs an alias"),
        ("%0:99999999999 = §t.op", "more results than the limit"),
        ("t.loop { t.op %x  §%x = t.op }", "redefinition of SSA value '%x'"),
        ("t.loop { %y = t.op  §%y = t.op }", "redefinition of SSA value '%y'"),
        ("t.graph { t.map ins(§%y : i32) { t.yield %x }  %y = t.op }", "'%y' is declared here, or used before"),
        ("t.graph { t.call @k(§%y : i32)  %y = t.op }", "or used before"),
        ("%0 = t.op %x  %1 = arith.negf %0 : f32  %2 = arith.negf §%0 : f16", "different type than prior uses"),
    ],
)
def test_what_is_unclear_or_misspelt_is_a_located_error(line, words):
    with pytest.raises(FoldError) as raised:
        tosa_fold.fold(inside(line.replace("§", "")))
    assert words in raised.value.message
    assert (raised.value.line, raised.value.column) == (2, line.index("§") + 1)


@pytest.mark.parametrize(
    ("text", "words"), [("t.op (1", "never closed"), ("t.op ({\n}", "never closed"), ("t.op 1,", "cannot end with ','")]
)
def test_an_op_that_is_cut_off(text, words):
    with pytest.raises(FoldError, match=words):
        tosa_fold.fold(text)


@pytest.mark.parametrize("option", ["generic", "emit_bytecode"])
def test_there_is_no_generic_form(option):
    with pytest.raises(FoldError, match=r":2:1: error: custom op 't.op' is unknown, so it can only be written as its"):
        tosa_fold.fold(inside("t.op %x"), **{option: True})


def test_tosa_inside_is_translated():
    text = """t.func @f(%x: tensor<2x3xf32>) {
      %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
      t.return %0 : tensor<3x2xf32>
    }"""
    assert "tosa.transpose %arg0 perms([1, 0])" in tosa_fold.fold(text, emit="llvm24")


def test_long_strings_keep_their_meaning():
    digits = "0aB1" * 500
    printed = tosa_fold.fold(f't.global "0x{digits}" = dense<"0x{digits}"> : tensor<1000xi8>')
    assert f't.global "0x{digits}" = dense<"0x{digits.upper()}"> : tensor<1000xi8>' in printed


def test_locations_are_kept_if_asked_for():
    text = 't.func @f(%x: i32 loc(#a)) {\n t.return\n} loc("b")\n#a = loc("a")'
    assert "t.func @f(%arg0: i32) {" in tosa_fold.fold(text)
    printed = tosa_fold.fold(text, debuginfo=True)
    assert 't.func @f(%arg0: i32 loc("a")) {' in printed
    assert '= loc("b")' in printed


def test_an_inlined_alias_keeps_its_spacing():
    printed = tosa_fold.fold("#a = #t.layout<rows =  2,\n columns = 3>\nt.op #a")
    assert "t.op #t.layout<rows =  2,\n columns = 3>" in printed
    assert tosa_fold.fold(printed) == printed


def test_a_region_inside_brackets():
    text = "t.op objects({ #t.cpu if(%d: i32) {\n %0 = t.query %d\n t.return %0\n} = [1] }) : i32"
    assert "if(%arg0: i32) {\n    %0 = t.query %arg0\n    t.return %0\n  } = [1] }) : i32" in tosa_fold.fold(text)


def test_damaged_text_gives_valid_output_or_a_located_error():
    seeded = random.Random(0)
    texts = [damage.damaged(seeded.choice(SAMPLES), seeded) for _ in range(400)]
    assert 40 < sum(damage.check(text, no_fold=number % 2 == 0) for number, text in enumerate(texts)) < 380
