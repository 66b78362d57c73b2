"""Runs ops and whole functions on the kernels: for control flow on constants, and to check a model."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tosa_fold import kernels
from tosa_fold.errors import Declined, FoldError
from tosa_fold.evaluate.arith import arith_result
from tosa_fold.evaluate.budget import check_cost, too_much_work
from tosa_fold.evaluate.tensors import attributes_of, kernel_of, shape_of, to_elements, to_result, to_tensor
from tosa_fold.ir.attributes import BoolAttr, NumberAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Region, Value
from tosa_fold.ir.types import ShapeType
from tosa_fold.kernels import Result, Tensor
from tosa_fold.numerics.arrays import bits_dtype
from tosa_fold.ops import arith, func, quant, tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.dims import compatible
from tosa_fold.ops.symbols import Symbols
from tosa_fold.ops.verifier import spec_violation

_MAX_ITERATIONS = 10_000  # of all the loops in one folded op; calls count too
_STEPS_PER_OP = 1 << 14  # what running any op is worth
_STEPS_PER_ITERATION = 1 << 12
_RESHAPES = ("tensor.reshape", "tensor.expand_shape", "tensor.collapse_shape")  # which `ops/` does not declare
_MAX_DEPTH = 100  # of calls and regions


class _Plan(NamedTuple):
    """What a kernel is called with beside its operands, and what that costs."""

    results: list[Result]
    attributes: Mapping[str, Any]
    steps: int
    memory: int


class Interpreter:
    """Computes values op by op. It raises `Declined` for an op that it cannot run, and `failed` is then that op.

    When `checking`, it gives the natural answer where the specification leaves one open.
    """

    def __init__(self, max_work: float = math.inf, checking: bool = False) -> None:
        self.failed: Op | None = None
        self._max_work, self._checking = max_work, checking
        self._values: dict[Value, Tensor] = {}
        self.variables: dict[str, Tensor] = {}  # those that were written
        self.ops_run = self.steps = self._iterations = self._depth = 0
        self._plans: dict[Op, _Plan] = {}  # of ops with static types, which a loop may run thousands of times

    def call(self, function: Op, arguments: Sequence[Tensor]) -> list[Tensor]:
        outer, self._values = self._values, {}
        results = self._run_region(function.regions[0], arguments)
        self._values = outer
        return results

    def run(self, op: Op, operands: Sequence[Tensor]) -> list[Tensor]:
        kind = op.kind
        if kind is tosa.cond_if:
            return self._run_region(op.regions[0 if _is_true(operands[0]) else 1], operands[1:])
        if kind is tosa.while_loop:
            return self._loop(op, list(operands))
        if kind is tosa.dim:
            return [to_tensor(Elements.of([tosa.dim_size(op, operands[0].bits.shape) or 0], op.type))]
        if kind is tensor.cast or kind is quant.scast:
            if not compatible(operands[0].bits.shape, op.type.shape):
                raise Declined(f"its operand turns out not to be a {op.type}")
            return [operands[0]._replace(format=to_result(op.type, ()).format)]
        if kind.name == "util.optimization_barrier" and not kind.is_verbatim:  # which --target=iree may write
            return list(operands)
        if kind.name in _RESHAPES:
            if not op.result.uses:  # then a custom form does not even tell its type
                return list(operands[:1])
            shape = operands[-1].bits.reshape(-1).tolist() if kind.name == _RESHAPES[0] else shape_of(op.type)
            if math.prod(shape) != operands[0].bits.size:
                raise Declined(f"its operand turns out not to fit the shape {shape}")
            return [operands[0]._replace(bits=operands[0].bits.reshape(shape))]
        if kind is func.call:
            self._count_iteration()
            return self.call(find_symbol(op, op.callee), operands)
        if kind is tosa.variable_write:
            self.variables[op.name] = operands[0]
            return []
        if kind is tosa.variable_read:
            return [self.variable(op, op.name)]
        if kind in (tensor.dim, tensor.extract, tensor.from_elements) or kind.dialect == "arith":
            return [_run_size_op(op, operands)]
        if (plan := self._plans.get(op)) is None:
            plan = _plan(op, operands)
            if _is_static(op):
                self._plans[op] = plan
        check_cost(0 if self._checking else self.steps + plan.steps, plan.memory)
        self._spend(plan.steps)
        return kernels.run(kind.name, operands, plan.results, plan.attributes, lenient=self._checking)

    def variable(self, user: Op, name: str) -> Tensor:
        return self.variables.get(name) or _initial_value(find_symbol(user, name))

    def _loop(self, op: Op, carried: list[Tensor]) -> list[Tensor]:
        shapes = [value.bits.shape for value in carried]
        while _is_true(self._run_region(op.regions[0], carried)[0]):
            self._count_iteration()
            carried = self._run_region(op.regions[1], carried)
            if [value.bits.shape for value in carried] != shapes:
                raise Declined("a value changes its shape from one iteration to the next, which TOSA forbids")
        return carried

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._max_work:
            raise too_much_work()

    def _count_iteration(self) -> None:
        self._iterations += 1
        self._spend(_STEPS_PER_ITERATION)
        if self._iterations > _MAX_ITERATIONS:
            raise Declined(f"it does not end within {_MAX_ITERATIONS:,} iterations or calls")

    def _run_region(self, region: Region, arguments: Sequence[Tensor]) -> list[Tensor]:
        if len(region) != 1 or self._depth > _MAX_DEPTH:
            raise Declined("it nests too deeply" if len(region) == 1 else "it has no body of a single block")
        (block,), values = region, self._values
        values.update(zip(block.arguments, arguments))
        reads: Counter[Value] = Counter()
        self._depth += 1
        for op in block:
            if op.kind.is_constant:
                continue  # read at each use, so that weights do not pile up
            try:
                operands = [self._value(operand) for operand in op.operands]
                if op.kind.terminator:
                    break
                self._spend(_STEPS_PER_OP)
                values.update(zip(op.results, self.run(op, operands)))
            except (Declined, MemoryError) as failure:
                self.failed = self.failed or op
                raise failure if isinstance(failure, Declined) else Declined("there is not enough memory") from None
            self.ops_run += 1
            reads.update(op.operands)
            for value in op.operands:
                if value.op and value.op.block is block and reads[value] == len(value.uses):
                    values.pop(value, None)
        self._depth -= 1
        return operands

    def _value(self, value: Value) -> Tensor:
        if value.constant:
            return to_tensor(value.constant)
        if value.op and value.op.kind is arith.constant:
            return _run_size_op(value.op, [])
        if value not in self._values:
            raise Declined("it uses a value that is not a constant tensor")
        return self._values[value]


def _is_true(condition: Tensor) -> bool:
    if condition.bits.size != 1:
        raise Declined("its condition is not a single boolean")
    return bool(condition.bits.item() & 1)


def find_symbol(user: Op, name: str) -> Op:
    if found := Symbols().find_anywhere(user, name, func.func if user.kind is func.call else tosa.variable):
        return found
    raise Declined(f"@{name} is not defined")


def _initial_value(variable: Op) -> Tensor:
    if not isinstance(variable.initial_value, Elements):
        raise Declined("it reads a variable that has no value yet")
    return to_tensor(variable.initial_value)


def _plan(op: Op, operands: Sequence[Tensor]) -> _Plan:
    kernel = kernel_of(op)
    results = [to_result(value.type, shape) for value, shape in zip(op.results, _result_shapes(op, operands))]
    attributes, shapes = attributes_of(op), [operand.bits.shape for operand in operands]
    return _Plan(results, attributes, *kernel.cost(shapes, [result.shape for result in results], attributes))


def _is_static(op: Op) -> bool:
    return all(value.type.static is not None for value in (*op.operands, *op.results))


def _result_shapes(op: Op, operands: Sequence[Tensor]) -> list[tuple[int, ...]]:
    """The shapes of an op's results. Where types leave sizes open, those of the operands at run time decide."""
    assert isinstance(op.kind, OpDef)
    if _is_static(op):
        if reason := spec_violation(op):
            raise Declined(reason)
        return [shape_of(result.type) for result in op.results]
    try:
        shapes, reason = op.kind.verify_and_infer(list(map(_stand_in, op.operands, operands)), op.props, op.results)
    except FoldError as error:
        raise Declined(error.message) from None
    if reason:
        raise Declined(reason)
    return [shape_of(result.type.with_shape(shape)) for result, shape in zip(op.results, shapes)]


