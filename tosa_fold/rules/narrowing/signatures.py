"""Narrow types in the signatures of functions. Casts keep the bodies and the callers as they were."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import FunctionType
from tosa_fold.ir.walk import ops_of, scopes
from tosa_fold.ops import builtin, func
from tosa_fold.ops.symbols import count_references
from tosa_fold.rules.narrowing.retyping import Retyping, is_tensor_of


def own_functions(root: Op) -> dict[Op, list[Op]]:
    """The functions with a body that nothing names but calls, each with its calls. Only these may change."""
    named = count_references(root)
    found: dict[Op, list[Op]] = {}
    for module in [scope for scope in scopes(root) if scope.kind is builtin.module]:
        functions = [op for op in ops_of(module) if op.kind is func.func and op.blocks()]
        calls: dict[str, list[Op]] = {function.sym_name: [] for function in functions}
        for op in [op for function in functions for op in ops_of(function) if op.kind is func.call]:
            calls.get(op.callee, []).append(op)
        own = [function for function in functions if named[function.sym_name] == len(calls[function.sym_name])]
        found.update({function: calls[function.sym_name] for function in own})
    return found


def narrow_arguments(function: Op, calls: Sequence[Op], retyping: Retyping) -> None:
    arguments = function.regions[0][0].arguments
    for index, argument in enumerate(arguments):
        if is_tensor_of(argument, retyping.wide):
            retyping.retype(argument, function, list(argument.uses))
            for call in calls:
                _cast_operand(call, index, retyping)
    inputs = tuple([argument.type for argument in arguments])
    _declare(function, FunctionType(inputs, function.function_type.results), retyping)


def narrow_results(function: Op, calls: Sequence[Op], retyping: Retyping, fits: Callable[[Value], bool]) -> None:
    """Narrows each result of which every returned value `fits`."""
    returns, results = func.returns(function), list(function.function_type.results)
    for index, values in enumerate(zip(*[end.operands for end in returns])):
        if all(is_tensor_of(value, retyping.wide) and fits(value) for value in values):
            results[index] = results[index].with_element(retyping.narrow)
            for end in returns:
                _cast_operand(end, index, retyping)
            for call in calls:
                retyping.retype(call.results[index], call, list(call.results[index].uses))
    _declare(function, FunctionType(function.function_type.inputs, tuple(results)), retyping)


def _cast_operand(op: Op, index: int, retyping: Retyping) -> None:
    value = op.operands[index]
    retyping.rewriter.set_operand(op, index, retyping.cast(value, value.type.with_element(retyping.narrow), op))


def _declare(function: Op, signature: FunctionType, retyping: Retyping) -> None:
    if signature is not function.function_type:
        retyping.rewriter.set_attributes(function, function_type=signature)
