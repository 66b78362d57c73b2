"""The casts of the quant dialect."""

from tosa_fold.ir.types import Shape, TensorType
from tosa_fold.ops.constraints import Anything, FloatLike, QuantLike, is_quantized
from tosa_fold.ops.definition import op
from tosa_fold.ops.slots import Slot


def _same_container(input: Slot, result: Slot) -> Shape:
    alike = isinstance(input.type, TensorType) == isinstance(result.type, TensorType) and input.shape == result.shape
    result.check(
        alike,
        "failed to verify that input and result are both scalars or both tensors with matching shape",
    )
    return input.shape


@op("quant.qcast")
def qcast(input: FloatLike, *, result: QuantLike) -> Shape:
    return _same_container(input, result)


@op("quant.dcast")
def dcast(input: QuantLike, *, result: FloatLike) -> Shape:
    return _same_container(input, result)


@op("quant.scast")
def scast(input: Anything, *, result: Anything) -> Shape:
    result.check(
        is_quantized(input.element) != is_quantized(result.element),
        "input must be integer and result must be quantized, or vice versa",
    )
    return _same_container(input, result)
