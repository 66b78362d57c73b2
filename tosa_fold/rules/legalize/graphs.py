"""TOSA's rules for a graph: a region reads only its operands, and each output is a tensor of its own."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir.graph import Argument, Block, Op, Value
from tosa_fold.ir.types import ShapeType
from tosa_fold.ir.walk import blocks_in, captures, ops_of
from tosa_fold.ops import func, tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep


@sweep()
def close_regions(function: Op, rewriter: Rewriter) -> None:
    """A region gets its own copy of the constants and shapes that it reads from outside, and the rest as operands."""
    for op in reversed([op for op in ops_of(function) if op.kind in (tosa.cond_if, tosa.while_loop)]):
        for block in op.blocks():
            _copy_into(block, rewriter)
        if outer := captures(op.blocks()):
            _pass_as_operands(op, outer, rewriter)


def _copy_into(block: Block, rewriter: Rewriter) -> None:
    while makers := [value.op for value in captures([block]) if value.op and _is_copied(value.op)]:
        assert block.first is not None
        build = rewriter.builder(block.first)
        copies = {maker.result: build.clone(maker, {}).result for maker in makers}
        _read_instead(block, copies, rewriter)
        rewriter.insert(build, block.first)


def _is_copied(op: Op) -> bool:
    return op.kind.is_constant or isinstance(op.type, ShapeType)


def _read_instead(block: Block, values: dict[Value, Value], rewriter: Rewriter) -> None:
    for op in [op for inner in blocks_in([block]) for op in inner]:
        for index, operand in enumerate(op.operands):
            if operand in values:
                rewriter.set_operand(op, index, values[operand])


def _pass_as_operands(op: Op, outer: Sequence[Value], rewriter: Rewriter) -> None:
    """Gives an op the `outer` values as further operands. A loop carries them round, and so has more results."""
    build = rewriter.builder(op)
    copy = build.clone(op, {})
    for block in copy.blocks():
        arguments = [Argument(value.type, op.position) for value in outer]
        block.arguments += arguments
        _read_instead(block, dict(zip(outer, arguments)), rewriter)
    copy.set_operands([*op.operands, *outer])
    if op.kind is tosa.while_loop:
        body = copy.regions[1][0]
        assert body.last is not None
        body.last.set_operands([*body.last.operands, *body.arguments[-len(outer) :]])
        copy.results += [Value(value.type, copy) for value in outer]
    rewriter.replace(op, copy.results[: len(op.results)], build)


@sweep()
def give_outputs_own_values(function: Op, rewriter: Rewriter) -> None:
    """An output that is also an input or another output goes through an identity."""
    for block in blocks_in(function.blocks()) if function.kind is func.func else ():
        end, taken = block.last, set[Value](block.arguments)
        if end is None or end.kind not in (func.return_, tosa.yield_):
            continue
        for index, value in enumerate(end.operands):
            if value in taken:
                build = rewriter.builder(end)
                rewriter.set_operand(end, index, build(tosa.identity, value, type=value.type), build)
            taken.add(value)
