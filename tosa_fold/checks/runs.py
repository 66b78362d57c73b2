"""Running a function, and holding another one to what it gave."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from tosa_fold.checks.tolerance import Agreement, Mismatch, Tally, Tolerance
from tosa_fold.errors import Declined
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.evaluate.tensors import to_result
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Type
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import decode, encode
from tosa_fold.ops import func


def entry_points(module: Op) -> list[Op]:
    return [op for op in module.walk() if func.is_entry(op) and op.sym_visibility == "public"]


def argument_types(function: Op) -> list[Type]:
    return [argument.type for argument in function.blocks()[0].arguments]


class Run:
    """One call of a function: its `results`, or else the op that `failed`, the `reason`, and how far it got."""

    def __init__(self, function: Op, arguments: Sequence[Tensor], interpreter: Interpreter | None = None) -> None:
        self.function, self.arguments = function, arguments
        self.interpreter = interpreter = interpreter or Interpreter(checking=True)
        self.results: list[Tensor] | None = None
        try:
            self.results = interpreter.call(function, list(map(_converted, arguments, argument_types(function))))
        except Declined as declined:
            self.failed, self.reason = interpreter.failed or function, declined.reason
        self.progress = interpreter.ops_run

    @cached_property
    def only_nan(self) -> frozenset[int]:
        """The numbers of the results that hold nothing but NaN."""
        return frozenset(index for index, result in enumerate(self.results or ()) if _is_all_nan(result))

    def name_of(self, index: int) -> str:
        return f"result {index} of @{self.function.sym_name}"

    def final_state(self, variable: str) -> Tensor | None:
        try:
            return self.interpreter.variable(self.function, variable)
        except Declined:
            return None

    def compare_with_answers(self, answers: Sequence[Tensor]) -> None:
        for index, (answer, result) in enumerate(zip(answers, self.results or ())):
            Tolerance(Agreement.FRAMEWORK).compare(self.name_of(index), answer, result, "the expected result")


def _is_all_nan(tensor: Tensor) -> bool:
    distinct = tensor.bits[tuple(slice(None if stride else 1) for stride in tensor.bits.strides) or ...]
    values = decode(distinct, tensor.format)
    return bool(values.size and (values != values).all())


def _converted(argument: Tensor, type: Type) -> Tensor:
    """The same numbers, for a signature whose element types the user had changed."""
    format = to_result(type, ()).format
    if format is argument.format:
        return argument
    return Tensor(encode(decode(argument.bits, argument.format), format), format)


class Trial(NamedTuple):
    """What the entry point number `entry` of a rewritten module has to give: what the export did, and any `answers`."""

    entry: int
    export: Run
    tolerance: Tolerance
    answers: Sequence[Tensor] = ()

    def run(self, module: Op, interpreter: Interpreter | None = None) -> Run:
        return Run(entry_points(module)[self.entry], self.export.arguments, interpreter)

    def judge(self, module: Op) -> Tally:
        """Raises `Mismatch` unless the module does it."""
        export, ours, tally = self.export, self.run(module), Tally()
        if ours.results is None:
            raise Mismatch(f"its '{ours.failed.kind.name}' cannot be run: {ours.reason}")
        for index, (old, new) in enumerate(zip(export.results or (), ours.results, strict=True)):
            tally = tally.plus(self.tolerance.compare(export.name_of(index), old, new, "the export"))
        for name in {**export.interpreter.variables, **ours.interpreter.variables}:
            was, now = export.final_state(name), ours.final_state(name)
            if was is None or now is None:
                raise Mismatch(f"the variable @{name} has a final value on one side only")
            tally = tally.plus(self.tolerance.compare(f"the variable @{name}", was, now, "the export"))
        ours.compare_with_answers(self.answers)
        return tally
