"""Ops that read or write the rows that a tensor of indices names."""

from tosa_fold.ir.types import Dim, Shape
from tosa_fold.ops.constraints import Indices2D, ScalarInt32, Tensor3D
from tosa_fold.ops.definition import op
from tosa_fold.ops.dims import Dims, agree, known, times
from tosa_fold.ops.slots import Slot, check, same_element


def _sized(tensor: Slot, *expected: Dim) -> Dims:
    sizes = tensor.dims(len(expected))
    for axis, (size, got) in enumerate(zip(expected, sizes)):
        check(agree(size, got), f"requires {tensor.name} dimension {axis} to have size {size}, got {got}")
    return tuple(map(known, expected, sizes))


def gathered(values: Slot, indices: Slot, rows: Dim, output: Slot) -> Dims:
    same_element(values, output)
    check(rows is None or rows > 0, f"requires row_count to be > 0, got {rows}")
    batch, _, channels = values.dims(3)
    batch, width = _sized(indices, batch, None)
    shape = batch, times(width, rows), channels
    _sized(output, *shape)
    return shape


@op("tosa.gather")
def gather(values: Tensor3D, indices: Indices2D, *, output: Tensor3D) -> Shape:
    return gathered(values, indices, 1, output)


@op("tosa.row_gather")
def row_gather(values: Tensor3D, indices: Indices2D, row_count: ScalarInt32, *, output: Tensor3D) -> Shape:
    return gathered(values, indices, row_count.value, output)


@op("tosa.scatter")
def scatter(values_in: Tensor3D, indices: Indices2D, input: Tensor3D, *, values_out: Tensor3D) -> Shape:
    same_element(values_in, values_out)
    same_element(input, values_out)
    batch, rows, channels = values_in.dims(3)
    batch, width = _sized(indices, batch, None)
    batch, width, channels = _sized(input, batch, width, channels)
    room = _sized(values_out, batch, rows, channels)[1]
    check(room is None or room >= (width or 0), f"requires dimensions K >= W, got K={room} and W={width}")
    return batch, rows, channels
