"""`weights`: IREE's parameters in a safetensors file, and weights that are stored once."""

import json
import re

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint, run, weights
from safetensors.numpy import load_file

import tosa_fold
from tosa_fold import FoldError
from tosa_fold.files import output
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.types import F32, tensor
from tosa_fold.rules import tied_weights
from tosa_fold.weights import safetensors


def adding(*arrays):
    program, sums = Program(), []
    for number, array in enumerate(arrays):
        constant = program.const(array, resource=number % 2 == 0)
        element = program.types[constant].rpartition("x")[2][:-1]
        x = program.argument(array.shape, element)
        sums.append(program.op("concat", [x, constant], (2 * len(array), *array.shape[1:]), element, "axis = 0 : i32"))
    return program.text(*sums)


def names_in(text):
    return re.findall(r'parameter\.named<"model"::"(\w+)">', text)


@pytest.fixture
def paths(tmp_path):
    (tmp_path / "in.mlir").write_text(adding(weights(20, 30)))
    return tmp_path / "in.mlir", tmp_path / "out.mlir", tmp_path / "out.safetensors"


def test_large_constants_leave_and_are_aligned(tmp_path):
    large = [weights(301, dtype="i1"), weights(7, 43), weights(16, 16), weights(333, dtype="<f2"), weights(400) > 0]
    path = tmp_path / "w.safetensors"
    text = tosa_fold.fold(adding(*large, weights(64)), target="iree", weights=path, check=True)
    stored, raw = load_file(path), path.read_bytes()
    assert text.count("tosa.const ") == 1
    assert sorted(stored[name].tobytes() for name in names_in(text)) == sorted(array.tobytes() for array in large)
    assert {(stored[name].dtype, stored[name].shape) for name in names_in(text)} == {(x.dtype, x.shape) for x in large}
    start = 8 + int.from_bytes(raw[:8], "little")
    assert {(start + json.loads(raw[8:start])[name]["data_offsets"][0]) % 64 for name in names_in(text)} == {0}
    assert tosa_fold.fold(text, target="iree") == text


def test_a_name_depends_on_the_type_and_the_content_alone(tmp_path):
    data, path = weights(20, 30), tmp_path / "w.safetensors"
    (name,) = names_in(tosa_fold.fold(adding(data), target="iree", weights=path))
    others = [data + 1, data, data.reshape(600), data.view("<i4")]
    names = names_in(tosa_fold.fold(adding(*others), target="iree", weights=path))
    assert (len(names), names.count(name), len([x for x in load_file(path) if "padding" not in x])) == (4, 2, 3)


def test_the_file_is_valid_if_nothing_is_large(tmp_path):
    tosa_fold.fold(adding(weights(3)), target="iree", weights=tmp_path / "w.safetensors")
    assert load_file(tmp_path / "w.safetensors") == {}


def test_the_command_counts_them_and_any_number_of_threads_gives_the_same_bytes(paths):
    source, model, path = paths
    done = run(source, "--target=iree", f"--weights={path}", "-o", model.with_suffix(".mlirbc"), "--stats", "--check")
    assert re.search(r"Parameters \(1\) +2\.4 kB", done.stderr)
    first = path.read_bytes()
    statistics = tosa_fold.fold_file(source, model, target="iree", weights=path, threads=1)
    assert (statistics.parameters, statistics.parameter_bytes, path.read_bytes()) == (1, 2400, first)


def test_check_judges_the_weights_as_written(paths, monkeypatch):
    write = safetensors.write
    wrong = Elements.of(range(600), tensor([20, 30], F32))
    monkeypatch.setattr(safetensors, "write", lambda tensors: write(dict.fromkeys(tensors, wrong)))
    with pytest.raises(FoldError, match="our output differs, by no rule but as it is written"):
        tosa_fold.fold_file(*paths[:2], target="iree", weights=paths[2], check=True)
    assert not paths[2].exists()


def test_the_weights_need_the_target_and_a_file_of_their_own(paths):
    source, model, path = paths
    path.with_name("link").hardlink_to(source)
    before = source.read_bytes()
    calls = [[f"--weights={name}", "--target=iree"] for name in (source, model, path.with_name("link"), "-", "")]
    calls += [[f"--weights={path}"], [f"--weights={path}", "--target=iree", f"--stats-json={path}"]]
    assert {run(source, "-o", model, *flags).returncode for flags in calls} == {2}
    with source.open() as redirected:
        assert run("--target=iree", f"--weights={source}", stdin=redirected).returncode == 2
    assert source.read_bytes() == before and not model.exists() and not path.exists()


