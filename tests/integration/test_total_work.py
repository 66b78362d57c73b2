"""The limit on work holds for all functions and loops together. Steps are counted, not time."""

import pytest
from programs import Program, fold_to_fixpoint, weights

import tosa_fold
from tosa_fold import kernels
from tosa_fold.evaluate import budget

STEPS_PER_KERNEL = 1 << 14


@pytest.fixture
def kernel_runs(monkeypatch):
    """With a total that is enough for 2,000 small ops."""
    runs, run = [], kernels.run
    monkeypatch.setattr(budget, "FREE_WORK", 2000 * STEPS_PER_KERNEL)
    monkeypatch.setattr(kernels, "run", lambda name, *rest, **more: runs.append(name) or run(name, *rest, **more))
    return runs


def counting_loop(name, end, step=1):
    return f"""
    %{name}_step = "tosa.const"() <{{values = dense<{step}> : tensor<i32>}}> : () -> tensor<i32>
    %{name}_end = "tosa.const"() <{{values = dense<{end}> : tensor<i32>}}> : () -> tensor<i32>
    %{name} = tosa.while_loop (%i = %{name}_step) : (tensor<i32>) -> tensor<i32> {{
      %more = tosa.greater %{name}_end, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
      tosa.yield %more : tensor<i1>
    }} do {{
    ^bb0(%i: tensor<i32>):
      %next = tosa.add %i, %{name}_step : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %next : tensor<i32>
    }}"""


def function(name, ends):
    loops = "".join(counting_loop(f"loop{at}", end) for at, end in enumerate(ends))
    results, types = ", ".join(f"%loop{at}" for at in range(len(ends))), ", ".join(["tensor<i32>"] * len(ends))
    return f"func.func @{name}() -> ({types}) {{{loops}\n return {results} : {types}\n}}\n"


def test_loops_within_the_total_all_fold(kernel_runs):
    assert "while_loop" not in tosa_fold.fold(function("f", [200, 201]) + function("g", [202]))


@pytest.mark.parametrize("per_function", [1, 20])
def test_beyond_the_total_only_short_loops_fold(per_function, kernel_runs):
    long = "".join(function(f"f{at}", range(500, 500 + per_function)) for at in range(20 // per_function))
    folded = tosa_fold.fold(long + function("short", [7]))
    assert folded.count("while_loop") == 20 and "dense<7>" in folded
    assert len(kernel_runs) < 10_000  # to fold them all takes 20,000
    assert tosa_fold.fold(folded) == folded


def square_of_tiled(name):
    """A product of 8 million steps, from two numbers."""
    program, shape = Program(), (1, 200, 200)
    matrix = program.op("tile", [program.const(weights(1, 1, 2)), program.shape(1, 200, 100)], shape, "f32")
    zero = program.literal("dense<0.0>", (1,), "f32")
    square = program.op("matmul", [matrix, matrix, zero, zero], shape, "f32")
    text = program.text(program.op("reduce_max", [square], (1, 1, 200), "f32", "axis = 1 : i32"))
    return text.replace("@main", f"@{name}")


@pytest.mark.parametrize("functions, left", [(3, 0), (6, 6)])
def test_the_products_of_all_functions_add_up(functions, left, kernel_runs):
    text = "\n".join(square_of_tiled(f"f{at}") for at in range(functions))
    assert fold_to_fixpoint(text, max_growth=4096).count("tosa.matmul") == left


def test_too_much_work_stops_no_fold_that_only_grows(kernel_runs):
    program = Program()
    tiled = program.text(program.op("tile", [program.const(weights(2)), program.shape(500)], (1000,), "f32"))
    folded = tosa_fold.fold(function("long", [5000]) + tiled)
    assert "while_loop" in folded and "tosa.tile" not in folded
