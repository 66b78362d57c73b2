"""Concats and pads, and the slices that take them apart."""

from __future__ import annotations

import re

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ops import tensor, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import GREEDY, GREEDY_FLAGS, rule
from tosa_fold.rules.matching import declared_target, is_tied_to_axes

_LIST_AT_8K, _LIST_AT_ANY_LEVEL = 64, 256  # the most tensors that TOSA allows in a list


def longest_list(op: Op, present: int) -> int:
    """How many inputs a concat may get near `op`, where one with `present` inputs exists, at no cost in level."""
    has_no_level = re.search(r'level\s*=\s*"?none', declared_target(op) or "")
    return _LIST_AT_ANY_LEVEL if has_no_level or present > _LIST_AT_8K else _LIST_AT_8K


@rule(tosa.concat, passes=GREEDY, upstream="ConcatOptimization")
def drop_lone_concat(op: Op, build: Builder) -> Value | None:
    """A concat of one tensor is that tensor."""
    return op.operands[0] if len(op.operands) == 1 else None


@rule(tosa.concat, passes=GREEDY_FLAGS, upstream="ConcatOptimization")
def lone_concat_to_cast(op: Op, build: Builder) -> Value | None:
    """A concat of one tensor with another type is a tensor.cast."""
    source = op.operands[0]
    if len(op.operands) > 1 or source.type is op.type or source.type.element is not op.type.element:
        return None
    return build(tensor.cast, source, type=op.type)


@rule(tosa.concat, passes=GREEDY, upstream="ConsecutiveConcatOptimization")
def merge_concats(op: Op, build: Builder) -> Value | None:
    """A concat takes in the inputs of concats along the same axis, within the list size of the model's level."""
    if len(op.operands) > _LIST_AT_ANY_LEVEL:
        return None
    makers = [(value, value.made_by(tosa.concat)) for value in op.operands]
    inner = {value: maker.operands for value, maker in makers if maker is not None and maker["axis"] == op["axis"]}
    if not inner:
        return None
    parts = [inner.get(value, [value]) for value in op.operands]
    if sum(map(len, parts)) > longest_list(op, max(map(len, [op.operands, *parts]))):
        return None
    return build.like(op, *[value for part in parts for value in part])


@rule(tosa.pad, passes=GREEDY)
def drop_empty_pad(op: Op, build: Builder) -> Value | None:
    """A pad by nothing is its input."""
    padding = op.operands[1].ints
    return op.operands[0] if padding is not None and not any(padding) else None


@rule(tosa.slice, passes=GREEDY)
def drop_whole_slice(op: Op, build: Builder) -> Value | None:
    """A slice of everything is its input."""
    source, start, size = op.operands
    if source.type is not op.type or source.type.shape is None or any(start.ints or ()):
        return None
    if source.type.static is not None:
        return source
    if start.ints is None or size.ints is None:
        return None
    return source if all(taken in (-1, whole) for taken, whole in zip(size.ints, source.type.shape)) else None


@rule(tosa.slice, passes=GREEDY, upstream="ConcatSliceOptimization")
def slice_of_concat(op: Op, build: Builder) -> Value | None:
    """A slice that lies within one input of a concat reads that input."""
    concat, start, size = op.operands[0].made_by(tosa.concat), op.operands[1].ints, op.operands[2].ints
    if concat is None or start is None or size is None or concat.type.static is None:
        return None
    if len(concat.operands) > _LIST_AT_ANY_LEVEL or is_tied_to_axes(op.type):  # the first keeps the search short
        return None
    axis = concat["axis"]
    first = start[axis]
    length = concat.type.static[axis] - first if size[axis] == -1 else size[axis]
    for part in concat.operands:
        if part.type.static is None or first < 0:
            return None
        if first + length <= part.type.static[axis]:
            return build.like(op, part, build.shape([*start[:axis], first, *start[axis + 1 :]]), build.shape(size))
        first -= part.type.static[axis]
    return None


@rule(tosa.slice, passes=GREEDY, upstream="PadSliceOptimization")
def slice_of_pad(op: Op, build: Builder) -> Value | None:
    """A pad whose one user is a slice adds only what the slice keeps."""
    pad, start, size = op.operands[0].made_by(tosa.pad), op.operands[1].ints, op.operands[2].ints
    if pad is None or len(pad.result.uses) > 1 or start is None or size is None or is_tied_to_axes(op.type):
        return None
    source, padding, fill = pad.operands[0], pad.operands[1].ints, pad.operands[2]
    if source.type.shape is None or pad.type.shape is None or not padding or min(padding + start) < 0:
        return None
    new_padding, new_start, shape = list(padding), list(start), list(source.type.shape)
    for axis, (extent, low, high) in enumerate(zip(source.type.shape, padding[::2], padding[1::2])):
        if extent is None:
            if (start[axis], size[axis]) != (0, -1):
                return None
            continue
        stop = low + extent + high if size[axis] == -1 else start[axis] + size[axis]
        if stop > low + extent + high:
            return None
        kept = new_padding[2 * axis : 2 * axis + 2] = max(low - start[axis], 0), max(stop - low - extent, 0)
        new_start[axis], shape[axis] = max(start[axis] - low, 0), extent + sum(kept)
    if tuple(new_padding) == padding:
        return None
    padded = build.like(pad, source, build.shape(new_padding), fill, type=pad.type.with_shape(shape))
    return build.like(op, padded, build.shape(new_start), op.operands[2])


@rule(tosa.slice, passes=GREEDY, upstream="SliceDynamicSizeCanonicalization")
def spell_out_slice_size(op: Op, build: Builder) -> Value | None:
    """A size of -1 becomes the size that the result's type gives."""
    size, shape = op.operands[2].ints, op.type.shape
    if size is None or shape is None or -1 not in size:
        return None
    known = tuple(extent if taken == -1 and extent is not None else taken for taken, extent in zip(size, shape))
    return build.like(op, *op.operands[:2], build.shape(known)) if known != size else None
