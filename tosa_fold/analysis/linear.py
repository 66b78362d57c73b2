"""Where convolutions and matrix products have their channels. Those of a tensor lie along its last axis."""

from __future__ import annotations

from typing import NamedTuple

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ops import tosa


class WeightAxes(NamedTuple):
    """The axes of the weights, an op's second operand, that go with the channels of its input and of its result."""

    input: int
    outputs: tuple[int, ...]


LINEAR: dict[Kind, WeightAxes] = {
    tosa.conv2d: WeightAxes(3, (0,)),
    tosa.conv3d: WeightAxes(4, (0,)),
    tosa.transpose_conv2d: WeightAxes(3, (0,)),
    tosa.depthwise_conv2d: WeightAxes(2, (2, 3)),
    tosa.matmul: WeightAxes(-2, (-1,)),
    tosa.matmul_t: WeightAxes(-1, (-2,)),
}


def weights_of(op: Op) -> Value:
    """The `weight` of a convolution, or the `b` of a matmul."""
    return op.operands[1]


def keeps_channels(op: Op) -> bool:
    """Whether an op that only moves or sums elements leaves each in the channel that it had in the first operand."""
    before, after = op.operands[0].type.shape if op.operands else None, op.type.shape
    if not before or not after or not before[-1] or before[-1] != after[-1]:
        return False
    if op.kind is tosa.pad:  # a negative amount could shift them
        return (op.padding.ints or ())[-2:] == (0, 0)
    return op.kind is not tosa.transpose or op.perms[-1] == len(after) - 1
