"""Functions, calls and returns."""

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import ArrayAttr
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Shape
from tosa_fold.ops.attribute_kinds import Dictionaries, Flag, FlatSymbol, OfFunction, String
from tosa_fold.ops.builtin import check_parent
from tosa_fold.ops.constraints import Values
from tosa_fold.ops.definition import op
from tosa_fold.ops.slots import Invalid, check
from tosa_fold.ops.symbols import Symbols, check_visibility


def _verify_function(op: Op, _: Symbols) -> None:
    (region,) = op.regions
    check_parent(op)
    if not region:
        check(op.sym_visibility != "public", "symbol declaration cannot have public visibility")
        return
    inputs, arguments = op.function_type.inputs, region[0].arguments
    check(len(arguments) == len(inputs), f"entry block must have {len(inputs)} arguments to match function signature")
    for number, (argument, expected) in enumerate(zip(arguments, inputs)):
        if argument.type is not expected:
            raise Invalid(
                f"type of entry block argument #{number}('{argument.type}') must match the type of the "
                f"corresponding argument in function signature('{expected}')"
            )


def _check_dictionaries(attributes: ArrayAttr | None, role: str, count: int) -> None:
    if attributes is not None:
        check(
            len(attributes.value) == count,
            f"expects {role} attribute array to have the same number of elements as the number of function {role}s, "
            f"got {len(attributes.value)}, but expected {count}",
        )
        check(
            all("." in name for entry in attributes.value for name in entry.value),
            f"{role}s may only have dialect attributes",
        )


@op("func.func", pure=False, isolated=True, regions=("body",), in_context=_verify_function)
def func(
    *, sym_name: String, function_type: OfFunction, sym_visibility: String = "public",
    arg_attrs: Dictionaries = None, res_attrs: Dictionaries = None, no_inline: Flag = False,
) -> None:  # fmt: skip
    check_visibility(sym_visibility)
    _check_dictionaries(arg_attrs, "argument", len(function_type.inputs))
    _check_dictionaries(res_attrs, "result", len(function_type.results))


def is_entry(op: Op) -> bool:
    """Whether an op is a function with a body that code outside its module can call."""
    return op.kind is func and op.sym_visibility != "private" and bool(op.regions[0])


def _verify_call(op: Op, symbols: Symbols) -> None:
    callee = symbols.find(op, op.callee, func)
    if callee is None:
        raise Invalid(f"'{op.callee}' does not reference a valid function")
    signature = callee.function_type
    check(len(op.operands) == len(signature.inputs), "incorrect number of operands for callee")
    for number, (operand, expected) in enumerate(zip(op.operands, signature.inputs)):
        if operand.type is not expected:
            raise Invalid(
                f"operand type mismatch: expected operand type '{expected}', but provided '{operand.type}' "
                f"for operand number {number}"
            )
    check(len(op.results) == len(signature.results), "incorrect number of results for callee")
    for number, (result, expected) in enumerate(zip(op.results, signature.results)):
        check(result.type is expected, f"result type mismatch at index {number}")


@op("func.call", pure=False, in_context=_verify_call)
def call(
    operands: Values, *,
    callee: FlatSymbol, arg_attrs: Dictionaries = None, res_attrs: Dictionaries = None, no_inline: Flag = False,
    results: Values,
) -> Shape:  # fmt: skip
    return None


def _verify_return(op: Op, _: Symbols) -> None:
    parent = op.parent
    if parent is None or parent.kind is not func:
        raise Invalid("expects parent op 'func.func'")
    name, results = parent.sym_name, parent.function_type.results
    count = len(op.operands)
    check(count == len(results), f"has {count} operands, but enclosing function (@{name}) returns {len(results)}")
    for number, (operand, expected) in enumerate(zip(op.operands, results)):
        if operand.type is not expected:
            raise FoldError(
                f"type of return operand {number} ('{operand.type}') doesn't match function result type "
                f"('{expected}') in function @{name}",
                op.position,
            )


@op("func.return", terminator=True, in_context=_verify_return)
def return_(operands: Values) -> None:
    pass


def returns(function: Op) -> list[Op]:
    return [block.last for block in function.blocks() if block.last and block.last.kind is return_]
