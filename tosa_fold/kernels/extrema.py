"""Maxima and minima as the specification has them. NumPy's leave the sign of a zero to the processor."""

from __future__ import annotations

import numpy as np

from tosa_fold.numerics.arrays import Array


def larger(a: Array, b: Array, nan_mode: str) -> Array:
    return _settle(np.maximum(a, b), a, b, nan_mode)


def smaller(a: Array, b: Array, nan_mode: str) -> Array:
    return _settle(np.minimum(a, b), b, a, nan_mode)


def _settle(result: Array, on_tie: Array, other: Array, nan_mode: str) -> Array:
    if result.dtype.kind == "f":
        np.copyto(result, on_tie, where=on_tie == other)
        if nan_mode == "IGNORE":
            np.copyto(result, on_tie, where=np.isnan(other))
            np.copyto(result, other, where=np.isnan(on_tie))
    return result


def extreme(pick: np.ufunc, values: Array, axis: int, nan_mode: str) -> Array:
    """Reduces with np.maximum, under which the first of equal values wins, or np.minimum, under which the last does."""
    result: Array = pick.reduce(values, axis, keepdims=True)
    if values.dtype.kind != "f":
        return result
    if nan_mode == "IGNORE" and np.isnan(result).any():
        nans = np.isnan(values)
        result = pick.reduce(np.where(nans, -np.inf if pick is np.maximum else np.inf, values), axis, keepdims=True)
        result[nans.all(axis, keepdims=True)] = np.nan
    if not result.all():
        ordered = values if pick is np.maximum else np.flip(values, axis)
        first_zero = np.take_along_axis(ordered, (ordered == 0).argmax(axis, keepdims=True), axis)
        np.copyto(result, first_zero, where=result == 0)
    return result
