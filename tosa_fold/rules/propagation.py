"""Carrying what is known of shapes forward through a function. The rules that use it decide what to keep."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tosa_fold.errors import FoldError
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Argument, Block, Op, Region, Value
from tosa_fold.ir.types import Shape, ShapeType, TensorType, Type
from tosa_fold.ops import tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.slots import Invalid, common, compatible, is_possible, merged
from tosa_fold.ops.symbols import Symbols
from tosa_fold.ops.verifier import located, objection

if TYPE_CHECKING:
    from tosa_fold.evaluate.evaluator import Evaluator

_DEEPEST_LOOP = 6  # each loop may go through its body several times, so the work multiplies with depth


def adapts(op: Op) -> bool:
    """Whether an op means the same when the type of an operand says more."""
    if op.kind in (tosa.custom, tosa.variable_write) or not isinstance(op.kind, OpDef):
        return False
    return op.kind is tensor.cast or op.kind.name.startswith(("tosa.", "quant."))


def yielded(region: Region) -> list[Value]:
    last = region[0].last
    assert last is not None
    return last.operands


class Propagation:
    """Gives values more exact types, and remembers the `original` ones.

    With an evaluator it also works out shape ops. Their `stand_ins` are constants outside the program.
    """

    def __init__(self, evaluator: Evaluator | None = None) -> None:
        self.original: dict[Value, Type] = {}
        self.stand_ins: dict[Value, Value] = {}
        self._evaluator = evaluator
        self._loops = 0

    def through(self, region: Region) -> None:
        for block in region:
            for op in block:
                self.visit(op)

    def visit(self, op: Op) -> None:
        if op.kind is tosa.cond_if:
            self._branches(op)
        elif op.kind is tosa.while_loop:
            self._loop(op)
        elif op.results and not op.kind.holds:
            if isinstance(op.type, ShapeType):
                self._evaluate(op)
            elif any(each.type.static is None for each in op.results) and adapts(op):
                for result, shape in zip(op.results, self.infer(op)):
                    self.narrow(result, shape)

    def infer(self, op: Op) -> Sequence[Shape]:
        assert isinstance(op.kind, OpDef)
        try:
            return op.kind.examine(self._operands(op), op.props, op.results)[0]
        except Invalid:
            return ()

    def narrow(self, value: Value, shape: Shape) -> None:
        type = value.type
        if isinstance(type, TensorType) and is_possible(shape) and compatible(type.shape, shape):
            value.type = type.with_shape(merged(type.shape, shape))
            if value.type is not type:
                self.original.setdefault(value, type)

    def swap(self) -> None:
        """Back to the original types, or forward again."""
        for value, type in self.original.items():
            self.original[value], value.type = value.type, type

    def contradiction(self, scope: Op, strict: bool = True) -> FoldError | None:
        """The first op that the new types make invalid or, if `strict`, against the specification."""
        faults: list[tuple[Op, str, bool]] = []
        for op in scope.nested():
            changed = any(each in self.original or each in self.stand_ins for each in (*op.operands, *op.results))
            if (changed or op.regions) and isinstance(op.kind, OpDef) and adapts(op):
                try:
                    if op.regions and op.kind.in_context:
                        op.kind.in_context(op, Symbols(op, closed=False))
                    doubt = op.kind.examine(self._operands(op), op.props, op.results)[1]
                except Invalid as error:
                    faults.append((op, error.message, True))
                    break
                if doubt and strict:
                    faults.append((op, doubt, False))
        self.swap()
        found = next((located(op, message) for op, message, sure in faults if sure or not objection(op)), None)
        self.swap()
        return found

    def cast_back(self, accepts: Callable[[Op], bool]) -> None:
        """Users that cannot take a value's new type get the original one, through a `tensor.cast`."""
        blocks: dict[Value, Block] = {}
        for value, type in self.original.items():
            uses = [(user, index) for user, index in value.uses if not accepts(user)]
            if not uses:
                continue
            origin = value if isinstance(value, Argument) else value.op
            assert origin is not None
            cast = Op(tensor.cast, [value], [type], position=origin.position, location=origin.location)
            block = value.op.block if value.op else _block_of(value, uses[0][0], blocks)
            assert block is not None
            block.insert(cast, value.op.next if value.op else block.first)
            for user, index in uses:
                user.set_operand(index, cast.result)

    def _operands(self, op: Op) -> list[Value]:
        return [self.stand_ins.get(each, each) for each in op.operands] if self.stand_ins else op.operands

    def _evaluate(self, op: Op) -> None:
        if self._evaluator is None:
            return
        operands, found = self._operands(op), None
        self.stand_ins.pop(op.result, None)
        if op.kind is tosa.dim:
            shape = operands[0].type.shape or ()
            size = shape[op["axis"]] if 0 <= op["axis"] < len(shape) else None
            found = None if size is None else [Elements.of([size], op.type)]
        elif adapts(op) and all(each.constant for each in operands):
            trial = Op(op.kind, operands, [op.type], op.props, position=op.position)
            found = self._evaluator.fold(trial)
            trial.erase()
        if found:
            self.stand_ins[op.result] = Op(tosa.const_shape, (), [op.type], {"values": found[0]}).result

    def _enter(self, region: Region, shapes: Sequence[Shape]) -> list[Shape]:
        """Go through a region whose arguments have these shapes. Gives the shapes that it yields."""
        for argument, shape in zip(region[0].arguments, shapes):
            self.narrow(argument, shape)
        self.through(region)
        return [each.type.shape for each in yielded(region)]

    def _branches(self, op: Op) -> None:
        inputs = [each.type.shape for each in op.operands[1:]]
        for result, shape in zip(op.results, map(common, *[self._enter(region, inputs) for region in op.regions])):
            self.narrow(result, shape)

    def _loop(self, op: Op) -> None:
        """Assume that the first iteration's shapes last, and give up whatever the body does not keep."""
        condition, body = op.regions
        self._loops += 1
        shapes = [each.type.shape if self._loops <= _DEEPEST_LOOP else None for each in op.operands]
        outside = self.original
        while True:
            self.original = {}
            lasting = list(map(common, shapes, self._enter(body, shapes)))
            if lasting == shapes:
                break
            shapes = lasting
            self.swap()
        for value, type in self.original.items():
            outside.setdefault(value, type)
        self.original = outside
        self._enter(condition, shapes)
        self._loops -= 1
        for result, shape in zip(op.results, shapes):
            self.narrow(result, shape)


def _block_of(argument: Value, user: Op | None, known: dict[Value, Block]) -> Block:
    """An argument does not know its block, but the ops around any of its users do."""
    while argument not in known:
        assert user is not None and user.parent is not None
        user = user.parent
        known.update({each: block for block in user.blocks() for each in block.arguments})
    return known[argument]
