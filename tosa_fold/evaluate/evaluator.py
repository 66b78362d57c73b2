"""The one evaluator. Passes and rules only decide when to ask it."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.errors import Declined
from tosa_fold.evaluate.budget import Budget
from tosa_fold.files.store import Store
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import INLINE_LIMIT, Blob, Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import has_scales
from tosa_fold.ops import builtin, tosa


class Evaluator:
    """With `keeps_resources`, a large result of a resource is a resource; without, it is inline, as in `mlir-opt`.

    It imports the kernels, and NumPy with them, only when there is something to compute.
    """

    def __init__(self, module: Op, store: Store, budget: Budget, keeps_resources: bool) -> None:
        self._module, self._store = module, store
        self.budget, self._keeps_resources = budget, keeps_resources
        self.reasons: dict[Op, Declined] = {}  # why ops on constants stayed
        self.failed: set[Op] = set()  # those that were computed in vain
        self._shared_blobs: set[Blob] | None = None

    @property
    def max_growth(self) -> float:
        return self.budget.limit

    @property
    def shared_blobs(self) -> set[Blob]:
        """Those that several functions or globals name, so that no fold in one function frees them."""
        if self._shared_blobs is None:
            holders = blob_holders(self._module)
            self._shared_blobs = {blob for blob, ops in holders.items() if len(set(map(_member, ops))) > 1}
        return self._shared_blobs

    def recount_blobs(self) -> bool:
        """Catches up with the module. Whether a blob that was shared no longer is, so that a fold may now free it."""
        before, self._shared_blobs = self._shared_blobs, None
        return bool(before and before - self.shared_blobs)

    def fold(self, op: Op) -> list[Elements] | None:
        """The results of an op whose operands are constants, however large they are."""
        operands = constant_operands(op)
        if operands is None or op in self.failed:
            return None
        from tosa_fold.evaluate.computing import check_meaning

        try:
            check_meaning(op)
            return self.compute(op, operands)
        except Declined as declined:
            self.note(op, declined)
            return None

    def note(self, op: Op, declined: Declined) -> None:
        """Keeps the reason why an op stays, without the arrays that its traceback holds."""
        self.reasons[op] = declined.with_traceback(None)

    def compute(self, op: Op, operands: Sequence[Elements]) -> list[Elements]:
        """For an op that passed `check_meaning`, from values that need not be in the graph. Raises `Declined`."""
        from tosa_fold.evaluate.computing import compute

        if renames_blob(op, operands):
            return [operands[0].reshaped(op.type)]
        try:
            results = compute(op, operands, self._store)
        except Declined:
            self.failed.add(op)
            raise
        blob = max(operands, key=lambda each: each.count if each.blob else -1).blob if operands else None
        return [self._housed(each, blob) for each in results]

    def is_finite(self, elements: Elements) -> bool:
        from tosa_fold.evaluate.computing import is_finite

        return is_finite(elements)

    def _housed(self, result: Elements, blob: Blob | None) -> Elements:
        if result.count > INLINE_LIMIT and result.splat:
            return Elements(result.type, Bytes(result.splat))
        if blob is None or not self._keeps_resources or result.count <= INLINE_LIMIT or has_scales(result.type):
            return result
        alignment = 1 << (result.format.size - 1).bit_length()
        return Elements(result.type, Blob(blob.name, result.data, max(alignment, blob.alignment), fresh=True))


def constant_operands(op: Op) -> list[Elements] | None:
    """None unless all of them are constants."""
    operands = [constant for each in op.operands if (constant := each.constant)]
    return operands if len(operands) == len(op.operands) else None


def blob_holders(module: Op) -> dict[Blob, list[Op]]:
    """The ops that name each blob."""
    holders: dict[Blob, list[Op]] = {}
    for op in module.walk():
        for held in (*op.props.values(), *op.attrs.values()):
            if isinstance(held, Elements) and held.blob:
                holders.setdefault(held.blob, []).append(op)
    return holders


def _member(op: Op) -> Op:
    """The function, or other op directly in a module, that an op belongs to."""
    while op.parent and op.parent.kind is not builtin.module:
        op = op.parent
    return op


def renames_blob(op: Op, operands: Sequence[Elements]) -> bool:
    """Whether an op only gives another shape to a resource, which needs none of its data."""
    if op.kind is not tosa.reshape and op.kind is not tosa.identity:
        return False
    source = operands[0]
    same_elements = source.count == op.type.count and source.type.element is op.type.storage.element
    return source.blob is not None and same_elements and not has_scales(source.type)
