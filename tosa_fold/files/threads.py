"""Spreading blocks of data over the processor's cores. File access and NumPy release the interpreter's lock."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
THREADS = min(os.cpu_count() or 1, 4)  # more would only wait for memory, and each holds a block


def in_parallel(work: Callable[[Item], object], items: Sequence[Item], threads: int) -> None:
    """Calls `work` on each item, starting them in order. After a failure no more start."""
    waiting = iter(items)

    def take_items() -> None:  # items are many and brief, so there is one future for each thread, not for each item
        try:
            for item in waiting:
                work(item)
        finally:
            deque(waiting, 0)

    if min(threads, len(items)) < 2:
        return take_items()
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(take_items) for _ in range(threads - 1)]
        take_items()
    for helper in helpers:
        helper.result()
