"""The custom forms of TOSA's ops, in each version."""

from __future__ import annotations

from tosa_fold.ir import strings
from tosa_fold.ir.attributes import Attribute, DenseArrayAttr, EnumAttr, StringAttr, SymbolAttr, sorted_entries
from tosa_fold.ir.graph import Argument, Op, Value
from tosa_fold.ir.types import I1, tensor
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.syntax.printing.forms import CustomForm, OpPrinter, attributes_except, types
from tosa_fold.versions import FORMER_NAMES, Version

_ENUM_IN_FULL = ("tosa.reshape_block_scaled", "tosa.row_gather_block_scaled")
_SPACE_IF_ABSENT = ("local_bound", "input_unsigned")


def _ordinary(printer: OpPrinter, op: Op) -> str | None:
    tail = printer.remembered(op, _tail)
    return tail and f"{op.kind.name} {', '.join(map(printer.name, op.operands))}{tail}"


def _tail(printer: OpPrinter, op: Op) -> str | None:
    version = printer.output.version_of(op)
    if version >= Version.LLVM24:
        attributes = _clauses(printer, op)
    else:
        attributes = None if op.kind.name == "tosa.const" else _dictionary(printer, op, version)
    return None if attributes is None else f"{attributes} : {printer.signature_of(op)}"


def _is_default_nan_mode(name: str, value: Attribute) -> bool:
    return name == "nan_mode" and value.value == "PROPAGATE"


def _tells_version(printer: OpPrinter, op: Op, version: Version) -> bool:
    """Whether to print a default `nan_mode`. Without it the text may pass for LLVM 19's, whose argmax ignores NaN."""
    is_rewritten = printer.options.fixpoint or printer.output.round_trip.translates
    is_old_argmax = version is Version.LLVM20 and op.kind is tosa.argmax
    return is_rewritten and is_old_argmax and isinstance(op.input.type.format, FloatFormat)


def _dictionary(printer: OpPrinter, op: Op, version: Version) -> str | None:
    hidden = [
        name
        for name, value in op.props.items()
        if (_is_default_nan_mode(name, value) and not _tells_version(printer, op, version))
        or (name == "local_bound" and value.value is False)
    ]
    entries = attributes_except(op, *hidden)
    declared = op.kind.attributes
    is_plain = version < Version.LLVM22 and not printer.options.fixpoint  # the output alone may look like LLVM 22's
    if is_plain or op.kind.name in _ENUM_IN_FULL or not any(kind.enum for kind in declared.values()):
        return printer.dictionary(entries)
    # An op with a bare enum has its own parser for the dictionary, which wants a bare name and a value in each entry.
    if not all(map(strings.is_bare, entries)):
        return None
    words = [
        f"{name} = {value.value if isinstance(value, EnumAttr) and name in declared else printer.attribute(value)}"
        for name, value in sorted_entries(entries)
    ]
    return f" {{{', '.join(words)}}}" if words else ""


def _clauses(printer: OpPrinter, op: Op) -> str | None:
    """The attributes as LLVM 24 writes them: `axis(0) nan_mode<IGNORE>`."""
    declared = op.kind.attributes
    if not op.props.keys() <= declared.keys():
        return None
    text = ""
    for name in declared:
        value = op.props.get(name)
        if value is None:
            text += " " if name in _SPACE_IF_ABSENT else ""
        elif isinstance(value, EnumAttr):
            text += "" if _is_default_nan_mode(name, value) else f" {name}<{value.value}>"
        elif isinstance(value, DenseArrayAttr):
            text += f" {name}({list(value.value)})"
        elif name == "axis":
            text += f" axis({value.value})"
        else:
            text += f" {name}({printer.attribute(value)})"
    if text.isspace() and printer.options.fixpoint and not printer.any_op(_has_clause):
        text = ""  # a second run could not tell the version, and would drop the space
    return text + printer.dictionary(op.attrs)


