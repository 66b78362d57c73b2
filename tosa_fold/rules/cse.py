"""Common subexpression elimination."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Iterator, MutableMapping, Sequence

from tosa_fold.analysis.zeros import order_is_visible, picks_zero_by_order
from tosa_fold.ir.graph import Attributes, Block, Op, Value
from tosa_fold.ir.walk import blocks_in, captures, defined_in, is_dead, is_pure
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.target.fused_groups import is_inside_fused_group


@sweep()
def share_equal_ops(scope: Op, rewriter: Rewriter) -> None:
    """A pure op that repeats an earlier one is replaced by it; a quantized op and its rescales only as a whole."""
    cse = _Cse(rewriter)
    for block in scope.blocks():
        cse.visit(block, {})
    for op in cse.dead:  # only now, as in MLIR, where what they alone used stays
        if op.block is not None:
            rewriter.erase(op)


class _Cse:
    """One pass over a function. `known` has the first op that computes each expression."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._equal_to: dict[Value, Value] = {}  # values in fused groups stay apart; the first that each equals
        self.dead: list[Op] = []

    def visit(self, block: Block, known: MutableMapping[Hashable, Op]) -> None:
        for op in self._settled(block):
            if op.regions and not op.kind.isolated:
                for region in op.regions:
                    sees_outside = op.kind.pure and captures(region)  # a closed graph has to stay so
                    for inner in region:
                        self.visit(inner, ChainMap({}, known) if sees_outside else {})
            if is_dead(op):
                self.dead.append(op)
            elif op.results and is_pure(op):
                operands = (
                    [self._equal_to.get(value, value) for value in op.operands] if self._equal_to else op.operands
                )
                expression = self._expression(op, operands)
                if self._rewriter.context.keeps_fused_groups and is_inside_fused_group(op.result) and not op.regions:
                    self._equal_to[op.result] = known.setdefault((expression, "inside a fused group"), op).result
                    continue
                key = (expression, self._bodies(op)) if op.regions else expression
                first = known.setdefault(key, op)
                if first is op and self._is_ordered(op):
                    swapped = known.get(self._expression(op, operands[::-1]), op)
                    if swapped is not op and swapped.block and not order_is_visible(op):
                        first = swapped
                        del known[expression]
                if first.block is None:  # a rule has taken it away
                    known[key] = op
                elif first is not op:
                    self._rewriter.replace(op, first.results)

    def _settled(self, block: Block) -> Iterator[Op]:
        """The ops of a block, each after the rules that earlier sharing opened it to, so one pass is enough."""
        rewriter = self._rewriter
        for op in list(block):
            if op in rewriter.worklist and op.block:
                folded = [value.op for value in op.operands if value.constant and value.op in rewriter.worklist]
                yield from (constant for constant in folded if constant and constant.block is block)
                yield from rewriter.settle(op)
            elif op.block:
                yield op

    def _is_ordered(self, op: Op) -> bool:
        """Whether a commutative op has to keep the order of its operands, wherever that is visible."""
        return self._rewriter.context.keeps_zero_sign and picks_zero_by_order(op)

    def _expression(self, op: Op, operands: Sequence[Hashable]) -> Hashable:
        """A key that is the same for two ops only if they compute the same, regions apart."""
        kind, results = op.kind, op.results
        inputs = frozenset(operands) if kind.commutative and not self._is_ordered(op) else tuple(operands)
        types = results[0].type if len(results) == 1 else tuple([result.type for result in results])
        props = self._rewriter.identity(op.props[kind.value_attr]) if kind.is_constant else self._key(op.props)
        return kind, inputs, types, props, self._key(op.attrs)

    def _key(self, attributes: Attributes) -> Hashable:
        identity = self._rewriter.identity
        return frozenset([(name, identity(value)) for name, value in attributes.items()]) if attributes else None

    def _bodies(self, op: Op) -> Hashable:
        """What the regions compute, with each value that they define known by its number."""
        numbers = {value: number for number, value in enumerate(defined_in(op.blocks()))}
        return tuple(
            (
                tuple(argument.type for argument in block.arguments),
                tuple(
                    self._expression(inner, [numbers.get(value, value) for value in inner.operands]) for inner in block
                ),
            )
            for block in blocks_in(op.blocks())
        )
