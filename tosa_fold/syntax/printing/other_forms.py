"""The custom forms of `builtin`, `func`, `arith`, `quant`, `tensor` and `ml_program`."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir.attributes import Attribute, BoolAttr, StringAttr, SymbolAttr, TypeAttr
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import I1, INDEX, FunctionType, TensorType, Type
from tosa_fold.syntax import strings
from tosa_fold.syntax.foreign import SCALAR_FORMS
from tosa_fold.syntax.printing.forms import CustomForm, OpPrinter, others
from tosa_fold.versions import Version

_VISIBILITIES = ("public", "private", "nested")


def _short(op: Op, inside: str) -> str:
    """Directly inside an op of its own dialect, an op's name loses the dialect."""
    parent = op.parent
    return op.kind.name.partition(".")[2] if parent is None or parent.kind.name == inside else op.kind.name


def _symbol(op: Op) -> str:
    return f" @{strings.key(op['sym_name'])}" if "sym_name" in op.props else ""


def _properties(printer: OpPrinter, op: Op, *names: str) -> tuple[str, tuple[str, ...]]:
    """LLVM 24 takes these out of the dictionary, and lists them in this order."""
    entries = [(name, op.props[name]) for name in names if name in op.props]
    if not entries or printer.spelling.version_of(op) is not Version.LLVM24:
        return "", ()
    return f" <{printer.entries(entries)}>", names


def _module(printer: OpPrinter, op: Op) -> str | None:
    properties, shown = _properties(printer, op, "sym_visibility")
    attributes = printer.dictionary(others(op, "sym_name", *shown), " attributes ")
    body = printer.region(op.regions[0])
    return f"{_short(op, 'builtin.module')}{_symbol(op)}{properties}{attributes} {body}"


def _function(printer: OpPrinter, op: Op) -> str | None:
    type, [body] = op["function_type"], op.regions

    def attributes_of(name: str, count: int) -> Iterable[str]:
        return (printer.dictionary(each.value) for each in op[name]) if name in op.props else [""] * count

    each_input = attributes_of("arg_attrs", len(type.inputs))
    if body:
        inputs = [printer.argument(argument, text) for argument, text in zip(body[0].arguments, each_input)]
    else:
        inputs = [printer.type(each) + text for each, text in zip(type.inputs, each_input)]
    each_result = list(attributes_of("res_attrs", len(type.results)))
    results = ", ".join([printer.type(each) + text for each, text in zip(type.results, each_result)])
    if len(type.results) > 1 or any(each_result) or (results and isinstance(type.results[0], FunctionType)):
        results = f"({results})"
    visibility = f" {op['sym_visibility']}" if "sym_visibility" in op.props else ""
    rest = others(op, "sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs")
    head = f"func.func{visibility}{_symbol(op)}({', '.join(inputs)}){results and f' -> {results}'}"
    head += printer.dictionary(rest, " attributes ")
    return f"{head} {printer.region(body, arguments=False)}" if body else head


def _return(printer: OpPrinter, op: Op) -> str | None:
    operands = f" {printer.values(op.operands)} : {printer.types_of(op.operands)}" if op.operands else ""
    return f"{_short(op, 'func.func')}{printer.dictionary(others(op))}{operands}"


def _call(printer: OpPrinter, op: Op) -> str | None:
    properties, shown = _properties(printer, op, "arg_attrs", "res_attrs", "no_inline")
    head = f"{_short(op, 'func.func')} {printer.attribute(op.props['callee'])}({printer.values(op.operands)})"
    return f"{head}{properties}{printer.dictionary(others(op, 'callee', *shown))} : {printer.signature_of(op)}"


def _unrealized_cast(printer: OpPrinter, op: Op) -> str | None:
    inputs = f" {printer.values(op.operands)} : {printer.types_of(op.operands)}" if op.operands else ""
    text = f"{_short(op, 'builtin.module')}{inputs} to {printer.types_of(op.results)}{printer.dictionary(others(op))}"
    return text if op.results else None


def _has_types(op: Op, inputs: list[Type], results: list[Type]) -> bool:
    """Whether the op has the types that its custom form implies."""
    return [each.type for each in op.operands] == inputs and [each.type for each in op.results] == results


def _call_indirect(printer: OpPrinter, op: Op) -> str | None:
    type = op.operands[0].type if op.operands else None
    if not isinstance(type, FunctionType) or not _has_types(op, [type, *type.inputs], [*type.results]):
        return None
    head = f"{_short(op, 'func.func')} {printer.name(op.operands[0])}({printer.values(op.operands[1:])})"
    return f"{head}{printer.dictionary(others(op))} : {printer.type(type)}"


