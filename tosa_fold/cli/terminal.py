"""What is shown only to a person at a terminal: colour and a progress bar."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from threading import Event, Thread

import click

from tosa_fold.errors import FoldError

_PATIENCE, _FRAME = 1.0, 0.1  # seconds
_BAR = 40
_VERBS = {"Parser": "Reading", "Verifier": "Verifying", "Check": "Checking", "Printer": "Printing", "Output": "Writing"}


def is_terminal() -> bool:
    return os.isatty(2) and os.environ.get("TERM") != "dumb"


def show_error(error: FoldError) -> None:
    def style(text: str, colour: str | None) -> str:
        return click.style(text, colour, bold=True) if is_terminal() and not os.environ.get("NO_COLOR") else text

    click.echo(error.describe(style), err=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    """Gives the function to tell the stage, and how much of it is done. Nothing shows for the first second."""
    finished = Event()
    state: tuple[str, float | None] = ("Parser", None)

    def update(stage: str, fraction: float | None) -> None:
        nonlocal state
        state = (stage, fraction)

    def animate() -> None:
        for frame in count():
            if finished.wait(_FRAME if frame else _PATIENCE):
                sys.stderr.write("\r\x1b[K" if frame else "")
                return
            sys.stderr.write(f"\r{_line(*state, frame)}\x1b[K")
            sys.stderr.flush()

    painter = Thread(target=animate, daemon=True)
    painter.start()
    try:
        yield update
    finally:
        finished.set()
        painter.join()


def _line(stage: str, fraction: float | None, frame: int) -> str:
    if fraction is None:  # a mark that goes to and fro
        bar = " " * abs((frame + _BAR - 3) % (2 * _BAR - 6) - _BAR + 3) + "###"
    else:
        bar = "#" * round(_BAR * fraction)
    percent = "" if fraction is None else f"{fraction:.0%}"
    return f"{_VERBS.get(stage, 'Folding'):9} [{bar:{_BAR}}] {_PATIENCE + frame * _FRAME:.0f} s {percent}"
