"""Getting the output out: its pieces become bytes a block at a time, in a file, a stream or a string.

A file is written beside its target and takes the target's name only when it is whole.
"""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby

from tosa_fold.errors import file_error
from tosa_fold.files.input import Input, widen_pipe
from tosa_fold.files.threads import in_parallel
from tosa_fold.ir.data import BLOCK, Buffer, Data

Put = Callable[[Buffer, int], None]  # takes bytes and their offset; a stream takes them only in order
Progress = Callable[[int], object]
_SHARED = 1 << 24  # all threads work on one tensor of this size, so that only one such is in memory
_STREAM_BLOCK = 1 << 16  # a pipe is locked while it is written to, so a longer write keeps its reader waiting
_MOST_LINKS = 40  # that Linux follows


class _Chunk:
    """`size` bytes at `offset` of the output, for one thread: small pieces that are joined, or one large piece."""

    def __init__(self, offset: int, width: int) -> None:
        self.offset, self.size, self._width = offset, 0, width
        self.pieces: list[bytes | Data] = []

    def write(self, put: Put, threads: int) -> None:
        if len(self.pieces) != 1 or isinstance(data := self.pieces[0], bytes):
            put(b"".join([self._whole(piece) for piece in self.pieces]), self.offset)
        else:
            ranges = list(data.ranges())
            in_parallel(lambda at: put(self._read(data, *at), self.offset + self._width * at[0]), ranges, threads)
            data.release()

    def _read(self, data: Data, start: int, stop: int) -> Buffer:
        return data.digits(start, stop) if self._width == 2 else data.read(start, stop)

    def _whole(self, piece: bytes | Data) -> Buffer:
        if isinstance(piece, bytes):
            return piece
        content = self._read(piece, 0, piece.size)
        piece.release()
        return content


class Printed:
    """The output before it is written: text or bytecode, with data that is read or computed only then."""

    def __init__(self, pieces: Iterable[str | bytes | Data], as_hex: bool = True) -> None:
        width = 2 if as_hex else 1  # the bytes of output for one of data
        self._chunks, self._shared = [chunk := _Chunk(0, width)], width * _SHARED
        for given in pieces:
            piece = given.encode(errors="surrogateescape") if isinstance(given, str) else given
            size = len(piece) if isinstance(piece, bytes) else width * piece.size
            if chunk.size + size > BLOCK:
                self._chunks.append(chunk := _Chunk(chunk.offset + chunk.size, width))
            chunk.pieces.append(piece)
            chunk.size += size
        self.size = chunk.offset + chunk.size

    def text(self, threads: int) -> str:
        with self._in_memory(threads) as content:
            return str(content, "utf-8", "surrogateescape")

    def content(self, threads: int) -> bytes:
        with self._in_memory(threads) as content:
            return bytes(content)

    @contextmanager
    def _in_memory(self, threads: int) -> Iterator[memoryview]:
        import mmap

        with mmap.mmap(-1, self.size + 1, mmap.MAP_PRIVATE) as memory, memoryview(memory) as view:
            with suppress(OSError, AttributeError):  # a hint: first touching small pages costs more than filling them
                memory.madvise(mmap.MADV_HUGEPAGE if self.size > _SHARED else mmap.MADV_NORMAL)
            self.write(lambda buffer, at: view.__setitem__(slice(at, at + len(buffer)), buffer), threads)
            with view[: self.size] as content:
                yield content

    def write(self, put: Put, threads: int = 1, advance: Progress = int) -> None:
        def write(chunk: _Chunk) -> None:
            chunk.write(put, threads if chunk.size > self._shared else 1)
            advance(chunk.size)

        for is_shared, chunks in groupby(self._chunks, lambda chunk: chunk.size > self._shared):
            in_parallel(write, list(chunks), 1 if is_shared else threads)


def save(outputs: Mapping[str, Printed], threads: int = 1, advance: Progress = int, input: Input | None = None) -> None:
    """Writes each output to its path, or for `-` to standard output. `advance` is told the bytes that were written.

    The files appear in this order, and only once all are whole and if the `input` has not changed. They are on the
    disk before one replaces the input's only copy.
    """
    sync = any(input and os.path.lexists(path) and input.may_come_from(path) for path in outputs)
    with ExitStack() as files:
        puts = {path: files.enter_context(_opened(path, outputs[path].size, sync)) for path in reversed([*outputs])}
        for path, printed in outputs.items():
            with _reported(path):
                printed.write(puts[path], 1 if is_stream(path) else threads, advance)
        if input:
            input.check_unchanged()


