"""Value ranges: the least and the greatest element that a tensor of integers can hold, whatever the inputs are.

Floats have none. A back end may fuse their ops and keep more digits, and its functions have only error bounds.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence

from tosa_fold.analysis.constants import constant_range
from tosa_fold.analysis.interval import UNBOUNDED, Range, union
from tosa_fold.analysis.transfer import TRANSFERS
from tosa_fold.ir.graph import Value
from tosa_fold.ir.types import I1, I64, Type, is_block_scaled, is_float, is_integer
from tosa_fold.ir.walk import post_order
from tosa_fold.ops import tosa

_MAX_COUNT = 1 << 16  # a larger constant is a weight and is not read, unless it is a mask or a table of indices
_NEARBY = 64  # values


class Ranges:
    """`ranges[value]` works out only what that value depends on, and each value once. Make a new one for each sweep."""

    def __init__(self, unknown: Iterable[Value] = ()) -> None:
        self._known = {value: Range.of_type(value.type) for value in unknown}

    def __getitem__(self, value: Value) -> Range:
        if is_float(value.type):
            return UNBOUNDED
        if value.constant:
            is_read = value.constant.size == 0 or value.constant.count <= _MAX_COUNT or value.type.element in (I1, I64)
            return constant_range(value.constant) if is_read else Range.of_type(value.type)
        for needed in post_order(value, _computed_sources, self._known):
            self._known[needed] = _fitted(self._infer(needed), needed.type)
        return self._known[value]

    def _infer(self, value: Value) -> Range:
        op, sources = value.op, _sources(value)
        if sources is None:
            return UNBOUNDED
        if op is None or op.kind is tosa.cond_if:
            return union(*[self[source] for source in sources])
        return TRANSFERS[op.kind].function(op, *[self[source] for source in sources])


def nearby_range(value: Value) -> Range:
    """The range that the nearest ops tell. For a rule that asks at each of many ops, and so can keep no `Ranges`."""
    near, pending = {value}, deque([value])
    while pending and len(near) < _NEARBY:
        for source in _computed_sources(pending.popleft()):
            if source not in near:
                near.add(source)
                pending.append(source)
    return Ranges(unknown=pending)[value]


def _sources(value: Value) -> Sequence[Value] | None:
    """The values whose ranges decide that of `value`. None if only its type does."""
    op = value.op
    if is_float(value.type):
        return None
    if op is None:
        return _passed_to_branch(value)
    if op.kind is tosa.cond_if:
        return [block.last.operands[op.results.index(value)] for block in op.blocks() if block.last]
    if op.kind not in TRANSFERS:
        return None
    sources = op.operands[TRANSFERS[op.kind].operands]
    return sources if all(is_integer(each.type) for each in (value, *sources)) else None


def _computed_sources(value: Value) -> list[Value]:
    return [source for source in _sources(value) or () if not source.constant]


def _passed_to_branch(argument: Value) -> list[Value] | None:
    user, _ = next(iter(argument.uses), (None, 0))
    for branch in [op for op in user.ancestors() if op.kind is tosa.cond_if] if user else ():
        for block in branch.blocks():
            if passed := [value for value, name in zip(branch.operands[1:], block.arguments) if name is argument]:
                return passed
    return None


def _fitted(exact: Range, type: Type) -> Range:
    """What becomes of exact results in a type. An integer that overflows can be anything."""
    return exact if exact.fits(type.format) and not is_block_scaled(type) else Range.of_type(type)
