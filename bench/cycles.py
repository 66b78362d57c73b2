"""Prints a Markdown table of Vela's estimates for integer models on two NPUs, with no target and with that NPU's.

usage: python bench/cycles.py [--without RULE]... MODEL_OR_FOLDER...

Needs `pip install '.[ethos-u]'`, and models with static shapes, such as those of export_npu_models.py. A ratio is
the figure after over the figure before. The means are over the models that Vela takes as they are.
"""

import argparse
import sys
from contextlib import closing
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import tosa_fold
from tosa_fold.ethos_u.vela import Estimate, Vela

NPUS = ["ethos-u85-256", "ethos-u55-128"]
RATIOS = ["Cycles, no target", "Flash, no target", "Cycles", "SRAM", "Flash"]


def measure(model, npu, without):
    """The cycles before and after, and the ratios. What Vela refuses is None."""
    with TemporaryDirectory() as folder, closing(Vela(npu, None, 1)) as vela:
        output = Path(folder, "model.tosa")
        try:
            report = tosa_fold.fold_file(model, output, target=npu, disable_patterns=without).vela
        except tosa_fold.FoldError as error:
            print(error, file=sys.stderr)
            return None, None, None
        before, after = report.before, report.after
        if before is None:
            return None, after.cycles, None
        tosa_fold.fold_file(model, output, disable_patterns=without)
        [folded] = vela.rate([output.read_bytes()])
    if not isinstance(folded, Estimate):
        sys.exit(f"Vela takes {model}, but not after the full job: {folded}")
    ratios = [folded.cycles / before.cycles, folded.flash / before.flash]
    return before.cycles, after.cycles, ratios + [new / old for old, new in zip(before[:3], after)]


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paths", nargs="+", type=Path, metavar="MODEL_OR_FOLDER", help=".tosa, .mlir or .mlirbc")
    parser.add_argument("--without", action="append", default=[], metavar="RULE", help="turn a rule off")
    options = parser.parse_args()
    paths = [file for path in options.paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    models = [path for path in paths if path.suffix in (".tosa", ".mlir", ".mlirbc")]
    if not models:
        parser.error("there is no model")

    for npu in NPUS:
        row(npu, "Cycles before", "Cycles after", *RATIOS)
        row("---", *["---:"] * (2 + len(RATIOS)))
        compared = []
        for model in models:
            *cycles, ratios = measure(model, npu, options.without)
            compared += [ratios] if ratios else []
            shown = [f"{ratio:.3f}" for ratio in ratios] if ratios else [""] * len(RATIOS)
            row(model.stem, *["refused" if count is None else f"{count:,}" for count in cycles], *shown)
        row(f"Geometric mean of {len(compared)}", "", "", *[f"{geometric_mean(x):.3f}" for x in zip(*compared)])
        print()


if __name__ == "__main__":
    main()
