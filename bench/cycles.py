"""Prints a Markdown table of the ops of int8 models, and Vela's estimate of their cycles, before and after folding.

usage: python bench/cycles.py [--tools FOLDER] [--without RULE]... FOLDER

The models need static shapes and no quantized types. The tools come with `pip install tosa-tools ethos-u-vela`.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import tosa_fold

VELA_FLAGS = ["--accelerator-config=ethos-u85-256", "--output-format=raw", "--verbose-cycle-estimate"]


def count_ops(text):
    return len(re.findall(r'= "?tosa\.(?!const)', text))


def estimate_cycles(text, tools):
    with tempfile.TemporaryDirectory() as folder:

        def run(tool, *arguments):
            command = [tools.resolve() / tool if tools else tool, *arguments]
            return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

        Path(folder, "model.mlir").write_text(text)
        run("tosa-translate", "--serialize", "model.mlir", "-o", "model.tosa")
        report = run("vela", "model.tosa", *VELA_FLAGS)
    return int(re.search(r"Total cycles +(\d+)", report)[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="holds the models, as .mlir")
    parser.add_argument("--tools", type=Path, help="holds tosa-translate and vela, if the PATH does not")
    parser.add_argument("--without", action="append", default=[], metavar="RULE", help="turn a rule off")
    options = parser.parse_args()
    models = sorted(options.folder.glob("*.mlir"))
    if not models:
        parser.error(f"{options.folder} has no .mlir file")

    print("| Model | Ops before | Ops after | Cycles before | Cycles after | Ratio |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    ratios = []
    for model in models:
        before = tosa_fold.fold(model.read_text(), emit="llvm24", no_fold=True)
        after = tosa_fold.fold(before, emit="llvm24", disable_patterns=options.without)
        old, new = (estimate_cycles(text, options.tools) for text in (before, after))
        ratios.append(new / old)
        print(f"| {model.stem} | {count_ops(before)} | {count_ops(after)} | {old:,} | {new:,} | {new / old:.3f} |")
    print(f"| Geometric mean | | | | | {statistics.geometric_mean(ratios):.3f} |")


if __name__ == "__main__":
    main()
