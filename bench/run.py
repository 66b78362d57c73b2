"""Times tosa-fold beside mlir-opt, in turns, and prints Markdown tables.

usage: python bench/run.py [--models FOLDER] [--runs N] [--only TEXT] [GROUP...]
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import inputs

OURS = shlex.quote(str(Path(sysconfig.get_path("scripts"), "tosa-fold")))
PYTHON = shlex.quote(sys.executable)
PEER = "mlir-opt-22"
PEER_PASSES = "--canonicalize --tosa-layerwise-constant-fold --tosa-reduce-transposes --canonicalize --cse"
VERSUS = ("Workload", "tosa-fold", "mlir-opt", "Speed-up", "Our memory", "Its memory", "Share")
# Prints how long the call takes, with its imports: the caller already holds the text.
STRING_CALL = (
    "import sys, time; text = open(sys.argv[1]).read(); start = time.perf_counter(); "
    "import tosa_fold; tosa_fold.fold(text); print(time.perf_counter() - start)"
)


class Bench:
    def __init__(self, folder, options):
        self.input, self.output, self.options = Path(folder, "in.mlir"), Path(folder, "out.mlir"), options
        self.models = sorted(options.models.glob("*.mlir")) if options.models else []

    def measure(self, *commands):
        """For each shell command, the median seconds and the peak MB. The first turn only warms the caches."""
        turns = [[self._run(command) for command in commands] for _ in range(self.options.runs + 1)][1:]
        return [(statistics.median(s for s, _ in runs), max(m for _, m in runs)) for runs in zip(*turns)]

    def _run(self, command):
        self.output.unlink(missing_ok=True)
        start = time.perf_counter()
        with subprocess.Popen(["bash", "-o", "pipefail", "-c", command], stdout=subprocess.PIPE) as process:
            own_time = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {command}")
        return float(own_time or time.perf_counter() - start), usage.ru_maxrss * 1024 / 1e6

    def write(self, pieces):
        with self.input.open("w") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())  # or the disk would be busy with it during the first runs
        return self.input

    def command(self, path, flags="", tool=OURS):
        return f"{tool} {flags} {shlex.quote(str(path))} -o {self.output}"

    def versus(self, name, source, flags="", our_flags=""):
        if self.options.only in name:
            path = source if isinstance(source, Path) else self.write(source)
            commands = self.command(path, f"{flags} {our_flags}"), self.command(path, f"{flags} {PEER_PASSES}", PEER)
            (ours, our_memory), (peer, peer_memory) = self.measure(*commands)
            memory = f"{our_memory:.0f} MB", f"{peer_memory:.0f} MB", f"{our_memory / peer_memory:.0%}"
            row(name, f"{ours:.3f} s", f"{peer:.3f} s", f"{peer / ours:.2f}x", *memory)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def table(*header):
    print()
    row(*header)
    row("---", *["---:"] * (len(header) - 1))


def models(bench):
    table(*VERSUS)
    for path in bench.models:
        bench.versus(f"{path.stem} ({path.stat().st_size / 1e6:.0f} MB)", path)
        if path.stem == "resnet50":
            bench.versus("resnet50, `--fast-math`", path, our_flags="--fast-math")


def weights(bench):
    table(*VERSUS)
    for element in inputs.WIDTHS:
        for home in ("resources", "inline hex"):
            text = inputs.transposed_weights(200, element, inline=home != "resources")
            bench.versus(f"200 MB, all transposed: {element}, {home}", text)
    bench.versus("4 GB, all transposed: f32, resources", inputs.transposed_weights(4000))


def text(bench):
    table(*VERSUS)
    bench.versus("100,000 ops in repeating layers", inputs.repeating_layers(100_000))
    bench.versus("1,000 cases, `--split-input-file`", inputs.many_cases(1000), "--split-input-file")
    bench.versus("A million floats as a decimal list", inputs.decimal_list(1_000_000))


def start(bench):
    table("A lit test of ten lines", "tosa-fold", "mlir-opt", "Importing numpy, lark, click", "Ratio to that")
    for name, with_data in (("folds data", True), ("touches no data", False)):
        path, imports = bench.write(inputs.lit_test(with_data)), f"{PYTHON} -c 'import numpy, lark, click'"
        times = [s for s, _ in bench.measure(bench.command(path), bench.command(path, PEER_PASSES, PEER), imports)]
        row(name, *[f"{each:.3f} s" for each in times], f"{times[0] / times[2]:.2f}x")


def interfaces(bench):
    table("Model", "File to file", "Through pipes", "`cat` in its place", "Python string", "`--no-fold --emit=llvm19`")
    for path in (each for each in bench.models if bench.options.only in each.stem):
        quoted = shlex.quote(str(path))
        pipes = [f"cat {quoted} | {tool} | cat > {bench.output}" for tool in (OURS, "cat")]
        string, translation = f"{PYTHON} -c '{STRING_CALL}' {quoted}", bench.command(path, "--no-fold --emit=llvm19")
        row(path.stem, *[f"{s:.3f} s" for s, _ in bench.measure(bench.command(path), *pipes, string, translation)])


def growth(bench):
    table("Input", "5,000 of them", "50,000", "Time grows", "Memory grows")
    for name, make in {
        "Constant ops in a chain": inputs.constant_chain,
        "Transposes and elementwise ops in a chain": inputs.transpose_chain,
        "Users of one value": inputs.many_users,
        "Inputs of one concat": inputs.wide_concat,
        "Constants that differ in their last bytes": inputs.near_equal_constants,
        "Ops, in functions of five": inputs.many_functions,
        "Blobs": inputs.many_blobs,
    }.items():
        if bench.options.only in name:
            small, large = (bench.measure(bench.command(bench.write(make(size))))[0] for size in (5_000, 50_000))
            row(name, f"{small[0]:.2f} s", f"{large[0]:.2f} s", *[f"{b / a:.1f}x" for a, b in zip(small, large)])


def kernels(bench):
    print(flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name("kernel_speed.py")], check=True)


def main():
    groups = {each.__name__: each for each in (models, weights, text, start, interfaces, growth, kernels)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(groups)}; default: all")
    parser.add_argument("--models", type=Path, help="a folder of real models, as export_models.py makes")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each command")
    parser.add_argument("--only", default="", help="only the workloads with this in their name")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(groups):
        parser.error(f"no such group: {', '.join(unknown)}")
    if not shutil.which(PEER):
        parser.error(f"{PEER} is not on PATH (Debian: mlir-22-tools)")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.groups or groups:
            groups[name](Bench(folder, options))


if __name__ == "__main__":
    main()
