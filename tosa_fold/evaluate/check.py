"""Runs a module as it was and as it is on the same random inputs, and compares what they compute."""

from __future__ import annotations

import numpy as np

from tosa_fold.errors import Declined, FoldError
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.evaluate.limits import check_cost
from tosa_fold.evaluate.tensors import shape_of, to_result
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Type, has_scales
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import Array, decode, encode
from tosa_fold.numerics.formats import FloatFormat, IntFormat
from tosa_fold.ops import func

# Wide integers are mostly indices, of a table whose size the type does not tell. So there are several attempts, each
# with a size for `?` dimensions and a range for such integers.
_ATTEMPTS = ((2, 0, 1000), (2, 0, 2), (1, 0, 2), (1, 1, 2), (1, 0, 1))


def largest_difference(before: Op, after: Op, exact: bool) -> float:
    """Raises `FoldError` if a result differs by more than the rewrites allow, or if a function cannot be run."""
    pairs = list(zip(_entry_points(before), _entry_points(after)))
    if not pairs:
        raise FoldError("--check found no public function to run", before.position)
    largest = 0.0
    for old, new in pairs:
        try:
            largest = max(largest, _check(old, new, exact))
        except MemoryError:
            raise FoldError(f"--check ran out of memory for the data of @{old['sym_name']}", old.position) from None
    return largest


def _entry_points(module: Op) -> list[Op]:
    return [op for op in module.nested() if op.kind is func.func and op.blocks() and op["sym_visibility"] != "private"]


def _check(before: Op, after: Op, exact: bool) -> float:
    failures = []
    for attempt in _ATTEMPTS:
        random = np.random.default_rng(0)
        try:
            inputs = [_random_input(each.type, random, *attempt) for each in before.blocks()[0].arguments]
            expected = _run(before, inputs, "input")
            break
        except Declined as declined:
            raise FoldError(f"--check cannot make the arguments: {declined.reason}", before.position) from None
        except FoldError as failure:
            failures.append(failure)
    else:
        raise failures[0]
    largest = 0.0
    for index, (old, new) in enumerate(zip(expected, _run(after, inputs, "output"))):
        what = f"--check failed: result {index} of @{before['sym_name']}"
        if old.bits.shape != new.bits.shape:
            raise FoldError(f"{what} has the shape {new.bits.shape}, and had {old.bits.shape}", before.position)
        difference, allowed = _compare(old, new, exact)
        largest = max(largest, difference)
        if not allowed:
            raise FoldError(f"{what} has a largest difference of {difference:.3g}", before.position)
    return largest


def _run(function: Op, inputs: list[Tensor], which: str) -> list[Tensor]:
    interpreter = Interpreter(checking=True)
    try:
        return interpreter.call(function, inputs)
    except Declined as declined:
        op = interpreter.failed or function
        raise FoldError(f"--check cannot run '{op.kind.name}' of the {which}: {declined.reason}", op.position) from None


def _random_input(type: Type, random: np.random.Generator, dynamic: int, low: int, high: int) -> Tensor:
    if type.shape is None or has_scales(type):
        raise Declined(f"one has the type {type}")
    type = type.with_shape([dynamic if size is None else size for size in type.shape])
    shape, format = shape_of(type), to_result(type).format
    check_cost(0, 8 * (type.count or 0))
    values: Array
    if not isinstance(format, IntFormat):
        values = np.asarray(random.standard_normal(shape))
    elif format.bits <= 16:
        values = random.integers(format.lowest, format.highest, shape, endpoint=True)
    else:  # with many of the lowest, token numbers serve as an attention mask too
        values = np.where(random.random(shape) < 0.25, low, random.integers(low, high, shape))
    return Tensor(encode(np.asarray(values), format), format)


def _compare(old: Tensor, new: Tensor, exact: bool) -> tuple[float, bool]:
    """The largest difference, and whether all are allowed.

    Integers have to be equal. Moving a transpose may change the order of a sum, which the specification leaves open,
    so floats have to agree in two thirds of their digits; after inexact rewrites, in half.
    """
    if old.scales and new.scales and not (scales := _compare(old.scales, new.scales, exact))[1]:
        return scales
    if not any(old.bits.strides) and not any(new.bits.strides):  # splats, which may be huge
        old, new = (each._replace(bits=each.bits[(slice(1),) * each.bits.ndim]) for each in (old, new))
    was, now = (decode(each.bits, each.format).reshape(-1) for each in (old, new))
    with np.errstate(all="ignore"):
        differs = (was != now) & ((was == was) | (now == now)) & (exact | np.isfinite(was))
        distance = np.nan_to_num(abs(was[differs].astype(float) - now[differs]), nan=np.inf, posinf=np.inf)
        if not distance.size or not isinstance(old.format, FloatFormat):
            return float(distance.max(initial=0)), not distance.size
        magnitude = np.nan_to_num(abs(was.astype(float)), nan=0, posinf=0)
        tolerance = 2.0 ** -((old.format.fraction_bits + 1) * (2 / 3 if exact else 1 / 2))
        return float(distance.max()), bool((distance <= tolerance * (magnitude[differs] + magnitude.mean())).all())
