"""What the reader and the printer both know of the literals in `dense<...>`."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir.types import I8, BlockScaledType, Mxint8Type, Type


def literal_type(element: Type) -> Type:
    """The type in which the numbers of an element type are written."""
    if isinstance(element, BlockScaledType):
        element = element.value
    return I8 if isinstance(element, Mxint8Type) else element


def holds_strings(element: Type) -> bool:
    """Whether the numbers are written `["0x01", "0xFE"]`, the only form of them that Arm's serializer takes."""
    return element is Mxint8Type("!tosa.mxint8")


def listed(words: Sequence[str], shape: Sequence[int]) -> str:
    """Nested lists, or the one word of a splat."""
    if len(set(words)) <= 1:
        return words[0] if words else ""
    for size in reversed(shape):
        words = [f"[{', '.join(words[at : at + size])}]" for at in range(0, len(words), size)]
    return words[0]
