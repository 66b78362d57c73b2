"""The results of one op on constants: computed now if they are small or could fail, and else left as a recipe."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from tosa_fold import kernels
from tosa_fold.errors import Declined
from tosa_fold.evaluate.budget import check_cost
from tosa_fold.evaluate.joins import joined_result
from tosa_fold.evaluate.recipes import Mapped, Recipe, Strided
from tosa_fold.evaluate.reshapes import reshaped
from tosa_fold.evaluate.splats import fold_splats
from tosa_fold.evaluate.tensors import (
    attributes_of,
    data_of,
    kernel_of,
    read_bits,
    shape_of,
    to_elements,
    to_result,
    to_tensor,
)
from tosa_fold.files.store import Store
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Type, is_block_scaled
from tosa_fold.kernels import Tensor
from tosa_fold.kernels.dispatch import MAX_RANK
from tosa_fold.kernels.kernel import WRONG_SHAPE
from tosa_fold.numerics.arrays import Array, decode
from tosa_fold.ops import tosa
from tosa_fold.ops.verifier import spec_violation

PORTION = 1 << 20  # elements
_READ_COST = 1 << 12  # elements that can be read in bulk in the time that fetching one row takes
_SMALL = 1 << 12  # elements
_MAX_RECIPE_STEPS = 16  # a longer recipe is computed, so that chains neither recurse deeply nor repeat work


def check_meaning(op: Op) -> None:
    """Declines an op that its types and attributes alone rule out."""
    for value in (*op.operands, *op.results):
        if len(to_result(value.type).shape) > MAX_RANK:
            raise Declined(f"its rank is above {MAX_RANK}")
    if not op.regions:
        kernel_of(op)
    if reason := spec_violation(op):
        raise Declined(reason)


def check_effort(op: Op) -> int:
    """The work that an op takes, judged from its types. Declines one that could never be done."""
    kernel = kernels.find_kernel(op.kind.name)
    if kernel is None or kernel.nature == "view":  # views compose, unless a reshape stands between them
        return 4 * (op.type.count or 0) if op.kind is tosa.transpose and op.input1.made_by(tosa.reshape) else 0
    operands, results = ([shape_of(value.type) for value in values] for values in (op.operands, op.results))
    steps, memory = kernel.cost(operands, results, attributes_of(op))
    is_streamed = kernel.nature == "elementwise" and _is_large(op) and results[0] in operands
    check_cost(steps, 0 if is_streamed else memory)
    if op.kind in (tosa.concat, tosa.pad, tosa.scatter):  # they share their operands' data
        return 0
    return prod(results[0]) if op.kind is tosa.gather else steps


def compute(op: Op, operands: Sequence[Elements], store: Store) -> list[Elements]:
    """The results of an op without regions that passed both checks. Raises `Declined`."""
    if free := reshaped(op, operands[0]) or fold_splats(op, operands):
        return [free]
    kernel = kernel_of(op)
    if _is_large(op) and (data := joined_result(op, operands) or _stream(op, kernel, operands, store)):
        is_kept = data.steps > _MAX_RECIPE_STEPS or (data.steps and (op.type.count or 0) <= _SMALL)
        return [Elements(op.type.storage, store.keep(data) if is_kept else data)]
    if portioned := _run_in_portions(op, operands):
        tensors = [portioned]
    else:
        inputs = [to_tensor(operand, store=store) for operand in operands]
        tensors = kernels.run(kernel.name, inputs, [to_result(value.type) for value in op.results], attributes_of(op))
    return as_constants(op, tensors, store)


def as_constants(op: Op, tensors: Sequence[Tensor], store: Store) -> list[Elements]:
    return [_as_constant(tensor, result.type, store) for tensor, result in zip(tensors, op.results)]


def _as_constant(tensor: Tensor, type: Type, store: Store) -> Elements:
    shape = shape_of(type)
    if tensor.bits.shape != shape:
        if tensor.bits.ndim != len(shape) or any(size not in (1, full) for size, full in zip(tensor.bits.shape, shape)):
            raise Declined(WRONG_SHAPE)
        tensor = tensor._replace(bits=np.broadcast_to(tensor.bits, shape))
    if tensor.bits.size and not any(tensor.bits.strides):  # a splat that control flow handed on
        tensor = tensor._replace(bits=tensor.bits.flat[:1])
    elements = to_elements(tensor, type)
    return elements if elements.count <= _SMALL else Elements(elements.type, store.keep(data_of(elements)))


def _is_large(op: Op) -> bool:
    """Whether it pays to compute the result lazily, if its kernel allows that."""
    types = [value.type for value in (*op.results, *op.operands)]
    if max([type.count or 0 for type in types]) <= _SMALL or not op.type.count or not op.type.rank:
        return False
    return not any(map(is_block_scaled, types))


def _stream(op: Op, kernel: kernels.Kernel, operands: Sequence[Elements], store: Store) -> Data | None:
    """The result of a view or an elementwise op as a recipe, which is run now only if it could fail."""
    if kernel.nature not in ("view", "elementwise"):
        return None
    result, attributes = to_result(op.type), attributes_of(op)

    def run(tensors: list[Tensor]) -> Array:
        return kernels.run(kernel.name, tensors, [result], attributes)[0].bits

    recipe: Recipe
    if kernel.nature == "view":
        source, data = operands[0], data_of(operands[0])
        parameters = [to_tensor(operand) for operand in operands[1:]]
        format, shape = source.format, shape_of(source.type)
        recipe = Strided.following(lambda blank: run([Tensor(blank, format), *parameters]), data, shape, format.size)
        if op.kind is tosa.reshape or op.kind is tosa.identity:
            return data
    else:
        per_channel = [1, 2] if op.kind is tosa.rescale and op.per_channel else []  # the multipliers and the shifts
        broadcast = [*range(len(operands))[kernel.data], *per_channel]
        recipe = Mapped(result.shape, result.format.size, run, operands, broadcast)
        if kernel.may_decline([operand.format for operand in operands], [result.format]):
            return store.keep(recipe)
        recipe.read(0, recipe.width)  # what its types or parameters rule out shows on any element
    return recipe


def _run_in_portions(op: Op, operands: Sequence[Elements]) -> Tensor | None:
    """Computes a small result of a large operand without holding all of that. None if there is nothing to gain."""
    source = operands[0]
    if source.count <= 2 * (op.type.count or 0) or source.splat_bytes or is_block_scaled(source.type):
        return None
    if op.kind is tosa.gather and 0 < operands[1].count * _READ_COST < source.count:
        return _gather(op, *operands)
    if kernel_of(op).nature == "reduces" and source.count > PORTION and prod(shape_of(source.type)[: op.axis]) > 1:
        return _reduce(op, source)
    return None


def _gather(op: Op, table: Elements, indices: Elements) -> Tensor:
    """Reads only the rows that are taken, and has the kernel take those in order."""
    (batches, rows, columns), wanted = shape_of(table.type), to_tensor(indices)
    numbers = decode(wanted.bits, wanted.format)
    if numbers.min() < 0 or numbers.max() >= rows:
        raise Declined("an index is out of range")
    starts = (numbers.astype(np.int64) + rows * np.arange(batches)[:, None]) * columns
    taken = np.stack([read_bits(table, start, start + columns) for start in starts.reshape(-1).tolist()])
    data_of(table).release()
    places = np.broadcast_to(np.arange(numbers.shape[1], dtype=wanted.bits.dtype), numbers.shape)
    inputs = [Tensor(taken.reshape(batches, -1, columns), table.format), wanted._replace(bits=places)]
    return kernels.run(op.kind.name, inputs, [to_result(op.type)], attributes_of(op))[0]


def _reduce(op: Op, source: Elements) -> Tensor:
    """The dimensions before the axis are joined, and reduced a few rows at a time."""
    shape, result = shape_of(source.type), to_result(op.type)
    row, attributes = shape[op.axis :], {**attributes_of(op), "axis": 1}
    reduced = (1, *row[1:]) if len(result.shape) == len(shape) else row[1:]
    step, parts = max(PORTION // prod(row), 1) * prod(row), []
    for start in range(0, source.count, step):
        rows = read_bits(source, start, min(start + step, source.count)).reshape(-1, *row)
        part = result._replace(shape=(len(rows), *reduced))
        parts.append(kernels.run(op.kind.name, [Tensor(rows, source.format)], [part], attributes)[0].bits)
    data_of(source).release()
    return Tensor(np.concatenate(parts).reshape(result.shape), result.format)
