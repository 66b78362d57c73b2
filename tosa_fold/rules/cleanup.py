"""Work that is done twice, and functions that nothing calls."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Iterator, MutableMapping

from tosa_fold.ir.attributes import ArrayAttr, Attribute, DictAttr, OpaqueAttr, StringAttr, SymbolAttr
from tosa_fold.ir.graph import Attributes, Block, Op, Region, Value
from tosa_fold.ops import builtin, func
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import CSE, FULL, SYMBOL_DCE, sweep
from tosa_fold.rewrite.scope import is_dead, is_pure, is_scope


@sweep(passes=(FULL, CSE))
def share_equal_ops(scope: Op, rewriter: Rewriter) -> None:
    """A pure op that repeats an earlier one is replaced by it."""
    dead: list[Op] = []
    for block in scope.blocks():
        _share(block, {}, dead, rewriter)
    for op in dead:  # only now, as in MLIR, where what they alone used stays
        if op.block is not None:
            rewriter.erase(op)


def _share(block: Block, known: MutableMapping[Hashable, Op], dead: list[Op], rewriter: Rewriter) -> None:
    for op in block:
        if op.regions and not is_scope(op):
            for region in op.regions:
                sees_outside = is_pure(op) and _captures(region)
                for inner in region:
                    _share(inner, ChainMap({}, known) if sees_outside else {}, dead, rewriter)
        if is_dead(op):
            dead.append(op)
        elif op.results and is_pure(op):
            first = known.setdefault(_meaning(op, op.operands, rewriter), op)
            if first is not op:
                rewriter.replace(op, first.results)


def _captures(region: Region) -> bool:
    """Whether it uses a value from outside. One that does not is a closed graph, and has to stay so."""
    ops = [each for block in region for op in block for each in (op, *op.nested())]
    blocks = [*region, *[block for op in ops for block in op.blocks()]]
    own: set[Value] = {argument for block in blocks for argument in block.arguments}
    own.update(result for op in ops for result in op.results)
    return any(operand not in own for op in ops for operand in op.operands)


def _meaning(op: Op, operands: list[Hashable] | list[Value], rewriter: Rewriter) -> Hashable:
    """The same for two ops only if they compute the same."""
    inputs = frozenset(operands) if op.kind.commutative and len(operands) == 2 else tuple(operands)
    props = _entries(op.props, rewriter) if op.props else None
    attrs = _entries(op.attrs, rewriter) if op.attrs else None
    types = op.results[0].type if len(op.results) == 1 else tuple([result.type for result in op.results])
    return op.kind, inputs, types, props, attrs


def _entries(attributes: Attributes, rewriter: Rewriter) -> Hashable:
    return frozenset([(name, rewriter.identity(each)) for name, each in attributes.items()])


@sweep(passes=(FULL, SYMBOL_DCE), of_module=True)
def drop_unused_functions(module: Op, rewriter: Rewriter) -> None:
    """A private function that nothing refers to goes."""
