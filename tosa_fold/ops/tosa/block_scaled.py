"""Ops on pairs of tensors: data, and a scale for each block of it along the last axis."""

from tosa_fold.ir.types import Shape
from tosa_fold.ops.attribute_kinds import BlockSize
from tosa_fold.ops.constraints import (
    AtLeast1D,
    BlockData,
    BlockData3D,
    BlockData4D,
    BlockScale,
    BlockScale3D,
    BlockScale4D,
    Indices2D,
    ScalarInt32,
    Sizes,
    Sizes2,
    Sizes4,
    Tensor1D,
    Tensor3D,
    Tensor4D,
    Tensors,
    Tensors3D,
)
from tosa_fold.ops.definition import op
from tosa_fold.ops.dims import Dims, agree, compatible, known, times
from tosa_fold.ops.slots import UNRESOLVED, Slot, check, same_element, same_size
from tosa_fold.ops.tosa.convolutions import convolved
from tosa_fold.ops.tosa.indexing import gathered
from tosa_fold.ops.tosa.layout import reshaped

_BLOCK = 32


def _scales(data: Slot, scale: Slot, block_size: str) -> Shape:
    """Checks data against its scales, and returns the shape that they should have."""
    name, shape = data.name, data.shape
    check(
        block_size == f"BLOCK_SIZE_{_BLOCK}", f"expect block size to be {_BLOCK}, got {block_size.rpartition('_')[2]}"
    )
    if shape is None:
        return None
    check(shape, "requires all input shapes have a rank greater than 0")
    last = shape[-1]
    check(
        not (last or 0) % _BLOCK, f"expect last dimension of {name} ({last}) to be divisible by block_size ({_BLOCK})"
    )
    check(
        compatible((*shape[:-1], None), scale.shape),
        f"require compatible shapes for {name} ({data}) and {scale.name} ({scale}) except for the last dimension",
    )
    return scale.matching(
        (*shape[:-1], last and last // _BLOCK),
        f"expect last dimension of {scale.name} ({{declared_size}}) "
        f"to be equal to last dimension of {name} / block_size ({{size}})",
    )


def _data_shape(data: Slot, scale: Slot, rank: int, block_size: str) -> Dims:
    """All that data and scales together tell of the data's shape."""
    _scales(data, scale, block_size)
    *outer, blocks = scale.dims(rank)
    return tuple(map(known, data.dims(rank), (*outer, times(blocks, _BLOCK))))


def _converted(input_data: Slot, output_data: Slot) -> Shape:
    check(
        compatible(input_data.shape, output_data.shape),
        f"require compatible shapes for input_data ({input_data}) and output_data ({output_data})",
    )
    return input_data.shape


def _with_scales(shape: Dims, inputs: list[Slot], outputs: list[Slot], block_size: str) -> list[Shape]:
    """The results of an op that moves plain data, or data with its scales."""
    if len(inputs) == 1:
        check(block_size == "BLOCK_SIZE_1", f"expect block size to be 1, got {_BLOCK}")
        return [shape]
    scale = outputs[-1]
    same_element(inputs[1], scale)
    _scales(inputs[0], inputs[1], block_size)
    return [shape, _scales(Slot("output_data", inputs[0].type.with_shape(shape)), scale, block_size)]


def _check_counts(inputs: list[Slot], outputs: list[Slot]) -> None:
    check(inputs, "requires at least one input")
    check(len(inputs) <= 2, "requires at most two inputs")
    check(
        len(inputs) == len(outputs) or any(slot.is_unresolved for slot in outputs),
        "requires number of results to match inputs",
    )


@op("tosa.cast_from_block_scaled")
def cast_from_block_scaled(
    input_data: BlockData, input_scale: BlockScale, *, block_size: BlockSize, output_data: AtLeast1D
) -> Shape:
    shape = _converted(input_data, output_data)
    _scales(input_data, input_scale, block_size)
    return shape


@op("tosa.cast_to_block_scaled", result_names=("output_data", "output_scale"))
def cast_to_block_scaled(
    input_data: AtLeast1D, *, block_size: BlockSize, output_data: BlockData, output_scale: BlockScale
) -> list[Shape]:
    shape = _converted(input_data, output_data)
    scales = _scales(input_data, Slot(output_scale.name, UNRESOLVED), block_size)
    _scales(output_data, output_scale, block_size)
    return [shape, scales]


@op("tosa.matmul_t_block_scaled")
def matmul_t_block_scaled(
    a_data: BlockData3D, a_scale: BlockScale3D, b_data: BlockData3D, b_scale: BlockScale3D, *,
    block_size: BlockSize, output_data: Tensor3D,
) -> Shape:  # fmt: skip
    same_element(a_data, b_data, "A_data and B_data")
    batch, height, channels = _data_shape(a_data, a_scale, 3, block_size)
    b_batch, width, b_channels = _data_shape(b_data, b_scale, 3, block_size)
    same_size(channels, b_channels, "channels of b_data")
    check(
        b_batch == 1 or agree(batch, b_batch),
        f"expect B matrix batch size to be broadcast compatible with A, got D={b_batch} vs N={batch}",
    )
    shape = batch if b_batch == 1 else known(batch, b_batch), height, width
    return output_data.matching(
        shape, "expected output shape {declared} to be compatible with expected output shape {shape}"
    )


@op("tosa.conv2d_block_scaled")
def conv2d_block_scaled(
    input_data: BlockData4D, input_scale: BlockScale4D, weight_data: BlockData4D, weight_scale: BlockScale4D,
    bias: Tensor1D, pad: Sizes4, stride: Sizes2, dilation: Sizes2, *, block_size: BlockSize, output: Tensor4D,
) -> Shape:  # fmt: skip
    same_element(input_data, weight_data, "input_data and weight_data")
    same_element(bias, output, "bias and output")
    sizes = _data_shape(input_data, input_scale, 4, block_size)
    weight = _data_shape(weight_data, weight_scale, 4, block_size)
    same_size(sizes[3], weight[3], "input channels of weight_data")
    input = Slot("input", input_data.type.with_shape(sizes))
    return convolved(input, weight, bias, pad.value, stride.value, dilation.value, output)


@op("tosa.reshape_block_scaled")
def reshape_block_scaled(
    input: Tensors, new_value_shape: Sizes, *, block_size: BlockSize, output: Tensors
) -> list[Shape]:
    _check_counts(input, output)
    return _with_scales(reshaped(input[0], new_value_shape, output[0]), input, output, block_size)


@op("tosa.row_gather_block_scaled")
def row_gather_block_scaled(
    values: Tensors3D, indices: Indices2D, row_count: ScalarInt32, *, block_size: BlockSize, output: Tensors3D
) -> list[Shape]:
    _check_counts(values, output)
    return _with_scales(gathered(values[0], indices, row_count.value, output[0]), values, output, block_size)
