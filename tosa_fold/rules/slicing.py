"""Slices, concats, pads and gathers that take apart what another put together."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type, is_tied_to_axes
from tosa_fold.ops import tosa
from tosa_fold.ops.dims import total
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.layout.axes import dims_of, only_rearranges, sizes_of, with_unreshaped
from tosa_fold.rules.layout.npu import batch_of
from tosa_fold.rules.matching import only_from
from tosa_fold.target.environment import declared_level
from tosa_fold.target.levels import LEVEL_8K, LEVEL_NONE

TO_THE_END = -1  # as the size of a slice
_MAX_TRACE = 128  # slices and concats that one slice is followed through
_MAX_INDICES = 4096  # that are read to see whether they count up


class _Window(NamedTuple):
    """The part of `source` that a slice reads."""

    source: Value
    start: tuple[int, ...]
    size: tuple[int, ...]

    def sliced(self, build: Builder, type: Type | None = None) -> Value:
        return build(tosa.slice, self.source, build.shape(self.start), build.shape(self.size), type=type)


@rule(tosa.concat)
def drop_lone_concat(op: Op, build: Builder) -> Value | None:
    """A concat of one tensor is that tensor."""
    return op.operands[0] if len(op.operands) == 1 else None


@rule(tosa.concat)
def merge_concats(op: Op, build: Builder) -> Value | None:
    """A concat takes in the inputs of concats along the same axis, within the list size of the model's level."""
    if len(op.operands) > LEVEL_NONE.max_tensor_list_size:
        return None
    makers = [(value, value.made_by(tosa.concat)) for value in op.operands]
    inner = {value: maker.operands for value, maker in makers if maker is not None and maker.axis == op.axis}
    if not inner:
        return None
    parts = [inner.get(value, [value]) for value in op.operands]
    is_beyond_8k = max(map(len, [op.operands, *parts])) > LEVEL_8K.max_tensor_list_size
    if sum(map(len, parts)) > (LEVEL_NONE if is_beyond_8k else declared_level(op)).max_tensor_list_size:
        return None
    return build.like(op, *[value for part in parts for value in part])


@rule(tosa.reshape)
def concat_without_reshapes(op: Op, build: Builder) -> Value | None:
    """A reshape of a concat, as of a stack, is one concat if the inputs or their own inputs have the shapes for it."""
    concat = only_from(op.input1, tosa.concat)
    if concat is None or not only_rearranges(op) or batch_of(op.type) > batch_of(concat.type):
        return None
    shapes = sizes_of([concat.type.shape or (), op.type.shape or ()])
    lengths = [part.type.shape[concat.axis] for part in concat.operands if part.type.shape]
    if shapes is None or len(lengths) < len(concat.operands) or total(lengths) != shapes[0][concat.axis]:
        return None
    stacked, merged = shapes
    for axis in [at for at in range(len(merged)) if math.prod(merged[:at]) == math.prod(stacked[: concat.axis])]:
        parts = []
        for part, length in zip(concat.operands, filter(None, lengths)):
            size, rest = divmod(length * merged[axis], stacked[concat.axis])
            type = None if rest else op.type.with_shape(dims_of([*merged[:axis], size, *merged[axis + 1 :]]))
            parts += [value for value in with_unreshaped(part) if value.type is type][:1]
        if len(parts) == len(concat.operands):
            return build.like(concat, *parts, type=op.type, axis=axis)
    return None


@rule(tosa.pad)
def drop_empty_pad(op: Op, build: Builder) -> Value | None:
    """A pad by nothing is its input."""
    padding = op.padding.ints
    return op.input1 if padding is not None and not any(padding) else None


@rule(tosa.slice)
def drop_whole_slice(op: Op, build: Builder) -> Value | None:
    """A slice of everything is its input."""
    source, start, size = op.operands
    if source.type is not op.type or source.type.shape is None or any(start.ints or ()):
        return None
    if source.type.static is not None:
        return source
    if start.ints is None or size.ints is None:
        return None
    return source if all(taken in (TO_THE_END, whole) for taken, whole in zip(size.ints, source.type.shape)) else None


