"""Times tosa-fold beside mlir-opt, and prints Markdown tables.

The commands of a row run in turns, with the old output deleted first. A time is the best wall time of its runs, memory
is the peak resident size, and a speed-up is mlir-opt's best time over ours. With --baseline, another release takes
turns too, and a last column has each of our times as a share of its time.
"""

import argparse
import compileall
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import NamedTuple

import graphs
import inputs

SCRIPTS = sysconfig.get_path("scripts")
OURS = shlex.quote(str(Path(SCRIPTS, "tosa-fold")))
PEER = "mlir-opt-22"
PEER_PASSES = "--canonicalize --tosa-layerwise-constant-fold --tosa-reduce-transposes --canonicalize --cse"
TIME_LIMIT = 120  # seconds for one run
# Prints how long the call takes, with its imports: the caller already holds the text.
STRING_CALL = (
    "import sys, time; text = open(sys.argv[1]).read(); start = time.perf_counter(); "
    "import tosa_fold; tosa_fold.fold(text); print(time.perf_counter() - start)"
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Failed(Exception):
    pass


class Bench:
    """Runs shell commands in a scratch folder."""

    def __init__(self, folder, runs, baseline=None):
        self.folder, self.output, self.runs = Path(folder), Path(folder, "out"), runs
        self.baseline, self.shares = baseline, []

    def command(self, path, flags="", tool=OURS):
        return f"exec {tool} {flags} {shlex.quote(str(path))} -o {self.output}"

    def measure(self, *commands):
        twins = {ours: ours.replace(SCRIPTS, self.baseline) for ours in commands if self.baseline and SCRIPTS in ours}
        every = [*commands, *twins.values()]
        turns = zip(*[[self.run(command) for command in every] for _ in range(self.runs)])
        costs = [Cost(min(run.seconds for run in runs), max(run.megabytes for run in runs)) for runs in turns]
        self.shares = [
            costs[every.index(ours)].seconds / costs[every.index(twin)].seconds for ours, twin in twins.items()
        ]
        return costs[: len(commands)]

    def run(self, command):
        """If the command prints anything, that is its own time."""
        self.output.unlink(missing_ok=True)
        start = time.perf_counter()
        shell, errors = ["bash", "-o", "pipefail", "-c", command], self.folder / "errors"
        with errors.open("w") as log, subprocess.Popen(shell, stdout=subprocess.PIPE, stderr=log) as process:
            (limit := threading.Timer(TIME_LIMIT, process.kill)).start()
            own_time = process.stdout.read()
            limit.cancel()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = float(own_time or time.perf_counter() - start)
        if status:
            print(errors.read_text()[:1000], end="", file=sys.stderr)
            raise Failed(f"over {TIME_LIMIT} s" if seconds >= TIME_LIMIT else "failed")
        return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)

    def file(self, source, name="in.mlir"):
        """A path as it is, or a file with the text that a generator yields."""
        if isinstance(source, Path):
            return source
        with (self.folder / name).open("w") as file:
            file.writelines(source)
            file.flush()
            os.fsync(file.fileno())  # or the disk would be busy with it during the first runs
        return self.folder / name


def compared(ours, peer):
    times = f"{ours.seconds:.3f} s", f"{peer.seconds:.3f} s", f"{peer.seconds / ours.seconds:.2f}x"
    return *times, f"{ours.megabytes:.0f} MB", f"{peer.megabytes:.0f} MB"


def versus(source, bench, flags="", our_flags=""):
    path = bench.file(source)
    commands = bench.command(path, f"{flags} {our_flags}"), bench.command(path, f"{flags} {PEER_PASSES}", PEER)
    return compared(*bench.measure(*commands))


def through_pipes(path, bench):
    tools = OURS, f"{PEER} {PEER_PASSES}"
    return compared(
        *bench.measure(*[f"cat {shlex.quote(str(path))} | {tool} | cat > {bench.output}" for tool in tools])
    )


def as_string(path, bench):
    call = shlex.join([sys.executable, "-c", STRING_CALL, str(path)])
    return compared(*bench.measure(call, bench.command(path, PEER_PASSES, PEER)))


def as_bytecode(path, bench):
    bench.run(bench.command(path, "--emit-bytecode", PEER))
    return versus(bench.output.rename(bench.folder / "in.mlirbc"), bench, "--emit-bytecode")


def with_target(path, bench):
    targets = ["", "--target=iree", "--target=tosa-1.0+bf16 --narrow-i64"]
    plain, *others = bench.measure(*[bench.command(path, flags) for flags in targets])
    return f"{plain.seconds:.3f} s", *[f"{cost.seconds / plain.seconds - 1:+.0%}" for cost in others]


