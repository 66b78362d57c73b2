"""Trying passes on copies of a module, for Vela to rate."""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from tosa_fold.errors import FoldError, InternalError
from tosa_fold.ethos_u.vela import Vela, Verdict
from tosa_fold.evaluate.budget import Budget
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.files.output import Printed
from tosa_fold.files.store import Store
from tosa_fold.flatbuffer.writing import write
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import TensorType
from tosa_fold.ops import func
from tosa_fold.pipeline import FullJob
from tosa_fold.rewrite.context import Context

Change = Sequence[FullJob]  # passes, in order

_FEWEST, _MOST = 48, 160
_WORK = 1 << 30  # of all trials together, where each counts the bytes of the model and `_OP` for each op
_OP = 3 << 10


class Trials:
    """Tries changes on copies of a module. `left` is how many more may be asked for; a large model gets fewer."""

    def __init__(
        self, module: Op, context: Context, vela: Vela, store: Store, progress: Callable[[float], object]
    ) -> None:
        self._context, self._vela, self._store, self._progress = context, vela, store, progress
        size = sum(op.result.constant.size if op.results and op.result.constant else _OP for op in module.walk())
        self.left = self._allowed = max(_FEWEST, min(_WORK // (size + 1), _MOST))
        self._inputs = _inputs_read(module)

    @property
    def width(self) -> int:
        """How many steps a round may rate, so that there are trials left to combine them."""
        return max(self.left * 2 // 3, 8)

    def rate(self, module: Op, changes: Iterable[Change]) -> list[Verdict]:
        return self._vela.rate(self._model(module, change) for change in changes)

    def rate_as_is(self, module: Op) -> Verdict:
        return self._vela.rate([_flatbuffer(module)])[0]

    def changed(self, module: Op, change: Change) -> Op:
        copy = module.clone({})
        make(change, copy, self.context(copy))
        return copy

    def context(self, copy: Op) -> Context:
        """One like the job's, in which nothing is counted."""
        like = self._context.budget
        budget = Budget(copy, like.max_growth, like.frugal, like.has_splats)
        return Context(Evaluator(budget, self._store, keeps_resources=True), self._context.may_build, Counter())

    def _model(self, module: Op, change: Change) -> bytes | FoldError:
        self.left -= 1
        self._progress(1 - max(self.left, 0) / self._allowed)
        gc.collect(0)  # the last copy is full of cycles, and the command has turned the collector off
        try:
            copy = self.changed(module, change)
        except InternalError:
            raise
        except FoldError as error:
            return error.with_traceback(None)
        if _inputs_read(copy) < self._inputs:  # Vela would drop it, and runtimes bind inputs by position
            return FoldError("an input would be unused")
        return _flatbuffer(copy)


def make(change: Change, module: Op, context: Context) -> None:
    for step in change:
        for op in module.walk():  # this puts the uses of each value in the order that they have in a copy
            op.set_operands(op.operands)
        step.run(module, context)
        context.target = None
        if len(context.journal) >= context.journal.fuel:  # the places of the next step would be others
            raise FoldError("the rules have run out of fuel")


def _flatbuffer(module: Op) -> bytes | FoldError:
    for op in module.walk():  # Vela would take -1 for a size
        if any(isinstance(x.type, TensorType) and x.type.static is None for x in (*op.operands, *op.results)):
            return FoldError("Vela needs static shapes; give the sizes of the inputs with --input-shape", op.position)
    try:
        return Printed(write(module), as_hex=False).content(1)
    except FoldError as error:
        return error


def _inputs_read(module: Op) -> int:
    """How many arguments of the public functions lead to a result or an effect."""
    ops, live = module.walk(), set[Value]()
    for op in reversed(ops):
        if op.kind.terminator or not op.kind.pure or not live.isdisjoint(op.results):
            live.update(op.operands)
    return sum(value in live for op in ops if func.is_entry(op) for value in op.regions[0][0].arguments)
