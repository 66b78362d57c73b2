"""What only LLVM 24 has, and which version first has each op."""

import pytest
from damage_bytecode import FIXTURES

from tosa_fold import fold
from tosa_fold.errors import FoldError
from tosa_fold.ops import DEFINITIONS
from tosa_fold.versions.features import FIRST_VERSION

IN_LLVM17 = """abs add apply_scale argmax arithmetic_right_shift avg_pool2d bitwise_and bitwise_not bitwise_or
    bitwise_xor cast ceil clamp clz concat cond_if const conv2d conv3d custom depthwise_conv2d equal erf exp fft2d floor
    gather greater greater_equal identity intdiv log logical_and logical_left_shift logical_not logical_or
    logical_right_shift logical_xor matmul max_pool2d maximum minimum mul negate pad pow reciprocal reduce_all
    reduce_any reduce_max reduce_min reduce_product reduce_sum rescale reshape resize reverse rfft2d rsqrt scatter
    select sigmoid slice sub table tanh tile transpose transpose_conv2d while_loop yield"""
TEXT = (FIXTURES / "newest.mlir").read_text()


def test_each_op_is_old_or_has_a_first_version():
    undated = {name for name, kind in DEFINITIONS.items() if kind.dialect == "tosa" and kind not in FIRST_VERSION}
    assert undated == {f"tosa.{name}" for name in [*IN_LLVM17.split(), "const_shape"]}  # that one becomes an attribute


def test_text_prints_as_llvm24_printed_it():
    assert fold(TEXT, no_fold=True) == TEXT


def test_bytecode_gives_the_same_program():
    printed = fold((FIXTURES / "newest.llvm24.v6.mlirbc").read_bytes(), no_fold=True)
    assert "(token, !quant.uniform<ui8:f32, 5.000000e-01:200>, !quant.uniform<si8:f32, 5.000000e-01>)" in printed
    assert "<!quant.quantile<ui1:f16, {-1.000000e+00,5.000000e-01}><0:1>:f32, 5.000000e-01>" in printed
    assert "!quant.quantile<ui2:f16, {0.000000e+00,2.000000e+00}, <1:2>>" in printed
    assert "arith.extui %arg0 nneg : i32 to i64" in printed
    assert "arith.addf %arg1, %arg1 downward fastmath<nnan> : f16" in printed
    assert '"arith.convertf"(%arg1) <{roundingmode = 2 : i32}> : (f16) -> bf16' in printed
    assert '"arith.flush_denormals"(%arg1)' in printed


@pytest.mark.parametrize(
    ("generic", "custom", "what"),
    [
        ('"arith.uitofp"(%i) <{nonNeg}> : (i32) -> f32', "arith.uitofp %arg0 nneg :", "nneg"),
        ('"arith.index_castui"(%i) {nonNeg} : (i32) -> index', "arith.index_castui %arg0 nneg :", "nneg"),
        ('"arith.mulf"(%f, %f) <{roundingmode = 3 : i32}> : (f32, f32) -> f32', "%arg1 toward_zero :", "a rounding"),
    ],
)
def test_a_property_of_arith_prints_as_its_keyword(generic, custom, what):
    text = f"func.func @f(%i: i32, %f: f32) {{\n%0 = {generic}\nreturn\n}}"
    assert custom in fold(text, no_fold=True, emit="llvm24")
    with pytest.raises(FoldError, match=f"has {what}.*which llvm22 cannot express"):
        fold(text, no_fold=True, emit="llvm22")


@pytest.mark.parametrize("type", ["token", "!quant.uniform<!quant.quantile<ui1:f16, {0.0,1.0}>:f32, 0.5>"])
def test_an_older_version_lacks_the_type(type):
    with pytest.raises(FoldError, match="llvm22 cannot express"):
        fold(f"func.func @f(%x: {type}) {{ return }}", emit="llvm22")


@pytest.mark.parametrize("emit", ["llvm19", "llvm22", "llvm24"])
def test_quantized_storage_keeps_its_sign(emit):
    types = ", ".join(f"!quant.uniform<{storage}:f32, 5.000000e-01>" for storage in ("ui8", "u8", "si8", "i8"))
    assert types in fold(f"func.func private @f({types})", no_fold=True, emit=emit)


def test_an_accumulator_that_tosa_lacks_is_no_error():
    with pytest.raises(FoldError, match="acc_type i64, which llvm22 cannot express"):
        fold(TEXT[TEXT.index("  func.func @sum") :].rstrip("\n")[:-1], emit="llvm22")
    assert "acc_type(i64)" in fold(TEXT)
