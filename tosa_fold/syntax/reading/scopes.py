"""Regions under construction, and what the names of values and blocks mean inside them."""

from __future__ import annotations

from collections.abc import Iterator

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Argument, Block, Op, Region, Value
from tosa_fold.ir.locations import Location
from tosa_fold.ir.types import Type
from tosa_fold.syntax.document import SHADOW
from tosa_fold.syntax.lalr import Token

UNTYPED = Type("?")  # of a value in an unknown custom form, until a known op tells its type
Place = Location | Token | None  # a trailing location: written out, an alias that may be defined later, or absent
Parameter = tuple[Token, Type, Place]


class OpenRegion:
    def __init__(self, redefinable_before: int = 0) -> None:
        self.blocks: Region = []
        self.values: dict[str, Value] = {}  # that it defines
        self.redefinable_before = redefinable_before  # the region of an unknown op may have names of its own
        self.hidden: dict[str, tuple[Value, int]] = {}  # the outer values whose names it took, and their positions
        self.labels: dict[str, Block] = {}
        self.unplaced: dict[str, int] = {}  # labels that only branches have named so far, and where

    def block(self) -> Block:
        """The block that the next op goes into."""
        if not self.blocks:
            self.blocks.append(Block())
        return self.blocks[-1]

    def successor(self, label: str, position: int) -> Block:
        block = self._labelled(label, position)
        if block in self.blocks[:1]:
            raise FoldError("entry block of region may not have predecessors", position)
        return block

    def _labelled(self, label: str, position: int) -> Block:
        if label not in self.labels:
            self.labels[label], self.unplaced[label] = Block(), position
        return self.labels[label]

    def start_block(self, label: str, position: int) -> Block:
        block = self._labelled(label, position)
        if self.unplaced.pop(label, None) is None:
            raise FoldError(f"redefinition of block '{label}'", position)
        self.blocks.append(block)
        return block


class Scopes:
    """The open regions and the values in scope. Of `%a:2`, the second is named `%a#1` and the first just `%a`."""

    def __init__(self) -> None:
        self.regions = [OpenRegion()]
        self.values: dict[str, Value] = {}
        self.parameters: list[Parameter] = []  # that an op names ahead of the region whose arguments they are
        self.unknown_region: tuple[int, list[Token]] | None = None  # where the next starts, and the names it may hide
        self.located_later: list[tuple[Op | Argument, Token]] = []
        self._positions: dict[str, int] = {}
        self._notes: dict[int, list[tuple[str, int]]] = {}
        self._forward_references: dict[str, tuple[Value, int]] = {}  # a stand-in, and where it was first used

    def open(self) -> None:
        start, shadowed = self.unknown_region or (self.regions[-1].redefinable_before, [])
        region, self.unknown_region = OpenRegion(start), None
        self.regions.append(region)
        if self.parameters:
            region.block().arguments, self.parameters = self.arguments(self.parameters), []
        for name in shadowed:
            copy = Op(SHADOW, [self.values[name.text]], [UNTYPED], position=name.position)
            region.block().insert(copy)
            self.define_token(name, copy.result)

    def close(self) -> Region:
        region = self.regions.pop()
        for position in region.unplaced.values():
            raise FoldError("reference to an undefined block", position)
        for name in region.values:
            del self.values[name]
        for name, outer in region.hidden.items():
            self.values[name], self._positions[name] = outer
        return region.blocks

    def locate(self, owner: Op | Argument, location: Place) -> None:
        if isinstance(location, Token):
            self.located_later.append((owner, location))
        else:
            owner.location = location

    def arguments(self, parameters: list[Parameter]) -> list[Argument]:
        arguments = [Argument(type, name.position) for name, type, _ in parameters]
        for (name, _, location), argument in zip(parameters, arguments):
            self.locate(argument, location)
            self.define_token(name, argument)
        return arguments

    def define_token(self, name: Token, value: Value, index: int = 0) -> None:
        if "#" in name.text:
            raise FoldError("result number not allowed where a value is defined", name.position)
        self.define(f"{name.text}#{index}" if index else name.text, value, name.position)

    def define(self, name: str, value: Value, position: int) -> None:
        region = self.regions[-1]
        if name in self.values:
            self._hide(name, region, position, is_first=not value.op and len(region.blocks) < 2)
        self.values[name] = region.values[name] = value
        self._positions[name] = position
        if name in self._forward_references:
            stand_in, used = self._forward_references.pop(name)
            if not _unify(value, stand_in.type):
                numbered = name if "#" in name else f"{name}#0"
                note = f"previously used here with type '{stand_in.type}'", used
                raise FoldError(f"definition of SSA value '{numbered}' has type '{value.type}'", position, [note])
            stand_in.replace_with(value)

    def _hide(self, name: str, region: OpenRegion, position: int, is_first: bool) -> None:
        """Frees a name from outside an unknown op's region, unless an earlier use in there may mean the new value."""
        old, old_position, start = self.values[name], self._positions[name], region.redefinable_before
        if old_position >= start or (not is_first and any(user.position > start for user, _ in old.uses)):
            raise FoldError(
                f"redefinition of SSA value '{name}'", position, [("previously defined here", old_position)]
            )
        if name not in region.values:
            region.hidden[name] = old, old_position

    def use(self, written: str, type: Type, position: int) -> Value:
        base, _, number = "".join(written.split()).partition("#")
        name = f"{base}#{number.lstrip('0')}".rstrip("#")
        if name in self.values:
            value, prior = self.values[name], self._positions[name]
        elif base in self.values:
            raise FoldError("reference to invalid result number", position)
        else:
            value, prior = self._forward_references.setdefault(name, (Value(type), position))
        if not _unify(value, type):
            types = f"'{type}' vs '{value.type}'"
            message = f"use of value '{base}' expects different type than prior uses: {types}"
            raise FoldError(message, position, [("prior use here", prior)])
        return value

    def check_defined(self, since: int = 0) -> None:
        """Raises if a value that was first used from the position `since` on is still not defined."""
        first = min(self._undefined_uses(since), default=None)
        if first is not None:
            raise FoldError("use of undeclared SSA value name", first, self._notes.get(first, ()))

    def explain_undefined(self, note: str, since: int) -> None:
        """Sets the note for the error if a value that was first used from `since` on is never defined."""
        for position in self._undefined_uses(since):
            self._notes.setdefault(position, [(note, since)])

    def _undefined_uses(self, since: int) -> Iterator[int]:
        """Where the values that have no definition yet were first used, back to `since`."""
        for _, position in reversed(self._forward_references.values()):
            if position < since:
                break
            yield position


def _unify(value: Value, type: Type) -> bool:
    """Whether a value can have this type. An untyped one gets it."""
    if value.type is UNTYPED:
        value.type = type
    return type is value.type or type is UNTYPED
