"""Random valid programs come out valid, compute the same and are a fixpoint, and every rule fires on the way.

`TOSA_FOLD_GRAPHS=20000 pytest tests/integration/test_generated_graphs.py` runs that many. `TOSA_FOLD_REFERENCE_GRAPHS`
sets how many also run on Arm's reference model.
"""

import os
import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from random_motifs import generate
from random_program import DTYPES, numbers_of

import tosa_fold
from tosa_fold import syntax, versions
from tosa_fold.errors import Declined
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.files.input import TextInput
from tosa_fold.files.source import Source
from tosa_fold.kernels import Tensor
from tosa_fold.ops.verifier import verify
from tosa_fold.pipeline import FULL_JOB

GRAPHS = int(os.environ.get("TOSA_FOLD_GRAPHS", "400"))
REFERENCE_GRAPHS = int(os.environ.get("TOSA_FOLD_REFERENCE_GRAPHS", "3"))
PIPELINES = [
    "canonicalize",
    "canonicalize{top-down=false},cse,symbol-dce",
    "tosa-layerwise-constant-fold{aggressive-reduce-constant=true}",
    "tosa-reduce-transposes",
    "tosa-infer-shapes,canonicalize,tosa-layerwise-constant-fold,tosa-reduce-transposes,canonicalize,cse",
]
TRANSCENDENTALS = [f'"tosa.{name}"' for name in ("pow", "exp", "tanh", "sigmoid", "rsqrt")]


class Trial:
    """Folds programs in a folder, and counts the rules that fire."""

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
        program, text = generate(seed, tame=fast_math, shows_zeros=is_exact)
        travels = self.fired["fold_into_weights"]
        folded = self.fold(text, **options)
        slack = 1e-5 * (self.fired["fold_into_weights"] > travels)  # it may divide a constant by 3
        before, after = main_function(text), main_function(folded)
        assert before.function_type is after.function_type
        if "passes" not in options:
            assert tosa_fold.fold(folded, **options) == folded
            assert_results_stay_distinct(before, after)
        compared = False
        for inputs in (program.inputs(wild=True), program.inputs(wild=False)):
            try:
                expected = run_function(before, inputs)
            except Declined:
                continue
            assert_same(program, expected, run_function(after, inputs), either_zero=not is_exact, slack=slack)
            compared = True
        return compared

    def check_all(self, count, options_for, rules=()):
        """Goes on past `count` programs until each of `rules` has fired, so that a new motif starves no rare one."""
        compared = seed = 0
        while seed < count or (seed < count + 2000 and not all(self.fired[rule.name] for rule in rules)):
            try:
                compared += self.check(seed, **options_for(seed))
            except Exception as error:
                raise AssertionError(f"seed {seed} with {options_for(seed)}") from error
            seed += 1
        assert compared > 0.9 * seed
        assert [rule.name for rule in rules if not self.fired[rule.name]] == []


def main_function(text):
    document = syntax.read(Source.of(TextInput(text, "<graph>")))
    versions.upgrade(document.module, document.evidence, None)
    verify(document.module)
    return next(op for op in document.module.walk() if op.kind.name == "func.func" and op.sym_name == "main")


def run_function(function, arguments):
    """Arrays of bits in, arrays of bits out."""
    formats = [each.type.format for each in function.blocks()[0].arguments]
    return [each.bits for each in Interpreter(checking=True).call(function, list(map(Tensor, arguments, formats)))]


def assert_results_stay_distinct(before, after):
    stands_for = {}
    for old, new in zip(*(function.blocks()[0].last.operands for function in (before, after)), strict=True):
        assert new.constant or stands_for.setdefault(new, old) is old


def assert_same(program, expected, actual, either_zero, ulps=0, slack=0):
    """To the bit, except that any NaN is as good as another."""
    for result, *both in zip(program.results, expected, actual, strict=True):
        wanted, got = (numbers_of(bits, result.element) for bits in both)
        assert wanted.shape == got.shape == result.shape
        if (ulps or slack) and result.is_float:
            largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
            np.testing.assert_allclose(got, wanted, rtol=ulps * np.finfo(got.dtype).eps, atol=slack * largest)
        else:
            np.testing.assert_array_equal(got, wanted)
        if result.is_float and not either_zero:
            np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(wanted[got == 0]))


def test_the_full_job(tmp_path):
    exact = [rule for rule in FULL_JOB if rule.exact]
    Trial(tmp_path).check_all(GRAPHS, lambda seed: {"max_growth": 0} if seed % 5 == 4 else {}, exact)


def test_fast_math_where_arithmetic_is_exact(tmp_path):
    inexact = [rule for rule in FULL_JOB if not rule.exact]
    Trial(tmp_path).check_all(GRAPHS // 2, lambda seed: {"fast_math": True}, inexact)


def test_pass_flags(tmp_path):
    options = [{"passes": pipeline} for pipeline in PIPELINES]
    Trial(tmp_path).check_all(GRAPHS // 4, lambda seed: options[seed % len(options)])


@pytest.mark.skipif(not shutil.which("tosa_reference_model"), reason="needs Arm's tosa-tools")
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
