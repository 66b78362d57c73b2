"""The encodings of the quant dialect's types. Each becomes its text, with every scale as the bits of an f64."""

from __future__ import annotations

from functools import partial

from tosa_fold.bytecode.reading.encodings import ELEMENTS, TYPE, encoding, many, number, optional, signed
from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.types import F64, IntegerType, Type
from tosa_fold.syntax import numbers

_type = partial(encoding, "quant", "type")
_SIGNED = 1  # a bit of the flags
_LONGEST_SPLAT = 1 << 16  # of scales, which text has to list one by one


def _storage(flags: int, type: Type, low: int, high: int) -> str:
    is_unsigned = isinstance(type, IntegerType) and type.prefix == "i" and not flags & _SIGNED
    return f"{f'u{type.bits}' if is_unsigned else type}<{low}:{high}>"


def _double(bits: int) -> str:
    return f"0x{bits % (1 << 64):016X}"


def _scales(scales: list[int], zero_points: list[int]) -> list[str]:
    if len(scales) != len(zero_points):
        raise FoldError("expected as many zero points as scales")
    return [f"{_double(scale)}:{zero_point}" for scale, zero_point in zip(scales, zero_points)]


@_type(1, number, TYPE, signed, signed)
def _any(flags: int, storage: Type, low: int, high: int) -> str:
    return f"!quant.any<{_storage(flags, storage, low, high)}>"


@_type(2, number, TYPE, TYPE, signed, signed)
def _any_expressed(flags: int, storage: Type, expressed: Type, low: int, high: int) -> str:
    return f"!quant.any<{_storage(flags, storage, low, high)}:{expressed}>"


@_type(3, TYPE, signed, signed)
def _calibrated(expressed: Type, low: int, high: int) -> str:
    return f"!quant.calibrated<{expressed}<{_double(low)}:{_double(high)}>>"


@_type(4, number, TYPE, TYPE, signed, signed, signed, signed)
def _per_tensor(flags: int, storage: Type, expressed: Type, scale: int, zero_point: int, low: int, high: int) -> str:
    return f"!quant.uniform<{_storage(flags, storage, low, high)}:{expressed}, {_double(scale)}:{zero_point}>"


@_type(5, number, TYPE, TYPE, number, signed, signed, many(signed), many(signed))
def _per_axis(
    flags: int, storage: Type, expressed: Type, axis: int, low: int, high: int, scales: list[int], points: list[int]
) -> str:
    listed = ",".join(_scales(scales, points))
    return f"!quant.uniform<{_storage(flags, storage, low, high)}:{expressed}:{axis}, {{{listed}}}>"


@_type(6, number, TYPE, TYPE, signed, signed, many(signed), many(signed), ELEMENTS, ELEMENTS)
def _sub_channel(
    flags: int, storage: Type, expressed: Type, low: int, high: int,
    axes: list[int], block_sizes: list[int], scales: Elements, points: Elements,
) -> str:  # fmt: skip
    shape = scales.type.static
    if not shape or not scales.count or points.type.static != shape or len(axes) != len(block_sizes):
        raise FoldError("the blocks, scales and zero points of a quantized type do not fit together")
    if scales.splat_bytes and points.splat_bytes and scales.count > _LONGEST_SPLAT:
        raise FoldError(f"a quantized type repeats one scale more than {_LONGEST_SPLAT} times")
    if not isinstance(points.type.element, IntegerType) or scales.blob or points.blob:
        raise FoldError("expected the zero points of a quantized type to be dense integers")
    doubles = [NumberAttr.of(scale, F64).pattern for scale in scales.values or ()]
    words = _scales(doubles, [int(point) for point in points.values or ()])
    for size in reversed(shape):
        words = [f"{{{', '.join(words[at : at + size])}}}" for at in range(0, len(words), size)]
    blocks = ", ".join([f"{axis}:{size}" for axis, size in zip(axes, block_sizes)])
    return f"!quant.uniform<{_storage(flags, storage, low, high)}:{expressed}:{{{blocks}}}, {words[0]}>"


@_type(7, TYPE, TYPE, many(signed), optional(signed), optional(signed))
def _quantile(storage: Type, element: Type, table: list[int], low: int | None, high: int | None) -> str:
    listed = ",".join([numbers.double_text(numbers.double(_double(bits))) for bits in table])
    return f"!quant.quantile<{storage}:{element}, {{{listed}}}{'' if low is None else f', <{low}:{high}>'}>"
