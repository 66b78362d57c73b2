"""From a command line to a call of the API, and from its outcome to reports and an exit status."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from typing import Any

from tosa_fold import __version__
from tosa_fold.api import Options, Statistics, fold_file
from tosa_fold.cli import terminal
from tosa_fold.cli.arguments import parse
from tosa_fold.errors import FoldError, UsageError, printable
from tosa_fold.files.output import Printed, is_stream, save

_COMPLETE = "_TOSA_FOLD_COMPLETE"


def run(arguments: Iterable[str]) -> int:
    """Does what the arguments say, and gives the exit status."""
    if instruction := os.environ.get(_COMPLETE):
        from tosa_fold.cli.help import complete

        return complete(_COMPLETE, instruction)
    try:
        input, given = parse(arguments)
        if answer := _about_itself(given):
            save({"-": Printed([answer, "\n"])})
        elif input is None and os.isatty(0):
            raise UsageError("no input; pipe it in, or name it: tosa-fold model.mlir -o folded.mlir")
        else:
            _fold("-" if input is None else input, given.get("output", "-"), given)
    except FoldError as error:
        terminal.show_error(error)
        return 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:
        return 141  # as a shell reports SIGPIPE
    return 0


def _about_itself(flags: Mapping[str, Any]) -> str:
    if flags.get("help"):
        from tosa_fold.cli.help import help_text

        return help_text()
    if flags.get("list_rules"):
        from tosa_fold.reports.tables import rule_list

        return rule_list()
    return f"tosa-fold {__version__}" if flags.get("version") else ""


def _fold(input: str, output: str, given: Mapping[str, Any]) -> None:
    options = {name: value for name, value in given.items() if name in Options.__annotations__}
    flags: dict[str, Any] = defaultdict(lambda: None, given)
    if flags["stats_json"] is not None:
        _check_json_path(flags["stats_json"], input, output, flags["weights"] or output)
    is_watched = terminal.is_terminal() and not flags["quiet"]
    prints = flags["view_op_graph"] or any(name.startswith("print_ir") for name in given)
    has_room = is_watched and not prints and not (output == "-" and os.isatty(1))
    with terminal.progress_bar() if has_room else nullcontext() as on_progress:
        threads = 1 if flags["mlir_disable_threading"] else None
        statistics = fold_file(input, output, **options, threads=threads, on_progress=on_progress)
    if statistics.changes:
        terminal.say(printable(f"note: {'; '.join(statistics.changes)}"))
    flags["summary"] = is_watched and not flags["stats"] and not is_stream(output)
    flags["check"] = statistics.largest_difference is not None
    flags["vela"] = statistics.vela and not flags["quiet"]
    if any(flags[name] for name in ("summary", "vela", "stats", "stats_json", "explain", "mlir_timing", "check")):
        _report(statistics, flags)


def _check_json_path(path: str, *others: str) -> None:
    if not path or path in others or os.path.realpath(path) in map(os.path.realpath, others):
        raise UsageError("--stats-json needs a file of its own")
    places = [os.path.dirname(os.path.realpath(path)), *filter(os.path.exists, [path])]
    if os.path.isdir(path) or not (is_stream(path) or all(os.access(place, os.W_OK) for place in places)):
        raise UsageError(f"cannot write '{path}': --stats-json needs a writable file in a writable folder")


def _report(statistics: Statistics, flags: Mapping[str, Any]) -> None:
    from tosa_fold.reports import tables

    if flags["stats_json"]:
        import json

        save({flags["stats_json"]: Printed([json.dumps(statistics.as_dict(), indent=2), "\n"])})
    reports = [
        flags["explain"] and tables.explanation(statistics.stayed),
        flags["stats"] and tables.comparison(statistics),
        flags["vela"] and statistics.vela and tables.estimates(statistics.vela),
        flags["mlir_timing"] and tables.timing(statistics),
        flags["check"] and _verdict(statistics),
        flags["summary"] and tables.summary(statistics),
    ]
    if any(reports):
        terminal.say("\n\n".join(filter(None, reports)))


def _verdict(statistics: Statistics) -> str:
    count = f"{statistics.compared_values:,} {'value' if statistics.compared_values == 1 else 'values'}"
    passed = f"--check passed: the largest difference is {statistics.largest_difference:.3g} in {count}"
    return "\n".join([passed, *[printable(f"note: {note}") for note in statistics.unchecked]])
