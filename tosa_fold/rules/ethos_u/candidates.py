"""How a rewrite for an NPU is declared. It gives up by raising `Declined`, from however deep."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

from tosa_fold.errors import Declined
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import LocalRule, rule
from tosa_fold.target.levels import LEVEL_8K
from tosa_fold.target.limits import exceeded_limit

Rewrite = Callable[[Op, Builder], Value]


def need(condition: object) -> None:
    if not condition:
        raise Declined("the rewrite does not apply")


def maker(value: Value, *kinds: Kind) -> Op:
    """The op that makes a value, which has to be of one of these kinds."""
    need(value.op and value.op.kind in kinds)
    assert value.op is not None
    return value.op


def candidate(*kinds: Kind) -> Callable[[Rewrite], LocalRule]:
    """A local rule that keeps to TOSA's level 8K. It returns the op's elements in their order, in any shape."""

    def declare(rewrite: Rewrite) -> LocalRule:
        @wraps(rewrite)
        def match(op: Op, build: Builder) -> Value | None:
            try:
                need(op.type.count)
                value = build.rearranged(rewrite(op, build), op.type)
            except Declined:
                return None
            return None if any(exceeded_limit(made, LEVEL_8K) for made in build.built) else value

        return rule(*kinds)(match)

    return declare
