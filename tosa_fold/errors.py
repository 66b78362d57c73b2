"""What can go wrong, and where in the input."""

from __future__ import annotations

from collections.abc import Sequence


class FoldError(Exception):
    """The input was refused, or the output could not be written.

    `file`, `line` and `column` say where, when the cause has a place; `excerpt` is that line with a caret below it.
    """

    def __init__(self, message: str, position: int | None = None, notes: Sequence[tuple[str, int]] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.position = position  # an offset in the parsed text, from which the source works out the rest
        self.notes = [Note(*note) for note in notes]
        self.file: str | None = None
        self.line: int | None = None
        self.column: int | None = None
        self.excerpt = ""

    severity = "error"

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.file, self.line, self.column) if part is not None)
        headline = f"{place} {self.severity}: {self.message}".lstrip()
        return "\n".join(filter(None, [headline, self.excerpt, *map(str, self.notes)]))


class Note(FoldError):
    """A second place that helps to understand an error."""

    severity = "note"


class UsageError(FoldError):
    """The call is wrong, whatever the input holds."""


class InternalError(FoldError):
    """A fault of tosa-fold itself."""

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(f"internal error: {message}. This is a bug in tosa-fold; please report it", position)


class Declined(Exception):
    """An op on constants has to stay. `flag` is the option that would fold it, if there is one."""

    def __init__(self, reason: str, flag: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.flag = flag
