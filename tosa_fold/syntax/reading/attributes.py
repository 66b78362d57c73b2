"""The actions for attributes other than elements and locations."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import (
    ArrayAttr,
    Attribute,
    BoolAttr,
    DenseArrayAttr,
    DictAttr,
    DistinctAttr,
    NumberAttr,
    OpaqueAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    TypedStringAttr,
    UnitAttr,
)
from tosa_fold.ir.types import F64, I1, I64, NONE, FloatType, IndexType, IntegerType, Type
from tosa_fold.syntax import numbers
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.reader import Reader, Section


class AttributeSection(Section):
    unit = UnitAttr
    type_attribute = TypeAttr
    dictionary_attribute = staticmethod(DictAttr.of)

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._distinct: dict[int, DistinctAttr] = {}

    def number_attribute(self, number: Token, type: Type | None) -> Attribute:
        fractional = "." in number.text
        type = type or (F64 if fractional else I64)
        if not isinstance(type, FloatType if fractional else (FloatType, IntegerType, IndexType)):
            literal = "floating point value" if fractional else "integer literal"
            raise FoldError(f"{literal} not valid for specified type", number.position)
        if isinstance(type, FloatType) and type.format is None:
            return OpaqueAttr(f"{numbers.wide_float_text(number.text, type)} : {type}")
        pattern = self.reader.literals.pattern(number.text, type, number.position, "attribute")
        return BoolAttr(bool(pattern)) if type is I1 else NumberAttr(pattern, type)

    def boolean(self, word: Token) -> Attribute:
        return BoolAttr(word.text == "true")

    def string(self, literal: Token, type: Type | None) -> Attribute:
        value = self.reader.string(literal)
        return StringAttr(value) if type in (None, NONE) else TypedStringAttr(value, type)

    def array(self, items: list[Attribute] | None) -> Attribute:
        return ArrayAttr(tuple(items or ()))

    def dense_array(self, element: Type, literals: list[Token] | None) -> Attribute:
        if not isinstance(element, IntegerType | FloatType) or element.format is None or not element.format.bits:
            raise FoldError(f"expected integer or float type, got: '{element}'")
        if element.format.bits % 8 and element is not I1:
            raise FoldError("element type bitwidth must be a multiple of 8")
        return DenseArrayAttr(self.reader.patterns(literals or [], element), element)

    def symbol(self, root: Token, nested: list[Token] | None) -> Attribute:
        return SymbolAttr(tuple([self.reader.string(name) for name in (root, *(nested or ()))]))

    def distinct(self, number: Token, referenced: Attribute | None) -> Attribute:
        identity = numbers.bounded(number.text, number.position, 0, (1 << 64) - 1)
        found = self._distinct.setdefault(identity, DistinctAttr(referenced or UnitAttr()))
        if self.reader.aliases.encoding(found.value) != self.reader.aliases.encoding(referenced or UnitAttr()):
            raise FoldError("referenced attribute does not match previous definition", number.position)
        return found

    def strided(self, strides: list[Token] | None, offset: Token | None) -> Attribute:
        def text(token: Token) -> str:
            return token.text if token.text == "?" else str(numbers.bounded(token.text, token.position))

        shown = f", offset: {text(offset)}" if offset and text(offset) != "0" else ""
        return OpaqueAttr(f"strided<[{', '.join(map(text, strides or ()))}]{shown}>")
