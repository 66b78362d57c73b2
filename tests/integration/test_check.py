"""`check` passes what is right, and fails what is wrong or cannot be run."""

import numpy as np
import pytest
from programs import Program, run, weights

import tosa_fold
from tosa_fold import pipeline
from tosa_fold.ir.types import F32, tensor
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rule import rule

ONE_FLOAT = tensor([1], F32)


def squared_distance(element, dtype):
    program = Program()
    x, centre = program.argument(("?", 50), element), program.const(weights(50, 1, dtype=dtype))
    moved = program.op("sub", [x, program.transpose(centre, (1, 0), (1, 50), element)], ("?", 50), element)
    if element != "f32":
        return program.text(moved)
    return program.text(program.op("pow", [moved, program.literal("dense<2.0>", (1, 1), "f32")], ("?", 50), "f32"))


def with_rule(monkeypatch, match):
    monkeypatch.setattr(pipeline, "FULL_JOB", (*pipeline.FULL_JOB, rule(tosa.sub)(match)))


@pytest.mark.parametrize("element, dtype", [("f32", "<f4"), ("i32", "<i4")])
def test_a_broken_rule_fails_and_nothing_is_written(element, dtype, monkeypatch, tmp_path):
    source, target = tmp_path / "in.mlir", tmp_path / "out.mlir"
    source.write_text(squared_distance(element, dtype))
    assert tosa_fold.fold_file(source, target, check=True).largest_difference == 0
    good = target.read_text()
    with_rule(monkeypatch, lambda op, build: build(tosa.add, *op.operands))
    with pytest.raises(tosa_fold.FoldError, match="--check failed: our output differs"):
        tosa_fold.fold_file(source, target, check=True)
    assert target.read_text() == good


def test_a_rule_that_crashes_is_named_with_its_op(monkeypatch):
    def careless(op, build):
        return op.operands[7]

    with_rule(monkeypatch, careless)
    with pytest.raises(tosa_fold.FoldError, match=r"(?s)'careless' failed on 'tosa.sub'.*please report") as raised:
        tosa_fold.fold(squared_distance("f32", "<f4"))
    assert raised.value.line == 4


def test_indices_of_a_small_table():
    program = Program()
    table, indices = program.const(weights(1, 3, 4)), program.argument((1, 20), "i32")
    done = run("--check", input=program.text(program.op("gather", [table, indices], (1, 20, 4), "f32")))
    assert (done.returncode, done.stderr) == (0, "--check passed: the largest difference is 0 in 640 values\n")


def test_fast_math_may_change_the_last_digits(tmp_path):
    program = Program()
    value = program.argument((500,), "f32")
    for addend in (0.1, 0.7):
        value = program.op("add", [value, program.const(np.array([addend], "<f4"))], (500,), "f32")
    (tmp_path / "in.mlir").write_text(program.text(value))
    statistics = tosa_fold.fold_file(tmp_path / "in.mlir", tmp_path / "out.mlir", check=True, fast_math=True)
    assert 0 < statistics.largest_difference < 1e-6


def test_fast_math_in_f16_is_not_held_to_the_digits_of_an_f32_result(tmp_path):
    program = Program()
    value = program.argument((500,), "f16")
    for factor in (0.3, 0.7):
        shift = program.literal("dense<0>", (1,), "i8")
        value = program.op("mul", [value, program.const(np.array([factor], "<f2")), shift], (500,), "f16")
    (source := tmp_path / "in.mlir").write_text(program.text(program.op("cast", [value], (500,), "f32")))
    assert 1e-4 < tosa_fold.fold_file(source, source, check=True, fast_math=True).largest_difference < 1e-3


def test_a_nested_function_that_a_target_drops_is_not_missed():
    function = "func.func {}(%x: tensor<2xi8>) -> tensor<2xi8> {{ return %x : tensor<2xi8> }}"
    done = run("--check", "--target=tosa-1.0", input=function.format("nested @helper") + function.format("@main"))
    assert done.stderr == "--check passed: the largest difference is 0 in 16 values\n"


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
    with pytest.raises(
        tosa_fold.FoldError, match=r"(?s):4:12: error: 'tosa.reshape'.*once constants and shapes are known"
    ):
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

    monkeypatch.setattr("tosa_fold.checks.arguments.encode", exhausted)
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
    with pytest.raises(tosa_fold.FoldError, match=r":2:12: error: --check cannot run (.|\n)* changes its shape"):
        tosa_fold.fold(text, check=True)


def test_a_zero_of_the_other_sign_fails(monkeypatch):
    program = Program()
    x = program.argument((3,), "f32")
    text = program.text(program.op("sub", [program.literal("dense<0.0>", (3,), "f32"), x], (3,), "f32"))
    with_rule(monkeypatch, lambda op, build: build(tosa.negate, op.operands[1], *[build.splat(0, ONE_FLOAT)] * 2))
    with pytest.raises(tosa_fold.FoldError, match=r"is -0\.0, but 0\.0 in the export"):
        tosa_fold.fold(text, check=True)
    tosa_fold.fold(text, check=True, fast_math=True)


