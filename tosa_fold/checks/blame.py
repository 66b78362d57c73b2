"""After a failed check: the rule that first makes the output differ, found by bisection over the journal."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence

from tosa_fold.checks.runs import Trial
from tosa_fold.checks.tolerance import Mismatch
from tosa_fold.errors import FoldError
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.ir.graph import Op, Value
from tosa_fold.kernels import Tensor
from tosa_fold.ops import func
from tosa_fold.rewrite.context import Journal
from tosa_fold.rewrite.rule import LocalRule

Replay = Callable[[int], Op]  # the module after that many entries of the journal
_DIFFERS = "--check failed: our output differs"


def blame(trial: Trial, mismatch: Mismatch, journal: Journal, replay: Replay) -> FoldError:
    found: dict[int, Mismatch] = {}

    def differs(steps: int) -> bool:
        try:
            trial.judge(replay(steps))
        except Mismatch as failure:
            found[steps] = failure
        return steps in found

    steps, function = bisect_left(range(len(journal) + 1), True, key=differs), trial.export.function
    if not 0 < steps <= len(journal):
        return FoldError(f"{_DIFFERS}, by no rule but as it is written", function.position, [(str(mismatch), None)])
    rule, op = journal[steps - 1]
    if not isinstance(rule, LocalRule):
        op = _first_changed(trial, replay(steps - 1), replay(steps)) or function
    return FoldError(f"{_DIFFERS}, first after '{rule.name}' here", op.position, [(str(found[steps]), None)])


class _Tracer(Interpreter):
    """Keeps each value by its op's place in the input, which rewrites hand on, and by its shape."""

    def __init__(self) -> None:
        super().__init__(checking=True)
        self.trace: dict[tuple[int, tuple[int, ...]], tuple[Op, Tensor]] = {}

    def run(self, op: Op, operands: Sequence[Tensor]) -> list[Tensor]:
        results = super().run(op, operands)
        self.keep([*op.operands, *op.results], [*operands, *results])
        return results

    def keep(self, values: Sequence[Value], tensors: Sequence[Tensor]) -> None:
        for value, tensor in zip(values, tensors):
            if value.op:
                self.trace[value.op.position, tensor.bits.shape] = value.op, tensor


def _first_changed(trial: Trial, before: Op, after: Op) -> Op | None:
    """The first op whose value a sweep has changed."""
    old, new = _Tracer(), _Tracer()
    for module, tracer in (before, old), (after, new):
        run = trial.run(module, tracer)
        tracer.keep([value for end in func.returns(run.function) for value in end.operands], run.results or ())
    for key, (op, tensor) in new.trace.items():
        try:
            trial.tolerance.compare("", old.trace.get(key, (op, tensor))[1], tensor, "")
        except Mismatch:
            return op
    return new.failed
