"""Arithmetic on shapes. The "shape" of a `!tosa.shape` is its length."""

from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Shape
from tosa_fold.ops.attribute_kinds import Bool, IndexElements, Int32
from tosa_fold.ops.constraints import AllSizes, AtLeast1D, ScalarInt32, Sizes, is_resolvable
from tosa_fold.ops.definition import family, op
from tosa_fold.ops.slots import Slot, check
from tosa_fold.ops.symbols import Symbols


def _check_lengths(first: Slot, second: Slot) -> None:
    check(first.shape == second.shape, "operands don't have matching ranks")


@family()
def _unary(input: Sizes, *, output: Sizes) -> Shape:
    return output.matching(input.shape, "result shape has different rank than operands")


@family()
def _binary(input1: Sizes, input2: Sizes, *, output: Sizes) -> Shape:
    _check_lengths(input1, input2)
    return output.matching(input1.shape, "result shape has different rank than operands")


exp2_shape = _unary("tosa.exp2_shape")
log2_ceil_shape = _unary("tosa.log2_ceil_shape")
log2_floor_shape = _unary("tosa.log2_floor_shape")
add_shape = _binary("tosa.add_shape")
div_ceil_shape = _binary("tosa.div_ceil_shape")
div_floor_shape = _binary("tosa.div_floor_shape")
max_shape = _binary("tosa.max_shape")
min_shape = _binary("tosa.min_shape")
mod_shape = _binary("tosa.mod_shape")
mul_shape = _binary("tosa.mul_shape")
sub_shape = _binary("tosa.sub_shape")


@op("tosa.assert_equal_shape", pure=False)
def assert_equal_shape(input1: Sizes, input2: Sizes, *, allow_broadcast: Bool) -> None:
    _check_lengths(input1, input2)
    for sizes in zip(input1.value, input2.value):
        equal = None in sizes or sizes[0] == sizes[1] or (allow_broadcast and 1 in sizes)
        check(equal, "asserts that the sizes {} and {} are equal".format(*sizes))


@op("tosa.const_shape", is_constant=True, value_attr="values")
def const_shape(*, values: IndexElements, output: Sizes) -> Shape:
    check(values.type.rank == 1, "expect elements in attribute values with rank 1")
    length = output.type.count
    check(
        length in (None, values.count) or (values.count, length) == (1, 0),  # as LLVM 20 wrote the empty shape
        f"expect number of elements in attribute values ({values.count}) "
        f"to be equal to the rank ({length}) for the result shape type",
    )
    return values.type.shape if output.is_unresolved else output.shape


@op("tosa.dim")
def dim(input1: AtLeast1D, *, axis: Int32, output: Sizes) -> Shape:
    check(output.shape in (None, (1,)), f"expect output shape type to contain one element, got {output}")
    rank = input1.rank
    check(rank is None or 0 <= axis < rank, f"expect axis to be in the range [0, {rank}), got {axis}")
    return (1,)


def dim_size(op: Op, shape: Shape) -> int | None:
    """What a `tosa.dim` gives for an operand of this shape, if the shape tells."""
    return shape[op.axis] if shape and 0 <= op.axis < len(shape) else None


def _verify_resolvable(op: Op, _: Symbols) -> None:
    check(all(map(is_resolvable, op.operands)), "shape operand is not compile time resolvable")


@op("tosa.concat_shape", in_context=_verify_resolvable)
def concat_shape(input: AllSizes, *, output: Sizes) -> Shape:
    lengths = [slot.type.count or 0 for slot in input]
    check(lengths, "requires at least one input shape")
    check(all(lengths), "requires all inputs shapes have a rank greater than 0")
    return output.matching(
        (sum(lengths),),
        "requires output shape rank to be equal to the sum of the input shape ranks ({size}), got {declared_size}",
    )


@op("tosa.slice_shape")
def slice_shape(input: Sizes, start: ScalarInt32, size: ScalarInt32, *, output: Sizes) -> Shape:
    first, length, whole = start.value, size.value, len(input.value)
    check(first is None or first >= 0, f"expected non-negative start index, got {first}")
    check(length is None or length > 0, f"expected positive size, got {length}")
    shape = output.matching(
        (length,), "expected output type size to be equal to size attribute, got {declared_size} vs {size}"
    )
    if first is not None and length is not None:
        check(
            first + length <= whole,
            f"expected start + size to be less than or equal to input shape rank ({whole}), got {first + length}",
        )
    return shape
