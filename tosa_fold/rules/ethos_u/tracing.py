"""Where each element of a tensor comes from, found by running the layout ops before it on indices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.walk import post_order
from tosa_fold.numerics.arrays import Array
from tosa_fold.ops import tosa
from tosa_fold.rules.ethos_u.tensors import dims

FILLED, OTHER = -1, -2  # the indices of a constant that is the `fill`, and of any other
_LAYOUT = (tosa.reshape, tosa.transpose, tosa.slice, tosa.concat, tosa.pad)
_MAX_OPS, _MAX_ELEMENTS = 128, 1 << 26


class Origin(NamedTuple):
    """A tensor from which `ops`, in this order, make another by only moving elements and adding constants."""

    source: Value
    ops: Sequence[Op]

    def has(self, *kinds: Kind) -> bool:
        return any(op.kind in kinds for op in self.ops)

    def indices(self, fill: int | None = None) -> Array:
        """For each element of the result, its place in the flattened source."""
        known = {self.source: numbered(dims(self.source))}

        def of(value: Value) -> Array:
            index = FILLED if fill is not None and value.scalar == fill else OTHER
            return known[value] if value in known else np.full(dims(value), index, np.int32)

        for op in self.ops:
            x = of(op.operands[0])
            if op.kind is tosa.transpose:
                x = x.transpose(op.perms)
            elif op.kind is tosa.slice:
                x = x[tuple(slice(start, start + size) for start, size in zip(op.start.ints or (), dims(op.result)))]
            elif op.kind is tosa.concat:
                x = np.concatenate(list(map(of, op.operands)), op.axis)
            elif op.kind is tosa.pad:
                x = np.pad(x, np.reshape(op.padding.ints or (), (-1, 2)), constant_values=of(op.pad_const).item())
            known[op.result] = x.reshape(dims(op.result))
        return known[self.ops[-1].result]


def numbered(shape: Sequence[int]) -> Array:
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


def only_moves(op: Op) -> bool:
    """Whether it is a valid layout op, on tensors whose indices are not too many to follow."""
    if op.kind not in _LAYOUT or not all(0 < (x.type.count or 0) <= _MAX_ELEMENTS for x in (op.result, *moved(op))):
        return False
    if op.kind is tosa.slice:
        bounds = zip(op.start.ints or [-1], dims(op.result), dims(op.input1))
        return all(0 <= start <= extent - size for start, size, extent in bounds)
    return op.kind is not tosa.pad or (min(op.padding.ints or [-1]) >= 0 and op.pad_const.constant is not None)


def moved(op: Op) -> list[Value]:
    return op.operands if op.kind is tosa.concat else op.operands[:1]


def origins(value: Value) -> Iterator[Origin]:
    """The tensors of which a value is made by layout ops, each by itself. The earliest comes first."""
    if value.op is None or not only_moves(value.op):
        return
    ops = post_order(value.op, lambda op: [x.op for x in moved(op) if x.op and only_moves(x.op)])[-_MAX_OPS:]
    needed, found = {value}, []
    for start, op in reversed(list(enumerate(ops))):
        needed = needed - {op.result} | {x for x in moved(op) if not x.constant}
        if len(needed) == 1:
            found.append(Origin(next(iter(needed)), ops[start:]))
    yield from reversed(found)


def run_length(flags: Array) -> int:
    """How many of the flags are true before the first that is not."""
    return len(flags) if flags.all() else int(flags.argmin())
