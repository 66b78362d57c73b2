"""The long hex strings of the input: finding them, checking them, and reading them as data."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tosa_fold.files.input import Input
from tosa_fold.files.threads import in_parallel
from tosa_fold.ir.data import Buffer, Data
from tosa_fold.numerics import hexadecimal

_SHORTEST = 1024  # digits; shorter strings stay in the text
_OPENING = re.compile(rb'"0x[0-9A-Fa-f]{%d}' % _SHORTEST)
_WINDOW = 1 << 18


class Span(Data):
    """The bytes that the digits from `start` to `stop` of the input stand for. Meaningless unless checked."""

    def __init__(self, input: Input, start: int, stop: int) -> None:
        self.input, self.start, self.stop = input, start, stop
        self.size = (stop - start) // 2
        self.is_text = True
        self.upper_case = True

    def read(self, start: int, stop: int) -> Buffer:
        try:
            return hexadecimal.decode(self.input.read(self.start + 2 * start, self.start + 2 * stop))
        except ValueError:  # a bad digit is for the check of all digits to report, or of the file's having changed
            return bytes(stop - start)

    def digits(self, start: int, stop: int) -> Buffer:
        digits = self.input.read(self.start + 2 * start, self.start + 2 * stop)
        return digits if self.upper_case else digits.upper()


def find_spans(input: Input) -> Iterator[Span]:
    """Each long string that starts like hex, from after its `0x` to its closing quote or the end of its line."""
    position, base, window = 0, 0, input.read(0, _WINDOW)
    while True:
        opening = _OPENING.search(window, position - base)
        if opening is None:
            if base + len(window) >= input.size:
                return
            position = base = max(position, base + len(window) - _SHORTEST - 2)
            window = input.read(base, base + _WINDOW)
            continue
        start = position = base + opening.start() + 3
        while (end := _find_end(window, position - base)) == len(window) and base + end < input.size:
            position = base = base + end
            window = input.read(base, base + _WINDOW)
        position = base + end
        if input.read(position - 1, position) != b"\\":  # or the quote would belong to the string
            yield Span(input, start, position)


def _find_end(window: bytes, start: int) -> int:
    end = len(window)
    for closer in b'"\n':
        found = window.find(closer, start, end)
        end = end if found < 0 else found
    return end


def first_bad_digit(spans: Sequence[Span], threads: int) -> tuple[Span, int] | None:
    """Checks every digit and notes which spans have lower-case ones. Gives the first fault and its offset."""
    faults: dict[int, Span] = {}

    def check(job: tuple[Span, int]) -> None:
        span, start = job
        digits = span.input.read(start, min(start + 2 * _WINDOW, span.stop))
        if not hexadecimal.is_canonical(digits):
            span.upper_case = False
            if strangers := digits.translate(None, b"0123456789ABCDEFabcdef"):
                faults[start + digits.index(strangers[0])] = span

    jobs = [(span, start) for span in spans for start in range(span.start, span.stop, 2 * _WINDOW)]
    in_parallel(check, jobs, threads if len(jobs) > len(spans) else 1)
    return (faults[min(faults)], min(faults)) if faults else None
