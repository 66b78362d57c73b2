"""Which op Vela refuses. It names only a kind of op, so it is given ever shorter beginnings of the model."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

from tosa_fold.errors import FoldError, Note
from tosa_fold.ethos_u.vela import HUNG, Refusal, Verdict, with_reason
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I32, FunctionType, IntegerType, is_float
from tosa_fold.ir.walk import is_dead, post_order, scopes
from tosa_fold.ops import func


def located(refusal: Refusal, module: Op, accelerator: str, rate: Callable[[Op], Verdict]) -> FoldError:
    """The error for a refusal of `module`, at the first op that draws it, or else at the function."""
    reason, ends = refusal.message, _ends(module)

    def draws_it(index: int) -> bool:
        verdict = rate(_beginning(module, index + 1))
        return isinstance(verdict, Refusal) and verdict.message.splitlines()[:2] == reason.splitlines()[:2]

    index = len(ends) if reason == HUNG else bisect_left(range(len(ends)), True, key=draws_it)
    if index == len(ends):
        error = FoldError(f"Vela does not compile the model for {accelerator}", _main(module).position)
        return with_reason(error, reason)
    fused = post_order(ends[index], _computed_operands, set(ends[:index]))
    ops = [value.op for value in fused if value.op]
    op = next((op for op in ops if op.kind.name[5:].replace("_", "") in reason.lower()), ops[-1])
    error = with_reason(FoldError(f"Vela refuses '{op.kind.name}' for {accelerator}", op.position), reason)
    if any(is_float(value.type) for value in (*op.operands, *op.results)):
        error.notes.append(Note("it works on floats, so the model has to be quantized first"))
    return error


def _computed_operands(value: Value) -> list[Value]:
    return [operand for operand in value.op.operands if not operand.constant] if value.op else []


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
