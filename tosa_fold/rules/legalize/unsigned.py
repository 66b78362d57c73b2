"""What ops on unsigned and quantized types computed, said with signless integers."""

from __future__ import annotations

from itertools import compress

from tosa_fold.analysis.linear import LINEAR
from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import F32, I32, I64, FloatType, IntegerType, QuantType, Type
from tosa_fold.numerics.formats import IntFormat
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.legalize.casts import cast, cast_unsigned
from tosa_fold.rules.legalize.steps import Lacking, Steps, types_holding

# With the top bit flipped, unsigned numbers keep their order as signed ones, and their distance from a zero point.
_FLIPPED = (*tosa.EXTREMA, *tosa.ARG_REDUCTIONS, tosa.greater, tosa.greater_equal, tosa.clamp, tosa.max_pool2d_adaptive)
_SUMS = (tosa.add, tosa.sub, tosa.reduce_sum)
_WITH_ZERO_POINTS = (*LINEAR, tosa.negate, tosa.avg_pool2d, tosa.avg_pool2d_adaptive)


def dequantize(op: Op, quantized: Type, is_unsigned: bool, rewriter: Rewriter) -> None:
    """Replaces a quant.dcast by (stored - zero point) * scale."""
    stored, element, rank = op.input, op.type.element, op.type.rank
    if not isinstance(quantized, QuantType) or not quantized.scales or quantized.blocks or rank is None:
        raise FoldError(f"'{op.kind.name}' op of '{quantized}' has no form in TOSA", op.position)
    steps = Steps(rewriter.builder(op), None)
    shape = [len(quantized.scales) if axis == quantized.axis else 1 for axis in range(rank)]
    points, scales = (
        steps.build.constant(Elements.of(numbers, op.type.with_shape(shape)))
        for numbers in (quantized.zero_points, quantized.scales)
    )
    numbers = (cast_unsigned if is_unsigned else cast)(steps, stored, element)
    _replace(op, steps(tosa.mul, steps(tosa.sub, numbers, points), scales), steps, rewriter)


def keep_meaning(op: Op, unsigned: list[bool], rewriter: Rewriter) -> None:
    """Replaces an op by its signless form. `unsigned` says which of its operands and results were unsigned."""
    if (op.kind is tosa.resize and op.mode != "BILINEAR") or (op.kind in tosa.SCATTER_GATHER and not unsigned[1]):
        return
    if op.kind in _SUMS and _lowest(op.type) > _lowest(I32):  # TOSA sums it in a wider type, and the low bits agree
        return
    build = rewriter.builder(op)
    ways = [Steps(build, rewriter.context.target), Steps(build, None)]  # the validator names what the second lacks
    try:
        value = ways[0].first(ways, lambda steps: _signless_form(op, unsigned, steps))
    except Lacking:
        raise FoldError(f"'{op.kind.name}' op on unsigned integers has no signless form", op.position) from None
    _replace(op, value, ways[0], rewriter)


def _replace(op: Op, value: Value, steps: Steps, rewriter: Rewriter) -> None:
    """The op now means something else, so it has to go even where the target lacks the steps."""
    value = steps.as_result(value, op.type)
    if not steps.build.suits_consumer():
        raise FoldError(f"'{op.kind.name}' op has no signless form in the output's version", op.position)
    rewriter.insert(steps.build, op)
    rewriter.replace(op, [value])


def _signless_form(op: Op, unsigned: list[bool], steps: Steps) -> Value:
    build = steps.build
    if op.kind is tosa.cast:
        return _cast(steps, op.input, op.type.element, unsigned[0] or op.input_unsigned, unsigned[1])
    if op.kind is tosa.abs:
        return op.input1
    if op.kind in tosa.SCATTER_GATHER:
        return build.like(op, op.operands[0], cast_unsigned(steps, op.indices, I32), *op.operands[2:])
    if op.kind in _SUMS:
        return _total(op, steps) if op.kind is tosa.reduce_sum else _sum_of_two(op, steps)
    if op.kind in _FLIPPED or op.kind in _WITH_ZERO_POINTS:
        return _flipped_form(op, list(unsigned), steps)
    steps.require(op.kind in (tosa.mul, tosa.arithmetic_right_shift))
    if op.kind is tosa.mul and op.input1.type.element is op.type.element and op.shift.scalar == 0:
        return build.like(op)
    wide = I32 if I32 in types_holding(op.input1.type.element)[1:] and op.type.element is not I64 else I64
    steps.require(op.input1.type.element is not I64)
    operands = [(cast_unsigned if flag else cast)(steps, value, wide) for value, flag in zip(op.operands[:2], unsigned)]
    return cast(steps, build.like(op, *operands, *op.operands[2:], type=op.type.with_element(wide)), op.type.element)


