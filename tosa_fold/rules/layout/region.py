"""A set of ops that could take another view: what that would cost, and doing it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.copies import may_rewrite
from tosa_fold.rules.layout.shapes import Perms, only_rearranges, rearranged, reorders
from tosa_fold.rules.layout.views import ALONG_AN_AXIS, PER_AXIS_OPERANDS, View, data_operands

NOMINAL_SIZE = 16  # of a `?`, for weighing one transpose against another

# Operand `index` of `user` is `source`, directly or through a bridge.
Edge = tuple[Op, int, Value, Op | None]
# `source`, which has the first type, is transposed or else reshaped to the second.
Move = tuple[Value, Type, Type, Perms | None]


def count_demand(bridges: Iterable[Op]) -> Counter[Move]:
    """How many uses each move has."""
    demand = Counter[Move]()
    for bridge in filter(only_rearranges, bridges):
        source = bridge.operands[0]
        demand[_move(source, source.type, bridge.type, bridge["perms"])] += len(bridge.result.uses)
    return demand


class Region:
    """`ops` are in the order of their block, and each fits `view`. `demand` is from `count_demand`."""

    def __init__(self, ops: Sequence[Op], view: View, demand: Counter[Move], rewriter: Rewriter) -> None:
        self.ops, self.inside, self.view, self.demand, self.rewriter = ops, set(ops), view, demand, rewriter
        self.block = ops[0].block
        self.edges = [*self._entering(), *self._leaving()]
        self.old_moves, self.new_moves = self._moves(()), self._moves(self.inside)

    def gains(self, can_rearrange: Callable[[Type], bool]) -> bool:
        """Whether the view moves fewer bytes at run time, or as many with fewer ops."""
        if self.view.splits_unknown and not self._has_one_unknown():
            return False
        before, after = self._paid_for(self.old_moves), self._paid_for(self.new_moves)
        if _cost(after) >= _cost(before):
            return False
        return all(map(can_rearrange, {move[1].element for move in after} - {move[1].element for move in before}))

    def take_view(self) -> list[Op]:
        """Returns the ops that now lead out of the region."""
        for op in self.ops:
            self._convert(op)
        exits = []
        for move, edges in self.old_moves.items():
            self.demand[move] -= len(edges)
        for move, edges in self.new_moves.items():
            self.demand[move] += len(edges)
            value = self._make(move, edges)
            for user, index, _, _ in edges:
                self.rewriter.set_operand(user, index, value)
            exits += [value.op] if value.op and move[0].op in self.inside else []
        for bridge in {edge[3]: None for edge in self.edges}:
            if bridge is not None and not bridge.result.uses:
                self.rewriter.erase(bridge)
        return exits

    def _is_bridge(self, op: Op) -> bool:
        return op.kind is self.view.bridge and op.block is self.block and only_rearranges(op)

    def _entering(self) -> list[Edge]:
        edges: list[Edge] = []
        for op in self.ops:
            for index, operand in enumerate(data_operands(op)):
                maker = operand.op
                if maker is not None and self._is_bridge(maker):
                    edges.append((op, index, maker.operands[0], maker))
                elif maker not in self.inside:
                    edges.append((op, index, operand, None))
        return edges

    def _leaving(self) -> list[Edge]:
        edges: list[Edge] = []
        for op in self.ops:
            source = op.result
            for user, index in source.uses:
                if self._is_bridge(user):
                    edges += [(*use, source, user) for use in user.result.uses if not self._reads_inside(*use)]
                elif not self._reads_inside(user, index):
                    edges.append((user, index, source, None))
        return edges

    def _reads_inside(self, user: Op, index: int) -> bool:
        return user in self.inside and index < len(data_operands(user))

    def _has_one_unknown(self) -> bool:
        """Of two `?`, one may be a 1 that broadcasts, which no longer works once they are regrouped."""
        entering = {user.operands[index] for user, index, _, _ in self.edges if self._reads_inside(user, index)}
        return sum([value.type.count is None for value in entering]) <= 1

    def _moves(self, viewed: Container[Op | None]) -> dict[Move, list[Edge]]:
        """What the edges have to do if the ops in `viewed` take the view. Edges that do the same share an op."""
        view, moves = self.view, dict[Move, list[Edge]]()
        for edge in self.edges:
            user, index, source, bridge = edge
            from_inside, to_inside = source.op in viewed, user in viewed and self._reads_inside(user, index)
            given = view.type(source.type) if from_inside else source.type
            wanted = view.type(user.operands[index].type) if to_inside else user.operands[index].type
            assert given is not None and wanted is not None
            moves.setdefault(_move(source, given, wanted, view.perms(bridge, from_inside, to_inside)), []).append(edge)
        return moves

    def _paid_for(self, moves: dict[Move, list[Edge]]) -> list[Move]:
        """The moves that are done at run time, and for this region alone."""
        costly = [move for move, edges in moves.items() if not _is_idle(move) and not self._folds(move, edges)]
        return [move for move in costly if self.demand[move] <= len(self.old_moves.get(move, ()))]

    def _folds(self, move: Move, edges: list[Edge]) -> bool:
        """Whether the move can be done on a constant now, without keeping two copies of a large one."""
        source, _, wanted, perms = move
        elements = source.constant
        if elements is None or wanted.static is None:
            return False
        if elements.blob and not perms:  # a reshaped resource names the same blob
            return True
        return may_rewrite(source, sum([bridge is None for *_, bridge in edges]), self.rewriter.context.evaluator)

    def _convert(self, op: Op) -> None:
        view, rewriter = self.view, self.rewriter
        if op.kind in ALONG_AN_AXIS:
            op.props = {**op.props, **op.kind.props(axis=view.axis(op["axis"]))}  # type: ignore[attr-defined]
        elif op.kind in PER_AXIS_OPERANDS:
            build = rewriter.builder(op)
            for index, numbers in (view.per_axis(op) or {}).items():
                rewriter.set_operand(op, index, build.shape(numbers))
            rewriter.insert(build, op)
        rewriter.retype(op.result, view.type(op.type) or op.type)

    def _make(self, move: Move, edges: list[Edge]) -> Value:
        source, _, wanted, perms = move
        if _is_idle(move):
            return source
        first_user, _, _, bridge = edges[0]
        maker = source.op if source.op in self.inside else None
        folds = self._folds(move, edges)
        build = self.rewriter.builder((source.op if folds else bridge) or maker or first_user)
        value = _folded(build, move) if folds else rearranged(build, source, wanted, perms)
        if bridge and value.op and not folds:
            value.op.attrs = bridge.attrs
        self.rewriter.insert(build, (maker and maker.next) or first_user)
        return value


def _folded(build: Builder, move: Move) -> Value:
    source, _, wanted, perms = move
    if perms is None and source.constant:
        return build.constant(source.constant.reshaped(wanted), wanted)
    return build.evaluated(rearranged(build, source, wanted, perms))


def _move(source: Value, given: Type, wanted: Type, perms: Perms | None) -> Move:
    return source, given, wanted, perms if perms and reorders(given.shape or (), perms) else None


def _is_idle(move: Move) -> bool:
    return move[3] is None and move[1] is move[2]


def _cost(moves: list[Move]) -> tuple[int, int]:
    return sum([_bytes(given) for _, given, _, perms in moves if perms]), len(moves)


def _bytes(type: Type) -> int:
    return math.prod([dim or NOMINAL_SIZE for dim in type.shape or ()]) * (type.format.size if type.format else 1)
