"""Tiles that copy nothing, or nothing that broadcasting would not."""

from __future__ import annotations

from collections.abc import Sequence
from operator import mul

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.layout.axes import (
    Run,
    Sizes,
    contiguous_runs,
    dims_of,
    merged_runs,
    only_rearranges,
    plain_dims,
    sizes_of,
    with_unreshaped,
)
from tosa_fold.rules.layout.npu import batch_of
from tosa_fold.rules.matching import only_from
from tosa_fold.target.levels import LEVEL_NONE

COPIERS = (tosa.tile, tosa.concat)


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


@rule(tosa.reshape)
def tile_without_reshapes(op: Op, build: Builder) -> Value | None:
    """A tile between two reshapes is one tile, if there is one that makes the same copies in the same order."""
    tile = only_from(op.input1, tosa.tile)
    if tile is None or not only_rearranges(op) or tile.input1.type.element is not op.type.element:
        return None
    multiples, viewed = tile.multiples.ints, plain_dims(tile.input1.type)
    if not multiples or not viewed or min(multiples) < 1 or batch_of(op.type) > batch_of(tile.type):
        return None
    for source in with_unreshaped(tile.input1):
        shapes = sizes_of([source.type.shape or (), viewed]) if source.type.rank == op.type.rank else None
        if shapes is None:
            continue
        direct = [dim // size if dim else 1 for dim, size in zip(op.type.shape or (), shapes[0])]
        fits = dims_of(list(map(mul, shapes[0], direct))) == op.type.shape
        if fits and _runs_of_tile(shapes[0], direct) == _runs_of_tile(shapes[1], multiples):
            return build.like(tile, source, build.shape(direct), type=op.type)
    return None


def _runs_of_tile(sizes: Sizes, multiples: Sequence[int]) -> list[Run]:
    """A copy is a loop that does not move on."""
    return merged_runs([run for times, axis in zip(multiples, contiguous_runs(sizes)) for run in [(times, 0), axis]])


@rule(*[kind for kind in DEFINITIONS.values() if kind.elementwise > 1 and kind is not tosa.apply_scale])
def drop_broadcast_tile(op: Op, build: Builder) -> Value | None:
    """A tile, or a concat of copies, goes wherever the other operands of its user make it broadcast just as far."""
    data = op.operands[: op.kind.elementwise]
    for tiled in data:
        tile = tiled.op
        if (
            tile
            and tile.kind in COPIERS
            and is_broadcast_by(tile, [other.type for other in data if other is not tiled])
        ):
            return without_tile(tile, op, build)
    return None


def without_tile(tile: Op, user: Op, build: Builder) -> Value:
    return build.like(user, *[tile.operands[0] if operand is tile.result else operand for operand in user.operands])


def multiples_of(tile: Op) -> Sequence[int] | None:
    """How often a tile or a concat repeats its first operand along each axis, if that is all that it does."""
    if tile.kind is tosa.tile:
        return tile.multiples.ints
    first, copies = tile.operands[0], len(tile.operands)
    if copies > LEVEL_NONE.max_tensor_list_size or any(part is not first for part in tile.operands):
        return None
    return [copies if axis == tile.axis else 1 for axis in range(first.type.rank or 0)]


def is_broadcast_by(tile: Op, others: list[Type]) -> bool:
    """Whether broadcasting against `others` would make the same copies."""
    source, multiples = tile.operands[0].type, multiples_of(tile)
    shape = source.shape
    if shape is None or multiples is None or any(other.rank != len(shape) for other in others):
        return False
    if source.element is not tile.type.element:
        return False
    sizes = [{(other.shape or ())[axis] for other in others} for axis in range(len(shape))]
    return all(times == 1 or (dim == 1 and times in beside) for dim, times, beside in zip(shape, multiples, sizes))
