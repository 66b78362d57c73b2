"""Tiles that copy nothing, or nothing that broadcasting would not."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import GREEDY, GREEDY_FLAGS, rule


@rule(tosa.tile, passes=GREEDY)
def drop_unit_tile(op: Op, build: Builder) -> Value | None:
    """One copy along each axis is the input."""
    multiples = op.operands[1].ints
    return op.operands[0] if multiples is not None and set(multiples) <= {1} else None


@rule(tosa.tile)
def merge_tiles(op: Op, build: Builder) -> Value | None:
    """A tile of a tile is one tile."""
    inner = op.operands[0].made_by(tosa.tile)
    first, second = inner and inner.operands[1].ints, op.operands[1].ints
    if inner is None or not first or not second or min(*first, *second) < 1:
        return None
    return build.like(op, inner.operands[0], build.shape(map(int.__mul__, first, second)))


@rule(
    *[kind for kind in DEFINITIONS.values() if kind.elementwise == 2],
    passes=GREEDY_FLAGS,
    upstream="RemoveBroadcastTileFromBinaryElementwise",
)
def broadcast_in_place_of_tile(op: Op, build: Builder) -> Value | None:
    """A tile goes if its one user would broadcast the same dimensions against its other operand."""
    for tiled, other in op.operands[:2], op.operands[1::-1]:
        tile = tiled.made_by(tosa.tile)
        if tile and len(tiled.uses) == 1 and set(tile.operands[1].ints or ()) - {1} and _is_covered(tile, [other.type]):
            return _without(tile, op, build)
    return None


@rule(*[kind for kind in DEFINITIONS.values() if kind.elementwise > 1 and kind is not tosa.apply_scale])
def drop_broadcast_tile(op: Op, build: Builder) -> Value | None:
    """A tile goes wherever the other operands of its user make it broadcast just as far."""
    data = op.operands[: op.kind.elementwise]
    for tiled in data:
        tile = tiled.made_by(tosa.tile)
        if tile and _is_covered(tile, [other.type for other in data if other is not tiled]):
            return _without(tile, op, build)
    return None


def _without(tile: Op, user: Op, build: Builder) -> Value:
    return build.like(user, *[tile.operands[0] if each is tile.result else each for each in user.operands])


def _is_covered(tile: Op, others: list[Type]) -> bool:
    """Whether broadcasting against `others` would make the same copies."""
    shape, multiples = tile.operands[0].type.shape, tile.operands[1].ints
    if shape is None or multiples is None or any(other.rank != len(shape) for other in others):
        return False
    if tile.operands[0].type.element is not tile.type.element:
        return False
    sizes = [{(other.shape or ())[axis] for other in others} for axis in range(len(shape))]
    return all(times == 1 or (dim == 1 and times in beside) for dim, times, beside in zip(shape, multiples, sizes))
