"""The rules for attributes other than elements, and for locations."""

from __future__ import annotations

from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.files.source import CUT, Source
from tosa_fold.ir import locations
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
    StringAttr,
    SymbolAttr,
    TypeAttr,
    TypedStringAttr,
    UnitAttr,
)
from tosa_fold.ir.locations import CallSiteLocation, FileLocation, Location, NameLocation
from tosa_fold.ir.types import F64, I1, I64, FloatType, IndexType, IntegerType, Type
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.syntax import numbers
from tosa_fold.syntax.foreign import FLAGS
from tosa_fold.syntax.numbers import FloatLiterals
from tosa_fold.syntax.parser import Token
from tosa_fold.syntax.printing.attributes import in_order
from tosa_fold.syntax.reading import affine
from tosa_fold.syntax.reading.affine import Expression
from tosa_fold.syntax.reading.quant import QuantReader

_ENUMS = ("#tosa.nan_mode", "#tosa.rounding_mode", "#tosa.resize_mode", "#tosa.block_size")
_UNIT = UnitAttr()


class AttributeReader(QuantReader):
    def __init__(self, source: Source, floats: FloatLiterals) -> None:
        super().__init__(source, floats)
        self._distinct: dict[int, DistinctAttr] = {}
        self._affine_names: dict[str, Expression] = {}

    def pattern(self, word: str, type: Type, what: str = "type") -> int:
        """The bits of a literal in an integer, index or float type."""
        if isinstance(type.format, FloatFormat):
            return self.floats.pattern(word, type.format)
        return numbers.integer_pattern(word, type, what)

    def patterns(self, literals: list[Token], type: Type, what: str = "type") -> tuple[int, ...]:
        found = []
        for literal in literals:
            try:
                found.append(self.pattern(literal.text, type, what))
            except FoldError as error:
                raise FoldError(error.message, literal.position) from None
        return tuple(found)

    def number_attribute(self, number: Token, type: Type | None) -> Attribute:
        fractional = "." in number.text
        type = type or (F64 if fractional else I64)
        if not isinstance(type, FloatType if fractional else (FloatType, IntegerType, IndexType)):
            literal = "floating point value" if fractional else "integer literal"
            raise FoldError(f"{literal} not valid for specified type", number.position)
        if isinstance(type, FloatType) and type.format is None:
            return OpaqueAttr(f"{numbers.wide_float_text(number.text, type)} : {type}")
        [pattern] = self.patterns([number], type, "attribute")
        return BoolAttr(bool(pattern)) if type is I1 else NumberAttr(pattern, type)

    def boolean(self, word: Token) -> Attribute:
        return BoolAttr(word.text == "true")

    def string(self, literal: Token, type: Type | None) -> Attribute:
        value = self.string_of(literal)
        return StringAttr(value) if type is None or type.text == "none" else TypedStringAttr(value, type)

    def unit(self) -> Attribute:
        return _UNIT

    def type_attribute(self, type: Type) -> Attribute:
        return TypeAttr(type)

    def array(self, items: list[Attribute] | None) -> Attribute:
        return ArrayAttr(tuple(items or ()))

    def dense_array(self, element: Type, literals: list[Token] | None) -> Attribute:
        if not isinstance(element, IntegerType | FloatType) or element.format is None or not element.format.bits:
            raise FoldError(f"expected integer or float type, got: '{element}'")
        if element.format.bits % 8 and element is not I1:
            raise FoldError("element type bitwidth must be a multiple of 8")
        return DenseArrayAttr(self.patterns(literals or [], element), element)

    def dictionary(self, entries: list[tuple[Token, Attribute | None]] | None) -> dict[str, Attribute]:
        found = {}
        for key, value in entries or ():
            name = key.text if key.type == "NAME" else self.string_of(key)
            if not name:
                raise FoldError("expected valid attribute name", key.position)
            if name in found:
                raise FoldError(f"duplicate key '{name}' in dictionary attribute", key.position)
            found[name] = value or _UNIT
        return found

    def dictionary_attribute(self, entries: dict[str, Attribute]) -> DictAttr:
        return DictAttr(tuple(in_order(entries)))

    def symbol(self, root: Token, nested: list[Token] | None) -> Attribute:
        return SymbolAttr(tuple([self.string_of(each, skip=1) for each in (root, *(nested or ()))]))

    def named_attribute(self, name: Token, type: Type | None) -> Any:
        if "." in name.text:
            return self.dialect_attribute(name, None, type)
        if type:
            raise FoldError("an alias takes no type", name.position)
        return self.alias(name.text, name.position)

    def dialect_attribute(self, name: Token, body: str | None, type: Type | None) -> Attribute:
        text = self.dialect_text(name, body)
        if not name.text.startswith(("#tosa.", "#arith.")) and name.text not in ("#tosa", "#arith"):
            return OpaqueAttr(text if type is None or type.text == "none" else f"{text} : {type}")
        # No attribute of these two dialects has a type, and MLIR ignores one that follows it.
        dotted = text if "." in name.text else f"{name.text}.{body}"
        enum, _, rest = "".join(dotted.split())[:-1].partition("<")
        cases = [case.strip('"') for case in rest.split(",")]
        if enum in _ENUMS and len(cases) == 1 and cases[0].isidentifier():
            return EnumAttr(enum[1:], cases[0])
        return FLAGS[enum].read(enum.removeprefix("#arith."), cases) if enum in FLAGS else OpaqueAttr(text)

    def distinct(self, number: Token, referenced: Attribute | None) -> Attribute:
        identity = numbers.bounded(number.text, number.position, 0, (1 << 64) - 1)
        found = self._distinct.setdefault(identity, DistinctAttr(referenced or _UNIT))
        if self.encoding_of(found.value) != self.encoding_of(referenced or _UNIT):
            raise FoldError("referenced attribute does not match previous definition", number.position)
        return found

    def strided(self, strides: list[Token] | None, offset: Token | None) -> Attribute:
        def text(token: Token) -> str:
            return token.text if token.text == "?" else str(numbers.bounded(token.text, token.position))

        shown = f", offset: {text(offset)}" if offset and text(offset) != "0" else ""
        return OpaqueAttr(f"strided<[{', '.join(map(text, strides or ()))}]{shown}>")

    # Affine maps and sets

    def affine_names(self, dimensions: list[Token] | None, symbols: list[Token] | None) -> str:
        self._affine_names = {}
        lists = []
        for letter, names in ("d", dimensions or ()), ("s", symbols or ()):
            for number, name in enumerate(names):
                if name.text in self._affine_names:
                    raise FoldError(f"redefinition of identifier '{name.text}'", name.position)
                self._affine_names[name.text] = Expression(f"{letter}{number}", letter == "s")
            lists.append(", ".join([f"{letter}{number}" for number in range(len(names))]))
        return f"({lists[0]})[{lists[1]}]" if symbols else f"({lists[0]})"

    def affine_name(self, name: Token) -> Expression:
        if name.text not in self._affine_names:
            raise FoldError("use of undeclared identifier", name.position)
        return self._affine_names[name.text]

    def affine_constant(self, digits: Token) -> Expression:
        return affine.constant(numbers.integer(digits.text))

    def affine_negation(self, operand: Expression) -> Expression:
        return affine.apply(operand, "*", affine.constant(-1))

    def affine_operation(self, left: Expression, operator: Token, right: Expression) -> Expression:
        return affine.apply(left, operator.text, right)

    def affine_constraint(self, left: Expression, relation: Token, right: Expression) -> str:
        difference = affine.apply(right, "-", left) if relation.text == "<=" else affine.apply(left, "-", right)
        return f"{difference.text} {'==' if relation.text == '==' else '>='} 0"

    def affine_map(self, names: str, results: list[Expression] | None) -> Attribute:
        return AffineAttr("map", f"{names} -> ({', '.join([each.text for each in results or ()])})")

    def affine_set(self, names: str, constraints: list[str] | None) -> Attribute:
        return AffineAttr("set", f"{names} : ({', '.join(constraints or ['0 == 0'])})")

    # Locations

    def location_alias(self, name: Token) -> Location:
        location = self.alias(name.text, name.position, as_location=True)
        if not isinstance(location, Location):
            raise FoldError(f"expected location, but found '{self.encoding_of(location)[:80]}'", name.position)
        return location

    def unknown_location(self) -> Location:
        return locations.UNKNOWN

    def file_location(self, file: Token, *places: Token | None) -> Location:
        line, column, end_line, end_column = (
            None if each is None else numbers.bounded(each.text, each.position, 0, (1 << 32) - 1) for each in places
        )
        assert line is not None
        end = line if end_line is None else end_line, (column or 0) if end_column is None else end_column
        return FileLocation(self.string_of(file), line, column or 0, *end)

    def point(self, whole: Token) -> Location:
        file, line, column = whole.text[len('loc("') : -1].rsplit(":", 2)
        place = int(line), int(column)
        return FileLocation(self.source.restore(file[:-1]) if CUT in file else file[:-1], *place, *place)

    def name_location(self, name: Token, child: Location | None) -> Location:
        return NameLocation(self.string_of(name), child or locations.UNKNOWN)

    def call_site_location(self, callee: Location, caller: Location) -> Location:
        return CallSiteLocation(callee, caller)

    def fused_location(self, metadata: Attribute | None, members: list[Location] | None) -> Location:
        return locations.fused(members or (), metadata)
