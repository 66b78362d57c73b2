"""The checks of one op against a level: the specification's LEVEL_CHECKs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import Dim, ShapeType, TensorType, Type, tensor
from tosa_fold.ops import func, tosa
from tosa_fold.target.levels import Level

# What is limited, how much of it there is, the limit's name in the specification, and the limit.
Bound = tuple[str, int, str, int]

_KERNEL_AXES: dict[Kind, slice] = {
    tosa.conv2d: slice(1, 3), tosa.conv3d: slice(1, 4), tosa.depthwise_conv2d: slice(0, 2),
    tosa.transpose_conv2d: slice(1, 3), tosa.conv2d_block_scaled: slice(1, 3),
}  # fmt: skip
_POOLS = (tosa.avg_pool2d, tosa.max_pool2d, tosa.avg_pool2d_adaptive, tosa.max_pool2d_adaptive)
_WITH_LISTS = (tosa.concat, tosa.concat_shape, tosa.custom, tosa.cond_if, tosa.while_loop)
_ANY_RANK = (tosa.custom, tosa.cond_if, tosa.while_loop)


def tensors_of(op: Op) -> list[Type]:
    """The types of the tensors that an op reads, makes or declares."""
    if op.kind is func.func:
        signature = op.function_type
        return [type for type in (*signature.inputs, *signature.results) if isinstance(type, TensorType)]
    if op.kind is tosa.variable:
        sizes = op.props["var_shape"].value.values
        return [tensor([size if size >= 0 else None for size in sizes], op.props["type"].value)]
    return [value.type for value in (*op.operands, *op.results) if isinstance(value.type, TensorType)]


def exceeded_limit(op: Op, level: Level) -> str | None:
    for subject, amount, name, limit in _bounds(op, level):
        if amount > limit:
            return f"failed level check: {subject} <= {name} ({limit}), got {amount}"
    return None


def _bounds(op: Op, level: Level) -> Iterator[Bound]:
    for type in tensors_of(op):
        if op.kind not in _ANY_RANK:
            yield "rank(shape)", type.rank or 0, "MAX_RANK", level.max_rank
        size = (type.count or 0) * max(type.format.bits // 8 if type.format else 1, 1)
        yield "tensor size (in bytes)", size, "(1 << MAX_LOG2_SIZE) - 1", (1 << level.max_log2_size) - 1
    if op.kind in _KERNEL_AXES or op.kind in _POOLS:
        yield from _window(op, level)
    elif op.kind in (tosa.fft2d, tosa.rfft2d):
        yield "H and W", _largest((op.operands[0].type.shape or ())[1:]), "MAX_KERNEL", level.max_kernel
    elif op.kind is tosa.resize and (scale := op.scale.ints):
        yield "scale_n/scale_d", max(scale[0] // scale[1], scale[2] // scale[3]), "MAX_SCALE", level.max_scale
    if op.kind in _WITH_LISTS:
        length = max(len(op.operands) - (op.kind is tosa.cond_if), len(op.results))
        yield "length(tensor_list_shape)", length, "MAX_TENSOR_LIST_SIZE", level.max_tensor_list_size
    if op.kind in (tosa.cond_if, tosa.while_loop):
        depth = next(depth for depth, outer in enumerate(op.ancestors(), 1) if outer.kind.isolated)
        yield "tosa_nesting_depth", depth, "MAX_NESTING - 1", level.max_nesting - 1
    if op.kind.name.endswith("_shape") and op.kind is not tosa.const_shape:
        lengths = [value.type.count for value in (*op.operands, *op.results) if isinstance(value.type, ShapeType)]
        yield "the length of a shape", _largest(lengths), "MAX_SHAPE_LEN", level.max_shape_len


def _window(op: Op, level: Level) -> Iterator[Bound]:
    if op.kind in _POOLS:
        kernel = _sizes(op.kernel)
    else:
        weight = op.operands[2 if op.kind is tosa.conv2d_block_scaled else 1]
        kernel = (weight.type.shape or ())[_KERNEL_AXES[op.kind]]
    if op.kind in _POOLS or op.kind is tosa.transpose_conv2d:
        yield "kernel", _largest(kernel), "MAX_KERNEL", level.max_kernel
    else:
        spans = [(size or 1) * (step or 1) for size, step in zip(kernel, _sizes(op.dilation))]
        yield "dilation * kernel", _largest(spans), "MAX_KERNEL", level.max_kernel
    padding = op.out_pad if op.kind is tosa.transpose_conv2d else op.pad
    yield "pad", _largest(_sizes(padding)), "MAX_KERNEL", level.max_kernel
    yield "stride", _largest(_sizes(op.stride)), "MAX_STRIDE", level.max_stride


def _sizes(given: Value | Sequence[int]) -> Sequence[Dim]:
    """Of an attribute, or of a shape that is a constant."""
    return given.ints or () if isinstance(given, Value) else given


def _largest(sizes: Sequence[Dim]) -> int:
    return max([size or 0 for size in sizes], default=0)
