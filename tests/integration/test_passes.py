import pytest

from tosa_fold import FoldError, fold
from tosa_fold.errors import UsageError
from tosa_fold.mlir_opt.pipeline_text import parse_pipeline

CLAMPS = """
func.func @f(%x: tensor<2xi16>) -> (tensor<2xi16>, tensor<2xi16>) {
  %0 = tosa.clamp %x {min_val = 0 : i16, max_val = 9 : i16} : (tensor<2xi16>) -> tensor<2xi16> loc("inner")
  %1 = tosa.clamp %0 {min_val = 4 : i16, max_val = 30 : i16} : (tensor<2xi16>) -> tensor<2xi16> loc("outer")
  %2 = tosa.clamp %x {min_val = -32768 : i16, max_val = 32767 : i16} : (tensor<2xi16>) -> tensor<2xi16>
  %3 = tosa.cast %2 : (tensor<2xi16>) -> tensor<2xi16>
  return %1, %3 : tensor<2xi16>, tensor<2xi16>
}
"""


def concat_of_concats(first, second, attributes=""):
    def concat(name, values, lengths):
        types = ", ".join(f"tensor<{length}xi8>" for length in lengths)
        return f"{name} = tosa.concat {', '.join(values)} {{axis = 0 : i32}} : ({types}) -> tensor<{sum(lengths)}xi8>"

    return f"""module {attributes} {{
      func.func @f(%x: tensor<1xi8>, %y: tensor<1xi8>) -> tensor<{first + second}xi8> {{
        {concat("%a", ["%x"] * first, [1] * first)}
        {concat("%b", ["%y"] * second, [1] * second)}
        {concat("%r", ["%a", "%b"], [first, second])}
        return %r : tensor<{first + second}xi8>
      }}
    }}"""


def test_pipeline_keeps_order_nesting_and_options():
    text = "builtin.module( cse, func.func(canonicalize{top-down=false max-iterations=3}), tosa-reduce-transposes )"
    passes = parse_pipeline(text)
    assert [(each.name, list(each.nesting)) for each in passes] == [
        ("cse", []),
        ("canonicalize", ["func.func"]),
        ("tosa-reduce-transposes", ["func.func"]),
    ]
    assert (passes[1].options["top-down"], passes[1].options["max-iterations"]) == (False, 3)


@pytest.mark.parametrize(
    ("pipeline", "complaint"),
    [
        ("canonicalise", "did you mean 'canonicalize'"),
        ("builtin.module(func.func(tosa-to-linalg))", "unknown pass 'tosa-to-linalg'"),
        ("module(cse)", "anchor 'module'"),
        ("canonicalize{topdown=true}", "did you mean 'top-down'"),
        ("cse{fast=1}", "it takes none"),
        ("canonicalize{top-down=maybe}", "true or false"),
        ("canonicalize{max-iterations=x}", "a whole number"),
        ("canonicalize{region-simplify=some}", "one of normal"),
        ("canonicalize{disable-patterns=ClampIsNoop}", "did you mean 'ClampIsNoOp'"),
        ("func.func(cse", r"missing '\)'"),
        ("cse)", "cannot read"),
    ],
)
def test_wrong_pipeline_is_named(pipeline, complaint):
    with pytest.raises(UsageError, match=complaint):
        parse_pipeline(pipeline)


@pytest.mark.parametrize(
    ("options", "clamps"),
    [
        ("", 1),
        ("disable-patterns=ClampIsNoOp", 2),
        ("disable-patterns=ClampIsNoOp,merge_clamps", 3),
        ("disable-patterns={(anonymous namespace)::FoldPadToTensorOp<mlir::tosa::Conv2DOp, A<B>>,ClampIsNoOp}", 2),
        ("enable-patterns=ClampIsNoOp", 2),
        ("enable-patterns=ConcatOptimization", 3),
        ("max-iterations=1", 1),
    ],
)
def test_patterns_can_be_chosen_and_folds_stay_on(options, clamps):
    output = fold(CLAMPS, passes=f"canonicalize{{{options}}}")
    assert (output.count("tosa.clamp"), output.count("tosa.cast")) == (clamps, 0)


