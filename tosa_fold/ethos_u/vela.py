"""The user's Vela, as a judge: it compiles models in worker processes, and gives its estimates or its reasons."""

from __future__ import annotations

import os
import pickle
import re
import subprocess
import sys
import textwrap
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from hashlib import blake2b
from importlib import metadata
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from tosa_fold.errors import FoldError, Note, UsageError, unknown

# ExecuTorch's system and memory mode for each NPU, and the numbers of MACs that it comes with.
_NPUS = {
    "ethos-u55": ("Ethos_U55_High_End_Embedded", "Shared_Sram", (32, 64, 128, 256)),
    "ethos-u65": ("Ethos_U65_High_End", "Dedicated_Sram_384KB", (256, 512)),
    "ethos-u85": ("Ethos_U85_SYS_DRAM_Mid", "Sram_Only", (128, 256, 512, 1024, 2048)),
}
DEFAULT_FLAGS = {
    f"{npu}-{macs}": ["--config=Arm/vela.ini", f"--system-config={system}", f"--memory-mode={memory}"]
    for npu, (system, memory, sizes) in _NPUS.items()
    for macs in sizes
}
HUNG = "it did not finish in time"
_INSTALL = "pip install 'ethos-u-vela>=5.1'"
_GRACE, _SLOWER = 10, 20  # a call hangs if it takes these seconds more than so many times the slowest before it
_NOTE_WIDTH, _MOST_NOTES = 110, 6


class Estimate(NamedTuple):
    """Vela's figures for a model. `sram` is the arena, unless the memory mode has that in `dram` and a cache in SRAM.

    `flash` is the weights and the command stream. All but the cycles are bytes.
    """

    cycles: int
    sram: int
    flash: int
    dram: int


class Refusal(FoldError):
    """Vela did not compile a model, for the reason in the message."""


Verdict = Estimate | FoldError


class Vela:
    """Vela with one set of flags. Its processes start when they are needed, and end with `close`."""

    def __init__(self, accelerator: str, flags: Sequence[str] | None, processes: int) -> None:
        if accelerator not in DEFAULT_FLAGS:
            sizes = "; ".join(f"{npu}-{'|'.join(map(str, sizes))}" for npu, (_, _, sizes) in _NPUS.items())
            raise unknown("target", accelerator, () if accelerator in _NPUS else DEFAULT_FLAGS, f"there are {sizes}")
        flags = list(DEFAULT_FLAGS[accelerator] if flags is None else flags)
        for flag, following in zip(flags, [*flags[1:], ""]):
            if flag.startswith("--acc") and (flag.partition("=")[2] or following) != accelerator:
                raise UsageError(f"Vela's flags name another accelerator than the target, {accelerator}")
        self.accelerator, self.version = accelerator, _installed_version()
        self.flags = [*flags, f"--accelerator-config={accelerator}", "--output-format=raw"]
        self.verdicts: dict[bytes, Verdict] = {}  # by a hash of the model
        self._processes, self._workers = processes, list[subprocess.Popen[bytes]]()
        self._slowest = 0.0  # seconds, of the compilations that succeeded

    def rate(self, models: Iterable[bytes | FoldError]) -> list[Verdict]:
        """Each model is taken while Vela works on those before it. An error stands for itself."""
        keys: list[bytes | FoldError] = []
        running: deque[tuple[bytes, subprocess.Popen[bytes], float]] = deque()
        for model in models:
            keys.append(key := model if isinstance(model, FoldError) else blake2b(model).digest())
            if isinstance(key, bytes) and key not in self.verdicts and all(key != other for other, _, _ in running):
                assert isinstance(model, bytes)
                if len(running) == self._processes:
                    self._collect(*running.popleft())
                running.append((key, self._submit(model, [worker for _, worker, _ in running]), monotonic()))
        while running:
            self._collect(*running.popleft())
        return [self.verdicts[key] if isinstance(key, bytes) else key for key in keys]

    def close(self) -> None:
        self._end(*self._workers)

    def _submit(self, model: bytes, busy: Sequence[subprocess.Popen[bytes]]) -> subprocess.Popen[bytes]:
        worker = next((worker for worker in self._workers if worker not in busy), None) or self._start()
        seconds = _GRACE + _SLOWER * self._slowest if self._slowest else 6 * _GRACE + len(model) / 50_000
        _send(worker, (model, self.flags, seconds))
        return worker

    def _start(self) -> subprocess.Popen[bytes]:
        worker = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # it forks
            start_new_session=True,  # so that it outlives a signal to our group, and can clean up
        )
        self._workers.append(worker)
        _send(worker, sys.path)
        return worker

    def _collect(self, key: bytes, worker: subprocess.Popen[bytes], start: float) -> None:
        assert worker.stdout is not None
        try:
            kind, answer = pickle.load(worker.stdout)
        except (EOFError, pickle.UnpicklingError):
            self._end(worker)
            kind, answer = "refusal", "its process ended"
        if kind == "usage":
            raise with_reason(UsageError("Vela does not run, or not with these flags"), answer)
        if kind == "estimate":
            self._slowest = max(self._slowest, monotonic() - start)
        self.verdicts[key] = Estimate(*answer) if kind == "estimate" else Refusal(answer or HUNG)

    def _end(self, *workers: subprocess.Popen[bytes]) -> None:
        for worker in workers:
            self._workers.remove(worker)
            worker.terminate()
        for worker in workers:
            with suppress(BrokenPipeError), worker:  # closes its pipes, and waits
                pass


def _send(worker: subprocess.Popen[bytes], message: object) -> None:
    assert worker.stdin is not None
    with suppress(BrokenPipeError):  # reading the answer tells
        pickle.dump(message, worker.stdin)
        worker.stdin.flush()


def _installed_version() -> str:
    try:
        version = metadata.version("ethos-u-vela")
    except metadata.PackageNotFoundError:
        raise FoldError(f"an Ethos-U target needs Arm's compiler, Vela; install it with: {_INSTALL}") from None
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < (5, 1):
        raise FoldError(f"an Ethos-U target needs a newer Vela than {version}; install it with: {_INSTALL}")
    return version


def with_reason(error: FoldError, reason: str) -> FoldError:
    """The error, with Vela's words as notes. Vela may repeat them for each op."""
    lines = [line for said in dict.fromkeys(reason.splitlines()) for line in textwrap.wrap(said, _NOTE_WIDTH)]
    error.notes += map(Note, lines[:_MOST_NOTES])
    return error
