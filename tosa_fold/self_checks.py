"""`--check` and `--verify-roundtrip`: judging an output as its reader would get it."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from hashlib import blake2b

from tosa_fold import formats
from tosa_fold.analysis.check import Agreement, largest_difference
from tosa_fold.errors import FoldError
from tosa_fold.files.input import FileInput
from tosa_fold.files.output import Printed
from tosa_fold.files.source import Source
from tosa_fold.options import Options
from tosa_fold.syntax import Document
from tosa_fold.versions import OutputVersion, Version, downgrade
from tosa_fold.versions.output import MixedVersion

Read = Callable[[Source, Version | None], tuple[Document, OutputVersion]]  # for that reader, verified
Write = Callable[[Document, OutputVersion], Printed]  # a downgraded document, with nothing elided

_ROUNDING_RULES = {"whole_power_by_mul", "round_after_matmul"}  # that a target may need


def agreement(options: Options, fired: Collection[str]) -> Agreement:
    """How closely the output has to match the input."""
    if options.get("fast_math"):
        return Agreement.FAST_MATH
    if "narrow_f64_to_f32" in fired:
        return Agreement.NARROWED
    return Agreement.PASSES if options.get("passes") or _ROUNDING_RULES.intersection(fired) else Agreement.EXACT


def check_output(original: Document, output: Printed, version: Version, within: Agreement, read: Read) -> float:
    """Runs both on the same inputs, and gives the largest difference. Raises `FoldError` if that is too large."""
    with _read_back("--check", output, version, read) as (written, _):
        return largest_difference(original.module, written.module, within)


def verify_roundtrip(source: Source, read: Read, write: Write) -> None:
    """Prints the input, reads that, and prints it again. The two have to be equal."""

    def printed(document: Document, spelling: OutputVersion) -> Printed:
        downgrade(document.module, spelling)
        return write(document, spelling)

    document, spelling = read(source, None)
    first = printed(document, spelling)
    # The text may fit later versions too, which print it otherwise.
    version = None if isinstance(spelling, MixedVersion) else spelling.version
    with _read_back("--verify-roundtrip", first, version, read) as again:
        if _digest(printed(*again)) != _digest(first):
            raise FoldError("--verify-roundtrip failed: printed and read again, the input prints differently", 0)


@contextmanager
def _read_back(
    flag: str, output: Printed, version: Version | None, read: Read
) -> Iterator[tuple[Document, OutputVersion]]:
    with tempfile.TemporaryFile() as file:
        output.write(lambda buffer, _: file.writelines([buffer]))
        file.seek(0)
        try:
            again = read(formats.source_of(FileInput(file, "<output>")), version)
        except FoldError as error:
            raise FoldError(f"{flag} cannot read the output: {error.message}", 0) from None
        yield again


def _digest(output: Printed) -> bytes:
    digest = blake2b()
    output.write(lambda buffer, _: digest.update(buffer))
    return digest.digest()
