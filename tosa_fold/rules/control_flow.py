"""Branches and loops whose course is known."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir.graph import Block, Op, Region, Value
from tosa_fold.ir.walk import is_pure
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import is_movable
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule

_SMALL = 4096  # elements: no more is computed just to learn a loop's condition


@rule(tosa.cond_if)
def inline_known_branch(op: Op, build: Builder) -> Sequence[Value] | None:
    """A cond_if on a constant is the branch that it takes, unless that has an op that we do not know."""
    condition, *inputs = op.operands
    block = None if condition.scalar is None else _entered(op.regions[not condition.scalar], inputs)
    if block is None or not all(is_movable(inner) for top in block for inner in (top, *top.walk())):
        return None
    return build.inline(block, inputs)


@rule(tosa.while_loop)
def drop_idle_loop(op: Op, build: Builder) -> Sequence[Value] | None:
    """A while_loop whose condition fails at once gives its inputs."""
    block = _entered(op.regions[0], op.operands)
    if block is None:
        return None
    values: dict[Value, Value] = dict(zip(block.arguments, op.operands))
    *body, end = block
    for inner in body:
        if not is_pure(inner):
            return None
        operands = [values.get(value, value) for value in inner.operands]
        if operands and all(value.constant for value in operands) and all(map(_is_small, [*operands, *inner.results])):
            values.update(zip(inner.results, build.folded(build.clone(inner, values)) or ()))
    runs = values.get(end.operands[0], end.operands[0]).scalar
    build.discard()
    return list(op.operands) if runs == 0 else None


def _entered(region: Region, inputs: Sequence[Value]) -> Block | None:
    """The region's only block, if `inputs` can stand for its arguments."""
    if len(region) != 1 or region[0].last is None or region[0].last.kind is not tosa.yield_:
        return None
    wanted = [argument.type for argument in region[0].arguments]
    return region[0] if not wanted or wanted == [value.type for value in inputs] else None


def _is_small(value: Value) -> bool:
    return value.type.count is not None and value.type.count <= _SMALL
