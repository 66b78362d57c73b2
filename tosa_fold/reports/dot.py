"""A module as a Graphviz graph: a node for each op, the type on each edge, and no weights."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tosa_fold.errors import printable
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Region, Value
from tosa_fold.ir.types import TensorType, Type
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.symbols import symbol_name

_LONGEST = 48  # characters in a line of a label
_SHOWN = 8  # elements of a constant


def op_graph(module: Op) -> str:
    nodes: dict[Op | Value, str] = {}
    lines = ["digraph G {", '  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Helvetica];']
    lines += ["  edge [fontname=Helvetica, fontsize=10];", "  fontname=Helvetica;"]
    lines += [f"  {line}" for line in _nodes_inside(module.regions[0], nodes)]
    for op in module.walk():
        for value in [operand for operand in op.operands if not _is_small(operand.op)]:
            lines.append(f"  {nodes[value.op or value]} -> {nodes[op]} [label={_label(_shape(value.type))}];")
    return "\n".join([*lines, "}", ""])


def _nodes_inside(region: Region, nodes: dict[Op | Value, str]) -> Iterator[str]:
    def node(key: Op | Value, label: str, colour: str) -> str:
        nodes[key] = f"v{len(nodes)}"
        return f"{nodes[key]} [label={label}, fillcolor={colour}];"

    for block in region:
        for index, argument in enumerate(block.arguments):
            yield node(argument, _label(f"arg{index}"), "palegreen")
        for op in block:
            if _is_small(op):
                continue
            inside = []
            if op.operands or op.results or not op.blocks():
                inside.append(
                    node(op, _label(op.kind.name, *_details(op)), "gray92" if op.kind.is_constant else "lightblue")
                )
            if op.blocks():
                name = nodes.setdefault(op, f"v{len(nodes)}")
                titles = op.kind.regions if isinstance(op.kind, OpDef) else range(len(op.regions))
                for index, (title, inner) in enumerate(zip(titles, op.regions)):
                    lines = _nodes_inside(inner, nodes)
                    inside += _cluster(f"{name}_{index}", str(title), lines) if len(op.regions) > 1 else lines
                symbol = f" @{symbol_name(op)}" if "sym_name" in op.props else ""
                inside = _cluster(name, op.kind.name + symbol, inside)
            yield from inside


def _cluster(name: str, title: str, lines: Iterable[str]) -> list[str]:
    return [f"subgraph cluster_{name} {{", f"  label={_label(title)};", *[f"  {line}" for line in lines], "}"]


def _is_small(op: Op | None) -> bool:
    """Whether it is a constant to write into its users. As nodes, zero points and shapes would hide the graph."""
    held = getattr(op, op.kind.value_attr) if op and op.kind.is_constant else None
    return isinstance(held, Elements) and not held.blob and 0 < held.count <= _SHOWN


def _details(op: Op) -> Iterator[str]:
    for index, operand in enumerate(op.operands):
        if operand.op and _is_small(operand.op):
            yield f"#{index} = {''.join(_details(operand.op))} : {_shape(operand.type)}"
    for name, attribute in op.props.items():
        value = attribute.value
        if isinstance(value, Elements):
            if value.splat_bytes or (not value.blob and value.count <= _SHOWN):
                yield _brief(value.scalar if value.splat_bytes else value.values)
        elif value != op.kind.defaults.get(name) and isinstance(value, str | int | float | tuple | Type):
            yield f"{name}: {_brief(value)}"


def _brief(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        return f"[{', '.join([_brief(getattr(item, 'value', item)) for item in value[:_LONGEST]])}]"
    return f"{value:g}" if isinstance(value, float) else "..." if isinstance(value, dict | Elements) else str(value)


def _shape(type: Type) -> str:
    return f"{type.sizes_text}{type.element}" if isinstance(type, TensorType) else str(type)


def _label(*lines: str) -> str:
    """The lines as a label, quoted so that Graphviz takes nothing in it for an escape or an entity."""
    shown = [printable(line if len(line) <= _LONGEST else line[: _LONGEST - 3] + "...") for line in lines]
    escaped = [line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in shown]
    return '"' + "\\n".join(escaped) + '"'
