"""What can go wrong, and where in the input."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence

_LONG, _LONGEST = 96, 113  # characters of a message that fit into 120, beside a place and without one


class FoldError(Exception):
    """The input was refused, or the output could not be written.

    `file`, `line` and `column` say where, when the cause has a place; `excerpt` is that line with a caret below it.
    Bytecode has no lines: there `offset` is the byte, and `origin` what the location of the op at that byte says.
    """

    def __init__(self, message: str, position: int | None = None, notes: Sequence[tuple[str, int | None]] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.position = position  # an offset in the parsed text, from which the source works out the rest
        self.notes: list[FoldError] = [Note(*note) for note in notes]
        self.file: str | None = None
        self.line: int | None = None
        self.column: int | None = None
        self.offset: int | None = None
        self.excerpt = self.origin = ""

    severity, colour = "error", "red"

    def __str__(self) -> str:
        return self.describe(lambda text, colour: text)

    def __reduce__(self) -> tuple[object, ...]:
        """Unpickled without `__init__`, which may add to the message."""
        return type(self).__new__, (type(self), *self.args), self.__dict__

    def flattened(self) -> list[FoldError]:
        """This and its notes, which may be further errors with notes of their own."""
        return [self, *[inner for note in self.notes for inner in note.flattened()]]

    def describe(self, style: Callable[[str, str | None], str]) -> str:
        """`style` is given each part that a terminal highlights, with its colour."""
        place = place_text(self.file, self.line, self.column, self.offset, self.origin)
        cause, *details = _parts(self.message)
        headline = [style(printable(place), None)] if place else []
        headline += [style(f"{self.severity}:", self.colour), style(printable(cause), None)]
        excerpt = [self.excerpt[:-1] + style(self.excerpt[-1], "green")] if self.excerpt else []
        notes = [*map(Note, details), *self.notes]
        return "\n".join([" ".join(headline), *excerpt, *[note.describe(style) for note in notes]])


class Note(FoldError):
    """A detail of an error, or a second place that helps to understand it."""

    severity, colour = "note", "cyan"


class UsageError(FoldError):
    """The call is wrong, whatever the input holds."""


class InternalError(FoldError):
    """A fault of tosa-fold itself."""

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(f"internal error: {message}; this is a bug in tosa-fold, so please report it", position)


class Declined(Exception):
    """An op on constants has to stay. `flag` is the option that would fold it, if there is one."""

    def __init__(self, reason: str, flag: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.flag = flag


def _parts(message: str) -> list[str]:
    """A long message as its cause and its details: its clauses, the first of which is cut where it can best be."""
    cause, *details = message.split("; ") if len(message) > _LONG else [message]
    for joint in ("(?<! ): ", ", (?=but |which |so )", " (?=and |doesn't )", " ") if len(cause) > _LONGEST else ():
        if cut := re.fullmatch(f"(.{{24,{_LONG}}}){joint}(.{{24,}})", cause):
            return [*cut.groups(), *details]
    return [cause, *details]


def place_text(file: str | None, line: int | None, column: int | None, offset: int | None, origin: str) -> str:
    """What a diagnostic starts with: `model.mlir:3:7:`, or in bytecode, `model.mlirbc: byte 120 ('conv1'):`."""
    byte = f" byte {offset} ({origin})" if origin else f" byte {offset}"
    parts = file, line, column, None if offset is None else byte
    return "".join([f"{part}:" for part in parts if part is not None])


def file_error(action: str, name: str, error: OSError) -> FoldError:
    return FoldError(f"cannot {action} '{name}': {error.strerror or error}")


def printable(text: str) -> str:
    """Text from the input as it is safe to show: control characters and undecodable bytes are escaped as MLIR does."""
    return text if text.isprintable() else "".join([char if char.isprintable() else _escaped(char) for char in text])


def _escaped(character: str) -> str:
    errors = "surrogateescape" if "\udc80" <= character <= "\udcff" else "surrogatepass"
    return "".join([f"\\{byte:02X}" for byte in character.encode(errors=errors)])


def unknown(what: str, name: str, known: Collection[str], otherwise: str) -> UsageError:
    """The error for a name that the user gave and we lack, with the closest known one if there is any."""
    from difflib import get_close_matches

    close = get_close_matches(name, known, 1, cutoff=0.8)
    return UsageError(f"unknown {what} '{name}'; " + (f"did you mean '{close[0]}'?" if close else otherwise))
