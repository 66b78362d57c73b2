"""Places in bytecode. A position is a byte offset, and the op that starts there says where it came from."""

from __future__ import annotations

from collections.abc import Iterator

from tosa_fold.errors import FoldError
from tosa_fold.files.input import Input
from tosa_fold.files.source import Source
from tosa_fold.ir.locations import UNKNOWN, FileLocation, Location, NameLocation

_SEARCHED = 64  # parts of a location
_SHOWN = 120  # characters of a name


class BytecodeSource(Source):
    """A source without text. `locations` has that of each op and block argument, by its position."""

    def __init__(self, input: Input) -> None:
        super().__init__("", input.name)
        self.input = input
        self.locations: dict[int, Location] = {}

    def cases(self, marker: str) -> Iterator[Source]:
        yield self

    def location_at(self, position: int) -> Location:
        return self.locations.get(position, UNKNOWN)

    def _origin(self, position: int) -> str:
        """The first name and the first place in a file that the location gives, which may be a whole call stack."""
        pending, name, place = [self.location_at(position)], "", ""
        for _ in range(_SEARCHED):
            if not pending:
                break
            part = pending.pop()
            if isinstance(part, NameLocation):
                name = name or f"'{part.name[:_SHOWN]}'"
            elif isinstance(part, FileLocation):
                place = place or f"{part.file[-_SHOWN:]}:{part.line}:{part.column}"
            pending += part.children[_SEARCHED::-1]
        return " at ".join(filter(None, [name, place]))

    def locate(self, error: FoldError) -> FoldError:
        for part in error.flattened():
            if part.position is not None and part.file is None:
                part.file, part.offset, part.origin = self.name, part.position, self._origin(part.position)
        return error
