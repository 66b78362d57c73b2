"""From a flatbuffer to a module: the one that Arm's `tosa-translate` gives, with the names of inputs and outputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tosa_fold.bytecode.reading.source import BytecodeSource
from tosa_fold.errors import FoldError
from tosa_fold.flatbuffer import schema
from tosa_fold.flatbuffer.attributes import read_attributes
from tosa_fold.flatbuffer.decoding import File, Table
from tosa_fold.flatbuffer.tensors import Tensor, shown
from tosa_fold.ir.attributes import ArrayAttr, DictAttr, StringAttr
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Argument, Attributes, Block, Op, Value
from tosa_fold.ir.locations import UNKNOWN, NameLocation
from tosa_fold.ir.types import INDEX, BlockScaledType, FunctionType, Mxint8Type, ShapeType, tensor
from tosa_fold.ops import builtin, func, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.syntax.document import Document
from tosa_fold.versions import Version

_DEEPEST = 40  # regions in regions
_MOST_LISTED = 1 << 20
_COPIES = (tosa.identity, tosa.variable_read, tosa.variable_write)


def read(source: BytecodeSource) -> Document:
    """Raises a `FoldError` with a byte offset."""
    file = File(source.input)
    graph = Table(file, file.follow(0), schema.GRAPH)
    version = _version(graph)
    reader = _GraphReader(source, file, graph)
    function = reader.function()
    body, top = Block(), Block()
    for op in (*reader.variables.values(), function):
        body.insert(op)
    attrs = {"tosa.description": StringAttr("TOSA FBS Converted"), schema.VERSION_ATTRIBUTE: StringAttr(str(version))}
    top.insert(Op(builtin.module, attrs=attrs, regions=[[body]]))
    document = Document(source)
    document.set_top_level(top)
    document.listed.update(_as_numbers(document.module))
    document.evidence.since(Version.LLVM24)
    return document


def _as_numbers(module: Op) -> Iterator[Data]:
    """The data that Arm's tools print as numbers at any size, short of what would make the text huge."""
    for op in module.walk():
        values = op.props.get("values")
        if isinstance(values, Elements) and isinstance(values.type.element, BlockScaledType | Mxint8Type):
            yield from [values.data] if values.data and values.count <= _MOST_LISTED else []


def _version(graph: Table) -> schema.Version:
    table = graph.table("version", schema.VERSION)
    if table is None:
        raise FoldError("the flatbuffer is damaged: it has no version", graph.position)
    major, minor, patch = (table.number(name, -1) for name in ("major", "minor", "patch"))
    version = schema.Version(major, minor, patch, not table.number("draft", True))
    if major < 1 or min(minor, patch) < 0 or version > schema.TOSA_1_1_DRAFT:
        raise FoldError(f"this is TOSA {version}, but only 1.0 and the draft of 1.1 can be read", table.position)
    if needs := graph.table("compatibility", schema.COMPATIBILITY):
        reader = needs.table("oldest_reader", schema.RELEASE)
        if reader and (release := (reader.number("year"), reader.number("month"))) > schema.LAST_RELEASE:
            message = "this needs the format of tosa-tools {}.{}, but the newest that can be read is {}.{}"
            raise FoldError(message.format(*release, *schema.LAST_RELEASE), reader.position)
        if needs.number("features") & ~(1 | schema.BLOCK_SCALED_TYPES | schema.UNSIGNED_CASTS):
            raise FoldError(f"this is TOSA {version} with a feature that is too new to be read", needs.position)
    return version


class _GraphReader:
    """What all blocks share: the regions by name, and the variables."""

    def __init__(self, source: BytecodeSource, file: File, graph: Table) -> None:
        self.source, self.file, self._position = source, file, graph.position
        self.variables: dict[str, Op] = {}
        self._regions = {region.string("name"): region for region in graph.tables("regions", schema.REGION)}
        self._open: list[str] = []

    def function(self) -> Op:
        table, block = self.region(schema.MAIN, func.return_, self._position)
        assert block.last
        types = [tuple([value.type for value in values]) for values in (block.arguments, block.last.operands)]
        props = dict(func.func.props(sym_name=schema.MAIN, function_type=FunctionType(*types)))
        for key, field in ("arg_attrs", "inputs"), ("res_attrs", "outputs"):
            if names := table.strings(field):
                props[key] = ArrayAttr(tuple([DictAttr.of({schema.NAME_ATTRIBUTE: StringAttr(it)}) for it in names]))
        return Op(func.func, props=props, regions=[[block]], position=table.position)

    def region(self, name: str, terminator: OpDef, position: int) -> tuple[Table, Block]:
        if name not in self._regions:
            raise FoldError(f"the flatbuffer has no region {shown(name)}", position)
        if name in self._open:
            raise FoldError(f"region {shown(name)} contains itself", position)
        if len(self._open) > _DEEPEST:
            raise FoldError(f"regions are nested more than {_DEEPEST} deep", position)
        tables = self._regions[name].tables("blocks", schema.BLOCK)
        if (table := next(tables, None)) is None or next(tables, None):
            raise FoldError(f"region {shown(name)} has to have one block", self._regions[name].position)
        self._open.append(name)
        block = _BlockReader(self, table).read(terminator)
        self._open.pop()
        return table, block

    def declare(self, variable: Tensor) -> None:
        """Every block lists the variables that it uses, or all."""
        name, type = variable.variable, variable.type
        if name is None or name in self.variables:
            return
        if type.shape is None:
            raise FoldError(f"variable {shown(name)} has no rank", variable.position)
        sizes = Elements.of([-1 if size is None else size for size in type.shape], tensor([len(type.shape)], INDEX))
        initial = {"initial_value": variable.elements(self.file)} if variable.data.size else {}
        props = tosa.variable.props(sym_name=name, var_shape=sizes, type=type.element, **initial)
        self.variables[name] = Op(tosa.variable, props=props, position=variable.position)