def is_same_file(path: str, other: str, descriptor: int) -> bool:
    """Whether two paths name one file. If the other is `-`, it is the one open as `descriptor`."""
    with suppress(OSError):
        return os.path.samestat(os.stat(path), os.stat(descriptor if other == "-" else other))
    return os.path.realpath(path) == os.path.realpath(other)


def is_stream(path: str) -> bool:
    """Whether a path names standard output, a pipe, a device or an open descriptor, and so cannot be replaced."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def is_terminal(path: str) -> bool:
    """Whether what is written to the path lands on a screen."""
    if path == "-":
        return os.isatty(1)
    try:
        if not stat.S_ISCHR(os.stat(path).st_mode):
            return False
        with open(os.open(path, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK), "wb", buffering=0) as device:
            return device.isatty()
    except OSError:  # for the writing to report
        return False


def _descriptor(path: str) -> tuple[int, int] | None:
    """The process and the number of the open descriptor that a path names, through any links."""
    if path == "-":
        return os.getpid(), 1
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(os.path.dirname(path))
        path = os.path.join(folder, os.path.basename(path))
        if match := re.fullmatch(r"(?:/dev|/proc/([0-9]+)(?:/task/[0-9]+)?)/fd/([0-9]{1,9})", path):
            return int(match[1] or os.getpid()), int(match[2])
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


@contextmanager
def _reported(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error("write", "<stdout>" if path == "-" else path, error) from None


@contextmanager
def _opened(path: str, size: int, sync: bool) -> Iterator[Put]:
    with _reported(path):
        if path.endswith(os.sep):  # `realpath` would make the name of a file out of it
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        with _stream(path) if is_stream(path) else _replacement(os.path.realpath(path), size, sync) as put:
            yield put


@contextmanager
def _stream(path: str) -> Iterator[Put]:
    process, number = _descriptor(path) or (None, 0)
    descriptor = os.dup(number) if process == os.getpid() else os.open(path, os.O_WRONLY | os.O_APPEND)

    def put(buffer: Buffer, offset: int) -> None:
        rest = memoryview(buffer)
        while rest:
            try:
                rest = rest[os.write(descriptor, rest[:_STREAM_BLOCK]) :]
            except BlockingIOError:  # some callers, Node.js among them, hand over a pipe that does not wait
                import select

                select.select([], [descriptor], [])

    try:
        widen_pipe(descriptor)
        yield put
    finally:
        os.close(descriptor)


@contextmanager
def _replacement(path: str, size: int, sync: bool) -> Iterator[Put]:
    temporary = os.path.join(os.path.dirname(path), f".tosa-fold-{os.urandom(8).hex()}")
    descriptor, is_named = _create(temporary)

    def put(buffer: Buffer, offset: int) -> None:
        rest = memoryview(buffer)
        while rest:
            rest = rest[os.pwrite(descriptor, rest, offset + len(buffer) - len(rest)) :]

    try:
        replaces = os.path.lexists(path)
        if replaces:
            _copy_permissions(path, descriptor)
        if size and not is_named:  # the file systems that have nameless files also reserve space quickly
            with suppress(OSError):  # a hint; if the disk is full, a write says so
                os.posix_fallocate(descriptor, 0, size)
        yield put
        if sync:
            os.fsync(descriptor)
        if not is_named:
            try:
                _link(descriptor, temporary if replaces else path)
            except FileExistsError:  # a parallel run got there first
                _link(descriptor, temporary)
        if os.path.exists(temporary):
            os.replace(temporary, path)
    finally:
        os.close(descriptor)
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def _create(temporary: str) -> tuple[int, bool]:
    """A new file, and whether it has that name. Where the system can, it has none, so no kill leaves it behind."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):
            return os.open(os.path.dirname(temporary), os.O_TMPFILE | os.O_WRONLY, 0o666), False
    return os.open(temporary, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666), True


def _link(descriptor: int, path: str) -> None:
    # With a directory descriptor, which the absolute path overrides, Python asks the system to follow the link.
    os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)


def _copy_permissions(path: str, descriptor: int) -> None:
    status = os.stat(path)
    if not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):  # only root may give a file away
            os.fchown(descriptor, owner, group)
    os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
