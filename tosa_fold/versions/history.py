"""Every difference between the versions, said once for both directions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from tosa_fold.ir.graph import Kind
from tosa_fold.ir.types import I8, I32, I64
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.versions.change import Change
from tosa_fold.versions.changes import (
    clamps,
    convolutions,
    leniencies,
    pads,
    quantization,
    respellings,
    unsigned_storage,
    variables,
)
from tosa_fold.versions.changes.nan_modes import NanMode
from tosa_fold.versions.changes.quantization import RESULT, QuantizationInfo, ZeroPoints
from tosa_fold.versions.changes.respellings import AttributeRenamed, BecameShapes, Narrowed, Renamed, having
from tosa_fold.versions.version import Version

V19, V20, V21, V22 = Version.LLVM19, Version.LLVM20, Version.LLVM21, Version.LLVM22
V24_ATTRDICT, V24 = Version.LLVM24_ATTRDICT, Version.LLVM24

_WINDOWED = (tosa.conv2d, tosa.conv3d, tosa.depthwise_conv2d, tosa.avg_pool2d, tosa.max_pool2d)
_BROADCASTING = [kind for kind in DEFINITIONS.values() if kind.elementwise > 1 and kind is not tosa.apply_scale]

# In the order in which they were made, as far as it is known: a build between two releases has those up to some line.
CHANGES: list[Change] = [
    convolutions.OutPadSign(V19, tosa.transpose_conv2d),
    respellings.BracketedLists(V19, *_WINDOWED, tosa.transpose_conv2d, tosa.reshape, tosa.slice, tosa.tile),
    convolutions.PoolAccumulator(V19, tosa.avg_pool2d),
    Narrowed(V19, "axis", *having("axis"), old=I64, new=I32),
    Narrowed(V19, "shift", tosa.mul, tosa.rescale, old=I32, new=I8),
    AttributeRenamed(V19, tosa.custom, old="identifier", new="operator_name"),
    AttributeRenamed(V19, tosa.custom, old="config", new="domain_name"),
    Renamed(V19, tosa.intdiv, "tosa.div", later="tosa.int_div"),
    quantization.UnsignedFlags(V20, tosa.rescale),
    convolutions.Accumulator(V20, *tosa.CONVOLUTIONS),
    BecameShapes(V20, tosa.tile, "multiples"),
    pads.PaddingShape(V20, tosa.pad),
    NanMode(V20, *having("nan_mode")),
    quantization.ShiftOperand(V20, tosa.mul),
    BecameShapes(V21, tosa.slice, "start", "size"),
    QuantizationInfo(V21, "conv_quant", *tosa.CONVOLUTIONS, operands=3, input_zp="input_zp", weight_zp="weight_zp"),
    ZeroPoints(V21, *tosa.CONVOLUTIONS, operands=3, input_zp=0, weight_zp=1),
    QuantizationInfo(V21, "matmul_quant", tosa.matmul, operands=2, a_zp="a_zp", b_zp="b_zp"),
    QuantizationInfo(V21, "unary_quant", tosa.avg_pool2d, operands=1, input_zp="input_zp", output_zp="output_zp"),
    QuantizationInfo(V21, "unary_quant", tosa.negate, operands=1, input_zp="input1_zp", output_zp="output_zp"),
    pads.PadQuantization(V21, "pad_quant", tosa.pad, operands=3, input_zp="input_zp"),
    BecameShapes(V21, tosa.reshape, "new_shape"),
    clamps.ClampBounds(V21, tosa.clamp),
    convolutions.FullyConnected(V21, tosa.conv2d),
    BecameShapes(V21, tosa.resize, "scale", "offset", "border"),
    quantization.ShiftRequired(V21, tosa.mul),
    respellings.PermsAttribute(V21, tosa.transpose),
    Renamed(V21, tosa.reduce_product, "tosa.reduce_prod"),
    pads.PadValue(V21, tosa.pad),
    convolutions.OutShape(V21, tosa.transpose_conv2d),
    ZeroPoints(V21, tosa.avg_pool2d, operands=1, input_zp=0, output_zp=RESULT),
    quantization.ScaleOperands(V21, tosa.rescale),
    AttributeRenamed(V21, tosa.const, tosa.const_shape, old="value", new="values"),
    ZeroPoints(V21, tosa.matmul, operands=2, a_zp=0, b_zp=1),
    quantization.UnsignedFlagsRequired(V21, tosa.rescale),
    respellings.RoundingMode(V21, tosa.rescale, tosa.apply_scale),
    ZeroPoints(V21, tosa.negate, operands=1, input1_zp=0, output_zp=RESULT),
    ZeroPoints(V21, tosa.rescale, operands=3, input_zp=0, output_zp=RESULT),
    Renamed(V21, tosa.intdiv, "tosa.int_div"),
    Renamed(V21, tosa.variable_read, "tosa.variable.read"),
    Renamed(V21, tosa.variable_write, "tosa.variable.write"),
    variables.VariableShape(V21, tosa.variable),
    leniencies.UnrankedResult(V21, tosa.reshape, tosa.pad),
    leniencies.UnrankedTable(V22, tosa.table),
    respellings.Enums(V22),
    AttributeRenamed(V22, tosa.variable, old="name", new="sym_name", generic_only=True),
    respellings.UnsignedCast(V24, tosa.cast),
]

_MOVING = (tosa.concat, tosa.gather, tosa.max_pool2d, tosa.pad, tosa.reverse, tosa.scatter, tosa.slice, tosa.tile)
_TYPED_POINTS = [change for change in CHANGES if isinstance(change, ZeroPoints) and tosa.rescale not in change.kinds]

EQUAL_RANKS = leniencies.EqualRanks(V20, *_BROADCASTING)

# Looked for in ops that have their newest form, and only in text that may be old enough.
LENIENCIES: list[Change] = [
    EQUAL_RANKS,
    leniencies.ExactStrides(V21, *_WINDOWED),
    variables.GlobalVariables(V22, tosa.variable),
    unsigned_storage.ConstantData(V22, tosa.const),
    unsigned_storage.ClampBounds(V22, tosa.clamp),
    *(unsigned_storage.ZeroPointOperands(V22, points) for points in _TYPED_POINTS),
    leniencies.SameQuantization(V20, tosa.clamp, tosa.transpose),
    leniencies.SameQuantization(V21, *_MOVING, tosa.select),
]


class HasKinds(Protocol):
    @property
    def kinds(self) -> Sequence[Kind]: ...


Entry = TypeVar("Entry", bound=HasKinds)


def by_kind(entries: Iterable[Entry]) -> dict[Kind, list[Entry]]:
    found: dict[Kind, list[Entry]] = {}
    for entry in entries:
        for kind in entry.kinds:
            found.setdefault(kind, []).append(entry)
    return found


CHANGES_OF = by_kind(CHANGES)
FORMER_NAMES = {name: change.kinds[0] for change in CHANGES for name in change.old_names}
