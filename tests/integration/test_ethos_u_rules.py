"""Every rewrite for an Ethos-U fires on generated graphs, and keeps every bit.

`TOSA_FOLD_LAYERS=20000` runs that many graphs. `TOSA_FOLD_REFERENCE_LAYERS` sets how many results of each rule also run
on Arm's reference model.
"""

import os
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
import random_layers

from tosa_fold import syntax, versions
from tosa_fold.evaluate.budget import DEFAULT_MAX_GROWTH, Budget
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.files.input import TextInput
from tosa_fold.files.output import Printed
from tosa_fold.files.source import Source
from tosa_fold.files.store import Store
from tosa_fold.flatbuffer.writing import write
from tosa_fold.kernels import Tensor
from tosa_fold.ops.verifier import spec_violation, verify
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.ethos_u import ETHOS_U, TIDY

GRAPHS = int(os.environ.get("TOSA_FOLD_LAYERS", "150"))
REFERENCE_RESULTS = int(os.environ.get("TOSA_FOLD_REFERENCE_LAYERS", "2"))


class Model:
    def __init__(self, text, max_growth=DEFAULT_MAX_GROWTH):
        self.document = syntax.read(Source.of(TextInput(text, "<graph>")))
        self.module = self.document.module
        self.version = versions.upgrade(self.module, self.document.evidence, versions.EMIT_VERSIONS["llvm24"])
        verify(self.module)
        self.main = next(op for op in self.module.walk() if op.kind.name == "func.func")
        evaluator = Evaluator(Budget(self.module, max_growth), Store(), keeps_resources=False)
        self.rewriter = Rewriter(Context(evaluator, lambda kind: True, Counter()))
        self.rewriter.context.keeps_fused_groups = True

    def candidates(self, rules=ETHOS_U):
        """Each rule that matches, with the place of its op."""
        for place, op in enumerate(self.main.walk()):
            for rule in rules:
                build = self.rewriter.builder(op)
                matches = op.kind in rule.kinds and rule.match(op, build)
                build.discard()
                if matches:
                    yield rule, place

    def apply(self, rule, place):
        op = self.main.walk()[place]
        build = self.rewriter.builder(op)
        self.rewriter.replace(op, [rule.match(op, build)], build)
        Driver(self.main, RuleSet(TIDY), self.rewriter).run_to_fixpoint()
        verify(self.module)
        assert not any(map(spec_violation, self.main.walk()))
        return self

    def run(self, inputs):
        """Raises where the specification leaves a result unpredictable."""
        formats = [each.type.format for each in self.main.blocks()[0].arguments]
        return [each.bits for each in Interpreter().call(self.main, list(map(Tensor, inputs, formats)))]

    def run_on_reference_model(self, inputs, folder):
        (folder / "model.tosa").write_bytes(Printed(write(self.module), as_hex=False).content(1))
        names = {
            "ifm": [f"TosaInput_{index}" for index in range(len(inputs))],
            "ofm": [f"TosaOutput_{index}" for index in range(len(self.main.function_type.results))],
        }
        for name, bits in zip(names["ifm"], inputs):
            np.save(folder / name, bits.view(f"i{bits.itemsize}"))
        command = ["tosa_reference_model", "--tosa_file=model.tosa", "--flatbuffer_dir=.", "--output_dir=."]
        for flag, listed in names.items():
            command += [f"--{flag}_name={','.join(listed)}", f"--{flag}_file={'.npy,'.join(listed)}.npy"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=600)
        return [np.load(folder / f"{name}.npy") for name in names["ofm"]]


def compare(graphs, each, run):
    """Rewrites all places of that many graphs, and of more until each rule has fired `each` times."""
    fired = Counter()
    for seed in range(graphs + 500 * each):
        wanted = [rule for rule in ETHOS_U if seed < graphs or fired[rule.name] < each]
        if not wanted:
            return
        program, text = random_layers.generate(seed)
        inputs, original, expected = program.inputs(), Model(text), None
        for step in original.candidates(wanted):
            model, steps, expected = Model(text), [step], expected or run(original, inputs)
            while steps:  # the rule, and at times some that its result opens
                rule, place = program.pick(steps)
                for old, new in zip(expected, run(model.apply(rule, place), inputs), strict=True):
                    np.testing.assert_array_equal(new, old, f"seed {seed}, {rule.name}", strict=True)
                fired[rule.name] += 1
                steps = list(model.candidates(wanted)) if program.random.random() < 0.3 else []
    pytest.fail(f"too rare: {[rule.name for rule in wanted]}")


def test_every_rule_fires_and_keeps_every_bit():
    compare(GRAPHS, 3, Model.run)


@pytest.mark.skipif(not shutil.which("tosa_reference_model"), reason="needs Arm's tosa-tools")
def test_on_the_reference_model(tmp_path):
    compare(0, REFERENCE_RESULTS, lambda model, inputs: model.run_on_reference_model(inputs, tmp_path))


