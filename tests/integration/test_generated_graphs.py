"""Random valid programs come out valid, compute the same and are a fixpoint, and every rule fires on the way.

`TOSA_FOLD_GRAPHS=20000 pytest tests/integration/test_generated_graphs.py` gives the full job that many, and the other
tests their shares of it. `TOSA_FOLD_REFERENCE_GRAPHS` sets how many also run on Arm's reference model, which then has
to be on PATH.
"""

import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import random_open_sizes
import random_types
from random_motifs import MOTIFS, convolution, generate, pool
from random_program import DTYPES, numbers_of
from random_quantized import flatten_and_layer
from running import Auditor, assert_same, main_function, run_function

import tosa_fold
from tosa_fold import job
from tosa_fold.catalog import all_rules
from tosa_fold.errors import Declined, InternalError
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.legalization import TARGET_RULES
from tosa_fold.numerics.arrays import decode, encode
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.ops import tosa
from tosa_fold.pipeline import FULL_JOB
from tosa_fold.rewrite.context import Context
from tosa_fold.rules import iree
from tosa_fold.rules.tied_weights import tie_transposed_weights
from tosa_fold.target.table import EXTENSIONS

sys.path.append(str(Path(__file__).parents[1] / "back_ends"))
import op_motifs

GRAPHS = int(os.environ.get("TOSA_FOLD_GRAPHS", "400"))
REFERENCE_GRAPHS = int(os.environ.get("TOSA_FOLD_REFERENCE_GRAPHS", "3"))
PIPELINES = [
    "canonicalize",
    "canonicalize{top-down=false},cse,symbol-dce",
    "tosa-layerwise-constant-fold{aggressive-reduce-constant=true}",
    "tosa-reduce-transposes",
    "tosa-infer-shapes,canonicalize,tosa-layerwise-constant-fold,tosa-reduce-transposes,canonicalize,cse",
]
EVERY_MOTIF = [*MOTIFS, *[pool, convolution, flatten_and_layer] * 3, *random_types.MOTIFS]  # their rules fire rarely
TARGET_MOTIFS = [*random_types.MOTIFS * 4, *MOTIFS]
FOR_IREE = [rule for rule in iree.ADDED if rule is not tie_transposed_weights]
ROUNDING = {rule.name for rule in all_rules() if rule.rounds}
TRANSCENDENTALS = [f'"tosa.{name}"' for name in ("pow", "exp", "tanh", "sigmoid", "rsqrt")]


class Trial:
    """Folds programs in a folder, and counts the rules that fire."""

    parts_results = True  # which takes an identity

    def __init__(self, folder):
        self.folder, self.fired = folder, Counter()

    def fold(self, text, **options):
        path = self.folder / "graph.mlir"
        path.write_text(text)
        self.fired += tosa_fold.fold_file(path, path, **options).rules
        return path.read_text()

    def check(self, seed, **options):
        """Whether the program has defined results to compare, which an overflow or the like may deny it."""
        fast_math = options.get("fast_math", False)
        is_exact = not fast_math and "passes" not in options
        program, text = generate(seed, EVERY_MOTIF, tame=fast_math, shows_zeros=is_exact)
        travels = self.fired["fold_into_weights"]
        folded = self.fold(text, **options)
        slack = 1e-5 * (self.fired["fold_into_weights"] > travels)  # it may divide a constant by 3
        before, after = main_function(text), main_function(folded)
        assert before.function_type is after.function_type
        if "passes" not in options:
            assert tosa_fold.fold(folded, **options) == folded
            assert not self.parts_results or results_stay_distinct(before, after)
        compared = False
        for inputs in (program.inputs(wild=True), program.inputs(wild=False)):
            try:
                expected = run_twice(before, inputs, Interpreter(checking=True))
            except Declined:
                continue
            for both in zip(expected, run_twice(after, inputs, Interpreter(checking=True)), strict=True):
                assert_same(program, *both, either_zero=not is_exact, slack=slack)
            compared = True
        return compared

    def check_all(self, count, options_for, rules=(), share=0.85):
        """Goes on past `count` programs until each of `rules` has fired, so that a new motif starves no rare one."""
        compared = seed = 0
        while seed < count or (seed < count + 2000 and not all(self.fired[rule.name] for rule in rules)):
            try:
                compared += self.check(seed, **options_for(seed))
            except Exception as error:
                raise AssertionError(f"seed {seed} with {options_for(seed)}") from error
            seed += 1
        assert compared > share * seed
        assert [rule.name for rule in rules if not self.fired[rule.name]] == []


