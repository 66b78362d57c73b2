"""Calls a kernel: decodes what it takes and encodes what it gives."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tosa_fold.errors import Declined
from tosa_fold.kernels import block_scaling
from tosa_fold.kernels.families import BLOCK_SCALED, family
from tosa_fold.kernels.kernel import Attributes, Call, Kernel, Result, Tensor, find_kernel, require
from tosa_fold.numerics.arrays import BLOCK_ELEMENTS, Array, bits_dtype, blocks, decode, encode
from tosa_fold.numerics.formats import MXINT8, FloatFormat, Format

MAX_RANK = 32  # kernels split axes, and NumPy has at most 64


def run(
    name: str, operands: Sequence[Tensor], results: Sequence[Result], attributes: Attributes, lenient: bool = False
) -> list[Tensor]:
    """Computes an op. Raises `Declined` where TOSA gives no result; if `lenient`, only where none is natural either."""
    kernel = find_kernel(name)
    assert kernel is not None
    if max([operand.bits.ndim for operand in operands] + [len(result.shape) for result in results]) > MAX_RANK:
        raise Declined(f"its rank is above {MAX_RANK}")
    for operand in operands[kernel.data]:
        if (BLOCK_SCALED[0] if operand.scales else family(operand.format)) not in kernel.types:
            raise Declined(f"it has no defined meaning for {'block-scaled ' * bool(operand.scales)}{operand.format}")
    call = Call([operand.format for operand in operands], results, lenient)
    keywords = {keyword: call if keyword == "call" else attributes[keyword] for keyword in kernel.keywords}
    with np.errstate(all="ignore"):
        if kernel.copies(attributes):
            return _copy(kernel, operands, results, keywords)
        answers = _listed(kernel.function(*map(_values, operands), **keywords))
        return [_tensor(values, result) for values, result in zip(answers, results)]


def _listed(answer: Any) -> Sequence[Array]:
    return answer if isinstance(answer, tuple) else (answer,)


def _copy(
    kernel: Kernel, operands: Sequence[Tensor], results: Sequence[Result], keywords: dict[str, Any]
) -> list[Tensor]:
    data, positions = operands[kernel.data], range(len(operands))[kernel.data]
    element = data[-1].format, data[-1].scales.format if data[-1].scales else None
    require(element == (results[-1].format, results[-1].scale_format), "it would change the element type")

    def moved(arrays: Sequence[Array]) -> list[Array]:
        given = dict(zip(positions, arrays))
        arguments = [given[index] if index in given else _values(rest) for index, rest in enumerate(operands)]
        return [np.asarray(bits) for bits in _listed(kernel.function(*arguments, **keywords))]

    answers = moved([operand.bits for operand in data])
    if results[0].scale_format is None:
        return [Tensor(bits, result.format) for bits, result in zip(answers, results)]
    # Scales go the way of the elements that they belong to.
    (scales,) = moved([block_scaling.spread(part.scales.bits) if part.scales else part.bits for part in data])
    return [Tensor(answers[0], results[0].format, Tensor(block_scaling.collect(scales), results[0].scale_format))]


def _values(tensor: Tensor) -> Array:
    """Decodes a tensor, to at least 1-D, since NumPy would turn the results of 0-D arrays into scalars."""
    bits = tensor.bits if tensor.bits.ndim else tensor.bits.reshape(1)
    if bits.size > BLOCK_ELEMENTS and 0 in bits.strides:  # decode what is repeated only once
        distinct = bits[tuple(slice(None if stride else 1) for stride in bits.strides)]
        values = np.broadcast_to(decode(distinct, tensor.format), bits.shape)
    else:
        values = decode(bits, tensor.format)
    if tensor.format is MXINT8:
        values = values * np.float32(block_scaling.MXINT8_UNIT)
    return block_scaling.apply(values, _values(tensor.scales)) if tensor.scales else values


def _tensor(values: Array, result: Result) -> Tensor:
    if result.scale_format:
        values, scales = block_scaling.extract(values, result.format, result.scale_format)
        return Tensor(_bits(values, result.format), result.format, _tensor(scales, Result((1,), result.scale_format)))
    bits = _bits(values, result.format)
    return Tensor(bits if result.shape else bits.reshape(()), result.format)


def _bits(values: Array, format: Format) -> Array:
    if values.size > 16 * BLOCK_ELEMENTS and values.itemsize > format.size:
        bits = np.empty(values.shape, bits_dtype(format))
        for block in blocks(values.shape):
            bits[block] = _bits(values[block], format)
        return bits
    if format is MXINT8 and values.dtype.kind == "f":
        values = np.rint(np.nan_to_num(values / block_scaling.MXINT8_UNIT)).clip(-128, 127).astype(np.int8)
    is_float = values.dtype.kind == "f"
    if is_float != isinstance(format, FloatFormat):
        raise Declined(f"a result of type {format} has no defined meaning")
    if is_float and values.size and math.isnan(values.min()):  # processors disagree on a NaN's sign and payload
        values = np.where(np.isnan(values), np.nan, values)
    return encode(values, format)
