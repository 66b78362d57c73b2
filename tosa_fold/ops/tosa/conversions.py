"""Ops that change the type or the scale of numbers."""

from tosa_fold.ir.types import I16, I32, BlockScaledType, IntegerType, Shape, TensorType
from tosa_fold.ops.attribute_kinds import Bool, RoundingMode
from tosa_fold.ops.constraints import (
    Int8Like,
    Multipliers,
    ScaledLike,
    Shifts,
    Tensor,
    ZeroPoint,
    is_container,
    is_float_type,
)
from tosa_fold.ops.definition import op
from tosa_fold.ops.dims import agree, compatible, merged
from tosa_fold.ops.slots import Invalid, Slot, check
from tosa_fold.ops.tosa.checks import INFERRED_SHAPE, SAME_SHAPE


@op("tosa.cast", elementwise=1)
def cast(input: Tensor, *, input_unsigned: Bool = False, output: Tensor) -> Shape:
    shape = output.matching(input.shape, SAME_SHAPE)
    check(
        not input_unsigned or isinstance(input.storage, IntegerType),
        f"attribute input_unsigned requires integer type inputs. Got: '{input.element}'",
    )
    plain = [slot for slot in (input, output) if not isinstance(slot.element, BlockScaledType)]
    check(plain, "requires exactly one of input or output to have block scaled element type")
    check(
        len(plain) == 2 or plain[0].is_unresolved or is_float_type(plain[0].element),
        "requires non-block-scaled element type to be floating-point when casting to or from block scaled element "
        f"type, got '{plain[0].element}'",
    )
    return shape


@op("tosa.apply_scale", elementwise=3)
def apply_scale(
    value: ScaledLike, multiplier: ScaledLike, shift: Int8Like, *, rounding_mode: RoundingMode, output: ScaledLike
) -> Shape:
    shape: Shape = None
    tensors = [slot for slot in (value, multiplier, shift) if is_container(slot.type)]
    for slot in tensors:
        fits = compatible(shape, slot.shape) and compatible(slot.shape, output.shape)
        check(fits, "all non-scalar operands/results must have the same shape and base type")
        shape = merged(shape, slot.shape)
    output.spec_require(isinstance(output.type, TensorType), "its result is no tensor")
    if is_container(output.type):
        output.check(tensors, "if a result is non-scalar, then at least one operand must be non-scalar")
    else:
        check(not tensors, "if an operand is non-scalar, then there must be at least one non-scalar result")
    return shape


def _check_side(tensor: Slot, point: Slot, unsigned: bool) -> None:
    """Checks the input or the output of a rescale, with its zero point."""
    name, storage = tensor.name, tensor.storage
    if tensor.is_unresolved:
        return
    if not isinstance(storage, IntegerType):
        raise Invalid(f"expect {name} to have integer element type, got '{storage}'")
    check(
        isinstance(point.storage, IntegerType) and point.storage.bits == storage.bits,
        f"expected {name} and {name}_zp to both be integer of the same bitwidth, "
        f"but got '{storage}' vs. '{point.storage}'",
    )
    zero = (point.value or 0) % (1 << storage.bits) if unsigned else point.value or 0
    if unsigned and storage.bits == 16:
        check(zero in (0, 32768), f"expect {name}_zp of 0 or 32768 for unsigned int16 {name}, got {zero}")
    else:
        check(not zero or storage.bits == 8, f"expect {name}_zp of 0, got {zero}")


@op("tosa.rescale", elementwise=1)
def rescale(
    input: Tensor, multiplier: Multipliers, shift: Shifts, input_zp: ZeroPoint, output_zp: ZeroPoint, *,
    scale32: Bool, rounding_mode: RoundingMode, per_channel: Bool, input_unsigned: Bool, output_unsigned: Bool,
    output: Tensor,
) -> Shape:  # fmt: skip
    _check_side(input, input_zp, input_unsigned)
    _check_side(output, output_zp, output_unsigned)
    expected = I32 if scale32 else I16
    check(
        multiplier.element is expected,
        f"expect {expected} element type for multiplier for scale32={str(scale32).lower()}, got '{multiplier.element}'",
    )
    check(
        not per_channel or input.rank != 0,
        "requires input to be at least rank 1 when per_channel is true, but got rank 0",
    )
    channels = input.dims(1)[-1] if per_channel else 1
    for slot in multiplier, shift:
        (size,) = slot.dims(1)
        check(agree(size, channels), f"expect shape of {{ {channels} }} for {slot.name} input, got {{ {size} }}")
    return output.matching(input.shape, INFERRED_SHAPE)
