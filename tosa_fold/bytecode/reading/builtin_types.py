"""The encodings of the builtin types."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tosa_fold.bytecode.format import DYNAMIC
from tosa_fold.bytecode.reading.encodings import ATTRIBUTE, TYPE, byte, encoding, many, number, signed
from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.types import FunctionType, Type, is_element_type, tensor
from tosa_fold.syntax import limits
from tosa_fold.syntax.printing.attributes import inline_text

_type = partial(encoding, "builtin", "type")
_SHAPE = many(signed)
_SMALL_FLOATS = "f8E5M2 f8E4M3 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E3M4 f4E2M1FN f6E2M3FN f6E3M2FN f8E8M0FNU"
_PLAIN_TYPES = {
    1: "index",
    **dict(enumerate(["bf16", "f16", "f32", "f64", "f80", "f128"], 3)),
    12: "none",
    **dict(enumerate(["tf32", *_SMALL_FLOATS.split(), "token"], 21)),
}

for _code, _name in _PLAIN_TYPES.items():
    _type(_code)(partial(str, _name))


def _unranked(entry: object) -> None:
    """The field of a type that has no shape: it reads nothing."""


def size_text(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


def _shaped(keyword: str, shape: Sequence[int] | None, *parts: Type | Attribute) -> str:
    """The text of a type. `parts` are the element type and the attributes that follow it."""
    # Before LLVM 16, -1 stood for an unknown size.
    sizes = "*x" if shape is None else "".join([f"{size_text(DYNAMIC if size == -1 else size)}x" for size in shape])
    return f"{keyword}<{sizes}{', '.join(map(inline_text, parts))}>"


def _attribute_first(keyword: str, attribute: Attribute, shape: Sequence[int] | None, *parts: Type | Attribute) -> str:
    """A memory space or a tensor's encoding is the first field, but comes last in the text."""
    return _shaped(keyword, shape, *parts, attribute)


_type(9, TYPE)(partial(_shaped, "complex", ()))
_type(10, _SHAPE, TYPE, ATTRIBUTE)(partial(_shaped, "memref"))
_type(11, ATTRIBUTE, _SHAPE, TYPE, ATTRIBUTE)(partial(_attribute_first, "memref"))
_type(14, ATTRIBUTE, _SHAPE, TYPE)(partial(_attribute_first, "tensor"))
_type(15, many(TYPE))(lambda members: _shaped("tuple", (), *members))
_type(16, _unranked, TYPE)(partial(_shaped, "memref"))
_type(17, ATTRIBUTE, _unranked, TYPE)(partial(_attribute_first, "memref"))
_type(18, _unranked, TYPE)(partial(_shaped, "tensor"))
_type(19, _SHAPE, TYPE)(partial(_shaped, "vector"))


@_type(0, number)
def _integer(width_and_sign: int) -> str:
    bits, sign = divmod(width_and_sign, 4)
    if sign == 3:
        raise FoldError("an integer type has an unknown signedness")
    return f"{('i', 'si', 'ui')[sign]}{bits}"


@_type(2, many(TYPE), many(TYPE))
def _function(inputs: list[Type], results: list[Type]) -> Type:
    return FunctionType(tuple(inputs), tuple(results))


@_type(13, _SHAPE, TYPE)
def _tensor(shape: list[int], element: Type) -> Type | str:
    if is_element_type(element) and len(shape) <= limits.RANK and min(shape, default=0) >= 0:
        return tensor(shape, element)
    return _shaped("tensor", shape, element)


@_type(20, many(byte), _SHAPE, TYPE)
def _scalable_vector(scalable: list[int], shape: list[int], element: Type) -> str:
    if len(scalable) != len(shape):
        raise FoldError("expected a vector type to say of each dimension whether it is scalable")
    sizes = "".join([f"[{size}]x" if is_scalable else f"{size}x" for size, is_scalable in zip(shape, scalable)])
    return f"vector<{sizes}{inline_text(element)}>"
