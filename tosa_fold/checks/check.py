"""`--check`: runs the input and the output on the same arguments, and compares what they compute."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tosa_fold.analysis.zeros import COPYING
from tosa_fold.checks.arguments import FLOAT_DRAWS, Guess, make_arguments
from tosa_fold.checks.arrays import UserArrays
from tosa_fold.checks.blame import Replay, blame
from tosa_fold.checks.runs import Run, Trial, argument_types, entry_points
from tosa_fold.checks.tolerance import Agreement, Mismatch, Tally, Tolerance
from tosa_fold.errors import Declined, FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Type
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.options import Options
from tosa_fold.reports.statistics import Statistics
from tosa_fold.rewrite.context import Journal

_SEARCH_LIMIT = 20_000  # ops that may run in search of arguments that a function takes
_SMALL_RUN = 1 << 12  # elements times ops; so few could miss a case by chance, and are drawn more often
_DRAWS = 8
_F32_PRECISION = 24


class Check:
    """The check of one run. It tells `statistics` what it has compared."""

    def __init__(self, options: Options, statistics: Statistics) -> None:
        self._options, self._statistics = options, statistics
        self._inputs = UserArrays("--check-input", "argument", options.get("check_inputs") or ())
        self._answers = UserArrays("--check-output", "result", options.get("check_outputs") or ())

    def run(self, before: Op, after: Op, journal: Journal, replay: Replay) -> None:
        """Raises `FoldError` if a result differs by too much, or if a function cannot be run."""
        functions, tolerance = entry_points(before), self._tolerance(before, after, journal)
        if not functions:
            raise FoldError("--check found no public function to run", before.position)
        own = _main(functions) if self._inputs or self._answers else None
        for entry, (old, new) in enumerate(zip(functions, entry_points(after), strict=True)):
            shapes = [type.shape for type in argument_types(new)]  # which `--input-shape` has fixed
            types = [
                type if type.shape == shape else type.with_shape(shape)
                for type, shape in zip(argument_types(old), shapes)
            ]
            try:
                answers = self._answers_for(old) if old is own else []
                runs = [self._own_run(old, types, answers)] if old is own else _made_up_runs(old, types, tolerance)
                self._judge(after, (Trial(entry, run, tolerance, answers) for run in runs), journal, replay)
            except Declined as declined:
                raise FoldError(f"--check cannot make the arguments: {declined.reason}", old.position) from None
            except MemoryError:
                raise FoldError(f"--check ran out of memory for the data of @{old.sym_name}", old.position) from None

    def _tolerance(self, before: Op, after: Op, journal: Journal) -> Tolerance:
        is_fast = self._options.get("fast_math")
        rounds = any(rule.rounds or (is_fast and not rule.exact) for rule, _ in journal)
        precision = _coarsest(before, after) if rounds else _F32_PRECISION
        if is_fast or rounds:
            return Tolerance(Agreement.FAST_MATH if is_fast else Agreement.ROUNDED, precision)
        return Tolerance(Agreement.PASSES if self._options.get("passes") else Agreement.EXACT)

    def _answers_for(self, function: Op) -> list[Tensor]:
        types = function.function_type.results
        return self._answers.tensors(types, function.sym_name, function.position) if self._answers else []

    def _own_run(self, function: Op, types: Sequence[Type], answers: Sequence[Tensor]) -> Run:
        run = Run(function, self._inputs.tensors(types, function.sym_name, function.position))
        if run.results is None:
            raise _refusal(run)
        try:
            run.compare_with_answers(answers)
        except Mismatch as mismatch:
            message = "--check failed: the export already differs from the expected result"
            raise FoldError(message, function.position, [(str(mismatch), None)]) from None
        return run

    def _judge(self, after: Op, trials: Iterator[Trial], journal: Journal, replay: Replay) -> None:
        tally, only_nan = Tally(), None
        for trial in trials:
            try:
                tally = tally.plus(trial.judge(after))
            except Mismatch as mismatch:
                raise blame(trial, mismatch, journal, replay) from None
            only_nan = trial.export.only_nan if only_nan is None else only_nan & trial.export.only_nan
        export = trial.export
        if only_nan and export.arguments and not tally.values:
            message = f"--check proves nothing: all results of @{export.function.sym_name} are NaN"
            raise FoldError(message, export.function.position, [("try other data, with --check-input", None)])
        statistics = self._statistics
        statistics.unchecked += [f"{export.name_of(index)} is all NaN" for index in sorted(only_nan or ())]
        statistics.compared_values += tally.values
        statistics.largest_difference = max(statistics.largest_difference or 0.0, tally.largest)


def _main(functions: Sequence[Op]) -> Op:
    """The function that the user's arrays are for."""
    found = [function for function in functions if len(functions) == 1 or function.sym_name == "main"]
    if len(found) != 1:
        message = "--check-input and --check-output need one public function, or one called @main"
        raise FoldError(message, functions[1].position)
    return found[0]


def _coarsest(before: Op, after: Op) -> int:
    """The precision of the coarsest float that is computed, or that an argument is now rounded to."""
    computing = [op for op in (*before.walk(), *after.walk()) if op.operands and op.kind not in COPYING]
    formats = {value.type.format for op in computing for value in op.results}
    for old, new in zip(entry_points(before), entry_points(after)):
        pairs = zip(argument_types(old), argument_types(new))
        formats.update(now.format for was, now in pairs if now.format is not was.format)
    return min([_F32_PRECISION, *[format.fraction_bits + 1 for format in formats if isinstance(format, FloatFormat)]])


def _made_up_runs(function: Op, types: Sequence[Type], tolerance: Tolerance) -> Iterator[Run]:
    """Runs on normal floats; then, where all bits count, on whole ones; and on others while a result is all NaN."""
    guess, run = _first_run(function, types)
    yield run
    elements, only_nan = sum(argument.bits.size for argument in run.arguments), run.only_nan
    wholes = (_DRAWS if elements * run.progress <= _SMALL_RUN else 2) if tolerance.agreement is Agreement.EXACT else 1
    draws = [*["whole"] * (wholes - 1), *list(FLOAT_DRAWS)[2:]] if elements else []
    for seed, draw in enumerate(draws, 1):
        if draw == "whole" or only_nan:
            run = Run(function, make_arguments(function, types, guess, seed, draw))
            if run.results is not None:
                only_nan &= run.only_nan
                yield run


def _first_run(function: Op, types: Sequence[Type]) -> tuple[Guess, Run]:
    """Searches for arguments that the function takes, by moving to any guess with which it gets further."""
    guess = Guess.first(types)
    best = Run(function, make_arguments(function, types, guess))
    tried, spent, pending = [guess], 0, None
    while best.results is None:
        pending = pending or guess.alternatives(function, types, best.failed)
        other = next((other for other in pending if other not in tried), None)
        if other is None or spent > _SEARCH_LIMIT:
            raise _refusal(best)
        tried.append(other)
        try:
            run = Run(function, make_arguments(function, types, other))
        except Declined:  # too large
            continue
        spent += run.progress + 10
        if run.results is not None or run.progress > best.progress:
            guess, best, pending = other, run, None
    return guess, best


def _refusal(run: Run) -> FoldError:
    return FoldError(f"--check cannot run '{run.failed.kind.name}' of the input: {run.reason}", run.failed.position)
