"""Ops that work on each element by itself."""

from tosa_fold.ir.attributes import type_of
from tosa_fold.ir.types import IntegerType, Shape
from tosa_fold.ops.attribute_kinds import Bool, Bound, NanMode
from tosa_fold.ops.constraints import BoolTensor, FloatTensor, ScalarInt8, Tensor, Tensor1D, WideTensor, ZeroPoint
from tosa_fold.ops.definition import family, op
from tosa_fold.ops.dims import agree, compatible
from tosa_fold.ops.slots import Slot, broadcast, check, same_element, stores_alike
from tosa_fold.ops.tosa.checks import INFERRED_SHAPE, SAME_SHAPE, check_one_element_type, check_zero_point

_NO_BROADCAST = "operands don't have broadcast-compatible shapes"


def _same_type(input: Slot, output: Slot) -> Shape:
    shape = output.matching(input.shape, SAME_SHAPE)
    check_one_element_type(input, output)
    return shape


def _broadcast(*inputs: Slot, output: Slot, unfit: str = _NO_BROADCAST, wrong: str = "") -> Shape:
    shapes = [slot.shape for slot in inputs if slot.shape is not None]
    if not shapes:
        return None
    rank = len(shapes[0])
    check(all(len(shape) == rank for shape in shapes), "operands don't have matching ranks")
    shape = shapes[0]
    for slot in inputs:
        shape = broadcast(shape, slot.dims(rank), unfit)
    check(output.has_rank(rank), "result type has different rank than operands")
    if len(shapes) < len(inputs) and output.rank is None:  # up to LLVM 19, an unranked operand may have a higher rank
        return None
    if compatible(shape, output.shape):
        return shape
    declared, inferred = ("x".join([str(size or "?") for size in dims]) for dims in (output.dims(rank), shape))
    usual = f"result type '{declared}' not broadcast compatible with broadcasted operands's shapes '{inferred}'"
    return output.matching(shape, wrong or usual)


def _combined(input1: Slot, input2: Slot, output: Slot) -> Shape:
    check_one_element_type(input1, input2, output)
    return _broadcast(input1, input2, output=output)


@family(elementwise=1)
def _unary(input1: Tensor, *, output: Tensor) -> Shape:
    return _same_type(input1, output)


@family(elementwise=1)
def _trigonometric(input1: FloatTensor, *, output: FloatTensor) -> Shape:
    return _same_type(input1, output)


@family(elementwise=2)
def _binary(input1: Tensor, input2: Tensor, *, output: Tensor) -> Shape:
    return _combined(input1, input2, output)


@family(elementwise=2, commutative=True)
def _logical(input1: BoolTensor, input2: BoolTensor, *, output: BoolTensor) -> Shape:
    return _combined(input1, input2, output)


@family(elementwise=2, commutative=True)
def _extremum(input1: Tensor, input2: Tensor, *, nan_mode: NanMode = "PROPAGATE", output: Tensor) -> Shape:
    return _combined(input1, input2, output)


@family(elementwise=2)
def _comparison(input1: Tensor, input2: Tensor, *, output: BoolTensor) -> Shape:
    shape = _broadcast(input1, input2, output=output)
    check_one_element_type(input1, input2, among="all operands")
    return shape


abs = _unary("tosa.abs")
bitwise_not = _unary("tosa.bitwise_not")
ceil = _unary("tosa.ceil")
clz = _unary("tosa.clz")
erf = _unary("tosa.erf")
exp = _unary("tosa.exp")
floor = _unary("tosa.floor")
log = _unary("tosa.log")
reciprocal = _unary("tosa.reciprocal")
rsqrt = _unary("tosa.rsqrt")
sigmoid = _unary("tosa.sigmoid")
tanh = _unary("tosa.tanh")
cos = _trigonometric("tosa.cos")
sin = _trigonometric("tosa.sin")
add = _binary("tosa.add", commutative=True)
bitwise_and = _binary("tosa.bitwise_and", commutative=True)
bitwise_or = _binary("tosa.bitwise_or", commutative=True)
bitwise_xor = _binary("tosa.bitwise_xor", commutative=True)
logical_left_shift = _binary("tosa.logical_left_shift")
logical_right_shift = _binary("tosa.logical_right_shift")
pow = _binary("tosa.pow")
sub = _binary("tosa.sub")
logical_and = _logical("tosa.logical_and")
logical_or = _logical("tosa.logical_or")
logical_xor = _logical("tosa.logical_xor")
maximum = _extremum("tosa.maximum")
minimum = _extremum("tosa.minimum")
equal = _comparison("tosa.equal", commutative=True)
greater = _comparison("tosa.greater")
greater_equal = _comparison("tosa.greater_equal")