def _has_clause(op: Op) -> bool:
    return op.kind.dialect == "tosa" and not all(_is_default_nan_mode(*entry) for entry in op.props.items())


def _yield(printer: OpPrinter, op: Op) -> str | None:
    if not op.operands:  # no version reads the custom form of this
        return None
    return f"tosa.yield {printer.values(op.operands)}{printer.attr_dict(op)} : {printer.types_of(op.operands)}"


def _assignments(printer: OpPrinter, arguments: list[Argument], inputs: list[Value]) -> str:
    pairs = [f"{printer.name(argument)} = {printer.name(input)}" for argument, input in zip(arguments, inputs)]
    return f" ({', '.join(pairs)})" if pairs else ""


def _cond_if(printer: OpPrinter, op: Op) -> str | None:
    condition, *inputs = op.operands
    results = types(op.results)
    arguments = [block.arguments for block in op.blocks()]
    head = f"tosa.cond_if {printer.name(condition)}"
    is_old = printer.output.version_of(op) < Version.LLVM22
    needs_new_form = inputs or any(arguments) or not results or condition.type is not tensor((), I1)
    if needs_new_form and (is_old or (printer.options.fixpoint and printer.output.may_lack_new_cond_if)):
        return None
    if is_old:
        head += f" -> ({printer.types(results)})"
    elif inputs:
        if len(arguments[0]) != len(inputs):
            return None
        signature = printer.signature(types(inputs), results)
        head += f"{_assignments(printer, arguments[0], inputs)} : {printer.type(condition.type)} {signature}"
    else:
        head += f" : {printer.type(condition.type)} -> {printer.results(results)}"
    then, otherwise = op.regions
    branches = printer.region(then) + (f" else {printer.region(otherwise)}" if otherwise else "")
    return f"{head} {branches}{printer.attr_dict(op)}"


def _while_loop(printer: OpPrinter, op: Op) -> str | None:
    condition, body = op.regions
    arguments = condition[0].arguments
    if types(arguments) != types(op.operands):
        return None
    regions = f"{printer.region(condition, arguments=False)} do {printer.region(body)}"
    attributes = printer.attr_dict(op, before=" attributes ")
    head = f"tosa.while_loop{_assignments(printer, arguments, op.operands)}"
    return f"{head} : {printer.signature_of(op)} {regions}{attributes}"


def _symbol(name: Attribute) -> str:
    assert isinstance(name, StringAttr | SymbolAttr)
    return f"@{strings.key(name.value)}"


def _variable(printer: OpPrinter, op: Op) -> str | None:
    props = op.props
    type = tosa.variable_type(op) if "var_shape" in props else props["type"].value
    initial = props.get("initial_value")
    if initial and getattr(initial, "type", None) is not type:
        return None
    visibility = f" {printer.attribute(props['sym_visibility'])}" if "sym_visibility" in props else ""
    attributes = printer.attr_dict(op, "name", "sym_name", "sym_visibility", "type", "var_shape", "initial_value")
    content = f"= {printer.attribute(initial)}" if initial else f": {printer.type(type)}"
    return f"tosa.variable{visibility} {_symbol(props.get('sym_name') or props['name'])}{attributes} {content}"


def _variable_access(printer: OpPrinter, op: Op) -> str | None:
    [value] = op.operands + op.results
    stored = f", {printer.name(value)}" if op.operands else ""
    attributes = printer.attr_dict(op, "name")
    return f"{op.kind.name} {_symbol(op.props['name'])}{attributes}{stored} : {printer.type(value.type)}"


FORMS: dict[str, CustomForm] = {
    **{name: _ordinary for name in (*DEFINITIONS, *FORMER_NAMES) if name.startswith("tosa.")},
    **{f"tosa.variable{mark}{access}": _variable_access for mark in "._" for access in ("read", "write")},
    "tosa.yield": _yield,
    "tosa.cond_if": _cond_if,
    "tosa.while_loop": _while_loop,
    "tosa.variable": _variable,
}
