"""The encodings of the builtin attributes."""

from __future__ import annotations

from functools import partial

from tosa_fold.bytecode.format import Code
from tosa_fold.bytecode.reading.builtin_types import size_text
from tosa_fold.bytecode.reading.cursor import Cursor
from tosa_fold.bytecode.reading.encodings import (
    ATTRIBUTE,
    ELEMENTS,
    LOCATION,
    STRING_ATTR,
    SYMBOL,
    TYPE,
    blob,
    data,
    encoding,
    many,
    number,
    pair,
    rest,
    signed,
    string,
    strings_to_end,
)
from tosa_fold.errors import FoldError
from tosa_fold.ir import strings
from tosa_fold.ir.attributes import (
    ArrayAttr,
    Attribute,
    BoolAttr,
    DenseArrayAttr,
    DictAttr,
    DistinctAttr,
    NumberAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    UnitAttr,
)
from tosa_fold.ir.data import Bytes, Data, unpack_bits, unpack_patterns
from tosa_fold.ir.elements import INLINE_LIMIT, Blob, Elements
from tosa_fold.ir.locations import UNKNOWN, CallSiteLocation, FileLocation, FusedLocation, Location, NameLocation
from tosa_fold.ir.types import I1, FloatType, IndexType, IntegerType, QuantType, TensorType, Type
from tosa_fold.numerics.formats import BOOL
from tosa_fold.syntax import limits
from tosa_fold.syntax.elements import listed
from tosa_fold.syntax.printing.attributes import inline_text, sparse_literal

_attribute = partial(encoding, "builtin", "attribute")

_attribute(Code.STRING, string)(StringAttr)
_attribute(Code.TYPE, TYPE)(TypeAttr)
_attribute(Code.UNIT)(UnitAttr)
_attribute(Code.DISTINCT, ATTRIBUTE)(DistinctAttr)


@_attribute(Code.ARRAY, many(ATTRIBUTE))
def _array(items: list[Attribute]) -> Attribute:
    return ArrayAttr(tuple(items))


@_attribute(Code.DICTIONARY, many(pair(STRING_ATTR, ATTRIBUTE)))
def _dictionary(pairs: list[tuple[StringAttr, Attribute]]) -> Attribute:
    entries = {name.value: value for name, value in pairs}
    if "" in entries or len(entries) < len(pairs):
        raise FoldError("a dictionary has a name that is empty, or one name twice")
    return DictAttr.of(entries)


@_attribute(Code.TYPED_STRING, string, TYPE)
def _typed_string(value: str, type: Type) -> str:
    return f"{strings.quoted(value)} : {inline_text(type)}"


@_attribute(Code.FLAT_SYMBOL, STRING_ATTR)
def _flat_symbol(name: StringAttr) -> Attribute:
    return SymbolAttr((name.value,))


@_attribute(Code.SYMBOL, STRING_ATTR, many(SYMBOL))
def _symbol(root: StringAttr, nested: list[SymbolAttr]) -> Attribute:
    return SymbolAttr((root.value, *[symbol.value for symbol in nested]))


# Numbers


def _bits(cursor: Cursor, width: int) -> int:
    """An integer of a known width: a byte, a varint, or a list of 64-bit words."""
    if width <= 64:
        return (cursor.byte() if width <= 8 else cursor.signed()) % (1 << width)
    words = [word.to_bytes(8, "little", signed=True) for word in cursor.listed(Cursor.signed)]
    return int.from_bytes(b"".join(words), "little") % (1 << width)


@_attribute(Code.INTEGER, TYPE, rest)
def _integer(type: Type, cursor: Cursor) -> Attribute:
    if not isinstance(type, IntegerType | IndexType) or type.format is None:
        raise FoldError(f"expected an integer attribute to have an integer or index type, but got '{type}'")
    pattern = _bits(cursor, type.format.bits)
    return BoolAttr(bool(pattern)) if type is I1 else NumberAttr(pattern, type)


@_attribute(Code.FLOAT, TYPE, rest)
def _float(type: Type, cursor: Cursor) -> Attribute | str:
    if not isinstance(type, FloatType):
        raise FoldError(f"expected a float attribute to have a float type, but got '{type}'")
    if type.format is None:
        return f"0x{_bits(cursor, type.bits):X} : {type}"
    return NumberAttr(_bits(cursor, type.format.bits), type)


@_attribute(Code.DENSE_ARRAY, TYPE, number, data)
def _dense_array(element: Type, count: int, stored: Data) -> Attribute:
    format = element.format if isinstance(element, IntegerType | FloatType) else None
    if format is None or not format.bits or (format.bits % 8 and element is not I1):
        raise FoldError(f"a dense array cannot hold '{element}'")
    if stored.size != count * format.size:
        raise FoldError(f"a dense array of {count} '{element}' has {stored.size} bytes")
    return DenseArrayAttr(unpack_patterns(stored.whole(), format), element)


# Elements


def _holds_numbers(type: Type) -> bool:
    is_tensor = isinstance(type, TensorType) and type.count is not None and not isinstance(type.element, QuantType)
    return is_tensor and bool(type.format and type.format.bits)


@_attribute(Code.DENSE_RESOURCE, TYPE, blob)
def _dense_resource(type: Type, home: Blob) -> Attribute | str:
    if _holds_numbers(type):
        return Elements(type, home)
    return f"dense_resource<{strings.key(home.name)}> : {inline_text(type)}"


