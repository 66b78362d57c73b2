"""Work that is done twice."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Iterator, MutableMapping, Sequence

from tosa_fold.analysis.zeros import order_is_visible, picks_zero_by_order
from tosa_fold.ir.graph import Attributes, Block, Op, Region, Value
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import CSE, FULL, sweep
from tosa_fold.rewrite.scope import is_dead, is_pure, is_scope


@sweep(passes=(FULL, CSE))
def share_equal_ops(scope: Op, rewriter: Rewriter) -> None:
    """A pure op that repeats an earlier one is replaced by it."""
    sharing = _Sharing(rewriter)
    for block in scope.blocks():
        sharing.visit(block, {})
    for op in sharing.dead:  # only now, as in MLIR, where what they alone used stays
        if op.block is not None:
            rewriter.erase(op)


class _Sharing:
    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._keys: dict[int, tuple[Hashable, Attributes]] = {}  # holds each dictionary, so that its id stays its own
        self.dead: list[Op] = []

    def visit(self, block: Block, known: MutableMapping[Hashable, Op]) -> None:
        for op in block:
            if op.regions and not is_scope(op):
                for region in op.regions:
                    sees_outside = op.kind.pure and _captures(region)
                    for inner in region:
                        self.visit(inner, ChainMap({}, known) if sees_outside else {})
            if is_dead(op):
                self.dead.append(op)
            elif op.results and is_pure(op):
                meaning = self._meaning(op, op.operands)
                first = known.setdefault((meaning, self._bodies(op)) if op.regions else meaning, op)
                if first is op and self._is_ordered(op):
                    swapped = known.get(self._meaning(op, op.operands[::-1]), op)
                    if swapped is not op and not order_is_visible(op):
                        first = swapped
                        del known[meaning]
                if first is not op:
                    self._rewriter.replace(op, first.results)

    def _is_ordered(self, op: Op) -> bool:
        """Whether a commutative op has to keep the order of its operands, wherever that is visible."""
        return self._rewriter.context.keeps_zero_sign and picks_zero_by_order(op)

    def _meaning(self, op: Op, operands: Sequence[Hashable]) -> Hashable:
        """The same for two ops only if they compute the same, regions apart."""
        kind, results = op.kind, op.results
        inputs = frozenset(operands) if kind.commutative and not self._is_ordered(op) else tuple(operands)
        types = results[0].type if len(results) == 1 else tuple([result.type for result in results])
        props = self._rewriter.identity(op.props[kind.holds]) if kind.holds else op.props and self._key(op.props)
        return kind, inputs, types, props or None, self._key(op.attrs) if op.attrs else None

    def _key(self, attributes: Attributes) -> Hashable:
        if id(attributes) not in self._keys:
            key = frozenset([(name, self._rewriter.identity(each)) for name, each in attributes.items()])
            self._keys[id(attributes)] = key, attributes
        return self._keys[id(attributes)][0]

    def _bodies(self, op: Op) -> Hashable:
        """What the regions compute, with each value that they define known by its number."""
        blocks = [block for each in (op, *op.nested()) for block in each.blocks()]
        numbers = {value: number for number, value in enumerate(_defined_in(blocks))}
        return tuple(
            (
                tuple(argument.type for argument in block.arguments),
                tuple(self._meaning(each, [numbers.get(value, value) for value in each.operands]) for each in block),
            )
            for block in blocks
        )


def _defined_in(blocks: list[Block]) -> Iterator[Value]:
    for block in blocks:
        yield from block.arguments
        for op in block:
            yield from op.results


def _captures(region: Region) -> bool:
    """Whether it uses a value from outside. One that does not is a closed graph, and has to stay so."""
    ops = [each for block in region for op in block for each in (op, *op.nested())]
    own = set(_defined_in([*region, *[block for op in ops for block in op.blocks()]]))
    return any(operand not in own for op in ops for operand in op.operands)