@op("tosa.logical_not", elementwise=1)
def logical_not(input1: BoolTensor, *, output: BoolTensor) -> Shape:
    return _same_type(input1, output)


@op("tosa.intdiv", elementwise=2)
def intdiv(input1: WideTensor, input2: WideTensor, *, output: WideTensor) -> Shape:
    return _combined(input1, input2, output)


@op("tosa.arithmetic_right_shift", elementwise=2)
def arithmetic_right_shift(input1: Tensor, input2: Tensor, *, round: Bool, output: Tensor) -> Shape:
    return _combined(input1, input2, output)


@op("tosa.clamp", elementwise=1)
def clamp(input: Tensor, *, min_val: Bound, max_val: Bound, nan_mode: NanMode = "PROPAGATE", output: Tensor) -> Shape:
    shape = output.matching(input.shape, SAME_SHAPE)
    if not stores_alike(input, output):
        check_one_element_type(input, output)
    types = {type_of(min_val), type_of(max_val)}
    check(types == {input.storage}, "min/max attributes types are incompatible with input/output element types.")
    low, high = min_val.value, max_val.value
    got = f"got min_val={low} : {input.storage}, max_val={high} : {input.storage}"
    check(low == low and high == high, f"min/max attributes should not be 'NaN', {got}")
    check(low <= high, f"expected min_val <= max_val, {got}")
    return shape


@op("tosa.negate", elementwise=1)
def negate(input1: Tensor, input1_zp: ZeroPoint, output_zp: ZeroPoint, *, output: Tensor) -> Shape:
    same_element(input1, output)
    shape = output.matching(input1.shape, "requires the same shape for input1 and output")
    check_zero_point(input1, input1_zp)
    check_zero_point(output, output_zp)
    return shape


@op("tosa.mul", elementwise=2)
def mul(input1: Tensor, input2: Tensor, shift: ScalarInt8, *, output: Tensor) -> Shape:
    if isinstance(output.storage, IntegerType):
        narrow = input1.storage
        bits = narrow.bits if isinstance(narrow, IntegerType) and narrow is input2.storage else None
        check(bits is not None, "requires the same element type for all operands")
        check((bits or 0) <= output.storage.bits, "invalid data type size for operands or result")
    else:
        check_one_element_type(input1, input2, output)
        output.check(not shift.value, "require shift to be 0 for float type")
    a, b, rank = input1.rank, input2.rank, output.rank
    check(input2.has_rank(a), f"a and b operands don't have matching ranks, got {a} and {b}")
    check(output.has_rank(a), f"result type has different rank than a, got {rank} vs {a}")
    check(output.has_rank(b), f"result type has different rank than b, got {rank} vs {b}")
    unfit = f"a and b {_NO_BROADCAST}, got {input1} and {input2}"
    return _broadcast(input1, input2, output=output, unfit=unfit, wrong=INFERRED_SHAPE)


@op("tosa.select", elementwise=3)
def select(input1: BoolTensor, input2: Tensor, input3: Tensor, *, output: Tensor) -> Shape:
    shape = _broadcast(input1, input2, input3, output=output)
    same_element(input2, output)
    same_element(input3, output)
    return shape


@op("tosa.table", elementwise=1)
def table(input1: Tensor, table: Tensor1D, *, output: Tensor) -> Shape:
    check(output.has_rank(input1.rank), "expected input tensor rank to equal result tensor rank")
    widths = [slot.storage.bits if isinstance(slot.storage, IntegerType) else 0 for slot in (input1, table, output)]
    entries = 256 if widths == [8, 8, 8] else 513 if widths == [16, 16, 32] else 0
    table.spec_require(
        entries and agree(entries, table.dims(1)[0]), f"no table of type {table} turns {input1} into {output}"
    )
    return output.matching(
        input1.shape, "dim(result, {axis}) = {declared_size} doesn't match dim(input, {axis}) = {size}"
    )
