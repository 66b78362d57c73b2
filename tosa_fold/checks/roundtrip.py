"""Reading an output back, and `--verify-roundtrip`."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import blake2b

from tosa_fold import formats
from tosa_fold.errors import FoldError
from tosa_fold.files.input import FileInput, Input
from tosa_fold.files.output import Printed
from tosa_fold.files.source import Source
from tosa_fold.syntax import Document
from tosa_fold.versions import OutputVersion, Version, downgrade
from tosa_fold.versions.output import MixedVersion

Read = Callable[[Source, Version | None], tuple[Document, OutputVersion]]  # for that consumer, verified
Write = Callable[[Document, OutputVersion], Printed]  # a downgraded document, with nothing elided


def verify_roundtrip(source: Source, read: Read, write: Write) -> None:
    """Prints the input, reads that, and prints it again. The two have to be equal."""

    def printed(document: Document, spelling: OutputVersion) -> Printed:
        downgrade(document.module, spelling)
        return write(document, spelling)

    document, spelling = read(source, None)
    first = printed(document, spelling)
    # The text may fit later versions too, which print it otherwise.
    version = None if isinstance(spelling, MixedVersion) else spelling.version
    with read_back("--verify-roundtrip", first, version, read) as again:
        if _digest(printed(*again)) != _digest(first):
            raise FoldError("--verify-roundtrip failed: printed and read again, the input prints differently", 0)


@contextmanager
def written(output: Printed) -> Iterator[Input]:
    with tempfile.TemporaryFile() as file:
        output.write(lambda buffer, _: file.writelines([buffer]))
        file.seek(0)
        yield FileInput(file, "<output>")


@contextmanager
def read_back(
    flag: str, output: Printed, version: Version | None, read: Read
) -> Iterator[tuple[Document, OutputVersion]]:
    with written(output) as input:
        try:
            again = read(formats.source_of(input), version)
        except FoldError as error:
            raise FoldError(f"{flag} cannot read the output: {error.message}", 0) from None
        yield again


def _digest(output: Printed) -> bytes:
    digest = blake2b()
    output.write(lambda buffer, _: digest.update(buffer))
    return digest.digest()
