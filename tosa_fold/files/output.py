"""Where the output goes. A file is written beside its target and takes the target's name only when it is whole."""

from __future__ import annotations

import errno
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tosa_fold.errors import file_error
from tosa_fold.files.input import widen_pipe
from tosa_fold.ir.data import Buffer

_STREAM_BLOCK = 1 << 16  # a pipe is locked while it is written to, so a longer write keeps its reader waiting
_MOST_LINKS = 40  # that Linux follows


class Output:
    """`put(buffer, offset)` takes the bytes. A stream has to be given them in order, from one thread."""

    def __init__(self, put: Callable[[Buffer, int], None], is_stream: bool = False) -> None:
        self.put, self.is_stream = put, is_stream


def is_stream(path: str) -> bool:
    """Standard output, a pipe, a device or an open descriptor: nothing that could be replaced."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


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
def open_output(path: str, size: int, sync: bool = False) -> Iterator[Output]:
    """`-` is standard output. With `sync`, a file is on the disk before it replaces another."""
    try:
        if path.endswith(os.sep):  # `realpath` would make the name of a file out of it
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        with _stream(path) if is_stream(path) else _replacement(os.path.realpath(path), size, sync) as output:
            yield output
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error("write", "<stdout>" if path == "-" else path, error) from None


@contextmanager
def _stream(path: str) -> Iterator[Output]:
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
        yield Output(put, is_stream=True)
    finally:
        os.close(descriptor)


@contextmanager
def _replacement(path: str, size: int, sync: bool) -> Iterator[Output]:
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
        yield Output(put)
        if sync and replaces:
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
    """Where the system can, the file has no name until it is linked, so not even a kill leaves it behind."""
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
