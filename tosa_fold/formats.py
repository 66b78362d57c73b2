"""Text, bytecode or a flatbuffer: which reads an input, and which writes an output. Each is loaded only if used."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import TYPE_CHECKING, cast

from tosa_fold import syntax
from tosa_fold.files.input import Input
from tosa_fold.files.source import Source
from tosa_fold.ir.data import Data
from tosa_fold.versions import OutputVersion

if TYPE_CHECKING:
    from tosa_fold.bytecode.reading.source import BytecodeSource

Pieces = Sequence[str | bytes | Data]


class Format(Enum):
    """What an output can be. The values are for messages."""

    TEXT = "text"
    BYTECODE = "bytecode"
    FLATBUFFER = "a flatbuffer"


def source_of(input: Input, threads: int = 1) -> Source:
    if not (input.is_bytecode() or input.is_flatbuffer()):
        return Source.of(input, threads)
    from tosa_fold.bytecode.reading.source import BytecodeSource

    return BytecodeSource(input)  # in both, a place is a byte


def format_of(source: Source) -> Format:
    if type(source) is Source:
        return Format.TEXT
    return Format.BYTECODE if cast("BytecodeSource", source).input.is_bytecode() else Format.FLATBUFFER


def read(source: Source) -> syntax.Document:
    format = format_of(source)
    if format is Format.TEXT:
        return syntax.read(source)
    if format is Format.BYTECODE:
        from tosa_fold.bytecode.reading.file import read
    else:
        from tosa_fold.flatbuffer.reading import read
    return read(cast("BytecodeSource", source))


def write(document: syntax.Document, version: OutputVersion, options: syntax.PrintOptions, format: Format) -> Pieces:
    """Of the options, only `debuginfo` concerns bytecode, and only `fixpoint` a flatbuffer."""
    if format is Format.TEXT:
        return syntax.write(document, version, options)
    if format is Format.BYTECODE:
        from tosa_fold.bytecode.writing import file

        return file.write(document, version, options.debuginfo)
    from tosa_fold.flatbuffer import fit, writing

    for op in version.round_trip.extended:  # without their settings they would compute something else
        raise fit.refusal(f"the extra attributes of '{op.kind.name}'", op.position)
    return writing.write(document.module, as_is=not options.fixpoint)
