"""One run, stage by stage: read, upgrade, verify, rewrite, check, downgrade, print."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from time import perf_counter
from typing import TYPE_CHECKING

from tosa_fold import formats, syntax, versions
from tosa_fold.errors import FoldError, UsageError
from tosa_fold.evaluate.budget import ATTEMPTS, DEFAULT_MAX_GROWTH, Budget, Overspent
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.files.input import FileInput, Input
from tosa_fold.files.output import Printed
from tosa_fold.files.source import SEPARATOR, Source
from tosa_fold.files.store import Store
from tosa_fold.files.threads import THREADS
from tosa_fold.formats import Pieces
from tosa_fold.ir.graph import Op
from tosa_fold.ops.verifier import verify, verify_again
from tosa_fold.options import Options, check_options, parse_size
from tosa_fold.pipeline import FullJob
from tosa_fold.reports.statistics import Census, Statistics, lacking_types
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import Rule
from tosa_fold.versions.spelling import MixedSpelling

if TYPE_CHECKING:  # the full job does not load the passes
    from tosa_fold.mlir_opt.passes import Pass


class Job:
    def __init__(self, options: Options) -> None:
        check_options(options)
        emit = options.get("emit") or (None if options.get("target") is None else "llvm24")
        max_growth = options.get("max_growth")
        if emit is not None and emit not in versions.TARGETS:
            raise UsageError(f"cannot emit '{emit}'; the versions are {', '.join(versions.TARGETS)}")
        self._emits_bytecode = options.get("emit_bytecode", False)
        if self._emits_bytecode and options.get("split_input_file"):
            raise UsageError("bytecode holds one module, so it cannot be the output of --split-input-file")
        self.statistics = Statistics()
        self.threads = options.get("threads") or THREADS
        self._options = options
        self._emit = None if emit is None else versions.TARGETS[emit]
        self._max_growth = DEFAULT_MAX_GROWTH if max_growth is None else parse_size(max_growth)
        self._is_full = options.get("passes") is None and not options.get("no_fold")
        self._passes = _passes(options)
        self._print_options = _print_options(options)._replace(fixpoint=self._is_full)
        self._dumped: dict[str, Sequence[str]] = {}
        if any(value for name, value in options.items() if name.startswith("print_ir")):
            from tosa_fold.reports.dumps import dumped_passes

            self._dumped = dumped_passes(options)
        self._log = options.get("log") or sys.stderr
        self._store = Store()
        self._modules: list[Op] = []
        self._failures: list[FoldError] = []

    def run(self, input: Input) -> Printed:
        """A case that fails prints as nothing, and is raised by `raise_failures`."""
        with self.stage("Parser"):
            source = formats.source_of(input, self.threads)
        if self._is_full and source.is_empty():  # as when the exporter before us in a pipe has failed
            raise source.locate(FoldError("the input is empty", 0))
        marker = self._options.get("split_input_file")
        cases = source.cases(marker if isinstance(marker, str) else SEPARATOR) if marker else [source]
        between = self._options.get("output_split_marker", SEPARATOR) + "\n"
        pieces = [piece for case in cases for piece in (between, *self._run_case(case))]
        input.check_unchanged()
        return Printed(pieces[1:], as_hex=not self._emits_bytecode)

    def raise_failures(self) -> None:
        if self._failures:
            self._failures[0].notes += self._failures[1:]
            raise self._failures[0]

    def close(self) -> None:
        self._store.close()
        self._drop_modules()

    def _drop_modules(self) -> None:
        while self._modules:
            for op in self._modules.pop().walk():
                op.drop_data()

    @contextmanager
    def stage(self, name: str, size: int = 0) -> Iterator[Callable[[int], object]]:
        """Times a stage, and gives the function that is told how much of its `size` is done."""
        notify = self._options.get("on_progress") or (lambda name, fraction: None)
        start, done = perf_counter(), 0

        def advance(amount: int) -> None:
            nonlocal done
            done += amount
            notify(name, done / size if size else None)

        advance(0)
        yield advance
        self.statistics.times[name] = self.statistics.times.get(name, 0.0) + perf_counter() - start

    def _run_case(self, case: Source) -> Pieces:
        pieces: Pieces = []
        failure = None
        try:
            pieces = self._fold(case)
        except UsageError:
            raise
        except FoldError as error:
            failure = case.locate(error)
        if mode := self._options.get("verify_diagnostics"):
            from tosa_fold.reports.expectations import unmet_expectations

            self._failures += unmet_expectations(case, failure, only_expected=mode == "only-expected")
        elif failure:
            self._failures.append(failure)
        return pieces

    def _fold(self, source: Source) -> Pieces:
        if self._options.get("verify_roundtrip"):
            self._verify_roundtrip(source)
        for attempt in ATTEMPTS[:-1]:
            with suppress(Overspent):
                return self._fold_within(attempt, source)
        return self._fold_within(ATTEMPTS[-1], source)

    def _read(self, source: Source, emit: versions.Version | None = None) -> tuple[syntax.Document, versions.Spelling]:
        with self.stage("Parser"):
            document = formats.read(source)
            self._modules.append(document.module)
            spelling = versions.upgrade(document.module, document.evidence, emit, fixpoint=self._is_full)
        self._verify(verify, document, spelling)
        return document, spelling

    def _verify(self, check: Callable[[Op], None], document: syntax.Document, spelling: versions.Spelling) -> None:
        try:
            with self.stage("Verifier"):
                check(document.module)
        except FoldError as error:
            if self._options.get("print_op_on_diagnostic") and not self._options.get("verify_diagnostics"):
                from tosa_fold.reports.dumps import note_current_ops

                note_current_ops(error, document, spelling)
            raise

    def _fold_within(self, attempt: Sequence[bool], source: Source) -> Pieces:
        options, statistics = self._options, self.statistics
        self._drop_modules()
        document, spelling = self._read(source, self._emit)
        module, fired, changes = document.module, Counter[str](), list[str]()
        before = Census.of(module)
        if shapes := options.get("input_shapes"):
            from tosa_fold.rules.input_shapes import fix_input_shapes

            context = Context(Evaluator(Budget(module, 0), self._store, False), lambda kind: True, Counter())
            fix_input_shapes(module, {name: tuple(shape) for name, shape in shapes.items()}, Rewriter(context))
        for is_frugal in attempt:
            budget = Budget(module, self._max_growth, is_frugal)
            evaluator = Evaluator(budget, self._store, keeps_resources=self._is_full)
            context = Context(evaluator, spelling.knows, fired)
            self._run_passes(document, spelling, context)
            changes += context.changes
        after = Census.of(module)
        if self._is_full:  # rules that copy a weight add to the model too
            budget.check_total(after.weight_bytes - before.weight_bytes)
        statistics.add(before, after, fired)
        statistics.changes += changes
        self._report(source, module, evaluator)
        with self.stage("Printer"):
            versions.downgrade(module, spelling)
            pieces = formats.write(document, spelling, self._print_options, self._emits_bytecode)
        if options.get("check"):
            self._check(source, document, spelling, fired)
        return pieces

    def _run_passes(self, document: syntax.Document, spelling: versions.Spelling, context: Context) -> None:
        options, module, unverified = self._options, document.module, False
        for step in self._passes:
            fired = context.fired.total()
            self._dump("before", step, document, spelling)
            with self.stage(step.name):
                step.run(module, context)
                if self._is_full and versions.lower_for_reader(module, spelling):
                    step.run(module, context)
            unverified |= context.fired.total() > fired
            if unverified and (options.get("verify_each") or step is self._passes[-1]):
                self._verify(verify_again, document, spelling)
            self._dump("after", step, document, spelling)

    def _check(
        self, source: Source, document: syntax.Document, spelling: versions.Spelling, fired: Counter[str]
    ) -> None:
        """Compares the input with the output as a reader gets it."""
        from tosa_fold.evaluate.check import Agreement, largest_difference

        agreement = Agreement.PASSES if self._options.get("passes") else Agreement.EXACT
        agreement = Agreement.PASSES if fired.keys() & {"whole_power_by_mul", "round_after_matmul"} else agreement
        agreement = Agreement.NARROWED if "narrow_f64_to_f32" in fired else agreement
        agreement = Agreement.FAST_MATH if self._options.get("fast_math") else agreement
        with self._read_back("--check", document, spelling, spelling.version) as (written, _):
            original = self._read(source, self._emit)[0].module
            with self.stage("Check"):
                difference = largest_difference(original, written.module, agreement)
        self.statistics.largest_difference = max(self.statistics.largest_difference or 0.0, difference)

    def _verify_roundtrip(self, source: Source) -> None:
        """Prints the input, reads that, and prints it again. The two texts have to be equal."""
        from hashlib import blake2b

        def digest(document: syntax.Document, spelling: versions.Spelling) -> bytes:
            versions.downgrade(document.module, spelling)
            hashed = blake2b()
            self._whole_output(document, spelling).write(lambda buffer, _: hashed.update(buffer))
            return hashed.digest()

        document, spelling = self._read(source)
        first = digest(document, spelling)
        is_mixed = isinstance(
            spelling, MixedSpelling
        )  # else the text may fit later versions too, which print otherwise
        with self._read_back("--verify-roundtrip", document, spelling, None if is_mixed else spelling.version) as again:
            if digest(*again) != first:
                raise FoldError("--verify-roundtrip failed: printed and read again, the input prints differently", 0)

    def _whole_output(self, document: syntax.Document, spelling: versions.Spelling) -> Printed:
        whole = self._print_options._replace(elide_elements_over=None, elide_resources_over=None, local_scope=False)
        return Printed(formats.write(document, spelling, whole, self._emits_bytecode), not self._emits_bytecode)

    @contextmanager
    def _read_back(
        self, flag: str, document: syntax.Document, spelling: versions.Spelling, emit: versions.Version | None
    ) -> Iterator[tuple[syntax.Document, versions.Spelling]]:
        """A downgraded document, printed with nothing elided and read again."""
        import tempfile

        with tempfile.TemporaryFile() as file:
            self._whole_output(document, spelling).write(lambda buffer, _: file.writelines([buffer]))
            file.seek(0)
            try:
                again = self._read(formats.source_of(FileInput(file, "<output>")), emit)
            except FoldError as error:
                raise FoldError(f"{flag} cannot read the output: {error.message}", 0) from None
            yield again

    def _report(self, source: Source, module: Op, evaluator: Evaluator) -> None:
        if not self._options.get("target"):
            self.statistics.lacking_types += lacking_types(module)
        if self._options.get("explain"):
            from tosa_fold.reports.explain import what_stayed

            self.statistics.stayed += what_stayed(module, source, evaluator.reasons, self._is_full)
        if self._options.get("view_op_graph"):
            from tosa_fold.reports.dot import op_graph

            self._log.write(op_graph(module))

    def _dump(self, when: str, step: Pass | FullJob, document: syntax.Document, spelling: versions.Spelling) -> None:
        if step.name in self._dumped.get(when, ()):
            from tosa_fold.reports.dumps import ir_dump

            self._log.write(ir_dump(when, step, document, spelling, self._print_options))


def _passes(options: Options) -> Sequence[Pass | FullJob]:
    pipeline, disabled = options.get("passes"), set[Rule]()
    if names := options.get("disable_patterns"):
        from tosa_fold.mlir_opt.passes import rules_named

        disabled = rules_named(names)
    is_full, target = pipeline is None and not options.get("no_fold"), options.get("target")
    if target is None and options.get("narrow_i64"):
        raise UsageError("--narrow-i64 goes with --target; without one, see --tosa-narrow-i64-to-i32")
    if target is not None:
        from tosa_fold.legalization import TargetJob
        from tosa_fold.target.names import parse_target

        if not is_full:
            raise UsageError("--target belongs to the full job, so it cannot go with pass flags or --no-fold")
        narrow_i64, fast_math = options.get("narrow_i64", False), options.get("fast_math", False)
        return [TargetJob(parse_target(target), narrow_i64, fast_math, disabled)]
    if is_full:
        return [FullJob(options.get("fast_math", False), disabled)]
    if pipeline and options.get("no_fold"):
        raise UsageError("--no-fold runs no pass, so it cannot go with one")
    if options.get("fast_math"):
        raise UsageError("--fast-math belongs to the full job, so it cannot go with pass flags or --no-fold")
    if not pipeline:
        return []
    from tosa_fold.mlir_opt.pipeline_text import parse_pipeline

    return parse_pipeline(pipeline, disabled)


def _print_options(options: Options) -> syntax.PrintOptions:
    given = {name: value for name, value in options.items() if name in syntax.PrintOptions._fields}
    return syntax.PrintOptions(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
