"""Writes the pages that are made from the code. A test fails if they are out of date.

usage: python docs/generate.py
"""

import re
from pathlib import Path

from tosa_fold.catalog import all_rules
from tosa_fold.kernels import all_kernels

NOTICE = "<!-- Written by docs/generate.py. -->"


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def rule_group(rule, passes):
    if "full" in passes:
        return "The full job" if rule.exact else "Added by `--fast-math`"
    if "ethos-u" in passes:
        return "Tried for an Ethos-U target"
    return "Added by `--target`" if "target" in passes else "Only under pass flags"


def rules():
    groups = {}
    for rule, passes in all_rules().items():
        sentence = re.sub(r"([|*<])", r"\\\1", rule.meaning) + " It changes rounding." * rule.rounds
        groups.setdefault(rule_group(rule, passes), []).append((f"`{rule.name}`", sentence))
    sections = "\n\n".join(f"## {title}\n\n{table(['Rule', 'Meaning'], rows)}" for title, rows in groups.items())
    return f"""{NOTICE}
# Rules

`--stats` counts rules by these names, and `--disable-patterns` and `--enable-patterns` take them.
`tosa-fold --list-rules` also says which passes run each, and its label in `mlir-opt`.

{sections}
"""


def ops():
    groups = {}
    for name, kernel in sorted(all_kernels().items()):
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
