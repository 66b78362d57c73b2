"""Forms of single ops that IREE compiles, and for which it computes what the specification says."""

from __future__ import annotations

from tosa_fold.analysis.ranges import nearby_range
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import BF16, F16, F32, I8, I16, I48, I64
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.decompositions import is_unit_depthwise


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
    is_softmax = op.type.element is F16 and any(user.kind is tosa.sub for user in op.result.users)
    return _in_f32(op, build) if is_softmax else None


@rule(tosa.resize)
def widen_nearest_resize(op: Op, build: Builder) -> Value | None:
    """For IREE, which finds the nearest pixel in the data's own type, a resize by too fine a fraction works in f32."""
    element, steps = op.type.element, max((op.scale.ints or [0])[::2])
    is_too_fine = (element is BF16 and steps > 1 << 7) or (element is F16 and steps > 1 << 10)
    return _in_f32(op, build) if is_too_fine and op.mode != "BILINEAR" else None


def _in_f32(op: Op, build: Builder) -> Value:
    wide = build(tosa.cast, op.input, type=op.input.type.with_element(F32))
    return build(tosa.cast, build.like(op, wide, *op.operands[1:], type=op.type.with_element(F32)), type=op.type)


@rule(tosa.depthwise_conv2d)
def widen_unit_kernel(op: Op, build: Builder) -> Value | None:
    """For IREE, which would decompose it into ops on i48, a depthwise kernel of one pixel gets a column of zeros."""
    if op.type.element is not I48 or not is_unit_depthwise(op):
        return None
    weight = build(tosa.pad, op.weight, build.shape([0, 0, 0, 1, 0, 0, 0, 0]), op.weight_zp)
    return build.like(op, op.input, weight, *op.operands[2:], pad=[*op.pad[:3], op.pad[3] + 1], dilation=[1, 1])
