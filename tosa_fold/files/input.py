"""The input as bytes that can be read at any offset: a file, a pipe spooled to a temporary file, or a string."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from tosa_fold.errors import FoldError, file_error
from tosa_fold.ir.data import Buffer, Data

BYTECODE_MAGIC = b"ML\xefR"
FLATBUFFER_MAGIC = b"TOSA"  # after the offset of the root
_SPOOL_BLOCK = 1 << 20

_UTF_16 = "UTF-16 text; save it as UTF-8, as with `iconv -f UTF-16 -t UTF-8`"
_DECODED_BYTECODE = "MLIR bytecode that has been decoded as text; read and pass it as bytes"
_OTHER_FORMATS = (  # offset, signature, what it is
    (0, "ML\xefR".encode(), _DECODED_BYTECODE),
    (0, "ML\ufffdR".encode(), _DECODED_BYTECODE),
    (4, b"TFL3", "a TFLite model; convert it with `tosa-converter-for-tflite`"),
    (0, b"\xff\xfe", _UTF_16),
    (0, b"\xfe\xff", _UTF_16),
    (0, b"\x1f\x8b", "a gzip archive; unpack it, as with `zcat FILE | tosa-fold`"),
    (0, b"\x28\xb5\x2f\xfd", "a Zstandard archive; unpack it, as with `zstdcat FILE | tosa-fold`"),
    (0, b"\xfd7zXZ", "an xz archive; unpack it, as with `xzcat FILE | tosa-fold`"),
    (0, b"BZh", "a bzip2 archive; unpack it, as with `bzcat FILE | tosa-fold`"),
    (0, b"PK\x03\x04", "a zip archive; unpack it first"),
    (257, b"ustar\x00", "a tar archive; unpack it first"),
    (257, b"ustar  \x00", "a tar archive; unpack it first"),
    (0, b"version https://git-lfs", "a Git LFS pointer; fetch the file with `git lfs pull`"),
    (0, b"\x00", "binary data, or " + _UTF_16),
    (1, b"\x00", "binary data, or " + _UTF_16),
)


class Input:
    """The bytes of one input, under the name that errors give it."""

    name: str
    size: int

    def read(self, start: int, stop: int) -> bytes:
        """A range of the bytes, from any thread. `stop` may lie past the end."""
        raise NotImplementedError

    def check_unchanged(self) -> None:
        """Raises if the input is no longer what it was. Weights are read again when they are written."""

    def changed(self) -> FoldError:
        return FoldError(f"'{self.name}' changed while it was being read")

    def may_come_from(self, path: str) -> bool:
        """Whether the file at `path` may be the only copy of this input. Of a pipe, nobody knows."""
        return True

    def is_bytecode(self) -> bool:
        return self.read(0, len(BYTECODE_MAGIC)) == BYTECODE_MAGIC

    def is_flatbuffer(self) -> bool:
        """Text can have the same letters there, as in `//  TOSA`, but no zero bytes."""
        head = self.read(0, 64)
        return head.startswith(FLATBUFFER_MAGIC, 4) and 0 in head

    def check_is_text(self) -> None:
        head = self.read(0, 512)
        for offset, signature, what in _OTHER_FORMATS:
            if head.startswith(signature, offset):
                raise FoldError(f"this is not MLIR text but {what}", 0)


class InputRange(Data):
    """Data that stays in the input until it is needed."""

    def __init__(self, input: Input, start: int, size: int) -> None:
        self._input, self._start, self.size = input, start, size

    def read(self, start: int, stop: int) -> Buffer:
        return self._input.read(self._start + start, self._start + stop)


class TextInput(Input):
    """An input in memory."""

    def __init__(self, text: str | bytes, name: str) -> None:
        try:  # ASCII, as all that MLIR prints, is encoded a block at a time and never copied whole
            self._content = text if isinstance(text, bytes) or text.isascii() else text.encode(errors="surrogateescape")
        except UnicodeEncodeError as error:
            raise FoldError(f"the text holds a lone surrogate, at index {error.start}") from None
        self.name, self.size = name, len(self._content)

    def read(self, start: int, stop: int) -> bytes:
        piece = self._content[start:stop]
        return piece if isinstance(piece, bytes) else piece.encode()


class FileInput(Input):
    """An open file. Unlike a mapping, `pread` keeps no pages resident and survives a file that shrinks."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name, self._descriptor, self._origin = name, file.fileno(), file.tell()
        self._stamp = self._read_stamp()
        self.size = max(self._stamp[0] - self._origin, 0)

    def read(self, start: int, stop: int) -> bytes:
        wanted = min(stop, self.size) - start
        try:
            piece = os.pread(self._descriptor, wanted, self._origin + start)
        except OSError as error:
            raise file_error("read", self.name, error) from None
        if not piece and wanted:
            raise self.changed()
        return piece if len(piece) == wanted else piece + self.read(start + len(piece), stop)

    def check_unchanged(self) -> None:
        if self._read_stamp() != self._stamp:
            raise self.changed()

    def may_come_from(self, path: str) -> bool:
        status = os.fstat(self._descriptor)
        is_spooled = status.st_nlink == 0
        return is_spooled or (os.path.exists(path) and os.path.samestat(status, os.stat(path)))

    def _read_stamp(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns


@contextmanager
def open_input(path: str) -> Iterator[Input]:
    """Opens a file, or for `-` standard input. What cannot be read twice is copied first."""
    name = "<stdin>" if path == "-" else path
    with ExitStack() as files:
        try:
            file = files.enter_context(open(0 if path == "-" else path, "rb", closefd=path != "-"))
            status = os.fstat(file.fileno())
            head = None if stat.S_ISREG(status.st_mode) and status.st_size else file.read(_SPOOL_BLOCK)
        except OSError as error:
            raise file_error("read", name, error) from None
        if head is None:
            yield FileInput(file, name)
        elif len(head) < _SPOOL_BLOCK:
            yield TextInput(head, name)
        else:
            yield FileInput(files.enter_context(_spool(head, file)), name)


def _spool(head: bytes, pipe: IO[bytes]) -> IO[bytes]:
    import shutil
    import tempfile

    widen_pipe(pipe.fileno())
    try:
        with ExitStack() as on_failure:
            spool = on_failure.enter_context(tempfile.TemporaryFile())
            spool.write(head)
            shutil.copyfileobj(pipe, spool, _SPOOL_BLOCK // 4)
            spool.seek(0)
            on_failure.pop_all()
            return spool
    except OSError as error:
        raise file_error("keep the piped input in", tempfile.gettempdir(), error) from None


def widen_pipe(descriptor: int) -> None:
    """Where the system allows it, let the other end run ahead by a megabyte."""
    import fcntl

    with suppress(OSError, AttributeError):
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _SPOOL_BLOCK)
