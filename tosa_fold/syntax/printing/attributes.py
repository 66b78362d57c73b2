"""Types and attributes as text."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.source import Source
from tosa_fold.ir import strings
from tosa_fold.ir.attributes import (
    AffineAttr,
    ArrayAttr,
    Attribute,
    BoolAttr,
    DenseArrayAttr,
    DictAttr,
    DistinctAttr,
    EnumAttr,
    NumberAttr,
    OpaqueAttr,
    OpaqueElements,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    TypedStringAttr,
    UnitAttr,
    sorted_entries,
)
from tosa_fold.ir.data import pack_bits, unpack_patterns
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes
from tosa_fold.ir.locations import CallSiteLocation, FileLocation, FusedLocation, Location, NameLocation
from tosa_fold.ir.types import (
    F64,
    I64,
    INDEX,
    BlockScaledType,
    CompositeType,
    Encoding,
    FunctionType,
    IntegerType,
    Mxint8Type,
    TensorType,
    Type,
)
from tosa_fold.numerics.formats import BOOL
from tosa_fold.syntax import limits, numbers
from tosa_fold.syntax.document import Document
from tosa_fold.syntax.elements import holds_strings, listed, literal_type
from tosa_fold.syntax.printing.aliases import AliasTable
from tosa_fold.syntax.printing.marks import Marks
from tosa_fold.syntax.printing.options import PrintOptions
from tosa_fold.syntax.printing.resources import Resources
from tosa_fold.versions import OutputVersion, Version


def inline_text(value: Attribute | Type, elide_type: bool = False) -> str:
    """An attribute or a type as text without aliases or hex, which every version reads alike if there is a way."""
    printer = AttributePrinter(Document(Source("")), None, PrintOptions(local_scope=True, hex_over=-1))
    text = printer.type(value) if isinstance(value, Type) else printer.attribute(value, elide_type)
    return str(*printer.marks.pieces(text))


def sparse_literal(attribute: Attribute) -> str:
    """The indices or the values inside a `sparse<...>`, given as a `dense` attribute."""
    return inline_text(attribute).removeprefix("dense<").rpartition("> : tensor<")[0]


class AttributePrinter:
    """Prints the types and attributes of one output. Its text has `marks` in it. With no `output` it is LLVM 24's."""

    def __init__(self, document: Document, output: OutputVersion | None, options: PrintOptions) -> None:
        self.document, self.options, self._output = document, options, output
        self.marks = Marks()
        self.aliases = AliasTable(self.marks, self.definition)
        self.resources = Resources(document, self.marks, options.elide_resources_over)
        self.type: Callable[[Type], str] = cache(self._type)
        self.signature: Callable[[tuple[Type, ...], tuple[Type, ...]], str] = cache(self._signature)
        self._key = cache(strings.key)
        self._number = cache(lambda type: cache(numbers.printer_of(type)))
        self._is_newest = output is None or output.version >= Version.LLVM24_ATTRDICT
        self._locations: dict[Location, str] = {}
        self._location_sizes = 0
        self._distinct: dict[DistinctAttr, int] = {}

    def aliased(self, attribute: Attribute) -> str:
        """The alias of an affine map or set, a location, a distinct attribute or `#ml_program.extern`, if any."""
        return self.definition(attribute) if self.options.local_scope else self.aliases.use(attribute, early=True)

    def inner_location(self, location: Location) -> str:
        """A location inside a `loc(...)`."""
        if not self.options.local_scope:
            return self.aliases.use(location, early=False)
        if location not in self._locations:
            self._locations[location] = self._spelled_out(location)
        self._location_sizes += len(self._locations[location])
        if self._location_sizes > limits.EXPANSION:
            raise FoldError(f"locations expand to more than the limit of {limits.EXPANSION >> 20} MiB")
        return self._locations[location]

    def _spelled_out(self, location: Location) -> str:
        """A location's text without aliases. No recursion, since call stacks go deeper than Python's."""
        pending: list[str | Location] = [location]
        texts, size = [], 0
        while pending:
            part = pending.pop()
            if isinstance(part, Location):
                pending += reversed(self._location_parts(part))
            elif (size := size + len(part)) > limits.LOCATION_SIZE:
                raise FoldError(f"a location expands to more than the limit of {limits.LOCATION_SIZE >> 20} MiB")
            else:
                texts.append(part)
        return "".join(texts)

    def _identity(self, attribute: DistinctAttr) -> str:
        return self.marks.new(lambda: str(self._distinct.setdefault(attribute, len(self._distinct))))

    # Types

    def _type(self, type: Type) -> str:
        if isinstance(type, TensorType):
            element = self.type(type.element)
            return f"tensor<{type.sizes_text}{element}{type.encoding and f', {self._part(type.encoding)}'}>"
        if isinstance(type, FunctionType):
            return self.signature(type.inputs, type.results)
        if isinstance(type, CompositeType):
            return "".join(map(self._part, type.parts))
        if isinstance(type, BlockScaledType) and type.scales:
            return f"{type.text[:-1]}, {{{', '.join([_scale_text(bits, type.scale) for bits in type.scales])}}}>"
        return self.resources.keep(type.text)

    def _part(self, part: str | Type) -> str:
        if isinstance(part, Encoding) and isinstance(part.attribute, Attribute):
            plain = isinstance(part.attribute, NumberAttr | Elements)
            return self.resources.keep(part) if plain else self.attribute(part.attribute)
        return self.type(part) if isinstance(part, Type) else part

    def types(self, types: Iterable[Type]) -> str:
        return ", ".join(map(self.type, types))

    def results(self, types: tuple[Type, ...]) -> str:
        bare = len(types) == 1 and not isinstance(types[0], FunctionType)
        return self.type(types[0]) if bare else f"({self.types(types)})"

    def _signature(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> str:
        return f"({self.types(inputs)}) -> {self.results(results)}"

    # Attributes

    def attribute(self, attribute: Attribute, elide_type: bool = False) -> str:
        """An attribute's text. With `elide_type`, as inside an array, a number of i64 or f64 shows no type."""
        value: Any = getattr(attribute, "value", None)
        match attribute:
            case Elements():
                return self._elements(attribute)
            case NumberAttr(type=type):
                if isinstance(value, int):
                    text = str(-value if type is IntegerType("si", 1) else value)
                else:
                    text = self._number(type)(attribute.pattern)
                understood = elide_type and (type is I64 or (type is F64 and "." in text))
                return text if understood else f"{text} : {type.text}"
            case DenseArrayAttr(element=element):
                words = ", ".join(map(self._number(element), attribute.patterns))
                return f"array<{element.text}{': ' if words else ''}{words}>"
            case BoolAttr():
                return "true" if value else "false"
            case StringAttr():
                return strings.quoted(attribute.value)
            case TypeAttr():
                return self.type(attribute.value)
            case EnumAttr():
                return f"#{attribute.enum}<{value}>" if attribute.enum else str(value)
            case UnitAttr():
                return "unit"
            case ArrayAttr():
                return f"[{', '.join([self.attribute(item, True) for item in attribute.value])}]"
            case DictAttr():
                return f"{{{self.entries(attribute.entries)}}}"
            case SymbolAttr():
                return "::".join([f"@{strings.key(name)}" for name in attribute.path])
            case TypedStringAttr():
                return f"{strings.quoted(attribute.value)} : {self.type(attribute.type)}"
            case OpaqueElements():
                return f"{self.resources.keep(attribute.value)} : {self.type(attribute.type)}"
            case OpaqueAttr() if not value.startswith("#ml_program.extern"):
                return self.resources.keep(attribute.value)
            case DistinctAttr() if value is UnitAttr():
                return f"distinct[{self._identity(attribute)}]<>"
        return self.aliased(attribute)

    def entries(self, entries: Iterable[tuple[str, Attribute]]) -> str:
        return ", ".join([self._entry(name, value) for name, value in entries])

    def _entry(self, name: str, value: Attribute) -> str:
        return self._key(name) if isinstance(value, UnitAttr) else f"{self._key(name)} = {self.attribute(value)}"

    def dictionary(self, entries: Attributes, before: str = " ") -> str:
        """A dictionary with `before` in front of it, or nothing at all if it is empty."""
        return f"{before}{{{self.entries(sorted_entries(entries))}}}" if entries else ""

    def definition(self, attribute: Attribute) -> str:
        """What an alias stands for."""
        if isinstance(attribute, AffineAttr):
            return f"affine_{attribute.kind}<{attribute.value}>"
        if isinstance(attribute, DistinctAttr):
            return f"distinct[{self._identity(attribute)}]<{self.attribute(attribute.value)}>"
        if isinstance(attribute, Location):
            parts = self._location_parts(attribute)
            return f"loc({''.join([part if isinstance(part, str) else self.inner_location(part) for part in parts])})"
        return self.resources.keep(attribute.value)

    def _location_parts(self, location: Location) -> list[str | Location]:
        children = location.children
        if isinstance(location, FileLocation):
            start = f"{strings.quoted(location.file)}:{location.line}:{location.column}"
            if location.end_line != location.line:
                return [f"{start} to {location.end_line}:{location.end_column}"]
            return [start if location.end_column == location.column else f"{start} to :{location.end_column}"]
        if isinstance(location, NameLocation):
            return [strings.quoted(location.name), "(", *children, ")"] if children else [strings.quoted(location.name)]
        if isinstance(location, CallSiteLocation):
            return ["callsite(", children[0], " at ", children[1], ")"]
        if isinstance(location, FusedLocation):
            metadata = f"<{self.attribute(location.metadata)}>" if location.metadata else ""
            return [f"fused{metadata}[", *[part for child in children for part in (", ", child)][1:], "]"]
        return ["unknown"]

    def _elements(self, elements: Elements) -> str:
        type, element, limit = self.type(elements.type), elements.type.element, self.options.elide_elements_over
        if elements.blob:
            return f"dense_resource<{strings.key(self.resources.name(elements.blob))}> : {type}"
        splat, data, shape = elements.splat_bytes, elements.data, elements.type.static or ()
        assert data is not None
        may_be_shape = element is INDEX and elements.count <= 2 * limits.RANK  # no consumer takes an elided one
        if limit is not None and elements.count > limit and not splat and not may_be_shape:
            return f"dense_resource<__elided__> : {type}"
        was_listed = elements.home in self.document.listed
        if not splat and self._may_be_hex(elements, was_listed):
            packed = elements.format is BOOL and self._output and self._output.packs_booleans
            return f'dense<"0x{self.marks.new(pack_bits(data) if packed else data)}"> : {type}'
        patterns: Any = unpack_patterns(splat, elements.format) if splat else elements.bits
        if holds_strings(element) and not (self._is_newest and was_listed):
            words = [f'"0x{bits:02X}"' for bits in patterns]
            return f"dense<{listed(words, shape)}> : {type}"
        if isinstance(element, (Mxint8Type, BlockScaledType)) and patterns:
            word = {bits: self.attribute(NumberAttr(bits, literal_type(element))) for bits in set(patterns)}
            return f"dense<{type} : {listed([word[bits] for bits in patterns], shape)}>"
        return f"dense<{listed(list(map(self._number(element), patterns)), shape)}> : {type}"

    def _may_be_hex(self, elements: Elements, was_listed: bool) -> bool:
        element = elements.type.element
        if holds_strings(element) or (was_listed and isinstance(element, (Mxint8Type, BlockScaledType))):
            return False
        is_unreadable = elements.format is BOOL and self._output and self._output.booleans_open
        if is_unreadable and (self.options.fixpoint or not was_listed):  # all versions read only a list alike
            return False
        return 0 <= self.options.hex_over < elements.count


def _scale_text(pattern: int, type: Type) -> str:
    """The text of a block's scale. It is read as an f64, so a NaN has to be written as the bits of one."""
    text = numbers.printer_of(type)(pattern)
    return text if "." in text else numbers.double_text(NumberAttr(pattern, type).value)
