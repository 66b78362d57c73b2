"""Cutting large work into blocks, which keeps temporaries small and in the cache."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

BLOCK = 1 << 16  # elements


def blocks(shape: Sequence[int], weight: int = 1, limit: int = BLOCK) -> Iterator[tuple[slice, ...]]:
    """Covers the shape in order, with about `limit` elements at a time if each position stands for `weight`."""
    room, cuts = limit // max(weight, 1), []
    for size in reversed(shape):
        step = max(room, 1)
        cuts.append([slice(start, min(start + step, size)) for start in range(0, size, step)])
        room //= max(size, 1)
    return product(*reversed(cuts))
