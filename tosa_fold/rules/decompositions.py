"""Transposed convolutions as plain ones, and depthwise convolutions of one pixel as products.

Where LLVM's `--tosa-optional-decompositions` is right, these build the same ops in the same order.
"""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I48, is_plain, tensor
from tosa_fold.ops import tosa
from tosa_fold.ops.verifier import spec_violation
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule


@rule(tosa.transpose_conv2d, rounds=True)
def transposed_conv_by_conv(op: Op, build: Builder) -> Value | None:
    """With a stride of 1, a transposed convolution is a convolution by the reversed kernel."""
    if set(op.stride) != {1} or not _has_known_sizes(op, build):
        return None
    _, height, width, _ = op.weight.type.static or ()
    pad = [size - 1 + amount for size, amount in zip((height, height, width, width), op.out_pad)]
    weight = _reversed(build, op.weight)
    return build(tosa.conv2d, op.input, weight, *op.operands[2:], type=op.type, pad=pad, **_unit_steps(op))


@rule(tosa.transpose_conv2d, rounds=True)
def transposed_conv_by_phases(op: Op, build: Builder) -> Value | None:
    """A strided transposed convolution is a convolution with channels for each phase of the stride, interleaved."""
    if set(op.stride) == {1} or not _can_work_on_result(op, build):
        return None
    (batch, height, width, _), (down, across) = op.input.type.shape or (), op.stride
    channels, kernel_height, kernel_width, depth = op.weight.type.static or ()
    assert height and width
    rows, columns = -(-kernel_height // down), -(-kernel_width // across)  # of the kernel of one phase
    spare = [0, rows * down - kernel_height, 0, columns * across - kernel_width]
    high, wide = height + rows - 1, width + columns - 1
    # How far the result reaches past what the phases cover, on each side.
    margins = [amount - covered for amount, covered in zip(op.out_pad, spare)]
    top, bottom, left, right = [max(-margin, 0) for margin in margins]
    kept = [high * down - top - bottom, wide * across - left - right]
    if min(kept) < 1:
        return None

    padding = _padding(build, op.weight, spare)
    input_zp, weight_zp = _zero_points(build, op)
    weight = build(tosa.pad, op.weight, padding, weight_zp)
    weight = build.reshape(weight, [channels, rows, down, columns, across, depth])
    weight = build(tosa.transpose, weight, perms=[2, 4, 0, 1, 3, 5])
    weight = _reversed(build, build.reshape(weight, [down * across * channels, rows, columns, depth]))
    x = build(tosa.pad, op.input, _padding(build, op.input, [rows - 1, rows - 1, columns - 1, columns - 1]), input_zp)
    no_bias = build.splat(0, tensor([down * across * channels], op.bias.type.element))
    phases = op.type.with_shape([batch, high, wide, down * across * channels])
    y = build(tosa.conv2d, x, weight, no_bias, *_zero_points(build, op), type=phases, pad=[0] * 4, **_unit_steps(op))
    y = build(tosa.transpose, build.reshape(y, [batch, high, wide, down, across, channels]), perms=[0, 1, 3, 2, 4, 5])
    y = build.reshape(y, [batch, high * down, wide * across, channels])
    y = build(tosa.slice, y, build.shape([0, top, left, 0]), build.shape([batch or -1, *kept, channels]))
    y = _padded(build, y, [max(margin, 0) for margin in margins])
    return _plus_bias(build, y, op)


@rule(tosa.depthwise_conv2d, rounds=True)
def unit_depthwise_by_mul(op: Op, build: Builder) -> Value | None:
    """A depthwise convolution with a kernel and a stride of 1 multiplies each channel by its weights."""
    points = op.input_zp.scalar, op.weight_zp.scalar
    if not is_unit_depthwise(op) or not _can_work_on_result(op, build) or None in points:
        return None
    *_, depth, multiplier = op.weight.type.static or ()
    image = op.input.type.shape or ()
    operands = [build.reshape(op.input, [*image, 1]), op.weight]
    for at, value in enumerate(operands):
        if value.type.element is not op.type.element:
            operands[at] = build(tosa.cast, value, type=value.type.with_element(op.type.element))
    for at, (value, point) in enumerate(zip(operands, points)):
        if point:
            operands[at] = build(tosa.sub, value, build.splat(point, value.type.with_shape([1] * (5 - at))))
    x = _padded(build, operands[0], op.pad) if any(op.pad) else operands[0]
    product = build.product(x, build.reshape(operands[1], [1, 1, 1, depth, multiplier]))
    batch, height, width, *_ = x.type.shape or ()
    batch = op.type.shape[0] if op.type.shape else batch
    return _plus_bias(build, build.reshape(product, [batch, height, width, depth * multiplier]), op)


def is_unit_depthwise(op: Op) -> bool:
    return set(op.stride) == {1} and (op.weight.type.shape or ())[:2] == (1, 1)


def _has_known_sizes(op: Op, build: Builder) -> bool:
    """A target needs those of the weights and the bias. With none, they are those that LLVM asks for."""
    needed = [op.weight.type.shape, op.bias.type.shape]
    if build.context.target is None:
        images = [shape and shape[1:] for shape in (op.input.type.shape, op.type.shape)]
        needed = [*images, *needed[: 1 if op.kind is tosa.depthwise_conv2d else 2]]
    return all(shape and all(shape) for shape in needed) and not spec_violation(op)


def _can_work_on_result(op: Op, build: Builder) -> bool:
    """Whether TOSA can reshape a convolution's result, which allows one `?`, and add the bias to it."""
    shape, element = op.input.type.shape, op.type.element
    if shape is None or not all(shape[1:]) or not _has_known_sizes(op, build):
        return False
    is_addable = element is not I48 and element is op.bias.type.element
    return is_addable and all(is_plain(value.type) for value in (op.input, op.weight, op.result))


def _unit_steps(op: Op) -> dict[str, object]:
    return {"stride": [1, 1], "dilation": [1, 1], "acc_type": op.acc_type}


def _reversed(build: Builder, weight: Value) -> Value:
    return build(tosa.reverse, build(tosa.reverse, weight, axis=1), axis=2)


def _zero_points(build: Builder, op: Op) -> list[Value]:
    """Constant ones are made again, as LLVM does. That decides the order in which the constants are printed."""
    return [build.reshaped_constant(point, point.type) if point.constant else point for point in op.operands[3:]]


def _padding(build: Builder, image: Value, amounts: Sequence[int]) -> Value:
    """For more at the top, bottom, left and right."""
    return build.shape([0, 0, *amounts, *[0, 0] * ((image.type.rank or 0) - 3)])


def _padded(build: Builder, image: Value, amounts: Sequence[int]) -> Value:
    return build(tosa.pad, image, _padding(build, image, amounts), build.splat(0, image.type.with_shape([1])))


def _plus_bias(build: Builder, sums: Value, op: Op) -> Value:
    return build(tosa.add, sums, build.reshape(op.bias, [1, 1, 1, op.bias.type.count]), type=op.type)
