"""The text to parse, with its long hex strings left behind in the file, and the way back to places in that file."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from tosa_fold.errors import FoldError, printable
from tosa_fold.files.input import Input
from tosa_fold.files.spans import Span, find_spans, first_bad_digit
from tosa_fold.ir.data import Bytes, Data

CUT = "\ud800"  # no input decodes to this
SEPARATOR = "// -----"
_MARK = re.compile(f"{CUT}([0-9]+){CUT}")
_STRIDE = 1024  # characters
_CONTEXT = 200  # an excerpt shows a line of this length whole; of a longer one, a part


def _decode(raw: bytes, encoding: str = "utf-8") -> str:
    return raw.decode(encoding, "surrogateescape")


class Source:
    """One case of the input. In `text`, a long string `"0x1F..."` reads `"0x` CUT number CUT `"`."""

    def __init__(self, text: str, name: str = "<stdin>", spans: Sequence[Span] = (), first_line: int = 1) -> None:
        self.text, self.name, self.first_line = text, name, first_line
        self._spans = spans
        self._data_spans: dict[Span, int] = {}  # those that turned out to be data, with their numbers

    @staticmethod
    def of(input: Input) -> Source:
        try:
            input.check_is_text()
        except FoldError as error:
            raise Source("", input.name).locate(error) from None
        spans = list(find_spans(input))
        starts, stops = [0, *[span.stop for span in spans]], [*[span.start for span in spans], input.size]
        between = [_decode(input.read(at, to), "utf-8" if at else "utf-8-sig") for at, to in zip(starts, stops)]
        marked = [f"{CUT}{number}{CUT}{piece}" for number, piece in enumerate(between[1:])]
        return Source("".join([between[0], *marked]), input.name, spans)

    def is_empty(self) -> bool:
        """Whether it has nothing but white space and comments."""
        return re.search(r"(?m)^[ \t\r\f\v]*(?!//)\S", self.text) is None

    def cases(self, marker: str) -> Iterator[Source]:
        """The parts between markers. The usual one may be longer, and only a comment may follow it on its line."""
        pattern = rf"{SEPARATOR}-*(?=[ \t\r]*(?:$|//))" if marker == SEPARATOR else re.escape(marker)
        line = self.first_line
        for text in re.split(pattern, self.text, flags=re.MULTILINE):
            yield Source(text, self.name, self._spans, line)
            line += text.count("\n")

    def hex(self, digits: str, position: int) -> Data:
        """The data of a hex string. `digits` is what stands in `text` between `"0x` and `"`, at `position`.

        The digits of a long one are looked at by `check_hex`; until then, only its first bytes may be read.
        """
        if mark := _MARK.fullmatch(digits):
            span = self._spans[int(mark[1])]
            self._data_spans[span] = int(mark[1])
            if (span.stop - span.start) % 2 == 0:
                return span
            self.check_hex(threads=1)
        elif bad := re.search("[^0-9A-Fa-f]", digits):
            raise _bad_digit(bad[0], max(self.text.find(digits, position), position) + bad.start())
        elif len(digits) % 2 == 0:
            return Bytes(binascii.unhexlify(digits))
        raise FoldError("expected string containing hex digits in pairs, but their number is odd", position)

    def check_hex(self, threads: int) -> None:
        fault = first_bad_digit(list(self._data_spans), threads)
        if fault:
            span, offset = fault
            before = _decode(span.input.read(max(span.start, offset - _CONTEXT), offset))
            after = _decode(span.input.read(offset, min(offset + _CONTEXT, span.stop)))
            error = self.locate(_bad_digit(after[0], self.text.index(f'"0x{CUT}{self._data_spans[span]}{CUT}') + 3))
            error.column, error.excerpt = (error.column or 0) + offset - span.start, _excerpt(before, after)
            raise error

    def restore(self, text: str) -> str:
        """A piece of `text` that is not hex data after all, with what was cut out of it put back."""
        return _MARK.sub(lambda mark: self._spelled(self._spans[int(mark[1])]), text)

    def line_and_column(self, position: int) -> tuple[int, int]:
        """Where a position of `text` is in the real file. As in MLIR, columns count bytes."""
        stride = position // _STRIDE
        index = self._lines_before[stride] + self.text.count("\n", stride * _STRIDE, position)
        before = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        if before.isascii():
            return self.first_line + index, len(before) + 1
        spans = [self._spans[int(number)] for number in _MARK.findall(before)]
        kept = _MARK.sub("", before).replace(CUT, "").encode(errors="surrogateescape")
        return self.first_line + index, len(kept) + sum([span.stop - span.start for span in spans]) + 1

    def locate(self, error: FoldError) -> FoldError:
        """Fills in where an error about this text is."""
        for each in error.flattened():
            if each.position is not None and each.line is None:
                position = min(each.position, len(self.text))
                each.file, (each.line, each.column) = self.name, self.line_and_column(position)
                before = self.text[max(position - _CONTEXT - 1, 0) : position].rpartition("\n")[2]
                after = self.text[position : position + _CONTEXT + 1].partition("\n")[0].removesuffix("\r")
                each.excerpt = _excerpt(before, after) if self.text else ""
            each.message = _abridged(each.message)
        return error

    @cached_property
    def _lines_before(self) -> list[int]:
        """For each multiple of the stride."""
        return [0, *accumulate(self.text.count("\n", at, at + _STRIDE) for at in range(0, len(self.text), _STRIDE))]

    @staticmethod
    def _spelled(span: Span) -> str:
        return _decode(span.input.read(span.start, span.stop))


def _bad_digit(character: str, position: int) -> FoldError:
    return FoldError(f"expected string containing hex digits, but it holds '{_abridged(character)}'", position)


def _abridged(text: str) -> str:
    return _MARK.sub("...", text).replace(CUT, "...")


def _excerpt(before: str, after: str) -> str:
    before, after = (printable(_abridged(side).replace("\t", " ")) for side in (before, after))
    if len(before) + len(after) > _CONTEXT:
        before = before if len(before) <= 38 else "..." + before[-35:]
        after = after if len(before) + len(after) <= 80 else after[: 77 - len(before)] + "..."
    return f"{before}{after}\n{' ' * len(before)}^"
