"""What Python programs call, and the command too."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Literal, overload

from tosa_fold.errors import FoldError, InternalError, UsageError
from tosa_fold.files.input import TextInput, open_input
from tosa_fold.files.output import is_same_file, is_stream, is_terminal, save
from tosa_fold.formats import Format
from tosa_fold.job import Job
from tosa_fold.ops.definition import memoized
from tosa_fold.options import CommonOptions, Options, output_format
from tosa_fold.reports.statistics import Statistics

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Options", "Statistics", "fold", "fold_file"]


@overload
def fold(
    text: str | bytes, *, emit_bytecode: Literal[False] = ..., emit_flatbuffer: Literal[False] = ...,
    **options: Unpack[CommonOptions],
) -> str: ...  # fmt: skip
@overload
def fold(text: str | bytes, *, emit_flatbuffer: Literal[True], **options: Unpack[CommonOptions]) -> bytes: ...
@overload
def fold(text: str | bytes, *, emit_bytecode: Literal[True], **options: Unpack[CommonOptions]) -> bytes: ...
@overload
def fold(text: str | bytes, **options: Unpack[Options]) -> str | bytes: ...
def fold(text: str | bytes, **options: Unpack[Options]) -> str | bytes:
    """Folds a model in any format. Returns text, unless an option asks for a binary format. Raises `FoldError`."""
    if isinstance(text, bytearray | memoryview):
        text = bytes(text)
    if not isinstance(text, str | bytes):
        given = type(text).__name__
        raise UsageError(f"fold takes text or bytes, not {given}: use str(module), or fold_file for a path")
    with _job(options) as job:
        printed = job.run(TextInput(text, "<string>"))
        job.raise_failures()
        result = printed.text(job.threads) if job.format is Format.TEXT else printed.content(job.threads)
        save(job.weights_file(), job.threads)
        return result


def fold_file(source: str | os.PathLike[str], output: str | os.PathLike[str], **options: Unpack[Options]) -> Statistics:
    """Folds one file into another, or into itself, without loading the weights. `-` is standard input or output.

    An `output` named `*.mlirbc` gets bytecode, and `*.tosa` a flatbuffer. Raises `FoldError`, and then a file at
    `output` is as it was.
    """
    source, output = os.fspath(source), os.fspath(output)
    if not source or not output:
        raise UsageError(f"the name of the {'output' if source else 'input'} file is empty")
    options["emit_bytecode"] = options.get("emit_bytecode") or output.endswith(".mlirbc")
    options["emit_flatbuffer"] = options.get("emit_flatbuffer") or output.endswith(".tosa")
    if (format := output_format(options)) is not Format.TEXT and is_terminal(output):
        raise UsageError(f"{format.value} is not written to a terminal; name a file with -o, or pipe it")
    with _job(options) as job, open_input(source) as input:
        if job.weights and (is_same_file(job.weights, source, 0) or is_same_file(job.weights, output, 1)):
            raise UsageError("--weights needs a file of its own, which is neither the input nor the output")
        printed = job.run(input)
        if job.weights or not is_stream(output):  # a stream still gets the cases that did not fail
            job.raise_failures()
        outputs = {**job.weights_file(), output: printed}
        with job.stage("Output", sum(file.size for file in outputs.values())) as advance:
            save(outputs, job.threads, advance, input)
        job.raise_failures()
        job.statistics.input_bytes, job.statistics.output_bytes = input.size, printed.size
        return job.statistics


@contextmanager
def _job(options: Options) -> Iterator[Job]:
    """One run. Whatever goes wrong in it becomes a `FoldError`, and nothing of it is kept afterwards."""
    try:
        with memoized(), closing(Job(options)) as job:
            yield job
    except (FoldError, BrokenPipeError):
        raise
    except MemoryError:
        raise FoldError("out of memory") from None
    except Exception as error:
        raise InternalError(f"{type(error).__name__}: {error}") from error
