"""The actions for locations."""

from __future__ import annotations

import re

from tosa_fold.files.source import CUT
from tosa_fold.ir import locations
from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.locations import CallSiteLocation, FileLocation, Location, NameLocation
from tosa_fold.syntax import numbers
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.reader import Section

# The parts of a LOCATIONS token, whose pattern has checked them.
_DEFINITION = r'(#\w+) = loc\((?:(callsite|fused).|("[^"]*")\()?((?:"[^"]*"|[^")]+)*)'
_PLACES = r'(#\w+)|("[^"]*")(?::(\d+):(\d+))?'


class LocationSection(Section):
    call_site_location = CallSiteLocation

    def unknown_location(self) -> Location:
        return locations.UNKNOWN

    def file_location(self, file: Token, *places: Token | None) -> Location:
        line, column, end_line, end_column = (
            numbers.bounded(place.text, place.position, 0, (1 << 32) - 1) if place else None for place in places
        )
        assert line is not None
        end = line if end_line is None else end_line, (column or 0) if end_column is None else end_column
        return FileLocation(self.reader.string(file), line, column or 0, *end)

    def point(self, whole: Token) -> Location:
        file, line, column = whole.text[len('loc("') : -1].rsplit(":", 2)
        place = int(line), int(column)
        return FileLocation(self.reader.source.restore(file[:-1]) if CUT in file else file[:-1], *place, *place)

    def name_location(self, name: Token, child: Location | None) -> Location:
        return NameLocation(self.reader.string(name), child or locations.UNKNOWN)

    def fused_location(self, metadata: Attribute | None, members: list[Location] | None) -> Location:
        return locations.fused(members or (), metadata)

    def location_aliases(self, run: Token) -> None:
        """Defines a run of aliases of the common kinds. It is one token, since a file may have an alias for each op."""
        aliases, places = self.reader.aliases, re.compile(_PLACES).finditer
        for line in re.finditer(_DEFINITION, run.text):
            start = aliases.alias_start(Token("ATTRIBUTE_NAME", line[1], run.position + line.start()))
            kind, name = line[2], line[3]
            parts = [self._place(place, run.position) for place in places(run.text, *line.span(4))]
            if name:
                location = self.name_location(Token("STRING", name, run.position), parts[0])
            elif kind == "callsite":
                location = CallSiteLocation(*parts)
            else:
                location = locations.fused(parts) if kind else parts[0]
            aliases.define_alias(start, location)

    def _place(self, place: re.Match[str], offset: int) -> Location:
        alias, text, line, column = place.groups()
        token = Token("", alias or text, offset + place.start())
        if alias:
            return self.reader.aliases.location_alias(token)
        if line:
            return FileLocation(self.reader.string(token), int(line), int(column), int(line), int(column))
        return self.name_location(token, None)
