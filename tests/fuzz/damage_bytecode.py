"""Damaging MLIR bytecode, and what has to hold for any bytes at all.

python tests/fuzz/damage_bytecode.py 100000 [FOLDER...] [--first SEED]

runs that many damaged copies of the fixtures and of the `.mlirbc` files in the folders, and prints those that fail.
"""

import sys
from pathlib import Path
from random import Random

from damage import run_trials

import tosa_fold
from tosa_fold.errors import FoldError, InternalError

FIXTURES = Path(__file__).parents[1] / "fixtures" / "bytecode"

_MAGIC_SIZE = 4
_HUGE_NUMBERS = [b"\0" + b"\xff" * 8, b"\0" * 8 + b"\x40", b"\xf0\xff\xff\xff\xff", b"\xf8\xff\xff\x7f", b"\xfe\xff"]
_JOBS = [
    {"no_fold": True},
    {"no_fold": True, "generic": True, "debuginfo": True},
    {"no_fold": True, "emit_bytecode": True},
    {"explain": True},
    {"emit_bytecode": True},
]


def samples(folders=()):
    return [path.read_bytes() for folder in [FIXTURES, *folders] for path in sorted(folder.rglob("*.mlirbc"))]


def damaged(code, random):
    """Most changes keep the length, since only those get past the sizes of the sections."""
    at = random.randrange(_MAGIC_SIZE, len(code))
    elsewhere = random.randrange(len(code))
    overwrites = [
        bytes([code[at] ^ 1 << random.randrange(8)]),
        bytes([(code[at] + random.choice([-4, -2, 2, 4])) % 256]),  # a neighbouring index or count
        bytes([2 * random.randrange(40) + 1]),  # a small number
        random.randbytes(random.randint(1, 3)),
        random.choice(_HUGE_NUMBERS),
        code[elsewhere : elsewhere + random.randint(1, 8)],
    ]
    if random.random() < 0.05:
        return random.choice([code[:at], code[:at] + code[at + 1 :], code[:at] + overwrites[3] + code[at:]])
    [new] = random.choices(overwrites, [4, 6, 4, 1, 2, 1])
    return code[:at] + new + code[at + len(new) :]


def trial(codes, seed):
    """Damaged bytecode, and the options to run it with."""
    random = Random(seed)
    code = random.choice(codes)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        code = damaged(code, random) if len(code) > _MAGIC_SIZE else code
    return code, random.choice(_JOBS)


def check(code, **options):
    """Bytecode gives an error with an offset, or else output that reads back. Returns whether it was accepted."""
    try:
        output = tosa_fold.fold(code, **options)
    except InternalError:
        raise
    except FoldError as error:
        assert error.offset is not None and error.offset <= len(code), f"no place for: {error}"
        return False
    tosa_fold.fold(output, no_fold=True)
    return True


if __name__ == "__main__":
    sys.exit(run_trials(__doc__, samples, trial, check))
