"""Integer tensors of known shape: constants as arrays, and the ops that cut and join."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_fold.evaluate.tensors import shape_of, to_elements, to_tensor
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I8, I16, I32, I48, Type, tensor
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import Array, decode, encode
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rules.ethos_u.candidates import need

ACCUMULATORS: dict[Type, Type] = {I8: I32, I16: I48}
RUN = 16  # channels that an NPU reads or writes at once


def dims(value: Value) -> tuple[int, ...]:
    need(value.type.count)
    return shape_of(value.type)


def array_of(value: Value) -> Array:
    need(value.constant)
    assert value.constant is not None
    return decode(to_tensor(value.constant).bits, value.constant.format)


def number(value: Value) -> int:
    need(isinstance(value.scalar, int))
    return int(value.scalar or 0)


def constant(build: Builder, numbers: Array | Sequence[int], element: Type) -> Value:
    array = np.ascontiguousarray(numbers)
    assert element.format is not None
    bits = Tensor(encode(array, element.format), element.format)
    return build.constant(to_elements(bits, tensor(array.shape, element)))


def again(build: Builder, op: Op, *leading: Value) -> Value:
    """An elementwise op with other leading operands, in the shape of the first."""
    return build.like(op, *leading, *op.operands[len(leading) :], type=op.type.with_shape(dims(leading[0])))


def transposed(build: Builder, x: Value, perms: Sequence[int]) -> Value:
    return build(tosa.transpose, x, perms=perms)


def joined(build: Builder, parts: Sequence[Value], axis: int) -> Value:
    return parts[0] if len(parts) == 1 else build(tosa.concat, *parts, axis=axis)


def sliced(build: Builder, x: Value, ranges: dict[int, tuple[int, int]]) -> Value:
    """`ranges` has the start and the end for some axes."""
    bounds = [ranges.get(axis, (0, size)) for axis, size in enumerate(dims(x))]
    starts, sizes = [start for start, _ in bounds], tuple(stop - start for start, stop in bounds)
    need(min(sizes) > 0)
    return x if sizes == dims(x) else build(tosa.slice, x, build.shape(starts), build.shape(sizes))


def framed(build: Builder, image: Value, margins: Sequence[int], fill: int = 0) -> Value:
    """An image with margins at its top, bottom, left and right. A negative one cuts."""
    top, bottom, left, right = (max(-margin, 0) for margin in margins)
    image = sliced(build, image, {1: (top, dims(image)[1] - bottom), 2: (left, dims(image)[2] - right)})
    if max(margins) <= 0:
        return image
    (batch, height, width, depth), (top, bottom, left, right) = dims(image), (max(margin, 0) for margin in margins)
    fill_value, rows = constant(build, [fill], image.type.element), image
    padding = [0, 0, top, bottom, left, right, 0, 0]
    if depth < RUN:  # an NPU would store each pixel in a whole run
        rows = build.reshape(image, [1, batch, height, width * depth])
        padding = [0, 0, 0, 0, top, bottom, left * depth, right * depth]
    padded = build(tosa.pad, rows, build.shape(padding), fill_value)
    return build.reshape(padded, [batch, top + height + bottom, left + width + right, depth])


def unshaped(value: Value) -> Value:
    """What a value is a reshape of, or else the value."""
    while reshape := value.made_by(tosa.reshape):
        value = reshape.input1
    return value
