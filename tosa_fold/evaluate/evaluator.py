"""The one entry to constant folding. Rules and passes only decide when to ask it."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from tosa_fold.errors import Declined
from tosa_fold.evaluate.budget import Budget, stays_narrow
from tosa_fold.evaluate.reshapes import free_reshape
from tosa_fold.files.store import Store
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.walk import captures, is_pure
from tosa_fold.ops import tosa
from tosa_fold.target.fused_groups import is_fused_operand

if TYPE_CHECKING:
    from tosa_fold.evaluate.subgraph import Folder, Replace

_WIDE = 8  # operands
_FUSED = Declined("back ends fuse it with the quantized op that reads it", "--max-growth=inf")


class Evaluator:
    """Finds the ops that depend on constants alone, and has them computed.

    With `keeps_resources`, a large result of a resource is a resource; without, it is inline, as in `mlir-opt`.
    """

    def __init__(self, budget: Budget, store: Store, keeps_resources: bool) -> None:
        self.budget, self._store, self._keeps_resources = budget, store, keeps_resources
        self.reasons: dict[Op, Declined] = {}  # why ops on constants stayed
        self._planned: set[Op] = set()  # the ops that a fold of their subgraph left
        self._blocking: dict[Op, int] = {}  # of wide ops, the operand that was last found not to be constant

    @cached_property
    def _folder(self) -> Folder:
        from tosa_fold.evaluate.subgraph import Folder  # NumPy and the kernels load only if there is work for them

        return Folder(self.budget, self._store, self._keeps_resources, self.reasons)

    def fold(self, op: Op) -> list[Elements] | None:
        """The results of one op, however large they are. None unless its operands are constants and TOSA defines it."""
        operands = [constant for operand in op.operands if (constant := operand.constant)]
        return self._folder.fold_op(op, operands) if len(operands) == len(op.operands) else None

    def fold_all(self, ops: Iterable[Op], replace: Replace) -> None:
        """Folds those of the ops, given in order, that depend on constants alone, as far as the budget allows."""
        known: set[Value] = set()
        subgraph = []
        for op in ops:
            first = op.operands[0].op if op.operands else None  # which rules out most ops, and quickly
            if not (first and (first.kind.is_constant or op.operands[0] in known) and self._is_foldable(op, known)):
                continue
            if free := free_reshape(op):  # here, since many models have no other fold and then need no NumPy
                replace(op, [free])
            else:
                subgraph.append(op)
                known.update(op.results)
        self._fold_subgraph(subgraph, known, replace)

    def fold_from(self, op: Op, replace: Replace) -> None:
        """Folds an op on constants and all that becomes constant behind it, without looking at any other op.

        Whatever reaches an op that stayed before is left to `fold_all`, so that nothing is planned over and over.
        """
        if op in self._planned or not self._is_foldable(op, ()):
            return
        known, subgraph = set(op.results), [op]
        for found in subgraph:
            for user, _ in [use for result in found.results for use in result.uses]:
                if user in self._planned:
                    return
                if known.isdisjoint(user.results) and self._is_foldable(user, known):
                    subgraph.append(user)
                    known.update(user.results)
        self._fold_subgraph(subgraph, known, replace)

    def _fold_subgraph(self, ops: list[Op], known: set[Value], replace: Replace) -> None:
        """Leaves the rescales that belong to a quantized op, since they only work as one with it."""
        rescales = [op for op in ops if op.kind is tosa.rescale] if self.budget.max_growth != math.inf else []
        fused = {op: _FUSED for op in rescales if is_fused_operand(op, known)}
        self.reasons.update(fused)
        if len(fused) < len(ops):
            self._folder.fold_subgraph([op for op in ops if op not in fused], replace)
        self._planned.update([op for op in ops if op.block])

    def _is_foldable(self, op: Op, known: Container[Value]) -> bool:
        """Whether an op is a pure computation on constants and `known` values."""
        operands = op.operands
        start = self._blocking.get(op, 0) % len(operands) if len(operands) > _WIDE else 0
        for index in range(start - len(operands), start):
            if operands[index] not in known and not operands[index].constant:
                if len(operands) > _WIDE:
                    self._blocking[op] = index % len(operands)
                return False
        if not operands or not op.results or not is_pure(op):
            return False
        if op.kind is tosa.cond_if and any(stays_narrow(8, result.type.count or 0) for result in op.results):
            return False  # it is inlined, and then its ops are judged one by one
        return not op.regions or all(value.constant for value in captures(op.blocks()))
