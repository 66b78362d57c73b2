"""A TOSA op with a setting that TOSA lacks passes through untouched."""

import pytest

from tosa_fold import fold
from tosa_fold.errors import FoldError

ZERO = '%zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>'
WINDOW = "acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"


def convolution(extra, channels=4):
    """Of constants, with weights for two input channels."""
    x, w, b, y = (f"tensor<{sizes}xf32>" for sizes in (f"1x1x1x{channels}", "2x1x1x2", "2", "1x1x1x2"))
    constants = [
        f'%{name} = "tosa.const"() <{{values = dense<2.0> : {type}}}> : () -> {type}'
        for name, type in zip("xwb", (x, w, b))
    ]
    types = f"({x}, {w}, {b}, tensor<1xf32>, tensor<1xf32>) -> {y}"
    line = f"%y = tosa.conv2d %x, %w, %b, %zp, %zp {{{WINDOW}{extra}}} : {types}"
    return "\n".join([f"func.func @main() -> {y} {{", ZERO, *constants, line, f"return %y : {y}", "}"])


@pytest.mark.parametrize("options", [{}, {"fast_math": True}, {"passes": "canonicalize,cse"}, {"emit": "llvm19"}])
@pytest.mark.parametrize("channels", [2, 4])
def test_a_grouped_convolution_stays(options, channels):
    printed = fold(convolution(", group = 2", channels), **options)
    assert "= tosa.conv2d %" in printed
    assert "group = 2 : i64" in printed
    assert fold(printed, **options) == printed


@pytest.mark.parametrize("extra", ["", ", group = 1", ', name = "first"', ", marked", ", my.group = 2"])
def test_a_label_changes_nothing(extra):
    assert "dense<1.000000e+01>" in fold(convolution(extra, channels=2))  # 2 * 2 + 2 * 2 + 2
    with pytest.raises(FoldError, match="the input has 4 channels"):
        fold(convolution(extra))


@pytest.mark.parametrize("target", ["iree", "tosa-1.0"])
def test_a_target_refuses_it(target):
    with pytest.raises(FoldError, match=r"conv2d \(with group\)' op is in no version of TOSA"):
        fold(convolution(", group = 2"), target=target)


def test_on_other_ops_it_is_a_label_as_in_mlir():
    type = "tensor<2xf32>"
    text = f"""func.func @main(%x: {type}) -> {type} {{
      %0 = tosa.identity %x {{times = 2.0}} : ({type}) -> {type}
      return %0 : {type}
    }}"""
    assert "tosa.identity" not in fold(text)
    with pytest.raises(FoldError, match="op requires a single operand"):
        fold(text.replace("%x {", "%x, %x {").replace(f": ({type})", f": ({type}, {type})"))
