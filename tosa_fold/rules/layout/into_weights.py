"""A transpose that only reorders the inputs of a layer, which can reorder its weights instead."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from tosa_fold.analysis.linear import LINEAR, weights_of
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import is_float
from tosa_fold.ir.walk import ops_of
from tosa_fold.numerics.formats import IntFormat
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.layout.axes import Perms, Sizes, inverse, only_rearranges, permuted
from tosa_fold.rules.matching import is_pointwise, is_uniform

MAX_OPS = 64  # between a transpose and its layers, which keeps the sweep linear

_LAYERS = (tosa.conv2d, tosa.matmul)  # input and weights are their first two operands, and zero points the last two


@sweep(tosa.transpose)
def transpose_into_integer_weights(function: Op, rewriter: Rewriter) -> None:
    """A transpose before a flatten and an integer matmul or convolution goes into the weights, if no sum overflows."""
    _sweep(function, rewriter, _sums_exactly)


@sweep(tosa.transpose, exact=False)
def transpose_into_float_weights(function: Op, rewriter: Rewriter) -> None:
    """A transpose before a flatten and a float matmul or convolution goes into the weights, and reorders the sums."""
    _sweep(function, rewriter, lambda layer: is_float(weights_of(layer).type))


def _sweep(function: Op, rewriter: Rewriter, may_reorder: Callable[[Op], bool]) -> None:
    ops = ops_of(function)
    candidates = {op for op in ops if op.kind in _LAYERS and may_reorder(op)}
    for op in ops if candidates else ():
        if op.kind is tosa.transpose and op.block and only_rearranges(op) and (layers := _layers_after(op, candidates)):
            _move_into(layers, op, rewriter)


def _sums_exactly(layer: Op) -> bool:
    """Whether no partial sum can overflow, in whatever order the products are added."""
    weights, accumulator = weights_of(layer).type.static, layer.type.format
    if weights is None or not isinstance(accumulator, IntFormat):
        return False
    terms = math.prod(weights[1:]) if layer.kind is tosa.conv2d else weights[-2]
    factors = map(_largest_offset, layer.operands[:2], layer.operands[-2:])
    return terms * math.prod(factors) <= accumulator.highest


def _largest_offset(value: Value, zero_point: Value) -> float:
    format, zero = value.type.format, zero_point.scalar
    if not isinstance(format, IntFormat) or zero is None:
        return math.inf
    return max(format.highest - zero, zero - format.lowest)


def _layers_after(transpose: Op, candidates: set[Op]) -> list[Op]:
    """The layers that read a transpose, if nothing else does but ops on the way that ignore the order of elements."""
    reached, pending, layers = {transpose.result}, [transpose.result], []
    while pending:
        for user, place in pending.pop().uses:
            if user in candidates and place == 0:
                layers.append(user)
            elif place >= (user.kind.elementwise or 1) or len(reached) > MAX_OPS or not _ignores_order(user):
                return []
            elif user.result not in reached:
                reached.add(user.result)
                pending.append(user.result)
    between = [value.op for value in reached if value.op]
    operands = [operand for op in between for operand in op.operands[: op.kind.elementwise]]
    return layers if all(operand in reached or is_uniform(operand) for operand in operands) else []


def _ignores_order(op: Op) -> bool:
    return only_rearranges(op) if op.kind is tosa.reshape else is_pointwise(op)


def _moved_block(transpose: Op) -> tuple[Sizes, Perms] | None:
    """The shape and perms of the transpose that is done on each run of elements, without the axes that stay."""
    dims = transpose.input1.type.shape or ()
    order = [axis for axis in transpose.perms if dims[axis] != 1]
    while order and order[0] == min(order):
        del order[0]
    axes = sorted(order)
    sizes = tuple(filter(None, permuted(dims, axes)))
    if not axes or len(sizes) < len(axes) or dims.count(None) > 1:
        return None
    return sizes, tuple(map(axes.index, order))


def _move_into(layers: Sequence[Op], transpose: Op, rewriter: Rewriter) -> None:
    block = _moved_block(transpose)
    if block is None or not all(_takes(layer, math.prod(block[0]), rewriter) for layer in layers):
        return
    build = rewriter.builder(transpose)
    weights = [_reordered_weights(layer, *block, build) for layer in layers]
    if not all(value.constant for value in weights):
        build.discard()
    elif rewriter.try_replace(transpose, [build.rearranged(transpose.input1, transpose.type)], build):
        for layer, value in zip(layers, weights):
            rewriter.set_operand(layer, 1, value)


def _takes(layer: Op, block_size: int, rewriter: Rewriter) -> bool:
    """Whether each sum of a layer covers whole blocks, and its weights may change."""
    weights = weights_of(layer)
    if not rewriter.context.budget.may_copy(weights, 1) or weights.type.static is None:
        return False
    return weights.type.static[LINEAR[layer.kind].input] % block_size == 0 and bool(weights.type.count)


def _reordered_weights(layer: Op, sizes: Sizes, perms: Perms, build: Builder) -> Value:
    weights = weights_of(layer)
    stored = weights.constant
    assert stored is not None and weights.type.static is not None
    inner = math.prod(weights.type.static[LINEAR[layer.kind].input :][1:])
    outer = stored.count // inner // math.prod(sizes)
    blocks = build.constant(stored.reshaped(stored.type.with_shape([outer, *permuted(sizes, perms), inner])))
    back = [0, *[axis + 1 for axis in inverse(perms)], len(perms) + 1]
    moved = build.evaluated(build(tosa.transpose, blocks, perms=back))
    return build.reshaped_constant(moved, weights.type) if moved.constant else moved
