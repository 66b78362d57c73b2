"""Finding the regions that are better off in another layout."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import cache, cached_property

from tosa_fold.ir.graph import Block, Kind, Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.layout.axes import inverse, only_rearranges, sizes_of
from tosa_fold.rules.layout.npu import slows_reduction
from tosa_fold.rules.layout.regions import Conversion, LayoutRegion, Placement, count_demand
from tosa_fold.rules.layout.views import MOVABLE, Permutation, Regrouping, View, data_operands
from tosa_fold.target.fused_groups import is_inside_fused_group
from tosa_fold.target.profiles import integer_profile_rearranges, is_always_rearranged, shows_integer_profile

MAX_TRIES = 12  # regions that one op is weighed in, which keeps a sweep linear


@sweep(tosa.transpose)
def move_transposes(function: Op, rewriter: Rewriter) -> None:
    """A connected region of ops is transposed as a whole, if fewer bytes then get moved at run time.

    It may reach across reshapes that keep the moved axes whole.
    """

    def permutation(transpose: Op, undo: bool) -> tuple[Hashable, ...]:
        return (inverse(transpose.perms) if undo else tuple(transpose.perms),)

    _sweep(function, rewriter, tosa.transpose, Permutation, permutation)


@sweep(tosa.reshape)
def move_reshapes(function: Op, rewriter: Rewriter) -> None:
    """A connected region of ops is reshaped as a whole, if fewer reshapes are then needed around it."""
    sizes = cache(lambda shapes: tuple(sizes_of(shapes) or ()))

    def regrouping(reshape: Op, undo: bool) -> tuple[Hashable, ...]:
        shapes = reshape.input1.type.shape or (), reshape.type.shape or ()
        return sizes(shapes[::-1] if undo else shapes)

    _sweep(function, rewriter, tosa.reshape, Regrouping, regrouping)


def _sweep(
    function: Op,
    rewriter: Rewriter,
    kind: Kind,
    make_view: Callable[..., View],
    arguments: Callable[[Op, bool], tuple[Hashable, ...]],
) -> None:
    """Tries, for each bridge (an op of `kind`), the views that make it needless: one for its users, one above it."""
    view_for = cache(make_view)
    blocks: dict[Block | None, list[Op]] = {}
    for op in ops_of(function) if rewriter.context.may_build(kind) else ():
        if op.kind is kind:
            blocks.setdefault(op.block, []).append(op)
    for block, bridges in blocks.items():
        assert block is not None
        search, pending = _Search(block, bridges, view_for, rewriter), bridges[::-1]
        while pending:
            bridge = pending.pop()
            for undo in (True, False) if bridge.kind is kind else ():
                if bridge.block is None:
                    break
                neighbours = bridge.result.users if undo else [bridge.input1.op]
                seeds = [op for op in neighbours if op and op.kind in search.kinds]
                if seeds and only_rearranges(bridge) and (key := arguments(bridge, undo)):
                    # Where the whole region does not gain, the part of it that feeds the bridge still may.
                    for upstream_only in (False,) if undo else (False, True):
                        pending += search.attempt(seeds, undo, view_for(*key), upstream_only)


class _Search:
    """One sweep over one block. An op that has moved stays where it is until the next sweep."""

    def __init__(self, block: Block, bridges: list[Op], view_for: Callable[..., View], rewriter: Rewriter) -> None:
        self.block, self.bridges, self.view_for, self.rewriter = block, bridges, view_for, rewriter
        self.bridge = bridges[0].kind
        self.kinds = MOVABLE | {tosa.reshape} if self.bridge is tosa.transpose else MOVABLE  # that may join a region
        self.across = cache(lambda view, near, far: view.across(near, far))  # layers repeat
        self.tries = Counter[Op]()
        self.tried = defaultdict[tuple[bool, bool], set[tuple[Op, View]]](set)  # for each way of spreading

    @cached_property
    def open(self) -> dict[Op, int]:
        """The place in the block of each op that may yet move."""
        return {op: place for place, op in enumerate(self.block) if op.kind in self.kinds}

    @cached_property
    def demand(self) -> Counter[Conversion]:
        return count_demand(self.bridges)

    def attempt(self, seeds: Sequence[Op], are_users: bool, view: View, upstream_only: bool) -> list[Op]:
        """Moves the region around the seeds if it gains, and returns the ops that then lead out of it.

        A region that gains nothing as far as the nearest reshapes is tried once more, across them.
        """
        if view.empties_last_axis and self._has_rescales:
            return []  # see `npu.py`
        for crosses in False, True:
            found, could_cross = self._connected(seeds, are_users, view, upstream_only, crosses)
            members = sorted(self._whole_groups(found), key=self.open.__getitem__) if found else ()
            region = members and LayoutRegion({op: found[op] for op in members}, view, self.demand, self.rewriter)
            if region and region.gains(self._can_rearrange) and (not self._has_rescales or region.suits_npu()):
                for op in members:
                    del self.open[op]
                self.rewriter.replacements += 1
                return region.take_view()
            if not could_cross:
                break
        return []

    def _connected(
        self, seeds: Sequence[Op], are_users: bool, first_view: View, upstream_only: bool, crosses: bool
    ) -> tuple[dict[Op, Placement], bool]:
        """The ops that the view spreads to, and whether it met a reshape that it can cross."""
        found: dict[Op, Placement] = {}
        could_cross, tried = False, self.tried[upstream_only, crosses]
        pending = [(op, first_view, are_users) for op in seeds]
        while pending:
            op, view, is_user = pending.pop()
            if op in found or op not in self.open or (op, view) in tried:
                continue
            tried.add((op, view))
            placement = self._placement(op, view, is_user) if self.tries.get(op, 0) < MAX_TRIES else None
            could_cross |= placement is not None and op.kind is tosa.reshape
            if placement is None or (op.kind is tosa.reshape and not crosses):
                continue
            found[op] = placement
            for operand in data_operands(op):
                if operand.op and operand.op not in found and self._joins_layouts(operand):
                    pending.append((operand.op, placement.operands, False))
            if not upstream_only and self._joins_layouts(op.result):
                for user, _ in op.result.uses:
                    pending.append((user, placement.result, True))
        self.tries.update(found.keys())
        return found, could_cross

    def _joins_layouts(self, value: Value) -> bool:
        """Whether the ops on the two sides of a value should have one layout. No transpose changes a single number."""
        return value.type.count != 1 or self.bridge is tosa.reshape or is_inside_fused_group(value)

    def _placement(self, op: Op, view: View, is_user: bool) -> Placement | None:
        """How an op joins a view that reaches it at an operand, if it `is_user`, or else at its result."""
        if op.kind is not tosa.reshape:
            joins = view.fits(op) and not (self._has_rescales and slows_reduction(op, view))
            return Placement(view, view) if joins else None
        near, far = (op.input1.type, op.type) if is_user else (op.type, op.input1.type)
        order = self.across(view, near, far)
        if order is None or not only_rearranges(op):
            return None
        return Placement(view, self.view_for(order)) if is_user else Placement(self.view_for(order), view)

    def _whole_groups(self, found: Collection[Op]) -> Collection[Op]:
        """The ops, less those of a fused group that is not all among them. A new bridge would cut it in two."""
        if not self._has_rescales:
            return found
        kept, pending = set(found), list(found)
        while pending:
            op = pending.pop()
            partners = [operand.op for operand in data_operands(op) if is_inside_fused_group(operand)]
            partners += op.result.users if is_inside_fused_group(op.result) else []
            partners = [partner for partner in partners if partner and partner.kind is not self.bridge]
            if op in kept and not kept.issuperset(partners):
                kept.remove(op)
                pending += [partner for partner in partners if partner in kept]
        return kept

    @cached_property
    def _has_rescales(self) -> bool:
        """Whether the model is quantized, and so may be meant for an NPU. It is asked before any op has moved."""
        return tosa.rescale in {op.kind for op in self.open}

    def _can_rearrange(self, element: Type) -> bool:
        """Whether a transpose or reshape of this type keeps the model within the profiles that it fits."""
        if is_always_rearranged(element):
            return True
        return integer_profile_rearranges(element.storage) and self._needs_integer_profile

    @cached_property
    def _needs_integer_profile(self) -> bool:
        return any(map(shows_integer_profile, self.block))
