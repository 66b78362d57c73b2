"""`check` passes what is right, and fails what is wrong or cannot be run."""

import numpy as np
import pytest
from programs import Program, run, weights

import tosa_fold
from tosa_fold.ops import tosa
from tosa_fold.passes import catalog
from tosa_fold.rewrite.rule import rule


def squared_distance(element, dtype):
    program = Program()
    x, centre = program.argument(("?", 50), element), program.const(weights(50, 1, dtype=dtype))
    moved = program.op("sub", [x, program.transpose(centre, (1, 0), (1, 50), element)], ("?", 50), element)
    if element != "f32":
        return program.text(moved)
    return program.text(program.op("pow", [moved, program.literal("dense<2.0>", (1, 1), "f32")], ("?", 50), "f32"))


def with_rule(monkeypatch, match):
    monkeypatch.setattr(catalog, "RULES", (*catalog.RULES, rule(tosa.sub)(match)))


@pytest.mark.parametrize("element, dtype", [("f32", "<f4"), ("i32", "<i4")])
def test_a_broken_rule_fails_and_nothing_is_written(element, dtype, monkeypatch, tmp_path):
    source, target = tmp_path / "in.mlir", tmp_path / "out.mlir"
    source.write_text(squared_distance(element, dtype))
    assert tosa_fold.fold_file(source, target, check=True).largest_difference == 0
    good = target.read_text()
    with_rule(monkeypatch, lambda op, build: build(tosa.add, *op.operands))
    with pytest.raises(tosa_fold.FoldError, match="--check failed: result 0 of @main has a largest difference of"):
        tosa_fold.fold_file(source, target, check=True)
    assert target.read_text() == good


def test_a_rule_that_crashes_is_named_with_its_op(monkeypatch):
    def careless(op, build):
        return op.operands[7]

    with_rule(monkeypatch, careless)
    with pytest.raises(tosa_fold.FoldError, match=r"'careless' failed on 'tosa.sub'.*please report") as raised:
        tosa_fold.fold(squared_distance("f32", "<f4"))
    assert raised.value.line == 4


def test_indices_of_a_small_table():
    program = Program()
    table, indices = program.const(weights(1, 3, 4)), program.argument((1, 20), "i32")
    done = run("--check", input=program.text(program.op("gather", [table, indices], (1, 20, 4), "f32")))
    assert (done.returncode, done.stderr) == (0, "--check passed: the largest difference is 0\n")


def test_fast_math_may_change_the_last_digits(tmp_path):
    program = Program()
    value = program.argument((500,), "f32")
    for addend in (0.1, 0.7):
        value = program.op("add", [value, program.const(np.array([addend], "<f4"))], (500,), "f32")
    (tmp_path / "in.mlir").write_text(program.text(value))
    statistics = tosa_fold.fold_file(tmp_path / "in.mlir", tmp_path / "out.mlir", check=True, fast_math=True)
    assert 0 < statistics.largest_difference < 1e-6


def test_what_cannot_be_run_fails_with_the_reason():
    program = Program()
    elided = program.literal("dense_resource<__elided__>", (4,), "f32")
    done = run("--check", input=program.text(program.op("add", [program.argument((4,), "f32"), elided], (4,), "f32")))
    assert (done.returncode, done.stdout) == (1, "")
    assert (
        "<stdin>:3:7: error: --check cannot run 'tosa.add' of the input: the data of an operand is elided"
        in done.stderr
    )


def test_a_contradiction_that_folding_exposes_is_not_printed():
    text = """func.func @main(%x: tensor<?xf32>) -> tensor<7xf32> {
      %half = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
      %size = tosa.add_shape %half, %half : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
      %y = tosa.reshape %x, %size : (tensor<?xf32>, !tosa.shape<1>) -> tensor<7xf32>
      return %y : tensor<7xf32>
    }"""
    tosa_fold.fold(text, no_fold=True)
    with pytest.raises(tosa_fold.FoldError, match=r":4:12: error: 'tosa.reshape'.*once constants and shapes are known"):
        tosa_fold.fold(text)


def test_calls_without_end_are_not_run():
    body = "%0 = call @f{n}(%x) : (i1) -> i1\n%1 = call @f{n}(%0) : (i1) -> i1\nreturn %1 : i1".replace(
        "i1", "tensor<i1>"
    )
    header = "func.func {kind} @f{n}(%x: tensor<i1>) -> tensor<i1>"
    functions = [f"{header.format(kind='private' * bool(n), n=n)} {{ {body.format(n=n + 1)} }}" for n in range(60)]
    with pytest.raises(tosa_fold.FoldError, match="does not end within"):
        tosa_fold.fold(
            "\n".join([*functions, header.format(kind="private", n=60) + "{ return %x : tensor<i1> }"]), check=True
        )


def test_arguments_that_do_not_fit_in_memory_are_named(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("tosa_fold.evaluate.check.encode", exhausted)
    with pytest.raises(tosa_fold.FoldError, match=r"2:1: error: --check ran out of memory for the data of @f"):
        tosa_fold.fold("\nfunc.func @f(%x: tensor<2xf32>) { return }", check=True)


def test_a_loop_that_grows_its_value_is_not_run():
    text = """func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %y = tosa.while_loop (%a = %x) : (tensor<?xf32>) -> tensor<?xf32> {
        %more = "tosa.const"() <{values = dense<true> : tensor<i1>}> : () -> tensor<i1>
        tosa.yield %more : tensor<i1>
      } do {
      ^bb0(%a: tensor<?xf32>):
        %twice = tosa.concat %a, %a {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
        tosa.yield %twice : tensor<?xf32>
      }
      return %y : tensor<?xf32>
    }"""
    with pytest.raises(tosa_fold.FoldError, match=r":2:12: error: --check cannot run .* changes its shape"):
        tosa_fold.fold(text, check=True)
