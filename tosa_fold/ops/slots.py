"""An operand or a result as an op's body sees it, and the arithmetic of shapes that are only partly known."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.ir.types import Dim, QuantType, Shape, Type, tensor

Dims = tuple[Dim, ...]
_TOO_LARGE = 1 << 63
OPEN = tensor(None, Type("?"))  # stands for a result whose type is yet to be chosen


class Invalid(FoldError):
    """What is wrong with an op, in words that follow `'tosa.add' op`."""


def check(condition: object, message: str) -> None:
    if not condition:
        raise Invalid(message)


class Slot:
    """`value` is what is known of a small operand: a scalar's number or None, or a shape's `Dims`."""

    def __init__(self, name: str, type: Type, value: Any = None) -> None:
        self.name, self.type, self.value = name, type, value
        self.shape, self.rank = type.shape, type.rank
        self.element, self.storage = type.element, type.element.storage
        self.open = type is OPEN
        self.objection: str | None = None

    def __str__(self) -> str:
        return f"'{self.type}'"

    def dims(self, rank: int) -> Dims:
        return (None,) * rank if self.shape is None else self.shape

    def has_rank(self, rank: int | None) -> bool:
        return rank is None or self.rank in (None, rank)

    def is_stored_as(self, type: Type) -> bool:
        """Up to LLVM 21, unsigned quantized data was written as signless."""
        return type is self.storage or (isinstance(self.element, QuantType) and f"u{type}" == self.storage.text)

    def doubt(self, condition: object, reason: str) -> None:
        """Like `check`, for what the specification demands and MLIR does not: the op stays valid, but is not run."""
        if not condition:
            self.objection = self.objection or reason

    def demand(self, condition: object, message: str) -> None:
        """`check` of a result that is declared. One whose type is yet to be chosen is only doubted."""
        (self.doubt if self.open else check)(condition, message)

    def matching(self, shape: Shape, message: str) -> Shape:
        """`shape`, which this result must agree with. The message may name the parts that are listed below."""
        if shape is not None and self.shape is not None and not compatible(shape, self.shape):
            pairs = enumerate(zip(shape, self.shape))
            axis, sizes = next((each for each in pairs if not agree(*each[1])), (0, (len(shape), self.rank)))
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
    """Of shapes of equal rank."""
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


def holds_the_same(first: Slot, second: Slot) -> bool:
    """Quantization parameters mean nothing to TOSA, and up to LLVM 20 many ops could change them."""
    quantized = isinstance(first.element, QuantType) and isinstance(second.element, QuantType)
    return second.open or first.element is second.element or (quantized and first.storage is second.storage)


def same_element(first: Slot, second: Slot, names: str = "input and output") -> None:
    if not holds_the_same(first, second):
        raise Invalid(f"expect {names} to have same element type, got '{first.element}' and '{second.element}'")
