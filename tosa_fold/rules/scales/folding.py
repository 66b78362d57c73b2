"""The rules that take constant scales and shifts into weights, into biases and into each other."""

from __future__ import annotations

from typing import NamedTuple

from tosa_fold.analysis.linear import LINEAR, keeps_channels, weights_of
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import BF16, F16, is_float, is_integer
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.rules.layout.axes import only_rearranges
from tosa_fold.rules.matching import broadcasts_to, constant_last, is_finite
from tosa_fold.rules.scales.arithmetic import has_data, normal_product, reshaped, size_of, swallows, times_vector


class _Step(NamedTuple):
    """x * constant, x + constant or x - constant, with the shape of x."""

    kind: Kind
    x: Value
    constant: Value


@rule(tosa.add, tosa.sub, exact=False)
def fold_into_bias(op: Op, build: Builder) -> Value | None:
    """A per-channel shift after a convolution goes into its bias, or after a matmul into the shift that it has."""
    step = _shift(op)
    source = step and _before_reshape(step.x)
    if step is None or source is None or source.op is None or len(source.uses) > 1:
        return None
    vector, inner = _vector(build, step), _shift(source.op)
    if source.op.kind in LINEAR:
        takes_it = "bias" in source.op.kind.places and not swallows(source.op.bias, step.constant)
        biased = _with_offset(build, source.op, vector) if takes_it else None
    elif inner and inner.x.op and inner.x.op.kind in LINEAR and not swallows(inner.constant, step.constant):
        total = build.evaluated(build(tosa.add, _vector(build, inner), vector))
        biased = _shifted(build, inner.x, total) if is_finite(total) else None
    else:
        return None
    return biased and build.rearranged(biased, op.type)


@sweep(exact=False)
def fold_input_into_weights(scope: Op, rewriter: Rewriter) -> None:
    """A per-channel shift that only matmuls and unpadded convolutions read goes through their weights into biases."""
    for op in ops_of(scope):
        step = _shift(op) if op.block else None
        users = step and _linear_users(op.result)
        if not step or not users:
            continue
        builders = [rewriter.builder(user) for user in users]
        shifted = [_with_input_shift(build, build.origin, step) for build in builders]
        plans = [(build.origin, [value], build) for build, value in zip(builders, shifted) if value]
        if len(plans) == len(users) and all(rewriter.accepts(*plan) for plan in plans):
            for plan in plans:
                rewriter.replace(*plan)
            rewriter.replace(op, [step.x])
        for build in builders:
            build.discard()


@rule(tosa.mul, tosa.add, tosa.sub, exact=False)
def merge_scales_and_shifts(op: Op, build: Builder) -> Value | None:
    """A chain of adds, subs and muls by constants is at most one mul and one add."""
    last, following = _step(op), _following(op)
    if last is None or (following and _nest(last, following)):
        return None
    if op.type.element in (F16, BF16):  # one op saved is not worth a change in the third digit
        return None
    steps = [last]
    while len(steps[-1].x.uses) == 1 and (step := _step(steps[-1].x.op)) and _nest(step, steps[-1]):
        steps.append(step)
    if len(steps) <= len({step.kind is tosa.mul for step in steps}):
        return None
    x, (scale, shift) = steps[-1].x, _composed(build, steps[::-1])
    return (scale or shift) and _shifted(build, build.product(x, scale, x.type) if scale else x, shift)


@sweep(exact=False)
def fold_into_weights(scope: Op, rewriter: Rewriter) -> None:
    """A constant scale travels through linear ops, products and fan-out until weights or other constants take it."""
    if any(op.kind is tosa.mul and is_float(op.type) for op in ops_of(scope)):
        from tosa_fold.rules.scales.propagation import ScalePropagation  # loads NumPy

        for per_channel in (False, True):
            ScalePropagation(ops_of(scope), rewriter, per_channel).run()


def _step(op: Op | None) -> _Step | None:
    if op is None or op.kind not in (tosa.mul, tosa.add, tosa.sub):
        return None
    x, constant = (op.input1, op.input2) if op.kind is tosa.sub else constant_last(op)
    if x.constant or x.type is not op.type or not has_data(constant) or constant.type.element is not x.type.element:
        return None
    # Integer sums that do not overflow are the same in any order. Products are not, with their shifts and wrapping.
    fits = is_float(x.type) or (is_integer(x.type) and op.kind is not tosa.mul)
    return _Step(op.kind, x, constant) if fits and broadcasts_to(constant.type, x.type) else None


def _following(op: Op) -> _Step | None:
    """The step that alone reads an op. A chain is rewritten from its last step, and so only once."""
    return _step(op.result.users[0]) if len(op.result.uses) == 1 else None