class TargetTrial(Trial):
    """A target may refuse a program, and may change its types. Half of the programs are tame, so no rounding shows."""

    def program(self, seed):
        """Its text, whether it is tame, and a function that gives inputs for a signature."""
        tame = seed % 2 == 1
        program, text = generate(seed // 2, TARGET_MOTIFS, most=2, tame=tame, shows_zeros=not tame, dynamic=0.1)
        return text, tame, lambda wild, _: program.inputs(wild)

    def check(self, seed, **options):
        text, tame, inputs_for = self.program(seed)
        fired = self.fired.copy()
        try:
            after = main_function(self.fold(text, **options))
        except tosa_fold.FoldError as error:
            assert not isinstance(error, InternalError), error
            return False
        before, rounds, compared = main_function(text), not ROUNDING.isdisjoint(self.fired - fired), False
        for wild in (True, False) if tame or not rounds else ():
            inputs = inputs_for(wild, before.function_type.inputs)
            for checking in (False, True):  # what fails no REQUIRE before must fail none afterwards
                try:
                    expected = run_twice(before, inputs, auditor := Auditor(checking=checking))
                except Declined:
                    continue
                auditor.audit(before.function_type.inputs, inputs)
                for results in expected:
                    auditor.audit(before.function_type.results, results)
                if auditor.all_fit or not options["narrow_i64"]:
                    assert_same_in_other_types(before, after, inputs, expected, checking, rounds)
                    compared = True
                break
        return compared


class BackEndTrial(TargetTrial):
    """The programs that the real back ends get, with every op and open sizes."""

    def program(self, seed):
        if seed % 8 == 0:
            program, text = generate(seed // 8, random_open_sizes.MOTIFS, most=1, tame=True)
            return text, True, lambda wild, _: program.inputs(wild)
        program, text = op_motifs.generate(seed)

        def inputs_for(wild, types):
            return [encode(numbers, type.format) for numbers, type in zip(program.numbers(wild), types)]

        return text, True, inputs_for


def run_twice(function, inputs, interpreter):
    """The results of each call. A second one shows what the first has left in variables."""
    first = run_function(function, inputs, interpreter)
    has_state = any(op.kind.name == "tosa.variable_read" for op in function.walk())
    return [first, run_function(function, inputs, interpreter) if has_state else first]


def converted(bits, old, new):
    return bits if old.format.bits == new.format.bits else encode(decode(bits, old.format), new.format)


def assert_same_in_other_types(before, after, inputs, expected, checking, rounds):
    old, new = before.function_type, after.function_type
    inputs = list(map(converted, inputs, old.inputs, new.inputs))
    for results, outputs in zip(expected, run_twice(after, inputs, Interpreter(checking=checking))):
        for wanted, got, old_type, new_type in zip(results, outputs, old.results, new.results, strict=True):
            assert wanted.shape == got.shape
            if not isinstance(old_type.format, FloatFormat):
                np.testing.assert_array_equal(got, converted(wanted, old_type, new_type))
                continue
            wanted, got = decode(wanted, old_type.format), decode(got, new_type.format)
            slack = rounds * 2.0 ** (1 - new_type.format.fraction_bits)
            np.testing.assert_allclose(
                got, wanted, rtol=0, atol=slack * np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
            )
            assert rounds or np.array_equal(np.signbit(got[got == 0]), np.signbit(wanted[got == 0]))


def random_target(seed):
    """IREE, or TOSA with one profile or both and any extensions that go with them."""
    draw = random.Random(f"target {seed}")
    version, profiles = (
        draw.choice(["1.0", "1.1"]),
        draw.choice([["pro_int"], ["pro_fp"], *[["pro_int", "pro_fp"]] * 3]),
    )
    share = draw.choice([0.2, 0.6, 1, 1])
    extensions = [name for name, needs in EXTENSIONS.items() if {version, *profiles}.issuperset(needs)]
    name = "+".join([f"tosa-{version}", *profiles, *[name for name in extensions if draw.random() < share]])
    growth = {"max_growth": 0} if draw.random() < 0.3 else {}
    return {"target": "iree" if draw.random() < 0.25 else name, "narrow_i64": draw.random() < 0.4, **growth}


def results_stay_distinct(before, after):
    pairs = zip(*(function.blocks()[0].last.operands for function in (before, after)), strict=True)
    stands_for = {}
    return all(new.constant or stands_for.setdefault(new, old) is old for old, new in pairs)


def test_the_full_job(tmp_path):
    exact = [rule for rule in FULL_JOB if rule.exact]
    Trial(tmp_path).check_all(GRAPHS, lambda seed: {"max_growth": 0} if seed % 5 == 4 else {}, exact)


def test_fast_math_where_arithmetic_is_exact(tmp_path):
    inexact = [rule for rule in FULL_JOB if not rule.exact]
    Trial(tmp_path).check_all(GRAPHS // 2, lambda seed: {"fast_math": True}, inexact)


def test_pass_flags(tmp_path):
    options = [{"passes": pipeline} for pipeline in PIPELINES]
    Trial(tmp_path).check_all(GRAPHS // 4, lambda seed: options[seed % len(options)])


def test_targets(tmp_path):
    rules = [rule for rule in TARGET_RULES if rule not in FOR_IREE]
    TargetTrial(tmp_path).check_all(GRAPHS, random_target, rules, share=0.4)


def test_the_rules_for_iree(tmp_path):
    BackEndTrial(tmp_path).check_all(GRAPHS // 4, lambda _: {"target": "iree", "narrow_i64": False}, FOR_IREE, 0.5)


def test_a_consumer_that_lacks_one_kind_of_op(tmp_path, monkeypatch):
    """Each kind that the rules ask for is refused in turn. Every version has constants."""
    asked, refused, total = {}, None, Counter()

    def context(evaluator, knows, fired):
        def may_build(kind):
            asked.update({} if kind.is_constant else {kind: None})
            return kind is not refused and knows(kind)

        return Context(evaluator, may_build, fired)

    context.outside_passes = Context.outside_passes
    monkeypatch.setattr(job, "Context", context)
    for seed in range(GRAPHS // 16):
        trial, options = Trial(tmp_path), {"fast_math": seed % 3 == 1}
        if seed % 3 == 2:
            trial, options = TargetTrial(tmp_path), random_target(seed)
        asked, refused = {}, None
        trial.check(7 * seed, **options)
        for refused in list(asked):
            trial.parts_results = refused is not tosa.identity
            try:
                total[refused] += trial.check(7 * seed, **options)
            except Exception as error:
                raise AssertionError(f"seed {7 * seed} with {options}, without {refused.name}") from error
    assert len(+total) > 8


@pytest.mark.skipif(
    "TOSA_FOLD_REFERENCE_GRAPHS" not in os.environ and not shutil.which("tosa_reference_model"),
    reason="needs Arm's tosa-tools",
)
def test_on_the_reference_model(tmp_path):
    seed = compared = 0
    while compared < REFERENCE_GRAPHS:
        program, text = generate(seed, portable=True, shows_zeros=True)
        inputs = program.inputs(wild=True)
        if expected := run_reference_model(program, text, inputs, tmp_path):
            folded = tosa_fold.fold(text, emit="llvm24", generic=True)
            actual = run_reference_model(program, folded, inputs, tmp_path)
            assert actual, f"seed {seed}"
            # The model's transcendentals are not correctly rounded, and a fold, or the mul that replaces a pow, is.
            replaced = any(text.count(name) > folded.count(name) for name in TRANSCENDENTALS)
            assert_same(program, expected, actual, either_zero=False, ulps=int(replaced))
            compared += 1
        seed += 1
        assert seed < 2 * compared + 20, "the model refuses too many programs"


def with_own_results(program, text):
    """Copies each result, since Arm's serializer loses count when an argument is returned."""
    returned = re.search(r'"func.return"\((.*?)\)', text)
    names = [f"%result{index}" for index in range(len(program.results))]
    copies = [
        f'{name} = "tosa.identity"({value}) : ({result.type}) -> {result.type}\n'
        for name, value, result in zip(names, returned[1].split(", "), program.results)
    ]
    return text.replace(returned[0], f'{"".join(copies)}"func.return"({", ".join(names)})')


def run_reference_model(program, text, inputs, folder):
    """The bits of each result, or None if the model refuses the program or calls it unpredictable."""
    (folder / "model.mlir").write_text(with_own_results(program, text))
    names = {
        "ifm": [f"TosaInput_{index}" for index in range(len(inputs))],
        "ofm": [f"TosaOutput_{index}" for index in range(len(program.results))],
    }
    for name, argument, bits in zip(names["ifm"], program.arguments, inputs):
        np.save(folder / name, numbers_of(bits, argument.element))
    model = ["tosa_reference_model", "--tosa_file=model.tosa", "--flatbuffer_dir=.", "--output_dir=."]
    for flag, listed in names.items():
        model += [f"--{flag}_name={','.join(listed)}", f"--{flag}_file={','.join(each + '.npy' for each in listed)}"]
    for command in (["tosa-translate", "--serialize", "model.mlir", "-o", "model.tosa"], model):
        if subprocess.run(command, cwd=folder, capture_output=True, timeout=60).returncode:
            return None
    arrays = [np.load(folder / f"{name}.npy") for name in names["ofm"]]
    arrays = [each.astype(DTYPES[result.element]) for each, result in zip(arrays, program.results)]
    return [each.view(f"u{each.itemsize}") for each in arrays]
