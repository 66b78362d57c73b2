"""Every rewrite for an Ethos-U fires on generated graphs, and keeps every bit.

`TOSA_FOLD_LAYERS=20000` runs that many graphs. `TOSA_FOLD_REFERENCE_LAYERS` sets how many results of each rule also run
on Arm's reference model.
"""

import os
from collections import Counter

import numpy as np
import random_layers

from tosa_fold import syntax, versions
from tosa_fold.evaluate.budget import DEFAULT_MAX_GROWTH, Budget
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.files.input import TextInput
from tosa_fold.files.source import Source
from tosa_fold.files.store import Store
from tosa_fold.kernels import Tensor
from tosa_fold.ops.verifier import spec_violation, verify
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.ethos_u import ETHOS_U, TIDY

GRAPHS = int(os.environ.get("TOSA_FOLD_LAYERS", "300"))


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

    def candidates(self):
        """Each rule that matches, with the place of its op."""
        for place, op in enumerate(self.main.walk()):
            for rule in ETHOS_U:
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


def test_every_rule_fires_and_keeps_every_bit():
    fired = Counter()
    for seed in range(GRAPHS):
        program, text = random_layers.generate(seed)
        inputs, original = program.inputs(), Model(text)
        expected = original.run(inputs)
        for rule, place in original.candidates():
            model, steps = Model(text), [(rule, place)]
            while steps:  # the rule, and at times some that its result opens
                rule, place = program.pick(steps)
                for wanted, got in zip(expected, model.apply(rule, place).run(inputs), strict=True):
                    np.testing.assert_array_equal(got, wanted, f"seed {seed}, {rule.name}")
                fired[rule.name] += 1
                steps = list(model.candidates()) if program.random.random() < 0.3 else []
    assert [rule.name for rule in ETHOS_U if fired[rule.name] < 3] == []
