"""Constant scales and shifts, such as batch norm, merged with each other and into weights. Rounding changes."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import FloatType, IntegerType
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.algebra import broadcasts_to, product

# The axes of the weights, which are the second operand, that hold the output's channels and the input's.
_CHANNEL_AXES: dict[Kind, tuple[tuple[int, ...], tuple[int, ...]]] = {
    tosa.conv2d: ((0,), (3,)),
    tosa.conv3d: ((0,), (4,)),
    tosa.transpose_conv2d: ((0,), (3,)),
    tosa.depthwise_conv2d: ((2, 3), (2,)),
    tosa.matmul: ((-1,), (-2,)),
    tosa.matmul_t: ((-2,), (-1,)),
}


class _Step(NamedTuple):
    """x * constant, x + constant or x - constant, with the shape of x."""

    kind: Kind
    x: Value
    constant: Value


@rule(tosa.mul, tosa.add, tosa.sub, exact=False)
def fold_into_weights(op: Op, build: Builder) -> Value | None:
    """Per-channel scales and shifts after a convolution or matmul go into its weights and bias."""
    steps = _chain(op, lambda first, second: _is_per_channel(first) and _is_per_channel(second))
    linear = steps[0].x.op if steps and _is_per_channel(steps[0]) and len(steps[0].x.uses) == 1 else None
    if linear is None or linear.kind not in _CHANNEL_AXES:
        return None
    x, weights, *rest = linear.operands
    has_bias = len(rest) > 2
    if has_bias and not _is_data_like(rest[0], op.result):
        return None
    leading = [1] * (len(op.type.shape or ()) - 1)
    bias = _reshaped(build, rest[0], [*leading, rest[0].type.count or 1]) if has_bias else None
    scale, shift = _composed(build, steps, bias) or (None, None)
    scaled = scale and _scaled(build, weights, scale, _CHANNEL_AXES[linear.kind][0])
    if has_bias and shift and (scaled or not scale):
        return build.like(linear, x, scaled or weights, _reshaped(build, shift, [shift.type.count or 1]), *rest[1:])
    return scaled and _applied(build, build.like(linear, x, scaled, *rest), None, shift)


@rule(*_CHANNEL_AXES, exact=False)
def fold_input_scale(op: Op, build: Builder) -> Value | None:
    """A per-channel scale before a convolution or matmul goes into its weights."""
    scaled_x, weights, *rest = op.operands
    step = _step(scaled_x.op) if len(scaled_x.uses) == 1 else None
    if step is None or step.kind is not tosa.mul or not _is_per_channel(step) or not _is_finite(build, step.constant):
        return None
    scaled = _scaled(build, weights, step.constant, _CHANNEL_AXES[op.kind][1])
    return scaled and build.like(op, step.x, scaled, *rest)


@rule(tosa.mul, tosa.add, tosa.sub, exact=False)
def merge_scales_and_shifts(op: Op, build: Builder) -> Value | None:
    """A chain of adds, subs and muls by constants is at most one mul and one add."""
    steps = _chain(op, _nest)
    if len(steps) <= len({step.kind is tosa.mul for step in steps}):
        return None
    composed = _composed(build, steps, None)
    return composed and _applied(build, steps[0].x, *composed)


def _step(op: Op | None) -> _Step | None:
    if op is None or op.kind not in (tosa.mul, tosa.add, tosa.sub):
        return None
    x, constant = op.operands[:2]
    if x.constant and op.kind is not tosa.sub:
        x, constant = constant, x
    if (
        x.constant
        or x.type is not op.type
        or not _is_data_like(constant, x)
        or not broadcasts_to(constant.type, x.type)
    ):
        return None
    # Integer sums that do not overflow are the same in any order. Products are not, with their shifts and wrapping.
    fits = isinstance(x.type.element, FloatType if op.kind is tosa.mul else FloatType | IntegerType)
    return _Step(op.kind, x, constant) if fits else None


def _chain(op: Op, go_together: Callable[[_Step, _Step], bool]) -> list[_Step]:
    """The steps that end at `op`, first to last. None while the chain goes on, so that it is rewritten only once."""
    last = _step(op)
    following = _step(op.result.users[0]) if last and len(op.result.uses) == 1 else None
    if last is None or (following and go_together(last, following)):
        return []
    steps = [last]
    while len(steps[-1].x.uses) == 1 and (step := _step(steps[-1].x.op)) and go_together(step, steps[-1]):
        steps.append(step)
    return steps[::-1]


def _composed(build: Builder, steps: list[_Step], shift: Value | None) -> tuple[Value | None, Value | None] | None:
    """The scale and shift that do the steps to x + `shift`. None unless both come out finite and do not swell."""
    room = _room(build, [step.constant for step in steps])
    scale = None
    for kind, _, constant in steps:
        if kind is tosa.mul:
            scale = _folded(build, product(build, scale, constant)) if scale else constant
            shift = shift and _folded(build, product(build, shift, constant))
        elif kind is tosa.sub:
            shift = _folded(build, build(tosa.sub, shift or build.splat(0, constant.type), constant))
        else:
            shift = _folded(build, build(tosa.add, shift, constant)) if shift else constant
    made = [each for each in (scale, shift) if each]
    return (scale, shift) if sum(map(_size, made)) <= room and all(_is_finite(build, each) for each in made) else None


def _applied(build: Builder, x: Value, scale: Value | None, shift: Value | None) -> Value:
    x = product(build, x, scale, x.type) if scale else x
    return build(tosa.add, x, shift, type=x.type) if shift else x


def _scaled(build: Builder, weights: Value, scale: Value, axes: tuple[int, ...]) -> Value | None:
    """Weights that are widened at run time are no constant, so they stay narrow."""
    if not _is_data_like(weights, scale) or weights.type.static is None:
        return None
    room, shape = _room(build, [weights]), [1] * len(weights.type.static)
    for axis in axes if scale.type.count != 1 else ():
        shape[axis] = weights.type.static[axis]
    if math.prod(shape) != scale.type.count:
        return None
    scaled = _folded(build, product(build, weights, _reshaped(build, scale, shape)))
    return scaled if scaled.constant and _size(scaled) <= room else None


def _folded(build: Builder, value: Value) -> Value:
    """The value as a constant, if the evaluator can make it one."""
    op = value.op
    folded = op and all(each.constant for each in op.operands) and build.folded(op)
    return folded[0] if folded else value


def _reshaped(build: Builder, constant: Value, shape: list[int]) -> Value:
    assert constant.constant is not None
    return build.constant(constant.constant.reshaped(constant.type.with_shape(shape)))


def _room(build: Builder, constants: list[Value]) -> float:
    """How many bytes the constants that replace these may take."""
    return build.context.evaluator.max_growth + sum([_size(each) for each in constants if len(each.uses) == 1])


def _size(value: Value) -> int:
    return value.constant.size if value.constant else 0


def _is_data_like(value: Value, other: Value) -> bool:
    constant = value.constant
    return constant is not None and constant.data is not None and value.type.element is other.type.element


def _is_finite(build: Builder, value: Value) -> bool:
    return value.constant is not None and build.context.evaluator.is_finite(value.constant)


def _is_per_channel(step: _Step) -> bool:
    return isinstance(step.x.type.element, FloatType) and set((step.constant.type.shape or ())[:-1]) <= {1}


def _nest(first: _Step, second: _Step) -> bool:
    """Whether one constant is as large as both together."""
    one, other = first.constant.type, second.constant.type
    return broadcasts_to(one, other) or broadcasts_to(other, one)
