"""The custom forms of `builtin`, `func`, `arith`, `quant`, `tensor` and `ml_program`."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir import strings
from tosa_fold.ir.attributes import Attribute, StringAttr, SymbolAttr, TypeAttr, type_of
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import FunctionType, Type
from tosa_fold.ops.symbols import VISIBILITIES
from tosa_fold.syntax.other_forms import SCALAR_OPS, scalar_form, tensor_signature
from tosa_fold.syntax.printing.forms import CustomForm, OpPrinter, attributes_except, types
from tosa_fold.versions import Version

_OWNERS = {"builtin": "builtin.module", "func": "func.func"}


def _name(op: Op) -> str:
    """An op's name, which loses its dialect directly inside an op of the same dialect."""
    dialect, _, name = op.kind.name.partition(".")
    return name if op.parent is None or op.parent.kind.name == _OWNERS[dialect] else op.kind.name


def _has_types(op: Op, inputs: Iterable[Type], results: Iterable[Type]) -> bool:
    """Whether the op has the types that its custom form implies."""
    return types(op.operands) == tuple(inputs) and types(op.results) == tuple(results)


def _symbol(op: Op) -> str:
    return f" @{strings.key(op.sym_name)}" if "sym_name" in op.props else ""


def _properties(printer: OpPrinter, op: Op, *names: str) -> tuple[str, tuple[str, ...]]:
    """The `<...>` in which LLVM 24 lists these properties, in this order, and the names that it thereby shows."""
    entries = [(name, op.props[name]) for name in names if name in op.props]
    if not entries or printer.output.version_of(op) < Version.LLVM24:
        return "", ()
    return f" <{printer.entries(entries)}>", names


def _module(printer: OpPrinter, op: Op) -> str | None:
    properties, shown = _properties(printer, op, "sym_visibility", "dlti")
    attributes = printer.attr_dict(op, "sym_name", *shown, before=" attributes ")
    body = printer.region(op.regions[0])
    return f"{_name(op)}{_symbol(op)}{properties}{attributes} {body}"


def _function(printer: OpPrinter, op: Op) -> str | None:
    type, [body] = op.function_type, op.regions

    def attributes_of(name: str, count: int) -> Iterable[str]:
        if name not in op.props:
            return [""] * count
        return (printer.dictionary(entries.value) for entries in op.props[name].value)

    input_attributes = attributes_of("arg_attrs", len(type.inputs))
    if body:
        inputs = [printer.argument(argument, text) for argument, text in zip(body[0].arguments, input_attributes)]
    else:
        inputs = [printer.type(input) + text for input, text in zip(type.inputs, input_attributes)]
    result_attributes = list(attributes_of("res_attrs", len(type.results)))
    results = ", ".join([printer.type(result) + text for result, text in zip(type.results, result_attributes)])
    if len(type.results) > 1 or any(result_attributes) or (results and isinstance(type.results[0], FunctionType)):
        results = f"({results})"
    visibility = f" {op.sym_visibility}" if "sym_visibility" in op.props else ""
    shown = "sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"
    head = f"func.func{visibility}{_symbol(op)}({', '.join(inputs)}){results and f' -> {results}'}"
    head += printer.attr_dict(op, *shown, before=" attributes ")
    return f"{head} {printer.region(body, arguments=False)}" if body else head


def _return(printer: OpPrinter, op: Op) -> str | None:
    operands = f" {printer.values(op.operands)} : {printer.types_of(op.operands)}" if op.operands else ""
    return f"{_name(op)}{printer.attr_dict(op)}{operands}"


def _call(printer: OpPrinter, op: Op) -> str | None:
    properties, shown = _properties(printer, op, "arg_attrs", "res_attrs", "no_inline")
    head = f"{_name(op)} {printer.attribute(op.props['callee'])}({printer.values(op.operands)})"
    return f"{head}{properties}{printer.attr_dict(op, 'callee', *shown)} : {printer.signature_of(op)}"


def _unrealized_cast(printer: OpPrinter, op: Op) -> str | None:
    inputs = f" {printer.values(op.operands)} : {printer.types_of(op.operands)}" if op.operands else ""
    text = f"{_name(op)}{inputs} to {printer.types_of(op.results)}{printer.attr_dict(op)}"
    return text if op.results else None


