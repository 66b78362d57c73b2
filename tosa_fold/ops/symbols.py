"""The names that ops declare, and how a use finds one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import (
    ArrayAttr,
    Attribute,
    DictAttr,
    DistinctAttr,
    OpaqueAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    type_of,
)
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.locations import FusedLocation, Location
from tosa_fold.ir.strings import unescaped
from tosa_fold.ir.types import Type
from tosa_fold.ops.slots import check

VISIBILITIES = ("public", "private", "nested")
_NAME = r'@(?:[\w$.]+|"(?:[^"\\]|\\.)*")'
_PATH = rf"(?<!::)(?=({_NAME}(?:\s*::\s*{_NAME})*))"  # only looks ahead, so an @ that ends a string hides no later name


def symbol_name(op: Op) -> str | None:
    name = op.props.get("sym_name") or op.attrs.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def references(ops: Iterable[Op]) -> Iterator[tuple[str, ...]]:
    """The path of each symbol that these ops name, in attributes or types. Their regions' ops are not looked at.

    In what belongs to an unknown dialect, whatever looks like a name counts.
    """
    seen: set[Location] = set()  # locations share their children, so a walk of all paths could be exponential
    for op in ops:
        arguments = [argument for block in op.blocks() for argument in block.arguments] if op.regions else ()
        pending: list[object] = [*op.props.values(), *op.attrs.values()]
        pending += [value.type for value in (*op.results, *arguments)]
        while pending:
            item = pending.pop()
            if isinstance(item, Attribute) and (type := type_of(item)):
                pending.append(type)
            match item:
                case Type():
                    yield from _paths_in(item.text)
                case SymbolAttr():
                    yield item.path
                case OpaqueAttr():
                    yield from _paths_in(item.value)
                case ArrayAttr():
                    pending += item.value
                case DictAttr():
                    pending += item.value.values()
                case DistinctAttr() | TypeAttr():
                    pending.append(item.value)
                case Location() if item not in seen:
                    seen.add(item)
                    pending += [*item.children, item.metadata if isinstance(item, FusedLocation) else None]


def count_references(root: Op) -> Counter[str]:
    """How often an op, and all inside it, name each symbol."""
    return Counter(name for path in references([root, *root.walk()]) for name in path)


def _paths_in(text: str) -> Iterator[tuple[str, ...]]:
    for path in re.findall(_PATH, text) if "@" in text else ():
        yield tuple([unescaped(name[2:-1]) or "" if name[1] == '"' else name[1:] for name in re.findall(_NAME, path)])


def check_visibility(visibility: str) -> None:
    check(
        visibility in VISIBILITIES,
        f'visibility expected to be one of ["public", "private", "nested"], but got "{visibility}"',
    )


class Symbols:
    """Finds the op that a name in a file stands for. It caches, so make a new one when symbols come or go."""

    def __init__(self) -> None:
        self._all: dict[tuple[str | None, Kind], Op] = {}
        self._tables: dict[Op, dict[str, Op]] = {}

    def table(self, owner: Op) -> dict[str, Op]:
        """The symbols directly inside an op. Raises if a module has a name twice."""
        if owner not in self._tables:
            table = self._tables[owner] = {}
            for op in [op for block in owner.blocks() for op in block]:
                name = symbol_name(op)
                if name is not None and table.setdefault(name, op) is not op and _is_module(owner):
                    note = ("see existing symbol definition here", table[name].position)
                    raise FoldError(f"redefinition of symbol named '{name}'", op.position, [note])
        return self._tables[owner]

    def find(self, user: Op, name: str, kind: Kind) -> Op | None:
        """The nearest op of that kind and name. A module hides the symbols outside it."""
        for owner in user.ancestors():
            found = self.table(owner).get(name)
            if found is not None and found.kind is kind:
                return found
            if _is_module(owner):
                break
        return None

    def find_anywhere(self, user: Op, name: str, kind: Kind) -> Op | None:
        """The same, or else the first in the file. Up to LLVM 21, a variable could be declared in any function."""
        found = self.find(user, name, kind)
        if found is None and not self._all:
            *_, root = user.ancestors()
            self._all = {(symbol_name(op), op.kind): op for op in reversed(root.walk()) if "sym_name" in op.props}
        return found or self._all.get((name, kind))


def _is_module(op: Op) -> bool:
    return op.kind.name == "builtin.module"
