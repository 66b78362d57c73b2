"""The rules that put ops together: results, operands, regions and blocks, and the generic form."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tosa_fold.errors import FoldError
from tosa_fold.files.source import Source
from tosa_fold.ir.attributes import Attribute, DictAttr
from tosa_fold.ir.graph import NO_ATTRIBUTES, Argument, Attributes, Kind, Op, Region, Value
from tosa_fold.ir.locations import Location
from tosa_fold.ir.types import FunctionType, Type
from tosa_fold.ops import DEFINITIONS
from tosa_fold.syntax import numbers
from tosa_fold.syntax.numbers import FloatLiterals
from tosa_fold.syntax.parser import Token
from tosa_fold.syntax.printing.forms import WHOLE_PROPERTIES
from tosa_fold.syntax.reading.elements import ElementsReader
from tosa_fold.syntax.reading.scopes import Scopes

_SMALL_EXPANSION = 1 << 10  # a line with larger aliases is not remembered, so that each use counts against the limit
_LONGEST_RUN = 256  # lines that wait in memory to become ops

Place = Location | Token | None  # a trailing location: written out, an alias that may be defined later, or absent
Parameter = tuple[Token, Type, Place]
GenericStart = tuple[Token, list[Token] | None, list[Token] | None, Attribute | None]


class Form:
    """What the text of an op says, apart from its results' names and its location."""

    spelling: int | None = None
    regions: Sequence[Region] = ()
    successors: Sequence[Token] = ()

    def __init__(
        self,
        kind: Kind,
        position: int,
        operands: Sequence[Token] | None,
        inputs: Sequence[Type],
        results: Sequence[Type],
        props: Attributes | None = None,
        attrs: Attributes | None = None,
    ) -> None:
        self.kind, self.position, self.operands = kind, position, operands or ()
        self.inputs, self.results = inputs, results
        self.props, self.attrs = props or NO_ATTRIBUTES, attrs or NO_ATTRIBUTES


Line = tuple[re.Match[str], list[str], Form, Place]


