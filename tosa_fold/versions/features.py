"""The ops, types and uses of an op that only some versions have."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tosa_fold.ir import types
from tosa_fold.ir.attributes import TypeAttr
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.types import BF16, F16, F32, I1, I4, I8, I16, I32, I48, I64, UI8, FloatType, QuantType, Type
from tosa_fold.numerics.formats import FloatFormat, IntFormat
from tosa_fold.ops import DEFINITIONS, arith, builtin, tosa
from tosa_fold.ops.tosa.checks import FLOAT_ACCUMULATORS
from tosa_fold.versions.change import written
from tosa_fold.versions.changes.respellings import having
from tosa_fold.versions.history import V19, V20, V21, V22, V24, V24_ATTRDICT
from tosa_fold.versions.version import ANY, Version, Versions, since, until

_NEW_OPS = {
    V19: "cos sin variable variable_read variable_write",
    V22: """add_shape sub_shape mul_shape div_ceil_shape div_floor_shape mod_shape max_shape min_shape exp2_shape
        log2_ceil_shape log2_floor_shape concat_shape slice_shape dim cast_from_block_scaled cast_to_block_scaled
        matmul_t_block_scaled""",
    V24_ATTRDICT: """assert_equal_shape avg_pool2d_adaptive max_pool2d_adaptive matmul_t row_gather conv2d_block_scaled
        reshape_block_scaled row_gather_block_scaled""",
    V24: "argmin",
}
FIRST_VERSION: dict[Kind, Version] = {
    DEFINITIONS[f"tosa.{name}"]: version for version, names in _NEW_OPS.items() for name in names.split()
}
_NEW_FLOATS: dict[Type, Version] = {
    **{FloatType(name): V20 for name in ("f8E3M4", "f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN")},
    FloatType("f8E5M3FNU"): V24_ATTRDICT,
}
_NEW_CLASSES = {types.ShapeType: V20, types.Mxint8Type: V22, types.BlockScaledType: V24_ATTRDICT}


def first_version_of(of: Type) -> Version:
    element = of.element
    if isinstance(of, types.FunctionType):
        return max(map(first_version_of, (*of.inputs, *of.results)), default=Version.LLVM17)
    is_quantile = element.storage.text.startswith("!quant.quantile<")
    if is_quantile or of is types.TOKEN or (isinstance(element, QuantType) and isinstance(element.format, FloatFormat)):
        return V24_ATTRDICT
    if isinstance(element, QuantType) and element.blocks is not None:
        return V21
    return _NEW_CLASSES.get(type(of)) or _NEW_CLASSES.get(type(element)) or _NEW_FLOATS.get(element, Version.LLVM17)


def types_in(ops: Iterable[Op]) -> dict[Type, Op]:
    """Each type that the ops give or declare, with one that does."""
    found: dict[Type, Op] = {}
    for op in ops:
        for result in op.results:
            found[result.type] = op
        if not op.results or op.regions:
            found.update({attribute.value: op for attribute in op.props.values() if isinstance(attribute, TypeAttr)})
            found.update({argument.type: op for block in op.blocks() for argument in block.arguments})
    return found


class Feature(NamedTuple):
    """Only the `versions` allow ops of these `kinds` to have `what`. `shows` tells whether an op has it."""

    versions: Versions
    kinds: Sequence[Kind]
    what: str
    shows: Callable[[Op], object]


def _has_other_ranks(op: Op) -> bool:
    return any(operand.type.rank not in (None, 3) for operand in op.operands[:2])


def _has_i64(op: Op) -> bool:
    return any(second.type.element is I64 for second in op.operands[1:2])


def _has_no_rank(op: Op) -> bool:
    return any(operand.type.rank is None for operand in op.operands[:2])


def _has_unequal_batches(op: Op) -> bool:
    return len({matrix.type.shape[0] for matrix in (op.a, op.b) if matrix.type.shape} - {None}) > 1


def _has_wide_weights(op: Op) -> bool:
    return types.is_integer(op.weight.type) and op.weight.type.element not in (I4, I8)


def _has_rare_elements(op: Op) -> bool:
    return op.input.type.element.storage not in (F32, F16, BF16, I8, UI8, I16)


def _has_open_channels(op: Op) -> bool:
    return op.type.shape is not None and op.type.shape[-1] is None and op.bias.type.count not in (None, 1)


def _has_open_kernel_only(op: Op) -> bool:
    input, weight, output = op.input.type.shape, op.weight.type.shape, op.type.shape
    return bool(input and weight and output and any(input[at] and output[at] and not weight[at] for at in (1, 2)))


def _scales_open_channels(op: Op) -> bool:
    return bool(op.per_channel and op.input.type.shape and not op.input.type.shape[-1] and op.multiplier.type.count)


def _mixes_elements(op: Op) -> bool:
    return op.a.type.element.storage is not op.b.type.element.storage


def _has_other_accumulator(op: Op) -> bool:
    """Whether the input sums in another type than TOSA 1.0 has for it."""
    format = op.input.type.format
    if (allowed := FLOAT_ACCUMULATORS.get(op.input.type.element)) and op.acc_type is not BF16:
        return op.acc_type not in allowed
    if isinstance(format, IntFormat):
        return op.acc_type is not {8: I32, 16: I48}.get(format.bits, op.acc_type)
    return op.input.type.element in (FloatType("f8E5M2"), FloatType("f8E4M3FN")) and op.acc_type is not F16


def _clamps_booleans(op: Op) -> bool:
    return op.type.element is I1 and "min_int" not in written(op).props


def _shifts_quantized(op: Op) -> bool:
    return isinstance(op.type.element, QuantType) and op.shift.scalar not in (0, None)


def _requantizes(op: Op) -> bool:
    return op.operands[0].type.element is not op.type.element


_INDEXED, _AVERAGING = [tosa.gather, tosa.scatter], [tosa.avg_pool2d, tosa.avg_pool2d_adaptive]
_UNSIGNED_CASTS = [arith.extui, arith.uitofp, arith.index_castui]
_ROUNDING = [DEFINITIONS[f"arith.{name}"] for name in ("addf", "subf", "mulf", "divf")]
_REQUANTIZED = "a result that is quantized otherwise than its input"
_OTHER_ACCUMULATOR = "an acc_type that TOSA 1.0 lacks for its input"

# These tell the text's age, since every other tool refuses them. So `shows` also sees unverified ops.
SIGNS = [
    Feature(since(V21), _INDEXED, "unranked indices", lambda op: op.operands[1:] and op.indices.type.rank is None),
    Feature(since(V22), [tosa.intdiv], "i64 operands", _has_i64),
    Feature(since(V22), _INDEXED, "i64 indices", _has_i64),
    Feature(since(V22), [builtin.module], "a tosa.target_env", lambda op: "tosa.target_env" in op.attrs),
    Feature(since(V24_ATTRDICT), having("acc_type"), "acc_type bf16", lambda op: op.acc_type is BF16),
    Feature(since(V24), having("acc_type"), "acc_type i64", lambda op: op.acc_type is I64),
    Feature(since(V24), [tosa.matmul], "operands of a rank other than 3", _has_other_ranks),
    Feature(since(V24), [tosa.variable], "a visibility", lambda op: "sym_visibility" in op.props),
]
FEATURES = [
    *SIGNS,
    Feature(since(V21), [*tosa.CONVOLUTIONS, tosa.pad], "an unranked operand", _has_no_rank),
    Feature(since(V21), tosa.CONVOLUTIONS, "integer weights other than i4 and i8", _has_wide_weights),
    Feature(since(V21), [tosa.avg_pool2d], "elements other than i8, i16, f16, bf16 and f32", _has_rare_elements),
    Feature(since(V22), [tosa.clamp], "i1 elements", _clamps_booleans),
    Feature(since(V24), [tosa.matmul], "a batch that is broadcast", _has_unequal_batches),
    Feature(since(V24_ATTRDICT), _UNSIGNED_CASTS, "nneg", lambda op: "nonNeg" in op.props),
    Feature(since(V24_ATTRDICT), _ROUNDING, "a rounding mode", lambda op: "roundingmode" in op.props),
    Feature(ANY - {V20}, [tosa.mul], "an unranked operand", _has_no_rank),
    Feature(ANY - {V21}, [tosa.matmul], "operands of different element types", _mixes_elements),
    Feature(ANY - {V21}, [tosa.transpose_conv2d], "a bias for an unknown number of channels", _has_open_channels),
    Feature(ANY - {V20, V21, V22}, tosa.CONVOLUTIONS, _OTHER_ACCUMULATOR, _has_other_accumulator),
    Feature(ANY - {V21, V22, V24_ATTRDICT}, [tosa.mul], "a shift of quantized elements", _shifts_quantized),
    Feature(until(V20), [tosa.transpose_conv2d], "a kernel of unknown size between known ones", _has_open_kernel_only),
    Feature(until(V20), [tosa.rescale], "multipliers for an unknown number of channels", _scales_open_channels),
    Feature(until(V20), [tosa.negate], _REQUANTIZED, _requantizes),
    Feature(until(V22), _AVERAGING, _REQUANTIZED, _requantizes),
]
