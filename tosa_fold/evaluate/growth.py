"""Which values of a constant subgraph become constants, judged from types so that the model does not swell.

The bytes of a constant that only the subgraph uses are freed by folding. That credit flows along the subgraph's
edges, split by the size of the users, to the values that the rest of the function needs. Temporaries cost nothing.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence

from tosa_fold import kernels
from tosa_fold.errors import Declined
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.evaluate.limits import stays_narrow
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import ShapeType


def size_of(op: Op) -> int:
    """The bytes that the results would take as constants. Shapes and single numbers are free."""
    types = [each.type for each in op.results if not isinstance(each.type, ShapeType)]
    return sum([each.count * each.format.size for each in types if each.format and each.count and each.count > 1])


def is_narrow_weight(value: Value) -> bool:
    constant = value.constant
    return constant is not None and stays_narrow(constant.format.bits, constant.count) and not constant.splat


class Plan:
    """`subgraph` lists the ops on constants alone, each after its operands; `constants` are all of the function's."""

    def __init__(self, subgraph: Sequence[Op], constants: Iterable[Value], evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._sizes = {op: size_of(op) for op in subgraph}
        self._staying: set[Op] = set()
        self.growth: dict[Op, int] = {}  # in bytes
        self._holders: dict[Hashable, list[Value]] = {}  # several constants may name one blob
        for value in constants:
            if not isinstance(value.type, ShapeType):
                self._holders.setdefault(_home(value), []).append(value)
        if evaluator.budget.max_growth != math.inf:
            widened = _widened_weights(subgraph)
            while self._hold_back(subgraph, widened):
                pass
        self.folded = [op for op in subgraph if op not in self._staying and self._outside_users(op.results)]

    def _hold_back(self, subgraph: Sequence[Op], widened: set[Op]) -> bool:
        """An op that stays needs its operands, which changes the credit of others. Whether any more ops now stay."""
        credit, before = self._credit(subgraph), len(self._staying)
        for op in reversed(subgraph):
            users = [] if op in self._staying else self._outside_users(op.results)
            if not users:
                continue
            growth = self.growth[op] = self._sizes[op] - math.ceil(credit[op])
            if op in widened:
                reason = Declined("it widens a weight that is stored narrow", "--max-growth=inf")
            elif refusal := self._evaluator.budget.refusal(growth):
                reason = refusal
            elif growth > 0 and self._staying.issuperset(users):
                reason = Declined("it grows, and what is computed from it stays", "--max-growth=inf")
            else:
                continue
            self._evaluator.note(op, reason)
            self._staying.add(op)
        return len(self._staying) > before

    def _credit(self, subgraph: Sequence[Op]) -> dict[Op, float]:
        credit = dict.fromkeys(subgraph, 0.0)

        def hand_on(freed: float, values: Sequence[Value]) -> None:
            if freed and not self._outside_users(values):
                shares = {user: self._sizes[user] or 1e-9 for value in values for user, _ in value.uses}
                total = sum(shares.values())
                for user, share in shares.items():
                    credit[user] += freed * (share / total)

        for home, values in self._holders.items():
            constant = values[0].constant
            if constant is None or self._outside_users(values):  # before `size`, which has to look at the data
                continue
            if constant.blob is None or home not in self._evaluator.shared_blobs:
                hand_on(constant.size, values)
        for op in subgraph:
            hand_on(0 if op in self._staying else credit[op], op.results)
        return credit

    def _outside_users(self, values: Sequence[Value]) -> list[Op]:
        """Those that will still be there after folding."""
        return [user for value in values for user, _ in value.uses if user not in self._sizes or user in self._staying]


def _home(value: Value) -> Hashable:
    return (value.constant and value.constant.blob) or value


def _widened_weights(subgraph: Sequence[Op]) -> set[Op]:
    """The ops whose results hold the elements of a narrow weight in more bits."""
    stored_bits: dict[Value, int] = {}
    widened = set()
    for op in subgraph:
        kernel, format = kernels.KERNELS.get(op.kind.name), op.type.format
        if kernel is None or format is None:
            continue
        if kernel.nature in ("reduces", "general") and op.kind.name != "tosa.cast_from_block_scaled":
            continue
        data = op.operands[kernel.data]
        stored_bits.update(
            {each: each.type.format.bits for each in data if is_narrow_weight(each) and each.type.format}
        )
        bits = [stored_bits[each] for each in data if each in stored_bits]
        if bits and stays_narrow(min(bits), op.type.count or 0):
            stored_bits[op.result] = min(bits)
            if format.bits > min(bits):
                widened.add(op)
    return widened
