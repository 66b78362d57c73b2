"""Tiles that copy nothing, or nothing that broadcasting would not."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule


@rule(tosa.tile)
def drop_unit_tile(op: Op, build: Builder) -> Value | None:
    """One copy along each axis is the input."""
    multiples = op.multiples.ints
    return op.input1 if multiples is not None and set(multiples) <= {1} else None


@rule(tosa.tile)
def merge_tiles(op: Op, build: Builder) -> Value | None:
    """A tile of a tile is one tile."""
    inner = op.input1.made_by(tosa.tile)
    first, second = inner and inner.multiples.ints, op.multiples.ints
    if inner is None or not first or not second or min(*first, *second) < 1:
        return None
    return build.like(op, inner.input1, build.shape(map(int.__mul__, first, second)))


@rule(*[kind for kind in DEFINITIONS.values() if kind.elementwise > 1 and kind is not tosa.apply_scale])
def drop_broadcast_tile(op: Op, build: Builder) -> Value | None:
    """A tile goes wherever the other operands of its user make it broadcast just as far."""
    data = op.operands[: op.kind.elementwise]
    for tiled in data:
        tile = tiled.made_by(tosa.tile)
        if tile and is_broadcast_by(tile, [other.type for other in data if other is not tiled]):
            return without_tile(tile, op, build)
    return None


def without_tile(tile: Op, user: Op, build: Builder) -> Value:
    return build.like(user, *[tile.input1 if operand is tile.result else operand for operand in user.operands])


def is_broadcast_by(tile: Op, others: list[Type]) -> bool:
    """Whether broadcasting against `others` would make the same copies."""
    shape, multiples = tile.input1.type.shape, tile.multiples.ints
    if shape is None or multiples is None or any(other.rank != len(shape) for other in others):
        return False
    if tile.input1.type.element is not tile.type.element:
        return False
    sizes = [{(other.shape or ())[axis] for other in others} for axis in range(len(shape))]
    return all(times == 1 or (dim == 1 and times in beside) for dim, times, beside in zip(shape, multiples, sizes))
