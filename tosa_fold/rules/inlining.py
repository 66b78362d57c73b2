"""Calls replaced by the bodies of their functions."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.walk import ops_of, post_order
from tosa_fold.ops import func
from tosa_fold.ops.symbols import Symbols
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep

_MAX_OPS = 1_000_000  # that inlining adds: a few lines of calls can stand for billions


@sweep(of_module=True)
def inline_calls(module: Op, rewriter: Rewriter) -> None:
    """A call is the body of its function, unless that is recursive. Only a TOSA target overrides `no_inline`."""
    symbols, target = Symbols(), rewriter.context.target
    functions = [op for op in ops_of(module) if op.kind is func.func]
    calls = {function: _calls(function, symbols) for function in functions}
    sizes: dict[Op, int] = {}  # of the functions that are done, once their own calls are inlined
    plan, recursive, added = [], set(), 0
    for root in functions:
        for function in post_order(root, lambda caller: calls[caller].values(), sizes):
            size = len(function.walk())
            for call, callee in calls[function].items():
                if callee not in sizes or callee in recursive:
                    recursive.update([function] if callee not in sizes else [])
                elif _has_plain_body(callee) and (
                    not (call.no_inline or callee.no_inline) or (target and target.is_strict)
                ):
                    plan.append((call, callee))
                    size, added = size + sizes[callee], added + sizes[callee]
                if added > _MAX_OPS:
                    raise FoldError(f"inlining would add more than {_MAX_OPS:,} ops", call.position)
            sizes[function] = size
    for call, callee in plan:
        _inline(call, callee, rewriter)


def _calls(function: Op, symbols: Symbols) -> dict[Op, Op]:
    """Each call with its callee."""
    found = {op: symbols.find(op, op.callee, func.func) for op in ops_of(function) if op.kind is func.call}
    return {call: callee for call, callee in found.items() if callee is not None}


def _has_plain_body(function: Op) -> bool:
    blocks = function.blocks()
    return len(blocks) == 1 and blocks[0].last is not None and blocks[0].last.kind is func.return_


def _inline(call: Op, callee: Op, rewriter: Rewriter) -> None:
    if call.block is None:
        return
    (block,) = callee.blocks()
    values: dict[Value, Value] = dict(zip(block.arguments, call.operands))
    *body, end = block
    build = rewriter.builder(call)
    build.built += [op.clone(values) for op in body]
    rewriter.insert(build, call)
    rewriter.replace(call, [values[value] for value in end.operands])