def _call_indirect(printer: OpPrinter, op: Op) -> str | None:
    type = op.operands[0].type if op.operands else None
    if not isinstance(type, FunctionType) or not _has_types(op, [type, *type.inputs], type.results):
        return None
    head = f"{_name(op)} {printer.name(op.operands[0])}({printer.values(op.operands[1:])})"
    return f"{head}{printer.attr_dict(op)} : {printer.type(type)}"


def _function_constant(printer: OpPrinter, op: Op) -> str | None:
    value, kinds = op.props.get("value"), [type(result.type) for result in op.results]
    if not isinstance(value, SymbolAttr) or value.path[1:] or op.operands or kinds != [FunctionType]:
        return None
    attributes = printer.attr_dict(op, "value")
    return f"{_name(op)}{attributes} {printer.attribute(value)} : {printer.types_of(op.results)}"


def _constant(printer: OpPrinter, op: Op) -> str | None:
    value = op.props.get("value")
    type = type_of(value)
    if not value or not type or not _has_types(op, [], [type]):
        return None
    return f"arith.constant{printer.attr_dict(op, 'value')} {printer.attribute(value)}"


def _scalar_op(printer: OpPrinter, op: Op) -> str | None:
    syntax = scalar_form(op.kind.name)
    written = syntax.written([*types(op.operands)], [*types(op.results)])
    attributes = attributes_except(op)
    present = [(word, attributes.pop(word.attribute)) for word in syntax.keywords if word.attribute in attributes]
    words = [keyword.text(value) for keyword, value in present if value is not keyword.default]
    predicate = syntax.predicate.text(attributes.pop("predicate", Attribute())) if syntax.predicate else ""
    if written is None or predicate is None or None in words or not attributes.keys().isdisjoint(op.props):
        return None
    head = " ".join(filter(None, [op.kind.name, predicate and f"{predicate},", printer.values(op.operands), *words]))
    shown, cast_to = written
    cast = f" to {printer.type(cast_to)}" if cast_to else ""
    return f"{head}{printer.dictionary(attributes)} : {printer.types(shown)}{cast}"


def _tensor_op(printer: OpPrinter, op: Op) -> str | None:
    name, attributes, operands = op.kind.name, printer.attr_dict(op), printer.values(op.operands)
    first, _, indices = operands.partition(", ")
    text, shown = {
        "tensor.empty": (f"({operands}){attributes}", op.results),
        "tensor.from_elements": (f" {operands}{attributes}", op.results),
        "tensor.dim": (f"{attributes} {operands}", op.operands),
        "tensor.extract": (f" {first}[{indices}]{attributes}", op.operands),
    }[name]
    fits = _has_types(op, *tensor_signature(name, shown[0].type, len(op.operands)))
    return f"{name}{text} : {printer.type(shown[0].type)}" if fits else None


def _global(printer: OpPrinter, op: Op) -> str | None:
    type, name, value = op.props.get("type"), op.props.get("sym_name"), op.props.get("value")
    visibility = op.props.get("sym_visibility", StringAttr("public")).value
    if not isinstance(type, TypeAttr) or not isinstance(name, StringAttr) or visibility not in VISIBILITIES:
        return None
    head = f"ml_program.global {visibility}{' mutable' if 'is_mutable' in op.props else ''}{_symbol(op)}"
    initial = f"({printer.attribute(value)})" if value else ""
    shown = "sym_name", "sym_visibility", "is_mutable", "type", "value"
    return f"{head}{initial} : {printer.type(type.value)}{printer.attr_dict(op, *shown)}"


def _global_access(printer: OpPrinter, op: Op) -> str | None:
    symbol, values = op.props.get("global"), op.operands + op.results
    if not isinstance(symbol, SymbolAttr) or len(values) != 1 or op.kind.name.endswith("store") != bool(op.operands):
        return None
    stored = f" = {printer.values(op.operands)}" if op.operands else ""
    rest = printer.attr_dict(op, "global")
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
    **dict.fromkeys(SCALAR_OPS, _scalar_op),
    **{f"tensor.{name}": _tensor_op for name in ("empty", "from_elements", "dim", "extract")},
    **{f"ml_program.global_{name}": _global_access for name in ("load", "load_const", "store")},
}