@rule(tosa.slice)
def slice_of_concat(op: Op, build: Builder) -> Value | None:
    """A slice that lies within one input of a concat reads that input."""
    start, size = op.start.ints, op.size.ints
    if start is None or size is None or not op.input1.made_by(tosa.concat):
        return None
    found = _traced(_Window(op.input1, start, size), _in_concat)
    return build.like(op, found.source, build.shape(found.start), build.shape(size)) if found else None


@rule(tosa.slice)
def slice_of_pad(op: Op, build: Builder) -> Value | None:
    """A pad whose one user is a slice adds only what the slice keeps."""
    pad, start, size = only_from(op.input1, tosa.pad), op.start.ints, op.size.ints
    if pad is None or start is None or size is None or is_tied_to_axes(op.type):
        return None
    source, padding, fill = pad.input1, pad.padding.ints, pad.pad_const
    if source.type.shape is None or pad.type.shape is None or not padding or min(padding + start) < 0:
        return None
    new_padding, new_start, shape = list(padding), list(start), list(source.type.shape)
    for axis, (extent, low, high) in enumerate(zip(source.type.shape, padding[::2], padding[1::2])):
        if extent is None:
            if (start[axis], size[axis]) != (0, TO_THE_END):
                return None
            continue
        stop = low + extent + high if size[axis] == TO_THE_END else start[axis] + size[axis]
        if stop > low + extent + high:
            return None
        kept = new_padding[2 * axis : 2 * axis + 2] = max(low - start[axis], 0), max(stop - low - extent, 0)
        new_start[axis], shape[axis] = max(start[axis] - low, 0), extent + sum(kept)
    if tuple(new_padding) == padding:
        return None
    padded = build.like(pad, source, build.shape(new_padding), fill, type=pad.type.with_shape(shape))
    return build.like(op, padded, build.shape(new_start), op.size)


@rule(tosa.slice)
def spell_out_slice_size(op: Op, build: Builder) -> Value | None:
    """A size of -1 becomes the size that the result's type gives."""
    size, shape = op.size.ints, op.type.shape
    if size is None or shape is None or -1 not in size:
        return None
    known = tuple(extent if taken == -1 and extent is not None else taken for taken, extent in zip(size, shape))
    return build.like(op, op.input1, op.start, build.shape(known)) if known != size else None


@rule(tosa.slice)
def merge_slices(op: Op, build: Builder) -> Value | None:
    """A slice of a slice is one slice."""
    window = _window(op.result) if op.input1.made_by(tosa.slice) else None
    found = _traced(window, lambda window: _in_slice(window) or _in_concat(window)) if window else None
    return found.sliced(build, op.type) if found else None


@rule(tosa.pad)
def merge_pads(op: Op, build: Builder) -> Value | None:
    """A pad of a pad with the same value is one pad."""
    inner = op.input1.made_by(tosa.pad)
    if inner is None or not _same_bits(op.pad_const, inner.pad_const):
        return None
    first, second = inner.padding.ints, op.padding.ints
    if not first or not second or min(*first, *second) < 0:
        return None
    return build.like(op, inner.input1, build.shape(map(int.__add__, first, second)), op.pad_const)


@rule(tosa.concat)
def join_adjacent_slices(op: Op, build: Builder) -> Value | None:
    """Slices that a concat puts back side by side are one slice."""
    runs: list[tuple[_Window | None, list[Value]]] = []
    for operand in op.operands:
        window = _window(operand)
        joined = _joined(runs[-1][0], window, op.axis) if runs else None
        values = runs.pop()[1] if joined else []
        values.append(operand)
        runs.append((joined or window, values))
    if len(runs) == 1 and runs[0][0]:
        return runs[0][0].sliced(build, op.type)
    operands = []
    for window, values in runs:
        frees_a_slice = len(values) > 1 and any(len(value.uses) == 1 for value in values)
        operands += [window.sliced(build)] if window and frees_a_slice else values
    return build.like(op, *operands) if len(operands) < len(op.operands) else None


