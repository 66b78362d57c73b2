"""`--verify-diagnostics`: errors have to be those that `expected-error` comments announce."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tosa_fold.errors import FoldError, InternalError
from tosa_fold.files.source import Source

_COMMENT = re.compile(
    r"expected-(error|note|remark|warning)(-re)? *(?:@([+-]\d{1,9}|above|below|unknown))? *\{\{(.*)\}\}"
)


class Expectation:
    """One `expected-error {{text}}` comment, and the line that it speaks of."""

    def __init__(self, comment: re.Match[str], line: int | None, position: int) -> None:
        self.severity, self.text, self.line, self.position = comment[1], comment[4], line, position
        pieces = re.split(r"\{\{(.*?)\}\}", self.text) if comment[2] else [self.text]
        try:
            self._pattern = re.compile("".join([f"(?:{x})" if at % 2 else re.escape(x) for at, x in enumerate(pieces)]))
        except re.error as error:
            raise FoldError(f"invalid regex: {error.msg}", position) from None

    def is_met_by(self, diagnostic: FoldError) -> bool:
        same_place = diagnostic.severity == self.severity and self.line in (None, diagnostic.line)
        return same_place and self._pattern.search(diagnostic.message) is not None


def unmet_expectations(source: Source, failure: FoldError | None, only_expected: bool) -> list[FoldError]:
    """The errors that were not expected, and an error for each expectation that nothing met."""
    try:
        expectations = list(_expectations(source))
    except FoldError as invalid:
        return [source.locate(invalid)]
    diagnostics = failure.flattened() if failure else []
    unmet = []
    for error in [found for found in diagnostics if found.severity == "error"]:
        error.notes = [note for note in error.notes if note.severity != "error"]
        if isinstance(error, InternalError) or not (only_expected or any(x.is_met_by(error) for x in expectations)):
            error.message = f"unexpected error: {error.message}"
            unmet.append(error)
    for expected in expectations:
        if not any(map(expected.is_met_by, diagnostics)):
            unmet.append(
                source.locate(
                    FoldError(f'expected {expected.severity} "{expected.text}" was not produced', expected.position)
                )
            )
    return unmet


def _expectations(source: Source) -> Iterator[Expectation]:
    lines = source.text.split("\n")
    comments = [_COMMENT.search(line) for line in lines]
    start = 0
    for index, comment in enumerate(comments):
        if comment:
            target, designator = index, comment[3] or "0"
            if designator in ("above", "below"):  # the nearest line that is not itself an expectation
                while 0 <= target < len(comments) and comments[target]:
                    target += 1 if designator == "below" else -1
            elif designator != "unknown":
                target += int(designator)
            line = None if designator == "unknown" else source.first_line + target
            yield Expectation(comment, line, start + comment.start())
        start += len(lines[index]) + 1
