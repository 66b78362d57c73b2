"""Constant scales and shifts, such as batch norm, merged with each other and into weights. Rounding changes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import BF16, F16
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.layout.shapes import only_rearranges, rearranged
from tosa_fold.rules.matching import broadcasts_to, is_float, is_integer


class _Linear(NamedTuple):
    """Which axes of the weights, the second operand, hold the channels. A bias is the third operand."""

    output_axes: tuple[int, ...]
    input_axis: int
    has_bias: bool


_LINEAR: dict[Kind, _Linear] = {
    tosa.conv2d: _Linear((0,), 3, True),
    tosa.conv3d: _Linear((0,), 4, True),
    tosa.transpose_conv2d: _Linear((0,), 3, True),
    tosa.depthwise_conv2d: _Linear((2, 3), 2, True),
    tosa.matmul: _Linear((-1,), -2, False),
    tosa.matmul_t: _Linear((-2,), -1, False),
}


class _Step(NamedTuple):
    """x * constant, x + constant or x - constant, with the shape of x."""

    kind: Kind
    x: Value
    constant: Value


@rule(tosa.mul, tosa.add, tosa.sub, exact=False)
def fold_into_weights(op: Op, build: Builder) -> Value | None:
    """Per-channel scales and shifts after a convolution or matmul go into its weights and bias."""
    following = _following(op)
    steps, source = ([], None) if following and _is_per_channel(following) else _per_channel_steps(op.result)
    linear = source.op if steps and source and len(source.uses) == 1 else None
    if linear is None or linear.kind not in _LINEAR:
        return None
    (x, weights, *rest), (axes, _, has_bias) = linear.operands, _LINEAR[linear.kind]
    if has_bias and not _is_data_like(rest[0], op.result):
        return None
    scale, shift = _composed(build, _as_vectors(build, steps), rest[0] if has_bias else None)
    scaled = scale and _scaled(build, weights, scale, axes)
    if has_bias and shift and (scaled or not scale):
        return rearranged(build, build.like(linear, x, scaled or weights, shift, *rest[1:]), op.type)
    return scaled and rearranged(build, _shifted(build, build.like(linear, x, scaled, *rest), shift), op.type)


@rule(*_LINEAR, exact=False)
def fold_input_into_weights(op: Op, build: Builder) -> Value | None:
    """Per-channel scales before a convolution or matmul go into its weights, and shifts too if it pads nothing."""
    (operand, weights, *rest), (_, axis, has_bias) = op.operands, _LINEAR[op.kind]
    if len(operand.uses) > 1 or not _is_data_like(weights, operand) or weights.type.element is not op.type.element:
        return None
    steps, x = _per_channel_steps(operand)
    scale, shift = _composed(build, _as_vectors(build, steps), None)
    scaled = _scaled(build, weights, scale, (axis,)) if scale else weights
    if scaled is None or not (scale or (shift and has_bias)):
        return None
    offset = shift and _output_offset(build, op, shift)
    if shift and not (offset and _is_finite(build, offset)):
        return None
    x = rearranged(build, x, operand.type)
    if has_bias:
        return build.like(op, x, scaled, offset or rest[0], *rest[1:])
    return _shifted(build, build.like(op, x, scaled, *rest), offset)


@rule(tosa.mul, tosa.add, tosa.sub, exact=False)
def merge_scales_and_shifts(op: Op, build: Builder) -> Value | None:
    """A chain of adds, subs and muls by constants is at most one mul and one add."""
    last, following = _step(op), _following(op)
    if last is None or (following and _nest(last, following)):
        return None
    if op.type.element in (F16, BF16):  # one op saved is not worth a change in the third digit
        return None
    steps, x = _steps_to(op.result, lambda step, later: not later or _nest(step, later[-1]), lambda value: value)
    if len(steps) <= len({step.kind is tosa.mul for step in steps}):
        return None
    scale, shift = _composed(build, steps, None)
    return (scale or shift) and _shifted(build, build.product(x, scale, x.type) if scale else x, shift)


def _step(op: Op | None) -> _Step | None:
    if op is None or op.kind not in (tosa.mul, tosa.add, tosa.sub):
        return None
    x, constant = op.operands[:2]
    if x.constant and op.kind is not tosa.sub:
        x, constant = constant, x
    if x.constant or x.type is not op.type or not _is_data_like(constant, x):
        return None
    # Integer sums that do not overflow are the same in any order. Products are not, with their shifts and wrapping.
    fits = is_float(x.type) or (is_integer(x.type) and op.kind is not tosa.mul)
    return _Step(op.kind, x, constant) if fits and broadcasts_to(constant.type, x.type) else None


def _following(op: Op) -> _Step | None:
    """A chain is rewritten from its last step, and so only once."""
    return _step(op.result.users[0]) if len(op.result.uses) == 1 else None


def _steps_to(
    end: Value, belongs: Callable[[_Step, list[_Step]], bool], before: Callable[[Value], Value]
) -> tuple[list[_Step], Value]:
    """The steps that serve only to give `end`, first to last, and what they start from."""
    steps: list[_Step] = []
    value = before(end)
    while (value is end or len(value.uses) == 1) and (step := _step(value.op)) and belongs(step, steps):
        steps.append(step)
        value = before(step.x)
    return steps[::-1], value


def _per_channel_steps(end: Value) -> tuple[list[_Step], Value]:
    return _steps_to(end, lambda step, later: _is_per_channel(step), _before_reshape)


def _before_reshape(value: Value) -> Value:
    """Looks through a reshape that leaves the channels alone."""
    op = value.made_by(tosa.reshape)
    if op is None or len(value.uses) > 1 or not only_rearranges(op):
        return value
    before, after = op.input1.type.shape, op.type.shape
    return op.input1 if before and after and before[-1] and before[-1] == after[-1] else value


def _as_vectors(build: Builder, steps: list[_Step]) -> list[_Step]:
    return [step._replace(constant=_reshaped(build, step.constant, [step.constant.type.count or 1])) for step in steps]


def _composed(build: Builder, steps: list[_Step], shift: Value | None) -> tuple[Value | None, Value | None]:
    """The scale and shift that do the steps to x + `shift`. Neither, unless both are in range and do not swell."""
    room = build.context.budget.limit + sum([_size(step.constant) for step in steps if len(step.constant.uses) <= 1])
    scale = None
    for kind, _, constant in steps:
        if kind is tosa.mul:
            new_scale = _normal_product(build, scale, constant) if scale else constant
            new_shift = shift and _normal_product(build, shift, constant)
            if new_scale is None or (shift and new_shift is None):
                return None, None
            scale, shift = new_scale, new_shift
        elif kind is tosa.sub:
            shift = build.evaluated(build(tosa.sub, shift or build.splat(0, constant.type), constant))
        else:
            shift = build.evaluated(build(tosa.add, shift, constant)) if shift else constant
    made = [value for value in (scale, shift) if value]
    fit = sum(map(_size, made)) <= room and all(_is_finite(build, value) for value in made)
    return (scale, shift) if fit else (None, None)


def _shifted(build: Builder, x: Value, shift: Value | None) -> Value:
    if shift is None:
        return x
    shape = shift.type.static or ()
    return build(tosa.add, x, _reshaped(build, shift, [1] * ((x.type.rank or 0) - len(shape)) + [*shape]), type=x.type)


def _scaled(build: Builder, weights: Value, scale: Value, axes: Sequence[int]) -> Value | None:
    """Weights that are widened at run time are no constant, so they stay narrow."""
    budget = build.context.budget
    scaled = budget.may_copy(weights, 1) and _times_vector(build, weights, scale, axes)
    return scaled if scaled and (_size(weights) or _size(scaled) <= budget.limit) else None


def _output_offset(build: Builder, linear: Op, shift: Value) -> Value | None:
    """What `linear` gives for an input that is `shift` everywhere, if that is the same everywhere."""
    (_, weights, bias, *_), (axes, axis, has_bias) = linear.operands, _LINEAR[linear.kind]
    if linear.kind is tosa.transpose_conv2d or (has_bias and any(linear.pad)):
        return None
    total, rank = _times_vector(build, weights, shift, (axis,)), weights.type.rank or 0
    for summed in [other for other in range(rank) if other not in axes] if has_bias else [axis % rank]:
        total = total and build.evaluated(build(tosa.reduce_sum, total, axis=summed))
    if total is None or total.constant is None or total.type.static is None:
        return None
    if has_bias:
        return build.evaluated(build(tosa.add, bias, _reshaped(build, total, [total.constant.count])))
    return _reshaped(build, total, [*total.type.static[:-2], 1, total.type.static[axes[0]]])


def _times_vector(build: Builder, weights: Value, vector: Value, axes: Sequence[int]) -> Value | None:
    if not _is_data_like(weights, vector) or weights.type.static is None:
        return None
    shape = [1] * len(weights.type.static)
    for axis in axes if vector.type.count != 1 else ():
        shape[axis] = weights.type.static[axis]
    if math.prod(shape) != vector.type.count:
        return None
    return _normal_product(build, weights, _reshaped(build, vector, shape))


def _normal_product(build: Builder, weights: Value, scale: Value) -> Value | None:
    """The product as a constant, unless a weight would become infinite, zero or subnormal."""
    from tosa_fold.analysis.underflow import leaves_normal_range

    result = build.evaluated(build.product(weights, scale))
    if result.constant is None or weights.constant is None or scale.constant is None:
        return None
    return None if leaves_normal_range(result.constant, weights.constant, scale.constant) else result


def _reshaped(build: Builder, constant: Value, shape: list[int]) -> Value:
    assert constant.constant is not None
    type = constant.type.with_shape(shape)
    return constant if type is constant.type else build.constant(constant.constant.reshaped(type))


def _size(value: Value) -> int:
    return value.constant.size if value.constant else 0


def _is_data_like(value: Value, other: Value) -> bool:
    constant = value.constant
    return constant is not None and constant.data is not None and value.type.element is other.type.element


def _is_finite(build: Builder, value: Value) -> bool:
    return value.constant is not None and build.context.evaluator.is_finite(value.constant)


def _is_per_channel(step: _Step) -> bool:
    return is_float(step.x.type) and set((step.constant.type.shape or ())[:-1]) <= {1}


def _nest(first: _Step, second: _Step) -> bool:
    """Whether one constant is as large as both together."""
    one, other = first.constant.type, second.constant.type
    return broadcasts_to(one, other) or broadcasts_to(other, one)
