"""Bounds, epsilons and masks keep their effect, and a target keeps the digits and the bits that a model needs."""

import subprocess
import sys

import numpy as np
import pytest
from programs import Program
from running import computed, main_function, run_function

import tosa_fold
from tosa_fold.evaluate.interpreter import Interpreter

HALF = "tosa-narrow-f32-to-f16{aggressive-rewrite=1 convert-function-boundaries=1}"
# A wide type, a number that its narrow type lacks, the narrow type, and the options that narrow it.
NARROWINGS = [
    ("f64", 1e-300, "f32", {"target": "tosa-1.0"}),
    ("f64", 1e-40, "f32", {"passes": "tosa-narrow-f64-to-f32{aggressive-rewrite=1 convert-function-boundaries=1}"}),
    ("f32", 1e-12, "f16", {"passes": HALF}),
]


class Chain(Program):
    """Elementwise ops on vectors of one type."""

    def __init__(self, element, size=2):
        super().__init__()
        self.element, self.size, self.x = element, [size], self.argument([size], element)

    def number(self, *numbers):
        return self.const(np.array(numbers, dtype(self.element)))

    def __call__(self, kind, *operands, attributes="", element=None):
        operands = [each if isinstance(each, str) else self.number(each) for each in operands]
        shift = [self.const(np.zeros(1, "i1"))] if kind == "mul" else []
        return self.op(kind, operands + shift, self.size, element or self.element, attributes)

    def clamp(self, x, low, high):
        return self(
            "clamp", x, attributes=f"min_val = {low:.17e} : {self.element}, max_val = {high:.17e} : {self.element}"
        )


def dtype(element):
    return np.dtype(f"{element[0]}{int(element.lstrip('fiu')) // 8}")


GUARDS = {
    "clamp": lambda p, tiny: p.clamp(p.x, tiny, 1),
    "maximum": lambda p, tiny: p("maximum", p.x, tiny),
    "vector": lambda p, tiny: p("maximum", p.number(tiny, 0.5), p.x),
    "minimum": lambda p, tiny: p("abs", p("minimum", p.x, -tiny)),
    "add": lambda p, tiny: p("add", p.x, tiny),
    "sub": lambda p, tiny: p("sub", p.x, -tiny),
    "fill": lambda p, tiny: p("select", p("equal", p.x, 0, element="i1"), tiny, p.x),
    "threshold": lambda p, tiny: p("select", p("greater", tiny, p.x, element="i1"), 1, p.x),
    "reshaped": lambda p, tiny: p("add", p.x, p.op("reshape", [p.number(tiny), p.shape(1)], [1], p.element)),
}


@pytest.mark.parametrize(("wide", "tiny", "narrow", "options"), NARROWINGS)
@pytest.mark.parametrize("guard", GUARDS)
def test_a_tiny_guard_keeps_zero_out_even_where_subnormals_are_flushed(guard, wide, tiny, narrow, options):
    p = Chain(wide)
    guarded = computed(p.text(GUARDS[guard](p, tiny)), [np.zeros(2, dtype(narrow))], narrow, **options)
    assert guarded.min() >= np.finfo(dtype(narrow)).smallest_normal


@pytest.mark.parametrize(("wide", "_", "narrow", "options"), NARROWINGS)
@pytest.mark.parametrize("kind", ["clamp", "minimum", "greater"])
def test_a_bound_just_below_one_keeps_one_out(kind, wide, _, narrow, options):
    p, bound = Chain(wide), 1 - 4 * float(np.finfo(dtype(wide)).eps)
    if kind == "greater":
        guarded = p("select", p("greater", p.x, bound, element="i1"), 0.75, p.x)
    else:
        guarded = p.clamp(p.x, 0, bound) if kind == "clamp" else p("minimum", p.x, bound)
    first, second = computed(p.text(guarded), [np.array([1, 0.5], dtype(narrow))], narrow, **options)
    assert 0.5 == second < first < 1


@pytest.mark.parametrize(("wide", "tiny", "narrow", "options"), NARROWINGS[::2])
def test_a_factor_that_vanishes_is_an_error_but_a_small_weight_is_rounded(wide, tiny, narrow, options):
    p = Chain(wide)
    with pytest.raises(tosa_fold.FoldError, match=f"does not fit in {narrow}"):
        tosa_fold.fold(p.text(p("mul", p.x, tiny)), **options)
    p = Chain(wide)
    text = p.text(p("mul", p.x, p.number(tiny, 2)))
    assert computed(text, [np.ones(2, dtype(narrow))], narrow, **options).tolist() == [0, 2]


