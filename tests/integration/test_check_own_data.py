"""`check` on the user's arrays, what it says of a pass, and whom it blames for a failure."""

import pickle

import ml_dtypes
import numpy as np
import pytest
from programs import Program, run, weights

import tosa_fold
from tosa_fold import FoldError, pipeline
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rule import rule, sweep

X, BIAS = weights(3, 4), weights(1, 4)


def shifted(element="f32"):
    program = Program()
    x, bias = program.argument(("?", 4), element), program.const(BIAS)
    if element != "f32":
        x = program.op("cast", [x], ("?", 4), "f32")
    return program.text(program.op("add", [x, bias], ("?", 4), "f32"))


def plant(monkeypatch, wrong):
    monkeypatch.setattr(pipeline, "FULL_JOB", (*pipeline.FULL_JOB, wrong))


def test_files_give_the_data_and_the_open_sizes(tmp_path):
    np.save(tmp_path / "x.npy", np.asfortranarray(X.astype(">f4")))
    np.save(tmp_path / "y.npy", X + BIAS)
    done = run(f"--check-input={tmp_path}/x.npy", f"--check-output={tmp_path}/y.npy", input=shifted())
    assert (done.returncode, done.stderr) == (0, "--check passed: the largest difference is 0 in 12 values\n")


def test_the_answer_may_be_off_by_a_thousandth_of_its_largest_value():
    step = 1e-3 * abs(X + BIAS).max()
    tosa_fold.fold(shifted(), check_inputs=[X], check_outputs=[X + BIAS + np.float32(0.9 * step)])
    with pytest.raises(FoldError, match=r"the export already differs(.|\n)*result 0 of @main at \[\d, \d\] is"):
        tosa_fold.fold(shifted(), check_inputs=[X], check_outputs=[X + BIAS + np.float32(1.1 * step)])


def test_integers_have_to_be_the_answer_exactly_and_keep_the_types_of_the_export():
    program = Program()
    x = program.argument((2,), "i64")
    text, data = program.text(program.op("add", [x, x], (2,), "i64")), np.array([1, 1 << 29])
    options = {"target": "tosa-1.0", "narrow_i64": True}
    assert "i64" not in tosa_fold.fold(text, check_inputs=[data], check_outputs=[2 * data], **options)
    with pytest.raises(FoldError, match="already differs"):
        tosa_fold.fold(text, check_inputs=[data], check_outputs=[2 * data + [0, 1]], **options)
    with pytest.raises(FoldError, match=r"our output differs, first after 'narrow_i64_to_i32'"):
        tosa_fold.fold(text, check_inputs=[data << 8], **options)


@pytest.mark.parametrize(
    "inputs, outputs, message",
    [
        ([X, X], [], r"an array for each argument: @main has 1, but it got 2(.|\n)*argument 0 is a tensor<\?x4xf32>"),
        ([], [X], "an array for each argument: @main has 1, but it got 0"),
        ([X], [X, X], "an array for each result: @main has 1, but it got 2"),
        ([X.T], [], r"got float32 \[4, 3\] for argument 0(.|\n)*expected the export's tensor<\?x4xf32>"),
        ([X.astype("f8")], [], r"got float64 (.|\n)*as an array of float32"),
        ([X], [X[:2]], r"has the shape \[3, 4\], but \[2, 4\] in the expected result"),
        ([[[1.0], [1.0, 2.0]]], [], "--check-input takes what NumPy can make an array of"),
        (X, [], "check_inputs takes a list of arrays"),
    ],
)
def test_wrong_arrays_are_told_what_was_expected(inputs, outputs, message):
    with pytest.raises(FoldError, match=message):
        tosa_fold.fold(shifted(), check_inputs=inputs, check_outputs=outputs)


def test_a_type_that_numpy_lacks_comes_as_its_bits_or_as_its_values(tmp_path):
    narrow = X.astype(ml_dtypes.bfloat16)
    np.save(tmp_path / "x.npy", narrow)
    for given in narrow, tmp_path / "x.npy", narrow.astype("f4"):
        tosa_fold.fold(shifted("bf16"), check_inputs=[given], check_outputs=[narrow.astype("f4") + BIAS])
    with pytest.raises(FoldError, match="float32 that holds only values of bf16"):
        tosa_fold.fold(shifted("bf16"), check_inputs=[X])


@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fn])
def test_an_array_of_ml_dtypes_gives_its_numbers_and_not_its_bits(dtype):
    whole = np.arange(-6, 6, dtype="f4").reshape(3, 4)
    tosa_fold.fold(shifted("f8E5M2"), check_inputs=[whole.astype(dtype)], check_outputs=[whole + BIAS])


def test_only_whole_npy_files_of_numbers_are_read(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}]))
    np.savez(tmp_path / "archive.npz", X)
    np.save(tmp_path / "cut.npy", X)
    (tmp_path / "cut.npy").write_bytes((tmp_path / "cut.npy").read_bytes()[:-1])
    (tmp_path / "pickle.npy").write_bytes(pickle.dumps(X))
    for name in "objects.npy", "archive.npz", "cut.npy", "pickle.npy":
        with pytest.raises(FoldError, match=rf"{name}' is no \.npy file of numbers"):
            tosa_fold.fold(shifted(), check_inputs=[tmp_path / name])