@rule(tosa.gather)
def gather_to_slice(op: Op, build: Builder) -> Value | None:
    """A gather of consecutive rows is a slice."""
    values, indices = op.operands
    if values.type.static is None or op.type.static is None or is_tied_to_axes(op.type):
        return None
    batches, rows, _ = op.type.static
    numbers = indices.ints if batches * rows <= _MAX_INDICES else None
    if not numbers or not 0 <= numbers[0] <= values.type.static[1] - rows:
        return None
    consecutive = numbers == tuple(range(numbers[0], numbers[0] + rows)) * batches
    return _Window(values, (0, numbers[0], 0), op.type.static).sliced(build, op.type) if consecutive else None


def _traced(window: _Window, step: Callable[[_Window], _Window | None]) -> _Window | None:
    """The same elements in the earliest value that `step` leads to. None if there is no step, or there are too many."""
    for count in range(_MAX_TRACE):
        earlier = step(window)
        if earlier is None:
            return window if count else None
        window = earlier
    return None


def _in_concat(window: _Window) -> _Window | None:
    source, start, size = window
    concat, shape = source.made_by(tosa.concat), source.type.static
    if concat is None or shape is None or is_tied_to_axes(source.type):
        return None
    if len(concat.operands) > LEVEL_NONE.max_tensor_list_size:  # keeps the search short
        return None
    axis = concat.axis
    first = start[axis]
    length = shape[axis] - first if size[axis] == TO_THE_END else size[axis]
    for part in concat.operands:
        if part.type.static is None or first < 0:
            return None
        if first + length <= part.type.static[axis]:
            return _Window(part, (*start[:axis], first, *start[axis + 1 :]), size)
        first -= part.type.static[axis]
    return None


def _in_slice(outer: _Window) -> _Window | None:
    inner = _window(outer.source)
    if inner is None:
        return None
    sizes = []
    for start, size, room in zip(outer.start, outer.size, inner.size):
        if room != TO_THE_END and start + max(size, 1) > room:
            return None
        sizes.append(room - start if size == TO_THE_END != room else size)
    return _Window(inner.source, tuple(map(int.__add__, inner.start, outer.start)), tuple(sizes))


def _window(value: Value) -> _Window | None:
    op = value.made_by(tosa.slice)
    if op is None:
        return None
    source, start, size = op.input1, op.start.ints, op.size.ints
    if not start or not size or min(start) < 0 or 0 in size or source.type.element is not value.type.element:
        return None
    return _Window(source, start, size)


def _joined(left: _Window | None, right: _Window | None, axis: int) -> _Window | None:
    if left is None or right is None or left.size[axis] == TO_THE_END:
        return None
    start, size = list(left.start), list(left.size)
    start[axis], size[axis] = left.start[axis] + left.size[axis], right.size[axis]
    if right != (left.source, tuple(start), tuple(size)):
        return None
    if size[axis] != TO_THE_END:
        size[axis] += left.size[axis]
    return left._replace(size=tuple(size))


def _same_bits(left: Value, right: Value) -> bool:
    one, other = left.constant, right.constant
    return left is right or bool(one and other and one.bits and one.bits == other.bits)


@rule(tosa.row_gather)
def row_gather_to_gather(op: Op, build: Builder) -> Value | None:
    """Gathering one row for each index is a plain gather."""
    values, indices, rows = op.operands
    is_plain_gather = rows.scalar == 1 and not is_tied_to_axes(op.type)
    return build(tosa.gather, values, indices, type=op.type) if is_plain_gather else None
