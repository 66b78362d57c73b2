"""Reductions along one axis."""

from __future__ import annotations

import numpy as np

from tosa_fold.kernels.families import BOOLS, NUMBERS
from tosa_fold.kernels.integers import checked_sum
from tosa_fold.kernels.kernel import Call, Kernel, on_integers, require
from tosa_fold.numerics.arrays import Array, blocks


@Kernel("tosa.reduce_all", "reduces", BOOLS)
def reduce_all(values: Array, *, axis: int) -> Array:
    return np.asarray(values.all(axis, keepdims=True))


@Kernel("tosa.reduce_any", "reduces", BOOLS)
def reduce_any(values: Array, *, axis: int) -> Array:
    return np.asarray(values.any(axis, keepdims=True))


@Kernel("tosa.reduce_sum", "reduces", NUMBERS, may_decline=on_integers)
def reduce_sum(values: Array, *, axis: int, call: Call) -> Array:
    rows = np.moveaxis(values, axis, -1)
    if values.dtype.kind != "f":
        return np.expand_dims(checked_sum(rows, call.integer, call), axis)
    sums = np.empty(rows.shape[:-1])
    for block in blocks(sums.shape, rows.shape[-1]):  # as whole rows, since the layout decides NumPy's order of adding
        sums[block] = rows[block].astype(np.float64, order="C").sum(-1, initial=0.0)
    return np.expand_dims(sums, axis)


@Kernel("tosa.reduce_product", "reduces", BOOLS + NUMBERS)
def reduce_product(values: Array, *, axis: int) -> Array:
    """Integers wrap, as in a mul."""
    return np.asarray(values.prod(axis, np.float64 if values.dtype.kind == "f" else values.dtype, keepdims=True))


def extreme(pick: np.ufunc, values: Array, axis: int, nan_mode: str) -> Array:
    """Reduces with np.maximum, under which the first of equal values wins, or np.minimum, under which the last does."""
    require(values.shape[axis], "the axis is empty")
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


@Kernel("tosa.reduce_max", "reduces", NUMBERS)
def reduce_max(values: Array, *, axis: int, nan_mode: str) -> Array:
    return extreme(np.maximum, values, axis, nan_mode)


@Kernel("tosa.reduce_min", "reduces", NUMBERS)
def reduce_min(values: Array, *, axis: int, nan_mode: str) -> Array:
    return extreme(np.minimum, values, axis, nan_mode)


def _position(pick: np.ufunc, values: Array, axis: int, nan_mode: str, call: Call) -> Array:
    """The index of the first extreme value. A NaN is the most extreme unless it is ignored; NaNs alone give 0."""
    require(values.shape[axis], "the axis is empty")
    if nan_mode == "IGNORE" and values.dtype.kind == "f":
        positions = (values == extreme(pick, values, axis, nan_mode)).argmax(axis)
    else:
        positions = values.argmax(axis) if pick is np.maximum else values.argmin(axis)
    require(positions <= call.integer.highest, f"the position overflows {call.integer}")
    return np.asarray(positions)


@Kernel("tosa.argmax", "reduces", NUMBERS)
def argmax(values: Array, *, axis: int, nan_mode: str, call: Call) -> Array:
    return _position(np.maximum, values, axis, nan_mode, call)


@Kernel("tosa.argmin", "reduces", NUMBERS)
def argmin(values: Array, *, axis: int, nan_mode: str, call: Call) -> Array:
    return _position(np.minimum, values, axis, nan_mode, call)
