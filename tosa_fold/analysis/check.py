"""`--check`: runs the input and the output on the same random arguments, and compares what they compute."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum

import numpy as np

from tosa_fold.analysis.arguments import Guess, make_arguments
from tosa_fold.errors import Declined, FoldError
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.evaluate.tensors import to_result
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Type
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import Array, decode, encode
from tosa_fold.numerics.formats import FLOATS, FloatFormat, Format, IntFormat
from tosa_fold.ops import func

_SEARCH_LIMIT = 20_000  # ops that may run in search of arguments that a function takes
_SMALL_RUN = 1 << 12  # elements times ops; so few could miss a case by chance, and are drawn more often


class Agreement(Enum):
    """The share of their digits in which floats have to agree. Integers always have to be equal."""

    EXACT = 1.0  # the sign of a zero too
    PASSES = 2 / 3
    NARROWED = 0.6  # of the digits of f32, since work in f64 was done in that
    FAST_MATH = 1 / 2  # where the input's result is finite


def largest_difference(before: Op, after: Op, agreement: Agreement) -> float:
    """Compares two modules. Raises `FoldError` if a result differs by too much, or if a function cannot be run."""
    pairs = list(zip(_entry_points(before), _entry_points(after), strict=True))
    if not pairs:
        raise FoldError("--check found no public function to run", before.position)
    largest = 0.0
    for old, new in pairs:
        try:
            largest = max(largest, _check(old, new, agreement))
        except Declined as declined:
            raise FoldError(f"--check cannot make the arguments: {declined.reason}", old.position) from None
        except MemoryError:
            raise FoldError(f"--check ran out of memory for the data of @{old.sym_name}", old.position) from None
    return largest


def _entry_points(module: Op) -> list[Op]:
    return [op for op in module.walk() if func.is_entry(op)]


class _Run:
    """One call of a function: its `results`, or else the op that `failed`, the `reason`, and how far it got."""

    def __init__(self, function: Op, arguments: Sequence[Tensor]) -> None:
        interpreter = Interpreter(checking=True)
        self.results: list[Tensor] | None = None
        types = [argument.type for argument in function.blocks()[0].arguments]
        try:
            self.results = interpreter.call(function, list(map(_converted, arguments, types)))
        except Declined as declined:
            self.failed, self.reason = interpreter.failed or function, declined.reason
        self.progress = interpreter.ops_run

    def refusal(self, side: str) -> str:
        return f"--check cannot run '{self.failed.kind.name}' of the {side}: {self.reason}"


def _converted(argument: Tensor, type: Type) -> Tensor:
    """The same numbers, for a signature whose element types the user had changed."""
    format = to_result(type, ()).format
    if format is argument.format:
        return argument
    return Tensor(encode(decode(argument.bits, argument.format), format), format)


def _check(before: Op, after: Op, agreement: Agreement) -> float:
    types = [argument.type for argument in after.blocks()[0].arguments]  # which `--input-shape` has fixed
    guess, expected = _first_run(before, types)
    largest = 0.0
    for seed in range(8 if agreement is Agreement.EXACT else 1):
        arguments = make_arguments(before, types, guess, seed)
        expected = _Run(before, arguments) if seed else expected
        if expected.results is not None:
            largest = max(largest, _compare_results(before, expected.results, _Run(after, arguments), agreement))
        elements = sum(argument.bits.size for argument in arguments)
        if not elements or (seed and elements * expected.progress > _SMALL_RUN):
            break
    return largest


def _first_run(function: Op, types: Sequence[Type]) -> tuple[Guess, _Run]:
    """Searches for arguments that the function takes, by moving to any guess with which it gets further."""
    guess = Guess.first(types)
    best = _Run(function, make_arguments(function, types, guess, 0))
    tried, spent, pending = [guess], 0, None
    while best.results is None:
        pending = pending or guess.alternatives(function, types, best.failed)
        other = next((other for other in pending if other not in tried), None)
        if other is None or spent > _SEARCH_LIMIT:
            raise FoldError(best.refusal("input"), best.failed.position)
        tried.append(other)
        try:
            run = _Run(function, make_arguments(function, types, other, 0))
        except Declined:  # too large
            continue
        spent += run.progress + 10
        if run.results is not None or run.progress > best.progress:
            guess, best, pending = other, run, None
    return guess, best


def _compare_results(function: Op, expected: Sequence[Tensor], actual: _Run, agreement: Agreement) -> float:
    if actual.results is None:
        raise FoldError(actual.refusal("output"), function.position)
    largest = 0.0
    for index, (old, new) in enumerate(zip(expected, actual.results, strict=True)):
        what = f"--check failed: result {index} of @{function.sym_name}"
        if old.bits.shape != new.bits.shape:
            raise FoldError(f"{what} has the shape {new.bits.shape}, and had {old.bits.shape}", function.position)
        if isinstance(new.format, IntFormat) and new.format.bits == old.format.bits:
            new = new._replace(format=old.format)  # a signless type stands for an unsigned one, bit for bit
        for was, now in [(old.scales, new.scales), (old, new)] if old.scales and new.scales else [(old, new)]:
            difference, is_allowed = _compare(was, now, agreement)
            if not is_allowed:
                fault = f"a largest difference of {difference:.3g}" if difference else "a zero of the other sign"
                raise FoldError(f"{what} has {fault}", function.position)
            largest = max(largest, difference)
    return largest


def _compare(old: Tensor, new: Tensor, agreement: Agreement) -> tuple[float, bool]:
    """The largest difference, and whether all are allowed. Any NaN is as good as another."""
    if not any(old.bits.strides) and not any(new.bits.strides):  # splats, which may be huge
        old, new = (splat._replace(bits=splat.bits[(slice(1),) * splat.bits.ndim]) for splat in (old, new))
    was, now = (decode(tensor.bits, tensor.format).reshape(-1) for tensor in (old, new))
    with np.errstate(all="ignore"):
        differs = (was != now) & ((was == was) | (now == now))
        if agreement is Agreement.EXACT:
            differs |= (was == 0) & (np.signbit(was) != np.signbit(now))
        elif agreement is Agreement.FAST_MATH:
            differs &= np.isfinite(was)
        distance = np.nan_to_num(abs(was[differs].astype(float) - now[differs]), nan=np.inf, posinf=np.inf)
        if not distance.size or agreement is Agreement.EXACT or not isinstance(old.format, FloatFormat):
            return float(distance.max(initial=0)), not distance.size
        magnitude = np.nan_to_num(abs(was.astype(float)), nan=0, posinf=0)
        formats = [old.format, new.format, *[FLOATS["f32"]] * (agreement is not Agreement.PASSES)]
        tolerance = 2.0 ** -(min(map(_precision, formats)) * agreement.value)
        return float(distance.max()), bool((distance <= tolerance * (magnitude[differs] + _usual(magnitude))).all())


def _usual(magnitudes: Array) -> float:
    """The size of an ordinary element, which bounds the error of one that cancels. A mask's huge ones do not count."""
    distinct = np.unique(magnitudes[magnitudes > 0])
    # A fill such as -10000 keeps digits of what it is added to, so a crowd of nearly equal numbers counts as one.
    _, first, counts = np.unique(np.floor(16 * np.log2(distinct)), return_index=True, return_counts=True)
    distinct = np.union1d(distinct[first], distinct[np.repeat(counts <= len(distinct) / 8, counts)])
    return float(distinct[distinct / 64 <= distinct[(len(distinct) - 1) // 4]].mean()) if distinct.size else 0.0


def _precision(format: Format) -> int:
    return format.fraction_bits + 1 if isinstance(format, FloatFormat) else format.bits
