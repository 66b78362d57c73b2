"""An op's table of attributes, both ways. Its fields follow from the op's declaration, and then come its regions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from tosa_fold.errors import FoldError
from tosa_fold.flatbuffer.decoding import Table
from tosa_fold.flatbuffer.schema import BOOL, INT, OFFSET, TYPES, UINT, Layout
from tosa_fold.ir.attributes import Attribute, NumberAttr
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Type
from tosa_fold.ops import attribute_kinds as kinds
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef

if TYPE_CHECKING:  # reading does not load the library, which loads NumPy
    from tosa_fold.flatbuffer.encoding import Encoder

_BOUND_SIZE = 8  # Arm's tools pad a bound to this


class _Field(NamedTuple):
    """How one kind of attribute is held. `read` also gets the op's element type, and gives None for "unknown"."""

    holds: str
    read: Callable[[Table, str, Type | None], Any]
    write: Callable[[Encoder, Any], int]


def _numbered(cases: dict[int, Any]) -> _Field:
    numbers = {case: number for number, case in cases.items()}

    def read(table: Table, name: str, _: Type | None) -> Any:
        if (number := table.number(name)) and number not in cases:
            raise FoldError(f"unknown {name} {number}", table.position)
        return cases.get(number)

    return _Field(UINT, read, lambda _, case: numbers[case])


def _read_bound(table: Table, name: str, element: Type | None) -> NumberAttr | None:
    data = table.data(name)
    if element is None or element.format is None or data.size < element.format.size:
        return None
    return NumberAttr(int.from_bytes(data.read(0, element.format.size), "little") & element.format.mask, element)


def _write_bound(encoder: Encoder, bound: Attribute) -> int:
    pattern = bound.pattern if isinstance(bound, NumberAttr) else int(bound.value)
    return encoder.byte_vector(pattern.to_bytes(_BOUND_SIZE, "little"))


_INTS = _Field(OFFSET, lambda table, name, _: table.ints(name), lambda encoder, ints: encoder.ints(ints))
_BY_ALIAS = [
    (kinds.Bool, _Field(BOOL, lambda table, name, _: bool(table.number(name)), lambda _, value: value)),
    (kinds.Int32, _Field(INT, lambda table, name, _: table.number(name), lambda _, value: value)),
    (kinds.String, _Field(OFFSET, lambda table, name, _: table.string(name), lambda out, text: out.string(text))),
    (kinds.Bound, _Field(OFFSET, _read_bound, _write_bound)),
    (kinds.Accumulator, _numbered(TYPES)),
    (kinds.BlockSize, _numbered({1: "BLOCK_SIZE_1", 32: "BLOCK_SIZE_32"})),
    *[(alias, _INTS) for alias in (kinds.Int32s, kinds.Ints2, kinds.Ints3, kinds.Ints4, kinds.Ints6)],
]
_FIELDS = {get_args(alias)[1].accepts: field for alias, field in _BY_ALIAS}


@cache
def _fields(kind: OpDef) -> tuple[dict[str, _Field], Layout]:
    """Constants and variables have theirs in their tensors. An accumulator comes last, and enums count from 1."""
    declared = {} if kind.is_constant or kind in (tosa.variable_read, tosa.variable_write) else kind.attributes
    fields = {
        name: _FIELDS.get(declared[name].accepts) or _numbered(dict(enumerate(declared[name].cases, 1)))
        for name in sorted(declared, key="acc_type".__eq__)
    }
    return fields, Layout(
        **{name: field.holds for name, field in fields.items()}, **dict.fromkeys(kind.regions, OFFSET)
    )


def read_attributes(kind: OpDef, operator: Table, element: Type | None) -> tuple[dict[str, Attribute], list[str]]:
    """The attributes of an operator, and the names of its regions. The verifier reports those that are missing."""
    fields, layout = _fields(kind)
    if not layout or not (number := operator.number("attribute_type")):
        return {}, [""] * len(kind.regions)
    table = operator.table("attribute", layout)
    if table is None or number != operator.number("op"):
        raise FoldError(f"'{kind.name}' op has the attributes of another op, or none", operator.position)
    values = {name: field.read(table, name, element) for name, field in fields.items()}
    props = {name: kind.attributes[name].wrap(value) for name, value in values.items() if value is not None}
    return props, [table.string(name) for name in kind.regions]


def write_attributes(op: Op, regions: Sequence[str], encoder: Encoder) -> int:
    """The table for an op whose regions have these names."""
    kind = op.kind
    assert isinstance(kind, OpDef)
    fields, layout = _fields(kind)
    offsets = {name: encoder.string(region) for name, region in zip(kind.regions, regions)}
    for name, field in fields.items():
        value = kind.attributes[name].view(op.props[name]) if name in op.props else kind.defaults[name]
        if field is _INTS and not all(-(1 << 31) <= number < 1 << 31 for number in value):
            raise FoldError(f"a flatbuffer cannot hold this '{name}', which needs more than 32 bits", op.position)
        offsets[name] = field.write(encoder, value)
    return encoder.table(layout, **offsets)