def _sum_of_two(op: Op, steps: Steps) -> Value:
    """An add of opposite signs and a sub of equal ones cannot overflow. The top bits are put right afterwards."""
    (a, b), top = op.operands, _lowest(op.type)
    left = steps(tosa.bitwise_and, a, ~top)
    right = steps(tosa.bitwise_or, b, top) if op.kind is tosa.add else steps(tosa.bitwise_and, b, ~top)
    result = steps.checked(steps.build.like(op, left, right))
    for old, new in (a, left), (b, right):
        result = steps(tosa.bitwise_xor, result, steps(tosa.bitwise_xor, old, new))
    return result


def _total(op: Op, steps: Steps) -> Value:
    """Half of a sum fits in the signed type, so the halves and the last bits of the terms are summed apart."""
    parts = steps(tosa.logical_right_shift, op.input, 1), steps(tosa.bitwise_and, op.input, 1)
    halves, odd = (steps.checked(steps.build.like(op, part)) for part in parts)
    half = steps(tosa.add, halves, steps(tosa.logical_right_shift, odd, 1))
    return steps(tosa.bitwise_or, steps(tosa.logical_left_shift, half, 1), steps(tosa.bitwise_and, odd, 1))


def _flipped_form(op: Op, unsigned: list[bool], steps: Steps) -> Value:
    flips_result = unsigned[-1] and op.kind not in (
        *tosa.ARG_REDUCTIONS,
        *LINEAR,
    )  # an index or a sum has no zero point
    if op.kind in _WITH_ZERO_POINTS:  # only those of 8 bits may be other than 0
        ends = compress((*op.operands, op.result), unsigned)
        steps.require(all(_lowest(value.type) == -128 for value in ends))
    if op.kind in tosa.CONVOLUTIONS and unsigned[2]:  # nor has a bias, whose sign leaves the low bits as they are
        steps.require(op.bias.type.element is op.type.element)
        unsigned[2] = False
    operands = [_flipped(steps, value) if flag else value for value, flag in zip(op.operands, unsigned)]
    bounds = {}
    if op.kind is tosa.clamp:
        lowest, element = _lowest(op.type), op.type.element
        bounds = {name: NumberAttr.of(getattr(op, name) ^ lowest, element) for name in ("min_val", "max_val")}
    result = steps.build.like(op, *operands, **bounds)  # type: ignore[arg-type]
    return _flipped(steps, result) if flips_result else result


def _lowest(type: Type) -> int:
    assert isinstance(type.format, IntFormat)
    return type.format.lowest


def _flipped(steps: Steps, value: Value) -> Value:
    if value.scalar is not None and value.type.count == 1:  # a zero point has to stay a constant
        return steps.build.splat(int(value.scalar) ^ _lowest(value.type), value.type)
    return steps(tosa.bitwise_xor, value, _lowest(value.type))


def _cast(steps: Steps, x: Value, result: Type, from_unsigned: bool, to_unsigned: bool) -> Value:
    """Only a float has to know that its result is unsigned, since it saturates where an integer wraps."""
    if from_unsigned:
        return cast_unsigned(steps, x, result)
    if not (to_unsigned and isinstance(x.type.element, FloatType)):
        return cast(steps, x, result)
    assert isinstance(result, IntegerType)
    steps.require(result.bits <= 32)
    x, size = cast(steps, x, F32 if F32 in types_holding(x.type.element) else x.type.element), 1 << result.bits
    x = steps(tosa.minimum, steps(tosa.maximum, x, 0), size)
    lowered = steps(tosa.minimum, steps(tosa.sub, x, size), -1)  # exact wherever it is chosen
    return cast(steps, steps(tosa.select, steps(tosa.greater_equal, x, size // 2 - 0.5), lowered, x), result)
