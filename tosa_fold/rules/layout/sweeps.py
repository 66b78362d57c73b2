"""Finding the regions that are better off in another layout."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cache, cached_property

from tosa_fold.ir.graph import Block, Kind, Op
from tosa_fold.ir.types import Type
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.layout.regions import Conversion, LayoutRegion, count_demand
from tosa_fold.rules.layout.shapes import inverse, only_rearranges, sizes_of
from tosa_fold.rules.layout.views import Permutation, Regrouping, View, can_move, data_operands
from tosa_fold.target.profiles import ALWAYS_REARRANGED, INTEGERS, shows_integer_profile

MAX_TRIES = 12  # regions that one op is weighed in, which keeps a sweep linear


@sweep()
def move_transposes(function: Op, rewriter: Rewriter) -> None:
    """A connected region of ops is transposed as a whole, if fewer bytes then get moved at run time."""

    def permutation(transpose: Op, undo: bool) -> tuple[Hashable, ...]:
        return (inverse(transpose.perms) if undo else tuple(transpose.perms),)

    _sweep(function, rewriter, tosa.transpose, Permutation, permutation)


@sweep()
def move_reshapes(function: Op, rewriter: Rewriter) -> None:
    """A connected region of ops is reshaped as a whole, if fewer reshapes are then needed around it."""

    def regrouping(reshape: Op, undo: bool) -> tuple[Hashable, ...]:
        shapes = [reshape.input1.type.shape or (), reshape.type.shape or ()]
        return tuple(sizes_of(shapes[::-1] if undo else shapes) or ())

    _sweep(function, rewriter, tosa.reshape, Regrouping, regrouping)


def _sweep(
    function: Op,
    rewriter: Rewriter,
    kind: Kind,
    make_view: Callable[..., View],
    arguments: Callable[[Op, bool], tuple[Hashable, ...]],
) -> None:
    """Each bridge suggests two views that would make it needless: one for its users, and one for its producer."""
    view_for = cache(make_view)
    blocks: dict[Block | None, list[Op]] = {}
    for op in ops_of(function):
        if op.kind is kind:
            blocks.setdefault(op.block, []).append(op)
    for block, bridges in blocks.items():
        assert block is not None
        search, pending = _Search(block, bridges, rewriter), bridges[::-1]
        while pending:
            bridge = pending.pop()
            for undo in (True, False) if bridge.kind is kind else ():
                if bridge.block is None:
                    break
                neighbours = bridge.result.users if undo else [bridge.input1.op]
                seeds = [op for op in neighbours if op and can_move(op)]
                if seeds and only_rearranges(bridge) and (key := arguments(bridge, undo)):
                    # Where the whole region does not gain, the part of it that feeds the bridge still may.
                    for upstream_only in (False,) if undo else (False, True):
                        pending += search.attempt(seeds, view_for(*key), upstream_only)


class _Search:
    """One sweep over one block. An op that has moved stays where it is until the next sweep."""

    def __init__(self, block: Block, bridges: list[Op], rewriter: Rewriter) -> None:
        self.block, self.bridges, self.rewriter = block, bridges, rewriter
        self.tries = Counter[Op]()
        self.tried: dict[tuple[View, bool], set[Op]] = {}

    @cached_property
    def open(self) -> dict[Op, int]:
        """The place in the block of each op that may yet move."""
        return {op: place for place, op in enumerate(self.block) if can_move(op)}

    @cached_property
    def demand(self) -> Counter[Conversion]:
        return count_demand(self.bridges)

    def attempt(self, seeds: Iterable[Op], view: View, upstream_only: bool) -> list[Op]:
        """Moves the region around the seeds if it gains, and returns the ops that then lead out of it."""
        ops = self._connected(seeds, view, upstream_only)
        region = LayoutRegion(ops, view, self.demand, self.rewriter) if ops else None
        if region is None or not region.gains(self._can_rearrange):
            return []
        for op in ops:
            del self.open[op]
        self.rewriter.replacements += 1
        return region.take_view()

    def _connected(self, seeds: Iterable[Op], view: View, upstream_only: bool) -> list[Op]:
        tried = self.tried.setdefault((view, upstream_only), set())
        found: list[Op] = []
        pending: list[Op | None] = list(seeds)
        while pending:
            op = pending.pop()
            if op is None or op in tried or op not in self.open:
                continue
            tried.add(op)
            if self.tries[op] < MAX_TRIES and view.fits(op):
                found.append(op)
                pending += [operand.op for operand in data_operands(op)]
                if not upstream_only:
                    pending += [user for user, _ in op.result.uses]
        self.tries.update(found)
        return sorted(found, key=self.open.__getitem__)

    def _can_rearrange(self, element: Type) -> bool:
        """Whether a transpose or reshape of this type keeps the model within the profiles that it fits."""
        return element in ALWAYS_REARRANGED or (element.storage in INTEGERS and self._needs_integer_profile)

    @cached_property
    def _needs_integer_profile(self) -> bool:
        return any(map(shows_integer_profile, self.block))
