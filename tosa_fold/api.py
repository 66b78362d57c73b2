"""What Python programs call, and the command too."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Literal, overload

from tosa_fold.errors import FoldError, InternalError, UsageError
from tosa_fold.files.input import TextInput, open_input
from tosa_fold.files.output import is_stream, is_terminal
from tosa_fold.job import Job
from tosa_fold.ops.definition import memoized
from tosa_fold.options import CommonOptions, Options
from tosa_fold.reports.statistics import Statistics

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Options", "Statistics", "fold", "fold_file"]


@overload
def fold(text: str | bytes, *, emit_bytecode: Literal[False] = ..., **options: Unpack[CommonOptions]) -> str: ...
@overload
def fold(text: str | bytes, *, emit_bytecode: Literal[True], **options: Unpack[CommonOptions]) -> bytes: ...
@overload
def fold(text: str | bytes, **options: Unpack[Options]) -> str | bytes: ...
def fold(text: str | bytes, **options: Unpack[Options]) -> str | bytes:
    """Folds MLIR text or bytecode, and returns text, or with `emit_bytecode`, bytecode. Raises `FoldError`."""
    if isinstance(text, bytearray | memoryview):
        text = bytes(text)
    if not isinstance(text, str | bytes):
        given = type(text).__name__
        raise UsageError(f"fold takes text or bytes, not {given}: use str(module), or fold_file for a path")
    with _job(options) as job:
        printed = job.run(TextInput(text, "<string>"))
        job.raise_failures()
        return printed.content(job.threads) if options.get("emit_bytecode") else printed.text(job.threads)


def fold_file(
    source: str | os.PathLike[str], output: str | os.PathLike[str] | None = None, **options: Unpack[Options]
) -> Statistics:
    """Folds one file into another, or into itself, without loading the weights. `-` is standard input or output.

    An `output` named `*.mlirbc` gets bytecode. Raises `FoldError`, and then a file at `output` is as it was.
    """
    output = options.pop("target", None) if output is None else output  # as 0.1.0 named it
    if output is None:
        raise UsageError("fold_file needs the name of the output file")
    source, output = os.fspath(source), os.fspath(output)
    if not source or not output:
        raise UsageError(f"the name of the {'output' if source else 'input'} file is empty")
    options["emit_bytecode"] = _is_bytecode_output(output, options)
    with _job(options) as job, open_input(source) as input:
        printed = job.run(input)
        if not is_stream(output):  # a stream still gets the cases that did not fail
            job.raise_failures()
        with job.stage("Output", printed.size) as advance:
            printed.save(output, job.threads, advance, input)
        job.raise_failures()
        job.statistics.input_bytes, job.statistics.output_bytes = input.size, printed.size
        return job.statistics


def _is_bytecode_output(target: str, options: Options) -> bool:
    """Raises `UsageError` for an output that cannot take what it would be given."""
    if target.endswith(".tosa"):
        from shlex import quote

        text = quote(target.removesuffix(".tosa") + ".mlir")
        command = f"tosa-translate --serialize {text} -o {quote(target)}"
        raise UsageError(
            f"a .tosa file is a flatbuffer, which tosa-fold does not write; use -o {text}, then: {command}"
        )
    is_bytecode = options.get("emit_bytecode") or target.endswith(".mlirbc")
    if is_bytecode and is_terminal(target):
        raise UsageError("bytecode is not written to a terminal; name a file with -o, or pipe it")
    return is_bytecode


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