def _function_constant(printer: OpPrinter, op: Op) -> str | None:
    value, types = op.props.get("value"), [each.type for each in op.results]
    if not isinstance(value, SymbolAttr) or value.path[1:] or op.operands or [*map(type, types)] != [FunctionType]:
        return None
    attributes = printer.dictionary(others(op, "value"))
    return f"{_short(op, 'func.func')}{attributes} {printer.attribute(value)} : {printer.types(types)}"


def _constant(printer: OpPrinter, op: Op) -> str | None:
    value = op.props.get("value")
    type = I1 if isinstance(value, BoolAttr) else getattr(value, "type", None)
    if not value or not type or not _has_types(op, [], [type]):
        return None
    return f"arith.constant{printer.dictionary(others(op, 'value'))} {printer.attribute(value)}"


def _scalar_op(printer: OpPrinter, op: Op) -> str | None:
    syntax = SCALAR_FORMS[op.kind.name]
    written = syntax.written([each.type for each in op.operands], [each.type for each in op.results])
    attributes = others(op)
    present = [(each, attributes.pop(each.attribute)) for each in syntax.keywords if each.attribute in attributes]
    words = [keyword.text(value) for keyword, value in present if value is not keyword.default]
    predicate = syntax.predicate.text(attributes.pop("predicate", Attribute())) if syntax.predicate else ""
    if written is None or predicate is None or None in words:
        return None
    head = " ".join(filter(None, [op.kind.name, predicate and f"{predicate},", printer.values(op.operands), *words]))
    types, target = written
    cast = f" to {printer.type(target)}" if target else ""
    return f"{head}{printer.dictionary(attributes)} : {printer.types(types)}{cast}"


def _tensor_op(printer: OpPrinter, op: Op) -> str | None:
    name, operands, attributes = op.kind.name, op.operands, printer.dictionary(others(op))
    makes = name in ("tensor.empty", "tensor.from_elements")
    type = next((each.type for each in (op.results if makes else operands)), None)
    if not isinstance(type, TensorType):
        return None
    types: tuple[list[Type], list[Type]]
    if name == "tensor.empty":
        text, types = f"({printer.values(operands)}){attributes}", ([INDEX] * len(operands), [type])
    elif name == "tensor.from_elements":
        text, types = f" {printer.values(operands)}{attributes}", ([type.element] * len(operands), [type])
    elif name == "tensor.dim":
        text, types = f"{attributes} {printer.values(operands)}", ([type, INDEX], [INDEX])
    else:
        text = f" {printer.name(operands[0])}[{printer.values(operands[1:])}]{attributes}"
        types = [type, *[INDEX] * (len(operands) - 1)], [type.element]
    return f"{name}{text} : {printer.type(type)}" if _has_types(op, *types) else None


def _global(printer: OpPrinter, op: Op) -> str | None:
    type, value, visibility = op.props.get("type"), op.props.get("value"), op["sym_visibility"] or "public"
    if (
        not isinstance(type, TypeAttr)
        or not isinstance(op.props.get("sym_name"), StringAttr)
        or visibility not in _VISIBILITIES
    ):
        return None
    head = f"ml_program.global {visibility}{' mutable' if 'is_mutable' in op.props else ''}{_symbol(op)}"
    initial = f"({printer.attribute(value)})" if value else ""
    rest = others(op, "sym_name", "sym_visibility", "is_mutable", "type", "value")
    return f"{head}{initial} : {printer.type(type.value)}{printer.dictionary(rest)}"


def _global_access(printer: OpPrinter, op: Op) -> str | None:
    symbol, values = op.props.get("global"), op.operands + op.results
    if not isinstance(symbol, SymbolAttr) or len(values) != 1 or op.kind.name.endswith("store") != bool(op.operands):
        return None
    stored = f" = {printer.values(op.operands)}" if op.operands else ""
    rest = printer.dictionary(others(op, "global"))
    return f"{op.kind.name} {printer.attribute(symbol)}{stored} : {printer.types_of(values)}{rest}"


FORMS: dict[str, CustomForm] = {
    "builtin.module": _module,
    "builtin.unrealized_conversion_cast": _unrealized_cast,
    "func.func": _function,
    "func.return": _return,
    "func.call": _call,
    "func.call_indirect": _call_indirect,
    "func.constant": _function_constant,
    "arith.constant": _constant,
    "ml_program.global": _global,
    **dict.fromkeys(SCALAR_FORMS, _scalar_op),
    **{f"tensor.{name}": _tensor_op for name in ("empty", "from_elements", "dim", "extract")},
    **{f"ml_program.global_{name}": _global_access for name in ("load", "load_const", "store")},
}
