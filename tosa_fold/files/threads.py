"""Spreading blocks of data over the processor's cores. File access and NumPy release the interpreter's lock."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from threading import Thread
from typing import TypeVar

Job = TypeVar("Job")
THREADS = min(os.cpu_count() or 1, 4)  # more would only wait for memory, and each holds a block


def in_parallel(work: Callable[[Job], object], jobs: Sequence[Job], threads: int) -> None:
    """Jobs start in order. After a failure no more start, and the first failure is raised."""
    waiting = iter(jobs)
    failures: list[BaseException] = []

    def take_jobs() -> None:
        try:
            while not failures and (job := next(waiting, None)) is not None:
                work(job)
        except BaseException as failure:
            failures.append(failure)

    helpers = [Thread(target=take_jobs, daemon=True) for _ in range(min(threads, len(jobs)) - 1)]
    for helper in helpers:
        helper.start()
    take_jobs()
    for helper in helpers:
        helper.join()
    if failures:
        raise failures[0]
