"""Convolutions. Tensors hold the batch first and the channels last."""

from tosa_fold.ir.types import BF16, F16, I8, I16, I32, I48, BlockScaledType, Dim, Shape, Type
from tosa_fold.ops.attribute_kinds import Accumulator, Bool, Ints2, Ints3, Ints4, Ints6
from tosa_fold.ops.constraints import Tensor1D, Tensor4D, Tensor5D, ZeroPoint, is_float_type
from tosa_fold.ops.definition import op
from tosa_fold.ops.dims import Dims, agree, known, listed, times, total
from tosa_fold.ops.slots import Slot, check
from tosa_fold.ops.tosa.checks import (
    AXES,
    FLOAT_ACCUMULATORS,
    check_at_least,
    check_zero_point,
    window_count,
)

_ACCUMULATORS: dict[Type, list[Type]] = {I8: [I32], I16: [I48], **FLOAT_ACCUMULATORS}


def _check_types(
    input: Slot, weight: Slot, bias: Slot, input_zp: Slot, weight_zp: Slot, acc_type: Type, output: Slot
) -> None:
    check(
        bias.storage is output.storage or not (is_float_type(bias.element) and is_float_type(output.element)),
        f"expect both bias and result to have same element type, got '{bias.storage}' and '{output.storage}'",
    )
    floats = [is_float_type(slot.element) or isinstance(slot.element, BlockScaledType) for slot in (input, weight)]
    check(
        floats[0] == floats[1],
        f"expect both input and weight to be float or not together, got '{input.storage}' and '{weight.storage}'",
    )
    check_zero_point(input, input_zp)
    check_zero_point(weight, weight_zp)
    if acc_type is not BF16 or input.storage not in (F16, BF16):  # which the draft of TOSA 1.1 adds
        is_usual = acc_type in _ACCUMULATORS.get(input.storage, [acc_type])  # LLVM 24 takes any
        output.spec_require(is_usual, f"TOSA has no sum of {input.storage} in {acc_type}")
    output.spec_require(
        output.is_unresolved or is_float_type(output.storage) == is_float_type(bias.storage) == is_float_type(acc_type),
        f"a sum in {acc_type} does not go with the bias {bias} and the result {output}",
    )


def _output_channels(input: Slot, consumed: Dim, produced: Dim, bias: Slot, output: Slot) -> Dim:
    given, declared, (biases,) = input.dims(1)[-1], output.dims(1)[-1], bias.dims(1)
    check(
        biases == 1 or agree(biases, declared),
        f"bias channels expected to be equal to output channels ({declared}) or 1, got {biases}",
    )
    check(agree(given, consumed), f"the input has {given} channels, but the weights are for {consumed}")
    check(biases == 1 or agree(biases, produced), f"there are {biases} biases for {produced} output channels")
    return known(produced, None if biases == 1 else biases)


def convolved(input: Slot, weight: Dims, bias: Slot, pad: Dims, stride: Dims, dilation: Dims, output: Slot) -> Dims:
    """The shape of a convolution's result. `weight` is (output channels, the kernel's sizes, input channels)."""
    check_at_least(0, padding=pad)
    check_at_least(1, stride=stride, dilation=dilation)
    sizes, declared = input.dims(len(weight)), output.dims(len(weight))
    shape = [sizes[0]]
    for at, (name, axis, front, back) in enumerate(AXES[-len(stride) :]):
        size, kernel, before, after = sizes[at + 1], weight[at + 1], pad[2 * at], pad[2 * at + 1]
        span = total((size, -1, before, after, times(total((1, times(kernel, -1))), dilation[at])))
        remainder = (
            f"expected input_{name} - 1 + pad_{front} + pad_{back} - (kernel_{name} - 1) * dilation_{axis} "
            f"to be wholly divisible by stride_{axis}, "
            f"got ({size} - 1 + {before} + {after} - ({kernel} - 1) * {dilation[at]}) / {stride[at]}"
        )
        shape.append(window_count(span, stride[at], declared[at + 1], name, remainder, output))
    return (*shape, _output_channels(input, weight[-1], weight[0], bias, output))


@op("tosa.conv2d")
def conv2d(
    input: Tensor4D, weight: Tensor4D, bias: Tensor1D, input_zp: ZeroPoint, weight_zp: ZeroPoint, *,
    pad: Ints4, stride: Ints2, dilation: Ints2, acc_type: Accumulator, local_bound: Bool = False, output: Tensor4D,
) -> Shape:  # fmt: skip
    _check_types(input, weight, bias, input_zp, weight_zp, acc_type, output)
    return convolved(input, weight.dims(4), bias, pad, stride, dilation, output)


@op("tosa.conv3d")
def conv3d(
    input: Tensor5D, weight: Tensor5D, bias: Tensor1D, input_zp: ZeroPoint, weight_zp: ZeroPoint, *,
    pad: Ints6, stride: Ints3, dilation: Ints3, acc_type: Accumulator, local_bound: Bool = False, output: Tensor5D,
) -> Shape:  # fmt: skip
    _check_types(input, weight, bias, input_zp, weight_zp, acc_type, output)
    return convolved(input, weight.dims(5), bias, pad, stride, dilation, output)


@op("tosa.depthwise_conv2d")
def depthwise_conv2d(
    input: Tensor4D, weight: Tensor4D, bias: Tensor1D, input_zp: ZeroPoint, weight_zp: ZeroPoint, *,
    pad: Ints4, stride: Ints2, dilation: Ints2, acc_type: Accumulator, local_bound: Bool = False, output: Tensor4D,
) -> Shape:  # fmt: skip
    _check_types(input, weight, bias, input_zp, weight_zp, acc_type, output)
    height, width, channels, multiplier = weight.dims(4)
    produced = times(known(input.dims(4)[3], channels), multiplier)
    return convolved(input, (produced, height, width, channels), bias, pad, stride, dilation, output)


@op("tosa.transpose_conv2d")
def transpose_conv2d(
    input: Tensor4D, weight: Tensor4D, bias: Tensor1D, input_zp: ZeroPoint, weight_zp: ZeroPoint, *,
    out_pad: Ints4, stride: Ints2, acc_type: Accumulator, local_bound: Bool = False, output: Tensor4D,
) -> Shape:  # fmt: skip
    _check_types(input, weight, bias, input_zp, weight_zp, acc_type, output)
    check(min(stride) >= 1, f"expect all stride values to be >= 1, got [{listed(stride)}]")
    shape = [input.dims(4)[0]]
    for at, (name, axis, front, back) in enumerate(AXES[1:]):
        size, kernel, declared = (slot.dims(4)[at + 1] for slot in (input, weight, output))
        before, after, letter = out_pad[2 * at], out_pad[2 * at + 1], name[0].upper()
        for side, amount in (front, before), (back, after):
            check(
                kernel is None or amount > -kernel,
                f"expected out_pad_{side} > -K{letter}, but got: out_pad_{side}={amount} and K{letter}={kernel}",
            )
        shape.append(total((times(total((size, -1)), stride[at]), before, after, kernel)))
        check(
            agree(shape[-1], declared),
            f"dimension mismatch: expected O{letter} == (I{letter} - 1) * stride_{axis} + out_pad_{front} + "
            f"out_pad_{back} + K{letter}, "
            f"but got {declared} != ({size} - 1) * {stride[at]} + {before} + {after} + {kernel}",
        )
    return (*shape, _output_channels(input, weight.dims(4)[3], weight.dims(4)[0], bias, output))
