"""How a scale passes through each op: what the operands must be multiplied by, so that the result is by some factor.

A factor is one positive number for a whole tensor or, `per_channel`, any number for each index of its last axis.
"""

from __future__ import annotations

from typing import NamedTuple

from tosa_fold.analysis.factors import Powers
from tosa_fold.analysis.linear import LINEAR, keeps_channels
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import BF16, F16, F32, F64
from tosa_fold.ops import tosa

# The ops that are linear in these operands taken together.
_DATA: dict[Kind, slice] = {
    **dict.fromkeys([tosa.add, tosa.sub, tosa.concat], slice(None)),
    **dict.fromkeys([tosa.reshape, tosa.transpose, tosa.slice, tosa.tile, tosa.pad, tosa.gather], slice(1)),
    **dict.fromkeys([tosa.negate, tosa.reduce_sum, tosa.avg_pool2d, tosa.resize], slice(1)),
    tosa.select: slice(1, 3),
}
_INVERSE_POWERS: dict[Kind, int] = {tosa.reciprocal: -1, tosa.rsqrt: -2}


class Demand(NamedTuple):
    """Operand `index` of `op` has to be multiplied by a product of the factors of other values, along `axes`."""

    op: Op
    index: int  # type: ignore[assignment]
    powers: Powers
    axes: tuple[int, ...] = (-1,)

    @property
    def operand(self) -> Value:
        return self.op.operands[self.index]


def demands_of(op: Op, per_channel: bool) -> list[Demand]:
    """What scaling an op's result asks of its operands; those not named stay. Empty if no scale passes through it."""
    if len(op.results) != 1 or op.type.element not in ((F16, BF16, F32, F64) if per_channel else (F32, F64)):
        return []
    if op.kind is tosa.cast:  # exporters compute a variance in f64
        is_wide = {op.input.type.element, op.type.element} == {F32, F64}
        return [Demand(op, 0, {op.result: 1})] if is_wide and not per_channel else []
    demands = _per_channel(op) if per_channel else _per_tensor(op)
    values = [value for demand in demands for value in (demand.operand, *demand.powers)]
    return demands if all(value.type.element is op.type.element for value in values) else []


def _per_tensor(op: Op) -> list[Demand]:
    if op.kind is tosa.mul or op.kind in LINEAR:
        index = 0 if op.operands[0].constant else 1
        return [Demand(op, index, {op.result: 1, op.operands[1 - index]: -1}), *_bias(op)]
    if op.kind in _INVERSE_POWERS:
        return [Demand(op, 0, {op.result: _INVERSE_POWERS[op.kind]})]
    return _linear(op)


def _per_channel(op: Op) -> list[Demand]:
    channels = _channels(op.result)
    if channels is None:
        return []
    if op.kind in LINEAR:
        axes, (input, weights) = LINEAR[op.kind], op.operands[:2]
        if not weights.constant or not all(demand.operand.constant for demand in _bias(op)):
            return []
        return [Demand(op, 1, {input: -1}, (axes.input,)), Demand(op, 1, {op.result: 1}, axes.outputs), *_bias(op)]
    if op.kind is tosa.mul:
        if op.input1.constant or op.input2.constant:
            x = op.input2 if op.input1.constant else op.input1
            return _per_tensor(op) if _channels(x) == channels else []
        wide = [index for index in (0, 1) if _channels(op.operands[index]) != 1]
        demands = [Demand(op, wide[0], {op.result: 1})] if len(wide) == 1 else []
    else:
        demands = _linear(op) if op.kind.elementwise or keeps_channels(op) else []
    agree = all(demand.operand.constant or _channels(demand.operand) == channels for demand in demands)
    return demands if agree else []


def _linear(op: Op) -> list[Demand]:
    if op.kind not in _DATA or (op.kind is tosa.pad and op.pad_const.scalar != 0):
        return []
    return [Demand(op, index, {op.result: 1}) for index in range(len(op.operands))[_DATA[op.kind]]]


def _bias(op: Op) -> list[Demand]:
    return [Demand(op, 2, {op.result: 1})] if "bias" in op.kind.places else []


def _channels(value: Value) -> int | None:
    return value.type.shape[-1] if value.type.shape else None