def busy_graph():
    """A hundred rewrites, with one `sub` among them."""
    program = Program()
    value = program.argument((8,), "f32")
    for layer in range(100):
        for _ in range(4 if layer < 50 else 2):
            value = program.op("abs", [value], (8,), "f32")
        value = program.op("tanh", [value], (8,), "f32") if layer >= 50 else value
        if layer == 49:
            value = program.op("sub", [value, program.const(weights(8))], (8,), "f32")
    return program.text(value)


@rule(tosa.sub)
def add_instead(op, build):
    return build(tosa.add, *op.operands)


@sweep()
def add_everywhere(function, rewriter):
    for op in [op for op in ops_of(function) if op.kind is tosa.sub]:
        build = rewriter.builder(op)
        rewriter.replace(op, [build(tosa.add, *op.operands)], build)


@pytest.mark.parametrize("wrong", [add_instead, add_everywhere])
def test_a_wrong_rule_is_found_among_a_hundred_rewrites(wrong, monkeypatch, tmp_path):
    (source := tmp_path / "in.mlir").write_text(text := busy_graph())
    assert tosa_fold.fold_file(source, tmp_path / "out.mlir", check=True).rules.total() > 100
    plant(monkeypatch, wrong)
    with pytest.raises(FoldError, match=f"our output differs, first after '{wrong.name}'") as raised:
        tosa_fold.fold(text, check=True)
    assert "tosa.sub" in text.splitlines()[raised.value.line - 1]
    assert "result 0 of @main at [" in raised.value.notes[0].message


def test_the_final_state_of_a_variable_counts(monkeypatch):
    text = """tosa.variable @state = dense<1.0> : tensor<4xf32>
    func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %old = tosa.variable_read @state : tensor<4xf32>
      %new = tosa.sub %old, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      tosa.variable_write @state, %new : tensor<4xf32>
      return %old : tensor<4xf32>
    }"""
    tosa_fold.fold(text, check=True)
    plant(monkeypatch, add_instead)
    with pytest.raises(FoldError, match=r"'add_instead'(.|\n)*the variable @state at"):
        tosa_fold.fold(text, check=True)


def logarithm_of_sum(bias):
    """Of the least element, so that one negative argument makes all of the result NaN."""
    program = Program()
    least = program.op("reduce_min", [program.argument((500,), "f32")], (1,), "f32", "axis = 0 : i32")
    logarithm = program.op("log", [program.op("add", [least, program.const(bias)], (1,), "f32")], (1,), "f32")
    return program.text(program.op("sub", [logarithm, program.const(weights(1))], (1,), "f32"))


def test_other_inputs_are_tried_if_all_results_are_nan(monkeypatch):
    text = logarithm_of_sum(np.array([0.5], "f4"))
    assert run("--check", input=text).stderr == "--check passed: the largest difference is 0 in 1 value\n"
    plant(monkeypatch, add_instead)
    with pytest.raises(FoldError, match="'add_instead'"):
        tosa_fold.fold(text, check=True)


def test_nothing_but_nan_is_no_pass():
    with pytest.raises(FoldError, match="proves nothing: all results of @main are NaN"):
        tosa_fold.fold(logarithm_of_sum(np.array([-1e30], "f4")), check=True)


def test_values_that_fast_math_leaves_open_are_not_counted(tmp_path):
    (source := tmp_path / "in.mlir").write_text(shifted())
    data = np.where(np.arange(4) < 3, np.inf, X).astype("f4")
    assert tosa_fold.fold_file(source, source, check_inputs=[data], fast_math=True).compared_values == 3


@pytest.mark.parametrize("fills", [[-3e38], [-1e4, -1e4], [-100.0], [-1e9, -3e38]])
def test_a_fill_is_no_measure_of_zeros(fills, monkeypatch):
    program, size = Program(), 2 + len(fills)
    x = program.argument((size,), "f32")
    zeros = program.op("sub", [x, program.op("identity", [x], (size,), "f32")], (size,), "f32")
    text = program.text(program.op("add", [zeros, program.const(np.array([0, 0, *fills], "f4"))], (size,), "f32"))
    plant(monkeypatch, rule(tosa.sub)(lambda op, build: build.splat(0.01, op.type)))
    with pytest.raises(FoldError, match="--check failed"):
        tosa_fold.fold(text, check=True, fast_math=True)


def test_only_the_enabled_rules_run():
    program = Program()
    twice = program.op("abs", [program.op("abs", [program.argument((2,), "f32")], (2,), "f32")], (2,), "f32")
    text = program.text(twice, program.op("exp", [program.const(weights(2))], (2,), "f32"))
    for options in {}, {"passes": "canonicalize"}:
        folded = tosa_fold.fold(text, enable_patterns=["merge_abs"], **options)
        assert (folded.count("tosa.abs"), folded.count("tosa.exp")) == (1, 1)
    folded = run("--enable-patterns=fold_constants", input=text).stdout
    assert (folded.count("tosa.abs"), folded.count("tosa.exp")) == (2, 0)


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--enable-patterns=merge_abz"], "did you mean 'merge_abs'"),
        (["--enable-patterns=float_times_zero"], "it needs --fast-math"),
        (["--enable-patterns=merge_abs", "--cse"], "cannot choose 'merge_abs' in this run"),
    ],
)
def test_a_rule_that_the_run_lacks_cannot_be_enabled(flags, message):
    done = run(*flags, input=shifted())
    assert done.returncode == 2 and message in done.stderr
