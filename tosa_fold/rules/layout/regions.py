"""A set of ops that could take another view: what that would cost, and doing it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, lru_cache, reduce
from itertools import islice
from typing import NamedTuple

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.layout.axes import Perms, only_rearranges, permuted, reorders
from tosa_fold.rules.layout.npu import batch_of
from tosa_fold.rules.layout.views import ALONG_AN_AXIS, PER_AXIS_OPERANDS, UNCHANGED, View, data_operands

NOMINAL_SIZE = 16  # of a `?`, for weighing one transpose against another
_MAX_LOOKS = 16  # at the uses of a value or at the edges of a region, where more would not be linear


class Placement(NamedTuple):
    """The views in which an op reads and writes. They differ only for a reshape that a permutation crosses."""

    operands: View
    result: View


class Edge(NamedTuple):
    """A use that crosses a region's border: operand `place` of `user` is `source`, perhaps through a `bridge`."""

    user: Op
    place: int
    source: Value
    bridge: Op | None = None


class Conversion(NamedTuple):
    """A transpose, or without `perms` a reshape, of a value from the type `given` to the type `wanted`."""

    source: Value
    given: Type
    wanted: Type
    perms: Perms | None

    @property
    def is_noop(self) -> bool:
        return self.perms is None and self.given is self.wanted


def count_demand(bridges: Iterable[Op]) -> Counter[Conversion]:
    """How many uses each conversion has."""
    demand = Counter[Conversion]()
    for bridge in filter(only_rearranges, bridges):
        source = bridge.input1
        demand[Conversion(source, source.type, bridge.type, _composed(source.type, _perms(bridge)))] += len(
            bridge.result.uses
        )
    return demand


