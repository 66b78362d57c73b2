"""Casts, rescaling and tables."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_fold.kernels import block_scaling, integers
from tosa_fold.kernels.families import BLOCK_SCALED, BOOLS, FLOATS, INTEGERS, MX_ELEMENTS, NUMBERS, family
from tosa_fold.kernels.integers import I32, as_unsigned, fits, widen, within
from tosa_fold.kernels.kernel import Call, Kernel, always, require
from tosa_fold.numerics.arrays import Array, decode, encode, values_dtype, wrap
from tosa_fold.numerics.formats import BOOL, MXINT8, FloatFormat, Format, IntFormat, int_format


def _may_not_fit(operands: Sequence[Format], results: Sequence[Format]) -> bool:
    """Whether the result has no place for something that the operand can hold."""
    source, wanted = operands[0], results[0]
    if isinstance(wanted, FloatFormat):
        return not wanted.signed or (wanted.nan is None and isinstance(source, FloatFormat))
    return isinstance(source, FloatFormat) and wanted is not BOOL


@Kernel("tosa.cast", "elementwise", BOOLS + NUMBERS + BLOCK_SCALED, may_decline=_may_not_fit)
def cast(values: Array, *, input_unsigned: bool, call: Call) -> Array:
    wanted, is_float = call.result.format, values.dtype.kind == "f"
    if input_unsigned:
        require(not is_float, "a float cannot be unsigned")
        values = as_unsigned(values, call.formats[0])
    if call.result.scale_format:
        return values
    require(wanted is not MXINT8, "mxint8 has no meaning without a scale")
    if wanted is BOOL:
        return np.not_equal(values, 0)
    if isinstance(wanted, FloatFormat):
        call.expect(wanted.nan is not None or ~np.isnan(values), f"{wanted} has no NaN")
        call.expect(wanted.signed or ~(values <= 0), f"a value is not positive, and {wanted} has no sign")
        if is_float:
            return values
        return values.astype(np.float32) if values.itemsize <= 2 else decode(encode(values, wanted), wanted)
    if not is_float:
        return values
    if np.isnan(values).any():
        call.expect(False, "NaN has no integer value")
        values = np.where(np.isnan(values), 0, values)
    return _saturate(np.rint(values), call.integer)


def _saturate(whole: Array, format: IntFormat) -> Array:
    top = whole.dtype.type(format.highest)
    if int(top) > format.highest:
        top = np.nextafter(top, 0 * top)
    saturated = whole.clip(format.lowest, top).astype(values_dtype(format))
    if int(top) < format.highest:
        np.copyto(saturated, format.highest, where=whole > top)
    return saturated


@Kernel("tosa.cast_from_block_scaled", "general", MX_ELEMENTS)
def cast_from_block_scaled(values: Array, scales: Array) -> Array:
    return block_scaling.apply(values, scales)


@Kernel("tosa.cast_to_block_scaled", "general", FLOATS)
def cast_to_block_scaled(numbers: Array, *, call: Call) -> tuple[Array, Array]:
    return block_scaling.extract(numbers, call.results[0].format, call.results[1].format)


@Kernel("tosa.apply_scale", "elementwise", INTEGERS, may_decline=always)
def apply_scale(value: Array, multiplier: Array, shift: Array, *, rounding_mode: str, call: Call) -> Array:
    scale32 = call.formats[0].bits <= 32
    scaled = integers.apply_scale(value, multiplier, shift, scale32, rounding_mode == "DOUBLE_ROUND", call)
    call.expect(fits(scaled, call.integer), f"a scaled value overflows {call.integer}")
    return scaled


def _rescale_side(format: Format, unsigned: bool, zero_point: Array) -> tuple[IntFormat, int]:
    """The format and the zero point of a rescale's input or output. The sign comes from the flag, not the type."""
    require(family(format) in INTEGERS and format.bits <= 48, f"it has no defined meaning for {format}")
    format = int_format(format.bits, signed=not unsigned)
    zero = int(format.convert(zero_point.item()))
    is_allowed = zero == 0 or format.bits == 8 or (unsigned and format.bits == 16 and zero == 32768)
    require(is_allowed, f"{zero} is no zero point of {format}")
    return format, zero


@Kernel("tosa.rescale", "elementwise", INTEGERS, slice(1), always)
def rescale(
    values: Array,
    multiplier: Array,
    shift: Array,
    input_zp: Array,
    output_zp: Array,
    *,
    scale32: bool,
    rounding_mode: str,
    input_unsigned: bool,
    output_unsigned: bool,
    call: Call,
) -> Array:
    """Per channel, `multiplier` and `shift` broadcast along the last axis. INEXACT_ROUND allows a single rounding."""
    source, source_zero = _rescale_side(call.formats[0], input_unsigned, input_zp)
    wanted, wanted_zero = _rescale_side(call.result.format, output_unsigned, output_zp)
    require(source.signed or wanted.signed, "its input and its output are both unsigned")
    is_narrow = max(source.bits, wanted.bits) <= 16
    require(is_narrow or (source.signed and wanted.signed), f"it has no defined meaning from {source} to {wanted}")
    double_round = rounding_mode == "DOUBLE_ROUND"
    require(scale32 or not double_round, "a 16-bit multiplier cannot round twice")
    require(not scale32 or source.bits <= 32, f"a 32-bit multiplier cannot scale {source}")
    values = wrap(values, source)
    if source_zero:
        values = np.subtract(values, source_zero, dtype=np.int32)
    scaled = integers.apply_scale(values, multiplier, shift, scale32, double_round, call)
    if wanted_zero:
        scaled += wanted_zero
        call.expect(fits(scaled, I32), "a scaled value overflows i32")
    return scaled.clip(np.int64(wanted.lowest), np.int64(wanted.highest), out=scaled)


@Kernel("tosa.table", "elementwise", INTEGERS, slice(1), lambda operands, results: operands[0].bits == 16)
def table(values: Array, entries: Array, *, call: Call) -> Array:
    names = [format.name for format in (*call.formats, call.result.format)]
    require(names in (["i8", "i8", "i8"], ["i16", "i16", "i32"]), f"it has no defined meaning for {', '.join(names)}")
    size = 256 if values.itemsize == 1 else 513
    require(entries.shape == (size,), f"the table does not have {size} entries")
    if size == 256:
        return entries.take(values.view(np.uint8) ^ 128)
    entries = entries.astype(np.int32)
    index = widen((values >> 7) + 256)
    slope = np.diff(entries).take(index)
    call.expect(within(slope, -(2**15), 2**15 - 1), "neighbouring entries of the table differ by more than i16 holds")
    interpolated: Array = (entries << 7).take(index) + slope * (values & 127)
    return interpolated
