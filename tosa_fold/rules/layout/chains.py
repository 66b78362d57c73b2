"""The shortest way to do what a chain of transposes and reshapes does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.layout.axes import (
    Dims,
    Perms,
    Run,
    Sizes,
    contiguous_runs,
    dims_of,
    inverse,
    merged_runs,
    only_rearranges,
    permuted,
    sizes_of,
)
from tosa_fold.rules.layout.npu import is_npu_data
from tosa_fold.target.levels import LEVEL_8K

MAX_CHAIN = 5

Step = tuple[Dims, Perms | None]  # the shape that a transpose, or without perms a reshape, gives


@sweep(tosa.transpose, tosa.reshape)
def shorten_layout_chains(function: Op, rewriter: Rewriter) -> None:
    """A chain of transposes and reshapes becomes one with fewer transposes, or as many and fewer reshapes.

    A sweep, so that it comes after the regions have moved and has whole chains to work on.
    """
    shortest = cache(_shortest)  # layers repeat
    for op in [op for op in ops_of(function) if op.kind is tosa.transpose or op.kind is tosa.reshape]:
        build = rewriter.builder(op)
        shorter = _shortened(op, build, shortest) if op.block else None
        if shorter is not None:
            rewriter.try_replace(op, [shorter], build)


def _shortened(op: Op, build: Builder, shortest: Callable[[Dims, tuple[Step, ...]], list[Step] | None]) -> Value | None:
    steps: tuple[Step, ...] = ()
    freed, link, shared = 0, op, False
    while len(steps) < MAX_CHAIN and only_rearranges(link):
        value = link.input1
        steps = ((link.type.shape or (), tuple(link.perms) if link.kind is tosa.transpose else None), *steps)
        freed += not shared
        shorter = shortest(value.type.shape or (), steps) if len(steps) > 1 else None
        # A second user of `value` would make its reshapes copies, which only fewer transposes make up for.
        counted = 1 if shared and is_npu_data(value.type) else 2
        if shorter is not None and _length(shorter)[:counted] < _length(steps[-freed:])[:counted]:
            for dims, perms in shorter:
                value = build.rearranged(value, value.type.with_shape(dims), perms)
            return value
        if value.op is None:
            break
        link, shared = value.op, shared or len(value.uses) > 1
    return None


def _length(steps: Sequence[Step]) -> tuple[int, int]:
    return sum([perms is not None for _, perms in steps]), len(steps)


def _shortest(source: Dims, steps: tuple[Step, ...]) -> list[Step] | None:
    """At most a reshape, a transpose and a reshape. None if the chain needs two transposes."""
    shapes = sizes_of([source, *[dims for dims, _ in steps]])
    if shapes is None:
        return None
    runs = merged_runs(contiguous_runs(shapes[0]))
    for shape, (_, perms) in zip(shapes, steps):
        if perms is not None:
            axes = _cut(runs, shape)
            if axes is None:
                return None
            runs = merged_runs([run for axis in permuted(axes, perms) for run in axis])
    first, last = shapes[0], shapes[-1]
    if len(runs) < 2:
        return _reshape(first, last)
    plans = [
        [*_reshape(first, before), (dims_of(permuted(before, perms)), perms), *_reshape(permuted(before, perms), last)]
        for before, perms in _transposes(runs, first, last)
        if len(before) <= LEVEL_8K.max_rank
    ]
    return min(plans, key=len, default=None)


def _transposes(runs: list[Run], first: Sizes, last: Sizes) -> list[tuple[Sizes, Perms]]:
    """The single transposes that read in the order `runs`, as input shape and perms.

    There may be three: one with an axis for each run, one that ends in the shape `last`, one that starts from `first`.
    """
    own = _read_as(runs, tuple([count for count, _ in runs]), ())
    assert own is not None
    found = [own, _read_as(runs, last, first)]
    backwards = _read_as(list(permuted(contiguous_runs([count for count, _ in runs]), inverse(own[1]))), first, last)
    if backwards:
        found.append((first, inverse(backwards[1])))
    return list(filter(None, found))


def _read_as(runs: list[Run], result: Sizes, preferred: Sizes) -> tuple[Sizes, Perms] | None:
    """The input shape and perms of one transpose that gives `result`. Axes of size 1 go where `preferred` has them."""
    axes = _cut(runs, result)
    if axes is None or any(len(axis) > 1 for axis in axes):
        return None
    long = iter(sorted([at for at, axis in enumerate(axes) if axis], key=lambda at: -axes[at][0][1]))
    units = iter([at for at, axis in enumerate(axes) if not axis])
    model = preferred if sorted(preferred) == sorted(result) else result
    back = [next(units if size == 1 else long) for size in model]
    return permuted(result, back), inverse(back)


def _reshape(before: Sizes, after: Sizes) -> list[Step]:
    return [] if before == after else [(dims_of(after), None)]


def _cut(runs: list[Run], sizes: Sizes) -> list[list[Run]] | None:
    """The runs that make up each axis. None if an axis ends in the middle of a step."""
    pending, axes = runs[::-1], []
    for size in sizes:
        axis = []
        while size > 1:
            count, stride = pending.pop()
            if count > size and count % size == 0:
                pending.append((count // size, stride))
                count, stride = size, stride * count // size
            elif size % count:
                return None
            axis.append((count, stride))
            size //= count
        axes.append(axis)
    return axes
