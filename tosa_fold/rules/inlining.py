"""Calls replaced by the bodies of their functions."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.walk import ops_of, post_order
from tosa_fold.ops import func
from tosa_fold.ops.symbols import Symbols
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep

_MAX_OPS = 1_000_000  # that inlining adds: a few lines of calls can stand for billions


@sweep(of_module=True)
def inline_calls(module: Op, rewriter: Rewriter) -> None:
    """A call is the body of its function, unless that is recursive. Only a TOSA target overrides `no_inline`."""
    for call, callee in _plan(module, rewriter.context):
        _inline(call, callee, rewriter)


def _plan(module: Op, context: Context) -> list[tuple[Op, Op]]:
    """The calls to inline, each with its callee, and each after those in that callee."""
    symbols, is_forced = Symbols(), context.target is not None and context.target.is_strict
    calls = {function: _calls(function, symbols) for function in ops_of(module) if function.kind is func.func}
    sizes: dict[Op, int] = {}  # of the functions that are planned, once their own calls are inlined
    plan, recursive, added = [], set(), 0
    for root in calls:
        for caller in post_order(root, lambda function: calls[function].values(), sizes):
            size = len(caller.walk())
            recursive.update([caller for callee in calls[caller].values() if callee not in sizes])
            for call, callee in calls[caller].items():
                if callee not in sizes or callee in recursive or not _has_plain_body(callee):
                    continue
                is_wanted = not (call.no_inline or callee.no_inline)
                if is_forced or (is_wanted and sizes[callee] * 100 <= size * context.inlining_threshold):
                    plan.append((call, callee))
                    size, added = size + sizes[callee], added + sizes[callee]
                if added > _MAX_OPS:
                    raise FoldError(f"inlining would add more than {_MAX_OPS:,} ops", call.position)
            sizes[caller] = size
    return plan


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
