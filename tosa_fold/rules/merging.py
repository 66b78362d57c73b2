"""Slices, pads and gathers that one simpler op can do."""

from __future__ import annotations

from typing import NamedTuple

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.matching import is_tied_to_axes

TO_THE_END = -1  # as the size of a slice
_MAX_INDICES = 4096  # that are read to see whether they count up


class _Window(NamedTuple):
    source: Value
    start: tuple[int, ...]
    size: tuple[int, ...]

    def sliced(self, build: Builder, type: Type | None = None) -> Value:
        return build(tosa.slice, self.source, build.shape(self.start), build.shape(self.size), type=type)


@rule(tosa.slice)
def merge_slices(op: Op, build: Builder) -> Value | None:
    """A slice of a slice is one slice."""
    outer, inner = _window(op.result), _window(op.operands[0])
    if outer is None or inner is None:
        return None
    sizes = []
    for start, size, room in zip(outer.start, outer.size, inner.size):
        if room != TO_THE_END and start + max(size, 1) > room:
            return None
        sizes.append(room - start if size == TO_THE_END != room else size)
    return _Window(inner.source, tuple(map(int.__add__, inner.start, outer.start)), tuple(sizes)).sliced(build, op.type)


@rule(tosa.pad)
def merge_pads(op: Op, build: Builder) -> Value | None:
    """A pad of a pad with the same value is one pad."""
    inner = op.operands[0].made_by(tosa.pad)
    if inner is None or not _same_bits(op.operands[2], inner.operands[2]):
        return None
    first, second = inner.operands[1].ints, op.operands[1].ints
    if not first or not second or min(*first, *second) < 0:
        return None
    return build.like(op, inner.operands[0], build.shape(map(int.__add__, first, second)), op.operands[2])


@rule(tosa.concat)
def join_adjacent_slices(op: Op, build: Builder) -> Value | None:
    """Slices that a concat puts back side by side are one slice."""
    runs: list[tuple[_Window | None, list[Value]]] = []
    for operand in op.operands:
        window = _window(operand)
        joined = _joined(runs[-1][0], window, op["axis"]) if runs else None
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


def _window(value: Value) -> _Window | None:
    op = value.made_by(tosa.slice)
    if op is None:
        return None
    source, start, size = op.operands[0], op.operands[1].ints, op.operands[2].ints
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
    return left is right or bool(one and other and one.patterns and one.patterns == other.patterns)
