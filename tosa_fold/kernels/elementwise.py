"""Arithmetic, transcendental, bitwise and logical ops, comparisons and select.

Narrow floats arrive as f32, which has over twice their digits: rounding its sum, product or quotient again is correct.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from tosa_fold.kernels.families import BOOLS, FLOATS, INTEGERS, MX_ELEMENTS, NUMBERS
from tosa_fold.kernels.integers import I32, as_unsigned, bit_length, fits, is_sum, within, zero_point
from tosa_fold.kernels.kernel import Call, Kernel, always, on_integers, require
from tosa_fold.numerics.arrays import Array, values_dtype
from tosa_fold.numerics.formats import Number

_SERIES = 8  # steps of arithmetic that one value of a transcendental function is worth
_ERF_STEPS = 256  # nodes of the table in each unit
_ERF_END = 6  # from here on, erf rounds to 1


def _plain(name: str, function: np.ufunc, types: tuple[str, ...]) -> None:
    """Registers an op that is one of NumPy's own functions."""
    register = Kernel(f"tosa.{name}", "elementwise", types)
    register((lambda values: function(values)) if function.nin == 1 else (lambda a, b: function(*_alike(a, b))))


def _alike(a: Array, b: Array) -> tuple[Array, Array]:
    require(a.dtype == b.dtype, "its operands differ in type")
    return a, b


_plain("bitwise_and", np.bitwise_and, BOOLS + INTEGERS)
_plain("bitwise_not", np.invert, BOOLS + INTEGERS)
_plain("bitwise_or", np.bitwise_or, BOOLS + INTEGERS)
_plain("bitwise_xor", np.bitwise_xor, BOOLS + INTEGERS)
_plain("logical_and", np.logical_and, BOOLS)
_plain("logical_not", np.logical_not, BOOLS)
_plain("logical_or", np.logical_or, BOOLS)
_plain("logical_xor", np.logical_xor, BOOLS)
_plain("equal", np.equal, BOOLS + NUMBERS)
_plain("greater", np.greater, NUMBERS)
_plain("greater_equal", np.greater_equal, NUMBERS)
_plain("ceil", np.ceil, FLOATS)
_plain("floor", np.floor, FLOATS)
_plain("reciprocal", np.reciprocal, FLOATS)


@Kernel("tosa.add", "elementwise", NUMBERS, may_decline=on_integers)
def add(a: Array, b: Array, *, call: Call) -> Array:
    total: Array = np.add(*_alike(a, b))
    if a.dtype.kind != "f":
        call.expect(is_sum(total, a, b) and fits(total, call.integer), f"the sum overflows {call.integer}")
    return total


@Kernel("tosa.sub", "elementwise", NUMBERS, may_decline=on_integers)
def sub(a: Array, b: Array, *, call: Call) -> Array:
    rest: Array = np.subtract(*_alike(a, b))
    if a.dtype.kind != "f":
        call.expect(is_sum(a, rest, b) and fits(rest, call.integer), f"the difference overflows {call.integer}")
    return rest


@Kernel("tosa.mul", "elementwise", BOOLS + NUMBERS, slice(2), lambda operands, results: operands[0] is I32)
def mul(a: Array, b: Array, shifts: Array, *, call: Call) -> Array:
    _alike(a, b)
    shift = shifts.item()
    if shift == 0:  # integers are widened first, and then wrap
        dtype = a.dtype if a.dtype.kind == "f" else values_dtype(call.integer)
        return np.multiply(a, b, dtype=dtype, casting="unsafe")
    require(call.formats[0] is I32, "only a product of i32 can be shifted")
    require(0 < shift <= 63, "the shift is not between 0 and 63")
    product: Array = np.multiply(a, b, dtype=np.int64)
    product >>= shift - 1  # in two steps, since adding the half first could overflow
    product += 1
    product >>= 1
    call.expect(fits(product, I32), "the product overflows i32")
    return product


