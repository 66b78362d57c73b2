"""Forms for which IREE's code computes what the specification says, with its fast flags too."""

from __future__ import annotations

import math

from tosa_fold.analysis.ranges import nearby_range
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import F16, F32, I8, I16, I32, I48, I64, Type
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.decompositions import is_unit_depthwise
from tosa_fold.rules.legalize.steps import Steps

_TILE = 16  # the most rows that --iree-opt-data-tiling packs together; without AVX-512 it is half of that


@rule(tosa.negate)
def saturate_before_negate(op: Op, build: Builder) -> Value | None:
    """For IREE, whose negate wraps round, the lowest i8 or i16 is first raised by one."""
    x = op.input1
    if x.type.element not in (I8, I16) or not op.input1_zp.scalar == op.output_zp.scalar == 0:
        return None
    highest = (1 << x.type.element.bits - 1) - 1
    if nearby_range(x).low >= -highest:
        return None
    low, high = (NumberAttr.of(bound, x.type.element) for bound in (-highest, highest))
    return build.like(op, build(tosa.clamp, x, min_val=low, max_val=high), *op.operands[1:])


@rule(tosa.mul)
def drop_open_shift(op: Op, build: Builder) -> Value | None:
    """For IREE, a mul of i64 has a constant shift, since the specification allows only 0."""
    return build.product(op.input1, op.input2, op.type) if op.type.element is I64 and not op.shift.constant else None


@rule(tosa.reduce_max)
def widen_softmax_maximum(op: Op, build: Builder) -> Value | None:
    """For IREE, which cannot link its own softmax of f16, the maximum that is subtracted is found in f32."""
    if op.type.element is not F16 or not any(user.kind is tosa.sub for user in op.result.users):
        return None
    return _cast(build, build.like(op, _cast(build, op.input, F32), type=op.type.with_element(F32)), F16)


def _cast(build: Builder, value: Value, element: Type) -> Value:
    return build(tosa.cast, value, type=value.type.with_element(element))


@rule(tosa.depthwise_conv2d)
def widen_unit_kernel(op: Op, build: Builder) -> Value | None:
    """For IREE, which would decompose it into ops on i48, a depthwise kernel of one pixel gets a column of zeros."""
    if op.type.element is not I48 or not is_unit_depthwise(op):
        return None
    weight = build(tosa.pad, op.weight, build.shape([0, 0, 0, 1, 0, 0, 0, 0]), op.weight_zp)
    return build.like(op, op.input, weight, *op.operands[2:], pad=[*op.pad[:3], op.pad[3] + 1], dilation=[1, 1])


@rule(tosa.matmul, tosa.matmul_t)
def subtract_zero_points_first(op: Op, build: Builder) -> Value | None:
    """For IREE, a matmul whose sums of rows data tiling would pack wrongly works on i16 without zero points."""
    first, second = op.a_zp.scalar, op.b_zp.scalar
    if first is None or second is None or first == second == 0 or not _packed_as_one(op):
        return None
    steps = Steps(build, None)
    a, b = (_cast(build, steps(tosa.sub, _cast(build, x, I32), by), I16) for x, by in ((op.a, first), (op.b, second)))
    zero = build.splat(0, op.a_zp.type.with_element(I16))
    return build.like(op, a, b, zero, zero)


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
def add_spare_row(op: Op, build: Builder) -> Value | None:
    """For IREE, a convolution with an open batch gets one more row if its images fill whole tiles and its rows do not.

    With all three fast flags, IREE cannot compile it otherwise.
    """
    batch, height, width, depth = op.type.shape or (1,) * 4
    if batch or not (height and width) or height * width % _TILE or not width % _TILE:
        return None
    if (op.weight.type.shape or ())[1:3] == (1, 1) and set(op.stride) == {1}:  # it is a matmul as it stands
        return None
    pad = [op.pad[0], op.pad[1] + op.stride[0], *op.pad[2:]]
    taller = build.like(op, type=op.type.with_shape([batch, height + 1, width, depth]), pad=pad)
    return build(tosa.slice, taller, build.shape([0] * 4), build.shape([-1, height, width, depth or -1]), type=op.type)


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
