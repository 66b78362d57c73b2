"""What an op may ask of an attribute. Each alias annotates a keyword parameter, which gets the Python value."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any

from tosa_fold.ir.attributes import (
    ArrayAttr,
    Attribute,
    BoolAttr,
    DenseArrayAttr,
    DictAttr,
    EnumAttr,
    NumberAttr,
    OpaqueAttr,
    OpaqueElements,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    UnitAttr,
)
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.types import I32, I64, INDEX, FunctionType, Type


class AttributeKind:
    """What an op accepts under one attribute name. `summary` says it in MLIR's words."""

    enum = ""  # such as "tosa.nan_mode"
    cases: tuple[str, ...] = ()  # of that enum
    required = True

    def __init__(
        self, summary: str, accepts: Callable[[Any], bool], make: Callable[[Any], Attribute] | None = None
    ) -> None:
        self.summary, self.accepts, self._make = summary, accepts, make

    def wrap(self, value: Any) -> Attribute:
        """The attribute for a Python value. An `Attribute` is returned as it is."""
        if isinstance(value, Attribute):
            return value
        if self._make is None:
            raise TypeError(f"{value!r} does not say which {self.summary} is meant")
        return self._make(value)

    def view(self, attribute: Attribute) -> Any:
        """What an op's body gets: the Python value if that stands for the attribute, else the attribute."""
        return attribute if self._make is None else attribute.value

    def optional(self) -> AttributeKind:
        twin = object.__new__(AttributeKind)
        vars(twin).update(vars(self), required=False)
        return twin


def _instance(summary: str, of: type, make: Callable[[Any], Attribute] | None = None) -> AttributeKind:
    return AttributeKind(summary, lambda each: isinstance(each, of), make)


def _integer(type: Type) -> AttributeKind:
    return AttributeKind(
        f"{type.text[1:]}-bit signless integer attribute",
        lambda each: isinstance(each, NumberAttr) and each.type is type,
        lambda number: NumberAttr.of(number, type),
    )


def _array(element: Type, length: int | None = None) -> AttributeKind:
    return AttributeKind(
        f"{element} dense array attribute{f' with exactly {length} elements' if length else ''}",
        lambda each: isinstance(each, DenseArrayAttr) and each.element is element and length in (None, len(each.value)),
        lambda numbers: DenseArrayAttr.of(numbers, element),
    )


def _type(summary: str, accepts: Callable[[Type], bool]) -> AttributeKind:
    return AttributeKind(summary, lambda each: isinstance(each, TypeAttr) and accepts(each.value), TypeAttr)


def _enum(enum: str, summary: str, *cases: str) -> AttributeKind:
    kind = AttributeKind(
        summary,
        lambda each: isinstance(each, EnumAttr) and each.enum == enum and each.value in cases,
        lambda case: EnumAttr(enum, case),
    )
    kind.enum, kind.cases = enum, cases
    return kind


def _is_elements(attribute: Attribute) -> bool:
    return isinstance(attribute, (Elements, OpaqueElements)) or (
        type(attribute) is OpaqueAttr and attribute.value.startswith("#")  # another dialect's way to hold data
    )


def _is_index_elements(attribute: Attribute) -> bool:
    return isinstance(attribute, Elements) and attribute.type.element is INDEX and not attribute.blob


def _is_dictionaries(attribute: Attribute) -> bool:
    return isinstance(attribute, ArrayAttr) and all(isinstance(each, DictAttr) for each in attribute.value)


Ints = tuple[int, ...]
_ACCUMULATORS = ("i32", "i48", "i64", "f16", "bf16", "f32")

Flag = Annotated[bool, _instance("unit attribute", UnitAttr, lambda _: UnitAttr())]
Bool = Annotated[bool, _instance("bool attribute", BoolAttr, BoolAttr)]
Int32 = Annotated[int, _integer(I32)]
Int64 = Annotated[int, _integer(I64)]
String = Annotated[str, _instance("string attribute", StringAttr, StringAttr)]
Symbol = Annotated[SymbolAttr, _instance("symbol reference attribute", SymbolAttr)]
FlatSymbol = Annotated[
    str,
    AttributeKind(
        "flat symbol reference attribute",
        lambda each: isinstance(each, SymbolAttr) and len(each.path) == 1,
        lambda name: SymbolAttr((name,)),
    ),
]
Int32s = Annotated[Ints, _array(I32)]
Ints2 = Annotated[Ints, _array(I64, 2)]
Ints3 = Annotated[Ints, _array(I64, 3)]
Ints4 = Annotated[Ints, _array(I64, 4)]
Ints6 = Annotated[Ints, _array(I64, 6)]
Bound = Annotated[
    NumberAttr,
    AttributeKind(
        "arbitrary integer attribute or arbitrary float attribute",
        lambda each: isinstance(each, (NumberAttr, BoolAttr)),
    ),
]
AnyAttr = Annotated[Attribute | None, _instance("any attribute", Attribute)]
Data = Annotated[Attribute, AttributeKind("constant vector/tensor attribute", _is_elements)]
Indices = Annotated[Elements, AttributeKind("index elements attribute", _is_index_elements)]
Dictionaries = Annotated[ArrayAttr | None, AttributeKind("Array of dictionary attributes", _is_dictionaries)]
OfType = Annotated[Type, _type("any type attribute", lambda _: True)]
Signature = Annotated[FunctionType, _type("type attribute of function type", lambda each: type(each) is FunctionType)]
Accumulator = Annotated[
    Type,
    _type(
        "type attribute of 32-bit signless integer or 48-bit signless integer or 16-bit float or 32-bit float",
        lambda each: each.text in _ACCUMULATORS,
    ),
]
NanMode = Annotated[str, _enum("tosa.nan_mode", "Supported NaN propagation strategies", "PROPAGATE", "IGNORE")]
RoundingMode = Annotated[
    str, _enum("tosa.rounding_mode", "Supported rounding modes", "SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND")
]
ResizeMode = Annotated[
    str, _enum("tosa.resize_mode", "Supported resize/upsampling strategies", "NEAREST_NEIGHBOR", "BILINEAR")
]
BlockSize = Annotated[
    str, _enum("tosa.block_size", "Block size for the block_scaled formats", "BLOCK_SIZE_1", "BLOCK_SIZE_32")
]