def overflowing_sum(p, limit):
    """With a bias near the limit of i32, another order of the terms could overflow."""
    x = p.input(1, 8, 8, 1)
    operands = [x, p.data(np.full((1, 4, 4, 1), 127), "i8"), p.data(limit, "i32"), p.data(0, "i8"), p.data(0, "i8")]
    window = "dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 4, 4>"
    return p.narrowed(p.op("conv2d", operands, (1, 2, 2, 1), element="i32", props=f"acc_type = i32, {window}"), 1 << 31)


def padded(p, fill):
    x = p.pad(p.input(1, 9, 2), [(0, 0), (2, 0), (0, 0)], fill)
    return p.conv(p.reshape(x, 1, 1, 11, 2), input_zp=7)


def shuffled(p, *perms):
    return p.conv(p.reshape(p.transpose(p.input(1, 3, 2, 3, 2), *perms), 1, 3, 3, 4), kernel=(1, 1))


def spread(p, *perms):
    return p.transpose(p.reshape(p.conv(p.input(1, 3, 3, 2), 4, (1, 1)), 3, 3, 2, 2), *perms)


def pool_after_table(p, order):
    return random_layers.pooled(p, "max_pool2d", p.table(p.image(), order), [], "nan_mode = #tosa.nan_mode<PROPAGATE>")


def difference(p, rounding):
    wide = p.elementwise("sub", [p.widened(p.input(4), 19) for _ in range(2)])
    return p.rescale(wide, "i8", random_layers.ONE + 1, 50, rounding=rounding)


def summed(p, left_shift):
    return p.narrowed(random_layers.reduced(p, "sum", p.widened(p.input(2, 5, 3), left_shift), 1), 1 << 10)


def scaled(p, shape):
    return random_layers.quantized_op(p, "mul", [p.input(3, 3), p.data(np.reshape([5, -70, 100], shape), "i8")])


def maximum(p, shifts):
    wide = p.rescale(p.input(2, 3), "i32", [random_layers.ONE] * len(shifts), shifts)
    return random_layers.reduced(p, "max", wide, 1)


def sliced(p, axis):
    return p.slice(p.conv(p.input(1, 4, 4, 2), 4, (1, 1)), axis, 1, 2)


# A rule, a graph, the arguments with which it fires there, and those with which it must not.
GUARDS = [
    ("space_to_depth_for_stride", overflowing_sum, [1 << 20], [(1 << 31) - 1000]),
    ("reshaped_pad_into_convolution", padded, [7], [0]),
    ("layout_into_convolution", shuffled, [0, 1, 3, 2, 4], [0, 3, 1, 2, 4]),
    ("layout_out_of_convolution", spread, [0, 2, 1, 3], [1, 2, 0, 3]),
    ("scatter_by_convolution", spread, [0, 2, 1, 3], [1, 2, 0, 3]),
    ("pool_before_table", pool_after_table, [np.sort], [np.array]),
    ("unshift_operands", difference, ["SINGLE_ROUND"], ["DOUBLE_ROUND"]),
    ("sum_by_matmul", summed, [0], [1]),
    ("sum_by_convolution", summed, [0], [1]),
    ("constant_by_convolution", scaled, [(1, 3)], [(3, 1)]),
    ("extremum_before_rescale", maximum, [[30]], [[30, 20, 25]]),
    ("split_sliced_convolution", sliced, [3], [2]),
]


def matching(graph, *arguments, **options):
    p = random_layers.Network(2)
    p.element = "i8"
    model = Model(p.finish([graph(p, *arguments)]), **options)
    return {rule.name for rule, _ in model.candidates()}


@pytest.mark.parametrize(("name", "graph", "fires", "stays"), GUARDS, ids=[name for name, *_ in GUARDS])
def test_a_rule_leaves_what_it_would_change(name, graph, fires, stays):
    assert name in matching(graph, *fires)
    assert name not in matching(graph, *stays)


def test_a_layer_that_suits_the_hardware_has_no_candidate():
    assert matching(lambda p: p.conv(p.input(1, 8, 8, 32), 32, (3, 3), (2, 2), (2, 2))) == set()


def test_weights_grow_within_the_budget():
    def dilated(p):
        return p.conv(p.input(1, 20, 20, 16), 16, (3, 3), dilation=(5, 5))

    assert matching(dilated) == {"dilate_by_zeros"}
    assert matching(dilated, max_growth=1024) == set()


def test_a_kernel_stays_within_the_level():
    def summed_pixels(p, count):
        return p.narrowed(random_layers.reduced(p, "sum", p.widened(p.input(count, 2)), 0), 1 << 20)

    assert "sum_by_convolution" in matching(summed_pixels, 8192)
    assert "sum_by_convolution" not in matching(summed_pixels, 8193)
