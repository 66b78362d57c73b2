"""From flags to a call of the API, and from its outcome to reports and an exit status."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import click

from tosa_fold import __version__
from tosa_fold.api import Options, Statistics, fold_file
from tosa_fold.cli import terminal
from tosa_fold.cli.flags import EXAMPLES, FLAGS
from tosa_fold.cli.llvm_style import LlvmStyleCommand
from tosa_fold.errors import FoldError, UsageError
from tosa_fold.files.output import is_stream, open_output

_CLOSED_PIPE, _INTERRUPTED = 141, 130  # what a shell reports for SIGPIPE and SIGINT


@click.command(
    cls=LlvmStyleCommand,
    params=list(FLAGS),
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.argument("input", required=False, type=click.Path(allow_dash=True, readable=False))
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.pass_context
def command(ctx: click.Context, /, input: str | None, output: str, **flags: Any) -> None:
    """Fold and canonicalize TOSA MLIR text. INPUT defaults to standard input.

    With no pass flag it does the full job: it folds all that is constant, cancels transposes, shares equal ops and
    weights, and cleans up, until nothing changes. Flags take one dash or two.
    """
    if flags["list_rules"]:
        from tosa_fold.reports.tables import rule_list

        return click.echo(rule_list())
    if input is None and os.isatty(0):
        ctx.fail("No input. Pipe it in, or name it: tosa-fold model.mlir -o folded.mlir")
    try:
        _fold("-" if input is None else input, output, flags)
    except FoldError as error:
        terminal.show_error(error)
        ctx.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        ctx.exit(_CLOSED_PIPE)
    except KeyboardInterrupt:
        ctx.exit(_INTERRUPTED)


def _fold(input: str, output: str, flags: dict[str, Any]) -> None:
    if flags["stats_json"] is not None:
        _check_json_path(flags["stats_json"], input, output)
    is_watched = terminal.is_terminal() and not flags["quiet"]
    prints = flags["view_op_graph"] or flags["print_ir_before_all"] or flags["print_ir_after_all"]
    has_room = is_watched and not prints and not (output == "-" and os.isatty(1))
    with terminal.progress_bar() if has_room else nullcontext() as on_progress:
        statistics = fold_file(input, output, **_options(flags), on_progress=on_progress)
    flags["summary"] = is_watched and not flags["stats"] and not is_stream(output)
    if any(flags[name] for name in ("summary", "stats", "stats_json", "explain", "timing", "check")):
        _report(statistics, flags)


def _options(flags: dict[str, Any]) -> dict[str, Any]:
    if flags["pass_flags"] and flags["passes"] is not None:
        raise UsageError("--pass-pipeline cannot go with single pass flags")
    return {
        **{name: value for name, value in flags.items() if name in Options.__annotations__},
        "passes": ",".join(flags["pass_flags"]) or flags["passes"],
        "input_shapes": _input_shapes(flags["input_shapes"]),
        "disable_patterns": [name for each in flags["disable_patterns"] for name in each.split(",")],
        "threads": 1 if flags["one_thread"] else None,
    }


def _input_shapes(settings: Sequence[str]) -> dict[str, list[int]]:
    shapes = {}
    for setting in settings:
        match = re.fullmatch(r"%?(\w+):([0-9]{1,18}(?:x[0-9]{1,18})*)?", setting)
        if match is None:
            raise UsageError(f"cannot read --input-shape={setting}; write it as arg0:1x3x224x224")
        if match[1] in shapes:
            raise UsageError(f"--input-shape names {match[1]} twice")
        shapes[match[1]] = [int(size) for size in match[2].split("x")] if match[2] else []
    return shapes


def _check_json_path(path: str, input: str, output: str) -> None:
    if not path or path in (input, output) or os.path.realpath(path) in map(os.path.realpath, (input, output)):
        raise UsageError("--stats-json needs a file of its own")
    if not is_stream(path) and not os.access(os.path.dirname(os.path.realpath(path)), os.W_OK):
        raise UsageError(f"cannot write '{path}': its folder is missing or read-only")


def _report(statistics: Statistics, flags: dict[str, Any]) -> None:
    import json

    from tosa_fold.reports import tables

    if flags["stats_json"]:
        content = f"{json.dumps(statistics.as_dict(), indent=2)}\n".encode()
        with open_output(flags["stats_json"], len(content)) as file:
            file.put(content, 0)
    reports = [
        flags["explain"] and tables.explanation(statistics.stayed),
        flags["stats"] and tables.comparison(statistics),
        flags["timing"] and tables.timing(statistics),
        flags["check"] and f"--check passed: the largest difference is {statistics.largest_difference or 0:.3g}",
        flags["summary"] and tables.summary(statistics),
    ]
    if any(reports):
        click.echo("\n\n".join(filter(None, reports)), err=True)
