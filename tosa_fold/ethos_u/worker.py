"""A script that imports Vela once, and compiles each model that comes on its standard input.

Each compilation is a fork, so it starts from the same state and may crash. The input ends when the caller does, however
that happens, and then the fork and the files go too.
"""

import csv
import os
import pickle
import select
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

Main = Callable[[list[str]], int | None]
Answer = tuple[str, object]  # "estimate" and the figures, "refusal" or "usage" and the reason, or "hang"


def serve() -> None:
    requests, answers = sys.stdin.buffer, os.dup(1)
    os.dup2(2, 1)  # what Vela prints is no answer
    sys.path[:] = pickle.load(requests)
    while True:
        model, flags, seconds = pickle.load(requests)
        try:
            main = import_module("ethosu.vela.vela").main
        except Exception as error:
            answer: Answer = "usage", f"{type(error).__name__}: {error}"
        else:
            signal.signal(signal.SIGTERM, _end_input)  # from here on there is something to clean up
            with tempfile.TemporaryDirectory(prefix="tosa-fold-") as folder:
                Path(folder, "model.tosa").write_bytes(model)
                answer = _supervise(main, Path(folder), flags, seconds)
        with open(answers, "wb", closefd=False) as stream:
            pickle.dump(answer, stream)


def _end_input(*_: object) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


def _supervise(main: Main, folder: Path, flags: list[str], seconds: float) -> Answer:
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.alarm(int(seconds) + 5)  # in case that this script is killed
            with open(writing, "wb") as stream:
                pickle.dump(_compile(main, folder, flags), stream)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb") as stream:
            if stream not in select.select([stream, sys.stdin], [], [], seconds)[0]:
                return "hang", None
            answer = stream.read()
    finally:
        os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    cause = signal.strsignal(-status) if status < 0 else f"status {status}"
    return pickle.loads(answer) if answer else ("refusal", f"it crashed ({cause})")


def _compile(main: Main, folder: Path, flags: list[str]) -> Answer:
    import numpy as np

    log = folder / "log"
    for descriptor in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)

    def last_words() -> str:
        sys.stdout.flush()
        return log.read_text(errors="replace").strip().rpartition("\n")[2].removeprefix("vela: error: ")

    try:
        if main([*flags, f"--output-dir={folder}", str(folder / "model.tosa")]):
            return "refusal", last_words() or "it failed"
        if not (summaries := list(folder.glob("*summary*.csv"))):
            return "usage", "it compiled nothing"
        summary = next(csv.DictReader(summaries[0].read_text().splitlines()))
        with np.load(folder / "model_vela.npz") as compiled:
            flash = compiled["cmd_data"].nbytes + compiled["weight_data"].nbytes
            arena, cache = int(compiled["scratch_shape"][0]), int(compiled["scratch_fast_shape"][0])
        sram, dram = (cache, arena) if summary["feature_map_storage_area"] == "DRAM" else (arena, 0)
        return "estimate", (int(float(summary["cycles_total"])), sram, flash, dram)
    except SystemExit as stop:
        return ("usage", last_words()) if stop.code else ("usage", "it compiled nothing")
    except Exception as error:
        is_usage = type(error).__name__ in ("CliOptionError", "ConfigOptionError", "InputFileError")
        return "usage" if is_usage else "refusal", str(getattr(error, "error_msg", error)) or type(error).__name__


if __name__ == "__main__":
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        serve()