def _shift(op: Op | None) -> _Step | None:
    """An add or sub of floats with one constant for each channel."""
    step = _step(op)
    is_shift = step and step.kind is not tosa.mul and is_float(step.x.type)
    return step if step and is_shift and set((step.constant.type.shape or ())[:-1]) <= {1} else None


def _vector(build: Builder, shift: _Step) -> Value:
    """What a shift adds, as a constant of rank 1."""
    vector = reshaped(build, shift.constant, [shift.constant.type.count or 1])
    return build.evaluated(build(tosa.sub, build.splat(0, vector.type), vector)) if shift.kind is tosa.sub else vector


def _is_view(op: Op) -> bool:
    return op.kind is tosa.reshape and only_rearranges(op) and keeps_channels(op)


def _before_reshape(value: Value) -> Value:
    return value.op.input1 if value.op and _is_view(value.op) and len(value.uses) == 1 else value


def _linear_users(value: Value) -> list[Op] | None:
    """The users of a value and of its reshapes, if each is a linear op that has a bias to take a shift."""
    uses = [use for user, index in value.uses for use in (user.result.uses if _is_view(user) else [(user, index)])]
    for user, index in uses:
        if user.kind not in LINEAR or index or not has_data(weights_of(user)):
            return None
        if not (user.type.element is value.type.element is weights_of(user).type.element):
            return None
        if "bias" not in user.kind.places:
            if len(user.result.uses) != 1 or not _shift(user.result.users[0]):
                return None
        elif user.kind is tosa.transpose_conv2d or any(user.pad):
            return None
    return [user for user, _ in uses]


def _with_input_shift(build: Builder, linear: Op, shift: _Step) -> Value | None:
    """`linear`, plus what it gives for an input that is the shift everywhere."""
    weights, axes, has_bias = weights_of(linear), LINEAR[linear.kind], "bias" in linear.kind.places
    total, rank = times_vector(build, weights, _vector(build, shift), [axes.input]), weights.type.rank or 0
    for axis in [axis for axis in range(rank) if axis not in axes.outputs] if has_bias else [axes.input % rank]:
        total = total and build.evaluated(build(tosa.reduce_sum, total, axis=axis))
    if total is None or total.type.static is None or not is_finite(total):
        return None
    if has_bias:
        return _with_offset(build, linear, reshaped(build, total, [total.type.count or 1]))
    sizes = total.type.static
    return _shifted(build, build.like(linear), reshaped(build, total, [*sizes[:-2], 1, sizes[axes.outputs[0]]]))


def _with_offset(build: Builder, conv: Op, offset: Value) -> Value | None:
    """A convolution with a vector added to its bias."""
    if conv.bias.type.element is not offset.type.element:
        return None
    bias = build.evaluated(build(tosa.add, conv.bias, offset))
    return build.like(conv, conv.input, conv.weight, bias, *conv.operands[3:]) if is_finite(bias) else None


def _composed(build: Builder, steps: list[_Step]) -> tuple[Value | None, Value | None]:
    """The scale and shift that do the steps. Neither, unless both are in range and do not swell."""
    room = build.context.budget.limit + sum([size_of(step.constant) for step in steps if len(step.constant.uses) <= 1])
    scale: Value | None = None
    shift: Value | None = None
    for kind, _, constant in steps:
        if kind is tosa.mul:
            new_scale = normal_product(build, scale, constant) if scale else constant
            new_shift = shift and normal_product(build, shift, constant)
            if new_scale is None or (shift and new_shift is None):
                return None, None
            scale, shift = new_scale, new_shift
        elif shift and swallows(shift, constant):
            return None, None
        elif kind is tosa.sub:
            shift = build.evaluated(build(tosa.sub, shift or build.splat(0, constant.type), constant))
        else:
            shift = build.evaluated(build(tosa.add, shift, constant)) if shift else constant
    made = [value for value in (scale, shift) if value]
    fit = sum(map(size_of, made)) <= room and all(map(is_finite, made))
    return (scale, shift) if fit else (None, None)


def _shifted(build: Builder, x: Value, shift: Value | None) -> Value:
    if shift is None:
        return x
    shape = shift.type.static or ()
    return build(tosa.add, x, reshaped(build, shift, [1] * ((x.type.rank or 0) - len(shape)) + [*shape]), type=x.type)


def _nest(first: _Step, second: _Step) -> bool:
    """Whether one constant is as large as both together."""
    one, other = first.constant.type, second.constant.type
    return broadcasts_to(one, other) or broadcasts_to(other, one)
