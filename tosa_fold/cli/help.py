"""`--help` and the shell's completion, both by click. Other runs do not wait for it to load."""

from __future__ import annotations

import click
from click.shell_completion import shell_complete

from tosa_fold.cli.flags import FLAGS, PASS_GROUP, Flag, pass_flags

_GROUPS = {**FLAGS, PASS_GROUP: [*pass_flags(), *FLAGS[PASS_GROUP]]}
_ABOUT = """Fold and canonicalize TOSA MLIR. INPUT defaults to standard input.

With no pass flag it does the full job: it folds all that is constant, cancels transposes, shares equal ops and
weights, and cleans up, until nothing changes. Flags take one dash or two, and @FILE reads more of them."""
_EXAMPLES = """
Examples:
  tosa-fold model.mlir -o folded.mlir --stats
  tosa-fold model.mlir --input-shape=arg0:1x3x224x224 --fast-math -o out.mlir
  tosa-fold --target=iree exported.mlir | iree-compile - ...
  tosa-fold --split-input-file --canonicalize test.mlir | FileCheck test.mlir"""


def help_text() -> str:
    formatter = click.HelpFormatter()
    formatter.write_usage("tosa-fold", "[OPTIONS] [INPUT]")
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text(_ABOUT)
    for group, flags in _GROUPS.items():
        with formatter.section(group):
            formatter.write_dl([(flag.usage, flag.help) for flag in flags], col_max=24)
    return formatter.getvalue() + _EXAMPLES


def complete(variable: str, instruction: str) -> int:
    """Answers a shell that asks through an environment variable, and gives the exit status."""
    options = [_option(flag) for flags in _GROUPS.values() for flag in flags]
    command = click.Command("tosa-fold", params=[*options, click.Argument(["input"], type=click.Path())])
    return shell_complete(command, {"help_option_names": []}, "tosa-fold", variable, instruction)


def _option(flag: Flag) -> click.Option:
    if not flag.metavar or flag.implied:
        return click.Option(flag.names, is_flag=True, help=flag.help)
    kind = click.Path() if flag.metavar == "FILE" else click.Choice(list(flag.choices))
    return click.Option(flag.names, type=kind, help=flag.help)