class LayoutRegion:
    """Connected ops, in the order of their block, that follow from `view`. `demand` is from `count_demand`."""

    def __init__(
        self, members: Mapping[Op, Placement], view: View, demand: Counter[Conversion], rewriter: Rewriter
    ) -> None:
        self.members, self.view, self.demand, self.rewriter = members, view, demand, rewriter
        self.block = next(iter(members)).block
        self.edges = [*self._entering(), *self._leaving()]
        self.old_conversions = self._conversions([edge for edge in self.edges if edge.bridge], {})

    @cached_property
    def new_conversions(self) -> dict[Conversion, list[Edge]]:
        return self._conversions(self.edges, self.members)

    def gains(self, can_rearrange: Callable[[Type], bool]) -> bool:
        """Whether the view moves fewer bytes at run time, or as many with fewer ops."""
        if self.view.splits_unknown and not self._has_one_unknown():
            return False
        before = self._paid_for(self.old_conversions)
        if self._surely_costs(_cost(before)):
            return False
        after = self._paid_for(self.new_conversions)
        if _cost(after) >= _cost(before) or _unbounded_cost(after) > _unbounded_cost(before):
            return False
        made = [*after, *[new for new in self.new_conversions if not (new.is_noop or new.source.constant)]]
        if any(new.perms is None for new in made) and not self.rewriter.context.may_build(tosa.reshape):
            return False
        new_elements = {new.given.element for new in after} - {old.given.element for old in before}
        return all(map(can_rearrange, new_elements))

    def suits_npu(self) -> bool:
        """Whether no op gets a larger batch, and no more is copied for the sake of reshapes."""
        for op, (_, view) in self.members.items():
            if op.kind is not tosa.reshape and batch_of(view.type(op.type) or op.type) > batch_of(op.type):
                return False
        return self._copied_bytes(self.new_conversions) <= self._copied_bytes(self.old_conversions)

    def take_view(self) -> list[Op]:
        """Returns the ops that now lead out of the region."""
        for op, placement in self.members.items():
            self._convert(op, placement.result)
        exits = []
        for conversion, edges in self.old_conversions.items():
            self.demand[conversion] -= len(edges)
        for conversion, edges in self.new_conversions.items():
            self.demand[conversion] += len(edges)
            value = self._make(conversion, edges)
            for user, index, _, _ in edges:
                self.rewriter.set_operand(user, index, value)
            exits += [value.op] if value.op and conversion.source.op in self.members else []
        for bridge in {edge.bridge: None for edge in self.edges}:
            if bridge is not None and bridge.block and not bridge.result.uses:
                self.rewriter.erase(bridge)
        return exits

    def _is_bridge(self, op: Op) -> bool:
        return op.kind is self.view.bridge and op.block is self.block and only_rearranges(op)

    def _entering(self) -> list[Edge]:
        edges: list[Edge] = []
        for op, placement in self.members.items():
            for index, operand in enumerate(data_operands(op)):
                maker = operand.op
                if maker is not None and self._is_bridge(maker):
                    edges.append(Edge(op, index, maker.input1, maker))
                elif maker is None or maker not in self.members or self.members[maker].result is not placement.operands:
                    edges.append(Edge(op, index, operand))
        return edges

    def _leaving(self) -> list[Edge]:
        edges: list[Edge] = []
        for op in self.members:
            source = op.result
            for user, index in source.uses:
                if self._is_bridge(user):
                    edges += [Edge(*use, source, user) for use in user.result.uses if not self._reads_inside(*use)]
                elif not self._reads_inside(user, index):
                    edges.append(Edge(user, index, source))
        return edges

    def _reads_inside(self, user: Op, index: int) -> bool:
        return user in self.members and (index == 0 or index < len(data_operands(user)))

    def _has_one_unknown(self) -> bool:
        """Of two `?`, one may be a 1 that broadcasts, which no longer works once they are regrouped."""
        entering = {user.operands[index] for user, index, _, _ in self.edges if self._reads_inside(user, index)}
        return sum([value.type.count is None for value in entering]) <= 1

    def _surely_costs(self, limit: tuple[int, int]) -> bool:
        """Whether the new bridges alone cost that much. It is so for most regions, and the first few edges show it."""
        needed: dict[Conversion, None] = {}
        for edge in self.edges:
            if edge.bridge is None and not edge.source.constant:
                conversion = self._conversion_at(edge, self.members)
                if not conversion.is_noop and not self.demand[conversion]:
                    needed[conversion] = None
                    if len(needed) > _MAX_LOOKS or _cost(needed) >= limit:
                        break
        return _cost(needed) >= limit

    def _conversions(self, edges: list[Edge], placed: Mapping[Op, Placement]) -> dict[Conversion, list[Edge]]:
        """What the edges have to do if the ops are `placed` so. Edges that do the same share an op."""
        conversions: dict[Conversion, list[Edge]] = {}
        for edge in edges:
            conversions.setdefault(self._conversion_at(edge, placed), []).append(edge)
        return conversions

    def _conversion_at(self, edge: Edge, placed: Mapping[Op, Placement]) -> Conversion:
        user, index, source, bridge = edge
        written = placed[source.op].result if source.op and source.op in placed else UNCHANGED
        read = placed[user].operands if user in placed and self._reads_inside(user, index) else UNCHANGED
        given, wanted = written.type(source.type), read.type(user.operands[index].type)
        assert given is not None and wanted is not None
        return Conversion(source, given, wanted, _composed(given, written.back, _perms(bridge), read.order))

    def _paid_for(self, conversions: dict[Conversion, list[Edge]]) -> list[Conversion]:
        """The conversions that are done at run time, and for this region alone."""
        return [
            conversion
            for conversion, edges in conversions.items()
            if not conversion.is_noop
            and not self._folds(conversion, edges)
            and self.demand[conversion] <= len(self.old_conversions.get(conversion, ()))
        ]

    def _copied_bytes(self, conversions: dict[Conversion, list[Edge]]) -> int:
        """The bytes of the transposes at the border, and of the reshapes there whose input has a second user."""
        border = {(edge.user, edge.place) for edges in conversions.values() for edge in edges}
        # The types that each value is reshaped to. None stands for its other users.
        reshapes = {edge.source: set[Type | None]() for edge in self.edges if not edge.source.constant}
        for source, given, wanted, perms in conversions:
            if source in reshapes:
                reshapes[source].add(None if perms or given is wanted else wanted)
        for source, types in reshapes.items():
            for user, index in islice(source.uses, _MAX_LOOKS):
                if not border.issuperset(user.result.uses if self._is_bridge(user) else [(user, index)]):
                    types.add(user.type if user.kind is tosa.reshape else None)
        copies = [type for types in reshapes.values() if len(types) > 1 for type in types if type]
        copies += [given for source, given, _, perms in conversions if perms and not source.constant]
        return sum(map(_bytes, copies))

    def _folds(self, conversion: Conversion, edges: list[Edge]) -> bool:
        """Whether the conversion can be done on a constant now, without keeping two copies of a large one."""
        source, _, wanted, perms = conversion
        elements = source.constant
        if elements is None or wanted.static is None:
            return False
        if elements.blob and not perms:  # a reshaped resource names the same blob
            return True
        return self.rewriter.context.budget.may_copy(source, sum([bridge is None for *_, bridge in edges]))

    def _convert(self, op: Op, view: View) -> None:
        rewriter, type = self.rewriter, view.type(op.type) or op.type
        if op.kind in ALONG_AN_AXIS:
            rewriter.set_attributes(op, axis=view.axis(op.axis))
        elif op.kind in PER_AXIS_OPERANDS or op.kind is tosa.reshape:
            build = rewriter.builder(op)
            shapes = {1: [dim or -1 for dim in type.shape or ()]} if op.kind is tosa.reshape else view.per_axis(op)
            for index, numbers in (shapes or {}).items():
                rewriter.set_operand(op, index, build.shape(numbers))
            rewriter.insert(build, op)
        rewriter.retype(op.result, type)

    def _make(self, conversion: Conversion, edges: list[Edge]) -> Value:
        source, _, wanted, perms = conversion
        if conversion.is_noop:
            return source
        first_user, _, _, bridge = edges[0]
        maker = source.op if source.op in self.members else None
        folds = self._folds(conversion, edges)
        build = self.rewriter.builder((source.op if folds else bridge) or maker or first_user)
        value = _folded(build, conversion) if folds else build.rearranged(source, wanted, perms)
        if bridge and value.op and not folds:
            value.op.attrs = bridge.attrs
        self.rewriter.insert(build, (maker and maker.next) or first_user)
        return value


