"""`--target` as its user meets it: names, refusals, the note about what changed, and the Python API."""

import re

import pytest
from programs import run

import tosa_fold
from tosa_fold.target.names import parse_target

WIDE = """func.func @main(%x: tensor<2xi64>, %y: tensor<2xf64>) -> (tensor<2xi64>, tensor<2xf64>) {
  %0 = tosa.add %x, %x : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi64>
  %1 = tosa.exp %y : (tensor<2xf64>) -> tensor<2xf64>
  return %0, %1 : tensor<2xi64>, tensor<2xf64>
}"""
THREE_CAUSES = """func.func @main(%x: tensor<?xf32>, %y: tensor<2xbf16>, %z: tensor<2xi64>) -> (tensor<?xf32>, tensor<2xbf16>, tensor<2xi64>) {
  %0 = tosa.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = tosa.log %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = tosa.exp %y : (tensor<2xbf16>) -> tensor<2xbf16>
  %3 = tosa.abs %z : (tensor<2xi64>) -> tensor<2xi64>
  return %1, %2, %3 : tensor<?xf32>, tensor<2xbf16>, tensor<2xi64>
}"""  # noqa: E501


@pytest.mark.parametrize(
    ("name", "features", "level"),
    [
        ("tosa-1.0", "1.0 pro_int pro_fp", "8k"),
        ("TOSA-1.0+INT+int16", "1.0 pro_int int16", "8k"),
        ("tosa-1.0+fp+BF16+cf", "1.0 pro_fp bf16 controlflow", "8k"),
        ("TOSA-1.0.0+INT+FP+none", "1.0 pro_int pro_fp", "none"),
        ("TOSA-1.00.0+INT+8k+int4+u55", "1.0 pro_int int4", "8k"),
        ("TOSA-1+FP+var", "1.0 pro_fp variable", "8k"),
        ("TOSA-1.0.2+FP+FP", "1.0 pro_fp", "8k"),
        ("TOSA-1.01+FP+random+blockscale_ue5m3", "1.1 pro_fp", "8k"),
        ("TOSA-1.1.0+FP+mxfp", "1.1 pro_fp mxfp mxfp_conv fp8e4m3 fp8e5m2", "8k"),
        ("tosa-1.1+int64", "1.1 pro_int pro_fp int64", "8k"),
    ],
)
def test_names(name, features, level):
    for target in parse_target(name), parse_target(str(parse_target(name))):
        assert (target.features, target.level.name) == (set(features.split()), level)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "ire"}, "did you mean 'iree'"),
        ({"target": "TOSA-1.10+INT"}, "unknown target"),
        ({"target": ""}, "unknown target"),
        ({"target": "tosa-1.0+int61"}, "unknown profile or extension 'int61'"),
        ({"target": "tosa-1.0+INT+bf16"}, "pro_fp"),
        ({"target": "tosa-1.0+int64"}, "needs 1.1"),
        ({"target": "iree+int16"}, "takes no profile"),
        ({"target": "iree", "passes": "cse"}, "cannot go with pass flags"),
        ({"target": 1}, "target takes text"),
        ({"narrow_i64": True}, "goes with --target"),
    ],
)
def test_wrong_calls(options, cause):
    with pytest.raises(tosa_fold.FoldError, match=cause):
        tosa_fold.fold(WIDE, **options)


def test_a_signature_changes_only_where_the_target_lacks_its_types(tmp_path):
    (path := tmp_path / "wide.mlir").write_text(WIDE)
    for target, integer in ("iree", "i64"), ("tosa-1.1+int64", "i64"), ("tosa-1.0", "i32"):
        done = run(path, f"--target={target}", "--narrow-i64", "--check")
        assert f"@main(%arg0: tensor<2x{integer}>, %arg1: tensor<2xf32>)" in done.stdout
        note = done.stderr.splitlines()[0]
        assert "f64 became f32" in note and f"@main is now (tensor<2x{integer}>, tensor<2xf32>)" in note


def test_nothing_is_said_if_nothing_changed():
    done = run("--target=tosa-1.1+int64", input=WIDE.replace("f64", "f32"))
    assert (done.returncode, done.stderr) == (0, "")


def test_errors_are_grouped_and_their_advice_works(tmp_path):
    source, output = tmp_path / "in.mlir", tmp_path / "out.mlir"
    source.write_text(THREE_CAUSES)
    output.write_text("old")
    done = run(source, "--target=tosa-1.0", "-o", output)
    pattern = r"(?s)in.mlir:(\d+):\d+: error: '(\S+)'.*?\^\n(?:note: [^\n]*(\d+ places))?.*?(--[\w=.+-]+)"
    errors = re.findall(pattern, done.stderr)
    assert errors == [
        ("2", "tosa.exp", "3 places", "--input-shape"),
        ("4", "tosa.exp", "", "--target=tosa-1.0+bf16"),
        ("5", "tosa.abs", "", "--narrow-i64"),
    ]
    assert max(map(len, done.stderr.replace(str(source), source.name).splitlines())) <= 120
    assert (done.returncode, output.read_text()) == (1, "old")
    advised = {"target": "tosa-1.0+bf16", "narrow_i64": True, "input_shapes": {"arg0": [3]}}
    assert tosa_fold.fold_file(source, output, **advised).changes


