"""Takes models from their export to IREE, with and without --weights, and prints a Markdown table.

Time and memory are those of tosa-fold and iree-compile together. Latency is the best of the runs, which take turns.
Needs `pip install iree-base-compiler==3.14.0 iree-base-runtime==3.14.0`.
"""

import argparse
import json
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import run

CPU = "--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu --iree-llvmcpu-target-cpu=host"
FAST = "--iree-opt-level=O3 --iree-opt-data-tiling --iree-global-opt-use-im2col-for-convs=true"
FAST += " --iree-llvmcpu-stack-allocation-limit=131072"  # or with AVX-512, an embedding and its norm exceed the default


def latency(tools, stem, inputs):
    weights = [f"--parameters=model={stem}.safetensors"] if Path(f"{stem}.safetensors").exists() else []
    call = [f"--module={stem}.vmfb", "--function=main", "--device=local-sync", *weights, *inputs]
    timing = ["--benchmark_format=json", "--benchmark_min_time=3x", "--benchmark_min_warmup_time=0.01"]
    done = subprocess.run([tools / "iree-benchmark-module", *call, *timing], capture_output=True, check=True)
    return json.loads(done.stdout)["benchmarks"][0]["real_time"]


def compare(model, flags, ways, tools, bench):
    with model.open() as file:
        signature = next(line for line in file if "func.func" in line).partition("->")[0]
    inputs = [f"--input={type}=1" for type in re.findall(r"tensor<(\w+)>", signature)]
    stems, costs = [bench.folder / str(number) for number in range(len(ways))], []
    for stem, command in zip(stems, ways.values()):
        fold = bench.run(f"{command.format(stem)} {shlex.quote(str(model))} --target=iree -o {stem}.mlir")
        compile = bench.run(f"{tools / 'iree-compile'} {stem}.mlir {CPU} {flags} -o {stem}.vmfb")
        peak = max(fold.megabytes, compile.megabytes)
        costs.append([f"{fold.seconds + compile.seconds:.1f} s", f"{peak:.0f} MB", f"{fold.megabytes:.0f} MB"])
    turns = [[latency(tools, stem, inputs) for stem in stems] for _ in range(bench.runs)]
    for way, cost, times in zip(ways, costs, zip(*turns)):
        run.print_row(f"{model.stem}{', fast flags' * bool(flags)}", way, *cost, f"{min(times):.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--tools", type=Path, required=True, help="the folder with iree-compile")
    parser.add_argument("--baseline", help="the tosa-fold of another release")
    parser.add_argument("--runs", type=int, default=5, help="runs for the latency (default: 5)")
    options = parser.parse_args()
    ways = {"baseline": options.baseline} if options.baseline else {}
    ways |= {"in the IR": run.OURS, "`--weights`": run.OURS + " --weights={}.safetensors"}
    run.print_row("Model", "Weights", "To .vmfb", "Memory", "Ours alone", "Latency")
    run.print_row("---", "---", *["---:"] * 4)
    with tempfile.TemporaryDirectory() as folder:
        for model in options.models:
            for flags in "", FAST:
                compare(model, flags, ways, options.tools, run.Bench(folder, options.runs))


if __name__ == "__main__":
    main()