def growth(make, bench, flags="", sizes=(5_000, 20_000)):
    small, large = bench.measure(*[bench.command(bench.file(make(size), f"{size}.mlir"), flags) for size in sizes])
    times = f"{small.seconds:.2f} s", f"{large.seconds:.2f} s", f"{large.seconds / small.seconds:.1f}x"
    return *times, f"{large.megabytes:.0f} MB"


def tables(models):
    """For each table's name, its columns, and for each row's name the function that measures it."""
    columns = "tosa-fold", "mlir-opt", "Speed-up", "Our memory", "Its memory"
    ways = {"through pipes": through_pipes, "as a Python string": as_string, "bytecode to bytecode": as_bytecode}
    chosen = {name: path for name, path in models.items() if name in ("minilm", "bert")}
    linear = [graphs.row_updates, graphs.queue, graphs.wide_concat, graphs.zero_recurrence, graphs.appended_table]
    linear += [graphs.delay_line, graphs.constant_chain, graphs.transpose_chain, graphs.sharing_enables_rules]
    real = {name: partial(versus, path) for name, path in models.items()}
    real |= {f"{name}, {way}": partial(ways[way], path) for way in ways for name, path in chosen.items()}
    made_up = {
        "A lit test of ten lines": partial(versus, inputs.lit_test(with_data=True)),
        "1,000 cases in one file": partial(versus, inputs.many_cases(1000), flags="--split-input-file"),
        "30,000 ops in repeating layers": partial(versus, inputs.repeating_layers(30_000)),
        "100,000 ops in repeating layers": partial(versus, inputs.repeating_layers(100_000)),
        "100,000 ops, a fifth of them distinct constants": partial(versus, inputs.distinct_constants(100_000)),
        "deep_network 50000": partial(versus, inputs.deep_network(50_000)),
        "many_functions 50000": partial(versus, inputs.many_functions(50_000)),
        "cancelling_matmul 3200": partial(versus, graphs.cancelling_matmul(3200)),
        "A million floats as a decimal list": partial(versus, inputs.decimal_list(1_000_000)),
        "200 MB of f32 weights, all transposed": partial(versus, inputs.transposed_weights(200)),
    }
    growing = {make.__name__: partial(growth, make) for make in linear}
    growing["shared_weights"] = partial(growth, graphs.shared_weights, flags="--max-growth=0")
    growing["tapped_chain"] = partial(growth, graphs.tapped_chain, flags="--canonicalize=top-down=false")
    targeted = {name: partial(with_target, path) for name, path in models.items()}
    return {
        "models": (columns, real),
        "targets": (("No target", "`iree`", "`tosa-1.0`"), targeted),
        "made-up": (columns, made_up),
        "growth": (("5,000 ops", "20,000 ops", "Time grows", "Memory"), growing),
    }


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table(columns, rows, bench):
    """Whether every row could be measured."""
    print()
    columns = [*columns, "Of the baseline"] if bench.baseline else columns
    print_row("Workload", *columns)
    print_row("---", *["---:"] * len(columns))
    is_whole = True
    for name, measure in rows.items():
        try:
            cells, shares = measure(bench), ", ".join(f"{share:.2f}" for share in bench.shares)
            print_row(name, *cells, *filter(None, [shares]))
        except Failed as failure:
            print_row(name, str(failure), *[""] * (len(columns) - 1))
            is_whole = False
    return is_whole


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a table, a row or TABLE/ROW, with * for any text")
    parser.add_argument("--models", type=Path, action="append", default=[], help="a model, or a folder of them")
    parser.add_argument("--runs", type=int, default=5, help="runs of each command (default: 5)")
    parser.add_argument("--baseline", metavar="FOLDER", help="the bin folder of an environment with another release")
    parser.add_argument("--list", action="store_true", help="only name the rows")
    options = parser.parse_args()
    paths = [file for path in options.models for file in (sorted(path.glob("*.mlir")) if path.is_dir() else [path])]

    def is_chosen(*names):
        return any(fnmatch(name, pattern) for name in names for pattern in options.names or ["*"])

    chosen = {
        title: (columns, {name: row for name, row in rows.items() if is_chosen(title, name, f"{title}/{name}")})
        for title, (columns, rows) in tables({path.stem: path for path in paths}).items()
    }
    listed = [f"{title}/{name}" for title, (_, rows) in chosen.items() for name in rows]
    if not listed:
        parser.error("no row has such a name; --list shows them, and those of real models need --models")
    if options.list:
        return print(*listed, sep="\n")
    if not shutil.which(PEER):
        parser.error(f"{PEER} is not on PATH (Debian: mlir-22-tools)")
    package = importlib.util.find_spec("tosa_fold").submodule_search_locations[0]
    compileall.compile_dir(package, quiet=1)  # as installing does; a checkout may have no bytecode
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, options.runs, options.baseline)
        whole = [print_table(columns, rows, bench) for columns, rows in chosen.values() if rows]
    sys.exit(not all(whole))


if __name__ == "__main__":
    main()
