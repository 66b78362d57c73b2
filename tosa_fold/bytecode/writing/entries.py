"""Attributes and types. Most go as their text: only weights, locations and what may hold them have an encoding."""

from __future__ import annotations

from collections import deque

from tosa_fold.bytecode.format import Code
from tosa_fold.bytecode.writing.pieces import Pieces, Table, counted, varint, varints
from tosa_fold.errors import FoldError
from tosa_fold.ir import strings
from tosa_fold.ir.attributes import ArrayAttr, Attribute, DictAttr, DistinctAttr, OpaqueElements, StringAttr
from tosa_fold.ir.data import Bytes, Data, pack_bits
from tosa_fold.ir.elements import Blob, Elements
from tosa_fold.ir.locations import UNKNOWN, CallSiteLocation, FileLocation, FusedLocation, Location, NameLocation
from tosa_fold.ir.types import Type
from tosa_fold.numerics.formats import BOOL
from tosa_fold.syntax.document import Document
from tosa_fold.syntax.elements import holds_strings
from tosa_fold.syntax.printing.attributes import AttributePrinter
from tosa_fold.syntax.printing.options import PrintOptions
from tosa_fold.versions import OutputVersion, Version

Encoded = tuple[bytes] | tuple[bytes, Data]


class EntryWriter:
    """Numbers attributes, types, strings and blobs in the order of their first use, and encodes the first two."""

    def __init__(self, document: Document, output: OutputVersion) -> None:
        self.strings, self.blobs = Table[str](), Table[Blob]()
        self.printer = AttributePrinter(document, output, PrintOptions(local_scope=True, fixpoint=True))
        self._attributes, self._types = Table[Attribute](), Table[Type]()
        self._attribute_contents, self._attribute_sizes = Pieces(), list[int]()
        self._type_texts: list[bytes] = []
        self._queue: deque[Attribute] = deque()  # in place of recursion, which call stacks are too deep for
        self._has_ranges = output.version >= Version.LLVM20

    def type(self, type: Type) -> int:
        if type not in self._types:
            self._type_texts.append(self._text(self.printer.type(type)))
        return self._types[type]

    def attribute(self, attribute: Attribute) -> int:
        index, contents = self._enqueue(attribute), self._attribute_contents
        while self._queue:
            queued = self._queue.popleft()
            start, encoded = contents.size, self._encoded(queued)
            contents.add(*encoded or [self._text(self.printer.attribute(queued))])
            self._attribute_sizes.append(2 * (contents.size - start) + bool(encoded))
        return index

    def _enqueue(self, attribute: Attribute) -> int:
        if attribute not in self._attributes:
            self._queue.append(attribute)
        return self._attributes[attribute]

    def sections(self) -> tuple[Pieces, Pieces]:
        """The index and the entries. All are filed under the first dialect, builtin, since text names its own."""
        sizes = self._attribute_sizes, [2 * len(text) for text in self._type_texts]
        index = Pieces([varints(*map(len, sizes)), *[varint(0) + counted(group) for group in sizes if group]])
        return index, Pieces([*self._attribute_contents.parts, *self._type_texts])

    def _text(self, marked: str) -> bytes:
        parts = self.printer.marks.pieces(marked)
        text = "".join([part if isinstance(part, str) else bytes(part.digits(0, part.size)).decode() for part in parts])
        if any(blob.data for blob in self.printer.resources.named_in(text)):
            raise FoldError(f"bytecode cannot keep a resource that is named inside '{text[:60]}'; write text instead")
        return strings.to_bytes(text) + b"\0"

    def _encoded(self, attribute: Attribute) -> Encoded | None:
        index = self._enqueue
        match attribute:
            case StringAttr():
                return (varints(Code.STRING, self.strings[attribute.value]),)
            case Location():
                return (self._location(attribute),)
            case DictAttr():
                pairs = [index(part) for name, value in attribute.entries for part in (StringAttr(name), value)]
                return (varints(Code.DICTIONARY, len(attribute.entries), *pairs),)
            case Elements():
                return self._elements(attribute)
            case ArrayAttr():
                return (varint(Code.ARRAY) + counted(list(map(index, attribute.value))),)
            case DistinctAttr():
                return (varints(Code.DISTINCT, index(attribute.value)),)
            case OpaqueElements() if attribute.value.startswith("dense_resource<"):
                return self._resource(attribute.type, *self.printer.resources.named_in(attribute.value))
        return None

    def _resource(self, type: Type, blob: Blob) -> Encoded:
        return (varints(Code.DENSE_RESOURCE, self.type(type), self.blobs[blob]),)

    def _elements(self, elements: Elements) -> Encoded | None:
        if elements.blob:
            return self._resource(elements.type, elements.blob)
        if holds_strings(elements.type.element):
            return None
        splat, data = elements.splat_bytes, elements.data
        assert data is not None
        if elements.format is BOOL:  # eight to a byte in every version
            data = Bytes(b"\xff" if any(splat) else b"\0") if splat else pack_bits(data)
        elif splat:
            data = Bytes(splat)
        return varints(Code.DENSE, self.type(elements.type), data.size), data

    def _location(self, location: Location) -> bytes:
        children = list(map(self._enqueue, location.children))
        match location:
            case FileLocation():
                file, start = self._enqueue(StringAttr(location.file)), (location.line, location.column)
                if self._has_ranges and (location.end_line, location.end_column) != start:
                    return varints(Code.FILE_RANGE, file, 4, *start, location.end_line, location.end_column)
                return varints(Code.FILE_POINT, file, *start)
            case NameLocation():
                child = children[0] if children else self._enqueue(UNKNOWN)
                return varints(Code.NAME_LOCATION, self._enqueue(StringAttr(location.name)), child)
            case CallSiteLocation():
                return varints(Code.CALL_SITE, *children)
            case FusedLocation(metadata=None):
                return varint(Code.FUSED) + counted(children)
            case FusedLocation(metadata=Attribute() as metadata):
                return varint(Code.FUSED_WITH_METADATA) + counted(children) + varint(self._enqueue(metadata))
        return varint(Code.UNKNOWN_LOCATION)
