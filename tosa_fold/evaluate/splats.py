"""Ops whose data operands are splats give splats, in a time that does not depend on their size."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold import kernels
from tosa_fold.evaluate.budget import check_cost
from tosa_fold.evaluate.tensors import attributes_of, shape_of, to_elements, to_result, to_tensor
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import is_block_scaled
from tosa_fold.kernels.kernel import Shape
from tosa_fold.ops import tosa


def fold_splats(op: Op, operands: Sequence[Elements]) -> Elements | None:
    """The result of an op, or None if that need not be a splat."""
    kernel = kernels.find_kernel(op.kind.name)
    if kernel is None or len(op.results) != 1 or not op.type.count:
        return None
    data = operands[kernel.data]
    if not all(x.scalar_bytes for x in data) or any(is_block_scaled(x.type) for x in (*op.operands, *op.results)):
        return None
    if kernel.nature in ("view", "moves"):
        if any(x.scalar_bytes != data[0].scalar_bytes or x.format is not op.type.format for x in data):
            return None
        if kernel.nature == "view" or op.kind in (tosa.tile, tosa.concat, tosa.pad):
            return Elements(op.type.storage, Bytes(data[0].scalar_bytes or b""))
    shapes = [shape_of(operand.type) for operand in operands]
    shrunk = _shrink(op, kernel.nature, shapes[kernel.data])
    if shrunk is None:
        return None
    *shapes[kernel.data], shape = shrunk
    attributes = attributes_of(op)
    check_cost(*kernel.cost(shapes, [shape], attributes))
    tensors = [to_tensor(operand, small) for operand, small in zip(operands, shapes)]
    (tensor,) = kernels.run(kernel.name, tensors, [to_result(op.type, shape)], attributes)
    return to_elements(tensor._replace(bits=tensor.bits.reshape(-1)[:1]), op.type)


def _shrink(op: Op, nature: str, data: Sequence[Shape]) -> list[Shape] | None:
    """The smallest shapes, of the data operands and then of the result, that give the same number."""
    result = shape_of(op.type)
    if nature == "elementwise":
        channels_differ = op.kind is tosa.rescale and op.per_channel and None in (op.multiplier.scalar, op.shift.scalar)
        return None if channels_differ else [_only(shape) for shape in (*data, result)]
    if nature == "reduces":
        accumulates = op.kind in (tosa.reduce_sum, tosa.reduce_product)
        return [_only(data[0], op.axis if accumulates else None), _only(result)]
    if op.kind in (tosa.matmul, tosa.matmul_t):
        return [_only(data[0], -1), _only(data[1], -2 if op.kind is tosa.matmul else -1), _only(result)]
    if op.kind in (tosa.gather, tosa.row_gather, tosa.scatter):  # the indices still have to be checked
        return [(*shape[:-1], 1) for shape in (*data, result)]
    return None


def _only(shape: Shape, axis: int | None = None) -> Shape:
    """Ones, but for one axis."""
    return tuple([size if axis in (index, index - len(shape)) else 1 for index, size in enumerate(shape)])