class OperationReader(ElementsReader):
    def __init__(self, source: Source, floats: FloatLiterals) -> None:
        super().__init__(source, floats)
        self.scopes = Scopes()
        self.parameters: list[Parameter] = []  # that an op names ahead of the region whose arguments they are
        self.located_later: list[tuple[Op | Argument, Token]] = []
        self._kinds: dict[str, Kind] = {}
        self._forms: dict[tuple[str, int, str], Form] = {}
        self._locations: dict[str, Place] = {}
        self.phrases["LINES"] = self._scan_lines

    def kind(self, name: str) -> Kind:
        return DEFINITIONS.get(name) or self._kinds.setdefault(name, Kind(name))

    def form(
        self,
        name: Token,
        operands: Sequence[Token] | None,
        inputs: Sequence[Type],
        results: Sequence[Type],
        props: Attributes | None = None,
        attrs: Attributes | None = None,
        dialect: str = "",
    ) -> Form:
        """Of an op in a custom form. `dialect` is the one that its name may leave out."""
        full = name.text if "." in name.text else f"{dialect}.{name.text}"
        if len(operands or ()) != len(inputs):
            counts = f"got {len(operands or ())} operands and {len(inputs)} types"
            raise FoldError(f"custom op '{full}' number of operands and types do not match: {counts}", name.position)
        return Form(self.kind(full), name.position, operands, inputs, results, props, attrs)

    def generic(self, start: GenericStart, attrs: Attributes | None, type: FunctionType) -> Form:
        quoted, operands, successors, properties = start
        name, count = self.string_of(quoted), len(operands or ())
        if not name or "\0" in name:
            raise FoldError(
                "null character not allowed in operation name" if name else "empty operation name is invalid",
                quoted.position,
            )
        if count != len(type.inputs):
            wanted = f"{count} operand type{'' if count == 1 else 's'}"
            raise FoldError(f"expected {wanted} but had {len(type.inputs)}", quoted.position)
        props = None
        if isinstance(properties, DictAttr) and (properties.entries or name in DEFINITIONS):
            props = properties.value
        elif properties and name in DEFINITIONS:
            raise FoldError(f"invalid properties for op {name}: expected a dictionary", quoted.position)
        elif properties:
            props = {WHOLE_PROPERTIES: properties}
        form = Form(self.kind(name), quoted.position, operands, type.inputs, type.results, props, attrs)
        form.successors = successors or ()
        return form

    def generic_with_regions(
        self, start: GenericStart, regions: list[Region], attrs: Attributes | None, type: FunctionType
    ) -> Form:
        form = self.generic(start, attrs, type)
        form.regions = regions
        return form

    def operation(self, results: list[tuple[Token, Token | None]] | None, form: Form, location: Place) -> None:
        scopes = self.scopes
        operands = [scopes.use(use.text, type, use.position) for use, type in zip(form.operands, form.inputs)]
        op = Op(form.kind, operands, form.results, form.props, form.attrs, form.regions, form.position)
        op.spelling = form.spelling
        if form.successors:
            op.successors = [scopes.regions[-1].successor(each.text, each.position) for each in form.successors]
        self._locate(op, location)
        scopes.regions[-1].block().insert(op)
        if results:
            self._name_results(results, op)

    def _name_results(self, groups: list[tuple[Token, Token | None]], op: Op) -> None:
        counts = [numbers.integer(count.text, count.position) if count else 1 for _, count in groups]
        position = groups[0][0].position
        if min(counts) < 1:
            raise FoldError("expected named operation to have at least 1 result", position)
        if not op.results:
            raise FoldError("cannot name an operation with no results", position)
        if sum(counts) != len(op.results):
            raise FoldError(
                f"operation defines {len(op.results)} results but was provided {sum(counts)} to bind", position
            )
        results = iter(op.results)
        for (name, _), count in zip(groups, counts):
            for index in range(count):
                self.scopes.define(f"{name.text}#{index}" if index else _plain(name), next(results), name.position)

    def _locate(self, owner: Op | Argument, location: Place) -> None:
        if isinstance(location, Token):
            self.located_later.append((owner, location))
        else:
            owner.location = location

    def _scan_lines(self, match: re.Match[str] | None) -> tuple[list[Line], int] | None:
        """A run of ops on a line each. Layers repeat, so most lines differ from an earlier one only in names."""
        text, forms, following = self.text, self._forms, self.tables.terminals["LINES"].match
        lines: list[Line] = []
        size = len(text)
        while match and len(lines) < _LONGEST_RUN:
            _, name, listed, rest = match.groups()
            operands = listed.split(", ") if listed else []
            location = None
            if " loc(" in rest:
                rest, location = self._split_location(rest, match.start(4))
            key = name, len(operands), rest
            form = forms.get(key) or self._learn_line(key, operands, match.start(2), match.start(4) + len(rest))
            if form is None:
                break
            lines.append((match, operands, form, location))
            match = following(text, match.end(), size)
        return (lines, lines[-1][0].end(4)) if lines else None

    def _learn_line(self, key: tuple[str, int, str], operands: list[str], start: int, end: int) -> Form | None:
        expansion = self.expansion
        form: Form | None = None if "//" in key[2] else self.attempt("flat_form", start, end)
        if not form or len(form.results) != 1 or form.successors or [use.text for use in form.operands] != operands:
            return None
        if self.expansion - expansion < _SMALL_EXPANSION:
            self._forms[key] = form
        return form

    def _split_location(self, rest: str, position: int) -> tuple[str, Place]:
        cut = rest.rfind(" loc(")
        written = rest[cut + 5 :].rstrip()
        if written[:1] == "#" and written[-1] == ")" and written[1:-1].isalnum() and written.isascii():
            return rest[:cut], Token("ATTRIBUTE_NAME", written[:-1], position + cut + 5)
        location = self._locations.get(written) or self.attempt(
            "trailing_location", position + cut, position + len(rest)
        )
        self._locations[written] = location
        return (rest[:cut], location) if location else (rest, None)

    def lines(self, run: Token) -> None:
        scopes = self.scopes
        known, define, insert = scopes.values.get, scopes.define, scopes.regions[-1].block().insert
        for match, names, form, location in run.value:
            operands: list[Value] = []
            for name, type in zip(names, form.inputs):
                value = known(name)
                if value is None or value.type is not type:
                    value = scopes.use(name, type, match.start(3) + f"{match[3]},".index(f"{name},"))
                operands.append(value)
            op = Op(form.kind, operands, form.results, form.props, form.attrs, (), match.start(2))
            op.spelling = form.spelling
            if location:
                self._locate(op, location)
            insert(op)
            define(match[1], op.results[0], match.start())

    def region_start(self) -> None:
        self.scopes.open()
        if self.parameters:
            self.scopes.regions[-1].block().arguments = self._arguments(self.parameters)
            self.parameters = []

    def region(self, start: None, items: object) -> Region:
        return self.scopes.close()

    def label(self, name: Token, parameters: list[Parameter] | None) -> None:
        region = self.scopes.regions[-1]
        if region.blocks and not region.labels and region.blocks[0].first is None:
            raise FoldError("invalid block name in region with named arguments", name.position)
        region.start_block(name.text, name.position).arguments = self._arguments(parameters or [])

    def block_argument(self, name: Token, type: Type, location: Place) -> Parameter:
        return name, type, location

    def _arguments(self, parameters: list[Parameter]) -> list[Argument]:
        arguments = [Argument(type, name.position) for name, type, _ in parameters]
        for (name, _, location), argument in zip(parameters, arguments):
            self._locate(argument, location)
            self.scopes.define(_plain(name), argument, name.position)
        return arguments


def _plain(name: Token) -> str:
    if "#" in name.text:
        raise FoldError("result number not allowed where a value is defined", name.position)
    return name.text
