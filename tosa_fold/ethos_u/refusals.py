"""Which op Vela refuses. It names only a kind of op, so it is given ever shorter beginnings of the model."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

from tosa_fold.errors import FoldError
from tosa_fold.ethos_u.vela import HUNG, Refusal, Verdict, with_reason
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I32, FunctionType, IntegerType
from tosa_fold.ir.walk import is_dead, post_order, scopes
from tosa_fold.ops import func


def located(refusal: Refusal, module: Op, accelerator: str, rate: Callable[[Op], Verdict]) -> FoldError:
    """The error for a refusal of `module`, at the first op that draws it, or else at the function."""

    def draws_it(count: int) -> bool:
        verdict = rate(_beginning(module, count))
        return isinstance(verdict, Refusal) and verdict.message == refusal.message

    ends = _ends(module)
    index = bisect_left(range(1, len(ends) + 1), True, key=draws_it) if refusal.message != HUNG else len(ends)
    if index == len(ends):
        return with_reason(FoldError, f"Vela does not compile the model for {accelerator}", refusal.message, 0)
    earlier = {None, *[value.op for value in ends[:index]]}
    steps = post_order(ends[index].op, lambda op: [value.op for value in op.operands] if op else [], earlier)
    named = [op for op in steps if op and op.kind.name[5:].replace("_", "") in refusal.message.lower()]
    op = [*named, ends[index].op][0]
    assert op is not None
    return with_reason(FoldError, f"Vela refuses '{op.kind.name}' for {accelerator}", refusal.message, op.position)


def _main(module: Op) -> Op:
    return next(scope for scope in scopes(module) if func.is_entry(scope))


def _ends(module: Op) -> list[Value]:
    """The values at which a model can be cut: not the wide ones, which Vela may take only between fused ops."""
    return [
        value
        for op in _main(module).regions[0][0]
        for value in op.results
        if not op.kind.is_constant and (not _is_wide(value) or any(user.kind.terminator for user in value.users))
    ]


def _is_wide(value: Value) -> bool:
    return isinstance(value.type.element, IntegerType) and value.type.element.bits >= I32.bits


def _beginning(module: Op, count: int) -> Op:
    """A copy of the model that gives the first `count` of its ends, and computes nothing else."""
    copy = module.clone({})
    function, results = _main(copy), _ends(copy)[:count]
    *body, end = function.regions[0][0]
    end.set_operands(results)
    for op in reversed(body):
        if is_dead(op):
            op.erase()
    signature = FunctionType(function.function_type.inputs, tuple(value.type for value in results))
    kept = {name: value for name, value in function.props.items() if name != "res_attrs"}
    function.props = {**kept, **func.func.props(function_type=signature)}
    return copy
