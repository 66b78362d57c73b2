"""Every difference between the versions, said once for both directions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.types import BF16, F16, I1, I4, I8, I32, I48, I64, IntegerType, QuantType
from tosa_fold.numerics.formats import IntFormat
from tosa_fold.ops import DEFINITIONS, builtin, tosa
from tosa_fold.versions.change import Change, written
from tosa_fold.versions.changes import clamps, convolutions, leniencies, pads, quantization, unsigned_storage, variables
from tosa_fold.versions.changes.nan_modes import NanMode
from tosa_fold.versions.changes.quantization import RESULT, QuantizationInfo, ZeroPoints
from tosa_fold.versions.changes.respellings import (
    AttributeRenamed,
    BecameShapes,
    BracketedLists,
    Enums,
    Narrowed,
    PermsAttribute,
    Renamed,
    RoundingMode,
    UnsignedCast,
    having,
)
from tosa_fold.versions.features import Feature
from tosa_fold.versions.version import ANY, Version, since, until

_, V19, V20, V21, V22, V24_ATTRDICT, V24 = Version

_CONVOLUTIONS = (tosa.conv2d, tosa.conv3d, tosa.depthwise_conv2d, tosa.transpose_conv2d)
_WINDOWED = (tosa.conv2d, tosa.conv3d, tosa.depthwise_conv2d, tosa.avg_pool2d, tosa.max_pool2d)
_BROADCASTING = [kind for kind in DEFINITIONS.values() if kind.elementwise > 1 and kind is not tosa.apply_scale]

# In the order in which they were made, as far as it is known: a build between two releases has those up to some line.
CHANGES: list[Change] = [
    convolutions.OutPadSign(V19, tosa.transpose_conv2d),
    BracketedLists(V19, *_WINDOWED, tosa.transpose_conv2d, tosa.reshape, tosa.slice, tosa.tile),
    convolutions.PoolAccumulator(V19, tosa.avg_pool2d),
    Narrowed(V19, "axis", *having("axis"), old=I64, new=I32),
    Narrowed(V19, "shift", tosa.mul, tosa.rescale, old=I32, new=I8),
    AttributeRenamed(V19, tosa.custom, old="identifier", new="operator_name"),
    AttributeRenamed(V19, tosa.custom, old="config", new="domain_name"),
    Renamed(V19, tosa.intdiv, "tosa.div", later="tosa.int_div"),
    quantization.UnsignedFlags(V20, tosa.rescale),
    convolutions.Accumulator(V20, *_CONVOLUTIONS),
    BecameShapes(V20, tosa.tile, "multiples"),
    pads.PaddingShape(V20, tosa.pad),
    NanMode(V20, *having("nan_mode")),
    quantization.ShiftOperand(V20, tosa.mul),
    BecameShapes(V21, tosa.slice, "start", "size"),
    QuantizationInfo(V21, "conv_quant", *_CONVOLUTIONS, operands=3, input_zp="input_zp", weight_zp="weight_zp"),
    ZeroPoints(V21, *_CONVOLUTIONS, operands=3, input_zp=0, weight_zp=1),
    QuantizationInfo(V21, "matmul_quant", tosa.matmul, operands=2, a_zp="a_zp", b_zp="b_zp"),
    QuantizationInfo(V21, "unary_quant", tosa.avg_pool2d, operands=1, input_zp="input_zp", output_zp="output_zp"),
    QuantizationInfo(V21, "unary_quant", tosa.negate, operands=1, input_zp="input1_zp", output_zp="output_zp"),
    pads.PadQuantization(V21, "pad_quant", tosa.pad, operands=3, input_zp="input_zp"),
    BecameShapes(V21, tosa.reshape, "new_shape"),
    clamps.ClampBounds(V21, tosa.clamp),
    convolutions.FullyConnected(V21, tosa.conv2d),
    BecameShapes(V21, tosa.resize, "scale", "offset", "border"),
    quantization.ShiftRequired(V21, tosa.mul),
    PermsAttribute(V21, tosa.transpose),
    Renamed(V21, tosa.reduce_product, "tosa.reduce_prod"),
    pads.PadValue(V21, tosa.pad),
    convolutions.OutShape(V21, tosa.transpose_conv2d),
    ZeroPoints(V21, tosa.avg_pool2d, operands=1, input_zp=0, output_zp=RESULT),
    quantization.ScaleOperands(V21, tosa.rescale),
    AttributeRenamed(V21, tosa.const, tosa.const_shape, old="value", new="values"),
    ZeroPoints(V21, tosa.matmul, operands=2, a_zp=0, b_zp=1),
    quantization.UnsignedFlagsRequired(V21, tosa.rescale),
    RoundingMode(V21, tosa.rescale, tosa.apply_scale),
    ZeroPoints(V21, tosa.negate, operands=1, input1_zp=0, output_zp=RESULT),
    ZeroPoints(V21, tosa.rescale, operands=3, input_zp=0, output_zp=RESULT),
    Renamed(V21, tosa.intdiv, "tosa.int_div"),
    Renamed(V21, tosa.variable_read, "tosa.variable.read"),
    Renamed(V21, tosa.variable_write, "tosa.variable.write"),
    variables.VariableShape(V21, tosa.variable),
    leniencies.UnrankedResult(V21, tosa.reshape, tosa.pad),
    leniencies.UnrankedTable(V22, tosa.table),
    Enums(V22),
    AttributeRenamed(V22, tosa.variable, old="name", new="sym_name", generic_only=True),
    UnsignedCast(V24, tosa.cast),
]

_MOVING = (tosa.concat, tosa.gather, tosa.max_pool2d, tosa.pad, tosa.reverse, tosa.scatter, tosa.slice, tosa.tile)
_TYPED_POINTS = [each for each in CHANGES if isinstance(each, ZeroPoints) and tosa.rescale not in each.kinds]

EQUAL_RANKS = leniencies.EqualRanks(V20, *_BROADCASTING)

# Looked for in ops that have their newest form, and only in text that may be old enough.
LENIENCIES: list[Change] = [
    EQUAL_RANKS,
    leniencies.ExactStrides(V21, *_WINDOWED),
    variables.GlobalVariables(V22, tosa.variable),
    unsigned_storage.Data(V22, tosa.const),
    unsigned_storage.Bounds(V22, tosa.clamp),
    *(unsigned_storage.Points(V22, each) for each in _TYPED_POINTS),
    leniencies.SameQuantization(V20, tosa.clamp, tosa.transpose),
    leniencies.SameQuantization(V21, *_MOVING, tosa.select),
]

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
    DEFINITIONS[f"tosa.{name}"]: version for version in _NEW_OPS for name in _NEW_OPS[version].split()
}


def _has_other_ranks(op: Op) -> bool:
    return any(each.type.rank not in (None, 3) for each in op.operands[:2])


def _has_unequal_batches(op: Op) -> bool:
    return len({each.type.shape[0] for each in op.operands[:2] if each.type.shape} - {None}) > 1


def _has_no_rank(op: Op) -> bool:
    return any(each.type.rank is None for each in op.operands[:2])


def _has_wide_weights(op: Op) -> bool:
    element = op.operands[1].type.element
    return isinstance(element, IntegerType) and element not in (I4, I8)


def _has_rare_elements(op: Op) -> bool:
    return op.operands[0].type.element.storage.text not in ("f32", "f16", "bf16", "i8", "ui8", "i16")


def _has_i64(op: Op) -> bool:
    return any(each.type.element is I64 for each in op.operands[1:2])


def _has_unranked_indices(op: Op) -> bool:
    return any(indices.type.rank is None for indices in op.operands[1:2])


def _has_open_channels(op: Op) -> bool:
    return op.type.shape is not None and op.type.shape[-1] is None and op.operands[2].type.count not in (None, 1)


def _has_open_kernel_only(op: Op) -> bool:
    input, weight, output = (value.type.shape for value in (*op.operands[:2], op.result))
    return bool(input and weight and output and any(input[at] and output[at] and not weight[at] for at in (1, 2)))


def _scales_open_channels(op: Op) -> bool:
    shape = op.operands[0].type.shape
    return bool(op["per_channel"] and shape and shape[-1] is None and op.operands[1].type.count)


def _mixes_elements(op: Op) -> bool:
    return op.operands[0].type.element.storage is not op.operands[1].type.element.storage


def _has_other_accumulator(op: Op) -> bool:
    """Whether input of 8 bits, or integers of 16, sum in another type than TOSA 1.0 has for them."""
    format = op.operands[0].type.format
    if isinstance(format, IntFormat):
        return op["acc_type"] is not {8: I32, 16: I48}.get(format.bits, op["acc_type"])
    return format is not None and format.name in ("f8E5M2", "f8E4M3FN") and op["acc_type"] is not F16


def _clamps_booleans(op: Op) -> bool:
    return op.type.element is I1 and "min_int" not in written(op).props


def _shifts_quantized(op: Op) -> bool:
    return isinstance(op.type.element, QuantType) and op.operands[2].scalar not in (0, None)


def _requantizes(op: Op) -> bool:
    return op.operands[0].type.element is not op.type.element


FEATURES = [
    Feature(since(V21), "unranked indices", _has_unranked_indices, tosa.gather, tosa.scatter, is_sign=True),
    Feature(ANY ^ 1 << V20, "an unranked operand", _has_no_rank, tosa.mul),
    Feature(ANY ^ 1 << V21, "operands of different element types", _mixes_elements, tosa.matmul),
    Feature(ANY ^ 1 << V21, "a bias for an unknown number of channels", _has_open_channels, tosa.transpose_conv2d),
    Feature(until(V20), "a kernel of unknown size between known ones", _has_open_kernel_only, tosa.transpose_conv2d),
    Feature(until(V20), "multipliers for an unknown number of channels", _scales_open_channels, tosa.rescale),
    Feature(
        until(V19) | since(V24_ATTRDICT),
        "an acc_type that TOSA 1.0 lacks for its input",
        _has_other_accumulator,
        *_CONVOLUTIONS,
    ),
    Feature(since(V22), "i1 elements", _clamps_booleans, tosa.clamp),
    Feature(until(V20) | since(V24), "a shift of quantized elements", _shifts_quantized, tosa.mul),
    Feature(until(V20), "a result that is quantized otherwise than its input", _requantizes, tosa.negate),
    Feature(
        until(V22),
        "a result that is quantized otherwise than its input",
        _requantizes,
        tosa.avg_pool2d,
        tosa.avg_pool2d_adaptive,
    ),
    Feature(since(V21), "an unranked operand", _has_no_rank, *_CONVOLUTIONS, tosa.pad),
    Feature(since(V21), "integer weights other than i4 and i8", _has_wide_weights, *_CONVOLUTIONS),
    Feature(since(V21), "elements other than i8, i16, f16, bf16 and f32", _has_rare_elements, tosa.avg_pool2d),
    Feature(since(V22), "i64 operands", _has_i64, tosa.intdiv, is_sign=True),
    Feature(since(V22), "i64 indices", _has_i64, tosa.gather, tosa.scatter, is_sign=True),
    Feature(since(V22), "a tosa.target_env", lambda op: "tosa.target_env" in op.attrs, builtin.module, is_sign=True),
    Feature(since(V24_ATTRDICT), "acc_type bf16", lambda op: op["acc_type"] is BF16, *having("acc_type"), is_sign=True),
    Feature(since(V24), "acc_type i64", lambda op: op["acc_type"] is I64, *having("acc_type"), is_sign=True),
    Feature(since(V24), "operands of a rank other than 3", _has_other_ranks, tosa.matmul, is_sign=True),
    Feature(since(V24), "a batch that is broadcast", _has_unequal_batches, tosa.matmul),
    Feature(since(V24), "a visibility", lambda op: "sym_visibility" in op.props, tosa.variable, is_sign=True),
]

Entry = TypeVar("Entry", Change, Feature)


def by_kind(entries: Iterable[Entry]) -> dict[Kind, list[Entry]]:
    found: dict[Kind, list[Entry]] = {}
    for entry in entries:
        for kind in entry.kinds:
            found.setdefault(kind, []).append(entry)
    return found


CHANGES_OF = by_kind(CHANGES)
FORMER_NAMES = {name: change.kinds[0] for change in CHANGES for name in change.old_names}
