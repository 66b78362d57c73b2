"""The text to parse, with its long hex strings left behind in the file, and the way back to places in that file."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from tosa_fold.errors import FoldError, printable
from tosa_fold.files.input import Input
from tosa_fold.files.threads import in_parallel
from tosa_fold.ir.data import Buffer, Bytes, Data
from tosa_fold.ir.locations import FileLocation, Location
from tosa_fold.numerics import hexadecimal

CUT = "\ud800"  # no input decodes to this
SEPARATOR = "// -----"
_MARK = f"{CUT}([0-9]+){CUT}"
_SHORTEST = 1024  # digits; shorter strings stay in the text
_WINDOW, _PAGE = 1 << 16, 1 << 13  # bytes that are searched at a time, and that are classified as one
_BLOCK, _PART = 1 << 21, 1 << 20  # bytes that a thread reads at a time, and that it gives to NumPy
_SMALL_INPUT = 1 << 23  # checking this much by hand takes less time than importing NumPy
_STRIDE = 1024  # characters between the places whose line is kept
_CONTEXT = 200  # an excerpt shows a line of this length whole; of a longer one, a part


class HexIndex:
    """Which pages of an input hold nothing but upper-case hex digits: in a model, nearly all of them.

    One pass on all threads finds them, and spares them both the search for a string's end and the check of its digits.
    """

    def __init__(self, input: Input, threads: int) -> None:
        self.input, self._threads = input, threads

    def spans(self) -> Iterator[Span]:
        """Each long string that starts like hex, from after its `0x` to its closing quote or the end of its line."""
        input, opening_pattern = self.input, re.compile(rb'"0x[0-9A-Fa-f]{%d}' % _SHORTEST)
        position, base, window = 0, 0, input.read(0, _WINDOW)
        while (opening := opening_pattern.search(window, position - base)) or base + len(window) < input.size:
            if opening is None:
                position = base = max(position, base + len(window) - _SHORTEST - 2)
                window = input.read(base, base + _WINDOW)
                continue
            start = position = base + opening.start() + 3
            while (end := _string_end(window, position - base)) == len(window) and base + end < input.size:
                position = base = next(self.other_pages(base + end, input.size), (input.size,))[0]
                window = input.read(base, base + _WINDOW)
            position = base + end
            if input.read(position - 1, position) != b"\\":  # or the quote would belong to the string
                yield Span(self, start, position)

    def other_pages(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        """The ranges between two offsets that may hold something else."""
        while (page := self._is_hex.find(0, start // _PAGE, stop // _PAGE + 1)) >= 0 and start < stop:
            following = self._is_hex.find(1, page, page + _BLOCK // _PAGE)
            end = min(stop, page * _PAGE + _BLOCK if following < 0 else following * _PAGE)
            yield max(start, page * _PAGE), end
            start = end

    @cached_property
    def _is_hex(self) -> bytearray:
        is_hex, whole = bytearray(self.input.size // _PAGE + 1), self.input.size // _PAGE * _PAGE

        def classify(start: int) -> None:
            block = memoryview(self.input.read(start, min(start + _BLOCK, whole)))
            for at in range(
                0, len(block), _PART
            ):  # temporaries that are small beside the block are not faulted in anew
                pages = hexadecimal.canonical_pages(block[at : at + _PART], _PAGE)
                first = (start + at) // _PAGE
                is_hex[first : first + len(pages)] = pages

        in_parallel(classify, range(0, whole if whole > _SMALL_INPUT else 0, _BLOCK), self._threads)
        return is_hex


class Span(Data):
    """The bytes that the digits from `start` to `stop` of the input stand for. Call `check` before reading them."""

    is_text = True

    def __init__(self, index: HexIndex, start: int, stop: int) -> None:
        self.input, self.start, self.stop, self.size = index.input, start, stop, (stop - start) // 2
        self._index, self._is_upper = index, True

    def check(self) -> int | None:
        """The offset in the input of the first character that is no hex digit, if there is one."""
        for start, stop in self._index.other_pages(self.start, self.stop):
            digits = self.input.read(start, stop)
            if bad_digits := digits.translate(None, b"0123456789ABCDEFabcdef"):
                return start + digits.index(bad_digits[0])
            self._is_upper = self._is_upper and not any(map(digits.__contains__, b"abcdef"))
        return None

    def read(self, start: int, stop: int) -> Buffer:
        try:
            return hexadecimal.decode(self.input.read(self.start + 2 * start, self.start + 2 * stop))
        except ValueError:  # they were digits when they were checked
            raise self.input.changed() from None

    def digits(self, start: int, stop: int) -> Buffer:
        digits = self.input.read(self.start + 2 * start, self.start + 2 * stop)
        return digits if self._is_upper else digits.upper()


class Source:
    """One case of the input. In `text`, a long string `"0x1F..."` reads `"0x` CUT number CUT `"`."""

    def __init__(self, text: str, name: str = "<stdin>", spans: Sequence[Span] = (), first_line: int = 1) -> None:
        self.text, self.name, self.first_line = text, name, first_line
        self._spans = spans

    @staticmethod
    def of(input: Input, threads: int = 1) -> Source:
        try:
            input.check_is_text()
        except FoldError as error:
            raise Source("", input.name).locate(error) from None
        spans = list(HexIndex(input, threads).spans())
        starts, stops = [0, *[span.stop for span in spans]], [*[span.start for span in spans], input.size]
        between = [_decode(input.read(at, to), "utf-8" if at else "utf-8-sig") for at, to in zip(starts, stops)]
        marked = [f"{CUT}{number}{CUT}{piece}" for number, piece in enumerate(between[1:])]
        return Source("".join([between[0], *marked]), input.name, spans)

    def cases(self, marker: str) -> Iterator[Source]:
        """The parts between markers. The usual one may be longer, and only a comment may follow it on its line."""
        pattern = rf"{SEPARATOR}-*(?=[ \t\r]*(?:$|//))" if marker == SEPARATOR else re.escape(marker)
        line = self.first_line
        for text in re.split(pattern, self.text, flags=re.MULTILINE):
            yield Source(text, self.name, self._spans, line)
            line += text.count("\n")

    def hex(self, digits: str, position: int) -> Data:
        """The data of a hex string. `digits` is what stands in `text` between `"0x` and `"`, at `position`."""
        if digits[:1] == CUT == digits[-1] and digits[1:-1].isdigit():
            span = self._spans[int(digits[1:-1])]
            if (offset := span.check()) is not None:
                before = _decode(span.input.read(max(span.start, offset - _CONTEXT), offset))
                after = _decode(span.input.read(offset, min(offset + _CONTEXT, span.stop)))
                error = self.locate(_bad_digit(after[0], self.text.index(digits)))
                error.column, error.excerpt = (error.column or 0) + offset - span.start, _excerpt(before, after)
                raise error
            if (span.stop - span.start) % 2 == 0:
                return span
        elif bad := re.search("[^0-9A-Fa-f]", digits):
            raise _bad_digit(bad[0], max(self.text.find(digits, position), position) + bad.start())
        elif len(digits) % 2 == 0:
            return Bytes(binascii.unhexlify(digits))
        raise FoldError("expected string containing hex digits in pairs, but their number is odd", position)

    def restore(self, text: str) -> str:
        """A piece of `text` that is not hex data after all, with what was cut out of it put back."""

        def cut_out(mark: re.Match[str]) -> str:
            span = self._spans[int(mark[1])]
            return _decode(span.input.read(span.start, span.stop))

        return re.sub(_MARK, cut_out, text)

    def line_and_column(self, position: int) -> tuple[int, int]:
        """Where a position of `text` is in the real file. As in MLIR, columns count bytes."""
        stride = position // _STRIDE
        index = self._lines_before[stride] + self.text.count("\n", stride * _STRIDE, position)
        before = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        if before.isascii():
            return self.first_line + index, len(before) + 1
        spans = [self._spans[int(number)] for number in re.findall(_MARK, before)]
        kept = re.sub(_MARK, "", before).replace(CUT, "").encode(errors="surrogateescape")
        return self.first_line + index, len(kept) + sum([span.stop - span.start for span in spans]) + 1

    def location_at(self, position: int) -> Location:
        line, column = self.line_and_column(position)
        return FileLocation(self.name, line, column, line, column)

    def locate(self, error: FoldError) -> FoldError:
        """Fills in where an error about this text is."""
        for diagnostic in error.flattened():
            if diagnostic.position is not None and diagnostic.line is None:
                position = min(diagnostic.position, len(self.text))
                diagnostic.file, (diagnostic.line, diagnostic.column) = self.name, self.line_and_column(position)
                before = self.text[max(position - _CONTEXT - 1, 0) : position].rpartition("\n")[2]
                after = self.text[position : position + _CONTEXT + 1].partition("\n")[0].removesuffix("\r")
                diagnostic.excerpt = _excerpt(before, after) if self.text else ""
            diagnostic.message = _abridged(diagnostic.message)
        return error

    @cached_property
    def _lines_before(self) -> list[int]:
        """How many lines end before each multiple of the stride."""
        return [0, *accumulate(self.text.count("\n", at, at + _STRIDE) for at in range(0, len(self.text), _STRIDE))]


def _decode(raw: bytes, encoding: str = "utf-8") -> str:
    return raw.decode(encoding, "surrogateescape")


def _string_end(window: bytes, start: int) -> int:
    end = len(window)
    for closer in b'"\n':
        found = window.find(closer, start, end)
        end = end if found < 0 else found
    return end


def _bad_digit(character: str, position: int) -> FoldError:
    return FoldError(f"expected string containing hex digits, but it holds '{_abridged(character)}'", position)


def _abridged(text: str) -> str:
    return re.sub(_MARK, "...", text).replace(CUT, "...")


def _excerpt(before: str, after: str) -> str:
    before, after = (printable(_abridged(side).replace("\t", " ")) for side in (before, after))
    if len(before) + len(after) > _CONTEXT:
        before = before if len(before) <= 38 else "..." + before[-35:]
        after = after if len(before) + len(after) <= 80 else after[: 77 - len(before)] + "..."
    return f"{before}{after}\n{' ' * len(before)}^"
