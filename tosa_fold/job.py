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
from tosa_fold.files.input import Input
from tosa_fold.files.output import Printed
from tosa_fold.files.source import SEPARATOR, Source
from tosa_fold.files.store import Store
from tosa_fold.files.threads import THREADS
from tosa_fold.formats import Format, Pieces
from tosa_fold.ir.graph import Op
from tosa_fold.ops.verifier import verify, verify_again
from tosa_fold.options import Options, check_options, output_format, parse_size
from tosa_fold.pipeline import FullJob
from tosa_fold.reports.statistics import Census, Statistics, lacking_types
from tosa_fold.rewrite.context import Context
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.selection import chosen_passes

if TYPE_CHECKING:  # the full job does not load the passes
    from tosa_fold.mlir_opt.base import Pass


class Job:
    """One run with one set of options. It owns what its output still reads, so close it after that is written."""

    def __init__(self, options: Options) -> None:
        check_options(options)
        self.format = output_format(options)
        is_newest = options.get("target") is not None or self.format is Format.FLATBUFFER
        emit = options.get("emit") or ("llvm24" if is_newest else None)
        max_growth = options.get("max_growth")
        if emit is not None and emit not in versions.EMIT_VERSIONS:
            raise UsageError(f"cannot emit '{emit}'; the versions are {', '.join(versions.EMIT_VERSIONS)}")
        self.statistics = Statistics()
        self.threads = options.get("threads") or THREADS
        self._options = options
        self._emit = None if emit is None else versions.EMIT_VERSIONS[emit]
        self._max_growth = DEFAULT_MAX_GROWTH if max_growth is None else parse_size(max_growth)
        self._is_full = options.get("passes") is None and not options.get("no_fold")
        self._passes = chosen_passes(options)
        self._print_options = _print_options(options)._replace(fixpoint=self._is_full)
        self._dumped: dict[str, Sequence[str]] = {}
        if any(value for name, value in options.items() if name.startswith("print_ir")):
            from tosa_fold.reports.dumps import dumped_passes

            self._dumped = dumped_passes(options)
        self._log = options.get("log") or sys.stderr
        self._store = Store()
        self._modules: list[Op] = []
        self._failures: list[FoldError] = []
        self._is_empty = True  # no case so far had an op, or a fault

    def run(self, input: Input) -> Printed:
        """A case that fails prints as nothing, and is raised by `raise_failures`."""
        with self.stage("Parser"):
            source = formats.source_of(input, self.threads)
        marker = self._options.get("split_input_file")
        cases = source.cases(marker if isinstance(marker, str) else SEPARATOR) if marker else [source]
        between = self._options.get("output_split_marker", SEPARATOR) + "\n"
        pieces = [piece for case in cases for piece in (between, *self._run_case(case))]
        if self._is_full and self._is_empty:  # as when the exporter before us in a pipe has failed
            raise source.locate(FoldError("the input is empty", 0))
        input.check_unchanged()
        return Printed(pieces[1:], as_hex=self.format is Format.TEXT)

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
            failure, self._is_empty = case.locate(error), False
        if mode := self._options.get("verify_diagnostics"):
            from tosa_fold.reports.expectations import unmet_expectations

            self._failures += unmet_expectations(case, failure, only_expected=mode == "only-expected")
        elif failure:
            self._failures.append(failure)
        return pieces

    def _fold(self, source: Source) -> Pieces:
        if self._options.get("verify_roundtrip"):
            from tosa_fold.self_checks import verify_roundtrip

            verify_roundtrip(source, self._read, self._whole_output)
        for attempt in ATTEMPTS[:-1]:
            with suppress(Overspent):
                return self._fold_within(attempt, source)
        return self._fold_within(ATTEMPTS[-1], source)

    def _read(
        self, source: Source, emit: versions.Version | None = None
    ) -> tuple[syntax.Document, versions.OutputVersion]:
        with self.stage("Parser"):
            document = formats.read(source)
            self._modules.append(document.module)
            spelling = versions.upgrade(document.module, document.evidence, emit, fixpoint=self._is_full)
        self._verify(verify, document, spelling)
        return document, spelling

    def _verify(self, check: Callable[[Op], None], document: syntax.Document, spelling: versions.OutputVersion) -> None:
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
        self._is_empty &= not document.evidence.has_module and module.regions[0][0].first is None
        before = Census.of(module)
        if shapes := options.get("input_shapes"):
            from tosa_fold.rules.input_shapes import fix_input_shapes

            context = Context.outside_passes(module, self._store)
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
            pieces = formats.write(document, spelling, self._print_options, self.format)
        if options.get("check"):
            self._check(source, self._whole_output(document, spelling), spelling.version, fired)
        return pieces

    def _run_passes(self, document: syntax.Document, spelling: versions.OutputVersion, context: Context) -> None:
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

    def _check(self, source: Source, output: Printed, version: versions.Version, fired: Counter[str]) -> None:
        from tosa_fold.self_checks import agreement, check_output

        original = self._read(source, self._emit)[0]
        with self.stage("Check"):
            difference = check_output(original, output, version, agreement(self._options, fired), self._read)
        self.statistics.largest_difference = max(self.statistics.largest_difference or 0.0, difference)

    def _whole_output(self, document: syntax.Document, spelling: versions.OutputVersion) -> Printed:
        whole = self._print_options._replace(elide_elements_over=None, elide_resources_over=None, local_scope=False)
        return Printed(formats.write(document, spelling, whole, self.format), self.format is Format.TEXT)

    def _report(self, source: Source, module: Op, evaluator: Evaluator) -> None:
        if not self._options.get("target"):
            self.statistics.lacking_types += lacking_types(module)
        if self._options.get("explain"):
            from tosa_fold.reports.explain import what_stayed

            self.statistics.stayed += what_stayed(module, source, evaluator.reasons, self._is_full)
        if self._options.get("view_op_graph"):
            from tosa_fold.reports.dot import op_graph

            self._log.write(op_graph(module))

    def _dump(
        self, when: str, step: Pass | FullJob, document: syntax.Document, spelling: versions.OutputVersion
    ) -> None:
        if step.name in self._dumped.get(when, ()):
            from tosa_fold.reports.dumps import ir_dump

            self._log.write(ir_dump(when, step, document, spelling, self._print_options))


def _print_options(options: Options) -> syntax.PrintOptions:
    given = {name: value for name, value in options.items() if name in syntax.PrintOptions._fields}
    return syntax.PrintOptions(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
