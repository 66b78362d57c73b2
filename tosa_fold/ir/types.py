"""Types. They are interned: compare them with `is` or `==`. `str(type)` is the MLIR spelling."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import cast

from tosa_fold.ir.interning import Interning
from tosa_fold.numerics.formats import FLOATS, MXINT8, Format, int_format

Dim = int | None  # None is `?`
Shape = tuple[Dim, ...] | None  # None is unranked


class Type(metaclass=Interning):
    """The base of all types. One that is only passed through is no more than its text.

    Every type answers the questions that ops and rules ask of a tensor, so they need not test its class first.
    """

    format: Format | None = None  # how a number of this type is stored
    bits = 0  # of an integer or a float
    shape: Shape = None
    static: tuple[int, ...] | None = None  # the shape, if all of it is known
    count: int | None = None  # the number of elements, if known

    def __init__(self, text: str) -> None:
        self.text = text
        self.element: Type = self
        self.storage: Type = self  # the type that a constant's attribute has in place of this one

    def __repr__(self) -> str:
        return self.text

    @property
    def rank(self) -> int | None:
        return None if self.shape is None else len(self.shape)

    def with_shape(self, shape: Iterable[Dim] | None) -> TensorType:
        return tensor(shape, self.element)

    def with_element(self, element: Type) -> TensorType:
        return tensor(self.shape, element)

    def _set_shape(self, shape: Shape) -> None:
        self.shape = shape
        if shape is not None and None not in shape:
            self.static = cast("tuple[int, ...]", shape)
            self.count = math.prod(self.static)


class IntegerType(Type):
    """`prefix` is "i", "si" or "ui"."""

    def __init__(self, prefix: str, bits: int) -> None:
        super().__init__(f"{prefix}{bits}")
        self.prefix, self.bits = prefix, bits
        self.format = int_format(bits, prefix != "ui")


class IndexType(Type):
    def __init__(self) -> None:
        super().__init__("index")
        self.format = int_format(64, True)


class FloatType(Type):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.format = FLOATS.get(name)  # f80 and f128 have none
        self.bits = self.format.bits if self.format else int(name.removeprefix("f"))


class QuantType(Type):
    """Real numbers that are stored as `storage`: each is its scale times (what is stored, less its zero point).

    There is one scale and zero point for the tensor, or for each index of `axis`, or for each block, where `blocks`
    has the (axis, size) pairs. `!quant.any` has none.
    """

    def __init__(
        self, text: str, storage: Type, parameters: tuple[tuple[float, int], ...],
        axis: int | None, blocks: tuple[tuple[int, int], ...] | None,
    ) -> None:  # fmt: skip
        super().__init__(text)
        self.storage, self.format = storage, storage.format
        self.scales, self.zero_points = [scale for scale, _ in parameters], [point for _, point in parameters]
        self.axis, self.blocks, self.per_axis = axis, blocks, axis is not None or blocks is not None


class CalibratedType(Type):
    """`!quant.calibrated`: floats with a known range."""


class Mxint8Type(Type):
    """`text` is `!tosa.mxint8`, or `mxi8`, which only Arm's tools know."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.format = MXINT8


class BlockScaledType(Type):
    """Values of which every `block` along the last axis share a scale. A constant has the scales' bits in `scales`."""

    def __init__(self, block: int, scale: Type, value: Type, scales: tuple[int, ...] | None) -> None:
        super().__init__(f"!tosa.block_scaled<BLOCK_SHAPE_{block}:{scale}:{value}>")
        self.block, self.scale, self.value, self.scales = block, scale, value, scales
        self.format = value.format


class TensorType(Type):
    """`encoding` is the text of an attribute, or empty. Make these with `tensor`."""

    def __init__(self, shape: Shape, element: Type, encoding: str) -> None:
        self.sizes_text = sizes_text(shape)
        super().__init__(f"tensor<{self.sizes_text}{element}{', ' if encoding else ''}{encoding}>")
        self.element, self.encoding, self.format = element, encoding, element.format
        self._set_shape(shape)
        if element.storage is not element:
            self.storage = TensorType(shape, element.storage, encoding)

    def with_shape(self, shape: Iterable[Dim] | None) -> TensorType:
        return tensor(shape, self.element, self.encoding)

    def with_element(self, element: Type) -> TensorType:
        return tensor(self.shape, element, self.encoding)


class Encoding(str):
    """The text of a tensor's encoding, which also knows the attribute, since the printer may give that an alias."""

    attribute: object


class CompositeType(Type):
    """A vector, memref, tuple or complex type. `parts` are its pieces of text, types and `Encoding`s, in order."""

    def __init__(self, parts: tuple[str | Type, ...], element: Type | None, shape: Shape) -> None:
        super().__init__("".join(map(str, parts)))
        self.name, self.parts = str(parts[0]).partition("<")[0], parts
        if element is not None:
            self.element = element
        if shape is not None:
            self.format = self.element.format
            self._set_shape(shape)


class ShapeType(Type):
    """`!tosa.shape<length>`, which behaves as a vector of `index`."""

    def __init__(self, length: int) -> None:
        super().__init__(f"!tosa.shape<{length}>")
        self.length = length
        self.element, self.format, self.storage = INDEX, INDEX.format, tensor([length], INDEX)
        self._set_shape((length,))


class FunctionType(Type):
    def __init__(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> None:
        listed = ", ".join([result.text for result in results])
        bare = len(results) == 1 and not isinstance(results[0], FunctionType)
        super().__init__(f"({', '.join([input.text for input in inputs])}) -> {listed if bare else f'({listed})'}")
        self.inputs, self.results = inputs, results


def tensor(shape: Iterable[Dim] | None, element: Type, encoding: str = "") -> TensorType:
    return TensorType(None if shape is None else tuple(shape), element, encoding)


def is_float(type: Type) -> bool:
    return isinstance(type.element, FloatType)


def is_integer(type: Type) -> bool:
    return isinstance(type.element, IntegerType)


def is_plain(type: Type) -> bool:
    """Whether the stored numbers are the values, as they are not when quantized or block-scaled."""
    return isinstance(type.element, (FloatType, IntegerType, IndexType))


def holds_all_values(wide: Type, narrow: Type) -> bool:
    """Whether every element of `narrow` is a number that `wide` has too."""
    if wide.format is None or narrow.format is None:
        return False
    return is_plain(wide) and is_plain(narrow) and wide.format.holds_all_of(narrow.format)


def is_tied_to_axes(type: Type) -> bool:
    """Whether the scales go with positions in the tensor, so that moving its elements would change their values."""
    element = type.element
    return isinstance(element, BlockScaledType) or (isinstance(element, QuantType) and element.per_axis)


def is_block_scaled(type: Type) -> bool:
    return isinstance(type.element, BlockScaledType)


def sizes_text(shape: Shape) -> str:
    """What stands before the element type, as `2x?x`."""
    return "*x" if shape is None else "".join(["?x" if dim is None else f"{dim}x" for dim in shape])


I1, I4, I8, I16, I32, I48, I64 = (IntegerType("i", bits) for bits in (1, 4, 8, 16, 32, 48, 64))
F16, BF16, F32, F64 = map(FloatType, ("f16", "bf16", "f32", "f64"))
UI8, INDEX, NONE, TOKEN = IntegerType("ui", 8), IndexType(), Type("none"), Type("token")


def is_element_type(type: Type) -> bool:
    """Whether a tensor can hold it."""
    if isinstance(type, CompositeType):
        return type.name in ("vector", "complex")
    return not isinstance(type, TensorType | FunctionType) and type not in (NONE, TOKEN)
