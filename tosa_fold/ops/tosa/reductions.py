"""Ops that combine the elements along an axis: reductions and matrix products."""

from tosa_fold.ir.types import IntegerType, QuantType, Shape
from tosa_fold.ops.attribute_kinds import Int32, NanMode
from tosa_fold.ops.constraints import AtLeast1D, Matrices, Tensor, ZeroPoint
from tosa_fold.ops.definition import family, op
from tosa_fold.ops.dims import listed
from tosa_fold.ops.slots import Slot, broadcast, check, same_size
from tosa_fold.ops.tosa.checks import INFERRED_SHAPE, as_inferred, check_zero_point


def _reduced(input: Slot, axis: int, output: Slot) -> Shape:
    check(axis >= 0, "reduce axis must not be negative")
    for slot in input, output:
        check(
            slot.rank is None or axis < slot.rank,
            f"expect {slot.name} tensor rank ({slot.rank}) to be larger than reduce axis ({axis})",
        )
        check(output.has_rank(input.rank), "expect output tensor rank to be equal to input tensor rank")
    size = output.shape and output.shape[axis]
    check(size in (None, 1), f"expect reduced dimension size to be 1, got {size}")
    return as_inferred(input, input.shape and (*input.shape[:axis], 1, *input.shape[axis + 1 :]), output)


@family()
def _reduction(input: AtLeast1D, *, axis: Int32, output: AtLeast1D) -> Shape:
    return _reduced(input, axis, output)


@family()
def _extremum(input: AtLeast1D, *, axis: Int32, nan_mode: NanMode = "PROPAGATE", output: AtLeast1D) -> Shape:
    return _reduced(input, axis, output)


@family()
def _position(input: AtLeast1D, *, axis: Int32, nan_mode: NanMode = "PROPAGATE", output: Tensor) -> Shape:
    output.check(isinstance(output.element, IntegerType), "result tensor is not of integer type")
    if input.shape is None:
        return None
    check(0 <= axis < len(input.shape), "specified axis is outside the rank of the tensor")
    shape = input.shape[:axis] + input.shape[axis + 1 :]
    return output.matching(shape, "expected output shape '{shape}', got '{declared}'")


reduce_all = _reduction("tosa.reduce_all")
reduce_any = _reduction("tosa.reduce_any")
reduce_product = _reduction("tosa.reduce_product")
reduce_sum = _reduction("tosa.reduce_sum")
reduce_max = _extremum("tosa.reduce_max")
reduce_min = _extremum("tosa.reduce_min")
argmax = _position("tosa.argmax")
argmin = _position("tosa.argmin")


def _product(a: Slot, b: Slot, a_zp: Slot, b_zp: Slot, output: Slot, transposed: bool) -> Shape:
    """The shape of a matrix product. Batch dimensions broadcast, aligned at the right."""
    quantized = [
        element.format.bits for element in (a.element, b.element) if isinstance(element, QuantType) and element.format
    ]
    check(
        len(quantized) != 1,
        f"expect operands to be both quantized or both not quantized, got '{a.element}' and '{b.element}'",
    )
    widths = " and ".join(map(str, quantized))
    check(len(set(quantized)) <= 1, f"expect quantized operands to have same widths, got {widths}")
    check_zero_point(a, a_zp, "input a and a_zp have")
    check_zero_point(b, b_zp, "input b and b_zp have")
    rank = max(a.rank or output.rank or 2, b.rank or output.rank or 2)
    left, right = ((1,) * (rank - (slot.rank or rank)) + slot.dims(rank) for slot in (a, b))
    channels, width = (right[-1], right[-2]) if transposed else right[-2:]
    same_size(left[-1], channels, "channels of b")
    batches = f"got a=[{listed(left[:-2])}] and b=[{listed(right[:-2])}]"
    batch = broadcast(
        left[:-2], right[:-2], f"expected batch dimensions of a and b to be broadcast compatible, {batches}"
    )
    ranked = output.rank or (a.rank and b.rank)
    return output.matching((*batch, left[-2], width), INFERRED_SHAPE) if ranked else None


@op("tosa.matmul")
def matmul(a: Matrices, b: Matrices, a_zp: ZeroPoint, b_zp: ZeroPoint, *, output: Matrices) -> Shape:
    return _product(a, b, a_zp, b_zp, output, transposed=False)


@op("tosa.matmul_t")
def matmul_t(a: Matrices, b: Matrices, a_zp: ZeroPoint, b_zp: ZeroPoint, *, output: Matrices) -> Shape:
    return _product(a, b, a_zp, b_zp, output, transposed=True)
