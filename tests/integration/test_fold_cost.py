"""Folding takes work in proportion to the file, however its constants are put together. Bytes are counted, not time."""

import random
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from programs import Program, fold_to_fixpoint, returned_constants, weights

import tosa_fold
from tosa_fold.evaluate import joins, subgraph
from tosa_fold.ir.data import Bytes


class Table:
    """A constant of three axes that is edited step by step, in a program and in NumPy alike."""

    def __init__(self, array, resource=False):
        self.program, self.array = Program(), array
        self.value = self.program.const(array, resource)

    def step(self, kind, operands, array, attributes=""):
        self.value, self.array = self.program.op(kind, operands, array.shape, "i32", attributes), array

    def fresh(self, shape, number):
        """A splat for every third number."""
        array = (np.arange(np.prod(shape)) * (number % 3) + number).reshape(shape).astype("<i4")
        return self.program.const(array), array

    def cut(self, axis, start, stop):
        array = self.array[(slice(None),) * axis + (slice(start, stop),)]
        bounds = self.program.shape(*[start * (at == axis) for at in range(3)]), self.program.shape(*array.shape)
        return self.program.op("slice", [self.value, *bounds], array.shape, "i32"), array

    def insert(self, axis, number, replaced=0):
        size = self.array.shape[axis]
        at = number % (size + 1 - replaced)
        parts = [self.cut(axis, 0, at)] if at else []
        parts.append(self.fresh([1 if index == axis else n for index, n in enumerate(self.array.shape)], number))
        parts += [self.cut(axis, at + replaced, size)] if at + replaced < size else []
        values, arrays = zip(*parts)
        self.step("concat", values, np.concatenate(arrays, axis), f"axis = {axis} : i32")

    def update(self, axis, number):
        self.insert(axis, number, replaced=1)

    def append(self, axis, number):
        self.insert(axis, self.array.shape[axis])

    def shrink(self, axis, number):
        self.value, self.array = self.cut(axis, int(self.array.shape[axis] > 1), self.array.shape[axis])

    def pad(self, axis, number):
        padding = [(number % 2, 1) if at in (axis, number % 5) else (0, 0) for at in range(3)]
        operands = [self.program.shape(*sum(padding, ())), self.program.literal(f"dense<{number}>", (1,), "i32")]
        self.step("pad", [self.value, *operands], np.pad(self.array, padding, constant_values=number))

    def scatter(self, axis, number):
        (batches, rows, columns), array = self.array.shape, self.array.copy()
        places = (np.arange(batches)[:, None] + number).astype("<i4") % rows
        value, array[np.arange(batches)[:, None], places] = self.fresh((batches, 1, columns), number)
        self.step("scatter", [self.value, self.program.const(places), value], array)

    def turn(self, axis, number):
        self.step("reverse", [self.value], np.flip(self.array, axis), f"axis = {axis} : i32")
        self.step("transpose", [self.value], self.array.transpose(1, 0, 2), "perms = array<i32: 1, 0, 2>")

    def reshape(self, axis, number):
        array = self.array.reshape(np.roll(self.array.shape, 1))
        self.step("reshape", [self.value, self.program.shape(*array.shape)], array)

    def check(self):
        (found,) = returned_constants(tosa_fold.fold(self.program.text(self.value), max_growth="inf"))
        assert found.shape == self.array.shape and (found == self.array).all()


EDITS = [Table.insert, Table.update, Table.append, Table.shrink, Table.pad, Table.scatter, Table.turn, Table.reshape]


