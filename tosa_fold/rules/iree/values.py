"""Forms for which IREE's code computes what the specification says, with its fast flags too."""

from __future__ import annotations

from tosa_fold.analysis.ranges import nearby_range
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I8, I16, I48
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.decompositions import is_unit_depthwise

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


@rule(tosa.depthwise_conv2d)
def widen_unit_kernel(op: Op, build: Builder) -> Value | None:
    """For IREE, which would decompose it into ops on i48, a depthwise kernel of one pixel gets a column of zeros."""
    if op.type.element is not I48 or not is_unit_depthwise(op):
        return None
    weight = build(tosa.pad, op.weight, build.shape([0, 0, 0, 1, 0, 0, 0, 0]), op.weight_zp)
    return build.like(op, op.input, weight, *op.operands[2:], pad=[*op.pad[:3], op.pad[3] + 1], dilation=[1, 1])


@rule(tosa.matmul)
def fill_last_tiles(op: Op, build: Builder) -> Value | None:
    """For IREE, computed matrices that together fall short of whole tiles by less than one are padded to them.

    Else its data tiling packs them as one tall matrix, and every batch but the first gets the wrong rows.
    """
    shape = op.type.static or ()
    if len(shape) != 3 or shape[0] == 1:
        return None
    operands, sizes = list(op.operands), list(shape)
    for side, axis in enumerate([1, 2]):
        tiles = [min(most, 1 << (shape[axis] - 1).bit_length()) for most in (_TILE, _TILE // 2)]
        spare = max([-shape[axis] % tile for tile in tiles if -shape[axis] % tile * shape[0] < tile], default=0)
        if spare and operands[side].op and not operands[side].constant:
            padding = build.shape([spare * (at == 2 * axis + 1) for at in range(6)])
            operands[side] = build(tosa.pad, operands[side], padding, operands[side + 2])
            sizes[axis] += spare
    return _cropped(build, op, build.like(op, *operands, type=op.type.with_shape(sizes))) if build.built else None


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
    return _cropped(build, op, build.like(op, type=op.type.with_shape([batch, height + 1, width, depth]), pad=pad))


def _cropped(build: Builder, op: Op, larger: Value) -> Value:
    sizes = [size or -1 for size in op.type.shape or ()]
    return build(tosa.slice, larger, build.shape([0] * len(sizes)), build.shape(sizes), type=op.type)
