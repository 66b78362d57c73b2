"""Sums of products, as fast as BLAS yet independent of the order in which it adds, and the matmuls built on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from tosa_fold.kernels import block_scaling
from tosa_fold.kernels.families import BLOCK_SCALED, MX_ELEMENTS, NUMBERS
from tosa_fold.kernels.integers import checked_sum, fits, is_sum, magnitude, widen, zero_point
from tosa_fold.kernels.kernel import Attributes, Call, Kernel, Shape, on_integers, require
from tosa_fold.numerics.arrays import Array, blocks, decode, encode, values_dtype, wrap
from tosa_fold.numerics.formats import FloatFormat, Format

PANEL = 1 << 20  # elements that BLAS gets of each operand at a time
_PANEL_ROWS = 1024


def centred(values: Array, zero: Array, format: Format) -> Array:
    """The values less their zero point."""
    offset = zero_point(zero, format)
    return np.subtract(values, offset, dtype=np.int16) if offset else values


def require_one_kind(call: Call, *operands: Array) -> None:
    is_float = isinstance(call.result.format, FloatFormat)
    require(all(array.dtype.kind in ("f" if is_float else "iu") for array in operands), "it mixes integers and floats")


def ordered_sum(terms: Array, axis: int) -> Array:
    """Adds floats from first to last, as the specification does, so that neither layout nor zero terms matter."""
    if not terms.shape[axis]:
        return np.asarray(terms.sum(axis, np.float64))
    return np.asarray(terms.cumsum(axis, np.float64).take(-1, axis) + 0.0)


def add_bias(sums: Array, bias: Array, call: Call) -> Array:
    if sums.dtype.kind == "f":
        return np.add(sums, bias)
    require(fits(bias, call.integer), f"the bias overflows {call.integer}")
    sums, bias = sums.astype(values_dtype(call.integer), copy=False), bias.astype(values_dtype(call.integer))
    total: Array = sums + bias
    call.expect(is_sum(total, sums, bias) and fits(total, call.integer), f"the sum overflows {call.integer}")
    return total


def dot(a: Array, b: Array, call: Call, bias: Array | None = None) -> Array:
    """[..., M, K] and [..., N, K] give [..., M, N], plus a bias [N] or [1], as values of the result's format."""
    bias = np.zeros(1, a.dtype) if bias is None else bias
    require_one_kind(call, a, b, bias)
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    (m, k), n = a.shape[-2:], b.shape[-2]
    a, b, bias = np.broadcast_to(a, (*batch, m, k)), np.broadcast_to(b, (*batch, n, k)), np.broadcast_to(bias, n)
    panel = _float_panel if a.dtype.kind == "f" else _integer_panel
    sums = np.empty((*batch, m, n), values_dtype(call.result.format))
    for some in blocks(batch, (m + n) * k + m * n, PANEL):
        for (columns,) in blocks([n], max(k, _PANEL_ROWS), PANEL):
            right = b[(*some, columns)].astype(np.float64) if panel is _float_panel else b[(*some, columns)]
            for (rows,) in blocks([m], max(k, _PANEL_ROWS), PANEL):
                sums[(*some, rows, columns)] = panel(a[(*some, rows)], right, bias[columns], call)
    return sums


def _float_panel(a: Array, b: Array, bias: Array, call: Call) -> Array:
    """The f64 sum of products in one fixed order, rounded.

    BLAS's order varies with the processor and the threads, but its sum is within a known distance of that one. Where
    both ends of that interval round alike, which is nearly everywhere, it gives the answer.
    """
    format = call.result.format
    a = a.astype(np.float64)
    sums = a @ b.mT
    slack = (a.shape[-1] + 2) * 2.0**-52
    lengths = [np.sqrt(np.vecdot(rows, rows)) for rows in (a, b)]

    def estimate(error: Array) -> tuple[Array, Array]:
        low, high = encode(sums - error + bias, format), encode(sums + error + bias, format)
        return low, (low != high) | ~np.isfinite(error)

    bits, unsure = estimate(slack * lengths[0][..., :, None] * lengths[1][..., None, :])
    if np.count_nonzero(unsure) > unsure.size // 32:  # sparse or badly scaled data: a closer bound pays
        bits, unsure = estimate(slack * (np.abs(a) @ np.abs(b).mT))
    if np.count_nonzero(unsure) > max(unsure.size // 6, _PANEL_ROWS):  # sums that cancel: cheaper to redo them all
        return decode(encode(_ordered_product(a, b) + bias, format), format)
    for where, left, right in _pairs(a, b, unsure):
        bits[where] = encode(ordered_sum(left * right, -1) + bias[where[-1]], format)
    return decode(bits, format)


def _ordered_product(a: Array, b: Array) -> Array:
    """`a @ b.mT`, with each sum in the order of `ordered_sum`."""
    sums, columns = np.zeros((*a.shape[:-1], b.shape[-2])), np.ascontiguousarray(b.mT)
    for (rows,) in blocks([a.shape[-2]], sums[..., 0, :].size):
        part = sums[..., rows, :]
        for term in range(a.shape[-1]):
            part += a[..., rows, term, None] * columns[..., term, None, :]
    return sums


def _integer_panel(a: Array, b: Array, bias: Array, call: Call) -> Array:
    """f64 holds every partial sum exactly, in any order, unless they come near to overflowing."""
    format = call.integer
    left, right = a.astype(np.float64), b.astype(np.float64)
    sums = (left @ right.mT).astype(np.int64)
    safe = min(format.highest, 2**52) if format.signed else -1
    if magnitude(a) * magnitude(b) * a.shape[-1] > safe:
        risky = np.abs(left) @ np.abs(right).mT > safe
        for where, row, column in _pairs(a, b, risky):
            sums[where] = checked_sum(wrap(widen(row) * widen(column), format), format, call)
    return add_bias(sums, bias, call)


def _pairs(a: Array, b: Array, chosen: Array) -> Iterator[tuple[tuple[Array, ...], Array, Array]]:
    """Some of the chosen positions at a time, with the rows of `a` and `b` that meet there."""
    positions = np.flatnonzero(chosen)
    for (part,) in blocks(positions.shape, a.shape[-1]):
        *batch, row, column = where = np.unravel_index(positions[part], chosen.shape)
        yield where, a[(*batch, row)], b[(*batch, column)]


def _inner_size(shapes: Sequence[Shape], attributes: Attributes) -> int:
    return shapes[0][-1]


@Kernel("tosa.matmul_t", "general", NUMBERS + BLOCK_SCALED, slice(2), on_integers, _inner_size)
def matmul_t(a: Array, b: Array, *zero_points: Array, call: Call) -> Array:
    a, b = map(centred, (a, b), zero_points, call.formats)
    return dot(a, b, call)


@Kernel("tosa.matmul", "general", NUMBERS + BLOCK_SCALED, slice(2), on_integers, _inner_size)
def matmul(a: Array, b: Array, *zero_points: Array, call: Call) -> Array:
    return matmul_t(a, b.mT, *zero_points, call=call)


@Kernel("tosa.matmul_t_block_scaled", "general", MX_ELEMENTS, terms=_inner_size)
def matmul_t_block_scaled(a: Array, a_scales: Array, b: Array, b_scales: Array, *, call: Call) -> Array:
    return dot(block_scaling.apply(a, a_scales), block_scaling.apply(b, b_scales), call)