class _BlockReader:
    def __init__(self, graph: _GraphReader, table: Table) -> None:
        self._graph, self._table, self._block = graph, table, Block()
        self._values: dict[str, Value] = {}
        self._tensors: dict[str, Tensor] = {}
        for field, layout in ("tensors", schema.TENSOR), ("shapes", schema.SHAPE):
            for entry in table.tables(field, layout):
                found = Tensor(entry, layout is schema.SHAPE)
                if self._tensors.setdefault(found.name, found) is not found:
                    raise FoldError(f"two tensors are called {shown(found.name)}", found.position)
                graph.declare(found)

    def read(self, terminator: OpDef) -> Block:
        position = self._table.position
        for name in self._table.strings("inputs"):
            found = self._tensor(name, position)
            self._block.arguments.append(argument := Argument(found.type, found.position))
            self._graph.source.locations[found.position] = NameLocation(name, UNKNOWN)
            self._define(found, argument, position)
        for operator in self._in_order():
            self._operator(*operator)
        self._add(terminator, [self._value(name, position) for name in self._table.strings("outputs")], {}, position)
        return self._block

    def _in_order(self) -> Iterator[tuple[Table, list[str], list[str]]]:
        """The operators with their inputs and outputs, as listed, except that each follows those that it reads."""
        listed = self._table.tables("operators", schema.OPERATOR)
        operators = [(table, table.strings("inputs"), table.strings("outputs")) for table in listed]
        makers = {
            name: index
            for index, (table, _, outputs) in enumerate(operators)
            for name in outputs
            if self._tensor(name, table.position).variable is None
        }
        # A search in depth, in which ~index stands for the return to an operator.
        pending, is_done = [*reversed(range(len(operators)))], dict[int, bool]()
        while pending:
            index = pending.pop()
            if index < 0:
                is_done[~index] = True
                yield operators[~index]
            elif index not in is_done:
                is_done[index] = False
                pending += [~index, *[makers[name] for name in reversed(operators[index][1]) if name in makers]]
            elif not is_done[index]:
                raise FoldError("this operator depends on its own result", operators[index][0].position)

    def _operator(self, table: Table, inputs: list[str], outputs: list[str]) -> None:
        position, number = table.position, table.number("op")
        if (kind := schema.OPS.get(number)) is None:
            raise FoldError(f"unknown operator {number}", position)
        if kind is tosa.variable:
            return
        location = table.table("location", schema.LOCATION)
        text = location.string("text") if location else ""
        self._graph.source.locations[position] = NameLocation(text or "".join(outputs[:1]), UNKNOWN)
        operands = [self._value(name, position) for name in inputs]
        made = [self._tensor(name, position) for name in outputs]
        is_access = any(self._tensors[name].variable is not None for name in (*inputs, *outputs))
        if is_access and kind in _COPIES and len(operands) == len(made) == 1:
            results = operands
        else:
            props, names = read_attributes(kind, table, operands[0].type.element if operands else None)
            if kind.is_constant and made:
                props = {"values": made[0].elements(self._graph.file)}
            regions = [[self._graph.region(name, tosa.yield_, position)[1]] for name in names]
            op = Op(kind, operands, [found.type for found in made], props, regions=regions, position=position)
            op.location = NameLocation(text, UNKNOWN) if text else None
            self._block.insert(op)
            results = op.results
        for found, result in zip(made, results):
            self._define(found, result, position)

    def _add(self, kind: OpDef, operands: Sequence[Value], props: Attributes, position: int, *made: Tensor) -> Op:
        self._block.insert(op := Op(kind, operands, [found.type for found in made], props, position=position))
        return op

    def _tensor(self, name: str, position: int) -> Tensor:
        if name not in self._tensors:
            raise FoldError(f"the block has no tensor {shown(name)}", position)
        return self._tensors[name]

    def _define(self, found: Tensor, value: Value, position: int) -> None:
        if found.variable is not None:
            self._add(tosa.variable_write, [value], tosa.variable_write.props(name=found.variable), position)
        elif self._values.setdefault(found.name, value) is not value:
            raise FoldError(f"tensor {shown(found.name)} is written twice", position)

    def _value(self, name: str, position: int) -> Value:
        if name not in self._values:
            found = self._tensor(name, position)
            if found.variable is not None:
                props = tosa.variable_read.props(name=found.variable)
                return self._add(tosa.variable_read, [], props, position, found).result
            if not found.data.size and found.type.count != 0:
                raise FoldError(f"tensor {shown(name)} is read, but nothing writes it", position)
            kind = tosa.const_shape if isinstance(found.type, ShapeType) else tosa.const
            props = {"values": found.elements(self._graph.file)}  # a constant needs no operator
            self._values[name] = self._add(kind, [], props, position, found).result
        return self._values[name]
