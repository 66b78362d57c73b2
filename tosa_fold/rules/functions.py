"""Functions that nothing calls."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.ops import func
from tosa_fold.ops.symbols import references, symbol_name
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep


@sweep(of_module=True)
def drop_unused_functions(module: Op, rewriter: Rewriter) -> None:
    """A private function goes if nothing that stays refers to it."""
    members = [op for block in module.blocks() for op in block]
    unused = {op.sym_name: op for op in members if op.kind is func.func and op.sym_visibility == "private"}
    pending = [op for op in members if op.kind is not func.func or op.sym_name not in unused]
    pending += [unused.pop(name) for name in _named_from_outside(module) if name in unused] if unused else []
    while unused and pending:
        op = pending.pop()
        pending += [unused.pop(path[0]) for path in references([op, *op.walk()]) if path[0] in unused]
    for op in unused.values():
        rewriter.erase(op)


def _named_from_outside(module: Op) -> list[str]:
    """By the module's own attributes, or, if it has a name, by the ops beside it and above it."""
    outside, inner = [module], module
    while inner.parent is not None and symbol_name(inner) is not None:
        beside = [op for block in inner.parent.blocks() for op in block if op is not inner]
        outside += [inner.parent, *beside, *[nested for op in beside for nested in op.walk()]]
        inner = inner.parent
    name = symbol_name(module)
    paths = [path[path.index(name) + 1 :] for path in references(outside) if name in path]
    return [path[0] for path in (*references([module]), *paths) if path]
