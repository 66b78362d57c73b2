"""The one gate through which the graph changes, for rules, sweeps and version changes alike."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from tosa_fold.errors import InternalError
from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Block, Op, Value
from tosa_fold.ir.sharing import ConstantPool
from tosa_fold.ir.types import Type
from tosa_fold.ir.walk import is_dead
from tosa_fold.ops.definition import OpDef
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.context import Context


class Rewriter:
    """Changes the graph, and queues in `worklist` the ops that a change may have opened to a rule.

    With `like_mlir`, blobs are equal only by name and dead ops wait for the driver, so ops keep `mlir-opt`'s order.
    """

    def __init__(self, context: Context, like_mlir: bool = False) -> None:
        self.context = context
        self._like_mlir, self._pool = like_mlir, ConstantPool(by_content=not like_mlir)
        self.worklist: dict[Op, bool] = {}  # a stack without repeats; an op that is False only keeps its place
        # For a sweep that goes from the top: has the driver rewrite a queued op now, and gives the ops in its place.
        self.settle: Callable[[Op], Sequence[Op]] = lambda op: [op]
        self.changes = 0
        self.replacements = 0

    def builder(self, origin: Op) -> Builder:
        return Builder(self.context, origin)

    def identity(self, attribute: Attribute) -> Hashable:
        """A key that is the same for two attributes only if one can stand for the other."""
        if not isinstance(attribute, Elements):
            return attribute
        if not self._like_mlir and attribute.blob and attribute.blob.name == "__elided__":
            return object()
        return self._pool.representative(attribute)

    def accepts(self, op: Op, values: Sequence[Value], build: Builder | None = None) -> bool:
        """Whether a replacement keeps the types, and has only ops that the consumer and the target take."""
        fits = [value.type for value in values] == [result.type for result in op.results]
        return fits and (build is None or (build.suits_consumer() and build.keeps_to_target(op)))

    def replace(self, op: Op, values: Sequence[Value], build: Builder | None = None) -> None:
        """A replacement that has to happen. A change of several steps first asks `accepts` for each."""
        if not self.try_replace(op, values, build):
            raise InternalError(f"a replacement of '{op.kind.name}' was refused", op.position)

    def try_replace(self, op: Op, values: Sequence[Value], build: Builder | None = None) -> bool:
        """Put what was built in the place of `op`, with its location and extra attributes; its users read `values`.

        If that is not accepted, nothing changes, and what was built is discarded.
        """
        if not self.accepts(op, values, build):
            if build:
                build.discard()
            return False
        if build:
            for made in {value.op for value in values}.intersection(build.built):
                assert made is not None
                made.position, made.location = op.position, op.location
                if op.attrs and not made.kind.is_constant:
                    made.attrs = {**made.attrs, **op.attrs}
            self._insert(build, op.block, op)
        self.replacements += 1
        for result, value in zip(op.results, values):
            self._changed([user for user, _ in reversed(result.uses)])
            result.replace_with(value)
        self.erase(op)
        return True

    def replace_by_constants(self, op: Op, results: Sequence[Elements]) -> list[Value]:
        if op.block is None:  # it went with the region that held it
            return []
        build = self.builder(op)
        constants = [build.constant(elements, old.type) for elements, old in zip(results, op.results)]
        self.replace(op, constants, build)
        return constants

    def insert(self, build: Builder, before: Op) -> None:
        """Put what was built before an op. Whoever plans new ops asks `Context.may_build` first."""
        if not build.suits_consumer():
            raise InternalError(f"the output's consumer lacks one of {build.built}", before.position)
        self._insert(build, before.block, before)

    def set_operand(self, op: Op, index: int, value: Value, build: Builder | None = None) -> None:
        """With `build`, what was built goes before the op first."""
        if build:
            self.insert(build, op)
        self._changed(filter(None, [op.operands[index].op, op]))
        op.set_operand(index, value)

    def set_operands(self, op: Op, values: Iterable[Value]) -> None:
        self._changed(filter(None, [*[operand.op for operand in op.operands], op]))
        op.set_operands(values)

    def move(self, op: Op, block: Block, before: Op | None) -> None:
        assert op.block is not None
        op.block.remove(op)
        block.insert(op, before)
        self.changes += 1

    def hoist(self, constant: Op, block: Block) -> None:
        """Moves a constant to the front of a block. No rule can tell, so it counts as no change."""
        assert constant.block is not None and constant.kind.is_constant
        constant.block.remove(constant)
        block.insert(constant, block.first)

    def set_attributes(self, op: Op, **values: Any) -> None:
        assert isinstance(op.kind, OpDef)
        op.set_props({**op.props, **op.kind.props(**values)})
        self.changes += 1

    def retype(self, value: Value, type: Type) -> None:
        value.type = type
        self._changed(filter(None, [*value.users, value.op]))

    def erase(self, op: Op) -> None:
        """Erase an op, and all that only it kept alive."""
        doomed = [op]
        while doomed:
            op = doomed.pop()
            operands = [value for inner in (op, *op.walk()) for value in inner.operands] if op.regions else op.operands
            op.erase()
            self.changes += 1
            for value in operands:
                producer = value.op
                if producer is None or len(value.uses) > 3:
                    continue
                if not value.uses and not self._like_mlir and producer.block and is_dead(producer):
                    doomed.append(producer)
                elif len(value.users) < 2:  # with more users left, it is neither dead nor newly open to a rule
                    self.worklist[producer] = True

    def _insert(self, build: Builder, block: Block | None, before: Op) -> None:
        assert block is not None
        for op in build.built:
            block.insert(op, before)
            if op.kind.is_constant:
                self.context.budget.add_constant(op)
        self._changed(build.built)
        build.built = []

    def _changed(self, ops: Iterable[Op]) -> None:
        self.changes += 1
        for op in ops:
            self.worklist[op] = True
