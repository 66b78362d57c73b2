"""The actions for `dense`, `dense_resource` and `sparse`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import cycle
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.ir import strings
from tosa_fold.ir.attributes import ArrayAttr, Attribute, BoolAttr, NumberAttr, OpaqueElements
from tosa_fold.ir.data import Buffer, Bytes, Data, pack_patterns, unpack_patterns
from tosa_fold.ir.elements import INLINE_LIMIT, Elements
from tosa_fold.ir.types import (
    I1,
    I64,
    BlockScaledType,
    CompositeType,
    FloatType,
    IndexType,
    IntegerType,
    TensorType,
    Type,
    tensor,
)
from tosa_fold.numerics.formats import BOOL
from tosa_fold.syntax import numbers
from tosa_fold.syntax.elements import holds_strings, listed, literal_type
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.printing.attributes import sparse_literal
from tosa_fold.syntax.reading.booleans import booleans
from tosa_fold.syntax.reading.reader import Reader, Section
from tosa_fold.syntax.tables import TABLES
from tosa_fold.versions import Version

Literal = Any  # a token, a pair of tokens for a complex number, or a list of literals
_RAGGED = "tensor literal is invalid; ranks are not consistent between elements"


class ElementsSection(Section):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        reader.parser.phrases["ELEMENTS"] = self._scan

    def _scan(self, match: re.Match[str]) -> tuple[Attribute, int] | None:
        keyword, text, type_text = match.groups()
        is_row, position = text[0] == "[", match.start(2)
        words = text[1:-1].split(", ") if is_row else [text]
        terminal = TABLES.terminals["STRING" if text[0] == '"' else "NUMBER" if keyword == "dense" else "NAME"]
        type = self.reader.type_at(type_text, match.start(3))
        if type is None or not all(map(terminal.pattern.fullmatch, words)) or (is_row and keyword != "dense"):
            return None
        tokens = [Token(terminal.name, word, position) for word in words]
        try:
            if keyword == "dense":
                return self.dense(tokens[0], tokens if is_row else tokens[0], type), match.end()
            return self.dense_resource(tokens[0], type), match.end()
        except FoldError:  # token by token, it gets its exact place
            return None

    def dense_resource(self, key: Token, type: Type) -> Attribute:
        blob = self.document.blob(self.reader.string(key))
        if not isinstance(type, (TensorType, CompositeType)) or type.element is type:
            raise FoldError("`dense_resource` expected a shaped type", key.position)
        if type.count is not None and _holds_numbers(type):
            return Elements(type, blob)
        return OpaqueElements(f"dense_resource<{strings.key(blob.name)}>", type)

    def dense(self, keyword: Token, literal: Literal, type: Type) -> Attribute:
        shape = _static_shape(type, keyword.position)
        numeric = _holds_numbers(type) and not holds_strings(type.element)
        if isinstance(literal, Token) and literal.type == "NUMBERS":
            if numeric and (stored := self._in_bulk(literal, type, shape)):
                return self._listed(type, Bytes(stored))
            literal = self.reader.parser.parse("literal", literal.position, literal.position + len(literal.text))
        if isinstance(literal, Token) and literal.type == "STRING" and numeric:
            return Elements(type, self._hex_elements(literal, type))
        if not numeric:
            return self._other_elements(literal, type, keyword.position)
        leaves = _leaves(literal, type, keyword.position)
        for leaf in leaves:
            if not isinstance(leaf, Token) or leaf.type == "STRING":
                raise FoldError("expected element literal of primitive type", keyword.position)
        return self._listed(type, _stored(self.reader.patterns(leaves, literal_type(type.element)), type))

    def _listed(self, type: Type, data: Data) -> Elements:
        self.document.listed.add(data)
        return Elements(type, data)

    def _in_bulk(self, literal: Token, type: Type, shape: tuple[int, ...]) -> Buffer | None:
        from tosa_fold.syntax.reading import number_lists  # it needs NumPy

        return number_lists.stored(literal, literal_type(type.element), shape, self.reader.literals)

    def _hex_elements(self, literal: Token, type: Type) -> Data:
        data, format, count = self.reader.hex(literal), type.format, type.count
        assert format is not None and count is not None
        if format is BOOL and (unpacked := booleans(data, count, self.reader.evidence)):
            return unpacked
        _check_size(data, format.size, type, literal.position)
        if format.bits % 8 and data.size <= INLINE_LIMIT:  # unused bits would hide that it is a splat
            return _stored(unpack_patterns(data.whole(), format), type)
        return data

    def _other_elements(self, literal: Literal, type: Type, position: int) -> Attribute:
        """Complex numbers, f80 and f128, and strings, which are how any other element type is written."""
        element = type.element
        part = element.parts[1] if isinstance(element, CompositeType) and element.name == "complex" else None
        number = part or element
        if isinstance(number, (FloatType, IntegerType)) and isinstance(literal, Token) and literal.type == "STRING":
            return OpaqueElements(f"dense<{self._wide_hex(literal, number, type)}>", type)
        words = []
        for leaf in _leaves(literal, type, position):
            if isinstance(leaf, tuple) != bool(part):
                raise FoldError(f"expected {'a' if part else 'no'} complex element for '{element}'", position)
            if isinstance(part, Type):
                words.append(f"({self._number_text(leaf[0], part)},{self._number_text(leaf[1], part)})")
            elif isinstance(element, (FloatType, IntegerType)):
                words.append(self._number_text(leaf, element))
            elif leaf.type == "STRING":
                words.append(strings.quoted(self.reader.string(leaf)))
            else:
                raise FoldError(f"expected string token, got {leaf.text[:40]}", leaf.position)
        if holds_strings(element) and all(re.fullmatch(r'"0x[\da-fA-F]{2}"', word) for word in words):
            return Elements(type, Bytes(bytes.fromhex("".join([word[3:5] for word in words]))))
        return OpaqueElements(f"dense<{listed(words, type.static or ())}>", type)

    def _wide_hex(self, literal: Token, number: Type, type: Type) -> str:
        data, format = self.reader.hex(literal), number.format
        size = format.size if format else number.bits // 8
        _check_size(data, size if number is type.element else 2 * size, type, literal.position)
        if format is None or not size or data.size > 2 * size * INLINE_LIMIT:
            return f'"0x{self.reader.string(literal)[2:].upper()}"'
        words = list(map(numbers.printer_of(number), unpack_patterns(data.whole(), format)))
        return listed([f"({real},{imaginary})" for real, imaginary in zip(words[::2], words[1::2])], type.static or ())

    def _number_text(self, literal: Token, type: Type) -> str:
        if literal.type == "STRING":
            raise FoldError("expected element literal of primitive type", literal.position)
        if isinstance(type, FloatType) and type.format is None:
            return numbers.wide_float_text(literal.text, type)
        return numbers.printer_of(type)(*self.reader.patterns([literal], type))

    def dense_with_type_first(self, keyword: Token, type: Type, value: Attribute) -> Attribute:
        self.reader.evidence.since(Version.LLVM24_ATTRDICT)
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
        return self._listed(type, _stored(patterns, type))

    def sparse(self, keyword: Token, indices: Literal, values: Literal, type: Type) -> Attribute:
        shape = _static_shape(type, keyword.position)
        if indices is None:
            return OpaqueElements("sparse<>", type)
        if not shape or isinstance(type.element, BlockScaledType):
            raise FoldError(f"'{type}' cannot be sparse", keyword.position)
        layout = _shape_of(indices) or (1, len(shape))
        if layout[1:] != (len(shape),) and (len(layout), len(shape)) != (1, 1):
            raise FoldError(f"expected each sparse index to have {len(shape)} coordinates", keyword.position)
        places = self.dense(keyword, indices, tensor(layout, I64))
        if not all(0 <= place < size for place, size in zip(places.value.values, cycle(shape))):
            raise FoldError("a sparse index is not contained within the value shape", keyword.position)
        stored = self.dense(keyword, values, tensor(layout[:1], type.element))
        texts = [sparse_literal(places), sparse_literal(stored)]
        if layout[0] > 1 and texts[0].isdigit():  # a splat would be read as one index
            texts[0] = str([[int(texts[0])] * len(shape)] * layout[0])
        elements = OpaqueElements(f"sparse<{', '.join(texts) if layout[0] else ''}>", type)
        elements.sparse = places, stored
        return elements


def _check_size(data: Data, size: int, type: Type, position: int) -> None:
    needed = size * (type.count or 0)
    if data.size not in (size, needed):
        sizes = f"{data.size} bytes, where {needed} are needed"
        raise FoldError(f"elements hex data size is invalid for provided type: '{type}' ({sizes})", position)


def _holds_numbers(type: Type) -> bool:
    element = literal_type(type.element)
    return isinstance(element, (IntegerType, IndexType, FloatType)) and bool(element.format and element.format.bits)


def _static_shape(type: Type, position: int) -> tuple[int, ...]:
    if not isinstance(type, (TensorType, CompositeType)) or type.element is type:
        raise FoldError("elements literal must be a shaped type", position)
    if type.static is None:
        raise FoldError("elements literal type must have static shape", position)
    return type.static


def _stored(patterns: Iterable[int], type: Type) -> Data:
    assert type.format is not None
    return pack_patterns(patterns, type.format)


def _as_lists(value: Attribute) -> Literal:
    return list(map(_as_lists, value.value)) if isinstance(value, ArrayAttr) else value


def _shape_of(literal: Literal) -> tuple[int, ...]:
    """The shape of nested lists, judged by the first item at each level."""
    return (len(literal), *_shape_of(literal[0] if literal else None)) if isinstance(literal, list) else ()


def _leaves(literal: Literal, type: Type, position: int) -> list[Literal]:
    """The elements of a literal of the type's shape, or its one element if it is a splat."""
    if literal is None:
        if type.count:
            raise FoldError(f"parsed zero elements, but type ('{type}') expected at least 1", position)
        return []
    shape, level = _shape_of(literal), [literal]
    for size in shape:
        if any(not isinstance(row, list) or len(row) != size for row in level):
            raise FoldError(_RAGGED, position)
        level = [item for row in level for item in row]
    if any(isinstance(item, list) for item in level):
        raise FoldError(_RAGGED, position)
    if shape and shape != type.static:
        shapes = f"({list(shape)}) does not match type ({list(type.static or ())})"
        raise FoldError(f"inferred shape of elements literal {shapes}", position)
    return level
