"""The actions for quantized types. Each becomes its canonical text and its storage type."""

from __future__ import annotations

import math
import re
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.ir.types import F64, CalibratedType, FloatType, IntegerType, QuantType, Type
from tosa_fold.numerics.formats import FLOATS
from tosa_fold.syntax import numbers
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.reader import Section
from tosa_fold.versions import Version

Storage = tuple[str, Type]  # its text, and the type of the stored numbers
Scale = tuple[float, int]  # and its zero point


class QuantSection(Section):
    def quant_storage(self, name: Token, low: Token | None, high: Token | None) -> Storage:
        type: Type
        if name.text in FLOATS and FLOATS[name.text].bits <= 8:
            self.reader.evidence.since(Version.LLVM24_ATTRDICT)
            type, text = FloatType(name.text), name.text
        elif integer := re.fullmatch(r"(i|u|si|ui)(\d{1,9})", name.text):
            prefix, bits = integer[1], int(integer[2])
            if not 0 < bits <= 32:
                raise FoldError(f"illegal storage type size: {bits}", name.position)
            type, text = IntegerType("ui" if prefix == "u" else prefix, bits), f"{prefix}{bits}"
        else:
            raise FoldError("illegal quantized storage type", name.position)
        if low and high:
            format: Any = type.format
            lowest, highest = (-1, 0) if text in ("i1", "si1") else (int(format.lowest), int(format.highest))
            least, most = numbers.integer(low.text, low.position), numbers.integer(high.text, high.position)
            if least < lowest:
                raise FoldError(f"illegal storage type minimum: {least}", low.position)
            if most > highest:
                raise FoldError(f"illegal storage type maximum: {most}", high.position)
            if least >= most:
                raise FoldError(f"illegal storage min and storage max: ({least}:{most})", low.position)
            if (least, most) != (lowest, highest):
                text += f"<{least}:{most}>"
        return text, type

    def quantile_storage(self, type: Type, low: Token | None, high: Token | None) -> Storage:
        """Its numbers are indices into a table. It is kept as text, and nothing computes with it."""
        if not type.text.startswith("!quant.quantile<"):
            raise FoldError("illegal quantized storage type")
        return type.text + (f"<{low.text}:{high.text}>" if low and high else ""), type

    def quant_scale(self, scale: Token, zero_point: Token | None) -> Scale:
        value = numbers.double(scale.text)
        if not 0 < value < math.inf:
            raise FoldError("scale out of expressed type range: it has to be positive and finite", scale.position)
        return value, numbers.bounded(zero_point.text, zero_point.position) if zero_point else 0

    def per_tensor_type(self, storage: Storage, expressed: Type, scale: Scale) -> Type:
        return _quantized("uniform", storage, f":{_float(expressed)}, {_scale(scale)}", [scale])

    def per_axis_type(self, storage: Storage, expressed: Type, axis: Token, scales: list[Any]) -> Type:
        if isinstance(scales[0], list):
            raise FoldError("expected one list of scales for one quantized dimension", axis.position)
        layout = f"{_size(axis, 0)}, {{{','.join(map(_scale, scales))}}}"
        return _quantized("uniform", storage, f":{_float(expressed)}:{layout}", scales, axis=_size(axis, 0))

    def sub_channel_type(
        self, storage: Storage, expressed: Type, blocks: list[tuple[Token, Token]] | None, scales: list[Any]
    ) -> Type:
        pairs, flat = tuple([(_size(axis, 0), _size(size, 1)) for axis, size in blocks or ()]), list[Scale]()
        layout = f"{{{', '.join([f'{axis}:{size}' for axis, size in pairs])}}}, {_braced(scales, expressed, flat)}"
        return _quantized("uniform", storage, f":{_float(expressed)}:{layout}", flat, blocks=pairs)

    def any_quant_type(self, storage: Storage, expressed: Type | None) -> Type:
        return _quantized("any", storage, f":{_float(expressed)}" if expressed else "", [])

    def calibrated_type(self, expressed: Type, low: Token, high: Token) -> Type:
        least, most = numbers.double(low.text), numbers.double(high.text)
        if most <= least:
            raise FoldError("illegal min and max", low.position)
        return CalibratedType(
            f"!quant.calibrated<{_float(expressed)}<{numbers.double_text(least)}:{numbers.double_text(most)}>>"
        )


def _quantized(
    name: str, storage: Storage, rest: str, scales: list[Scale], axis: int | None = None, blocks: Any = None
) -> Type:
    text, type = storage
    return QuantType(f"!quant.{name}<{text}{rest}>", type, tuple(scales), axis, blocks)


def _float(expressed: Type) -> str:
    if not isinstance(expressed, FloatType):
        raise FoldError("expressed type must be floating point")
    return expressed.text


def _size(token: Token, lowest: int) -> int:
    return numbers.bounded(token.text, token.position, lowest)


def _scale(scale: Scale, type: Type = F64) -> str:
    """The text of a scale and its zero point. It is rounded to `type`, unless that text would not read back."""
    value, zero_point = scale
    pattern = type.format.encode(value) if type.format else 0
    text = numbers.printer_of(type)(pattern) if pattern else ""
    return (text if "." in text else numbers.double_text(value)) + (f":{zero_point}" if zero_point else "")


def _braced(scales: list[Any] | Scale, expressed: Type, flat: list[Scale]) -> str:
    """The text of nested scales. They are also appended to `flat`, rounded as in that text."""
    if isinstance(scales, tuple):
        flat.append((float(_scale((scales[0], 0), expressed)), scales[1]))
        return _scale(scales, expressed)
    return f"{{{', '.join([_braced(scale, expressed, flat) for scale in scales])}}}"
