"""Every change to a program goes through here, so that the ops around it are looked at again."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.sharing import ConstantPool
from tosa_fold.ir.types import Type
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.context import Context


class Rewriter:
    """Constants are equal as MLIR sees it, or with `by_content` whenever their bytes are known to be."""

    def __init__(self, context: Context, by_content: bool = False) -> None:
        self.context = context
        self._by_content, self._pool = by_content, ConstantPool(by_content)
        self.worklist: dict[Op, None] = {}  # a stack without repeats
        self.changes = 0
        self.replacements = 0

    def builder(self, origin: Op) -> Builder:
        return Builder(self.context, origin)

    def identity(self, attribute: Attribute) -> Hashable:
        """The same for two attributes only if one can stand for the other."""
        if not isinstance(attribute, Elements):
            return attribute
        if self._by_content and attribute.blob and attribute.blob.name == "__elided__":
            return object()
        return self._pool.representative(attribute)

    def insert(self, build: Builder, before: Op) -> None:
        """Put what was built before an op."""
        assert before.block is not None
        for op in build.built:
            before.block.insert(op, before)
        self._changed(build.built)
        build.built = []

    def replace(self, op: Op, values: Sequence[Value]) -> None:
        """Erase `op`; its users read `values` from now on."""
        self.replacements += 1
        for result, value in zip(op.results, values):
            self.redirect(result, value)
        self.erase(op)

    def replace_by_constants(self, op: Op, results: Sequence[Elements]) -> list[Value]:
        if op.block is None:  # it went with the region that held it
            return []
        build = self.builder(op)
        constants = [build.constant(elements, old.type) for elements, old in zip(results, op.results)]
        self.insert(build, op)
        self.replace(op, constants)
        return constants

    def redirect(self, old: Value, new: Value) -> None:
        self._changed([user for user, _ in reversed(old.uses)])
        old.replace_with(new)

    def set_operand(self, op: Op, index: int, value: Value) -> None:
        self._changed(filter(None, [op.operands[index].op, op]))
        op.set_operand(index, value)

    def retype(self, value: Value, type: Type) -> None:
        value.type = type
        self._changed(filter(None, [*value.users, value.op]))

    def erase(self, op: Op) -> None:
        operands = [operand for each in (op, *op.nested()) for operand in each.operands] if op.regions else op.operands
        op.erase()
        # With two users or more left, a producer is neither dead nor newly open to a rule.
        self._changed([each.op for each in operands if each.op and len(each.uses) < 4 and len(each.users) < 2])

    def _changed(self, ops: Iterable[Op]) -> None:
        self.changes += 1
        for op in ops:
            self.worklist[op] = None
