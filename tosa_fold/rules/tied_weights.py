"""Weights that an exporter wrote twice, once of them transposed, as the embedding and the head of a language model."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import pairwise
from typing import Any

from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep

_BAND = 1 << 22  # bytes that are compared at a time
_TILE = 64  # rows that stay in the cache while they are turned


@sweep()
def tie_transposed_weights(function: Op, rewriter: Rewriter) -> None:
    """A constant above --max-growth that is the transpose of another is computed from that one."""
    limit, seen = rewriter.context.budget.max_growth, dict[Hashable, list[Op]]()
    constants = [
        op for op in ops_of(function) if op.kind is tosa.const and (held := op.result.constant) and held.size > limit
    ]
    # A matmul can read its weights transposed, and a gather cannot.
    for op in sorted(constants, key=lambda op: all(user.kind is tosa.matmul for user in op.result.users)):
        held, sides = op.result.constant, _sides(op)
        if held is None or held.data is None or len(sides) != 2:
            continue
        key = op.block, op.type.element, _fingerprint(held.data, held.format.size, *sides)
        candidates = seen.get((*key, *sides[::-1]), [])
        source = next((other for other in candidates if _is_transpose(held, other.result.constant, *sides)), None)
        if source is None or op.block is None:
            seen.setdefault((*key, *sides), []).append(op)
            continue
        perms = list(range(len(shape := source.type.static or ())))
        first, second = [axis for axis, size in enumerate(shape) if size > 1]
        perms[first], perms[second] = second, first
        build = rewriter.builder(op)
        rewriter.hoist(source, op.block)
        rewriter.try_replace(op, [build.rearranged(build(tosa.transpose, source.result, perms=perms), op.type)], build)


def _sides(constant: Op) -> list[int]:
    return [size for size in constant.type.static or () if size > 1]


def _fingerprint(data: Data, size: int, rows: int, columns: int) -> bytes:
    """Elements that a transpose keeps in their place. One alone is often equal in quantized or pruned weights."""
    places = [step * (min(rows, columns) - 1) // 4 * (columns + 1) for step in range(5)]
    return b"".join([data.read(place * size, (place + 1) * size) for place in places])


def _is_transpose(held: Elements, other: Elements | None, rows: int, columns: int) -> bool:
    """Compares bands of whole rows of the taller one with the same columns of the wider one. Hex is not decoded."""
    import numpy as np

    from tosa_fold.numerics.arrays import raw_dtype

    assert held.data and other and other.data
    tall, wide = (held.data, other.data) if rows > columns else (other.data, held.data)
    (width, height), size, is_text = sorted((rows, columns)), held.format.size, tall.is_text and wide.is_text
    dtype = raw_dtype(size * (1 + is_text))

    def read(data: Data, start: int, count: int) -> np.ndarray[Any, Any]:
        return np.frombuffer((data.digits if is_text else data.read)(start * size, (start + count) * size), dtype)

    for start, stop in pairwise([0, *range(1, height, _BAND // (width * size) + 1), height]):
        turned = np.stack([read(wide, row * height + start, stop - start) for row in range(width)]).T
        for at in range(0, stop - start, _TILE):
            part = turned[at : at + _TILE]
            if not np.array_equal(part, read(tall, (start + at) * width, part.size).reshape(part.shape)):
                return False
    return True
