"""Convolutions, pools and resizes: windows that hold one element, and pads that a window can do itself."""

from __future__ import annotations

import math

from tosa_fold.analysis.zeros import is_minus_zero
from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import is_float, is_integer, is_tied_to_axes
from tosa_fold.numerics.formats import FloatFormat, IntFormat
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.matching import is_finite, must_keep_zero
from tosa_fold.target.levels import LEVEL_8K


def _fill(op: Op) -> float | None:
    """The number with which a pad in front of `op` fills."""
    pad = op.input.made_by(tosa.pad)
    return None if pad is None or is_tied_to_axes(pad.type) else pad.pad_const.scalar


def _with_pad_absorbed(op: Op, build: Builder) -> Value | None:
    """`op` on the input of the pad in front of it, if that pads only height and width, and not too much."""
    pad = op.input.op
    assert pad is not None
    source, padding = pad.input1, pad.padding.ints
    if padding is None or source.type.rank != 4 or any(padding[:2] + padding[6:]) or min(padding) < 0:
        return None
    total = [outer + own for outer, own in zip(padding[2:6], op.pad)]
    kernel = op.kernel if op.kind is tosa.max_pool2d else (math.inf, math.inf)
    if max(total) > LEVEL_8K.max_kernel or max(total[:2]) >= kernel[0] or max(total[2:]) >= kernel[1]:
        return None
    return build.like(op, source, *op.operands[1:], pad=total)


def _pads_with_zero(conv: Op) -> bool:
    fill = _fill(conv)
    return fill is not None and fill == conv.input_zp.scalar and (fill == 0 or not is_float(conv.input.type))


def _has_finite_weights(conv: Op) -> bool:
    weights = conv.weight
    while weights.op is not None and weights.op.kind in (tosa.transpose, tosa.reshape):
        weights = weights.op.input1
    return is_finite(weights) if is_float(weights.type) else is_integer(weights.type.storage)


@rule(tosa.conv2d, tosa.depthwise_conv2d)
def pad_into_convolution(op: Op, build: Builder) -> Value | None:
    """A convolution does the padding with zeros itself, if no weight is NaN or infinite."""
    if not _pads_with_zero(op) or (is_minus_zero(_fill(op)) and must_keep_zero(op, build, op.bias)):
        return None  # its own padding is +0, which shows beside a bias of -0
    absorbed = _with_pad_absorbed(op, build)
    return absorbed if absorbed and _has_finite_weights(op) else None


@rule(tosa.conv2d, tosa.depthwise_conv2d, exact=False)
def pad_into_any_convolution(op: Op, build: Builder) -> Value | None:
    """A convolution does the padding with zeros itself, although zero times an infinite weight is NaN."""
    return _with_pad_absorbed(op, build) if _pads_with_zero(op) else None


def _has_unit_window(pool: Op) -> bool:
    return bool(pool.kernel == pool.stride == (1, 1)) and not any(pool.pad)


@rule(tosa.max_pool2d)
def drop_unit_max_pool(op: Op, build: Builder) -> Value | None:
    """The maximum over a window that holds one element is that element."""
    one_pixel = op.type.static is not None and op.type.static[1:3] == (1, 1)
    return op.input if one_pixel or (_has_unit_window(op) and op.nan_mode == "PROPAGATE") else None


@rule(tosa.max_pool2d)
def pad_into_integer_max_pool(op: Op, build: Builder) -> Value | None:
    """A max pool does the padding with the lowest integer itself."""
    format = op.type.format
    return _with_pad_absorbed(op, build) if isinstance(format, IntFormat) and _fill(op) == format.lowest else None


@rule(tosa.max_pool2d)
def infinite_pad_into_max_pool(op: Op, build: Builder) -> Value | None:
    """A max pool does the padding with minus infinity itself, unless it ignores NaN."""
    return _with_pad_absorbed(op, build) if _fill(op) == -math.inf and op.nan_mode == "PROPAGATE" else None


@rule(tosa.max_pool2d, exact=False)
def lowest_pad_into_max_pool(op: Op, build: Builder) -> Value | None:
    """A max pool does the padding with the lowest float itself, although that would win over minus infinity."""
    format = op.type.format
    lowest = isinstance(format, FloatFormat) and _fill(op) in (format.lowest, -math.inf)
    return _with_pad_absorbed(op, build) if lowest else None


@rule(tosa.avg_pool2d)
def drop_unit_average_pool(op: Op, build: Builder) -> Value | None:
    """The average of one float is that float, unless a result could show that the average of -0 is +0."""
    source, *zero_points = op.operands
    idle = _has_unit_window(op) and is_float(op.type) and all(point.scalar == 0 for point in zero_points)
    return source if idle and not must_keep_zero(op, build, source) else None


def _plain_pool(op: Op, kind: OpDef, build: Builder) -> Value | None:
    *operands, kernel, stride, pad = op.operands
    if kernel.ints is None or stride.ints is None or pad.ints is None:
        return None
    props = {**op.props, "kernel": kernel.ints, "stride": stride.ints, "pad": pad.ints}
    try:
        kind.infer(operands, kind.props(**props))
    except FoldError:
        return None
    return build(kind, *operands, type=op.type, **props)


@rule(tosa.avg_pool2d_adaptive)
def constant_window_average_pool(op: Op, build: Builder) -> Value | None:
    """An adaptive average pool whose window is constant is a plain one."""
    return _plain_pool(op, tosa.avg_pool2d, build)


@rule(tosa.max_pool2d_adaptive)
def constant_window_max_pool(op: Op, build: Builder) -> Value | None:
    """An adaptive max pool whose window is constant is a plain one."""
    return _plain_pool(op, tosa.max_pool2d, build)


@rule(tosa.resize)
def drop_unit_resize(op: Op, build: Builder) -> Value | None:
    """A nearest-neighbour resize at scale 1 is its input. A bilinear one would still spread NaN."""
    scale, offset, border = op.scale.ints, op.offset.ints, op.border.ints
    if scale is None or offset is None or border is None or op.mode != "NEAREST_NEIGHBOR":
        return None
    return op.input if scale[::2] == scale[1::2] and not any(offset + border) else None
