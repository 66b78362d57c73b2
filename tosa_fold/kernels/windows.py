"""The input under each position of a sliding kernel.

Padding is never materialised. Output positions are grouped by which taps of the kernel fall on the input, and each
group sees only those. So nothing is multiplied by padding or averaged with it, and padding costs no work.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from tosa_fold.kernels.kernel import WRONG_SHAPE, Call, require
from tosa_fold.numerics.arrays import BLOCK_ELEMENTS, Array, blocks

Sizes = Sequence[int]
_MOST_POSITIONS = 1 << 25  # of a tap under an output, along one axis


class Group(NamedTuple):
    """Outputs along one axis that use the same taps of the kernel. `inputs[output, tap]` is where each reads."""

    outputs: Array
    taps: slice
    inputs: Array


def _groups(inputs: Array, present: Array, step: int = 1) -> list[Group]:
    """Groups the outputs by their taps.

    `present[output, tap]` says whether a tap falls on the input. Those of one output are `step` apart.
    """
    firsts, counts = present.argmax(axis=1), present.sum(axis=1)
    keys = counts * present.shape[1] + firsts
    order = keys.argsort(kind="stable")
    groups = []
    for outputs in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if order.size else []:
        first = firsts[outputs[0]]
        taps = slice(first, first + counts[outputs[0]] * step, step)
        groups.append(Group(outputs, taps, inputs[outputs, taps]))
    return groups


def _positions(outputs: int, taps: int) -> tuple[Array, Array]:
    """The outputs as a column and the taps as a row."""
    require(outputs * taps <= _MOST_POSITIONS, "the kernel is too large")
    return np.arange(outputs)[:, None], np.arange(taps)


def sliding(sizes: Sizes, kernel: Sizes, pad: Sizes, stride: Sizes, dilation: Sizes, call: Call) -> list[list[Group]]:
    """The groups of each spatial axis of a convolution or a pool."""
    least_step = min(*kernel, *stride, *dilation)
    require(min(pad) >= 0 and least_step >= 1, "a padding, kernel, stride or dilation is too small")
    axes = []
    for axis, (size, taps, outputs) in enumerate(zip(sizes, kernel, call.result.shape[1:])):
        travel = size - 1 + pad[2 * axis] + pad[2 * axis + 1] - (taps - 1) * dilation[axis]
        require(travel == (outputs - 1) * stride[axis], WRONG_SHAPE)
        output, tap = _positions(outputs, taps)
        inputs = output * stride[axis] + (tap * dilation[axis] - pad[2 * axis])
        axes.append(_groups(inputs, (inputs >= 0) & (inputs < size)))
    return axes


def spreading(sizes: Sizes, kernel: Sizes, pad: Sizes, stride: Sizes, call: Call) -> list[list[Group]]:
    """The groups of each spatial axis of a transposed convolution."""
    axes = []
    for axis, (size, taps, outputs) in enumerate(zip(sizes, kernel, call.result.shape[1:])):
        before, after = pad[2 * axis : 2 * axis + 2]
        require(min(before, after) > -taps and min(taps, stride[axis]) >= 1, "a padding, kernel or stride is too small")
        expected = (size - 1) * stride[axis] + before + after + taps
        require(outputs == expected, WRONG_SHAPE)
        output, tap = _positions(outputs, taps)
        inputs, between = np.divmod(output - before - tap, stride[axis])
        axes.append(_groups(inputs, (inputs >= 0) & (inputs < size) & (between == 0), stride[axis]))
    return axes


def windows(
    images: Array, axes: Sequence[Sequence[Group]], limit: int = 4 * BLOCK_ELEMENTS
) -> Iterator[tuple[tuple[Array, ...], tuple[slice, ...], Array]]:
    """Yields an index of some outputs, one of the taps that they use, and their input: [outputs, taps, channels]."""
    pixels = np.ascontiguousarray(images).reshape(prod(images.shape[:-1]), images.shape[-1])
    for groups in product(*axes):
        taps = prod(group.inputs.shape[1] for group in groups)
        shape = (len(images), *[len(group.outputs) for group in groups])
        for batch, *parts in blocks(shape, taps * images.shape[-1], limit):
            members = np.arange(batch.start, batch.stop)
            pixel = members[:, None]
            for group, part, size in zip(groups, parts, images.shape[1:]):
                pixel = pixel[:, None, :, None] * size + group.inputs[part, None]
                pixel = pixel.reshape(prod(pixel.shape[:2]), prod(pixel.shape[2:]))
            grid = np.ix_(members, *[group.outputs[part] for group, part in zip(groups, parts)])
            where = tuple(index.ravel() for index in np.broadcast_arrays(*grid))
            yield where, tuple(group.taps for group in groups), pixels.take(pixel, axis=0)
