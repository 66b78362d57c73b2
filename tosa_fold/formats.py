"""Text or bytecode: which of the two reads an input, and which writes an output. Bytecode is loaded only if used."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum

from tosa_fold import syntax
from tosa_fold.files.input import Input
from tosa_fold.files.source import Source
from tosa_fold.ir.data import Data
from tosa_fold.versions import OutputVersion

Pieces = Sequence[str | bytes | Data]


class Format(Enum):
    """What an output can be. The values are for messages."""

    TEXT = "text"
    BYTECODE = "bytecode"
    FLATBUFFER = "a flatbuffer"


def source_of(input: Input, threads: int = 1) -> Source:
    if not input.is_bytecode():
        return Source.of(input, threads)
    from tosa_fold.bytecode.reading.source import BytecodeSource

    return BytecodeSource(input)


def read(source: Source) -> syntax.Document:
    if type(source) is Source:
        return syntax.read(source)
    from tosa_fold.bytecode.reading import file
    from tosa_fold.bytecode.reading.source import BytecodeSource

    assert isinstance(source, BytecodeSource)
    return file.read(source)


def write(document: syntax.Document, spelling: OutputVersion, options: syntax.PrintOptions, format: Format) -> Pieces:
    """Of the options, only `debuginfo` concerns bytecode."""
    if format is Format.TEXT:
        return syntax.write(document, spelling, options)
    from tosa_fold.bytecode.writing import file

    return file.write(document, spelling, options.debuginfo)
