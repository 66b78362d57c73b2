"""Looking an op's types up in the table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import BlockScaledType, Mxint8Type, ShapeType, Type
from tosa_fold.target.table import BLOCK_SCALED, EXTENSIONS, PROFILES, TABLE, TYPE_NEEDS

Names = tuple[str, ...]  # of element types, one for each column of the table
Needs = frozenset[str]  # profiles, extensions and "1.1"

_PROFILES = {"int": ["pro_int"], "fp": ["pro_fp"], "any": list(PROFILES)}


class _Entry(NamedTuple):
    columns: list[list[str]] | None  # None is one column for all tensors
    rows: list[str]


@cache
def _entries() -> dict[str, _Entry]:
    found: dict[str, _Entry] = {}
    for names, colon, columns, rows in re.findall(r"^(\w[\w ]*)(:?)(.*)\n((?: .*\n)+)", TABLE, re.MULTILINE):
        for name in names.split():
            entry = _Entry([column.split("=") for column in columns.split()] if colon else None, [])
            found.setdefault(f"tosa.{name}", entry).rows.extend(rows.splitlines())
    return found


def name_of(type: Type) -> str:
    """What the table calls the elements of a type."""
    element = type.element
    if isinstance(element, BlockScaledType):
        is_usual = element.block == 32 and element.scale.text == "f8E8M0FNU"
        return BLOCK_SCALED.get(name_of(element.value), element.text) if is_usual else element.text
    return "mxint8" if isinstance(element, Mxint8Type) else element.text


def names_of(op: Op) -> Names:
    """The op's types, column by column. Where those of one column disagree, it has a name that no row has."""
    columns = _entries().get(op.kind.name, _Entry([], [])).columns
    if columns is None:
        types = [value.type for value in (*op.operands, *op.results) if not isinstance(value.type, ShapeType)]
        return ("/".join(dict.fromkeys(map(name_of, types or [op.props["type"].value]))),)
    return tuple(["/".join(dict.fromkeys([_name_at(op, part) for part in column])) for column in columns])


def _name_at(op: Op, part: str) -> str:
    found = getattr(op, part)
    items = found if isinstance(found, Sequence) else [found]
    return ",".join([name_of(item.type if isinstance(item, Value) else item) for item in items])


def needs_of(kind: Kind, names: Names) -> list[Needs]:
    """The sets of features of which a target needs one. There is none if TOSA lacks the op for these types."""
    if kind.name not in _entries():
        return [frozenset()]
    found = []
    for needs, *columns in map(str.split, _entries()[kind.name].rows):
        if all(name == names[0] if types == "=" else name in types.split("|") for name, types in zip(names, columns)):
            found += _alternatives(needs, names)
    return list(dict.fromkeys(found))


def _alternatives(needs: str, names: Names) -> list[Needs]:
    profile, *changes = re.split("(?=[+-])", needs)
    features = {feature for name in names for feature in TYPE_NEEDS.get(name, ())}
    for change in changes:
        features = features | {change[1:]} if change[0] == "+" else features - {change[1:]}
    if features.isdisjoint(EXTENSIONS):
        return [frozenset([choice, *features]) for choice in _PROFILES[profile]]
    return [frozenset(features)]
