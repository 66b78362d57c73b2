"""Keeps computed data until it is written: in memory up to a budget, beyond it in a temporary file."""

from __future__ import annotations

import os
from typing import IO
from weakref import WeakSet

from tosa_fold.errors import file_error
from tosa_fold.ir.data import Buffer, Bytes, Data, load

_BUDGET = 48 << 20
_TRIFLE = 1 << 14


class Spilled(Data):
    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self.size = file, start, size

    def read(self, start: int, stop: int) -> Buffer:
        return os.pread(self._file.fileno(), stop - start, self._start + start)


class Store:
    def __init__(self) -> None:
        self._held: WeakSet[Data] = WeakSet()
        self._held_size = 0  # or less, by what has been dropped since it was last counted
        self._file: IO[bytes] | None = None

    def keep(self, data: Data) -> Data:
        """Reads all of the data now."""
        if data.size > _TRIFLE and self._held_size + data.size > _BUDGET:
            self._held_size = sum([each.size for each in self._held])
            if self._held_size + data.size > _BUDGET:
                return self._spill(data)
        kept = Bytes(load(data))
        data.release()
        if kept.size > _TRIFLE:
            self._held.add(kept)
            self._held_size += kept.size
        return kept

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _spill(self, data: Data) -> Data:
        import tempfile

        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            start = self._file.tell()
            self._file.writelines(data.read(*each) for each in data.ranges())
            self._file.flush()
        except OSError as error:
            raise file_error("keep folded data in", tempfile.gettempdir(), error) from None
        finally:
            data.release()
        return Spilled(self._file, start, data.size)
