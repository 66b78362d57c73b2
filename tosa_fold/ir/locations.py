"""Where an op came from. Locations are attributes, and interned like them."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir.attributes import Attribute, Interned


class Location(Interned):
    children: tuple[Location, ...] = ()

    @property
    def value(self) -> Location:
        """Itself. An op that is not yet verified may have a location in place of any attribute."""
        return self


class UnknownLocation(Location):
    pass


class FileLocation(Location):
    """A range of text. For a point, the end is the start."""

    def __init__(self, file: str, line: int, column: int, end_line: int, end_column: int) -> None:
        self.file, self.line, self.column, self.end_line, self.end_column = file, line, column, end_line, end_column


class NameLocation(Location):
    def __init__(self, name: str, child: Location) -> None:
        self.name, self.children = name, () if child is UNKNOWN else (child,)


class CallSiteLocation(Location):
    def __init__(self, callee: Location, caller: Location) -> None:
        self.children = (callee, caller)


class FusedLocation(Location):
    """Make these with `fused`."""

    def __init__(self, children: tuple[Location, ...], metadata: Attribute | None) -> None:
        self.children, self.metadata = children, metadata


UNKNOWN = UnknownLocation()


def fused(locations: Iterable[Location], metadata: Attribute | None = None) -> Location:
    """One location for several: flattened, without repeats and without `unknown`."""
    members: dict[Location, None] = {}
    for location in locations:
        if isinstance(location, FusedLocation) and location.metadata is metadata:
            members.update(dict.fromkeys(location.children))
        elif location is not UNKNOWN:
            members[location] = None
    children = tuple(members) or (UNKNOWN,)
    return children[0] if len(children) == 1 and metadata is None else FusedLocation(children, metadata)
