"""The one evaluator. Passes and rules only decide when to ask it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from tosa_fold.errors import Declined
from tosa_fold.files.store import Store
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import INLINE_LIMIT, Blob, Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import BlockScaledType
from tosa_fold.ops import builtin, tosa

DEFAULT_MAX_GROWTH = 1 << 20


class Evaluator:
    """With `keeps_resources`, a large result of a resource is a resource; without, it is inline, as in `mlir-opt`.

    It imports the kernels, and NumPy with them, only when there is something to compute.
    """

    def __init__(self, module: Op, store: Store, max_growth: float, keeps_resources: bool) -> None:
        self._module, self._store = module, store
        self.max_growth, self._keeps_resources = max_growth, keeps_resources
        self.reasons: dict[Op, Declined] = {}  # why ops on constants stayed
        self.failed: set[Op] = set()  # those that were computed in vain

    @cached_property
    def shared_blobs(self) -> set[Blob]:
        """Those that several functions or globals name, so that no fold in one function frees them."""
        owners: dict[Blob, Op] = {}
        shared = set()
        for op in self._module.nested():
            for held in (*op.props.values(), *op.attrs.values()):
                if isinstance(held, Elements) and held.blob:
                    owner = op
                    while owner.parent and owner.parent.kind is not builtin.module:
                        owner = owner.parent
                    if owners.setdefault(held.blob, owner) is not owner:
                        shared.add(held.blob)
        return shared

    def fold(self, op: Op) -> list[Elements] | None:
        """The results of an op whose operands are constants, however large they are."""
        operands = [constant for each in op.operands if (constant := each.constant)]
        if len(operands) < len(op.operands) or op in self.failed:
            return None
        try:
            from tosa_fold.evaluate.computing import check_meaning

            check_meaning(op)
            return self.compute(op, operands)
        except Declined as declined:
            self.reasons[op] = declined.with_traceback(None)
            return None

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
        if blob is None or not self._keeps_resources or result.count <= INLINE_LIMIT or _has_scales(result):
            return result
        alignment = 1 << (result.format.size - 1).bit_length()
        return Elements(result.type, Blob(blob.name, result.data, max(alignment, blob.alignment), fresh=True))


def renames_blob(op: Op, operands: Sequence[Elements]) -> bool:
    """Whether an op only gives another shape to a resource, which needs none of its data."""
    if op.kind is not tosa.reshape and op.kind is not tosa.identity:
        return False
    source = operands[0]
    same_elements = source.count == op.type.count and source.type.element is op.type.storage.element
    return source.blob is not None and same_elements and not _has_scales(source)


def _has_scales(elements: Elements) -> bool:
    return isinstance(elements.type.element, BlockScaledType)
