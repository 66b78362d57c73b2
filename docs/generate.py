"""Writes the pages that are made from the code. A test fails if they are out of date.

usage: python docs/generate.py
"""

from pathlib import Path

from tosa_fold.kernels import KERNELS
from tosa_fold.mlir_opt.passes import all_rules
from tosa_fold.mlir_opt.patterns import LABELS

NOTICE = "<!-- Written by docs/generate.py. -->"


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def rules():
    rows = [
        (
            f"`{rule.name}`" + (f" (`{LABELS[rule]}`)" if rule in LABELS else ""),
            rule.meaning.replace("|", "\\|"),
            ", ".join(passes),
            "yes" if rule.exact else "no",
        )
        for rule, passes in all_rules().items()
    ]
    return f"""{NOTICE}
# Rules

`tosa-fold --list-rules` prints the same list. `--disable-patterns` takes a rule's name, or the label in brackets, which
is that of the same pattern in `mlir-opt`. The pass `full` is the run with no pass flag. A rule that is not exact can
change rounding or a non-finite result, and runs only under `--fast-math`.

{table(["Rule", "Meaning", "Passes", "Exact"], rows)}
"""


def ops():
    groups = {}
    for name, kernel in sorted(KERNELS.items()):
        groups.setdefault(", ".join(kernel.types), []).append(f"`{name.removeprefix('tosa.')}`")
    return f"""{NOTICE}
# Ops that fold

These TOSA ops become constants when their operands are, within the limits of [folding](folding.md). Operands may be
splats, inline data or resources, from `tosa.const` or `arith.constant`.

*Integers* are signless, signed and unsigned ones of up to 64 bits (i4 and i48 too), `index`, and quantized types, by
their storage. *Floats* are f64, f32, tf32, f16, bf16 and every f8, f6 and f4. *Block-scaled* is `!tosa.block_scaled`.

{table(["Element types of the data", "Ops"], [(types, ", ".join(names)) for types, names in groups.items()])}

`dim` folds where the dimension is static. `cond_if` and `while_loop` fold when they use only constants and all ops in
their bodies fold.
"""


PAGES = {Path(__file__).with_name("rules.md"): rules, Path(__file__).with_name("ops.md"): ops}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page())
