"""The rules for `dense`, `dense_resource` and `sparse`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from tosa_fold.eras import Era, Evidence
from tosa_fold.errors import FoldError
from tosa_fold.files.source import Source
from tosa_fold.ir.attributes import ArrayAttr, Attribute, BoolAttr, NumberAttr, OpaqueElements
from tosa_fold.ir.data import Buffer, Bytes, Data, unpack_bits
from tosa_fold.ir.elements import INLINE_LIMIT, Blob, Elements
from tosa_fold.ir.types import (
    I1,
    I64,
    CompositeType,
    FloatType,
    IndexType,
    IntegerType,
    Mxint8Type,
    TensorType,
    Type,
    tensor,
)
from tosa_fold.numerics.formats import BOOL, Format
from tosa_fold.syntax import numbers, strings
from tosa_fold.syntax.numbers import FloatLiterals
from tosa_fold.syntax.parser import Token
from tosa_fold.syntax.printing.elements import StringElements, listed
from tosa_fold.syntax.reading import number_lists
from tosa_fold.syntax.reading.attributes import AttributeReader
from tosa_fold.syntax.reading.number_lists import NumberList
from tosa_fold.syntax.reading.types import literal_type

Literal = Any  # a token, a pair of tokens for a complex number, or a list of literals


class OneByteOfBooleans(Data):
    """Eight bits up to LLVM 22, and a splat after it. The version is known only once the whole text has been seen."""

    def __init__(self, byte: int, count: int, evidence: Evidence) -> None:
        self._byte, self.size, self._evidence = byte, count, evidence

    def read(self, start: int, stop: int) -> Buffer:
        step = int(self._evidence.packs_booleans)
        return bytes([self._byte >> index * step & 1 for index in range(start, stop)])


class ElementsReader(AttributeReader):
    def __init__(self, source: Source, floats: FloatLiterals) -> None:
        super().__init__(source, floats)
        self.phrases["NUMBERS"] = self._scan_numbers

    def _scan_numbers(self, match: re.Match[str]) -> tuple[NumberList, int] | None:
        found = number_lists.scan(match[0], match.start())
        return None if found is None else (found, match.end())

    def blob(self, name: str) -> Blob:
        return self.document.blobs.setdefault(name, Blob(name))

    def dense_resource(self, key: Token, type: Type) -> Attribute:
        blob = self.blob(self.string_of(key))
        if not isinstance(type, TensorType | CompositeType) or type.element is type:
            raise FoldError("`dense_resource` expected a shaped type", key.position)
        if type.count is not None and _holds_numbers(type):
            return Elements(type, blob)
        return OpaqueElements(f"dense_resource<{strings.key(blob.name)}>", type)

    def dense(self, keyword: Token, literal: Literal, type: Type) -> Attribute:
        shape = _static_shape(type, keyword.position)
        numeric = _holds_numbers(type) and not isinstance(type.element, Mxint8Type)
        if isinstance(literal, Token) and literal.type == "NUMBERS":
            numbers_list: NumberList = literal.value
            if numeric and numbers_list.shape == shape and (stored := self._in_bulk(numbers_list, type)):
                return self._elements(type, Bytes(stored))
            literal = self.parse("literal", literal.position, literal.position + len(numbers_list.text))
        if isinstance(literal, Token) and literal.type == "STRING" and numeric:
            return self._elements(type, self._hex_elements(literal, type))
        leaves = _leaves(literal, type, keyword.position)
        if not numeric:
            return self._other_elements(leaves, type, keyword.position)
        for leaf in leaves:
            if not isinstance(leaf, Token) or leaf.type == "STRING":
                raise FoldError("expected element literal of primitive type", keyword.position)
        return self._elements(type, _stored(self.patterns(leaves, literal_type(type.element)), type))

    def _elements(self, type: Type, data: Data) -> Elements:
        if type.format is BOOL:
            self.document.written_booleans.add(data)
        return Elements(type, data)

    def _in_bulk(self, literal: NumberList, type: Type) -> Buffer | None:
        element = literal_type(type.element)
        try:
            return literal.stored(element, cache(lambda word: self.pattern(word, element)))
        except FoldError:
            return None  # reading the numbers one by one finds the place

    def hex_string(self, literal: Token) -> Data:
        if not literal.text.startswith('"0x'):
            raise FoldError("expected string containing hex digits starting with `0x`", literal.position)
        return self.source.hex(literal.text[3:-1], literal.position)

    def _hex_elements(self, literal: Token, type: Type) -> Data:
        data, format, count = self.hex_string(literal), type.format, type.count
        assert format is not None and count is not None
        if format is BOOL and data.size == 1:
            byte = data.whole()[0]
            if byte not in (0, 0xFF) and 1 < count <= 8:
                return OneByteOfBooleans(byte, count, self.evidence)
            if byte not in (0, 0xFF) and count > 8:
                self.evidence.since(Era.LLVM24_ATTRDICT)
        elif format is BOOL and data.size and data.size == (count + 7) // 8:
            self.evidence.until(Era.LLVM22)
            return unpack_bits(data, count)
        elif data.size not in (format.size, format.size * count):
            sizes = f"{data.size} bytes, where {format.size * count} are needed"
            raise FoldError(
                f"elements hex data size is invalid for provided type: '{type}' ({sizes})", literal.position
            )
        elif format is BOOL and data.size:
            self.evidence.since(Era.LLVM24_ATTRDICT)
        if format.bits % 8 and data.size <= INLINE_LIMIT * format.size:  # unused bits would hide that it is a splat
            return _stored(_patterns(data.whole(), format), type)
        return data

    def _other_elements(self, leaves: list[Literal], type: Type, position: int) -> Attribute:
        """Complex numbers, f80 and f128, and strings, which are how any other element type is written."""
        element = type.element
        part = element.parts[1] if isinstance(element, CompositeType) and element.text.startswith("complex") else None
        if isinstance(part or element, FloatType | IntegerType) and [getattr(each, "type", "") for each in leaves] == [
            "STRING"
        ]:
            self.hex_string(leaves[0])
            return OpaqueElements(f'dense<"0x{self.string_of(leaves[0])[2:].upper()}">', type)
        words = []
        for leaf in leaves:
            if isinstance(leaf, tuple) != bool(part):
                raise FoldError(f"expected {'a' if part else 'no'} complex element for '{element}'", position)
            if isinstance(part, Type):
                words.append(f"({self._number_text(leaf[0], part)},{self._number_text(leaf[1], part)})")
            elif isinstance(element, FloatType | IntegerType):
                words.append(self._number_text(leaf, element))
            elif leaf.type == "STRING":
                words.append(strings.quoted(self.string_of(leaf)))
            else:
                raise FoldError(f"expected string token, got {leaf.text[:40]}", leaf.position)
        text = f"dense<{listed(words, type.static or ())}>"
        if isinstance(element, Mxint8Type) and all(re.fullmatch(r'"0x[\da-fA-F]{2}"', word) for word in words):
            return StringElements(type, Bytes(bytes.fromhex("".join([word[3:5] for word in words]))), text)
        return OpaqueElements(text, type)

    def _number_text(self, literal: Token, type: Type) -> str:
        if literal.type == "STRING":
            raise FoldError("expected element literal of primitive type", literal.position)
        if isinstance(type, FloatType) and type.format is None:
            return numbers.wide_float_text(literal.text, type)
        return numbers.printer_of(type)(*self.patterns([literal], type))

    def dense_with_type_first(self, keyword: Token, type: Type, value: Attribute) -> Attribute:
        self.evidence.since(Era.LLVM24_ATTRDICT)
        _static_shape(type, keyword.position)
        element, patterns = literal_type(type.element), []
        for leaf in _leaves(_as_lists(value), type, keyword.position):
            if isinstance(leaf, NumberAttr) and leaf.type is element and _holds_numbers(type):
                patterns.append(leaf.pattern)
            elif isinstance(leaf, BoolAttr) and element is I1:
                patterns.append(int(leaf.value))
            else:
                raise FoldError(f"expected each element to be a number of type '{element}'", keyword.position)
        if not _holds_numbers(type):
            raise FoldError(f"'{element}' is not an element type that holds numbers", keyword.position)
        return self._elements(type, _stored(patterns, type))

    def sparse(self, keyword: Token, indices: Literal, values: Literal, type: Type) -> Attribute:
        shape = _static_shape(type, keyword.position)
        if indices is None:
            return OpaqueElements("sparse<>", type)
        places = self.dense(keyword, indices, tensor(_shape_of(indices) or (1, len(shape)), I64))
        count = (places.value.type.static or (1,))[0]
        if places.value.type.static not in ((count, len(shape)), (count,) * (len(shape) == 1)):
            raise FoldError(f"expected each sparse index to have {len(shape)} coordinates", keyword.position)
        if any(
            not 0 <= place < shape[index % len(shape)]
            for index, place in enumerate(places.value.numbers if shape else ())
        ):
            raise FoldError("a sparse index is not contained within the value shape", keyword.position)
        stored = self.dense(keyword, values, tensor([count], type.element))
        return OpaqueElements(
            f"sparse<{self._literal_text(places)}, {self._literal_text(stored)}>" if count else "sparse<>", type
        )

    def _literal_text(self, elements: Attribute) -> str:
        if not isinstance(elements, Elements) or isinstance(elements, StringElements):
            return str(getattr(elements, "text", elements.value)).removeprefix("dense<")[:-1]
        words = list(map(numbers.printer_of(elements.type.element), elements.patterns or ()))
        return listed(words, elements.type.static or ())


def _holds_numbers(type: Type) -> bool:
    element = literal_type(type.element)
    return isinstance(element, IntegerType | IndexType | FloatType) and bool(element.format and element.format.bits)


def _static_shape(type: Type, position: int) -> tuple[int, ...]:
    if not isinstance(type, TensorType | CompositeType) or type.element is type:
        raise FoldError("elements literal must be a shaped type", position)
    if type.static is None:
        raise FoldError("elements literal type must have static shape", position)
    return type.static


def _stored(patterns: Iterable[int], type: Type) -> Data:
    assert type.format is not None
    size = type.format.size
    return Bytes(b"".join([pattern.to_bytes(size, "little") for pattern in patterns]))


def _patterns(raw: bytes, format: Format) -> list[int]:
    return [
        int.from_bytes(raw[at : at + format.size], "little") & format.mask for at in range(0, len(raw), format.size)
    ]


def _as_lists(value: Attribute) -> Literal:
    return [_as_lists(each) for each in value.value] if isinstance(value, ArrayAttr) else value


def _shape_of(literal: Literal) -> tuple[int, ...]:
    """Judged by the first item at each level."""
    return (len(literal), *_shape_of(literal[0] if literal else None)) if isinstance(literal, list) else ()


def _leaves(literal: Literal, type: Type, position: int) -> list[Literal]:
    """The elements of a literal of the type's shape, or its one element if it is a splat."""
    if literal is None:
        if type.count:
            raise FoldError(f"parsed zero elements, but type ('{type}') expected at least 1", position)
        return []
    shape, level = _shape_of(literal), [literal]
    for size in shape:
        if any(not isinstance(each, list) or len(each) != size for each in level):
            raise FoldError("tensor literal is invalid; ranks are not consistent between elements", position)
        level = [item for each in level for item in each]
    if any(isinstance(each, list) for each in level):
        raise FoldError("tensor literal is invalid; ranks are not consistent between elements", position)
    if shape and shape != type.static:
        shapes = f"({list(shape)}) does not match type ({list(type.static or ())})"
        raise FoldError(f"inferred shape of elements literal {shapes}", position)
    return level
