"""Weights that an exporter wrote twice, once of them transposed, as the embedding and the head of a language model."""

from __future__ import annotations

from collections.abc import Hashable

from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep

_BAND = 1 << 22  # bytes that are compared at a time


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
        source = next((other for other in candidates if _is_transpose(held, other, *sides)), None)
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


def _is_transpose(held: Elements, other: Op, rows: int, columns: int) -> bool:
    """Reads whole rows of the taller one, and the same columns of the wider one."""
    import numpy as np

    from tosa_fold.evaluate.tensors import read_bits

    assert other.result.constant is not None
    tall, wide = (held, other.result.constant) if rows > columns else (other.result.constant, held)
    (width, height), start, step = sorted((rows, columns)), 0, 1
    while start < height:
        stop = min(start + step, height)
        band = np.stack([read_bits(wide, row * height + start, row * height + stop) for row in range(width)], 1)
        if not np.array_equal(band.reshape(-1), read_bits(tall, start * width, stop * width)):
            return False
        start, step = stop, min(64 * step, _BAND // (width * held.format.size) + 1)
    return True
