"""The other layouts in which a group of ops can do the same work."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import mul

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import Dim, Type
from tosa_fold.ops import DEFINITIONS, tosa
from tosa_fold.rules.layout.axes import Dims, Perms, Sizes, dims_of, inverse, permuted, plain_dims, sizes_of
from tosa_fold.target.levels import LEVEL_8K

ALONG_AN_AXIS: frozenset[Kind] = frozenset([tosa.concat, tosa.reverse, *tosa.REDUCTIONS])
# The operands of these that hold something for each axis.
PER_AXIS_OPERANDS: dict[Kind, tuple[int, ...]] = {tosa.slice: (1, 2), tosa.pad: (1,), tosa.tile: (1,)}
MOVABLE = ALONG_AN_AXIS.union(PER_AXIS_OPERANDS, [kind for kind in DEFINITIONS.values() if kind.elementwise])


def data_operands(op: Op) -> Sequence[Value]:
    """The leading operands, whose layout is that of the result."""
    return op.operands if op.kind is tosa.concat else op.operands[: op.kind.elementwise or 1]


class View:
    """Maps the tensors of a region to another layout. Ops of the kind `bridge` lead from one layout to another."""

    bridge: Kind
    splits_unknown = False  # whether a `?` is divided or joined with other dimensions
    empties_last_axis = False  # whether it makes the last dimension 1
    order: Perms | None = None  # the transpose that leads into the view
    back: Perms | None = None  # and the one that leads out of it

    def __init__(self) -> None:
        self._types: dict[Type, Type | None] = {}

    def dims(self, dims: Dims) -> Dims | None:
        raise NotImplementedError

    def axis(self, axis: int) -> int | None:
        """Where an axis goes, if it stays whole and alone."""
        raise NotImplementedError

    def per_axis(self, op: Op) -> dict[int, Sequence[int]] | None:
        """The new contents of the `PER_AXIS_OPERANDS` of `op`, by position."""
        return None

    def across(self, near: Type, far: Type) -> Perms | None:
        """The order that continues this view on the far side of a reshape, if there is one."""
        return None

    def type(self, type: Type) -> Type | None:
        if type not in self._types:
            before = plain_dims(type)
            after = None if before is None else self.dims(before)
            self._types[type] = None if after is None else type.with_shape(after)
        return self._types[type]

    def fits(self, op: Op) -> bool:
        result = self.type(op.type)
        if result is None:
            return False
        for operand in data_operands(op):
            if self.type(operand.type) is None:
                return False
        if self.splits_unknown and bool(result.count) != all(operand.type.count for operand in data_operands(op)):
            return False
        if op.kind in ALONG_AN_AXIS:
            return self.axis(op.axis) is not None
        if op.kind is tosa.rescale and op.per_channel:  # its channels are on the last axis
            return self.axis(len(op.type.shape or ()) - 1) == len(result.shape or ()) - 1
        return op.kind not in PER_AXIS_OPERANDS or self.per_axis(op) is not None


class _Unchanged(View):
    """The layout that the ops outside a region keep."""

    def type(self, type: Type) -> Type:
        return type


UNCHANGED = _Unchanged()


class Permutation(View):
    """Every tensor transposed by `order`."""

    bridge = tosa.transpose
    order: Perms
    back: Perms

    def __init__(self, order: Perms) -> None:
        super().__init__()
        self.order, self.back = order, inverse(order)

    def dims(self, dims: Dims) -> Dims | None:
        return permuted(dims, self.order) if len(dims) == len(self.order) else None

    def axis(self, axis: int) -> int | None:
        return self.back[axis] if 0 <= axis < len(self.back) else None

    def per_axis(self, op: Op) -> dict[int, Sequence[int]] | None:
        contents: dict[int, Sequence[int]] = {}
        width = 2 if op.kind is tosa.pad else 1
        for index in PER_AXIS_OPERANDS[op.kind]:
            numbers = op.operands[index].ints
            if numbers is None or len(numbers) != width * len(self.order):
                return None
            contents[index] = [number for axis in self.order for number in numbers[axis * width : (axis + 1) * width]]
        return contents

    def across(self, near: Type, far: Type) -> Perms | None:
        """The axes that the reshape joins or splits have to move as one. Those of size 1 stay where they are."""
        before, after = plain_dims(near), plain_dims(far)
        shapes = sizes_of([before, after]) if before and after else None
        if shapes is None or len(shapes[0]) != len(self.order):
            return None
        order = [axis for axis in self.order if shapes[0][axis] != 1]
        groups = sorted(_groups(*shapes), key=lambda group: self.back[group[0][0]])
        if order == sorted(order) or order != [axis for old, _ in groups for axis in old]:
            return None
        moved = (axis for _, new in groups for axis in new)
        return tuple([axis if size == 1 else next(moved) for axis, size in enumerate(shapes[1])])


class Regrouping(View):
    """Every tensor reshaped as `before` is to `after`.

    The two shapes fall into groups of axes with equal products. A tensor fits if it has each group in full or
    broadcasts all of it; where a group is one axis on both sides, any size will do.
    """

    bridge = tosa.reshape

    def __init__(self, before: Sizes, after: Sizes) -> None:
        super().__init__()
        self.before, self.after = dims_of(before), dims_of(after)
        self.groups = _groups(before, after)
        self.kept = {old[0]: new[0] for old, new in self.groups if len(old) == len(new) == 1}
        self.empties_last_axis = after[-1:] == (1,) != before[-1:]
        self.splits_unknown = None in self.before and self.before.index(None) not in self.kept

    def dims(self, dims: Dims) -> Dims | None:
        if len(dims) != len(self.before) or len(self.after) > max(len(dims), LEVEL_8K.max_rank) or dims.count(None) > 1:
            return None
        if any(full == 1 != dim for dim, full in zip(dims, self.before)):
            return None
        new_dims: list[Dim] = [1] * len(self.after)
        for old, new in self.groups:
            held = permuted(dims, old)
            if old[0] in self.kept and not (self.splits_unknown and None in held):
                new_dims[new[0]] = held[0]
            elif held == permuted(self.before, old):
                for axis in new:
                    new_dims[axis] = self.after[axis]
            elif set(held) != {1}:
                return None
        return tuple(new_dims)

    def axis(self, axis: int) -> int | None:
        return self.kept.get(axis)


def _groups(before: Sizes, after: Sizes) -> list[list[list[int]]]:
    """The smallest groups of axes that a reshape keeps apart, each as its axes before and after. 1s are in none."""
    ends = [list(accumulate(sizes, mul)) for sizes in (before, after)]
    cuts = sorted({1, *set(ends[0]) & set(ends[1])})
    return [
        [
            [axis for axis, end in enumerate(products) if low < end <= high and sizes[axis] != 1]
            for sizes, products in zip((before, after), ends)
        ]
        for low, high in pairwise(cuts)
    ]
