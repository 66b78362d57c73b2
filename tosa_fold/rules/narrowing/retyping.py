"""The one mechanism of narrowing: it retypes a set of ops, and puts casts where they meet the others."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tosa_fold.analysis.constants import finite_range, is_exact_in
from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Block, Op, Value
from tosa_fold.ir.types import F16, F32, F64, I32, I64, IntegerType, TensorType, Type, is_float
from tosa_fold.numerics.formats import Format
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter

NARROW: dict[Type, Type] = {I64: I32, F64: F32, F32: F16}
NARROW |= {IntegerType(sign, 64): IntegerType(sign, 32) for sign in ("si", "ui")}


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
        assert self.narrow.format is not None
        self.format: Format = self.narrow.format
        self._constants: dict[tuple[Elements, int | None], Elements] = {}

    def apply(self, ops: Sequence[Op]) -> None:
        """`ops` are in the order of the text. The constants that they read are converted with them."""
        inside, defined = set(ops), {value: op for op in ops for value in defined_by(op, self.wide)}
        entering: dict[tuple[Value, Block | None, int | None], Value] = {}
        for op in ops:
            for index, operand in enumerate(op.operands):
                if is_tensor_of(operand, self.wide) and operand not in defined:
                    side = self._side(operand, op, index)
                    if (key := (operand, op.block, side)) not in entering:
                        entering[key] = self.narrowed(operand, op, side)
                    self.rewriter.set_operand(op, index, entering[key])
            self._narrow_attributes(op)
        for value, op in defined.items():
            self.retype(value, op, [use for use in value.uses if use[0] not in inside])
        for value, _, _ in entering:
            if value.op and value.op.block and value.constant and not value.uses:
                self.rewriter.erase(value.op)
        for op in ops:
            if op.block and len(op.results) == 1 and not op.regions:
                self._renew(op)

    def _side(self, operand: Value, user: Op, index: int) -> int | None:
        """The side towards which an operand guards, if it is a float constant that needs such care."""
        if operand.constant is None or not is_float(self.wide) or is_exact_in(operand.constant, self.format):
            return None
        from tosa_fold.rules.narrowing.guards import NEAREST, guard_side  # loads NumPy

        side = guard_side(user, index)
        return NEAREST if side is None and self.overflows(operand.constant) else side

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

    def narrowed(self, value: Value, before: Op, side: int | None = None) -> Value:
        """`value` in the narrow type, for an op to read."""
        if value.op is None or value.constant is None or not is_convertible(value):
            return self.cast(value, value.type.with_element(self.narrow), before)
        build = self.rewriter.builder(value.op)
        constant = build.constant(self.converted(value.constant, value.op, side))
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
        ends = finite_range(constant)
        return math.isinf(self.format.convert(ends.extreme)) if is_float(self.wide) else not ends.fits(self.format)

    def converted(self, constant: Elements, origin: Op, side: int | None) -> Elements:
        """The data in the narrow type. With a `side`, floats are rounded as guards."""
        type = constant.type.with_element(self.narrow)
        if constant.data is None:
            return Elements(type, constant.home)
        if (constant, side) not in self._constants:
            if side is None or not is_float(type):
                self._constants[constant, side] = self._cast_data(constant, origin).reshaped(type)
            else:
                from tosa_fold.rules.narrowing.guards import guard_constant

                self._constants[constant, side] = guard_constant(constant, type, side)
        return self._constants[constant, side]

    def _cast_data(self, constant: Elements, origin: Op) -> Elements:
        """The cast of the data in one row, since the evaluator does not take every rank."""
        build, row = self.rewriter.builder(origin), constant.type.with_shape([constant.count])
        cast = build(tosa.cast, build.constant(constant.reshaped(row)), type=row.with_element(self.narrow))
        converted = build.evaluated(cast).constant
        build.discard()
        if converted is None:
            raise FoldError(f"a constant of type {constant.type} is too large to convert", origin.position)
        return converted

    def _narrow_attributes(self, op: Op) -> None:
        if op.kind is tosa.clamp:
            low, high = map(self.format.saturate, (op.min_val, op.max_val))
            if is_float(self.wide):
                from tosa_fold.rules.narrowing.guards import DOWN, UP, guard_bound

                low, high = guard_bound(op.min_val, self.format, UP), guard_bound(op.max_val, self.format, DOWN)
            bounds = [NumberAttr.of(bound, self.narrow) for bound in (low, max(high, low))]
            self.rewriter.set_attributes(op, min_val=bounds[0], max_val=bounds[1])
        elif "acc_type" in op.props and op.acc_type is self.wide and self.wide is not F32:  # f16 may sum in f32
            self.rewriter.set_attributes(op, acc_type=self.narrow)
