"""Ops that move elements without changing them."""

import math

from tosa_fold.ir.types import BlockScaledType, Dim, Shape, is_block_scaled
from tosa_fold.ops.attribute_kinds import Int32, Int32s
from tosa_fold.ops.constraints import AllAtLeast1D, AtLeast1D, Scalar, Sizes, Tensor
from tosa_fold.ops.definition import op
from tosa_fold.ops.dims import Dims, agree, at_least, compatible, known, times, total
from tosa_fold.ops.slots import Invalid, Slot, check, same_element
from tosa_fold.ops.tosa.checks import SAME_SHAPE, as_inferred


def _given(sizes: Slot) -> Dims:
    """The sizes in a shape operand, where MLIR writes -1 for one that it does not know."""
    return tuple([None if size == -1 else size for size in sizes.value])


@op("tosa.identity")
def identity(input1: Tensor, *, output: Tensor) -> Shape:
    output.spec_require(
        output.is_unresolved or input1.storage is output.storage, f"an identity does not turn {input1} into {output}"
    )
    return input1.shape


@op("tosa.concat")
def concat(input1: AllAtLeast1D, *, axis: Int32, output: AtLeast1D) -> Shape:
    check(input1, "expect at least one input")
    for slot in {slot.element: slot for slot in input1}.values():
        same_element(slot, output)
    ranked = [(number, slot.shape) for number, slot in enumerate(input1) if slot.shape is not None]
    if not ranked:
        check(output.rank is None or 0 <= axis < output.rank, f"expect axis to be within the output's rank, got {axis}")
        return as_inferred(input1[0], None, output)
    first, shape = ranked[0]
    rank = len(shape)
    check(0 <= axis < rank, f"expect axis to be within range 0 < axis < rank(input1[firstRankedTensorIdx]), got {axis}")
    for number, sizes in ranked:
        if sizes == shape:
            continue
        where = f"on operands {first} and {number}"
        check(len(sizes) == rank, f"expect all operands to have the same rank, but got {rank} vs {len(sizes)} {where}")
        for at, (size, other) in enumerate(zip(sizes, shape)):
            check(
                at == axis or agree(size, other),
                "expect all operand shapes to have the same sizes on non-axis dimensions, "
                f"but got {size} vs {other} at index {at} {where}",
            )
        shape = tuple(map(known, shape, sizes))
    check(output.has_rank(rank), f"expect output rank to match inputs rank, got {output.rank} vs {rank}")
    length, declared = total(slot.dims(rank)[axis] for slot in input1), output.dims(rank)[axis]
    check(
        agree(length, declared),
        f"requires sum of axis dimensions of input1 equal to output axis dimension, got {length} and {declared}",
    )
    return as_inferred(input1[0], (*shape[:axis], length, *shape[axis + 1 :]), output)


@op("tosa.pad")
def pad(input1: AtLeast1D, padding: Sizes, pad_const: Scalar, *, output: AtLeast1D) -> Shape:
    same_element(input1, output)
    if not output.is_stored_as(pad_const.element):
        same_element(pad_const, output)
    check(
        output.has_rank(input1.rank),
        f"expect same input and output tensor rank, but got inputRank: {input1.rank}, outputRank: {output.rank}",
    )
    length = len(padding.value)
    rank = input1.rank or output.rank or length // 2
    check(length == 2 * rank, f"padding tensor must have {rank} * 2 = {2 * rank} elements, but got {length}")
    padding.spec_require(-1 not in padding.value, "the padding is not known")
    shape = []
    for axis, (size, declared) in enumerate(zip(input1.dims(rank), output.dims(rank))):
        before, after = padding.value[2 * axis : 2 * axis + 2]
        check(
            at_least(-1, (before, after)),
            f"invalid padding values at dimension {axis}: "
            f"values must be non-negative or -1 for dynamic padding, got [{before}, {after}]",
        )
        shape.append(None if -1 in (before, after) else total((size, before, after)))
        check(
            agree(shape[-1], declared),
            f"mismatch in output shape at dimension {axis}: "
            f"expected {size} + {before} + {after} = {shape[-1]}, but got {declared}",
        )
    return tuple(shape)