def test_the_validator_takes_the_options_of_older_versions():
    text = WIDE.replace("i64", "i32").replace("f64", "bf16")
    tosa_fold.fold(text, passes="tosa-validate{profile=pro_int,pro_fp extension=bf16 strict-op-spec-alignment}")
    with pytest.raises(tosa_fold.FoldError, match=r"requires \[bf16\]"):
        tosa_fold.fold(text, passes="tosa-validate{profile=bi level=none strict-op-spec-alignment}")


def test_an_unsigned_cast_never_becomes_a_signed_one():
    text = "func.func @f(%x: tensor<ui32>) -> tensor<f32> { %0 = tosa.cast %x : (tensor<ui32>) -> tensor<f32> "
    with pytest.raises(tosa_fold.FoldError, match="pro_int"):
        tosa_fold.fold(text + "return %0 : tensor<f32> }", target="tosa-1.0+FP")


def test_an_integer_is_not_narrowed_by_way_of_a_float():
    """That would saturate, where the cast wraps."""
    text = "func.func @f(%x: tensor<i16>) -> tensor<i8> { %0 = tosa.cast %x : (tensor<i16>) -> tensor<i8> "
    with pytest.raises(tosa_fold.FoldError, match="pro_int"):
        tosa_fold.fold(text + "return %0 : tensor<i8> }", target="tosa-1.0+FP")


def test_iree_needs_ranks():
    with pytest.raises(tosa_fold.FoldError, match=r"(?s)unranked.*--input-shape"):
        tosa_fold.fold(WIDE.replace("2xi64", "*xi64"), target="iree")


def test_the_output_is_for_llvm_24_unless_asked():
    text = "func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> { %0 = tosa.reverse %x {axis = 0 : i32} : "
    text += "(tensor<2xf32>) -> tensor<2xf32> return %0 : tensor<2xf32> }"
    assert "axis(0)" in tosa_fold.fold(text, target="iree")
    assert "{axis = 0 : i32}" in tosa_fold.fold(text, target="iree", emit="llvm22")


def test_a_target_never_names_the_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (source := tmp_path / "in.mlir").write_text(WIDE)
    with pytest.raises(TypeError, match="output"):
        tosa_fold.fold_file(source, target="iree")
    assert list(tmp_path.iterdir()) == [source]


def test_calls_that_double_forty_times_are_refused():
    call = "%{} = call @f{}(%{}) : (tensor<f32>) -> tensor<f32>"
    bodies = ["%b = tosa.exp %x : (tensor<f32>) -> tensor<f32>"]
    bodies += [f"{call.format('a', depth, 'x')} {call.format('b', depth, 'a')}" for depth in range(40)]
    head = "func.func @f{}(%x: tensor<f32>) -> tensor<f32>"
    text = "\n".join(f"{head.format(depth)} {{ {body} return %b : tensor<f32> }}" for depth, body in enumerate(bodies))
    with pytest.raises(tosa_fold.FoldError, match="inlining would add more than"):
        tosa_fold.fold(text, passes="inline")


@pytest.mark.parametrize("type", ["index", "f64", "tensor<2xindex>", "tensor<2xcomplex<f32>>", "!hal.buffer_view"])
def test_iree_takes_the_types_of_other_dialects_in_a_signature(type):
    text = f"func.func @f(%x: {type}) -> {type} {{ return %x : {type} }}"
    assert f"(%arg0: {type}) -> {type}" in tosa_fold.fold(text, target="iree")
    with pytest.raises(tosa_fold.FoldError, match="is not legal"):
        tosa_fold.fold(text, target="tosa-1.0")


def test_for_iree_another_dialect_keeps_its_f64_behind_casts_that_are_not_tosa():
    text = """func.func @f(%x: tensor<?xf64>) -> tensor<?xf64> {
      %0 = tosa.abs %x : (tensor<?xf64>) -> tensor<?xf64>
      %1 = math.sqrt %0 : tensor<?xf64>
      return %1 : tensor<?xf64>
    }"""
    written = tosa_fold.fold(text, target="iree")
    assert re.findall(r"%\d = ([\w.]+)", written) == ["tosa.abs", "arith.extf", "math.sqrt", "arith.truncf"]
    assert tosa_fold.fold(written, target="iree") == written


def test_an_input_without_ops_is_called_empty_and_such_a_case_is_passed_over():
    with pytest.raises(tosa_fold.FoldError, match="the input is empty"):
        tosa_fold.fold("// nothing", target="iree")
    assert "func.func" in tosa_fold.fold(f"// RUN: ...\n// -----\n{WIDE}", target="iree", split_input_file=True)
