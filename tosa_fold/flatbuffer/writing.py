"""From a module to a flatbuffer."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

from tosa_fold.errors import FoldError
from tosa_fold.flatbuffer import schema
from tosa_fold.flatbuffer.attributes import write_attributes
from tosa_fold.flatbuffer.encoding import LARGEST, Encoder
from tosa_fold.flatbuffer.fit import TARGET_HELPS, needs_of_model, only_function, refusal, type_fields
from tosa_fold.flatbuffer.packing import packed
from tosa_fold.flatbuffer.schema import OP_NUMBERS
from tosa_fold.flatbuffer.tensors import shown
from tosa_fold.ir.attributes import Attribute, StringAttr
from tosa_fold.ir.data import Bytes, Data
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Block, Kind, Op, Value
from tosa_fold.ir.locations import NameLocation
from tosa_fold.ir.types import BlockScaledType, ShapeType, Type
from tosa_fold.ir.walk import captures
from tosa_fold.ops import tosa


def write(module: Op, as_is: bool = False) -> list[bytes | Data]:
    """The pieces of a file, for a verified module in the newest form, which is not changed.

    Vela refuses a region that yields one of its inputs, so that is copied, unless the module is to be written `as_is`.
    Raises a `FoldError` at whatever the format cannot hold.
    """

    def encoded(weights_start: int | None) -> tuple[bytes, list[bytes | Data], int]:
        encoder = Encoder(weights_start)
        return *encoder.finish(_GraphWriter(module, encoder, as_is).graph()), encoder.weights_size

    tables, weights, weights_size = encoded(None)
    if len(tables) + weights_size > LARGEST:
        tables, weights, _ = encoded(len(encoded(0)[0]))  # the size of the tables does not depend on the start
    return [tables, *weights]


class _GraphWriter:
    """What all blocks share: the regions, the variables, and the names, of which no two are equal."""

    def __init__(self, module: Op, encoder: Encoder, as_is: bool) -> None:
        self._module, self._function, self.encoder, self.as_is = module, only_function(module), encoder, as_is
        self._regions: list[int] = []
        self._taken = {schema.MAIN}
        self._numbers = count()
        self._splat_bytes = 0
        self.variables: dict[str, tuple[str, int]] = {}  # the name and the table of each one's tensor

    def graph(self) -> int:
        encoder, function = self.encoder, self._function
        inputs, outputs = self._signature()
        for op in self._module.regions[0][0]:
            if op.kind is tosa.variable:
                name = self.unique(f"Variable_{len(self.variables)}")
                fields = {"variable": True, "variable_name": encoder.string(op.sym_name)}
                table = self.tensor(name, tosa.variable_type(op), op.position, op.props.get("initial_value"), **fields)
                self.variables[op.sym_name] = name, table
        main = _BlockWriter(self, function.regions[0][0]).main(inputs, outputs)
        version, release, features = needs_of_model(self._module)
        writer = encoder.table(schema.RELEASE, year=release[0], month=release[1], micro=0, modifier=encoder.string(""))
        major, minor, patch, is_final = version
        return encoder.table(
            schema.GRAPH,
            version=encoder.table(schema.VERSION, major=major, minor=minor, patch=patch, draft=not is_final),
            regions=encoder.vector([main, *self._regions]),
            release=writer,
            compatibility=encoder.table(schema.COMPATIBILITY, oldest_reader=writer, features=features),
        )

    def _signature(self) -> tuple[list[str], list[str]]:
        """The names of the inputs and of the outputs. One that has none is named after its place."""
        type = self._function.function_type
        inputs, outputs = self._given("arg_attrs", len(type.inputs)), self._given("res_attrs", len(type.results))
        self._taken.update(name for name in inputs + outputs if name is not None)
        return (
            [self.unique(f"TosaInput_{at}") if name is None else name for at, name in enumerate(inputs)],
            [self.unique(f"TosaOutput_{at}") if name is None else name for at, name in enumerate(outputs)],
        )

    def _given(self, key: str, count: int) -> list[str | None]:
        listed = self._function.props.get(key)
        names = [entry.value.get(schema.NAME_ATTRIBUTE) for entry in listed.value] if listed else [None] * count
        if not all(isinstance(name, StringAttr | None) for name in names):
            raise FoldError(f"'{schema.NAME_ATTRIBUTE}' has to be a string", self._function.position)
        return [name and name.value for name in names]

    def unique(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def new_name(self) -> str:
        return self.unique(f"layer_{next(self._numbers)}")

    def region(self, block: Block, captured: Sequence[Value], passed_on: Sequence[Value]) -> str:
        name = self.unique(f"region_{next(self._numbers)}")
        self._regions.append(_BlockWriter(self, block).inner(name, captured, passed_on))
        return name

    def tensor(self, name: str, type: Type, position: int, values: Attribute | None = None, **fields: int) -> int:
        fields |= type_fields(type, position) | ({} if values is None else self._data(values, type, position))
        shape = self.encoder.ints([-1 if size is None else size for size in type.shape or ()])
        return self.encoder.table(schema.TENSOR, name=self.encoder.string(name), shape=shape, **fields)

    def _data(self, values: Attribute, type: Type, position: int) -> dict[str, int]:
        if not isinstance(values, Elements) or values.data is None:
            hint = "print the model again without the --mlir-elide-... flags"
            raise refusal("a constant whose data is elided, or in a form that is not known", position, hint)
        if (values.count, values.format) != (type.count, type.format):
            raise refusal("a variable whose initial value has another type", position)
        data = packed(values.data, values.count, values.format)
        self._splat_bytes += data.size if values.data.size == values.format.size else 0
        if self._splat_bytes > LARGEST:
            hint = "it has no splats, and holds each of their elements; text and --emit-bytecode have them"
            raise refusal("splats of over 2 GiB in all", position, hint)
        element = values.type.element
        scales = element.scales if isinstance(element, BlockScaledType) else None
        return self.encoder.weight(data) | (self.encoder.weight(Bytes(bytes(scales)), "scale_") if scales else {})


class _BlockWriter:
    def __init__(self, graph: _GraphWriter, block: Block) -> None:
        assert block.last
        self._graph, self._encoder, self._block, self._end = graph, graph.encoder, block, block.last
        self._names: dict[Value, str] = {}
        self._operators: list[int] = []
        self._tensors: list[int] = []
        self._shapes: list[int] = []

    def main(self, inputs: list[str], outputs: list[str]) -> int:
        """A tensor has one name, so a result that has another already is copied."""
        arguments, named, copies = self._block.arguments, dict[str, Value](), []
        for name, value in zip(inputs + outputs, [*arguments, *self._end.operands]):
            if name not in named:
                named[name] = value
                if self._names.setdefault(value, name) != name:
                    copies.append((value, name))
            elif _original(named[name]) is not _original(value):
                position = self._block.parent.position if self._block.parent else 0
                raise refusal(f"two tensors that are both called {shown(name)}", position, "rename one of them")
        self._tensors += [table for _, table in self._graph.variables.values()]
        self._body(arguments)
        for value, name in copies:
            self._copy(value, name)
        return self._finish(schema.MAIN, inputs, outputs)

    def inner(self, name: str, captured: Sequence[Value], passed_on: Sequence[Value]) -> int:
        inputs = self._body([*self._block.arguments, *captured])
        copied = {*captured, *([] if self._graph.as_is else self._block.arguments)}
        outputs = [
            self._copy(value, self._graph.new_name()) if value in copied else self._name(value)
            for value in (*self._end.operands, *passed_on)
        ]
        return self._finish(name, inputs, outputs)

    def _copy(self, value: Value, name: str) -> str:
        if isinstance(value.type, ShapeType):
            raise refusal("one shape under two names", self._end.position)
        self._declare(Value(value.type), name, self._end.position)
        self._add(tosa.identity, self._encoder.table(schema.NO_FIELDS), [self._names[value]], [name])
        return name

    def _body(self, arguments: Sequence[Value]) -> list[str]:
        inputs = [self._define(value, getattr(value, "position", self._end.position)) for value in arguments]
        for op in self._block:
            if op is not self._end:
                self._op(op)
        return inputs

    def _finish(self, name: str, inputs: list[str], outputs: list[str]) -> int:
        encoder = self._encoder
        block = encoder.table(
            schema.BLOCK,
            name=encoder.string(name),
            operators=encoder.vector(self._operators),
            tensors=encoder.vector([*dict.fromkeys(self._tensors)]),
            inputs=encoder.strings(inputs),
            outputs=encoder.strings(outputs),
            shapes=encoder.vector(self._shapes),
        )
        return encoder.table(schema.REGION, name=encoder.string(name), blocks=encoder.vector([block]))

    def _name(self, value: Value) -> str:
        if value not in self._names:  # a constant from outside, which has to be one in here too
            assert value.op
            self._op(value.op)
        return self._names[value]

    def _define(self, value: Value, position: int, values: Attribute | None = None) -> str:
        if value not in self._names:
            self._names[value] = self._graph.new_name()
        self._declare(value, self._names[value], position, values)
        return self._names[value]

    def _declare(self, value: Value, name: str, position: int, values: Attribute | None = None) -> None:
        if isinstance(value.type, ShapeType):
            encoder, sizes = self._encoder, value.ints or ()
            data = encoder.byte_vector(b"".join([size.to_bytes(8, "little", signed=True) for size in sizes]))
            table = encoder.table(schema.SHAPE, name=encoder.string(name), rank=value.type.length, data=data)
            self._shapes.append(table)
        else:
            self._tensors.append(self._graph.tensor(name, value.type, position, values))

    def _op(self, op: Op) -> None:
        kind = op.kind
        if kind not in OP_NUMBERS or kind is tosa.variable:
            raise refusal(shown(kind.name), op.position, TARGET_HELPS)
        # A region sees only its own inputs. So what it reads from outside becomes one, and a loop carries that along.
        outer = captures(op.blocks()) if op.regions else []
        captured = [value for value in outer if not (value.op and value.op.kind.is_constant)]
        if any(isinstance(value.type, ShapeType) for value in captured):
            raise refusal("a region that reads a shape from outside", op.position, "--target=tosa-1.1 copies it in")
        carried = captured if kind is tosa.while_loop else []
        regions = [self._graph.region(block, captured, carried if at else ()) for at, block in enumerate(op.blocks())]
        inputs = [self._name(value) for value in (*op.operands, *captured)]
        results = [*op.results, *[Value(value.type) for value in carried]]
        outputs = [self._define(value, op.position, op.props.get(kind.value_attr)) for value in results]
        if kind in (tosa.variable_read, tosa.variable_write):
            name, table = self._graph.variables[op.name]
            (outputs if inputs else inputs).append(name)
            self._tensors.append(table)
        text = op.location.name if isinstance(op.location, NameLocation) else ""
        self._add(kind, write_attributes(op, regions, self._encoder), inputs, outputs, text)

    def _add(self, kind: Kind, attributes: int, inputs: list[str], outputs: list[str], location: str = "") -> None:
        encoder = self._encoder
        is_access = kind in (tosa.variable_read, tosa.variable_write)  # Arm's tools know those only as identities
        operator = encoder.table(
            schema.OPERATOR,
            op=OP_NUMBERS[tosa.identity if is_access else kind],
            attribute=attributes,
            inputs=encoder.strings(inputs),
            outputs=encoder.strings(outputs),
            location=encoder.table(schema.LOCATION, text=encoder.string(location)),
            attribute_type=OP_NUMBERS[kind],
        )
        self._operators.append(operator)


def _original(value: Value) -> Value:
    while copy := value.made_by(tosa.identity):
        value = copy.operands[0]
    return value