def reshaped(input: Slot, sizes: Slot, output: Slot) -> Dims:
    same_element(input, output)
    shape, count = _given(sizes), input.type.count
    check(sizes.value.count(-1) <= 1, "expected at most one target dimension to be -1")
    check(output.has_rank(len(shape)), "new shape does not match result rank")
    check(compatible(shape, output.shape), "new shape is inconsistent with result shape")
    for size in shape:
        check(size is None or size >= 0, f"new shape has invalid tensor dimension size {size}")
    if count is None:
        return shape
    check(agree(count, output.type.count), f"cannot reshape {count} elements into {output.type.count}")
    placed = math.prod(filter(None, shape))
    check(placed <= count if None in shape else placed == count, f"cannot reshape {count} elements into {placed}")
    check(count % placed == 0, f"cannot reshape {count} elements into a multiple of {placed}")
    return tuple([count // placed if size == -1 else size for size in sizes.value])


@op("tosa.reshape")
def reshape(input1: Tensor, shape: Sizes, *, output: Tensor) -> Shape:
    inferred = reshaped(input1, shape, output)
    as_inferred(input1, None, output)
    return inferred


@op("tosa.reverse")
def reverse(input1: AtLeast1D, *, axis: Int32, output: AtLeast1D) -> Shape:
    same_element(input1, output)
    check(axis >= 0, "expected non-negative reverse axis")
    for name, rank in ("input", input1.rank), ("output", output.rank):
        check(
            rank is None or axis < rank, f"expect {name} tensor rank ({rank}) to be larger than reverse axis ({axis})"
        )
    check(output.has_rank(input1.rank), "expect output tensor rank to be equal to input tensor rank")
    return output.matching(input1.shape, SAME_SHAPE)


def _sliced(axis: int, whole: Dim, start: Slot, size: Slot, declared: Dim) -> Dim:
    """A slice's size along an axis. -1 reaches to the end; MLIR also takes it to mean the declared size."""
    first, written = start.value[axis], size.value[axis]
    length = None if written == -1 else written
    end = (first or 0) + (length or declared or 1)
    if (first or 0) < 0 or (length is not None and length < 1) or end > (whole or end):
        sizes = f"got start={first}, size={known(length, declared, written)} vs input dim size={whole}"
        raise Invalid(f"slices outside its input: {sizes} at dimension {axis}")
    if written != -1:
        return length
    rest = total((whole, times(first, -1)))
    size.spec_require(agree(rest, declared), f"a size of -1 leaves {rest} elements at dimension {axis}, not {declared}")
    return rest if agree(rest, declared) else None


@op("tosa.slice")
def slice(input1: AtLeast1D, start: Sizes, size: Sizes, *, output: AtLeast1D) -> Shape:
    same_element(input1, output)
    check(
        output.has_rank(input1.rank),
        f"expect input1 and output to have the same ranks, got {input1.rank} and {output.rank}",
    )
    rank = input1.rank or len(size.value)
    for slot in start, size:
        check(len(slot.value) == rank, f"length of {slot.name} is not equal to rank of input shape")
    if isinstance(input1.element, BlockScaledType) and rank:
        first, block = start.value[-1] or 0, input1.element.block
        check(first % block == 0, f"expect the last start ({first}) to be divisible by the block size ({block})")
    sizes = enumerate(zip(input1.dims(rank), output.dims(rank)))
    return tuple([_sliced(axis, whole, start, size, declared) for axis, (whole, declared) in sizes])


@op("tosa.tile")
def tile(input1: AtLeast1D, multiples: Sizes, *, output: AtLeast1D) -> Shape:
    same_element(input1, output)
    factors = _given(multiples)
    rank = len(factors)
    check(input1.has_rank(rank), f"expect 'multiples' to have rank {input1.rank} but got {rank}.")
    check(output.has_rank(input1.rank), "expect same input and output tensor rank.")
    check(output.has_rank(rank), f"expect 'multiples' array to have length {output.rank} but got {rank}.")
    check(at_least(1, factors), "expect element of 'multiples' to be positive integer or -1.")
    multiples.spec_require(-1 not in multiples.value, "the multiples are not known")
    return tuple(map(times, input1.dims(rank), factors))


@op("tosa.transpose")
def transpose(input1: AtLeast1D, *, perms: Int32s, output: AtLeast1D) -> Shape:
    output.check(
        input1.element is output.element,
        "failed to verify that all of {input1, output} have same element type",
    )
    rank = len(perms)
    check(
        input1.has_rank(rank), f"expected perms attribute to have size {input1.rank} (input rank) but got size {rank}"
    )
    check(output.has_rank(input1.rank), "expected input tensor rank to equal result tensor rank")
    check(
        output.has_rank(rank), f"expected perms attribute to have size {output.rank} (output rank) but got size {rank}"
    )
    check(sorted(perms) == list(range(rank)), "expected valid permutation indices")
    check(
        not is_block_scaled(input1.type) or perms[-1:] == (rank - 1,),
        "expected the last dimension of a block scaled tensor to stay last",
    )
    counts = input1.type.count, output.type.count
    check(agree(*counts), "expected input1 and output to have same numbers of elements, got {} and {}".format(*counts))
    shape = tuple([input1.dims(rank)[source] for source in perms])
    for axis, (source, size, declared) in enumerate(zip(perms, shape, output.dims(rank))):
        check(
            agree(size, declared), f"expected output tensor dim {axis} to match input dim {source} with value of {size}"
        )
    return shape
