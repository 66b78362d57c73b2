"""Makes up arguments that a function can run on: random data, legal parameters, and sizes for its `?` dimensions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from tosa_fold.analysis.shapes import ShapeInference
from tosa_fold.errors import Declined
from tosa_fold.evaluate.budget import check_cost
from tosa_fold.evaluate.interpreter import find_symbol
from tosa_fold.evaluate.tensors import shape_of, to_result
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import ShapeType, Type, is_block_scaled
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import Array, encode
from tosa_fold.numerics.formats import IntFormat, int_format
from tosa_fold.ops import func, tensor, tosa
from tosa_fold.ops.definition import OpDef

Span = tuple[int, int]  # the lowest number, and the first that is too high
Dimension = tuple[int, int]  # an argument and one of its axes

# Wide integers are mostly indices into a table whose size their type does not tell.
_INDEX_SPANS = ((0, 1000), (0, 2), (1, 2), (0, 1))
FLOAT_DRAWS: Mapping[str, Callable[[Array], Array]] = {  # of standard normal numbers
    "normal": np.asarray,
    "whole": np.rint,  # for their ties and signed zeros
    "below one": lambda normal: np.exp(-abs(normal)),  # these three are for functions that give NaN on the others
    "large": lambda normal: 100 * np.exp(normal),
    "negative": lambda normal: -np.exp(normal),
}
_USUAL_SIZES = (1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 32, 33, 64, 128, 224)
_LARGEST_SIZE = 1 << 16
_PASSING_ON = (tosa.identity, tosa.reshape, tosa.cast, tosa.slice, tosa.tile, tosa.concat, tensor.cast)
_PARAMETERS: Mapping[tuple[OpDef, str], Span] = {
    (tosa.mul, "shift"): (0, 1),
    (tosa.rescale, "shift"): (31, 39),
    (tosa.apply_scale, "shift"): (31, 39),
    (tosa.rescale, "multiplier"): (1 << 14, 1 << 15),
    (tosa.apply_scale, "multiplier"): (1 << 14, 1 << 15),
}


class Guess(NamedTuple):
    """What the types of the arguments leave open."""

    sizes: Mapping[Dimension, int]
    indices: Span

    @staticmethod
    def first(types: Sequence[Type]) -> Guess:
        shapes = enumerate(type.shape or () for type in types)
        unknown = [(index, axis) for index, shape in shapes for axis, size in enumerate(shape) if size is None]
        return Guess(dict.fromkeys(unknown, 2), _INDEX_SPANS[0])

    def alternatives(self, function: Op, types: Sequence[Type], failed: Op) -> Iterator[Guess]:
        """Guesses that may get past an op that refused this one, the likeliest first."""
        yield from (self._replace(indices=indices) for indices in _INDEX_SPANS)
        sizes = list(dict.fromkeys([1, *_sizes_around(failed), *_USUAL_SIZES]))
        yield self._replace(sizes=self._fitted(function, types, sizes))
        dimensions = list(self.sizes)
        groups = [dimensions, [(index, axis) for index, axis in dimensions if axis]]
        for index, axis in dimensions:
            groups.append([other for other in dimensions if other[1] == axis])
            groups.append([other for other in dimensions if other[0] == index])
            groups.append([(index, axis)])
        for size in sizes:
            yield from (self._replace(sizes={**self.sizes, **dict.fromkeys(group, size)}) for group in groups)

    def _fitted(self, function: Op, types: Sequence[Type], sizes: Sequence[int]) -> Mapping[Dimension, int]:
        """Gives one dimension after another the first size that no op contradicts while the later ones are open."""
        chosen: dict[Dimension, int] = {}
        for dimension, present in self.sizes.items():
            fitting = (size for size in (present, *sizes) if _fits(function, types, {**chosen, dimension: size}))
            chosen[dimension] = next(fitting, present)
        return chosen


def _fits(function: Op, types: Sequence[Type], sizes: Mapping[Dimension, int]) -> bool:
    inference = ShapeInference()
    for index, (argument, type) in enumerate(zip(function.blocks()[0].arguments, types)):
        inference.refine(argument, _sized(type, index, sizes).shape)
    inference.through(function.regions[0])
    return inference.contradiction(function.walk()) is None


def _sized(type: Type, index: int, sizes: Mapping[Dimension, int]) -> Type:
    return type.with_shape([sizes.get((index, axis), size) for axis, size in enumerate(type.shape or ())])


def make_arguments(
    function: Op, types: Sequence[Type], guess: Guess, seed: int = 0, draw: str = "normal"
) -> list[Tensor]:
    random, tensors = np.random.default_rng(seed), []
    for index, (argument, type) in enumerate(zip(function.blocks()[0].arguments, types)):
        if type.shape is None or is_block_scaled(type):
            raise Declined(f"one has the type {type}")
        type = _sized(type, index, guess.sizes)
        shape, format = shape_of(type), to_result(type).format
        check_cost(0, 8 * (type.count or 0))
        values: Array
        if legal := _legal_span(argument):
            values = random.integers(*legal, shape)
        elif not isinstance(format, IntFormat):
            values = FLOAT_DRAWS[draw](random.standard_normal(shape))
        elif format.bits <= 16:
            values = random.integers(format.lowest, format.highest, shape, endpoint=True)
        else:  # with many of the lowest, token numbers serve as an attention mask too
            values = np.where(random.random(shape) < 0.25, guess.indices[0], random.integers(*guess.indices, shape))
        tensors.append(Tensor(encode(np.asarray(values), format), format))
    return tensors


def _sizes_around(op: Op) -> list[int]:
    """The sizes that an op's types and shape operands mention, and those that a reshape or a slice would need."""
    sizes: list[int] = []
    for value in (*op.operands, *op.results):
        sizes += filter(None, value.ints or () if isinstance(value.type, ShapeType) else value.type.shape or ())
    if op.kind is tosa.slice:
        sizes += map(sum, zip(op.start.ints or (), op.size.ints or ()))
    if op.kind is tosa.reshape:
        sizes.append(abs(prod(op.shape.ints or ())))
    if op.results and op.type.count:
        sizes += [size for size in range(1, min(op.type.count, 1024) + 1) if op.type.count % size == 0]
    return [size for size in sizes if 0 < size <= _LARGEST_SIZE]


def _legal_span(argument: Value) -> Span | None:
    """The numbers that an argument may hold, if it ends up as a zero point, a shift or a multiplier."""
    reached = [argument]
    for value in reached:
        for user, index in value.uses:
            names = list(user.kind.places)
            name = names[index] if index < len(names) else ""
            if name.endswith("_zp") and value.type.format not in (int_format(8), int_format(8, signed=False)):
                return 0, 1
            if isinstance(user.kind, OpDef) and (user.kind, name) in _PARAMETERS:
                return _PARAMETERS[user.kind, name]
            reached += [copy for copy in _copies(user, index) if copy not in reached]
    return None


def _copies(user: Op, index: int) -> list[Value]:
    """The values that hold the numbers of an operand."""
    if user.kind in _PASSING_ON:
        return user.results
    owner = find_symbol(user, user.callee) if user.kind is func.call else user
    index -= user.kind is tosa.cond_if
    return [block.arguments[index] for block in owner.blocks() if 0 <= index < len(block.arguments)]
