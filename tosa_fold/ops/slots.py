"""An operand or a result as an op's body sees it, and the checks that such a body makes."""

from __future__ import annotations

from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.ir.types import Dim, IntegerType, QuantType, Shape, Type, tensor
from tosa_fold.ops.dims import Dims, agree, compatible, known, listed

UNRESOLVED = tensor(None, Type("?"))  # stands for a result whose type is yet to be chosen


class Invalid(FoldError):
    """What is wrong with an op, in words that follow `'tosa.add' op`."""


def check(condition: object, message: str) -> None:
    if not condition:
        raise Invalid(message)


class Slot:
    """An operand or a result. `value` is what is known of a small operand: a scalar's number, or a shape's `Dims`."""

    def __init__(self, name: str, type: Type, value: Any = None) -> None:
        self.name, self.type, self.value = name, type, value
        self.shape, self.rank = type.shape, type.rank
        self.element, self.storage = type.element, type.element.storage
        self.is_unresolved = type is UNRESOLVED
        self.violation: str | None = None

    def __str__(self) -> str:
        return f"'{self.type}'"

    def dims(self, rank: int) -> Dims:
        return (None,) * rank if self.shape is None else self.shape

    def has_rank(self, rank: int | None) -> bool:
        return rank is None or self.rank in (None, rank)

    def is_stored_as(self, type: Type) -> bool:
        """Whether its elements are stored as `type`. Up to LLVM 21, unsigned quantized data was written as signless."""
        if isinstance(self.element, QuantType) and isinstance(type, IntegerType) and type.prefix == "i":
            return self.storage in (type, IntegerType("ui", type.bits))
        return type is self.storage

    def spec_require(self, condition: object, reason: str) -> None:
        """Like `check`, for what the specification demands and MLIR does not: the op stays valid, but is not run."""
        if not condition:
            self.violation = self.violation or reason

    def check(self, condition: object, message: str) -> None:
        """A check on this result's type. It does not apply while that type is yet to be chosen."""
        if not (condition or self.is_unresolved):
            raise Invalid(message)

    def check_or_require(self, condition: object, message: str) -> None:
        """`check` if this result has its type, `spec_require` if that is yet to be chosen."""
        (self.spec_require if self.is_unresolved else self.check)(condition, message)

    def matching(self, shape: Shape, message: str) -> Shape:
        """Checks that this result agrees with an inferred shape, and returns that shape.

        The message may use `{shape}` and `{declared}`, and of the first misfit `{axis}`, `{size}`, `{declared_size}`.
        """
        if shape is not None and self.shape is not None and not compatible(shape, self.shape):
            wrong = [(axis, pair) for axis, pair in enumerate(zip(shape, self.shape)) if not agree(*pair)]
            axis, sizes = wrong[0] if wrong else (0, (len(shape), self.rank))
            parts = {"axis": axis, "size": sizes[0], "declared_size": sizes[1]}
            raise Invalid(message.format(**parts, shape=listed(shape), declared=listed(self.shape)))
        return shape


def broadcast(first: Dims, second: Dims, message: str) -> Dims:
    """The shape that two of equal rank broadcast to."""
    check(all(agree(*sizes) or 1 in sizes for sizes in zip(first, second)), message)
    return tuple([b if a == 1 else a if b == 1 else known(a, b) for a, b in zip(first, second)])


def same_size(expected: Dim, size: Dim, what: str) -> Dim:
    check(agree(expected, size), f"expected {what} to match size {expected}, got {size}")
    return known(expected, size)


def stores_alike(first: Slot, second: Slot) -> bool:
    """Whether the element types are equal but for quantization parameters, which mean nothing to TOSA."""
    quantized = isinstance(first.element, QuantType) and isinstance(second.element, QuantType)
    return second.is_unresolved or first.element is second.element or (quantized and first.storage is second.storage)


def same_element(first: Slot, second: Slot, names: str = "input and output") -> None:
    if not stores_alike(first, second):
        raise Invalid(f"expect {names} to have same element type, got '{first.element}' and '{second.element}'")