@pytest.mark.parametrize("options", [{}, {"fast_math": True}, {"target": "tosa-1.0"}])
@pytest.mark.parametrize("element", ["f32", "f64"])
def test_a_guard_that_exact_rounding_would_make_idle_stays(element, options):
    p = Chain(element)
    rest = p("sub", 1, p("mul", p.clamp(p.x, 0, 4), 0.25))
    text = p.text(p("rsqrt", p("maximum", rest, 0)), p("log", p.clamp(p("sigmoid", p.x), 0, 1)))
    folded = tosa_fold.fold(text, **options)
    assert (folded.count("tosa.maximum"), folded.count("tosa.clamp")) == (1, 2)


@pytest.mark.parametrize(("element", "options"), [("f32", {}), ("f64", {"target": "iree"})])
def test_fast_math_rounds_no_epsilon_away(element, options):
    p = Chain(element)
    text = p.text(p("add", p("add", p("mul", p.x, -1), 1), 1e-12))
    assert computed(text, [np.ones(2, "f4")], "f32", fast_math=True, **options).min() > 0


def test_float_layers_with_clamps_need_no_ranges():
    p = Chain("f32")
    text = p.text(p("maximum", p.clamp(p("add", p.x, 1), 0, 6), p("tanh", p.x)))
    code = "import sys, tosa_fold; tosa_fold.fold(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code, text], capture_output=True, text=True, check=True).stdout
    assert "tosa_fold.rules.value_ranges" in modules and "tosa_fold.analysis.ranges" not in modules


@pytest.mark.parametrize(("wide", "_", "narrow", "options"), NARROWINGS[::2])
@pytest.mark.parametrize(("source", "is_lowest"), [("i1", False), ("i32", True), ("i32", False)])
def test_a_factor_is_a_fill_only_beside_a_mask_or_as_the_lowest_number(source, is_lowest, wide, _, narrow, options):
    p, lowest = Chain(source), float(np.finfo(dtype(wide)).min)
    p.element = wide
    text = p.text(p("mul", p("sub", 1, p("cast", p.x)), lowest if is_lowest else lowest / 1000))
    if source == "i32" and not is_lowest:
        with pytest.raises(tosa_fold.FoldError, match="does not fit"):
            tosa_fold.fold(text, **options)
    else:
        mask = np.array([1, 0], "?" if source == "i1" else "i4")
        assert computed(text, [mask], narrow, **options).tolist() == [0, np.finfo(dtype(narrow)).min]


def test_a_mask_that_holds_biases_too_saturates():
    p = Chain("f32")
    text = p.text(p("add", p.x, p.number(0.5, np.finfo("f4").min)))
    assert computed(text, [np.ones(2, "f2")], "f16", passes=HALF).tolist() == [1.5, np.finfo("f2").min]
    with pytest.raises(tosa_fold.FoldError, match="does not fit in f16"):
        tosa_fold.fold(p.text(p("add", p.x, p.number(0.5, -1e6))), passes=HALF)


@pytest.mark.parametrize("exponent", [3, 512, 1000, -700])
@pytest.mark.parametrize("element", ["f16", "f32"])
def test_a_whole_power_is_as_accurate_as_pow(element, exponent):
    p, x = Chain(element, 64), np.linspace(0.992, 1.008, 64).astype(dtype(element))
    text, unit = p.text(p("pow", p.x, exponent)), np.finfo(x.dtype).eps
    allowed = unit * (0.55 * abs(exponent) if element == "f32" else 1)  # the specification allows at least this
    np.testing.assert_allclose(computed(text, [x], element, target="tosa-1.0"), x.astype("f8") ** exponent, allowed)
    assert "tosa.cast" not in tosa_fold.fold(text, fast_math=True)


@pytest.mark.parametrize("target", ["iree", "tosa-1.1+int64+bf16"])
@pytest.mark.parametrize(("element", "attributes"), [("ui32", ""), ("i32", "input_unsigned = true")])
def test_the_promise_on_i64_does_not_cover_the_i64_that_a_target_needs(element, attributes, target):
    p = Chain(element)
    text = p.text(p("cast", p("cast", p.x, element="bf16", attributes=attributes), element="f32"))
    output = tosa_fold.fold(text, target=target, narrow_i64=True)
    (bits,) = run_function(main_function(output), [np.array([2**32 - 1, 3], "u4")])
    assert bits.view("f4").tolist() == [2**32, 3]


