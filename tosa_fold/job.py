"""One run, stage by stage: read, upgrade, verify, rewrite, check, downgrade, print."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

from tosa_fold import formats, syntax, versions
from tosa_fold.errors import FoldError, UsageError
from tosa_fold.evaluate.budget import DEFAULT_MAX_GROWTH, FIRST_ATTEMPT, Attempt, Budget, Overspent
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.files.input import Input
from tosa_fold.files.output import Printed
from tosa_fold.files.source import SEPARATOR, Source
from tosa_fold.files.store import Store
from tosa_fold.files.threads import THREADS
from tosa_fold.formats import Format, Pieces
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ops.verifier import verify, verify_again
from tosa_fold.options import Options, check_options, output_format, parse_size
from tosa_fold.pipeline import FullJob
from tosa_fold.reports.statistics import Census, Statistics, lacking_types, rounding_notes
from tosa_fold.rewrite.context import Context, Journal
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
        self._passes = chosen_passes(options, self.statistics)
        self._print_options = _print_options(options)._replace(fixpoint=self._is_full)
        self._dumped: dict[str, Sequence[str]] = {}
        if any(value for name, value in options.items() if name.startswith("print_ir")):
            from tosa_fold.reports.dumps import dumped_passes

            self._dumped = dumped_passes(options)
        self._check = None
        if options.get("check") or options.get("check_inputs") or options.get("check_outputs"):
            from tosa_fold.checks.check import Check

            self._check = Check(options, self.statistics)
        self.weights, self._parameters = os.fspath(options.get("weights") or ""), dict[str, Elements]()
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

    def weights_file(self) -> dict[str, Printed]:
        """What `weights` asks for, by its path, or nothing."""
        if not self.weights:
            return {}
        from tosa_fold.weights import safetensors

        return {self.weights: safetensors.write(self._parameters)}

    def raise_failures(self) -> None:
        if self._failures:
            self._failures[0].notes += self._failures[1:]
            raise self._failures[0]

    def close(self) -> None:
        self._store.close()
        self._parameters.clear()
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
            from tosa_fold.checks.roundtrip import verify_roundtrip

            # A model in MLIR may fit a flatbuffer only once it is rewritten.
            is_unfit = self.format is Format.FLATBUFFER and formats.format_of(source) is not Format.FLATBUFFER
            verify_roundtrip(source, self._read, partial(self._whole_output, format=Format.TEXT if is_unfit else None))
        attempt = FIRST_ATTEMPT
        while True:
            try:
                return self._fold_within(attempt, source)
            except Overspent as overspent:
                attempt = overspent.next_attempt(attempt)

    def _read(
        self, source: Source, emit: versions.Version | None = None
    ) -> tuple[syntax.Document, versions.OutputVersion]:
        with self.stage("Parser"):
            document = formats.read(source)
            self._modules.append(document.module)
            version = versions.upgrade(document.module, document.evidence, emit, fixpoint=self._is_full)
        self._verify(verify, document, version)
        return document, version

    def _verify(self, check: Callable[[Op], None], document: syntax.Document, version: versions.OutputVersion) -> None:
        try:
            with self.stage("Verifier"):
                check(document.module)
        except FoldError as error:
            if self._options.get("print_op_on_diagnostic") and not self._options.get("verify_diagnostics"):
                from tosa_fold.reports.dumps import note_current_ops

                note_current_ops(error, document, version)
            raise

    def _fold_within(self, attempt: Attempt, source: Source) -> Pieces:
        self._drop_modules()
        document, version = self._read(source, self._emit)
        module, before = document.module, Census.of(document.module)
        self._is_empty &= _is_blank(document)
        context = self._rewrite(attempt, document, version, Journal())
        after = Census.of(module)
        if self._is_full:  # rules that copy a weight add to the model too
            context.budget.check_total(after.weight_bytes - before.weight_bytes)
        self.statistics.add(before, after, context.fired)
        self._report(source, module, context)
        with self.stage("Printer"):
            self._extract_parameters(module)
            versions.downgrade(module, version)
            pieces = formats.write(document, version, self._print_options, self.format)
        if self._check:
            original, output = self._read(source, self._emit)[0].module, self._whole_output(document, version)
            with self.stage("Check"), self._as_written(output, version.version) as written:
                self._check.run(original, written, context.journal, partial(self._replay, attempt, source))
        return pieces

    def _rewrite(
        self, attempt: Attempt, document: syntax.Document, version: versions.OutputVersion, journal: Journal
    ) -> Context:
        module, fired, changes = document.module, Counter[str](), list[str]()
        if shapes := self._options.get("input_shapes"):
            from tosa_fold.rules.input_shapes import fix_input_shapes

            fix_input_shapes(module, {name: tuple(shape) for name, shape in shapes.items()}, self._rewriter(module))
        for frugal in attempt:
            budget = Budget(module, self._max_growth, frugal, has_splats=self.format is not Format.FLATBUFFER)
            evaluator = Evaluator(budget, self._store, self._is_full)
            context = Context(evaluator, version.knows, fired)
            context.journal, context.changes = journal, changes
            self._run_passes(document, version, context)
        return context

    def _replay(self, attempt: Attempt, source: Source, steps: int) -> Op:
        """The module after so many rules, for a check that has failed."""
        (document, version), journal = self._read(source, self._emit), Journal()
        journal.fuel, self._dumped = steps, {}
        with suppress(FoldError):  # a target refuses what is half done
            self._rewrite(attempt, document, version, journal)
        return document.module

    def _rewriter(self, module: Op) -> Rewriter:
        return Rewriter(Context.outside_passes(module, self._store))

    def _run_passes(self, document: syntax.Document, version: versions.OutputVersion, context: Context) -> None:
        options, module, unverified = self._options, document.module, False
        for step in () if self._is_full and _is_blank(document) else self._passes:  # a target would refuse it
            fired = context.fired.total()
            self._dump("before", step, document, version)
            with self.stage(step.name):
                step.run(module, context)
                if self._is_full and versions.lower_for_consumer(module, version):
                    step.run(module, context)
            unverified |= context.fired.total() > fired
            if unverified and (options.get("verify_each") or step is self._passes[-1]):
                self._verify(verify_again, document, version)
            self._dump("after", step, document, version)

    def _extract_parameters(self, module: Op) -> None:
        if self.weights:
            from tosa_fold.weights.parameters import extract_parameters

            self._parameters |= extract_parameters(module, self._rewriter(module), self.threads)
            self.statistics.parameters = len(self._parameters)
            self.statistics.parameter_bytes = sum(held.size for held in self._parameters.values())

    @contextmanager
    def _as_written(self, output: Printed, version: versions.Version) -> Iterator[Op]:
        """The module that a consumer gets from the output and its weights."""
        from tosa_fold.checks.roundtrip import read_back, written
        from tosa_fold.weights import parameters, safetensors

        with read_back("--check", output, version, self._read) as (document, _), ExitStack() as files:
            for weights in self.weights_file().values():
                data = safetensors.read(files.enter_context(written(weights)))
                parameters.restore_parameters(document.module, data, self._rewriter(document.module))
            yield document.module

    def _whole_output(
        self, document: syntax.Document, version: versions.OutputVersion, format: Format | None = None
    ) -> Printed:
        format = format or self.format
        whole = self._print_options._replace(elide_elements_over=None, elide_resources_over=None, local_scope=False)
        return Printed(formats.write(document, version, whole, format), format is Format.TEXT)

    def _report(self, source: Source, module: Op, context: Context) -> None:
        self.statistics.changes += context.changes
        if self._options.get("target") and not self._options.get("fast_math"):
            self.statistics.changes += rounding_notes(context.journal)
        if not self._options.get("target"):
            self.statistics.lacking_types += lacking_types(module)
        if self._options.get("explain"):
            from tosa_fold.reports.explain import what_stayed

            self.statistics.stayed += what_stayed(module, source, context.evaluator.reasons, self._is_full)
        if self._options.get("view_op_graph"):
            from tosa_fold.reports.dot import op_graph

            self._log.write(op_graph(module))

    def _dump(
        self, when: str, step: Pass | FullJob, document: syntax.Document, version: versions.OutputVersion
    ) -> None:
        if step.name in self._dumped.get(when, ()):
            from tosa_fold.reports.dumps import ir_dump

            self._log.write(ir_dump(when, step, document, version, self._print_options))


def _is_blank(document: syntax.Document) -> bool:
    return not document.evidence.has_module and document.module.regions[0][0].first is None


def _print_options(options: Options) -> syntax.PrintOptions:
    given = {name: value for name, value in options.items() if name in syntax.PrintOptions._fields}
    return syntax.PrintOptions(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
