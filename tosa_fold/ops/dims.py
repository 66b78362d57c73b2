"""Arithmetic on sizes and shapes that are only partly known. None is an unknown size, or an unknown rank."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir.types import Dim, Shape

Dims = tuple[Dim, ...]
_TOO_LARGE = 1 << 63


def agree(first: Dim, second: Dim) -> bool:
    return first is None or second is None or first == second


def compatible(first: Shape, second: Shape) -> bool:
    if first == second or first is None or second is None:
        return True
    return len(first) == len(second) and all(map(agree, first, second))


def is_possible(shape: Shape) -> bool:
    return all(size is None or 0 < size < _TOO_LARGE for size in shape or ())


def known(*sizes: Dim) -> Dim:
    """The first of these sizes that is known."""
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


def times(first: Dim, second: Dim) -> Dim:
    return None if first is None or second is None else first * second


def total(sizes: Iterable[Dim]) -> Dim:
    every = list(sizes)
    return None if None in every else sum(filter(None, every))


def at_least(least: int, sizes: Iterable[Dim]) -> bool:
    return all(size is None or size >= least for size in sizes)


def listed(sizes: Iterable[Dim]) -> str:
    return ", ".join(["?" if size is None else str(size) for size in sizes])
