from collections import Counter
from importlib import import_module
from pkgutil import walk_packages

import pytest

import tosa_fold
from tosa_fold.catalog import all_rules
from tosa_fold.errors import InternalError
from tosa_fold.evaluate.budget import Budget
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.files.store import Store
from tosa_fold.ir.graph import Argument, Block, Op
from tosa_fold.ir.types import F32, tensor
from tosa_fold.ops import func, tosa
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import Rule, rule, sweep

VECTOR = tensor([2], F32)


def chain_of_sines(length):
    block = Block([Argument(VECTOR)])
    value = block.arguments[0]
    for index in range(length):
        op = Op(tosa.sin, [value], [VECTOR], position=100 + index)
        block.insert(op)
        value = op.result
    block.insert(Op(func.return_, [value]))
    return Op(func.func, regions=[[block]])


def run(function, *rules, may_build=lambda kind: True):
    fired = Counter()
    Driver(
        function, RuleSet(rules), Rewriter(Context(Evaluator(Budget(function, 0), Store(), False), may_build, fired))
    ).run_to_fixpoint()
    return [op.kind for op in function.walk()[:-1]], fired


@rule(tosa.sin)
def to_cosine(op, build):
    return build(tosa.cos, *op.operands)


@rule(tosa.cos)
def to_sine(op, build):
    return build(tosa.sin, *op.operands)


def test_chain_far_deeper_than_the_call_stack():
    assert run(chain_of_sines(5000), to_cosine) == ([tosa.cos] * 5000, {"to_cosine": 5000})


def test_other_result_type_is_declined_without_a_trace():
    @rule(tosa.sin)
    def forget_size(op, build):
        return build(tosa.cos, *op.operands, type=tensor([None], F32))

    function = chain_of_sines(1)
    assert run(function, forget_size) == ([tosa.sin], {})
    assert len(function.regions[0][0].arguments[0].uses) == 1


def test_op_that_the_reader_lacks_is_declined():
    assert run(chain_of_sines(1), to_cosine, may_build=lambda kind: kind is not tosa.cos) == ([tosa.sin], {})


def test_rules_that_undo_each_other_are_named():
    with pytest.raises(InternalError, match="'to_cosine', 'to_sine' never ends"):
        run(chain_of_sines(3), to_cosine, to_sine)


def test_sweep_that_never_settles_is_named():
    @sweep()
    def restless(function, rewriter):
        rewriter.retype(function.walk()[0].result, VECTOR)

    with pytest.raises(InternalError, match="'restless' never ends"):
        run(chain_of_sines(1), restless)


def test_exception_names_the_rule_and_the_op():
    @rule(tosa.sin)
    def careless(op, build):
        return op.operands[1]

    with pytest.raises(InternalError, match=r"rule 'careless' failed on 'tosa\.sin' \(IndexError") as caught:
        run(chain_of_sines(1), careless)
    assert caught.value.position == 100


def test_every_rule_is_in_some_pipeline():
    modules = [import_module(module.name) for module in walk_packages(tosa_fold.__path__, "tosa_fold.")]
    declared = {member.name for module in modules for member in vars(module).values() if isinstance(member, Rule)}
    assert declared == {rule.name for rule in all_rules()}


def test_unknown_operand_or_attribute_raises():
    sine = chain_of_sines(1).walk()[0]
    assert sine.input1 is sine.operands[0]
    with pytest.raises(AttributeError, match=r"'tosa\.sin' has no operand or attribute 'axis'"):
        _ = sine.axis
