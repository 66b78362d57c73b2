"""The actions for builtin and TOSA types."""

from __future__ import annotations

import re

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import AffineAttr, Attribute, NumberAttr
from tosa_fold.ir.types import (
    INDEX,
    BlockScaledType,
    CompositeType,
    Dim,
    FloatType,
    FunctionType,
    IntegerType,
    Mxint8Type,
    Shape,
    ShapeType,
    TensorType,
    Type,
    is_element_type,
    sizes_text,
)
from tosa_fold.numerics.formats import FLOATS
from tosa_fold.syntax import limits, numbers
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.reader import Reader, Section

_PLAIN_TENSOR = re.compile(r"tensor<((?:[0-9]{1,18}x){1,9})([a-z0-9]+)>")


class TypeSection(Section):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self.reader.parser.phrases["TENSOR"] = self._scan_tensor

    def _scan_tensor(self, match: re.Match[str]) -> tuple[Type, int] | None:
        """A tensor type as one token. It needs no parse if it differs from an earlier one only in its sizes."""
        types, text = self.reader.types, match[0]
        type = types.get(text)
        if type is None and (plain := _PLAIN_TENSOR.fullmatch(text)) and plain[2] in types:
            type = types[text] = self.tensor_type(Token("DIMENSIONS", plain[1], match.start()), types[plain[2]], None)
        type = type or self.reader.type_at(text, match.start(), "tensor_type")
        return (type, match.end()) if type else None

    def scalar_type(self, name: Token) -> Type:
        types = self.reader.types
        return types.get(name.text) or types.setdefault(name.text, _scalar_type(name.text, name.position))

    def function_type(self, inputs: list[Type] | None, results: list[Type]) -> FunctionType:
        return FunctionType(tuple(inputs or ()), tuple(results))

    def tensor_type(self, dimensions: Token | None, element: Type, encoding: Attribute | None) -> Type:
        shape = _shape(dimensions)
        if not is_element_type(element):
            raise FoldError("invalid tensor element type")
        if shape is None and encoding:
            raise FoldError("cannot apply encoding to unranked tensor")
        return TensorType(shape, element, self.reader.aliases.encoding(encoding) if encoding else "")

    def vector_type(self, dimensions: Token | None, element: Type) -> Type:
        shape = _shape(dimensions, scalable=True)
        if shape is None or not all(shape):
            raise FoldError("vector types must have positive constant sizes")
        if isinstance(element, TensorType | FunctionType | CompositeType):
            raise FoldError("vector elements must be int/index/float type")
        written = dimensions.text.split("x") if dimensions else []
        sizes = "".join([f"[{size}]x" if "[" in text else f"{size}x" for size, text in zip(shape, written)])
        return CompositeType((f"vector<{sizes}", element, ">"), element, shape)

    def memref_type(self, dimensions: Token | None, element: Type, attributes: list[Attribute] | None) -> Type:
        shape = _shape(dimensions)
        if isinstance(element, TensorType | FunctionType):
            raise FoldError("invalid memref element type")
        parts: list[str | Type] = [f"memref<{sizes_text(shape)}", element]
        for attribute in attributes or ():
            if not _is_default_of_memref(attribute):
                parts += ", ", self.reader.aliases.encoding(attribute, elide_type=True)
        return CompositeType((*parts, ">"), element, shape)

    def complex_type(self, part: Type) -> Type:
        if not isinstance(part, IntegerType | FloatType):
            raise FoldError("invalid element type for complex")
        return CompositeType(("complex<", part, ">"), None, None)

    def tuple_type(self, members: list[Type] | None) -> Type:
        parts = [part for member in members or () for part in (", ", member)]
        return CompositeType(("tuple<", *parts[1:], ">"), None, None)

    def shape_type(self, length: Token) -> Type:
        return ShapeType(numbers.bounded(length.text, length.position, 0, (1 << 31) - 1))

    def block_scaled_type(
        self, block: Token, scale: Type, value: Type, scales: list[tuple[Token, Type | None]] | None
    ) -> Type:
        size = re.fullmatch(r"BLOCK_SHAPE_([1-9]\d{0,5})", self.reader.string(block))
        if not size:
            raise FoldError("expected a block shape, such as BLOCK_SHAPE_32", block.position)
        if not isinstance(scale, FloatType) or scale.format is None:
            raise FoldError("expected a floating-point type for the scales", block.position)
        if not isinstance(value, FloatType | Mxint8Type) or value.format is None:
            raise FoldError("expected a floating-point type or !tosa.mxint8 for the values", block.position)
        for number, type in scales or ():
            if type not in (None, scale):
                raise FoldError(f"expected a scale of type '{scale}', got '{type}'", number.position)
        patterns = scales and tuple([scale.format.encode(numbers.double(number.text)) for number, _ in scales])
        return BlockScaledType(int(size[1]), scale, value, patterns or None)

    def mxint8_type(self) -> Type:
        return Mxint8Type("mxi8")


def _scalar_type(name: str, position: int) -> Type:
    if name in ("index", "none", "token"):
        return INDEX if name == "index" else Type(name)
    if name in FLOATS or name in ("f80", "f128"):
        return FloatType(name)
    prefix, integer, bits = name.partition("i")
    if not integer or prefix not in ("", "s", "u"):
        raise FoldError(f"expected non-function type: there is no type '{name[:40]}'", position)
    if numbers.integer(bits, position) > limits.INTEGER_BITS:
        raise FoldError(f"integer bitwidth is limited to {limits.INTEGER_BITS} bits", position)
    return IntegerType(f"{prefix}i", int(bits))


def _shape(dimensions: Token | None, scalable: bool = False) -> Shape:
    if dimensions is None:
        return ()
    *sizes, _ = "".join(dimensions.text.split()).split("x")
    if sizes == ["*"]:
        return None
    if len(sizes) > limits.RANK:
        raise FoldError(f"rank is above the limit of {limits.RANK}", dimensions.position)
    shape: list[Dim] = []
    for size in sizes:
        digits = size.strip("[]") if scalable else size
        if digits != "?" and not (digits.isdigit() and len(digits) < 40 and int(digits) < 1 << 63):
            raise FoldError("invalid dimension", dimensions.position)
        shape.append(None if digits == "?" else int(digits))
    return tuple(shape)


def _is_default_of_memref(attribute: Attribute) -> bool:
    """The identity layout and memory space 0 are not printed."""
    if isinstance(attribute, AffineAttr):
        inputs, _, results = attribute.value.partition(" -> ")
        return bool(inputs.partition("[")[0] == results)
    return isinstance(attribute, NumberAttr) and isinstance(attribute.value, int) and not attribute.value
