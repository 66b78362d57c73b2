"""The parts that a module is rewritten in: each function, and what stands outside the functions."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.ops import builtin, func


def is_scope(op: Op) -> bool:
    return op.kind is func.func or op.kind is builtin.module


def ops_of(scope: Op) -> list[Op]:
    """The ops inside another in the order of the text, less those inside a function or module of their own."""
    found = []
    for block in scope.blocks():
        op = block.first
        while op is not None:
            found.append(op)
            if op.regions and not is_scope(op):
                found += ops_of(op)
            op = op.next
    return found


def scopes(root: Op) -> list[Op]:
    """`root`, and every function and module in it that has a body."""
    inner = [op for op in ops_of(root) if op.regions and is_scope(op)] if root.kind is builtin.module else []
    return [root, *[scope for op in inner for scope in scopes(op)]] if root.blocks() else []


def is_dead(op: Op) -> bool:
    if not op.kind.pure or op.kind.terminator:
        return False
    for result in op.results:
        if result.uses:
            return False
    return is_pure(op)


def is_pure(op: Op) -> bool:
    return op.kind.pure and (not op.regions or all(each.kind.pure or each.kind.terminator for each in op.nested()))
