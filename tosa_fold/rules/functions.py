"""Rewrites of a module's functions: dropping those that nothing calls, and inlining calls."""

from __future__ import annotations

from itertools import pairwise
from weakref import WeakKeyDictionary

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ir.walk import ops_of, post_order
from tosa_fold.ops import func
from tosa_fold.ops.definition import is_movable
from tosa_fold.ops.symbols import Symbols, count_references, references, symbol_name
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep

_MAX_INLINED_OPS = 1_000_000  # that inlining adds: a few lines of calls can stand for billions
_Inlining = tuple[Op, Op, bool]  # a call, its callee, and whether nothing else uses that
# Each `@module::@member` that the file names. One walk serves all inner modules, until the outermost has its next turn.
_qualified: WeakKeyDictionary[Rewriter, set[tuple[str, str]]] = WeakKeyDictionary()


@sweep(of_module=True)
def drop_unused_functions(module: Op, rewriter: Rewriter) -> None:
    """A private function goes if nothing that stays refers to it."""
    if module.parent is None:
        _qualified.pop(rewriter, None)
    members = [op for block in module.blocks() for op in block]
    unused = {op.sym_name: op for op in members if op.kind is func.func and op.sym_visibility == "private"}
    pending = [op for op in members if op.kind is not func.func or op.sym_name not in unused]
    pending += [unused.pop(path[0]) for path in references([module]) if path[0] in unused]
    pending += [unused.pop(name) for name in list(unused) if _is_named_from_outside(module, name, rewriter)]
    while unused and pending:
        op = pending.pop()
        pending += [unused.pop(path[0]) for path in references([op, *op.walk()]) if path[0] in unused]
    for op in unused.values():
        rewriter.erase(op)


def _is_named_from_outside(module: Op, member: str, rewriter: Rewriter) -> bool:
    if module.parent is None or (name := symbol_name(module)) is None:
        return False
    if rewriter not in _qualified:
        *_, root = module.ancestors()
        _qualified[rewriter] = {pair for path in references([root, *root.walk()]) for pair in pairwise(path)}
    return (name, member) in _qualified[rewriter]


@sweep(of_module=True)
def inline_calls(module: Op, rewriter: Rewriter) -> None:
    """A call is the body of its function, unless that is recursive or has an op that we do not know.

    Only a TOSA target overrides `no_inline`.
    """
    copies: dict[Op, Op] = {}  # of the ops in functions that have gone into their only caller
    for planned, callee, is_only_use in _plan_inlining(module, rewriter.context):
        call = copies.get(planned, planned)
        if call.block is not None:
            build = rewriter.builder(call)
            results = build.inline(callee.regions[0][0], call.operands)
            if is_only_use:
                copies.update(zip(callee.walk(), [copy for op in build.built for copy in (op, *op.walk())]))
            rewriter.insert(build, call)
            rewriter.replace(call, results)


def _plan_inlining(module: Op, context: Context) -> list[_Inlining]:
    """The calls to inline, in order.

    The only uses of private functions come first, callers before callees, so that a chain of them copies each op once.
    Each other call comes after the calls in its callee.
    """
    symbols, is_forced = Symbols(), context.target is not None and context.target.is_tosa_spec
    calls = {function: _calls(function, symbols) for function in ops_of(module) if function.kind is func.func}
    movable = set(filter(_has_movable_body, {callee for found in calls.values() for callee in found.values()}))
    sizes: dict[Op, int] = {}  # of the functions that are planned, once their own calls are inlined
    named = count_references(module) if any(calls.values()) else {}
    only_uses: list[_Inlining] = []
    others: list[_Inlining] = []
    recursive, added = set(), 0
    for root in calls:
        for caller in post_order(root, lambda function: calls[function].values(), sizes):
            size = len(caller.walk())
            recursive.update([caller for callee in calls[caller].values() if callee not in sizes])
            for call, callee in calls[caller].items():
                if callee not in sizes or callee in recursive or callee not in movable:
                    continue
                is_wanted = not (call.no_inline or callee.no_inline)
                if is_forced or (is_wanted and sizes[callee] * 100 <= size * context.inlining_threshold):
                    is_only_use = callee.sym_visibility == "private" and named[callee.sym_name] == 1
                    (only_uses if is_only_use else others).append((call, callee, is_only_use))
                    size, added = size + sizes[callee], added + (0 if is_only_use else sizes[callee])
                if added > _MAX_INLINED_OPS:
                    raise FoldError(f"inlining would add more than {_MAX_INLINED_OPS:,} ops", call.position)
            sizes[caller] = size
    return only_uses[::-1] + others


def _calls(function: Op, symbols: Symbols) -> dict[Op, Op]:
    """Each call with its callee."""
    found = {op: symbols.find(op, op.callee, func.func) for op in ops_of(function) if op.kind is func.call}
    return {call: callee for call, callee in found.items() if callee is not None}


def _has_movable_body(function: Op) -> bool:
    return len(function.blocks()) == len(func.returns(function)) == 1 and all(map(is_movable, function.walk()))
