"""Putting quantized ops in the form in which a back end fuses them. `target/fused_groups.py` says what that is."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I8
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.layout.axes import only_rearranges
from tosa_fold.rules.layout.npu import batch_of
from tosa_fold.rules.quantized.exhaustive import is_byte, outputs_for_all
from tosa_fold.rules.quantized.rescales import as_one_rescale
from tosa_fold.target.fused_groups import widens


def _binary_before(rescale: Op) -> Op | None:
    """The add, mul or the like whose result a rescale could scale on its way out."""
    binary = rescale.input.op
    if binary is None or binary.kind.elementwise != 2 or binary.block is not rescale.block:
        return None
    return None if rescale.per_channel else binary


def _with_operands(rescale: Op, binary: Op, operands: list[Value], build: Builder) -> Value:
    return build.like(rescale, build.like(binary, *operands, *binary.operands[2:]), *rescale.operands[1:])


@rule(tosa.rescale)
def unshare_quantized_op(op: Op, build: Builder) -> Value | None:
    """A rescale gets its own copy of a quantized add or the like that others read too, so that the two can fuse."""
    binary = _binary_before(op)
    if binary is None or len(binary.result.uses) < 2:
        return None
    rescales = [operand.op for operand in binary.operands[:2] if operand.op and widens(operand.op)]
    if len(rescales) < 2:
        return None
    return _with_operands(op, binary, [build.like(rescale) for rescale in rescales], build)


@rule(tosa.rescale)
def merge_operand_rescales(op: Op, build: Builder) -> Value | None:
    """An int8 add or the like scales an operand in one step, not two, if all 65,536 pairs of inputs give the same.

    TFLite shifts an operand up and then scales it with two roundings, which no back end fuses. One rescale can
    round another way, but only in bits that the last rescale all but always drops.
    """
    binary = _binary_before(op)
    if binary is None or len(binary.result.uses) > 1:
        return None
    old = binary.operands[:2]
    new = [as_one_rescale(operand, build) or operand for operand in old]
    rescales = [operand.op for operand in new if operand.op and widens(operand.op) and not operand.op.per_channel]
    if new == old or len(rescales) < 2 or not all(is_byte(rescale.input) for rescale in rescales):
        return None
    merged = _with_operands(op, binary, new, build)
    inputs = list({rescale.input: None for rescale in rescales})
    before, after = (outputs_for_all(inputs, output, build) for output in (op.result, merged))
    if before is None or after is None or before.data is None or after.data is None:
        return None
    return merged if before.data.whole() == after.data.whole() else None


def _follows_rescale(value: Value) -> bool:
    """Whether a value is used once, and is what a quantized op writes, perhaps reshaped."""
    reshape = value.made_by(tosa.reshape)
    source = reshape.input1 if reshape and only_rearranges(reshape) else value
    return source.made_by(tosa.rescale) is not None and len(value.uses) == len(source.uses) == 1


@rule(tosa.table, tosa.clamp)
def hoist_activation(op: Op, build: Builder) -> Value | None:
    """An int8 table or clamp moves up past a reshape or a concat to the rescales before it, where it fuses."""
    x, *table = op.operands
    if x.type is not op.type or op.type.element.storage is not I8 or len(x.uses) > 1:
        return None
    if x.op is None or x.op.block is not op.block:
        return None
    if x.op.kind is tosa.reshape and _follows_rescale(x) and batch_of(x.op.input1.type) <= batch_of(x.type):
        return build.like(x.op, build.like(op, x.op.input1, *table, type=x.op.input1.type), x.op.shape)
    if x.op.kind is tosa.concat and all(map(_follows_rescale, x.op.operands)):
        return build.like(x.op, *[build.like(op, part, *table, type=part.type) for part in x.op.operands])
    return None
