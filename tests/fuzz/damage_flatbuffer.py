"""Damaging TOSA flatbuffers.

python tests/fuzz/damage_flatbuffer.py 100000 [FOLDER...] [--first SEED]

runs that many damaged copies of the fixtures and of the `.tosa` files in the folders, and prints those that fail.
"""

import struct
import sys
from pathlib import Path
from random import Random

from damage import run_trials
from damage_bytecode import check

FIXTURES = Path(__file__).parents[1] / "fixtures" / "flatbuffer"

_HEAD_SIZE = 8
_JOBS = [
    {"no_fold": True},
    {"no_fold": True, "generic": True, "debuginfo": True},
    {"no_fold": True, "emit_flatbuffer": True},
    {"no_fold": True, "emit_bytecode": True},
    {"emit_flatbuffer": True},
]


def samples(folders=()):
    return [path.read_bytes() for folder in [FIXTURES, *folders] for path in sorted(folder.rglob("*.tosa"))]


def damaged(file, random):
    """Nearly all of the format is words of four bytes: offsets, lengths, sizes and enums."""
    at, elsewhere = (random.randrange(_HEAD_SIZE, len(file) - 3) & ~3 for _ in range(2))
    if random.random() < 0.02:
        return file[: max(at, 2 * _HEAD_SIZE)]
    at = 0 if random.random() < 0.01 else at  # the root's offset
    word, other = (struct.unpack_from("<I", file, place)[0] for place in (at, elsewhere))
    words = [
        word ^ 1 << random.randrange(32),
        word + random.choice([-8, -4, -1, 1, 4, 8]),
        random.randrange(random.choice([4, 20, 110])),
        elsewhere + other - at,  # where another offset leads
        other,
        random.choice([-1, 1 << 31, (1 << 31) - 1, 1 << 20, -at]),
    ]
    return file[:at] + struct.pack("<I", random.choice(words) % (1 << 32)) + file[at + 4 :]


def trial(files, seed):
    """A damaged file, and the options to run it with."""
    random = Random(seed)
    file = random.choice(files)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        file = damaged(file, random)
    return file, random.choice(_JOBS)


if __name__ == "__main__":
    sys.exit(run_trials(__doc__, samples, trial, check))