def test_a_second_run_cannot_empty_the_file(paths):
    source, model, path = paths
    tosa_fold.fold_file(source, model, target="iree", weights=path)
    with pytest.raises(FoldError, match=":2:3: error: the model already has a parameter"):
        tosa_fold.fold_file(model, model, target="iree", weights=path)
    assert len(load_file(path)) == 1


def test_a_failed_run_into_a_pipe_keeps_the_old_weights(paths):
    paths[2].write_text("old weights")
    assert run("--target=iree", f"--weights={paths[2]}", input="no model").returncode == 1
    assert paths[2].read_text() == "old weights"


@pytest.mark.parametrize("scale", ["%m, %s", "%a, %b"])
def test_the_multipliers_of_a_rescale_stay(scale, tmp_path):
    """IREE takes a parameter for 0 beside a constant shift, also where a branch hands both on."""
    i8, i32, zero = "tensor<100xi8>", "tensor<100xi32>", "tensor<1xi8>"
    text = f"""func.func @main(%x: {i8}, %p: tensor<i1>) -> {i8} {{
      %m = tosa.const values(dense<{list(range(100))}> : {i32}) : () -> {i32}
      %s = tosa.const values(dense<9> : {i8}) : () -> {i8}
      %z = tosa.const values(dense<0> : {zero}) : () -> {zero}
      %y = tosa.cond_if %p (%a = %m, %b = %s) : tensor<i1> ({i32}, {i8}) -> {i8} {{
      ^bb0(%a: {i32}, %b: {i8}):
        %r = tosa.rescale %x, {scale}, %z, %z scale32(true) rounding_mode<SINGLE_ROUND> per_channel(true)
          input_unsigned(false) output_unsigned(false) : ({i8}, {i32}, {i8}, {zero}, {zero}) -> {i8}
        tosa.yield %r : {i8}
      }} else {{
      ^bb0(%a: {i32}, %b: {i8}):
        tosa.yield %x : {i8}
      }}
      return %y : {i8}
    }}"""
    assert names_in(tosa_fold.fold(text, target="iree", weights=tmp_path / "w.safetensors")) == []


@pytest.mark.parametrize("failing", [0, 1])
def test_neither_file_changes_unless_both_are_whole(failing, paths, monkeypatch):
    source, model, path = paths
    model.write_text("old model")
    path.write_text("old weights")
    write, calls = output.Printed.write, iter(range(2))

    def write_until_full(*arguments):
        write(*arguments)
        if next(calls) == failing:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(output.Printed, "write", write_until_full)
    with pytest.raises(FoldError, match=f"cannot write '{[path, model][failing]}'"):
        tosa_fold.fold_file(source, model, target="iree", weights=path)
    assert (model.read_text(), path.read_text(), len(list(path.parent.iterdir()))) == ("old model", "old weights", 3)


def language_model(embedding, head, resource):
    program, (words, width) = Program(), embedding.shape
    head, table = program.const(head[None], resource), program.const(embedding[None], not resource)
    rows = program.op("gather", [table, program.argument((1, 3), "i32")], (1, 3, width), "f32")
    zero = program.literal("dense<0.0>", (1,), "f32")
    return program.text(program.op("matmul", [rows, head, zero, zero], (1, 3, words), "f32"))


@pytest.mark.parametrize("shape", [(300, 8), (8, 300), (50, 50)])
@pytest.mark.parametrize("resource", [False, True])
def test_a_tied_head_is_stored_once(shape, resource):
    embedding = weights(*shape)
    folded = fold_to_fixpoint(
        language_model(embedding, embedding.T, resource), target="iree", max_growth=4096, check=True
    )
    assert folded.count(embedding.tobytes().hex().upper()) == 1 and len(folded) < 3 * embedding.nbytes


@pytest.mark.parametrize("place, limit", [((0, 1), 4096), ((7, 299), 4096), ((3, 100), 4096), (None, 9600)])
def test_a_head_that_is_small_or_differs_in_one_element_stays(place, limit):
    embedding = weights(300, 8)
    head = embedding.T.copy()
    if place:
        head[place] = np.nextafter(head[place], np.float32(np.inf))
    assert "transpose" not in tosa_fold.fold(language_model(embedding, head, True), target="iree", max_growth=limit)


def test_weights_that_only_start_alike_are_not_compared(monkeypatch):
    pruned = [weights(40, 40) + np.float32(number) for number in range(4)]
    for matrix in pruned:
        matrix[0] = matrix[:, 0] = 0
    monkeypatch.setattr(tied_weights, "_is_transpose", None)
    assert "transpose" not in tosa_fold.fold(adding(*pruned), target="iree", max_growth=1024)
