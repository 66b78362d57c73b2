"""Turning the printer's pieces into bytes. Data is read, or computed, only now: a block at a time, on threads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import groupby

from tosa_fold.files.output import Output
from tosa_fold.files.threads import in_parallel
from tosa_fold.ir.data import BLOCK, Data

_SHARED = 1 << 24  # all threads work on one tensor of this size, so that only one such is in memory


class Job:
    """Small pieces that are joined, or one large piece, for `size` bytes at `offset` of the output."""

    def __init__(self, offset: int) -> None:
        self.offset, self.size = offset, 0
        self.pieces: list[bytes | Data] = []


class Printed:
    """The output before it is written: text, and data that is to appear as hex."""

    def __init__(self, pieces: Iterable[str | Data]) -> None:
        self._jobs = [job := Job(0)]
        for piece in _encoded(pieces):
            size = len(piece) if isinstance(piece, bytes) else 2 * piece.size
            if job.size + size > BLOCK:
                self._jobs.append(job := Job(job.offset + job.size))
            job.pieces.append(piece)
            job.size += size
        self.size = job.offset + job.size

    def write(self, output: Output, threads: int, advance: Callable[[int], object] = int) -> None:
        """`advance` is told each number of bytes that was written."""
        threads = 1 if output.is_stream else threads

        def write_job(job: Job, threads: int = 1) -> None:
            if len(job.pieces) != 1 or isinstance(data := job.pieces[0], bytes):
                output.put(b"".join([_bytes(piece) for piece in job.pieces]), job.offset)
            else:
                in_parallel(lambda at: output.put(data.digits(*at), job.offset + 2 * at[0]), [*data.ranges()], threads)
                data.release()
            advance(job.size)

        for shared, jobs in groupby(self._jobs, lambda job: job.size > 2 * _SHARED):
            if shared:
                for job in jobs:
                    write_job(job, threads)
            else:
                in_parallel(write_job, list(jobs), threads)

    def text(self, threads: int) -> str:
        import mmap

        with mmap.mmap(-1, self.size + 1, mmap.MAP_PRIVATE) as memory, memoryview(memory) as view:
            if hasattr(mmap, "MADV_HUGEPAGE") and self.size > _SHARED:
                with suppress(OSError):  # a hint: first touching small pages costs more than filling them
                    memory.madvise(mmap.MADV_HUGEPAGE)
            self.write(Output(lambda buffer, at: view.__setitem__(slice(at, at + len(buffer)), buffer)), threads)
            return str(view[: self.size], "utf-8", "surrogateescape")


def _encoded(pieces: Iterable[str | Data]) -> Iterator[bytes | Data]:
    for piece in pieces:
        yield piece.encode(errors="surrogateescape") if isinstance(piece, str) else piece


def _bytes(piece: bytes | Data) -> bytes | memoryview:
    if isinstance(piece, bytes):
        return piece
    digits = piece.digits(0, piece.size)
    piece.release()
    return digits
