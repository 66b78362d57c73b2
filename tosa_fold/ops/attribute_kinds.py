"""What an op may ask of an attribute. Each alias annotates a keyword parameter, which gets the Python value."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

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
from tosa_fold.ir.types import BF16, F16, F32, I32, I48, I64, INDEX, FunctionType, IntegerType, Type


class AttributeKind(NamedTuple):
    """What an op accepts under one attribute name."""

    summary: str  # in MLIR's words
    accepts: Callable[[Any], bool]
    make: Callable[[Any], Attribute] | None = None  # from a Python value
    enum: str = ""  # such as "tosa.nan_mode"
    cases: tuple[str, ...] = ()  # of that enum
    required: bool = True

    def wrap(self, value: Any) -> Attribute:
        """The attribute for a Python value. An `Attribute` is returned as it is."""
        if isinstance(value, Attribute):
            return value
        if self.make is None:
            raise TypeError(f"{value!r} does not say which {self.summary} is meant")
        return self.make(value)

    def view(self, attribute: Attribute) -> Any:
        """What an op's body gets: the Python value if that stands for the attribute, else the attribute."""
        return attribute if self.make is None else attribute.value


def _instance(summary: str, of: type, make: Callable[[Any], Attribute] | None = None) -> AttributeKind:
    return AttributeKind(summary, lambda attr: isinstance(attr, of), make)


def _integer(type: IntegerType) -> AttributeKind:
    return AttributeKind(
        f"{type.bits}-bit signless integer attribute",
        lambda attr: isinstance(attr, NumberAttr) and attr.type is type,
        lambda number: NumberAttr.of(number, type),
    )


def _array(element: Type, length: int | None = None) -> AttributeKind:
    return AttributeKind(
        f"{element} dense array attribute{f' with exactly {length} elements' if length else ''}",
        lambda attr: isinstance(attr, DenseArrayAttr) and attr.element is element and length in (None, len(attr.value)),
        lambda numbers: DenseArrayAttr.of(numbers, element),
    )


def _type(summary: str, accepts: Callable[[Type], bool]) -> AttributeKind:
    return AttributeKind(summary, lambda attr: isinstance(attr, TypeAttr) and accepts(attr.value), TypeAttr)


def _enum(enum: str, summary: str, *cases: str) -> AttributeKind:
    def accepts(attr: Attribute) -> bool:
        return isinstance(attr, EnumAttr) and attr.enum == enum and attr.value in cases

    return AttributeKind(summary, accepts, lambda case: EnumAttr(enum, case), enum, cases)


def _is_elements(attribute: Attribute) -> bool:
    """Another dialect's attribute may hold data too."""
    is_of_dialect = type(attribute) is OpaqueAttr and attribute.value.startswith("#")
    return is_of_dialect or isinstance(attribute, (Elements, OpaqueElements))


def _is_index_elements(attribute: Attribute) -> bool:
    return isinstance(attribute, Elements) and attribute.type.element is INDEX and not attribute.blob


def _is_flat(attribute: Attribute) -> bool:
    return isinstance(attribute, SymbolAttr) and len(attribute.path) == 1


def _is_dictionaries(attribute: Attribute) -> bool:
    return isinstance(attribute, ArrayAttr) and all(isinstance(item, DictAttr) for item in attribute.value)


Ints = tuple[int, ...]
_ACCUMULATORS = (I32, I48, I64, F16, BF16, F32)

Flag = Annotated[bool, _instance("unit attribute", UnitAttr, lambda _: UnitAttr())]
Bool = Annotated[bool, _instance("bool attribute", BoolAttr, BoolAttr)]
Int32 = Annotated[int, _integer(I32)]
Int64 = Annotated[int, _integer(I64)]
String = Annotated[str, _instance("string attribute", StringAttr, StringAttr)]
Symbol = Annotated[SymbolAttr, _instance("symbol reference attribute", SymbolAttr)]
FlatSymbol = Annotated[
    str, AttributeKind("flat symbol reference attribute", _is_flat, lambda name: SymbolAttr((name,)))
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
        lambda attr: isinstance(attr, (NumberAttr, BoolAttr)),
    ),
]
AnyAttr = Annotated[Attribute | None, _instance("any attribute", Attribute)]
AnyElements = Annotated[Attribute, AttributeKind("constant vector/tensor attribute", _is_elements)]
IndexElements = Annotated[Elements, AttributeKind("index elements attribute", _is_index_elements)]
Dictionaries = Annotated[ArrayAttr | None, AttributeKind("Array of dictionary attributes", _is_dictionaries)]
OfType = Annotated[Type, _type("any type attribute", lambda _: True)]
OfFunction = Annotated[FunctionType, _type("type attribute of function type", lambda of: type(of) is FunctionType)]
Accumulator = Annotated[
    Type,
    _type(
        "type attribute of 32-bit signless integer or 48-bit signless integer or 16-bit float or 32-bit float",
        lambda type: type in _ACCUMULATORS,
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
