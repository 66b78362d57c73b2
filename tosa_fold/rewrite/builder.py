"""What a rule makes new ops with."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Block, Kind, Op, Value
from tosa_fold.ir.types import I8, ShapeType, Type, tensor
from tosa_fold.numerics.formats import Number
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.rewrite.context import Context


class Builder:
    """Makes ops that take their location from `origin`. They are in no block until the rewriter accepts them."""

    def __init__(self, context: Context, origin: Op) -> None:
        self.context = context
        self.origin = origin
        self.built: list[Op] = []
        self._known: tuple[Kind, ...] = ()  # the kinds that were copied, and so are in the model already

    def __call__(self, kind: OpDef, *operands: Value, type: Type | None = None, **props: Any) -> Value:
        """Without `type`, the shape is inferred and the element type is the first operand's."""
        wrapped = kind.props(**props)
        type = type or operands[0].type.with_shape(kind.infer(operands, wrapped)[0])
        return self._add(kind, operands, type, wrapped)

    def like(self, op: Op, *operands: Value, type: Type | None = None, **props: Any) -> Value:
        """`op` again, on other operands, with another type or with some attributes changed."""
        assert isinstance(op.kind, OpDef)
        merged = {**op.props, **op.kind.props(**props)} if props else op.props
        made = Op(op.kind, operands or op.operands, [type or op.type], merged, op.attrs, (), op.position, op.location)
        made.written = op.written
        self.built.append(made)
        return made.result

    def constant(self, elements: Elements, type: Type | None = None) -> Value:
        """`type` is needed where it is not that of the data: for a shape, or a quantized tensor."""
        kind = tosa.const_shape if isinstance(type, ShapeType) else tosa.const
        return self._add(kind, (), type or elements.type, {"values": elements})

    def reshaped_constant(self, constant: Value, type: Type) -> Value:
        """A constant with the same data under another shape."""
        assert constant.constant is not None
        return self.constant(constant.constant.reshaped(type), type)

    def splat(self, number: Number, type: Type) -> Value:
        return self.constant(Elements.of([number], type), type)

    def shape(self, dims: Iterable[int]) -> Value:
        dims = list(dims)
        return self.constant(Elements.of(dims, ShapeType(len(dims))), ShapeType(len(dims)))

    def product(self, left: Value, right: Value, type: Type | None = None) -> Value:
        """A mul with no shift."""
        return self(tosa.mul, left, right, self.splat(0, tensor([1], I8)), type=type)

    def rearranged(self, value: Value, type: Type, perms: Sequence[int] | None = None) -> Value:
        """`value` transposed, or without `perms` reshaped if need be, to `type`."""
        if perms is not None:
            return self(tosa.transpose, value, type=type, perms=perms)
        if type is value.type:
            return value
        return self(tosa.reshape, value, self.shape([dim or -1 for dim in type.shape or ()]), type=type)

    def reshape(self, value: Value, dims: Iterable[int | None]) -> Value:
        return self.rearranged(value, value.type.with_shape(dims))

    def clone(self, op: Op, values: dict[Value, Value]) -> Op:
        """A copy of an op. `values` maps old values to new ones, and learns those that it defines."""
        self.built.append(op.clone(values))
        self._known += (op.kind,) * (op.kind not in self._known)
        return self.built[-1]

    def inline(self, block: Block, inputs: Sequence[Value]) -> list[Value]:
        """Copies the ops of a block, with `inputs` for its arguments. Gives what its terminator hands on."""
        values: dict[Value, Value] = dict(zip(block.arguments, inputs))
        *body, end = block
        for op in body:
            self.clone(op, values)
        return [values.get(value, value) for value in end.operands]

    def folded(self, op: Op) -> list[Value] | None:
        """The results of `op`, whose operands are constants, as constants. None if the evaluator declines."""
        results = self.context.evaluator.fold(op)
        if results is None:
            return None
        return [self.constant(elements, old.type) for elements, old in zip(results, op.results)]

    def evaluated(self, value: Value) -> Value:
        """A value that was just built, as a constant if the evaluator can make it one."""
        op = value.op
        folded = op and self.folded(op)
        if not op or not folded:
            return value
        if op in self.built and not value.uses:  # it is never printed, so the gate must not judge it
            self.built.remove(op)
            op.erase()
        return folded[0]

    def suits_consumer(self) -> bool:
        """Whether the output's consumer knows every kind of op that was brought in."""
        for op in self.built:
            if not (op.kind is self.origin.kind or op.kind in self._known or self.context.may_build(op.kind)):
                return False
        return True

    def keeps_to_target(self, replaced: Op) -> bool:
        """Whether the target takes every op that was built, or did not take the one that they replace either."""
        target = self.context.target
        return target is None or all(map(target.admits, self.built)) or not target.admits(replaced)

    def discard(self) -> None:
        """Forget what was built, so that it counts as a user of nothing."""
        for op in self.built:
            op.erase()
        self.built = []

    def _add(self, kind: OpDef, operands: Sequence[Value], type: Type, props: Attributes) -> Value:
        made = Op(kind, operands, [type], props, position=self.origin.position, location=self.origin.location)
        if kind is self.origin.kind:
            made.written = self.origin.written
        self.built.append(made)
        return made.result
