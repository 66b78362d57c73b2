"""Fuzzes the reader, the verifier and the printer with atheris (`pip install atheris`).

python tests/fuzz/fuzz_reader.py -max_total_time=1800

Other arguments go to libFuzzer too. It saves an input that fails as `crash-*`; pass that file to run it again.
"""

import random
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tosa_fold"]):
    import damage

    import tosa_fold.api  # noqa: F401  (the package itself loads its modules only on first use, too late for atheris)


def run(data):
    damage.check(data.decode("utf-8", "surrogateescape"), no_fold=True, generic=len(data) % 2 == 0)


def mutate(data, max_size, seed):
    """Changes to bytes alone seldom get past the grammar, so most changes are to tokens."""
    if seed % 4 == 0:
        return atheris.Mutate(data, max_size)
    text = damage.damaged(data.decode("utf-8", "surrogateescape"), random.Random(seed))
    return text.encode("utf-8", "surrogateescape")[:max_size]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, sample in enumerate(damage.samples()):
            Path(corpus, str(number)).write_text(sample, "utf-8", "surrogateescape")
        has_inputs = any(not argument.startswith("-") for argument in sys.argv[1:])
        atheris.Setup([*sys.argv, "-timeout=20", *([] if has_inputs else [corpus])], run, custom_mutator=mutate)
        atheris.Fuzz()