def test_the_promise_on_i64_covers_the_casts_and_the_unsigned_values_of_the_input():
    p = Chain("ui64")
    text = p.text(p("cast", p("maximum", p.x, p.literal("dense<8>", [1], "ui64")), element="f32"))
    numbers = np.array([3 << 30, 1], "u4")
    assert computed(text, [numbers], "f32", target="tosa-1.0", narrow_i64=True).tolist() == [3 << 30, 8]
    p = Chain("i64")
    assert tosa_fold.fold(p.text(p("cast", p.x, element="f32")), target="iree", narrow_i64=True).count("tosa.") == 2


@pytest.mark.parametrize("options", [{"target": "tosa-1.0"}, {"passes": "tosa-convert-integer-type-to-signless"}])
def test_sums_of_ui32_fail_no_require(options):
    x, y = np.array([[2**31 - 1, 2**31, 2**32 - 4, 2**31 + 1], [1, 1, 3, 2**31 - 3]], "u4")
    p = Chain("ui32", 4)
    other = p.argument([4], "ui32")
    pair = p.op("reshape", [p.op("concat", [p.x, other], [8], "ui32", "axis = 0 : i32"), p.shape(2, 4)], [2, 4], "ui32")
    total = p.op("reduce_sum", [pair], [1, 4], "ui32", "axis = 0 : i32")
    output = tosa_fold.fold(p.text(p("add", p.x, other), p("sub", p.x, other), total), **options)
    results = run_function(main_function(output), [x, y], Interpreter(checking=False))
    assert [each.ravel().tolist() for each in results] == [(x + y).tolist(), (x - y).tolist(), (x + y).tolist()]


def test_a_global_becomes_signless_with_its_loads():
    text = """
    ml_program.global private @w(dense<[1, 200]> : tensor<2xui8>) : tensor<2xui8>
    func.func @main() -> tensor<2xui8> {
      %w = ml_program.global_load_const @w : tensor<2xui8>
      return %w : tensor<2xui8>
    }"""
    output = tosa_fold.fold(text, passes="tosa-convert-integer-type-to-signless")
    assert "dense<[1, -56]> : tensor<2xi8>) : tensor<2xi8>" in output and "ui8" not in output


@pytest.mark.parametrize(("element", "kind"), [("f64", "add"), ("f64", "mul"), ("i64", "mul")])
def test_a_constant_of_any_rank_is_narrowed(element, kind):
    p, shape = Chain(element), [1] * 32 + [2]
    p.size, data = shape, np.array([3, 5], dtype(element)).tobytes().hex()
    text = p.text(p(kind, p.argument(shape, element), p.literal(f'dense<"0x{data}">', shape, element)))
    output = tosa_fold.fold(text, passes=f"tosa-narrow-{element}-to-{element[0]}32{{aggressive-rewrite=1}}")
    assert "[3, 5]" in output or "[3.000000e+00, 5.000000e+00]" in output


@pytest.mark.parametrize(("options", "accumulator"), [("", "f32"), ("convert-accumulator-type=1", "f16")])
def test_half_precision_sums_in_f32_unless_told_otherwise(options, accumulator):
    p = Program()
    zero, window = p.const(np.zeros(1, "f4")), "kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>"
    attributes = f"acc_type = f32, {window}, stride = array<i64: 1, 1>"
    text = p.text(p.op("avg_pool2d", [p.argument([1, 2, 2, 1], "f32"), zero, zero], [1] * 4, "f32", attributes))
    output = tosa_fold.fold(text, passes=f"{HALF[:-1]} {options}}}", check=True)
    assert f"acc_type = {accumulator}" in output and "xf32>" not in output


def test_half_precision_leaves_what_tosa_has_only_in_f32():
    p = Chain("f32")
    output = tosa_fold.fold(p.text(p("cast", p("exp", p.x), element="bf16")), passes=HALF)
    assert "(tensor<2xf16>) -> tensor<2xf16>" in output and "(tensor<2xf32>) -> tensor<2xbf16>" in output


@pytest.mark.parametrize(
    ("element", "rule"), [("f64", "narrow_f64_to_f32"), ("i64", "narrow_i64_to_i32"), ("ui8", "make_signless")]
)
def test_the_changes_of_types_are_rules(element, rule, tmp_path):
    p, path = Chain(element), tmp_path / "model.mlir"
    path.write_text(p.text(p("reverse", p.x, attributes="axis = 0 : i32")))
    assert tosa_fold.fold_file(path, tmp_path / "out.mlir", target="tosa-1.0", narrow_i64=True).rules[rule]
    with pytest.raises(tosa_fold.FoldError, match=element):
        tosa_fold.fold(path.read_text(), target="tosa-1.0", narrow_i64=True, disable_patterns=[rule])