@pytest.mark.parametrize("masked", [1, 60, 95])
@pytest.mark.parametrize("fast_math", [False, True])
def test_a_mask_does_not_hide_a_wrong_result(masked, fast_math, monkeypatch):
    program = Program()
    x, y = program.argument((100,), "f32"), program.argument((100,), "f32")
    mask = program.const(np.where(np.arange(100) < masked, -1e30, 0.5).astype("<f4"))
    text = program.text(program.op("add", [program.op("sub", [x, y], (100,), "f32"), mask], (100,), "f32"))
    with_rule(monkeypatch, lambda op, build: op.operands[0])
    with pytest.raises(tosa_fold.FoldError, match="--check failed"):
        tosa_fold.fold(text, check=True, fast_math=fast_math)


def test_a_fill_that_keeps_digits_of_the_data_does_not_hide_a_small_error(monkeypatch):
    program = Program()
    x, step = program.argument((100,), "f32"), program.literal("dense<0.1>", (1,), "f32")
    mask = program.const(np.where(np.arange(100) < 95, -1e4, 0.5).astype("<f4"))
    text = program.text(program.op("add", [program.op("sub", [x, step], (100,), "f32"), mask], (100,), "f32"))
    with_rule(monkeypatch, lambda op, build: op.operands[0])
    with pytest.raises(tosa_fold.FoldError, match="--check failed"):
        tosa_fold.fold(text, check=True, fast_math=True)


def test_what_is_written_is_judged(monkeypatch):
    write = tosa_fold.syntax.write

    def misprint(*arguments):
        return [
            piece.replace("tosa.sub", "tosa.add") if isinstance(piece, str) else piece for piece in write(*arguments)
        ]

    text = squared_distance("i32", "<i4")
    tosa_fold.fold(text, check=True, emit="llvm19", elide_elements_over=2)
    monkeypatch.setattr(tosa_fold.syntax, "write", misprint)
    with pytest.raises(tosa_fold.FoldError, match="--check failed"):
        tosa_fold.fold(text, check=True, emit="llvm19")


def test_the_input_is_run_as_it_was_read_on_the_given_shapes():
    text = "func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> { %y = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>"
    assert "3x5xf32" in tosa_fold.fold(text + " return %y : tensor<*xf32> }", check=True, input_shapes={"arg0": (3, 5)})


@pytest.mark.parametrize("element", ["f32", "i8", "i16"])
def test_run_time_zero_points_and_shifts_are_legal(element):
    program = Program()
    x, point, shift = program.argument((6,), element), program.argument((), element), program.argument((1,), "i8")
    point = program.op("reshape", [point, program.shape(1)], (1,), element)
    negated = program.op("negate", [x, point, point], (6,), element)
    result = program.op("mul", [negated, x, shift], (6,), "f32" if element == "f32" else "i32")
    tosa_fold.fold(program.text(result), check=True)


def test_unknown_sizes_are_chosen_so_that_the_function_runs():
    program = Program()
    image, rows, flat = (program.argument(shape, "f32") for shape in [("?", "?", "?", 2), (1, "?", "?"), ("?", 5)])
    zero, window = program.literal("dense<0.0>", (1,), "f32"), "kernel = array<i64: 5, 5>, stride = array<i64: 2, 2>"
    results = [
        program.op("max_pool2d", [image], ("?", "?", "?", 2), "f32", window + ", pad = array<i64: 0, 0, 0, 0>"),
        program.op("matmul", [rows, program.const(weights(1, 37, 3)), zero, zero], (1, "?", 3), "f32"),
        program.op("reshape", [flat, program.shape(10, 11)], (10, 11), "f32"),
    ]
    tosa_fold.fold(program.text(*results), check=True)


def test_one_op_may_need_several_different_sizes():
    program = Program()
    shapes = [("?", "?", "?", 2), ("?", "?", 7), (3, "?", 5), ("?", 7)]
    image, left, right, flat = (program.argument(shape, "f32") for shape in shapes)
    zero, window = program.literal("dense<0.0>", (1,), "f32"), "kernel = array<i64: 7, 5>, stride = array<i64: 4, 3>"
    results = [
        program.op("max_pool2d", [image], ("?", "?", "?", 2), "f32", window + ", pad = array<i64: 0, 0, 0, 0>"),
        program.op("matmul", [left, right, zero, zero], ("?", "?", 5), "f32"),
        program.op("reshape", [flat, program.shape(3, -1, 5)], (3, "?", 5), "f32"),
    ]
    tosa_fold.fold(program.text(*results), check=True)


def test_a_sum_does_not_depend_on_the_layout():
    program = Program()
    turned = program.transpose(program.argument((300, 40), "f64"), (1, 0), (40, 300), "f64")
    total = program.op("reduce_sum", [turned], (40, 1), "f64", "axis = 1 : i32")
    assert "axis = 0" in tosa_fold.fold(program.text(program.transpose(total, (1, 0), (1, 40), "f64")), check=True)


def test_an_argument_that_becomes_f16_sets_the_tolerance(tmp_path):
    program = Program()
    (source := tmp_path / "in.mlir").write_text(
        program.text(program.op("cast", [program.argument((500,), "f32")], (500,), "f64"))
    )
    passes = "tosa-narrow-f32-to-f16{aggressive-rewrite=true convert-function-boundaries=true}"
    assert 1e-4 < tosa_fold.fold_file(source, source, check=True, passes=passes).largest_difference < 1e-3
