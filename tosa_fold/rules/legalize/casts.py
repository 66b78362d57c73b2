"""Casts that a target lacks, by steps that give the same value for every input."""

from __future__ import annotations

from tosa_fold.analysis.ranges import nearby_range
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import F32, F64, I1, I32, I64, FloatType, IntegerType, Type
from tosa_fold.ops import arith, tosa
from tosa_fold.rules.legalize.steps import CARRIERS, Lacking, Steps, legalization, types_holding


@legalization(tosa.cast)
def cast_by_steps(op: Op, steps: Steps) -> Value:
    """A cast that the target lacks is a row of ops that it has."""
    steps.require(op.input.type.element is not op.type.element)
    return (cast_unsigned if op.input_unsigned else cast)(steps, op.input, op.type.element)


@legalization(tosa.cast)
def cast_by_arith(op: Op, steps: Steps) -> Value:
    """For IREE, a cast between f32 and the f64 of another dialect is an `arith.extf` or an `arith.truncf`."""
    x, result = op.input, op.type.element
    steps.require(steps.target and not steps.target.is_tosa_spec)
    steps.require({x.type.element, result} == {F32, F64} and x.type.shape == op.type.shape)
    return steps.build(arith.extf if result is F64 else arith.truncf, x, type=op.type)


def cast(steps: Steps, x: Value, result: Type) -> Value:
    if x.type.element is result:
        return x
    if steps.has(tosa.cast, x.type, result):
        return steps(tosa.cast, x, element=result)
    ways = (_from_boolean, _through_other_types, _to_boolean, _through_i32, _i64_to_float, _float_to_i64)
    return steps.first(ways, lambda way: way(steps, x, result))


def _through_other_types(steps: Steps, x: Value, result: Type) -> Value:
    """Each type on the way holds every value, or every bit that the result keeps."""
    source = x.type.element
    middles = types_holding(source)[1:]
    wraps = isinstance(source, IntegerType) and isinstance(result, IntegerType) and result not in (I1, *middles)
    if wraps:  # a cast from a float would saturate
        middles = [type for type in CARRIERS if isinstance(type, IntegerType) and type.bits > result.bits]
    routes = [[middle] for middle in middles] + [[one, two] for one in middles for two in middles if one is not two]
    for route in routes:
        if all(steps.has(tosa.cast, *ends) for ends in zip([source, *route], [*route, result])):
            for element in (*route, result):
                x = steps(tosa.cast, x, element=element)
            return x
    raise Lacking


def _through_i32(steps: Steps, x: Value, result: Type) -> Value:
    """To or from an i64 that is known to fit."""
    steps.require(I64 in (x.type.element, result) and I32 not in (x.type.element, result))
    steps.require(nearby_range(x).fits(I32.format))
    return cast(steps, cast(steps, x, I32), result)


def _from_boolean(steps: Steps, x: Value, result: Type) -> Value:
    steps.require(x.type.element is I1)
    return steps.first([result, F32], lambda type: cast(steps, steps(tosa.select, x, 1, 0, element=type), result))


def _to_boolean(steps: Steps, x: Value, result: Type) -> Value:
    """Whatever is not zero is true, 0.25 and NaN too. No integer but zero rounds to zero."""
    steps.require(result is I1)
    types = types_holding(x.type.element) + [F32] * isinstance(x.type.element, IntegerType)
    return steps.first(types, lambda type: steps(tosa.logical_not, steps(tosa.equal, cast(steps, x, type), 0)))


def _i64_to_float(steps: Steps, x: Value, result: Type) -> Value:
    """The 31 highest bits that count, with the last set if any lower one is, round as the whole number does."""
    steps.require(x.type.element is I64 and isinstance(result, FloatType))
    magnitude = steps(tosa.bitwise_xor, x, steps(tosa.arithmetic_right_shift, x, 63, round=False))
    shift = steps(tosa.maximum, steps(tosa.sub, 33, steps(tosa.clz, magnitude)), 0)
    high = steps(tosa.arithmetic_right_shift, x, shift, round=False)
    is_whole = steps(tosa.equal, steps(tosa.logical_left_shift, high, shift), x)
    sticky = steps(tosa.select, is_whole, high, steps(tosa.bitwise_or, high, 1))
    value = steps(tosa.cast, steps(tosa.cast, sticky, element=I32), element=result)
    half = steps(tosa.logical_right_shift, shift, 1)
    for part in half, steps(tosa.sub, shift, half):  # 2 ** 32 is no i32
        power = steps(tosa.cast, steps(tosa.logical_left_shift, 1, part), element=I32)
        value = steps(tosa.mul, value, steps(tosa.cast, power, element=result))
    return value


def _float_to_i64(steps: Steps, x: Value, result: Type) -> Value:
    """Three parts that each fit in i32. Only the last has a fraction to round."""
    steps.require(result is I64 and isinstance(x.type.element, FloatType) and F32 in types_holding(x.type.element))
    x = cast(steps, x, F32)
    rest, total = steps(tosa.minimum, steps(tosa.maximum, x, -(2.0**63)), 2.0**63 - 2.0**39), None
    for shift in 32, 8:
        part = steps(tosa.cast, steps(tosa.mul, rest, 2.0**-shift), element=I32)
        rest = steps(tosa.sub, rest, steps(tosa.mul, steps(tosa.cast, part, element=F32), 2.0**shift))
        wide = steps(tosa.mul, steps(tosa.cast, part, element=I64), 1 << shift)
        total = wide if total is None else steps(tosa.add, total, wide)
    assert total is not None
    total = steps(tosa.add, total, cast(steps, steps(tosa.cast, rest, element=I32), I64))
    return steps(tosa.select, steps(tosa.greater_equal, x, 2.0**63), 2**63 - 1, total)


def cast_unsigned(steps: Steps, x: Value, result: Type) -> Value:
    """A cast that reads the bits of a signless integer as a number with no sign."""
    source = x.type.element
    assert isinstance(source, IntegerType)
    if source is I1 or (isinstance(result, IntegerType) and result.bits <= source.bits):
        return cast(steps, x, result)

    def by_mask(wide: Type) -> Value:
        steps.require(isinstance(wide, IntegerType) and wide.bits > source.bits)
        return cast(steps, steps(tosa.bitwise_and, cast(steps, x, wide), (1 << source.bits) - 1), result)

    def by_offset(_: Type) -> Value:
        steps.require(source.bits <= 16 and isinstance(result, FloatType))
        signed = cast(steps, x, F32)
        raised = steps(tosa.add, signed, 1 << source.bits)
        return cast(steps, steps(tosa.select, steps(tosa.greater, 0, signed), raised, signed), result)

    def by_halves(_: Type) -> Value:
        steps.require(source is I32 and result is F32)
        high, low = steps(tosa.logical_right_shift, x, 16), steps(tosa.bitwise_and, x, 0xFFFF)
        return steps(tosa.add, steps(tosa.mul, cast(steps, high, F32), 65536), cast(steps, low, F32))

    ways = [(by_mask, result), (by_mask, I32), (by_offset, F32), (by_halves, F32), (by_mask, I64)]
    return steps.first(ways, lambda way: way[0](way[1]))