@Kernel("tosa.intdiv", "elementwise", INTEGERS, may_decline=always)
def intdiv(a: Array, b: Array, *, call: Call) -> Array:
    _alike(a, b)
    call.expect(b != 0, "division by zero")
    if call.integer.signed:
        call.expect((a != call.integer.lowest) | (b != -1), f"the quotient overflows {call.integer}")
    b = b + (b == 0)  # a lenient call gives the same at every width
    if a.itemsize <= 4:  # f64 tells any such quotient from the next integer, and divides faster
        return np.asarray(np.divide(a, b, dtype=np.float64), np.int64)
    return np.asarray((a - np.fmod(a, b)) // b)  # TOSA truncates, and // floors


@Kernel("tosa.abs", "elementwise", NUMBERS, may_decline=on_integers)
def absolute(values: Array, *, call: Call) -> Array:
    if values.dtype.kind == "i":
        call.expect(values != call.integer.lowest, f"the absolute value overflows {call.integer}")
    return np.abs(values)


@Kernel("tosa.negate", "elementwise", NUMBERS, slice(1), on_integers)
def negate(values: Array, input_zp: Array, output_zp: Array, *, call: Call) -> Array:
    offset = zero_point(input_zp, call.formats[0]) + zero_point(output_zp, call.result.format)
    if values.dtype.kind == "f":
        return -values
    format = call.integer
    if format.bits < 32:  # these are negated as i32, and saturate
        return np.subtract(offset, values, dtype=np.int32).clip(np.int32(format.lowest), np.int32(format.highest))
    call.expect(values != format.lowest if format.signed else values == 0, f"the negation overflows {format}")
    return -values


@Kernel("tosa.maximum", "elementwise", NUMBERS)
def maximum(a: Array, b: Array, *, nan_mode: str) -> Array:
    return _settle(np.maximum(*_alike(a, b)), a, b, nan_mode)


@Kernel("tosa.minimum", "elementwise", NUMBERS)
def minimum(a: Array, b: Array, *, nan_mode: str) -> Array:
    return _settle(np.minimum(*_alike(a, b)), b, a, nan_mode)


def _settle(result: Array, on_tie: Array, other: Array, nan_mode: str) -> Array:
    """Chooses between two zeros, which NumPy leaves to the processor, and passes over NaN if asked to."""
    if result.dtype.kind == "f":
        np.copyto(result, on_tie, where=on_tie == other)
        if nan_mode == "IGNORE":
            np.copyto(result, on_tie, where=np.isnan(other))
            np.copyto(result, other, where=np.isnan(on_tie))
    return result


@Kernel("tosa.clamp", "elementwise", NUMBERS)
def clamp(values: Array, *, min_val: Number, max_val: Number, nan_mode: str, call: Call) -> Array:
    bounds = [min_val, max_val]
    if values.dtype.kind != "f":  # a signless attribute may stand for an unsigned bound
        bounds = [call.integer.convert(bound) for bound in bounds]
    require(bounds[0] <= bounds[1], "the bounds are NaN or out of order")
    low, high = np.array(bounds, values.dtype)
    clamped = values.clip(low, high)
    if values.dtype.kind != "f":
        return clamped
    if nan_mode == "IGNORE":
        np.copyto(clamped, low, where=np.isnan(values))
    if low == 0:  # which of two zeros wins is not left to the processor
        np.copyto(clamped, values, where=values == 0)
    if high == 0:
        np.copyto(clamped, high, where=clamped == 0)
    return clamped


@Kernel("tosa.select", "elementwise", BOOLS + INTEGERS + MX_ELEMENTS, copies=lambda attributes: True)
def select(condition: Array, on_true: Array, on_false: Array) -> Array:
    return np.where((condition & 1).view(bool), on_true, on_false)


@Kernel("tosa.clz", "elementwise", INTEGERS)
def clz(values: Array, *, call: Call) -> Array:
    return call.formats[0].bits - bit_length(as_unsigned(values, call.formats[0]))


def _distance(values: Array, amount: Array, call: Call) -> Array:
    _alike(values, amount)
    call.expect(within(amount, 0, call.integer.bits - 1), f"a shift is not between 0 and {call.integer.bits - 1}")
    return amount


@Kernel("tosa.logical_left_shift", "elementwise", INTEGERS, may_decline=always)
def logical_left_shift(values: Array, amount: Array, *, call: Call) -> Array:
    return values << _distance(values, amount, call)


@Kernel("tosa.logical_right_shift", "elementwise", INTEGERS, may_decline=always)
def logical_right_shift(values: Array, amount: Array, *, call: Call) -> Array:
    return as_unsigned(values, call.integer) >> as_unsigned(_distance(values, amount, call), call.integer)


@Kernel("tosa.arithmetic_right_shift", "elementwise", INTEGERS, may_decline=always)
def arithmetic_right_shift(values: Array, amount: Array, *, round: bool, call: Call) -> Array:
    shifted: Array = values >> _distance(values, amount, call)
    if round:
        shifted += (values >> amount - 1) & (amount > 0)
    return shifted


@cache
def _erf_series() -> Array:
    """The first six Taylor coefficients at each node, highest first. Derivatives of erf are Hermite functions."""
    nodes = np.arange(_ERF_END * _ERF_STEPS + 1) / _ERF_STEPS
    previous, derivative = 0 * nodes, np.exp(-nodes * nodes) * (2 / math.sqrt(math.pi))
    rows = [np.array([math.erf(node) for node in nodes.tolist()])]
    for order in range(1, 6):
        rows.append(derivative / math.factorial(order))
        previous, derivative = derivative, -2 * (nodes * derivative + (order - 1) * previous)
    return np.array(rows[::-1])


def erf(values: Array) -> Array:
    distance = np.minimum(np.abs(values), _ERF_END)
    steps = np.rint(distance * _ERF_STEPS)
    distance -= steps / _ERF_STEPS
    node = steps.astype(np.intp)  # any node will do for a NaN
    highest, *others = _erf_series()
    total: Array = highest.take(node, mode="clip")
    for coefficients in others:
        total *= distance
        total += coefficients.take(node, mode="clip")
    return np.copysign(total, values, out=total)


def _in_f64(name: str, function: Callable[[Array], Array]) -> None:
    """Registers a transcendental function. It is computed in f64, so that the result is rounded once."""
    register = Kernel(f"tosa.{name}", "elementwise", FLOATS, terms=lambda *_: _SERIES)
    register(lambda values: function(values.astype(np.float64, copy=False)))


_in_f64("cos", np.cos)
_in_f64("erf", erf)
_in_f64("exp", np.exp)
_in_f64("log", np.log)
_in_f64("rsqrt", lambda values: 1 / np.sqrt(values))
_in_f64("sigmoid", lambda values: 1 / (1 + np.exp(-values)))
_in_f64("sin", np.sin)
_in_f64("tanh", np.tanh)


@Kernel("tosa.pow", "elementwise", FLOATS, may_decline=always, terms=lambda *_: _SERIES)
def power(base: Array, exponent: Array, *, call: Call) -> Array:
    call.expect(np.isfinite(base).all() and np.isfinite(exponent).all(), "a base or an exponent is not finite")
    call.expect(base >= 0, "a base is negative")
    call.expect(base.all() or (base > 0) | (exponent > 0), "zero is raised to a power that is not positive")
    return np.power(base, exponent, dtype=np.float64)
