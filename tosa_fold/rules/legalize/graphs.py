"""TOSA's rules for a graph: it is one function, a region reads only its operands, and each output is its own tensor."""

from __future__ import annotations

from tosa_fold.ir.graph import Argument, Block, Op, Value
from tosa_fold.ir.types import ShapeType
from tosa_fold.ir.walk import blocks_in, captures, ops_of
from tosa_fold.ops import func, tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep


@sweep(of_module=True)
def hide_nested_functions(module: Op, rewriter: Rewriter) -> None:
    """For TOSA, a function of nested visibility in the top module is private, and so goes once inlined."""
    functions = [op for op in ops_of(module) if op.kind is func.func and op.sym_visibility == "nested"]
    for op in functions if module.parent is None else ():
        rewriter.set_attributes(op, sym_visibility="private")  # nothing is above that could call it


@sweep()
def close_regions(function: Op, rewriter: Rewriter) -> None:
    """A region gets its own copy of the constants and shapes that it reads from outside, and the rest as operands."""
    for op in reversed([op for op in ops_of(function) if op.kind in (tosa.cond_if, tosa.while_loop)]):
        for block in op.blocks():
            _copy_into(block, rewriter)
        if outer := captures(op.blocks()) or op.operands[: not op.results]:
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


def _pass_as_operands(op: Op, outer: list[Value], rewriter: Rewriter) -> None:
    """Replaces an op by one that has the `outer` values as further operands. A loop carries them round.

    So does a branch that would have no result, which the reference model refuses.
    """
    build, carries = rewriter.builder(op), op.kind is tosa.while_loop or not op.results
    first, second = op.blocks()
    regions = [
        [_with_arguments(first, outer, yields=carries and op.kind is tosa.cond_if)],
        [_with_arguments(second, outer, yields=carries)],
    ]
    types = [value.type for value in (*op.results, *outer * carries)]
    closed = Op(op.kind, [*op.operands, *outer], types, op.props, op.attrs, regions, op.position, op.location)
    closed.written = op.written
    build.built.append(closed)
    rewriter.try_replace(op, closed.results[: len(op.results)], build)


def _with_arguments(block: Block, outer: list[Value], yields: bool) -> Block:
    """A copy of a block that reads further arguments in place of `outer`, and perhaps `yields` them too."""
    *body, end = block
    added = [Argument(value.type, end.position) for value in outer]
    copy = Block([*[Argument(old.type, old.position, old.location) for old in block.arguments], *added])
    values: dict[Value, Value] = dict(zip([*block.arguments, *outer], copy.arguments))
    for op in body:
        copy.insert(op.clone(values))
    yielded = [values[value] for value in (*end.operands, *outer * yields)]
    copy.insert(Op(end.kind, yielded, (), end.props, end.attrs, (), end.position, end.location))
    return copy


@sweep()
def give_outputs_own_values(function: Op, rewriter: Rewriter) -> None:
    """An output that is also an input or another output goes through an identity."""
    for block in blocks_in(function.blocks()) if function.kind is func.func else ():
        end, taken = block.last, set[Value](block.arguments)
        if end is None or end.kind not in (func.return_, tosa.yield_):
            continue
        for index, value in enumerate(end.operands):
            if value in taken and rewriter.context.may_build(tosa.identity):
                build = rewriter.builder(end)
                rewriter.set_operand(end, index, build(tosa.identity, value, type=value.type), build)
            taken.add(value)
