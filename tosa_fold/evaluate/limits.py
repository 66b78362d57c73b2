"""How much one fold may cost. Far above what real models bring, and judged from shapes before any work is done."""

from __future__ import annotations

from tosa_fold.errors import Declined

MAX_MEMORY = 4 << 30  # bytes
MAX_STEPS = 1 << 35  # multiply-adds, or elements visited
MAX_ITERATIONS = 10_000  # of all the loops in one folded op; calls count too
MAX_ELEMENTS = 1 << 60  # of a splat; NumPy counts its bytes in 63 bits


def stays_narrow(bits: int, count: int) -> bool:
    """Whether a weight that is widened at run time keeps the type that it is stored in."""
    return count > 100 if 1 < bits <= 8 else count > 4096 and 8 < bits <= 16


def check_cost(steps: int, memory: int) -> None:
    if memory > MAX_MEMORY:
        raise Declined(f"it needs {memory / 2**30:.3g} GiB of working memory, and the limit is {MAX_MEMORY >> 30} GiB")
    if steps > MAX_STEPS:
        raise Declined(f"it needs {steps:.2g} steps of arithmetic, and the limit is {MAX_STEPS:.2g}")
