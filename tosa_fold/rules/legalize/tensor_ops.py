"""The reshapes and slices of the tensor dialect, as TOSA ops.

They are not declared in `ops/`, so they come in generic form, or as the text of their custom form.
"""

from __future__ import annotations

import math
import re

from tosa_fold.ir.attributes import DenseArrayAttr, OpaqueAttr, TypeAttr
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import TensorType, is_tied_to_axes
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import arith, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep

_RESHAPES, _SLICE = ("tensor.expand_shape", "tensor.collapse_shape"), "tensor.extract_slice"
_DYNAMIC = -(1 << 63)  # in a list of sizes, the place of the next operand


@sweep()
def convert_tensor_ops(function: Op, rewriter: Rewriter) -> None:
    """For a TOSA target, the tensor dialect's reshapes and slices are TOSA's."""
    for op in [op for op in ops_of(function) if op.kind.name in (*_RESHAPES, _SLICE)]:
        type = _result_type(op) if op.block and op.operands and len(op.results) == 1 else None
        if type is None or type.shape is None or 0 in type.shape or type.shape.count(None) > 1:
            continue
        build = rewriter.builder(op)
        value = _sliced(op, build) if op.kind.name == _SLICE else op.operands[0]
        if value is None or (None not in (value.type.count, type.count) and value.type.count != type.count):
            build.discard()
            continue
        if op.type is not type:
            rewriter.retype(op.result, type)
        rewriter.try_replace(op, [build.rearranged(value, type)], build)


def _text(op: Op) -> str:
    """The custom form, with its aliases of types spelt out and a number for each value."""
    parts = op.props["text"].value if op.kind.is_verbatim else ()
    return "".join([str(part.value if isinstance(part, (OpaqueAttr, TypeAttr)) else _DYNAMIC) for part in parts])


def _result_type(op: Op) -> TensorType | None:
    source = op.operands[0].type
    if not isinstance(source, TensorType) or is_tied_to_axes(source):
        return None
    if isinstance(op.type, TensorType):
        return op.type if op.type.element is source.element else None
    written = re.search(r"\b(?:into|to)\s+tensor<((?:[\d?]+x)*)(?=[a-z!])", _text(op))  # no known op reads the result
    return written and source.with_shape(None if size == "?" else int(size) for size in written[1].split("x")[:-1])


def _window(op: Op) -> list[list[int]]:
    """The offsets, sizes and strides of a slice. An operand that is no constant counts as -1."""
    held = [op.props.get(f"static_{name}") for name in ("offsets", "sizes", "strides")]
    lists = [attribute.value for attribute in held if isinstance(attribute, DenseArrayAttr)]
    lists += [listed.split(",") for listed in re.findall(r"\[((?:\s*-?\d+\s*,)*\s*-?\d+\s*)\]", _text(op))[:3]]
    makers = [value.made_by(arith.constant) for value in op.operands[1:]]
    given = iter([maker.value if maker and isinstance(maker.value, int) else -1 for maker in makers])
    return [[next(given, -1) if number == _DYNAMIC else number for number in map(int, listed)] for listed in lists]


def _sliced(op: Op, build: Builder) -> Value | None:
    value, window = op.operands[0], _window(op)
    if len(window) != 3 or any(len(numbers) != value.type.rank for numbers in window):
        return None
    offsets, sizes, strides = window
    spans = [(size - 1) * stride + 1 for size, stride in zip(sizes, strides)]
    axes = zip(offsets, sizes, strides, spans, value.type.shape or ())
    if not all(0 <= at <= (end or math.inf) - span and min(size, step) > 0 for at, size, step, span, end in axes):
        return None
    value = build(tosa.slice, value, build.shape(offsets), build.shape(spans), type=value.type.with_shape(spans))
    for axis, size in enumerate(sizes):
        if spans[axis] > size:
            rows = build.reshape(value, [math.prod(sizes[:axis]), spans[axis], math.prod(spans[axis + 1 :])])
            value = _every_nth_row(rows, strides[axis], build)
    return value


def _every_nth_row(rows: Value, stride: int, build: Builder) -> Value:
    """Along the middle of three axes, from the first row to the last: the head of each whole stride, and that row."""
    outer, span, inner = rows.type.static or ()

    def part(value: Value, start: int, *sizes: int) -> Value:
        return build(tosa.slice, value, build.shape([0, start, 0]), build.shape(sizes))

    strides = build.reshape(part(rows, 0, outer, span - 1, inner), [outer, span // stride, stride * inner])
    heads = part(strides, 0, outer, span // stride, inner)
    return build(tosa.concat, heads, part(rows, span - 1, outer, 1, inner), axis=1)
