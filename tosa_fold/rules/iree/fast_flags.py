"""Forms that IREE's fast flags, `--iree-opt-level=O3` and data tiling with im2col, compile and compute rightly.

A reverse serves as a fence: IREE fuses it with its neighbours, but neither merges its axes nor cancels it.
"""

from __future__ import annotations

import math
from itertools import product

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import F32, I16, I32
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.legalize.steps import Steps

_TILE = 16  # the most rows that data tiling packs together; without AVX-512 it is half of that


@rule(tosa.matmul, tosa.matmul_t)
def subtract_zero_points_first(op: Op, build: Builder) -> Value | None:
    """For IREE, a matmul whose sums of rows data tiling may pack wrongly works on i16 without zero points."""
    first, second = op.a_zp.scalar, op.b_zp.scalar
    if first is None or second is None or first == second == 0 or (op.type.count and not _packed_as_one(op)):
        return None
    steps = Steps(build, None)
    wide = [steps(tosa.sub, steps(tosa.cast, x, element=I32), by) for x, by in ((op.a, first), (op.b, second))]
    zero = build.splat(0, op.a_zp.type.with_element(I16))
    return build.like(op, *[steps(tosa.cast, x, element=I16) for x in wide], zero, zero)


@rule(tosa.matmul, tosa.matmul_t, rounds=True)
def sum_backwards(op: Op, build: Builder) -> Value | None:
    """For IREE, a matmul reads both operands reversed if data tiling would pack one wrongly while it computes it."""
    a, b = op.a.type.shape, op.b.type.shape
    if not a or not b or a[-1] == 1 or not any(map(_is_fused, _packed_as_one(op))):
        return None
    left = build(tosa.reverse, op.a, axis=len(a) - 1)
    right = build(tosa.reverse, op.b, axis=len(b) - 1 - (op.kind is tosa.matmul))
    return build.like(op, left, right, op.a_zp, op.b_zp)


def _packed_as_one(matmul: Op) -> list[Value]:
    """The operands whose matrices together fall short of whole tiles by less than one tile.

    They then take as many tiles as one tall matrix would. IREE packs them as that, and so misplaces the rows.
    """
    *batches, height, width = matmul.type.shape or (1, 1)
    count = math.prod(size or 0 for size in batches)

    def is_short(rows: int) -> bool:
        tiles = [min(most, 1 << (rows - 1).bit_length()) for most in (_TILE, _TILE // 2)]
        return any(0 < -rows % tile * count < tile for tile in tiles)

    return [x for x, rows in ((matmul.a, height), (matmul.b, width)) if count > 1 and rows and is_short(rows)]


def _is_fused(value: Value) -> bool:
    """Whether IREE may compute it while it packs it. It merges no axes of a reverse."""
    source = value
    while source.op and source.op.kind in (tosa.reshape, tosa.transpose):
        source = source.op.input1
    return value.op is not None and not source.constant and not source.made_by(tosa.reverse)


@rule(tosa.conv2d)
def add_spare_pixels(op: Op, build: Builder) -> Value | None:
    """For IREE, a convolution with a `?` computes a spare row or column if its known sizes fill whole tiles.

    Else im2col and data tiling fail together, unless each row fills whole tiles too, and so does each window.
    """
    (batch, height, width, depth), kernel = op.type.shape or (1,) * 4, op.weight.type.static

    def fills_tiles(rows: int, columns: int) -> bool:
        return (batch or 1) * ((height or 1) + rows) * ((width or 1) + columns) % _TILE == 0

    if all((batch, height, width)) or not kernel or not fills_tiles(0, 0) or {*kernel[1:3], *op.stride} == {1}:
        return None
    is_odd = op.input.type.element is not F32 and math.prod(kernel[1:]) % 2  # narrow numbers are packed in pairs
    ways = [more for more in product(range(1 + bool(height)), range(1 + bool(width))) if not fills_tiles(*more)]
    if not ways or not ((width or 1) % _TILE or is_odd):
        return None
    rows, columns = min(ways, key=sum)
    pad = [op.pad[0], op.pad[1] + rows * op.stride[0], op.pad[2], op.pad[3] + columns * op.stride[1]]
    larger = op.type.with_shape([batch, height and height + rows, width and width + columns, depth])
    sizes = build.shape([size or -1 for size in (batch, height, width, depth)])
    return build(tosa.slice, build.like(op, type=larger, pad=pad), build.shape([0] * 4), sizes, type=op.type)


@rule(tosa.pad)
def pad_backwards(op: Op, build: Builder) -> Value | None:
    """For IREE, whose O3 cannot pad a computed tensor twice, the first pad works between two reverses."""
    padding = list(op.padding.ints or ())
    if not any(padding) or not op.input1.op or not any(_pads(user) for user, index in op.result.uses if index == 0):
        return None
    axis = next(at // 2 for at, amount in enumerate(padding) if amount)
    padding[2 * axis : 2 * axis + 2] = padding[2 * axis + 1], padding[2 * axis]
    mirrored = build.like(op, build(tosa.reverse, op.input1, axis=axis), build.shape(padding), op.pad_const)
    return build(tosa.reverse, mirrored, axis=axis, type=op.type)


def _pads(op: Op) -> bool:
    return op.kind is tosa.pad or ("pad" in op.kind.attributes and any(op.pad))
