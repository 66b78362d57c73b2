"""Temporaries are freed as a run goes, and nothing large outlives it, without any help from the cycle collector."""

import gc
import tracemalloc

import numpy as np
import pytest
from programs import Program, returned_constants, weights

import tosa_fold


@pytest.fixture
def traced():
    """Gives the bytes that are allocated now and at the peak, counted from the start of the test."""
    tosa_fold.fold(growing_table(3, resource=True), check=True)  # loads the modules
    gc.collect()
    gc.disable()
    tracemalloc.start()
    yield tracemalloc.get_traced_memory
    tracemalloc.stop()
    gc.enable()


def growing_table(rows, resource=False, columns=4096):
    program = Program()
    table = program.const(weights(1, columns), resource)
    for count in range(2, rows + 1):
        row = program.const(weights(1, columns) + count, resource)
        table = program.op("concat", [table, row], (count, columns), "f32", "axis = 0 : i32")
    return program.text(table)


def test_only_the_last_temporaries_are_held(traced):
    program, count = Program(), 1 << 18
    value = program.op("tile", [program.const(np.array([1, 2], "<i4")), program.shape(count // 2)], (count,), "i32")
    for _ in range(40):
        value = program.op("add", [value, program.literal("dense<1>", (1,), "i32")], (count,), "i32")
    folded = tosa_fold.fold(program.text(program.op("reduce_max", [value], (1,), "i32", "axis = 0 : i32")))
    assert returned_constants(folded)[0] == [42]
    assert traced()[1] < 8 * 4 * count


@pytest.mark.parametrize("resource", [False, True])
@pytest.mark.parametrize("options", [{}, {"check": True}, {"explain": True}, {"emit": "llvm19"}, {"passes": "cse"}])
def test_a_run_leaves_no_large_data_in_a_cycle(traced, resource, options):
    tosa_fold.fold(growing_table(3), **options)
    before = traced()[0]
    tosa_fold.fold(growing_table(4, resource, columns=1 << 17), **options)
    assert traced()[0] - before < 200_000  # of 2 MB of weights


def test_a_list_of_numbers_is_not_left_in_a_cycle(traced):
    program = Program()
    listed = program.literal(f"dense<{list(range(100_000))}>", (100_000,), "i64")
    tosa_fold.fold(program.text(program.op("abs", [listed], (100_000,), "i64")))
    del program
    assert traced()[0] < 400_000
