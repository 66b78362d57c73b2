"""Which values of a constant subgraph become constants, judged from types so that the model does not swell.

The bytes of a constant that only the subgraph uses are freed by folding. That credit flows along the subgraph's
edges, split by the size of the users, to the values that the rest of the function needs. Temporaries cost nothing.
An op that stays needs its operands, which then hand on no credit, so that more ops may stay.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from heapq import heappop, heappush

from tosa_fold.errors import Declined
from tosa_fold.evaluate.budget import Budget, stays_narrow
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import ShapeType
from tosa_fold.kernels import find_kernel
from tosa_fold.ops import tosa


class _Node:
    """An op of the subgraph, or without `op` the data of a constant that it reads."""

    def __init__(self, index: int, op: Op | None, size: int, credit: float = 0) -> None:
        self.index, self.op, self.size, self.credit = index, op, size, credit
        self.operands: list[_Node] = []
        self.users: dict[_Node, None] = {}
        self.handed_on = 0.0  # how much of its credit its users have
        self.staying_users = 0
        self.is_used_outside = self.is_needed = self.stays = False

    @property
    def growth(self) -> int:
        return self.size - math.ceil(self.credit - 1e-6)


def plan_growth(ops: Sequence[Op], budget: Budget, reasons: dict[Op, Declined]) -> dict[Op, int]:
    """The ops whose results become constants, in order, each with the bytes that it adds. Notes why others stay."""
    nodes = _nodes(ops, budget)
    widened = _widened_weights(ops)
    pending = list(range(len(nodes))) if budget.max_growth != math.inf else []  # a heap, so operands come first
    queued = set(pending)

    def revisit(changed: Iterable[_Node]) -> None:
        for node in changed:
            if node.index not in queued:
                queued.add(node.index)
                heappush(pending, node.index)

    while pending:
        node = nodes[heappop(pending)]
        queued.remove(node.index)
        if change := (0 if node.is_needed else node.credit) - node.handed_on:
            node.handed_on += change
            total = sum([user.size or 1e-9 for user in node.users])
            for user in node.users:
                user.credit += change * ((user.size or 1e-9) / total)
            revisit(node.users)
        if node.op and node.is_needed and not node.stays and (reason := _refusal(node, node.op in widened, budget)):
            node.stays, reasons[node.op] = True, reason
            for operand in node.operands:
                operand.is_needed = True
                operand.staying_users += 1
            revisit(node.operands)
    _reconsider([node for node in nodes if node.stays and node.op not in widened], budget)
    return {node.op: node.growth for node in nodes if node.op and node.is_needed and not node.stays}


def _reconsider(staying: list[_Node], budget: Budget) -> None:
    """An op that is left as the only user of a value gets all of its credit, which may let the next one fold too."""
    candidates = set(staying)
    while staying:
        node = staying.pop()
        if not node.stays or any(operand.stays for operand in node.operands):
            continue
        own = [operand for operand in node.operands if operand.staying_users == 1 and not operand.is_used_outside]
        node.credit = sum([operand.size if operand.op else operand.credit for operand in own])
        if node.growth <= (budget.limit if node.is_used_outside else 0):
            node.stays = False
            for operand in node.operands:
                operand.staying_users -= 1
                if operand.staying_users == 1:
                    staying += filter(candidates.__contains__, operand.users)


def _refusal(node: _Node, widens: bool, budget: Budget) -> Declined | None:
    if widens:
        return Declined("it widens a weight that is stored narrow", "--max-growth=inf")
    refusal = budget.refusal(node.growth)
    if refusal is None and node.growth > 0 and not node.is_used_outside:
        return Declined("it grows, and what is computed from it stays", "--max-growth=inf")
    return refusal


def _nodes(ops: Sequence[Op], budget: Budget) -> list[_Node]:
    """The nodes of the ops and of the constants that they read, each after its operands."""
    inside = set(ops)
    nodes: dict[Hashable, _Node] = {}
    for op in ops:
        operands = []
        for value in op.operands:
            constant = value.constant
            key = (constant.blob or value) if constant else value.op
            if constant and key not in nodes:
                is_freed = not isinstance(value.type, ShapeType) and inside.issuperset(budget.users(value))
                nodes[key] = _Node(len(nodes), None, 0, constant.size if is_freed else 0)
            operands.append(nodes[key])
        node = nodes[op] = _Node(len(nodes), op, sum(map(_size, op.results)))
        node.operands = list(dict.fromkeys(operands))
        node.is_needed = node.is_used_outside = any(user not in inside for x in op.results for user, _ in x.uses)
        for operand in operands:
            operand.users[node] = None
    return list(nodes.values())


def _size(value: Value) -> int:
    """The bytes that a value would take as a constant. Shapes and single numbers are free."""
    count, format = value.type.count or 0, value.type.format
    return count * format.size if format and count > 1 and not isinstance(value.type, ShapeType) else 0


def _widened_weights(ops: Sequence[Op]) -> set[Op]:
    """The ops whose results hold the elements of a narrow weight in more bits."""
    stored_bits: dict[Value, int] = {}
    widened = set()
    for op in ops:
        kernel, format = find_kernel(op.kind.name), op.type.format
        if kernel is None or format is None:
            continue
        if kernel.nature in ("reduces", "general") and op.kind is not tosa.cast_from_block_scaled:
            continue
        data = op.operands[kernel.data]
        for value in data:
            weight = value.constant
            if weight and stays_narrow(weight.format.bits, weight.count) and not weight.splat_bytes:
                stored_bits[value] = weight.format.bits
        bits = [stored_bits[value] for value in data if value in stored_bits]
        if bits and stays_narrow(min(bits), op.type.count or 0):
            stored_bits[op.result] = min(bits)
            if format.bits > min(bits):
                widened.add(op)
    return widened
