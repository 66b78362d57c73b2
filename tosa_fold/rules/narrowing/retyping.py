"""The one mechanism of narrowing: it retypes a set of ops, and puts casts where they meet the others."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tosa_fold.analysis.constants import constant_range, finite_range
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Block, Op, Value
from tosa_fold.ir.types import F32, F64, I1, I32, I64, TensorType, Type
from tosa_fold.numerics.formats import FLOATS, Number
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter

NARROW: dict[Type, Type] = {I64: I32, F64: F32}


def is_tensor_of(value: Value, element: Type) -> bool:
    return value.type.element is element and isinstance(value.type, TensorType)


def defined_by(op: Op, element: Type) -> list[Value]:
    """The results of an op, and the arguments of its regions, that are tensors of `element`."""
    values = [*op.results, *[argument for block in op.blocks() for argument in block.arguments]]
    return [value for value in values if is_tensor_of(value, element)]


def read_by(op: Op, element: Type) -> list[Value]:
    return [value for value in op.operands if is_tensor_of(value, element)]


def is_convertible(value: Value) -> bool:
    """Whether it is a constant that can be written in another type."""
    constant = value.constant
    return constant is not None and (constant.data is not None or _is_elided(constant))


def _is_elided(constant: Elements) -> bool:
    return constant.blob is not None and constant.blob.name == "__elided__" and constant.data is None


class Retyping:
    """Makes ops work on the narrow type in place of `wide`. Whether that is right is for the caller to know."""

    def __init__(self, wide: Type, rewriter: Rewriter) -> None:
        self.wide, self.narrow, self.rewriter = wide, NARROW[wide], rewriter
        self._constants: dict[Elements, Elements] = {}

    def apply(self, ops: Sequence[Op]) -> None:
        """`ops` are in the order of the text. The constants that they read are converted with them."""
        inside, defined = set(ops), {value: op for op in ops for value in defined_by(op, self.wide)}
        entering: dict[tuple[Value, Block | None], Value] = {}
        for op in ops:
            for index, operand in enumerate(op.operands):
                if is_tensor_of(operand, self.wide) and operand not in defined:
                    if (operand, op.block) not in entering:
                        entering[operand, op.block] = self.narrowed(operand, op)
                    self.rewriter.set_operand(op, index, entering[operand, op.block])
            self._narrow_attributes(op)
        for value, op in defined.items():
            self.retype(value, op, [use for use in value.uses if use[0] not in inside])
        for value, _ in entering:
            if value.op and value.op.block and value.constant and not value.uses:
                self.rewriter.erase(value.op)
        for op in ops:
            if op.block and len(op.results) == 1 and not op.regions:
                self._renew(op)

    def _renew(self, op: Op) -> None:
        """Replaces an op by a copy, since what is remembered of an old spelling, such as a pad's value, is wide."""
        build = self.rewriter.builder(op)
        is_idle = op.kind is tosa.cast and op.input.type is op.type
        self.rewriter.replace(op, [op.input if is_idle else build.like(op)], build)

    def retype(self, value: Value, owner: Op, wide_uses: Sequence[tuple[Op, int]]) -> None:
        """Gives a result or an argument of `owner` the narrow type. The `wide_uses` read it through a cast."""
        wide_type = value.type
        self.rewriter.retype(value, wide_type.with_element(self.narrow))
        if wide_uses:
            following = owner.next if value.op else next(b.first for b in owner.blocks() if value in b.arguments)
            assert following is not None
            widened = self.cast(value, wide_type, following)
            for user, index in wide_uses:
                self.rewriter.set_operand(user, index, widened)

    def narrowed(self, value: Value, before: Op) -> Value:
        """`value` in the narrow type, for an op to read."""
        if value.op is None or value.constant is None or not is_convertible(value):
            return self.cast(value, value.type.with_element(self.narrow), before)
        build = self.rewriter.builder(value.op)
        constant = build.constant(self.converted(value.constant, value.op))
        self.rewriter.insert(build, before)
        return constant

    def cast(self, value: Value, type: Type, before: Op) -> Value:
        build = self.rewriter.builder(before)
        result = build(tosa.cast, value, type=type)
        self.rewriter.insert(build, before)
        return result

    def overflows(self, constant: Elements) -> bool:
        """Whether a finite element lies beyond the narrow type."""
        if constant.data is None or not constant.count:
            return False
        if self.wide is I64:
            return not constant_range(constant).fits(I32.format)
        return any(math.isinf(FLOATS["f32"].convert(end)) for end in finite_range(constant)[:2])

    def converted(self, constant: Elements, origin: Op) -> Elements:
        """The data in the narrow type. A float that would overflow becomes the largest finite one."""
        type = constant.type.with_element(self.narrow)
        if constant.data is None:
            return Elements(type, constant.home)
        if constant not in self._constants:
            build = self.rewriter.builder(origin)
            value = build.constant(constant)
            if self.wide is F64 and self.overflows(constant):
                value = self._saturated_floats(value, build)
            converted = build.evaluated(build(tosa.cast, value, type=type)).constant
            build.discard()
            assert converted is not None
            self._constants[constant] = converted
        return self._constants[constant]

    def _saturated_floats(self, x: Value, build: Builder) -> Value:
        low, high = (NumberAttr.of(self._saturated(end), F64) for end in (-1e300, 1e300))
        clamped = build.evaluated(build(tosa.clamp, x, min_val=low, max_val=high))
        size, infinity = build.evaluated(build(tosa.abs, x)), build.splat(math.inf, x.type)
        is_infinite = build.evaluated(build(tosa.equal, size, infinity, type=x.type.with_element(I1)))
        return build.evaluated(build(tosa.select, is_infinite, x, clamped, type=x.type))

    def _narrow_attributes(self, op: Op) -> None:
        if op.kind is tosa.clamp:
            low, high = (NumberAttr.of(self._saturated(bound), self.narrow) for bound in (op.min_val, op.max_val))
            self.rewriter.set_attributes(op, min_val=low, max_val=high)
        elif "acc_type" in op.props and op.acc_type is self.wide:
            self.rewriter.set_attributes(op, acc_type=self.narrow)

    def _saturated(self, bound: Number) -> Number:
        assert self.narrow.format is not None
        return bound if math.isinf(bound) else self.narrow.format.saturate(bound)
