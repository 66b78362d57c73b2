"""Times the way from text to a .tosa file: tosa-fold alone, and tosa-fold followed by Arm's tosa-translate.

Both fold for --target=tosa-1.0. Times and memory are measured as in run.py.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from run import OURS, Bench, compared, print_table

FLAGS = "--target=tosa-1.0 --narrow-i64"


def versus(path, translate, bench):
    folded = bench.folder / "folded.mlir"
    fold = f"{OURS} {FLAGS} {shlex.quote(str(path))} -o {folded}"
    serialize = bench.command(folded, "--serialize", shlex.quote(translate))
    return compared(*bench.measure(bench.command(path, f"{FLAGS} --emit-flatbuffer"), f"{fold} && {serialize}"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--tools", type=Path, help="the folder of tosa-translate (default: from PATH)")
    parser.add_argument("--runs", type=int, default=5, help="runs of each command (default: 5)")
    options = parser.parse_args()
    translate = shutil.which("tosa-translate", path=options.tools)
    if not translate:
        parser.error("tosa-translate was not found; pip install tosa-tools==2026.11.0")
    columns = "tosa-fold", "With tosa-translate", "Speed-up", "Our memory", "Their memory"
    rows = {path.stem: partial(versus, path, translate) for path in options.models}
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not print_table(columns, rows, Bench(folder, options.runs)))


if __name__ == "__main__":
    main()
