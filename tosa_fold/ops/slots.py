"""An operand or a result as an op's body sees it, and the arithmetic of shapes that are only partly known."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.ir.types import Dim, IntegerType, QuantType, Shape, Type, tensor

Dims = tuple[Dim, ...]
_TOO_LARGE = 1 << 63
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

    def check_if_declared(self, condition: object, message: str) -> None:
        """`check` if this result is declared, `spec_require` if its type is yet to be chosen."""
        (self.spec_require if self.is_unresolved else check)(condition, message)

    def matching(self, shape: Shape, message: str) -> Shape:
        """Checks that this result agrees with an inferred shape, and returns it. The message may name `parts`."""
        if shape is not None and self.shape is not None and not compatible(shape, self.shape):
            wrong = [(axis, pair) for axis, pair in enumerate(zip(shape, self.shape)) if not agree(*pair)]
            axis, sizes = wrong[0] if wrong else (0, (len(shape), self.rank))
            parts = {"axis": axis, "size": sizes[0], "declared_size": sizes[1]}
            raise Invalid(message.format(**parts, shape=listed(shape), declared=listed(self.shape)))
        return shape


def agree(first: Dim, second: Dim) -> bool:
    return first is None or second is None or first == second


def compatible(first: Shape, second: Shape) -> bool:
    if first == second or first is None or second is None:
        return True
    return len(first) == len(second) and all(map(agree, first, second))


def is_possible(shape: Shape) -> bool:
    return all(size is None or 0 < size < _TOO_LARGE for size in shape or ())


def known(*sizes: Dim) -> Dim:
    return next((size for size in sizes if size is not None), None)


def merged(first: Shape, second: Shape) -> Shape:
    """All that two compatible shapes of one tensor tell."""
    if first is None or second is None:
        return second if first is None else first
    return tuple(map(known, first, second))


def common(first: Shape, second: Shape) -> Shape:
    """What holds for a tensor that has either shape."""
    if first is None or second is None or len(first) != len(second):
        return None
    return tuple([one if one == other else None for one, other in zip(first, second)])


def broadcast(first: Dims, second: Dims, message: str) -> Dims:
    """The shape that two of equal rank broadcast to."""
    check(all(agree(*sizes) or 1 in sizes for sizes in zip(first, second)), message)
    return tuple([b if a == 1 else a if b == 1 else known(a, b) for a, b in zip(first, second)])


def times(first: Dim, second: Dim) -> Dim:
    return None if first is None or second is None else first * second


def total(sizes: Iterable[Dim]) -> Dim:
    every = list(sizes)
    return None if None in every else sum(filter(None, every))


def at_least(least: int, sizes: Iterable[Dim]) -> bool:
    return all(size is None or size >= least for size in sizes)


def listed(sizes: Iterable[Dim]) -> str:
    return ", ".join(["?" if size is None else str(size) for size in sizes])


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
