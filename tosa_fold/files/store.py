"""Keeps computed data until it is written: in memory up to a budget, beyond it in temporary files."""

from __future__ import annotations

import os
from weakref import WeakKeyDictionary, WeakSet, finalize

from tosa_fold.errors import file_error
from tosa_fold.ir.data import Buffer, Bytes, Data, load

_BUDGET = 48 << 20
_SMALL_BYTES = 1 << 14  # such data always stays in memory
_FILE_BYTES = 64 << 20  # after this a new file begins, so that the disk is given back as temporaries go


class _File:
    """A nameless file that lasts as long as any data in it does."""

    def __init__(self) -> None:
        import tempfile

        self.stream = tempfile.TemporaryFile()  # noqa: SIM115
        finalize(self, self.stream.close)


class Spilled(Data):
    def __init__(self, file: _File, start: int, size: int) -> None:
        self._file, self._start, self.size = file, start, size

    def read(self, start: int, stop: int) -> Buffer:
        return os.pread(self._file.stream.fileno(), stop - start, self._start + start)


class Store:
    def __init__(self) -> None:
        self._held: WeakSet[Data] = WeakSet()
        self._held_size = 0  # or less, by what has been dropped since it was last counted
        self._cache = WeakKeyDictionary[Data, Data]()
        self._file: _File | None = None

    def keep(self, data: Data) -> Data:
        """Reads all of the data now."""
        if data.size > _SMALL_BYTES and self._held_size + data.size > _BUDGET:
            self._held_size = sum([held.size for held in self._held])
            if self._held_size + data.size > _BUDGET:
                return self._spill(data)
        kept = Bytes(load(data))
        data.release()
        if kept.size > _SMALL_BYTES:
            self._held.add(kept)
            self._held_size += kept.size
        return kept

    def cached(self, data: Data) -> Data:
        """The same data, computed at most once for as long as it lives, unless it is large."""
        if data.steps and data.size <= _BUDGET // 8 and data not in self._cache:
            self._cache[data] = self.keep(data)
        return self._cache.get(data, data) if data.steps else data

    def close(self) -> None:
        self._file = None

    def _spill(self, data: Data) -> Data:
        import tempfile

        try:
            if self._file is None or self._file.stream.tell() > _FILE_BYTES:
                self._file = _File()
            stream, start = self._file.stream, self._file.stream.tell()
            stream.writelines(data.read(*span) for span in data.ranges())
            stream.flush()
        except OSError as error:
            raise file_error("keep folded data in", tempfile.gettempdir(), error) from None
        finally:
            data.release()
        return Spilled(self._file, start, data.size)