@_attribute(Code.DENSE, TYPE, data)
def _dense(type: Type, stored: Data) -> Attribute | str:
    """Dense elements. Their bytes are those that text writes as hex, so rare kinds go to the text reader."""
    format, count = type.format, type.count
    if count is None or type.element is type:
        raise FoldError(f"expected dense elements to have a static shape, but their type is '{type}'")
    if format is BOOL and not isinstance(type.element, QuantType):
        return Elements(type, _booleans(stored, count))
    if format and _holds_numbers(type):
        if stored.size not in (format.size, format.size * count):
            raise FoldError(f"'{type}' takes {format.size * count} bytes, but its data has {stored.size}")
        if format.bits % 8 == 0 or stored.size > INLINE_LIMIT:  # else spare bits would hide that it is a splat
            return Elements(type, stored)
    return f'dense<"0x{stored.whole().hex()}"> : {inline_text(type)}'


def _booleans(stored: Data, count: int) -> Data:
    """A byte for each boolean. Releases pack them eight to a byte; some builds before LLVM 23 did not."""
    if stored.size == 1 and (stored.whole() in b"\x00\xff" or not 1 < count <= 8):
        return Bytes(bytes([any(stored.whole())]))
    if stored.size == (count + 7) // 8:
        return unpack_bits(stored, count) if count else stored
    if stored.size != count:
        raise FoldError(f"{count} elements of i1 cannot take {stored.size} bytes")
    return Bytes(bytes(map(bool, stored.whole())))


@_attribute(Code.DENSE_STRINGS, TYPE, number, strings_to_end)
def _dense_strings(type: Type, is_splat: int, values: list[str]) -> str:
    if type.count is None or len(values) != (1 if is_splat else type.count):
        raise FoldError(f"{len(values)} strings do not fill the type '{type}'")
    return f"dense<{listed(list(map(strings.quoted, values)), type.static or ())}> : {inline_text(type)}"


@_attribute(Code.SPARSE, TYPE, ELEMENTS, ATTRIBUTE)
def _sparse(type: Type, indices: Elements, values: Attribute) -> str:
    literals = [sparse_literal(indices), sparse_literal(values)]
    return f"sparse<{', '.join(literals) if indices.count else ''}> : {inline_text(type)}"


# Locations

_attribute(Code.UNKNOWN_LOCATION)(lambda: UNKNOWN)
_attribute(Code.CALL_SITE, LOCATION, LOCATION)(CallSiteLocation)


@_attribute(Code.NAME_LOCATION, STRING_ATTR, LOCATION)
def _name_location(name: StringAttr, child: Location) -> Attribute:
    return NameLocation(name.value, child)


@_attribute(Code.FUSED, many(LOCATION))
@_attribute(Code.FUSED_WITH_METADATA, many(LOCATION), ATTRIBUTE)
def _fused(members: list[Location], metadata: Attribute | None = None) -> Attribute:
    return FusedLocation(tuple(members), metadata)


@_attribute(Code.FILE_POINT, STRING_ATTR, pair(number, number))
@_attribute(Code.FILE_RANGE, STRING_ATTR, many(number))
def _file_location(file: StringAttr, numbers: list[int]) -> Attribute:
    """The numbers are a line, a column, an end line and an end column, of which three leave out the end line."""
    if len(numbers) > 4 or max(numbers, default=0) >> 32:
        raise FoldError("invalid lines and columns in a location")
    line, column, *_ = *numbers, 0, 0
    end_line = numbers[2] if len(numbers) == 4 else line
    return FileLocation(file.value, line, column, end_line, numbers[-1] if len(numbers) > 2 else column)


# Layouts, which were text before LLVM 24

_IDENTITY, _PERMUTATION, _PROJECTION, _GENERAL = range(4)
_OPERATORS = {3: "+", 4: "*", 5: "mod", 6: "floordiv", 7: "ceildiv"}


def _affine_names(letter: str, count: int) -> str:
    if count > limits.LITERAL_LENGTH:
        raise FoldError("affine expression is longer than the limit")
    return ", ".join([f"{letter}{index}" for index in range(count)])


def _affine_expression(cursor: Cursor, depth: int = 0) -> str:
    kind = cursor.number()
    if kind <= 2:
        return f"{'ds'[kind]}{cursor.number()}" if kind < 2 else str(cursor.signed())
    if kind not in _OPERATORS or depth > limits.NESTING:
        raise cursor.error("invalid affine expression")
    return f"({_affine_expression(cursor, depth + 1)} {_OPERATORS[kind]} {_affine_expression(cursor, depth + 1)})"


@_attribute(Code.AFFINE_MAP, number, rest)
def _affine_map(header: int, cursor: Cursor) -> str:
    rank, kind = divmod(header, 4)
    dimensions = results = _affine_names("d", rank)
    symbols = _affine_names("s", cursor.number() if kind == _GENERAL else 0)
    if kind == _GENERAL:
        results = ", ".join(cursor.listed(_affine_expression))
    elif kind != _IDENTITY:
        results = ", ".join([f"d{cursor.number()}" for _ in range(rank if kind == _PERMUTATION else cursor.count())])
    return f"affine_map<({dimensions})[{symbols}] -> ({results})>"


@_attribute(Code.INTEGER_SET, number, number, rest)
def _integer_set(rank: int, symbol_count: int, cursor: Cursor) -> str:
    constraints = [f"{side} {'==' if cursor.byte() else '>='} 0" for side in cursor.listed(_affine_expression)]
    return f"affine_set<({_affine_names('d', rank)})[{_affine_names('s', symbol_count)}] : ({', '.join(constraints)})>"


@_attribute(Code.STRIDED, signed, many(signed))
def _strided(offset: int, strides: list[int]) -> str:
    return f"strided<[{', '.join(map(size_text, strides))}], offset: {size_text(offset)}>"
