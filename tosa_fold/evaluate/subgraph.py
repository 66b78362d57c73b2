"""Folds a subgraph of ops on constants: the free ones at once, and the others as the growth plan allows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from tosa_fold.errors import Declined
from tosa_fold.evaluate import compute
from tosa_fold.evaluate.budget import Budget, too_much_work
from tosa_fold.evaluate.growth import plan_growth
from tosa_fold.evaluate.reshapes import free_reshape
from tosa_fold.evaluate.splats import fold_splats
from tosa_fold.evaluate.tensors import to_tensor
from tosa_fold.files.store import Store
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import INLINE_LIMIT, Blob, Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import is_block_scaled

Replace = Callable[[Op, Sequence[Elements]], object]  # puts constants in the place of an op


class Folder:
    """The half of `Evaluator` that needs NumPy. It notes in `reasons` why each op that it declines stays."""

    def __init__(self, budget: Budget, store: Store, keeps_resources: bool, reasons: dict[Op, Declined]) -> None:
        self._budget, self._store, self._keeps_resources, self._reasons = budget, store, keeps_resources, reasons
        self._failed: set[Op] = set()  # the ops that were computed in vain

    def fold_op(self, op: Op, operands: Sequence[Elements]) -> list[Elements] | None:
        """The results of an op on these constants; or None, and the reason is noted."""
        results: list[Elements] = []
        if self._fold_free([op], lambda _, free: results.extend(free)):
            return self._compute(op, operands)
        return results or None

    def fold_subgraph(self, ops: Sequence[Op], replace: Replace) -> None:
        """`ops` depend on constants alone, and each comes after its operands."""
        while work := self._fold_free(ops, replace):
            ops = list(work)
            wanted = plan_growth(ops, self._budget, self._reasons)
            spent = self._budget.spent_after(wanted.values())
            results = self._compute_all(work, list(wanted))
            if results is not None:  # or else an op failed, and the plan has to do without it
                self._budget.spent = spent
                for op in reversed(wanted):
                    replace(op, results[op])
                return

    def _fold_free(self, ops: Sequence[Op], replace: Replace) -> dict[Op, int]:
        """Folds splats and reshapes. Returns the other ops that their types do not rule out, each with its steps."""
        work: dict[Op, int] = {}
        known: set[Value] = set()
        for op in ops:
            operands = [constant for value in op.operands if (constant := value.constant)]
            if op in self._failed or len(operands) + sum(map(known.__contains__, op.operands)) < len(op.operands):
                continue
            try:
                compute.check_meaning(op)
                is_ready = len(operands) == len(op.operands)
                free = (free_reshape(op) or fold_splats(op, operands)) if is_ready else None
                if free and self._budget.is_free(free, operands):
                    replace(op, [free])
                    continue
                work[op] = compute.check_effort(op)
            except Declined as declined:
                self._note(op, declined)
            else:
                known.update(op.results)
        if self._budget.is_light(work, sum(work.values())):
            return work
        allowed = self._budget.max_work(work)
        heavy = {op for op, steps in work.items() if steps * len(work) > allowed}
        self._reasons.update(dict.fromkeys(heavy, too_much_work()))
        return self._fold_free([op for op in work if op not in heavy], replace)

    def _compute_all(self, work: Mapping[Op, int], wanted: Sequence[Op]) -> dict[Op, list[Elements]] | None:
        """The results of the wanted ops, or None if any op fails. A temporary is dropped after its last use."""
        users = Counter(wanted)
        for op in reversed(list(work)):
            if users[op]:
                users.update(_producers(op))
        needed = {op: steps for op, steps in work.items() if users[op]}
        self._budget.spend_work(needed, sum(needed.values()))
        results: dict[Op, list[Elements]] = {}
        for op in needed:
            if not all(producer in results for producer in _producers(op)):
                continue
            operands = [x.constant or results[x.op][x.op.results.index(x)] for x in op.operands if x.op]
            if computed := self._compute(op, operands):
                results[op] = computed
            for producer in _producers(op):
                users[producer] -= 1
                if not users[producer]:
                    del results[producer]
        return results if all(op in results for op in wanted) else None

    def _compute(self, op: Op, operands: Sequence[Elements]) -> list[Elements] | None:
        try:
            results = self._interpret(op, operands) if op.regions else compute.compute(op, operands, self._store)
        except Declined as declined:
            self._failed.add(op)
            self._note(op, declined)
            return None
        blob = max(operands, key=lambda operand: operand.count if operand.blob else -1).blob if operands else None
        return [self._stored(result, blob) for result in results]

    def _interpret(self, op: Op, operands: Sequence[Elements]) -> list[Elements]:
        """Control flow shows its work only as it runs, and work in vain counts too."""
        from tosa_fold.evaluate.interpreter import Interpreter

        ops = [op, *op.walk()]
        interpreter = Interpreter(min(self._budget.max_work(ops), self._budget.work_left(ops)))
        try:
            tensors = interpreter.run(op, list(map(to_tensor, operands)))
        finally:
            self._budget.spend_work(ops, interpreter.steps)
        return compute.as_constants(op, tensors, self._store)

    def _stored(self, result: Elements, blob: Blob | None) -> Elements:
        """A result in its home: inline, or in a new blob that is named after the largest among the operands."""
        if result.blob or result.count <= INLINE_LIMIT:
            return result
        if result.splat_bytes:
            return Elements(result.type, Bytes(result.splat_bytes))
        if blob is None or not self._keeps_resources or is_block_scaled(result.type):
            return result
        alignment = 1 << (result.format.size - 1).bit_length()
        return Elements(result.type, Blob(blob.name, result.data, max(alignment, blob.alignment), fresh=True))

    def _note(self, op: Op, declined: Declined) -> None:
        self._reasons[op] = declined.with_traceback(None)  # which would hold on to arrays


def _producers(op: Op) -> Iterator[Op]:
    return (operand.op for operand in op.operands if operand.op and not operand.op.kind.is_constant)
