"""Elementwise ops from 8 bits to 8 bits, judged by what they make of all 256 values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I8, is_float, tensor
from tosa_fold.ir.walk import ops_of, post_order
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.layout.axes import only_rearranges
from tosa_fold.rules.matching import is_pointwise, is_uniform
from tosa_fold.rules.quantized.exhaustive import all_values, is_byte, outputs_for_all
from tosa_fold.target.environment import Target, declared_target
from tosa_fold.target.profiles import shows_integer_profile

MAX_CHAIN = 64  # ops, which keeps the sweep linear
_COSTLY = (tosa.exp, tosa.log, tosa.pow, tosa.sigmoid, tosa.tanh, tosa.erf, tosa.sin, tosa.cos, tosa.table)


class Chain(NamedTuple):
    """Ops, each after its operands, that compute the last one's result from `source` and single numbers."""

    source: Value
    ops: Sequence[Op]


@sweep()
def tabulate_8_bit_chains(function: Op, rewriter: Rewriter) -> None:
    """Elementwise ops from 8 bits to 8 bits become nothing, a clamp, or where a back end gains by it a table."""
    ends = [op for op in ops_of(function) if op.kind.elementwise and is_byte(op.result)]
    if not ends:
        return
    has_integer_profile = cache(lambda: _has_integer_profile(function, rewriter))
    for op in reversed(ends):
        for chain in _chains_to(op) if op.block else ():
            build = rewriter.builder(op)
            simpler = _simplified(chain, build, has_integer_profile)
            if simpler is not None and rewriter.try_replace(op, [simpler], build):
                break


def _has_integer_profile(function: Op, rewriter: Rewriter) -> bool:
    """Whether the target has it or, where none is named, the function needs it anyway."""
    target = rewriter.context.target or declared_target(function)
    return "pro_int" in target.features if target else any(map(shows_integer_profile, ops_of(function)))


def _varying(op: Op) -> list[Value]:
    return [operand for operand in op.operands[: op.kind.elementwise or 1] if not is_uniform(operand)]


def _chains_to(last: Op) -> list[Chain]:
    """The longest and the shortest chain that end in an op. They pass only 8-bit values that nothing else reads."""
    inside: set[Op] = set()
    sources: dict[Value, None] = {}
    starts: list[Value] = []
    pending = [last.result]
    while pending and len(inside) < MAX_CHAIN:
        op = pending.pop().op
        if op is None or not _may_join(op):
            break
        if op not in inside:
            inside.add(op)
            sources.update(dict.fromkeys(filter(is_byte, _varying(op))))
            pending += [operand for operand in _varying(op) if not is_byte(operand)]
        if not pending:
            if len(sources) == 1:
                starts += sources
            pending = [source for source in sources if _is_computed_for(source, inside)][:1]
            for source in pending:
                del sources[source]
    return [_chain(source, last) for source in dict.fromkeys([*starts[-1:], *starts[:1]])]


def _may_join(op: Op) -> bool:
    return is_pointwise(op) or (only_rearranges(op) and len(op.result.uses) == 1 and not is_byte(op.result))


def _is_computed_for(value: Value, users: set[Op]) -> bool:
    return bool(value.op and is_pointwise(value.op)) and all(user in users for user, _ in value.uses)


def _chain(source: Value, last: Op) -> Chain:
    return Chain(source, post_order(last, lambda op: [x.op for x in _varying(op) if x.op and x is not source]))


def _simplified(chain: Chain, build: Builder, has_integer_profile: Callable[[], bool]) -> Value | None:
    source, ops = chain
    last, moves = ops[-1], _moves(chain)
    if moves is None or [op.kind for op in ops] == [tosa.clamp]:
        return None
    inputs, table = all_values(source), outputs_for_all([source], last.result, build)
    if table is None or table.values is None:
        return None
    outputs = table.values
    keeps_type = source.type.element is last.type.element
    if keeps_type and outputs == inputs and not moves:
        return source
    if source.type.element.storage is not I8 or last.type.element.storage is not I8 or not has_integer_profile():
        return None
    low, high = outputs[0], outputs[-1]
    is_clamp = keeps_type and low <= high and outputs == tuple([min(max(x, low), high) for x in inputs])
    if not is_clamp and not _table_gains(ops, build.context.target):
        return None
    for move in moves:
        source = build.like(move, source, *move.operands[1:], type=move.type.with_element(source.type.element))
    if is_clamp and outputs == inputs:
        return source
    if is_clamp:
        min_val, max_val = NumberAttr.of(low, I8), NumberAttr.of(high, I8)
        return build(tosa.clamp, source, type=last.type, min_val=min_val, max_val=max_val, nan_mode="PROPAGATE")
    return build(tosa.table, source, build.constant(Elements.of(outputs, tensor([256], I8))), type=last.type)


def _table_gains(ops: Sequence[Op], target: Target | None) -> bool:
    """Whether a lookup costs less than the ops: they take floats, include a lookup, or are several fused groups.

    An NPU runs one quantized op, and its clamp, on the way out of the op before. A table it has to load first.
    IREE vectorizes plain arithmetic, which then takes half the time of a lookup.
    """
    computing = [op for op in ops if op.kind.elementwise]
    if target and not target.is_tosa_spec:
        return len(computing) > 1 and any(op.kind in _COSTLY for op in computing)
    groups = [op for op in computing if is_byte(op.result) and op.kind is not tosa.clamp]
    needs_more = any(op.kind is tosa.table or is_float(op.type) for op in computing)
    return len(groups) > 1 or (len(computing) > 1 and needs_more)


def _moves(chain: Chain) -> tuple[Op, ...] | None:
    """The reshapes and transposes on the way. None if some op combines values that took different ways."""
    ways: dict[Value, tuple[Op, ...]] = {chain.source: ()}
    for op in chain.ops:
        taken = {ways[operand] for operand in _varying(op)}
        if len(taken) != 1:
            return None
        ways[op.result] = taken.pop() if op.kind.elementwise else (*taken.pop(), op)
    return ways[chain.ops[-1].result]