@pytest.mark.parametrize("seed", range(30))
def test_any_edits_of_a_table_give_what_numpy_does(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(joins, "_SMALL_BYTES", chance.choice([1, 500, 4000]))
    table, axis = Table(weights(17, 19, 23, dtype="<i4"), resource=seed % 2), seed % 3
    for _ in range(25):
        axis = chance.randrange(3) if chance.random() < 0.2 else axis
        chance.choice(EDITS)(table, axis, chance.randrange(1000))
    table.check()


@pytest.mark.parametrize("axis", [1, 2])
@pytest.mark.parametrize("edit", EDITS[:-1], ids=lambda edit: edit.__name__)
def test_a_chain_of_edits_does_not_copy_the_table_at_each(edit, axis, monkeypatch):
    table, bytes_made, make = Table(weights(1, 500, 500, dtype="<i4")), [], Bytes.__init__
    for number in range(100):
        edit(table, axis, 35 * number + axis)
    monkeypatch.setattr(Bytes, "__init__", lambda self, content: bytes_made.append(len(content)) or make(self, content))
    table.check()
    assert sum(bytes_made) < 10 * table.array.nbytes


@pytest.fixture
def planned(monkeypatch):
    """The size of each subgraph that is planned."""
    sizes, plan = [], subgraph.plan_growth
    monkeypatch.setattr(subgraph, "plan_growth", lambda ops, *rest: sizes.append(len(ops)) or plan(ops, *rest))
    return sizes


def test_ops_that_each_share_a_weight_with_the_next_fold_in_one_plan(planned):
    program = Program()
    shared = [program.const(weights(16) + number, resource=True) for number in range(50)]
    sums = [program.op("add", pair, (16,), "f32") for pair in pairwise(shared)]
    assert "tosa.add" not in tosa_fold.fold(program.text(shared[0], *sums), max_growth=0)
    assert planned == [49]


def test_a_dead_chain_is_not_planned_at_each_link(planned):
    table = Table(weights(1, 60, 4, dtype="<i4"))
    rows = [(table.cut(1, 0, 1)[0], table.shrink(1, 0))[0] for _ in range(50)]
    assert "tosa.slice" not in tosa_fold.fold(table.program.text(*rows))
    assert sum(planned) < 300


def squares(size, count):
    """Products of large matrices that are made from two numbers, each reduced to a row."""
    program, shape, rows = Program(), (1, size, size), []
    zero, copies = program.literal("dense<0.0>", (1,), "f32"), program.shape(1, size, size // 2)
    for number in range(count):
        matrix = program.op("tile", [program.const(np.array([[[number + 1, -1]]], "<f4")), copies], shape, "f32")
        square = program.op("matmul", [matrix, matrix, zero, zero], shape, "f32")
        rows.append(program.op("reduce_max", [square], (1, 1, size), "f32", "axis = 1 : i32"))
    return program.text(*rows, program.op("abs", [program.const(weights(3))], (3,), "f32"))


@pytest.mark.parametrize("size, count, left", [(200, 2, 0), (3200, 1, 1), (800, 5, 5)])
def test_a_small_file_does_not_get_much_work(size, count, left, tmp_path):
    folded = fold_to_fixpoint(squares(size, count))
    assert folded.count("tosa.matmul") == left and "tosa.abs" not in folded
    (tmp_path / "in.mlir").write_text(folded)
    stayed = tosa_fold.fold_file(tmp_path / "in.mlir", tmp_path / "out.mlir", explain=True).stayed
    assert sum("too much work" in op.reason for op in stayed) == left


def test_stored_weights_earn_their_work():
    program, shape = Program(), (1, 1200, 1200)
    zero, matrix = program.literal("dense<0.0>", (1,), "f32"), program.const(weights(*shape), resource=True)
    assert "tosa.matmul" not in tosa_fold.fold(
        program.text(program.op("matmul", [matrix, matrix, zero, zero], shape, "f32"))
    )


def test_a_model_whose_only_folds_are_reshapes_needs_no_numpy():
    program = Program()
    text = program.text(program.op("reshape", [program.const(weights(6)), program.shape(2, 3)], (2, 3), "f32"))
    script = "import sys, tosa_fold; print('reshape' in tosa_fold.fold(sys.stdin.read()), 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], input=text, text=True) == "False False\n"
