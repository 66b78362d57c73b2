"""Every value that a generated program computes lies in its range, and narrowing keeps every bit."""

import os
from collections import Counter

import pytest
import random_ranges
from random_motifs import generate, source
from random_program import Program
from running import Auditor, assert_same, main_function, run_function

import tosa_fold
from tosa_fold.analysis.ranges import Ranges
from tosa_fold.analysis.transfer import TRANSFERS
from tosa_fold.errors import Declined
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import decode

GRAPHS = int(os.environ.get("TOSA_FOLD_GRAPHS", "120"))


class Watcher(Interpreter):
    """Holds each result against its range, and counts the ops whose range says more than their type."""

    def __init__(self, informative):
        super().__init__(checking=True)
        self.ranges, self.informative = Ranges(), informative

    def run(self, op, operands):
        results = super().run(op, operands)
        for value, tensor in zip(op.results, results):
            known = self.ranges[value]
            if known != known.of_type(value.type):
                numbers = decode(tensor.bits, tensor.format).ravel().tolist()
                assert all(map(known.includes, numbers)), (op, known, numbers)
                self.informative[op.kind] += 1
        return results


def of_motif(motif, seed):
    program = Program(seed, shows_zeros=True)
    motif(program, source(program))
    return program, program.finish()


def runs(program, function):
    """Arguments and results, for those of some random arguments on which the program is defined."""
    for wild in (True, True, True, False):
        inputs = program.inputs(wild)
        try:
            yield inputs, run_function(function, inputs)
        except Declined:
            continue


def test_values_lie_in_their_ranges():
    informative = Counter()
    motifs = [random_ranges.wide_integers, random_ranges.bounded_floats]
    for seed in range(GRAPHS):
        for program, text in (generate(seed, shows_zeros=True), of_motif(motifs[seed % 2], seed)):
            function = main_function(text)
            formats = [argument.type.format for argument in function.blocks()[0].arguments]
            for inputs, _ in runs(program, function):
                Watcher(informative).call(function, list(map(Tensor, inputs, formats)))
    assert len(informative) > 0.6 * len(TRANSFERS)


@pytest.mark.parametrize("motif", [random_ranges.wide_integers, random_ranges.widened_comparison])
def test_exact_narrowing_keeps_every_bit(motif):
    narrowed = 0
    for seed in range(GRAPHS):
        program, text = of_motif(motif, seed)
        folded = tosa_fold.fold(text)
        assert tosa_fold.fold(folded) == folded, seed
        narrowed += folded != tosa_fold.fold(text, disable_patterns=["narrow_what_fits", "compare_before_widening"])
        after = main_function(folded)
        for inputs, expected in runs(program, main_function(text)):
            assert_same(program, expected, run_function(after, inputs), either_zero=False)
    assert narrowed > GRAPHS / 5


def test_the_pass_without_options_keeps_every_bit():
    narrowed = 0
    for seed in range(GRAPHS):
        program, text = of_motif(random_ranges.wide_integers, seed)
        try:
            after = main_function(tosa_fold.fold(text, passes="tosa-narrow-i64-to-i32"))
        except tosa_fold.FoldError as error:
            assert "aggressive-rewrite" in error.message
            continue
        narrowed += 1
        for inputs, expected in runs(program, main_function(text)):
            assert_same(program, expected, run_function(after, inputs), either_zero=False)
    assert narrowed > GRAPHS / 5


def test_aggressive_narrowing_is_right_wherever_the_values_fit():
    compared = 0
    for seed in range(GRAPHS):
        program, text = of_motif(random_ranges.wide_integers, seed)
        try:
            after = main_function(tosa_fold.fold(text, passes="tosa-narrow-i64-to-i32{aggressive-rewrite=1}"))
        except tosa_fold.FoldError as error:
            assert "in i32" in error.message
            continue
        before = main_function(text)
        formats = [argument.type.format for argument in before.blocks()[0].arguments]
        for inputs, expected in runs(program, before):
            auditor = Auditor(checking=True)
            auditor.call(before, list(map(Tensor, inputs, formats)))
            if auditor.all_fit:
                assert_same(program, expected, run_function(after, inputs), either_zero=False)
                compared += 1
    assert compared > GRAPHS
