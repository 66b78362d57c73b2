"""Ops on height and width that have no weights: pools, resizing and Fourier transforms."""

from tosa_fold.ir.types import I32, IntegerType, Shape, Type
from tosa_fold.ops.attribute_kinds import Accumulator, Bool, Ints2, Ints4, NanMode, ResizeMode
from tosa_fold.ops.constraints import Sizes2, Sizes4, Tensor3D, Tensor4D, ZeroPoint, is_float_type
from tosa_fold.ops.definition import op
from tosa_fold.ops.dims import Dims, at_least, compatible, listed, merged, times, total
from tosa_fold.ops.slots import Slot, check, same_element
from tosa_fold.ops.tosa.checks import (
    AXES,
    FLOAT_ACCUMULATORS,
    SAME_SHAPE,
    check_accumulator,
    check_at_least,
    check_one_element_type,
    check_zero_point,
    window_count,
)

_COMPLEX = ("output_real", "output_imag")


def _pooled(input: Slot, kernel: Dims, stride: Dims, pad: Dims, output: Slot) -> Shape:
    same_element(input, output)
    check_at_least(1, kernel=kernel, stride=stride)
    check_at_least(0, padding=pad)
    shape = list(input.dims(4))
    for at, (name, axis, front, back) in enumerate(AXES[1:]):
        size, window, before, after = shape[at + 1], kernel[at], pad[2 * at], pad[2 * at + 1]
        check(
            window is None or max(before or 0, after or 0) < window,
            f"expected {front}/{back} padding to be less than the {name} of the kernel, "
            f"got pad_{front}={before}, pad_{back}={after}, kernel_{axis}={window}",
        )
        remainder = (
            f"expected input_{name} + pad_{front} + pad_{back} - kernel_{axis} to be wholly divisible by "
            f"stride_{axis}, got ({size} + {before} + {after} - {window}) / {stride[at]}"
        )
        span = total((size, before, after, times(window, -1)))
        shape[at + 1] = window_count(span, stride[at], output.dims(4)[at + 1], name, remainder, output)
    return tuple(shape)


def _check_average(input: Slot, input_zp: Slot, output_zp: Slot, acc_type: Type, output: Slot) -> None:
    if isinstance(input.storage, IntegerType):
        check_accumulator("integer", acc_type, [I32])
    else:
        check_accumulator(input.storage, acc_type, FLOAT_ACCUMULATORS.get(input.storage))
    check_zero_point(input, input_zp)
    check_zero_point(output, output_zp)


@op("tosa.avg_pool2d")
def avg_pool2d(
    input: Tensor4D, input_zp: ZeroPoint, output_zp: ZeroPoint, *,
    kernel: Ints2, stride: Ints2, pad: Ints4, acc_type: Accumulator, output: Tensor4D,
) -> Shape:  # fmt: skip
    _check_average(input, input_zp, output_zp, acc_type, output)
    return _pooled(input, kernel, stride, pad, output)


@op("tosa.avg_pool2d_adaptive")
def avg_pool2d_adaptive(
    input: Tensor4D, input_zp: ZeroPoint, output_zp: ZeroPoint, kernel: Sizes2, stride: Sizes2, pad: Sizes4, *,
    acc_type: Accumulator, output: Tensor4D,
) -> Shape:  # fmt: skip
    _check_average(input, input_zp, output_zp, acc_type, output)
    return _pooled(input, kernel.value, stride.value, pad.value, output)


@op("tosa.max_pool2d")
def max_pool2d(
    input: Tensor4D, *, kernel: Ints2, stride: Ints2, pad: Ints4, nan_mode: NanMode = "PROPAGATE", output: Tensor4D
) -> Shape:
    return _pooled(input, kernel, stride, pad, output)


@op("tosa.max_pool2d_adaptive")
def max_pool2d_adaptive(
    input: Tensor4D, kernel: Sizes2, stride: Sizes2, pad: Sizes4, *, nan_mode: NanMode = "PROPAGATE", output: Tensor4D
) -> Shape:
    return _pooled(input, kernel.value, stride.value, pad.value, output)


@op("tosa.resize")
def resize(
    input: Tensor4D, scale: Sizes4, offset: Sizes2, border: Sizes2, *, mode: ResizeMode, output: Tensor4D
) -> Shape:
    check(at_least(1, scale.value), f"expect all scale values to be > 0, got {listed(scale.value)}")
    shape = list(input.dims(4))
    for at, (name, axis, _, _) in enumerate(AXES[1:]):
        size, start, end = shape[at + 1], offset.value[at], border.value[at]
        up, down = scale.value[2 * at : 2 * at + 2]
        span = total((times(total((size, -1)), up), times(start, -1), end))
        remainder = (
            f"expected (input_{name} - 1) * scale_{axis}_n - offset_{axis} + border_{axis} to be wholly divisible by "
            f"scale_{axis}_d, got (({size} - 1) * {up} - {start} + {end}) / {down}"
        )
        shape[at + 1] = window_count(span, down, output.dims(4)[at + 1], name, remainder, output)
    return tuple(shape)


def _check_fft(*slots: Slot) -> None:
    check_one_element_type(*slots)
    check(is_float_type(slots[0].element), "requires a floating point type")
    for name, size in zip(("height", "width"), slots[0].dims(3)[1:]):
        check(size is None or size & size - 1 == 0, f"expected {name} to be a power of two, got {size}")


@op("tosa.fft2d", result_names=_COMPLEX)
def fft2d(
    input_real: Tensor3D, input_imag: Tensor3D, *,
    inverse: Bool, local_bound: Bool = False, output_real: Tensor3D, output_imag: Tensor3D,
) -> list[Shape]:  # fmt: skip
    shape = input_real.shape
    for slot in input_imag, output_real, output_imag:
        shape = merged(slot.matching(shape, SAME_SHAPE), slot.shape)
    _check_fft(input_real, input_imag, output_real, output_imag)
    return [input_real.shape, input_imag.shape]


@op("tosa.rfft2d", result_names=_COMPLEX)
def rfft2d(input_real: Tensor3D, *, local_bound: Bool = False, output_real: Tensor3D, output_imag: Tensor3D) -> Shape:
    check(
        compatible(output_real.shape, output_imag.shape),
        f"expected output shapes to match, got {output_real}, {output_imag}",
    )
    _check_fft(input_real, output_real, output_imag)
    batch, height, width = input_real.dims(3)
    check(
        compatible((batch, height, None), output_real.shape),
        f"expected batch and height dimensions of input/output to match, got input={input_real} output={output_real}",
    )
    shape = batch, height, width and width // 2 + 1
    return output_real.matching(shape, "expected output width to be equal to input_width / 2 + 1, got {declared_size}")
