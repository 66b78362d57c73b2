"""Runs the tensor and arith ops that compute with sizes. A scalar is a tensor of rank 0 here."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tosa_fold.errors import Declined
from tosa_fold.evaluate.scalars import arith_result
from tosa_fold.evaluate.tensors import shape_of, to_result
from tosa_fold.ir.attributes import BoolAttr, NumberAttr
from tosa_fold.ir.graph import Op
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import bits_dtype
from tosa_fold.ops import arith, tensor


def computes_sizes(op: Op) -> bool:
    return op.kind in (tensor.dim, tensor.extract, tensor.from_elements) or op.kind.name.startswith("arith.")


def run_size_op(op: Op, operands: Sequence[Tensor]) -> Tensor:
    format, arrays = to_result(op.type, ()).format, [operand.bits for operand in operands]
    if bits_dtype(format).kind != "u":
        raise Declined(f"it has no defined meaning for {format}")
    held = op.props.get("value")
    bits: object
    try:
        if op.kind is arith.constant and isinstance(held, NumberAttr | BoolAttr):
            bits = held.pattern if isinstance(held, NumberAttr) else held.value
        elif op.kind is tensor.dim:
            bits = arrays[0].shape[arrays[1].item()]
        elif op.kind is tensor.extract:
            bits = arrays[0][tuple([index.item() for index in arrays[1:]])]
        elif op.kind is tensor.from_elements:
            bits = np.reshape(arrays, shape_of(op.type))
        elif arrays:
            bits = np.frompyfunc(lambda *patterns: arith_result(op, *map(int, patterns)), len(arrays), 1)(*arrays)
        else:
            raise Declined("it uses a value that is not a constant tensor")
    except (IndexError, OverflowError):
        raise Declined("an index is out of range") from None
    return Tensor(np.array(bits, bits_dtype(format)), format)
