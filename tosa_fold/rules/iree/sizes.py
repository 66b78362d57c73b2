"""Forms in which IREE takes sizes that are only known at run time."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import F32, I1, I16, INDEX, is_float
from tosa_fold.ir.types import tensor as tensor_type
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import DEFINITIONS, arith, tensor, tosa
from tosa_fold.ops.dims import times
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.rules.legalize.casts import cast
from tosa_fold.rules.legalize.steps import CARRIERS, Steps

_TENSOR_RESHAPE, _BARRIER = Kind("tensor.reshape"), Kind("util.optimization_barrier")


@rule(tosa.reshape, tosa.slice)
def leave_size_open(op: Op, build: Builder) -> Value | None:
    """A computed size is -1 if it is the only one of a reshape, or the whole axis of a slice."""
    *others, computed = op.operands
    if computed.constant or op.type.shape is None:
        return None
    sizes = [declared or size for declared, size in zip(op.type.shape, _sizes(computed))]
    unknown = [(axis, size) for axis, size in enumerate(sizes) if not isinstance(size, int) or size < 0]
    if op.kind is tosa.slice:
        is_implied = all(isinstance(dim, Op) and (dim.input1, dim.axis) == (op.input1, axis) for axis, dim in unknown)
    else:
        is_implied = len(unknown) < 2
    written = [size if isinstance(size, int) else -1 for size in sizes]
    return build.like(op, *others, build.shape(written)) if is_implied else None


def _sizes(shape: Value) -> Sequence[int | Op | None]:
    """For each element of a shape, its number or the `tosa.dim` that reads it, if there is one."""
    if parts := shape.made_by(tosa.concat_shape):
        return [size for part in parts.operands for size in _sizes(part)]
    if (cut := shape.made_by(tosa.slice_shape)) and (start := cut.start.ints):
        return _sizes(cut.operands[0])[start[0] :][: shape.type.count]
    return shape.ints or [shape.made_by(tosa.dim)] * (shape.type.count or 0)


@rule(tosa.assert_equal_shape)
def drop_open_assertion(op: Op, build: Builder) -> list[Value] | None:
    """For IREE, an assertion about sizes at run time goes, since a model that fails it has no defined result."""
    return None if all(shape.constant for shape in op.operands) else []


@rule(tosa.tile)
def tile_by_concat(op: Op, build: Builder) -> Value | None:
    """For IREE, a tile with several `?` broadcasts each axis of size 1, and concatenates copies along the others."""
    value, multiples, shape = op.input1, op.multiples.ints, op.input1.type.shape
    if shape is None or shape.count(None) < 2 or not multiples or min(multiples) < 1:
        return None
    kind, neutral = (
        (tosa.mul, 1) if is_float(op.type) else (tosa.logical_or if op.type.element is I1 else tosa.bitwise_or, 0)
    )
    for axis, count in [(axis, count) for axis, count in enumerate(multiples) if count > 1]:
        if shape[axis] == 1 and op.type.element in (I1, *CARRIERS):
            wide = build.splat(neutral, op.type.with_shape([count if at == axis else 1 for at in range(len(shape))]))
            value = build.product(value, wide) if kind is tosa.mul else build(kind, value, wide)
        else:
            value = build(tosa.concat, *[value] * count, axis=axis)
    return Steps(build, None).as_result(value, op.type)


@rule(tosa.table)
def look_up_backwards(op: Op, build: Builder) -> Value | None:
    """For IREE, which cannot fuse a table of i16 with the broadcast of a `?`, the table is between two reverses."""
    shape, is_apart = op.type.shape or (), all(user.kind is tosa.reverse for user in op.result.users)
    if op.input1.type.element is not I16 or None not in shape or is_apart:
        return None
    looked_up = build.like(op, build(tosa.reverse, op.input1, axis=shape.index(None)), op.table)
    return build(tosa.reverse, looked_up, axis=shape.index(None))


@sweep()
def fence_open_broadcasts(function: Op, rewriter: Rewriter) -> None:
    """For IREE, an optimization barrier stands before an op that may broadcast along several `?`.

    IREE makes a branch for each such axis. Its scheduler loses track of an operand in the second, and may delay it.
    """
    for op in ops_of(function):
        if op.kind.elementwise < 2 or op.kind.dialect != "tosa" or _is_barrier(op.previous):
            continue
        data = dict.fromkeys(op.operands[: op.kind.elementwise])
        axes = [sizes for sizes in zip(*[x.type.shape or () for x in data]) if len(sizes) - sizes.count(1) > 1]
        if sum(None in sizes for sizes in axes) > 1:
            build = rewriter.builder(op)
            build.built.append(Op(_BARRIER, position=op.position, location=op.location))
            rewriter.insert(build, op)


def _is_barrier(op: Op | None) -> bool:
    return op is not None and op.kind.name == _BARRIER.name


@rule(tosa.avg_pool2d, rounds=True)
def average_by_depthwise(op: Op, build: Builder) -> Value | None:
    """For IREE, an unpadded average of floats over an image of unknown size is a depthwise convolution."""
    _, height, width, depth = op.input.type.shape or (None,) * 4
    if (height and width) or not depth or any(op.pad) or not is_float(op.type):
        return None
    steps = Steps(build, None)
    x = cast(steps, op.input, F32)
    share = build.splat(1 / (op.kernel[0] * op.kernel[1]), tensor_type([*op.kernel, depth, 1], F32))
    zero = build.splat(0, tensor_type([1], F32))
    window = {"pad": op.pad, "stride": op.stride, "dilation": [1, 1], "acc_type": F32}
    averages = build(tosa.depthwise_conv2d, x, share, zero, zero, zero, type=op.type.with_element(F32), **window)
    return cast(steps, averages, op.type.element)


@rule(tosa.transpose_conv2d)
def spread_transposed_input(op: Op, build: Builder) -> Value | None:
    """For IREE, a transposed convolution that has no other form has a stride of 1, with zeros between the pixels."""
    down, across = op.stride
    if down == across == 1 or op.input.type.shape is None or not op.weight.type.static:
        return None
    pixels = _resized(build, op.input, op.input, [(0, 1), (1, 1), None, (2, 1), None, (3, 1)])
    spaced = build(tosa.pad, pixels, build.shape([0, 0, 0, 0, down - 1, 0, 0, 0, across - 1, 0, 0, 0]), op.input_zp)
    image = _resized(build, spaced, op.input, [(0, 1), (1, down), (2, across), (3, 1)])
    image = build(tosa.slice, image, build.shape([0, down - 1, across - 1, 0]), build.shape([-1] * 4))
    return build.like(op, image, *op.operands[1:], stride=[1, 1])


def _resized(build: Builder, value: Value, model: Value, sizes: Sequence[tuple[int, int] | None]) -> Value:
    """A reshape. Each size is 1, or an axis of `model` and a factor. TOSA's own allows only one `?`."""
    shape = model.type.shape or ()
    type = value.type.with_shape([times(shape[size[0]], size[1]) if size else 1 for size in sizes])
    if (type.shape or ()).count(None) < 2:
        return build.rearranged(value, type)

    def index(number: int) -> Value:
        return build(arith.constant, type=INDEX, value=NumberAttr.of(number, INDEX))

    def product(axis: int, factor: int) -> Value:
        return build(
            DEFINITIONS["arith.muli"], build(tensor.dim, model, index(axis), type=INDEX), index(factor), type=INDEX
        )

    numbers = [product(*size) if size else index(1) for size in sizes]
    listed = build(tensor.from_elements, *numbers, type=tensor_type([len(sizes)], INDEX))
    build.built.append(Op(_TENSOR_RESHAPE, [value, listed], [type], position=build.origin.position))
    return build.built[-1].result