def test_rewrites_of_a_round_can_be_limited():
    output = fold(CLAMPS, passes="canonicalize{max-iterations=1 max-num-rewrites=1}")
    assert "min_val = 4" in output
    assert "min_val = -32768" in output


@pytest.mark.parametrize("passes", [None, "canonicalize", "tosa-layerwise-constant-fold"])
def test_rules_can_be_disabled_in_any_run(passes):
    assert fold(CLAMPS, passes=passes, disable_patterns=["ClampClampOptimization"]).count("tosa.clamp") == 2


def test_convergence_needs_a_round_without_change():
    fold(CLAMPS, passes="canonicalize{max-iterations=2 test-convergence}")
    with pytest.raises(FoldError, match="did not converge"):
        fold(CLAMPS, passes="canonicalize{max-iterations=1 test-convergence}")


@pytest.mark.parametrize(
    ("pipeline", "clamps"),
    [("canonicalize", 1), ("func.func(canonicalize)", 3), ("builtin.module(builtin.module(any(canonicalize)))", 1)],
)
def test_nesting_decides_which_functions_a_pass_reaches(pipeline, clamps):
    assert fold(f"module {{ module {{ {CLAMPS} }} }}", passes=pipeline).count("tosa.clamp") == clamps


def test_replacement_keeps_the_location():
    output = fold(CLAMPS, passes="canonicalize", debuginfo=True)
    assert '"outer"' in output
    assert '"inner"' not in output


@pytest.mark.parametrize(
    ("first", "second", "level", "concats"),
    [
        (32, 32, None, 1),
        (33, 32, None, 3),
        (33, 32, "8k", 3),
        (33, 32, "none", 1),
        (65, 2, None, 1),
        (200, 57, None, 3),
    ],
)
def test_merged_concats_fit_every_level_that_the_input_fits(first, second, level, concats):
    environment = f'#tosa.target_env<specification_version = "1.0", level = "{level}", profiles = [], extensions = []>'
    text = concat_of_concats(first, second, f"attributes {{tosa.target_env = {environment}}}" if level else "")
    assert fold(text, passes="canonicalize").count("tosa.concat") == concats


@pytest.mark.parametrize("name", ["TosaFoldConstantTranspose", "move_transposes"])
def test_only_the_patterns_of_a_pass_can_be_enabled_in_it(name):
    assert fold(CLAMPS, passes=f"canonicalize{{disable-patterns={name}}}").count("tosa.clamp") == 1
    with pytest.raises(UsageError, match="canonicalize has no pattern"):
        fold(CLAMPS, passes=f"canonicalize{{enable-patterns={name}}}")


@pytest.mark.parametrize("option", ["disable-patterns", "enable-patterns"])
def test_a_pattern_that_only_mlir_opt_runs_can_be_named(option):
    assert "tosa.cast" not in fold(CLAMPS, passes=f"canonicalize{{{option}=CancellingBlockScaledCastsOptimization}}")


def test_disabled_rules_reach_the_passes_that_inline_runs():
    text = CLAMPS + "func.func private @unused() { return }"
    output = fold(text, passes="inline", disable_patterns=["merge_clamps", "drop_unused_functions"])
    assert output.count("tosa.clamp") == 2 and "@unused" in output


def test_the_downgrade_leaves_what_needs_more_than_the_new_version():
    text = """func.func @f(%x: tensor<1x5x3xi1>, %i: tensor<1x2xi64>, %y: tensor<*xf32>)
        -> (tensor<1x2x3xi1>, tensor<*xi1>) {
      %0 = tosa.gather %x, %i : (tensor<1x5x3xi1>, tensor<1x2xi64>) -> tensor<1x2x3xi1>
      %1 = tosa.cast %y : (tensor<*xf32>) -> tensor<*xi1>
      return %0, %1 : tensor<1x2x3xi1>, tensor<*xi1>
    }"""
    assert fold(text, passes="tosa-downgrade-1-1-to-1-0") == fold(text, no_fold=True)
