"""Conversions between the IR's constants and types and the kernels' arrays."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from math import prod
from typing import Any

import numpy as np

from tosa_fold.errors import Declined
from tosa_fold.files.store import Store
from tosa_fold.ir.data import Buffer, Bytes, Data, load
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import BlockScaledType, Type
from tosa_fold.kernels import Kernel, Result, Tensor, find_kernel
from tosa_fold.numerics.arrays import Array, bits_dtype, decode

_MAX_ELEMENTS = 1 << 60  # of a splat; NumPy counts its bytes in 63 bits


def data_of(elements: Elements) -> Data:
    if elements.data is None:
        elided = elements.blob is None or elements.blob.data is None
        raise Declined("the data of an operand is " + ("elided" if elided else "packed in a way that is not known"))
    return elements.data


def read_bits(elements: Elements, start: int, stop: int) -> Array:
    """A range of a constant's elements, as they are stored."""
    size = elements.format.size
    return np.frombuffer(data_of(elements).read(start * size, stop * size), bits_dtype(elements.format))


def value_blocks(elements: Elements) -> Iterator[Array]:
    """The stored numbers of a constant, a flat block at a time."""
    data, width = data_of(elements), elements.format.size
    try:
        for start, stop in data.ranges():
            yield decode(read_bits(elements, start // width, stop // width), elements.format)
    finally:
        data.release()


def shape_of(type: Type) -> tuple[int, ...]:
    if type.static is None:
        raise Declined(f"its type {type} is not static", "--input-shape")
    return type.static


def to_tensor(elements: Elements, shape: tuple[int, ...] | None = None, store: Store | None = None) -> Tensor:
    """A constant as an array. A splat takes no memory, and can be given another `shape`. `store` caches recipes."""
    shape = shape_of(elements.type) if shape is None else shape
    if prod(shape) >= _MAX_ELEMENTS:
        raise Declined("an operand has too many elements")
    data = data_of(elements)
    raw = elements.splat_bytes or load(store.cached(data) if store else data)
    bits = np.frombuffer(raw, bits_dtype(elements.format))
    return Tensor(_shaped(bits, shape), elements.format, _scales(elements.type.element, shape))


def _shaped(flat: Array, shape: tuple[int, ...]) -> Array:
    return flat.reshape(shape) if flat.size != 1 else np.ndarray(shape, flat.dtype, flat, 0, (0,) * len(shape))


def _scales(element: Type, shape: tuple[int, ...]) -> Tensor | None:
    if not isinstance(element, BlockScaledType):
        return None
    format, blocks = element.scale.format, (*shape[:-1], shape[-1] // element.block) if shape else ()
    if format is None or element.scales is None or len(element.scales) not in (1, prod(blocks)):
        raise Declined("a block-scaled operand does not have a scale for each block")
    return Tensor(_shaped(np.array(element.scales, bits_dtype(format)), blocks), format)


def to_bytes(bits: Array) -> Buffer:
    return np.ascontiguousarray(bits).reshape(-1).view(np.uint8).data


def to_elements(tensor: Tensor, type: Type) -> Elements:
    """An array as a constant. One element makes a splat."""
    element = type.element
    if tensor.scales and isinstance(element, BlockScaledType):
        scales = tuple(tensor.scales.bits.reshape(-1).tolist())
        type = type.with_element(BlockScaledType(element.block, element.scale, element.value, scales))
    return Elements(type.storage, Bytes(to_bytes(tensor.bits)))


def to_result(type: Type, shape: tuple[int, ...] | None = None) -> Result:
    if type.format is None:
        raise Declined(f"it has no defined meaning for {type.element}")
    scale = type.element.scale.format if isinstance(type.element, BlockScaledType) else None
    return Result(shape_of(type) if shape is None else shape, type.format, scale)


def kernel_of(op: Op) -> Kernel:
    if (kernel := find_kernel(op.kind.name)) is None:
        raise Declined(f"TOSA does not define the value of '{op.kind.name}'")
    return kernel


def attributes_of(op: Op) -> Mapping[str, Any]:
    values = {name: getattr(op, name) for name in op.kind.attributes}
    return {name: value.format if isinstance(value, Type) else value for name, value in values.items()}
