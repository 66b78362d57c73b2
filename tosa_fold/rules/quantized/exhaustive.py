"""Proof by exhaustion: what elementwise ops make of every value that their 8-bit inputs can have."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Value
from tosa_fold.ir.types import IntegerType, tensor
from tosa_fold.numerics.formats import IntFormat
from tosa_fold.rewrite.builder import Builder

_BYTES = frozenset([IntegerType(prefix, 8) for prefix in ("i", "si", "ui")])


def is_byte(value: Value) -> bool:
    return value.type.element.storage in _BYTES


def all_values(byte: Value) -> tuple[int, ...]:
    format = byte.type.format
    assert isinstance(format, IntFormat)
    return tuple(range(format.lowest, format.highest + 1))


def outputs_for_all(inputs: Sequence[Value], output: Value, build: Builder) -> Elements | None:
    """The table of `output` for all values of the inputs, an axis for each. None if TOSA leaves any undefined.

    Only constants and the inputs may lead to it. Reshapes and transposes on the way are skipped. A constant that is
    no splat has to hold one number for each channel, and the table's last axis is for those.
    """
    scratch, grids = Builder(build.context, build.origin), dict[Value, Value]()
    for byte in inputs:
        type = tensor([256 if other is byte else 1 for other in inputs] + [1], byte.type.element)
        grids[byte] = scratch.constant(Elements.of(all_values(byte), type), type)

    @cache
    def on_grid(value: Value) -> Value:
        if value in grids:
            return grids[value]
        op = value.op
        assert op is not None
        if value.scalar is not None:
            return scratch.splat(value.scalar, tensor([1] * (len(inputs) + 1), value.type.element))
        if value.constant:
            return scratch.reshaped_constant(value, tensor([1] * len(inputs) + [value.type.count], value.type.element))
        if not op.kind.elementwise:
            return on_grid(op.input1)
        operands = list(map(on_grid, op.operands[: op.kind.elementwise]))
        shape = map(max, zip(*[operand.type.static or () for operand in operands]))
        type = tensor(shape, value.type.element)
        return scratch.evaluated(scratch.like(op, *operands, *op.operands[len(operands) :], type=type))

    outputs = on_grid(output).constant
    scratch.discard()
    return outputs
