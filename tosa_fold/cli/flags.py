"""The command's flags. Most are named here after the option of the Python API that they set."""

from __future__ import annotations

from functools import partial

import click

from tosa_fold.cli.llvm_style import Flag
from tosa_fold.eras import TARGETS
from tosa_fold.files.source import SEPARATOR
from tosa_fold.mlir_opt.passes import PASSES

EXAMPLES = """\
Examples:
  tosa-fold model.mlir -o folded.mlir --stats
  tosa-fold model.mlir --input-shape=arg0:1x3x224x224 --fast-math -o out.mlir
  tosa-fold --no-fold --emit=llvm24 model.mlir | iree-compile - ...
  tosa-fold --split-input-file --canonicalize test.mlir | FileCheck test.mlir
"""

_GROUPS = ("Folding", "Passes (only these run, in the order given)", "Output", "Testing", "Reports", "Other")
_folding, _passes, _printing, _testing, _reports, _other = (partial(Flag, group) for group in _GROUPS)


def _switch(group: partial[Flag], *names: str, help: str) -> Flag:
    return group(*names, is_flag=True, help=help)


def _count(flag: str, name: str, help: str, lowest: int = 0) -> Flag:
    def checked(ctx: click.Context, parameter: click.Parameter, value: int | None) -> int | None:
        if value is not None and value < lowest:
            raise click.BadParameter(f"{value} is below {lowest}")
        return value

    return _printing(flag, name, type=int, metavar="N", callback=checked, help=help)


FLAGS = [
    _folding(
        "--max-growth",
        metavar="SIZE",
        help="How much larger than what it frees a folded value may be: 0, 64MiB, inf. Default: 1MiB.",
    ),
    _switch(_folding, "--fast-math", help="Also rewrite where rounding or a non-finite result can change."),
    _folding(
        "--input-shape",
        "input_shapes",
        metavar="ARG:DIMS",
        multiple=True,
        help="Fix an argument's shape, as in arg0:1x3x224x224. Repeatable.",
    ),
    _folding("--disable-patterns", metavar="RULE,...", multiple=True, help="Leave these rules out."),
    _switch(_folding, "--no-fold", help="Only read, verify and print."),
    *[_passes(f"--{name}", is_flag=True, expose_value=False, help=each.__doc__) for name, each in PASSES.items()],
    _passes(
        "--pass-pipeline",
        "-p",
        "passes",
        metavar="TEXT",
        help="Passes as in builtin.module(func.func(canonicalize,cse)).",
    ),
    _printing(
        "-o",
        "--output",
        type=click.Path(allow_dash=True, readable=False),
        default="-",
        metavar="FILE",
        help="Where to write; it may be INPUT. Default: standard output.",
    ),
    _printing(
        "--emit",
        type=click.Choice(list(TARGETS)),
        metavar="VERSION",
        help=f"Write for {', '.join(TARGETS)}. Default: the input's version.",
    ),
    _switch(_printing, "--mlir-print-op-generic", "generic", help="Print every op in generic form."),
    _switch(_printing, "--mlir-print-debuginfo", "debuginfo", help="Print locations."),
    _switch(_printing, "--mlir-print-local-scope", "local_scope", help="Print no aliases."),
    _count(
        "--mlir-elide-elementsattrs-if-larger", "elide_elements_over", "Leave out inline data of more than N elements."
    ),
    _count(
        "--mlir-elide-resource-strings-if-larger", "elide_resources_over", "Leave out blobs of more than N characters."
    ),
    _count(
        "--mlir-print-elementsattrs-with-hex-if-larger",
        "hex_over",
        "Print more than N elements as hex; -1 for never. Default: 100.",
        -1,
    ),
    _switch(_testing, "--check", help="Run input and output on random data, and fail if they differ."),
    _testing(
        "--split-input-file",
        implied=SEPARATOR,
        metavar="[=MARKER]",
        help=f"Treat the parts between `{SEPARATOR}` lines separately.",
    ),
    _testing("--output-split-marker", default=SEPARATOR, metavar="MARKER", help="What to print between those parts."),
    _testing(
        "--verify-diagnostics",
        implied="all",
        type=click.Choice(["all", "only-expected"]),
        metavar="[=only-expected]",
        help="Succeed if the errors are those of the expected-error comments.",
    ),
    _switch(_testing, "--verify-each", help="Verify after each pass too."),
    _testing(
        "--allow-unregistered-dialect", is_flag=True, expose_value=False, help="Always on: unknown ops pass through."
    ),
    _switch(_reports, "--stats", help="Show ops and weights before and after, and the rules that fired."),
    _reports(
        "--stats-json",
        type=click.Path(dir_okay=False, writable=True, readable=False),
        metavar="FILE",
        help="Write the same as JSON.",
    ),
    _switch(_reports, "--explain", help="Say why each op on constants stayed."),
    _switch(_reports, "--view-op-graph", help="Print the resulting graph as Graphviz DOT."),
    _switch(_reports, "--mlir-print-ir-before-all", "print_ir_before_all", help="Print the IR before each pass."),
    _switch(_reports, "--mlir-print-ir-after-all", "print_ir_after_all", help="Print the IR after each pass."),
    _switch(_reports, "--mlir-timing", "timing", help="Show the time of each stage."),
    _switch(_reports, "-q", "--quiet", help="Show no summary and no progress bar on a terminal."),
    _switch(_other, "--mlir-disable-threading", "one_thread", help="Use one thread."),
    _switch(_other, "--list-rules", help="List the rules and exit."),
]
