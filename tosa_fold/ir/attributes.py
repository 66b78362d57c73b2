"""Attributes other than tensors of data. They are interned, and `value` is their content as a Python value."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from tosa_fold.ir.interning import Interning
from tosa_fold.ir.strings import to_bytes
from tosa_fold.ir.types import I1, I64, Type
from tosa_fold.numerics.formats import Number

_FIELD = r'(\w+)\s*=\s*(?:(-?\d{1,19})(?![\w.])|(\[[^\]]*\])|"?([\w.]+))'


class Attribute:
    """The base of all attributes."""

    value: Any


class Interned(Attribute, metaclass=Interning):
    """An attribute that is the same object as every equal one."""


class UnitAttr(Interned):
    value = True


class BoolAttr(Interned):
    def __init__(self, value: bool) -> None:
        self.value = bool(value)


class NumberAttr(Interned):
    """An integer or a float, held as its bit pattern so that -0.0 and each NaN stay themselves."""

    def __init__(self, pattern: int, type: Type) -> None:
        assert type.format is not None
        self.pattern, self.type, self.value = pattern, type, type.format.decode(pattern)

    @staticmethod
    def of(number: Number, type: Type) -> NumberAttr:
        assert type.format is not None
        return NumberAttr(type.format.encode(number), type)


class StringAttr(Interned):
    """Bytes that are not UTF-8 are held as surrogates, as `surrogateescape` does."""

    def __init__(self, value: str) -> None:
        self.value = value


class TypeAttr(Interned):
    def __init__(self, value: Type) -> None:
        self.value = value


class EnumAttr(Interned):
    """`#tosa.nan_mode<IGNORE>` has the `enum` "tosa.nan_mode". A bare `IGNORE` has none until its op names one."""

    def __init__(self, enum: str, value: str) -> None:
        self.enum, self.value = enum, value


class DenseArrayAttr(Interned):
    """`array<i32: 1, 0>`, held as bit patterns."""

    def __init__(self, patterns: tuple[int, ...], element: Type) -> None:
        assert element.format is not None
        self.patterns, self.element, self.value = patterns, element, tuple(map(element.format.decode, patterns))

    @staticmethod
    def of(numbers: Any, element: Type) -> DenseArrayAttr:
        assert element.format is not None
        return DenseArrayAttr(tuple(map(element.format.encode, numbers)), element)


class ArrayAttr(Interned):
    def __init__(self, value: tuple[Attribute, ...]) -> None:
        self.value = value


class DictAttr(Interned):
    """`entries` are sorted by name."""

    def __init__(self, entries: tuple[tuple[str, Attribute], ...]) -> None:
        self.entries, self.value = entries, dict(entries)

    @staticmethod
    def of(entries: Mapping[str, Attribute]) -> DictAttr:
        return DictAttr(sorted_entries(entries))


class SymbolAttr(Interned):
    """`@outer::@inner` is the path ("outer", "inner"); `value` is its first name."""

    def __init__(self, path: tuple[str, ...]) -> None:
        self.path, self.value = path, path[0]


class OpaqueAttr(Interned):
    """An attribute that is only passed through: `value` is its text."""

    def __init__(self, value: str) -> None:
        self.value = value

    @cached_property
    def fields(self) -> dict[str, Attribute]:
        """The fields of a struct such as `#tosa.pad_quant<input_zp = 1>`: i64s, strings and arrays of strings."""
        fields: dict[str, Attribute] = {}
        for name, number, words, word in re.findall(_FIELD, self.value):
            if number and int(number) in range(-(1 << 63), 1 << 63):
                fields[name] = NumberAttr.of(int(number), I64)
            elif word:
                fields[name] = StringAttr(word)
            elif words:
                fields[name] = ArrayAttr(tuple(map(StringAttr, re.findall(r"\w+", words))))
        return fields


class OpaqueElements(OpaqueAttr):
    """Elements that are only passed through: complex numbers, strings, sparse tensors. `value` lacks the `: type`."""

    sparse: tuple[Attribute, Attribute] | None = None  # the indices and the values, of a sparse tensor that has any

    def __init__(self, value: str, type: Type) -> None:
        self.value, self.type = value, type


class TypedStringAttr(Interned):
    def __init__(self, value: str, type: Type) -> None:
        self.value, self.type = value, type


class AffineAttr(Interned):
    """`kind` is "map" or "set"; `value` is the text between the angle brackets."""

    def __init__(self, kind: str, value: str) -> None:
        self.kind, self.value = kind, value


class DistinctAttr(Attribute):
    """Equal to nothing but itself."""

    def __init__(self, value: Attribute) -> None:
        self.value = value


def sorted_entries(entries: Mapping[str, Attribute]) -> tuple[tuple[str, Attribute], ...]:
    """The entries of a dictionary in MLIR's order, which is that of their names' bytes."""
    if len(entries) < 2:
        return tuple(entries.items())
    return tuple([(name, entries[name]) for name in sorted(entries, key=to_bytes)])


def type_of(attribute: Attribute | None) -> Type | None:
    """The type of a number, a boolean, elements or a typed string. Other attributes have none."""
    return I1 if isinstance(attribute, BoolAttr) else getattr(attribute, "type", None)