def _stand_in(value: Value, known: Tensor) -> Value:
    type = value.type if isinstance(value.type, ShapeType) else value.type.with_shape(known.bits.shape)
    if known.bits.size != 1 and not isinstance(type, ShapeType):
        return Value(type)
    return Op(tosa.const, (), [type], {"values": to_elements(known, type)}).result


def _run_size_op(op: Op, operands: Sequence[Tensor]) -> Tensor:
    """Runs a tensor or arith op that computes with sizes. A scalar is a tensor of rank 0 here."""
    format, arrays = to_result(op.type, ()).format, [operand.bits for operand in operands]
    if bits_dtype(format).kind != "u":
        raise Declined(f"it has no defined meaning for {format}")
    held = op.props.get("value")
    bits: object
    try:
        if op.kind is arith.constant and isinstance(held, NumberAttr | BoolAttr):
            bits = held.pattern if isinstance(held, NumberAttr) else held.value
        elif op.kind is tensor.dim:
            bits = arrays[0].shape[arrays[1].item()]
        elif op.kind is tensor.extract:
            bits = arrays[0].flat[tensor.extracted_place(arrays[0].shape, [index.item() for index in arrays[1:]])]
        elif op.kind is tensor.from_elements:
            bits = np.reshape(arrays, shape_of(op.type))
        elif arrays:
            bits = np.frompyfunc(lambda *patterns: arith_result(op, *map(int, patterns)), len(arrays), 1)(*arrays)
        else:
            raise Declined("it uses a value that is not a constant tensor")
    except (IndexError, OverflowError):
        raise Declined("an index is out of range") from None
    return Tensor(np.array(bits, bits_dtype(format)), format)
