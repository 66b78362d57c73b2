"""The command's flags, by the groups of its help."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.files.source import SEPARATOR
from tosa_fold.versions import EMIT_VERSIONS


class Flag:
    """A flag, declared as its help shows it: `-o, --output=FILE`, a switch as `--stats`, or `--flag[=VALUE]`.

    It sets the `option` of the Python API, which by default has the flag's own name. `implied` is its value when it
    stands alone, and `choices` are for the shell to complete.
    """

    def __init__(
        self, usage: str, help: str, option: str = "", implied: str | None = None, choices: Iterable[str] = ()
    ) -> None:
        self.usage, self.help, self.implied, self.choices = usage, help, implied, choices
        names, _, self.metavar = usage.replace("[=", "=").partition("=")
        self.names = names.split(", ")
        self.option = option or self.names[-1][2:].replace("-", "_")


def pass_flags() -> list[Flag]:
    """A flag for each pass. They are not in `FLAGS`, since the full job does not load the passes."""
    from tosa_fold.mlir_opt.passes import PASSES

    return [Flag(f"--{name}", declared.__doc__ or "") for name, declared in PASSES.items()]


PASS_GROUP = "Passes (only these run, in the order given)"
FLAGS = {
    "Folding": [
        Flag(
            "--target=NAME",
            "Make the model fit a back end, or fail: iree, tosa-1.0 or tosa-1.1, as in TOSA-1.0+INT+int16,"
            " or an NPU of Vela's, as in ethos-u85-256.",
            choices=["iree", "tosa-1.0", "tosa-1.1", "ethos-u55-128", "ethos-u65-256", "ethos-u85-256"],
        ),
        Flag("--narrow-i64", "With --target: every i64 value fits in 32 bits, so make it i32."),
        Flag("--vela-flags=TEXT", "With an Ethos-U target: the flags for Vela, in place of ExecuTorch's defaults."),
        Flag(
            "--max-growth=SIZE",
            "How much larger than what it frees a folded value may be: 0, 64MiB, inf. Default: 1MiB.",
        ),
        Flag("--fast-math", "Also rewrite where rounding or a non-finite result can change."),
        Flag("--input-shape=ARG:DIMS", "Fix an argument's shape, as in arg0:1x3x224x224 or ids:?x128. Repeatable."),
        Flag("--disable-patterns=RULE,...", "Leave these rules out."),
        Flag("--enable-patterns=RULE,...", "Run only these rules."),
        Flag("--no-fold", "Only read, verify and print."),
    ],
    PASS_GROUP: [
        Flag("-p, --pass-pipeline=TEXT", "Passes as in builtin.module(func.func(canonicalize,cse)).", "passes"),
    ],
    "Output": [
        Flag("-o, --output=FILE", "Where to write; it may be INPUT. Default: standard output."),
        Flag(
            "--emit=VERSION",
            f"Write for {', '.join(EMIT_VERSIONS)}. Default: the input's version.",
            choices=EMIT_VERSIONS,
        ),
        Flag("--emit-bytecode", "Write MLIR bytecode, as an output named *.mlirbc does too."),
        Flag("--emit-flatbuffer", "Write a TOSA flatbuffer, as an output named *.tosa does too."),
        Flag("--weights=FILE", "With --target=iree: put large constants into this safetensors file, as parameters."),
        Flag("--mlir-print-op-generic", "Print every op in generic form.", "generic"),
        Flag("--mlir-print-debuginfo", "Print locations.", "debuginfo"),
        Flag("--mlir-print-local-scope", "Print no aliases.", "local_scope"),
        Flag(
            "--mlir-elide-elementsattrs-if-larger=N",
            "Leave out inline data of more than N elements.",
            "elide_elements_over",
        ),
        Flag(
            "--mlir-elide-resource-strings-if-larger=N",
            "Leave out blobs of more than N characters.",
            "elide_resources_over",
        ),
        Flag(
            "--mlir-print-elementsattrs-with-hex-if-larger=N",
            "Print more than N elements as hex; -1 for never. Default: 100.",
            "hex_over",
        ),
    ],
    "Testing": [
        Flag("--check", "Run input and output on random data, and fail if they differ."),
        Flag("--check-input=FILE.npy", "Check on this data instead. Once for each argument.", "check_inputs"),
        Flag("--check-output=FILE.npy", "Also compare with this answer. Once for each result.", "check_outputs"),
        Flag("--split-input-file[=MARKER]", f"Treat the parts between `{SEPARATOR}` separately.", implied=SEPARATOR),
        Flag("--output-split-marker=MARKER", "What to print between those parts."),
        Flag("--verify-diagnostics[=only-expected]", "Succeed if the errors are those announced.", implied="all"),
        Flag("--verify-each", "Verify after each pass too."),
        Flag("--verify-roundtrip", "Fail unless the input, printed and read again, prints the same."),
        Flag("--mlir-print-op-on-diagnostic", "Show the op that the verifier refuses.", "print_op_on_diagnostic"),
        Flag("--allow-unregistered-dialect", "Always on: unknown ops pass through."),
    ],
    "Reports": [
        Flag("--stats", "Show ops and weights before and after, and the rules that fired."),
        Flag("--stats-json=FILE", "Write the same as JSON."),
        Flag("--explain", "Say why ops on constants stayed."),
        Flag("--view-op-graph", "Print the resulting graph as Graphviz DOT."),
        Flag("--mlir-print-ir-before-all", "Print the IR before each pass.", "print_ir_before_all"),
        Flag("--mlir-print-ir-after-all", "Print the IR after each pass.", "print_ir_after_all"),
        Flag("--mlir-print-ir-before=PASS,...", "Print the IR before these passes.", "print_ir_before"),
        Flag("--mlir-print-ir-after=PASS,...", "Print the IR after these passes.", "print_ir_after"),
        Flag("--mlir-timing", "Show the time of each stage."),
        Flag("-q, --quiet", "Show no summary, no table of Vela's estimates and no progress bar."),
    ],
    "Other": [
        Flag("--mlir-disable-threading", "Use one thread."),
        Flag("--list-rules", "List the rules and exit."),
        Flag("--version", "Show the version and exit."),
        Flag("-h, --help", "Show this message and exit."),
    ],
}
