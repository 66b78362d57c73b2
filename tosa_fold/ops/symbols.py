"""The names that ops declare, and how a use finds one."""

from __future__ import annotations

from functools import cached_property

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import StringAttr
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ops.slots import check


def symbol_name(op: Op) -> str | None:
    name = op.props.get("sym_name") or op.attrs.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def check_visibility(visibility: str) -> None:
    check(
        visibility in ("public", "private", "nested"),
        f'visibility expected to be one of ["public", "private", "nested"], but got "{visibility}"',
    )


class Symbols:
    """Those directly inside an op. A module is `closed`: it hides the `outer` ones, which an unknown op may not."""

    def __init__(self, owner: Op, outer: Symbols | None = None, closed: bool = True) -> None:
        self.owner, self.outer, self.closed = owner, outer, closed
        self.named: dict[str, Op] = {}
        for block in owner.blocks():
            for op in block:
                name = symbol_name(op)
                if name is not None and self.named.setdefault(name, op) is not op and closed:
                    note = ("see existing symbol definition here", self.named[name].position)
                    raise FoldError(f"redefinition of symbol named '{name}'", op.position, [note])

    def find(self, name: str, kind: Kind) -> Op | None:
        found = self.named.get(name)
        if found is None and self.outer is not None and not self.closed:
            return self.outer.find(name, kind)
        return found if found is not None and found.kind is kind else None

    @cached_property
    def nested(self) -> dict[tuple[str | None, Kind], list[Op]]:
        """All in the file. Up to LLVM 21, a variable could be declared inside a function."""
        if self.outer is not None:
            return self.outer.nested
        found: dict[tuple[str | None, Kind], list[Op]] = {}
        for op in self.owner.nested():
            if "sym_name" in op.props:
                found.setdefault((symbol_name(op), op.kind), []).append(op)
        return found
