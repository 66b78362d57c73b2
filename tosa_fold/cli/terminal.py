"""Standard error, and what only a person at a terminal sees there: colour and a progress bar."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from tosa_fold.errors import FoldError

_DELAY, _FRAME = 1.0, 0.1  # seconds
_BAR = 40
_VERBS = {"Parser": "Reading", "Verifier": "Verifying", "Check": "Checking", "Printer": "Printing", "Output": "Writing"}
_VERBS["Vela"] = "Searching"


def is_terminal() -> bool:
    return os.isatty(2) and os.environ.get("TERM") != "dumb"


def say(text: str, end: str = "\n") -> None:
    if sys.stderr:  # if it is closed, `print` would take standard output
        print(text, end=end, file=sys.stderr, flush=True)


def show_error(error: FoldError) -> None:
    if not is_terminal() or os.environ.get("NO_COLOR"):
        return say(str(error))
    import click

    say(error.describe(lambda text, colour: click.style(text, colour, bold=True)))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    """Gives the function to tell the stage, and how much of it is done. Nothing shows for the first second."""
    from threading import Event, Thread

    finished, start, line = Event(), monotonic(), "Reading"

    def update(stage: str, fraction: float | None) -> None:
        nonlocal line
        bar = "" if fraction is None else f"[{'#' * round(_BAR * fraction):{_BAR}}] {fraction:.0%}"
        line = f"{_VERBS.get(stage, 'Folding'):9} {bar}"

    def paint() -> None:
        if not finished.wait(_DELAY):
            while not finished.wait(_FRAME):
                say(f"\r{monotonic() - start:5.1f} s  {line}\x1b[K", end="")
            say("\r\x1b[K", end="")

    painter = Thread(target=paint, daemon=True)
    painter.start()
    try:
        yield update
    finally:
        finished.set()
        painter.join()
