"""Reasoning about the order of elements from shapes alone."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Dim, TensorType, Type, is_tied_to_axes
from tosa_fold.ops import tosa

Dims = tuple[Dim, ...]
Sizes = tuple[int, ...]
Perms = tuple[int, ...]
Run = tuple[int, int]  # (count, stride): a list of these is the nest of loops that reads the source in a new order
Item = TypeVar("Item")

UNKNOWN = 2**61 - 1  # a prime, so what holds with it as the size of a `?` holds with any size


def permuted(items: Sequence[Item], perms: Sequence[int]) -> tuple[Item, ...]:
    return tuple([items[axis] for axis in perms])


def inverse(perms: Sequence[int]) -> Perms:
    return tuple(sorted(range(len(perms)), key=perms.__getitem__))


def plain_dims(type: Type) -> Dims | None:
    """The shape of a tensor that may be laid out another way: ranked, not empty, and with nothing tied to an axis."""
    if not isinstance(type, TensorType) or type.shape is None or type.encoding or 0 in type.shape:
        return None
    return None if is_tied_to_axes(type) else type.shape


def only_rearranges(op: Op) -> bool:
    """Whether `op` is a transpose or a reshape that its types describe in full."""
    if op.kind is tosa.reshape:
        return _describe(op.operands[0].type, op.type, None)
    return op.kind is tosa.transpose and _describe(op.operands[0].type, op.type, op.perms)


@lru_cache(maxsize=1024)  # layers repeat
def _describe(source: Type, result: Type, perms: Perms | None) -> bool:
    before, after = plain_dims(source), plain_dims(result)
    if before is None or after is None or source.element is not result.element:
        return False
    if perms is not None:
        return permuted(before, perms) == after
    return before.count(None) <= 1 and after.count(None) <= 1


def with_unreshaped(value: Value) -> list[Value]:
    """A value and, if a reshape gives it, that reshape's input."""
    reshape = value.made_by(tosa.reshape)
    return [value, reshape.input1] if reshape and only_rearranges(reshape) else [value]


def reorders(dims: Dims, perms: Perms) -> bool:
    """Whether a transpose does more than a reshape can."""
    order = [axis for axis in perms if dims.count(None) > 1 or dims[axis] != 1]
    return order != sorted(order)


def sizes_of(shapes: Sequence[Dims]) -> list[Sizes] | None:
    """Shapes of the same elements, with each `?` as a multiple of `UNKNOWN`. None unless all have one, or none has."""
    unknown = {shape.count(None) for shape in shapes}
    if unknown not in ({0}, {1}):
        return None
    known = [math.prod(filter(None, shape)) for shape in shapes]
    total = math.lcm(*known) * UNKNOWN
    return [tuple([dim or total // product for dim in shape]) for shape, product in zip(shapes, known)]


def dims_of(sizes: Sequence[int]) -> Dims:
    return tuple([size if size % UNKNOWN else None for size in sizes])


def contiguous_runs(sizes: Sequence[int]) -> list[Run]:
    runs, stride = [], 1
    for size in reversed(sizes):
        runs.append((size, stride))
        stride *= size
    return runs[::-1]


def merged_runs(runs: list[Run]) -> list[Run]:
    merged: list[Run] = []
    for count, stride in runs:
        if merged and merged[-1][1] == count * stride:
            merged[-1] = merged[-1][0] * count, stride
        elif count > 1:
            merged.append((count, stride))
    return merged
