"""Shape inference: what is known of shapes, carried forward through a function without changing it."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, MutableMapping, Sequence

from tosa_fold.errors import FoldError
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Region, Value
from tosa_fold.ir.types import Shape, ShapeType, TensorType, Type
from tosa_fold.ops import tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.dims import common, compatible, is_possible, merged
from tosa_fold.ops.slots import Invalid
from tosa_fold.ops.verifier import located, spec_violation

_DEEPEST_LOOP = 6  # each loop may go through its body several times, so the work multiplies with depth


def accepts_refinement(op: Op) -> bool:
    """Whether an op means the same when the type of an operand says more."""
    if op.kind in (tosa.custom, tosa.variable_write) or not isinstance(op.kind, OpDef):
        return False
    return op.kind is tensor.cast or op.kind.dialect in ("tosa", "quant")


def yielded(region: Region) -> list[Value]:
    last = region[0].last
    assert last is not None
    return last.operands


class ShapeInference:
    """Finds `stand_ins`: values outside the program that say more than those in it.

    A tensor's stand-in has a more exact type. With an evaluator, a shape that can be worked out gets a constant.
    """

    def __init__(self, evaluator: Evaluator | None = None) -> None:
        self.stand_ins: MutableMapping[Value, Value] = {}
        self._evaluator = evaluator
        self._loops = 0

    def type(self, value: Value) -> Type:
        return self.stand_ins.get(value, value).type

    def refined_types(self) -> dict[Value, Type]:
        return {value: better.type for value, better in self.stand_ins.items() if better.type is not value.type}

    def through(self, region: Region) -> None:
        for block in region:
            for op in block:
                self.visit(op)

    def visit(self, op: Op) -> None:
        if op.kind is tosa.cond_if:
            self._branches(op)
        elif op.kind is tosa.while_loop:
            self._loop(op)
        elif op.results and not op.kind.is_constant:
            if isinstance(op.type, ShapeType):
                self._evaluate(op)
            elif any(result.type.static is None for result in op.results) and accepts_refinement(op):
                self.refine_all(op.results, self.infer(op))

    def infer(self, op: Op) -> Sequence[Shape]:
        try:
            return self._examine(op)[0]
        except Invalid:
            return ()

    def refine(self, value: Value, shape: Shape) -> None:
        type = self.type(value)
        if isinstance(type, TensorType) and is_possible(shape) and compatible(type.shape, shape):
            better = type.with_shape(merged(type.shape, shape))
            if better is not type:
                self.stand_ins[value] = Value(better, value.op)

    def refine_all(self, values: Iterable[Value], shapes: Iterable[Shape]) -> None:
        for value, shape in zip(values, shapes):
            self.refine(value, shape)

    def shapes(self, values: Iterable[Value]) -> list[Shape]:
        return [self.type(value).shape for value in values]

    def contradiction(self, ops: Iterable[Op], strict: bool = True) -> FoldError | None:
        """The first op that the new types make invalid or, if `strict`, against the specification."""
        for op in ops:
            if any(value in self.stand_ins for value in (*op.operands, *op.results)) and accepts_refinement(op):
                try:
                    violation = self._examine(op)[1]
                except Invalid as error:
                    return located(op, error.message)
                if violation and strict and not spec_violation(op):
                    return located(op, violation)
        return None

    def _best(self, values: Iterable[Value]) -> list[Value]:
        return [self.stand_ins.get(value, value) for value in values]

    def _examine(self, op: Op) -> tuple[list[Shape], str | None]:
        assert isinstance(op.kind, OpDef)
        return op.kind.verify_and_infer(self._best(op.operands), op.props, self._best(op.results))

    def _evaluate(self, op: Op) -> None:
        if self._evaluator is None:
            return
        operands, found = self._best(op.operands), None
        if op.kind is tosa.dim:
            size = tosa.dim_size(op, operands[0].type.shape)
            found = None if size is None else [Elements.of([size], op.type)]
        elif accepts_refinement(op) and all(operand.constant for operand in operands):
            trial = Op(op.kind, operands, [op.type], op.props, position=op.position)
            found = self._evaluator.fold(trial)
            trial.erase()
        if found:
            self.stand_ins[op.result] = Op(tosa.const_shape, (), [op.type], {"values": found[0]}).result

    def _enter(self, region: Region, shapes: Sequence[Shape]) -> list[Shape]:
        """Go through a region whose arguments have these shapes. Gives the shapes that it yields."""
        self.refine_all(region[0].arguments, shapes)
        self.through(region)
        return self.shapes(yielded(region))

    def _branches(self, op: Op) -> None:
        inputs = self.shapes(op.operands[1:])
        self.refine_all(op.results, map(common, *[self._enter(region, inputs) for region in op.regions]))

    def _loop(self, op: Op) -> None:
        """Assume that the first iteration's shapes last, and give up whatever the body does not keep."""
        condition, body = op.regions
        self._loops += 1
        lasting = self.shapes(op.operands) if self._loops <= _DEEPEST_LOOP else [None] * len(op.operands)
        outside, assumed, trial = self.stand_ins, None, dict[Value, Value]()
        while lasting != assumed:
            assumed, trial = lasting, {}
            self.stand_ins = ChainMap(trial, outside)
            lasting = list(map(common, assumed, self._enter(body, assumed)))
        self.stand_ins = outside
        outside.update(trial)
        self._enter(condition, lasting)
        self._loops -= 1
        self.refine_all(op.results, lasting)
