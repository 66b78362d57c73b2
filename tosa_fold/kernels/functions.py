"""Transcendental functions, computed in f64 so that the result is rounded once."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from tosa_fold.kernels.kernel import ELEMENTWISE, FLOATS, Call, Kernel, always
from tosa_fold.numerics.arrays import Array

_ERF_STEPS = 256  # nodes of the table in each unit
_ERF_END = 6  # from here on, erf rounds to 1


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
    Kernel(f"tosa.{name}", ELEMENTWISE, FLOATS)(lambda values: function(values.astype(np.float64, copy=False)))


_in_f64("cos", np.cos)
_in_f64("erf", erf)
_in_f64("exp", np.exp)
_in_f64("log", np.log)
_in_f64("rsqrt", lambda values: 1 / np.sqrt(values))
_in_f64("sigmoid", lambda values: 1 / (1 + np.exp(-values)))
_in_f64("sin", np.sin)
_in_f64("tanh", np.tanh)


@Kernel("tosa.pow", ELEMENTWISE, FLOATS, may_decline=always)
def power(base: Array, exponent: Array, *, call: Call) -> Array:
    call.expect(np.isfinite(base).all() and np.isfinite(exponent).all(), "a base or an exponent is not finite")
    call.expect(base >= 0, "a base is negative")
    call.expect(base.all() or (base > 0) | (exponent > 0), "zero is raised to a power that is not positive")
    return np.power(base, exponent, dtype=np.float64)