def _folded(build: Builder, conversion: Conversion) -> Value:
    source, _, wanted, perms = conversion
    if perms is None and source.constant:
        return build.reshaped_constant(source, wanted)
    return build.evaluated(build.rearranged(source, wanted, perms))


def _perms(bridge: Op | None) -> Perms | None:
    return tuple(bridge.perms) if bridge and bridge.kind is tosa.transpose else None


@lru_cache(maxsize=1024)  # layers repeat
def _composed(given: Type, *steps: Perms | None) -> Perms | None:
    """The one transpose that does what several do in turn. None if a reshape can do it."""
    transposes = list(filter(None, steps))
    perms = reduce(permuted, transposes) if transposes else None
    return perms if perms and reorders(given.shape or (), perms) else None


def _cost(conversions: Collection[Conversion]) -> tuple[int, int]:
    return sum([_bytes(given) for _, given, _, perms in conversions if perms]), len(conversions)


def _unbounded_cost(conversions: list[Conversion]) -> int:
    """The part of the cost that grows with a `?`. No saving on static tensors can make up for more of it."""
    return sum([_bytes(given) for _, given, _, perms in conversions if perms and given.static is None])


@lru_cache(maxsize=1024)
def _bytes(type: Type) -> int:
    return math.prod([dim or NOMINAL_SIZE for dim in type.shape or ()]) * (type.format.size if type.format else 1)
