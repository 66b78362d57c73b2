"""The parser's tables. Building them takes a second, so a wheel ships them and a checkout keeps them in a cache."""

from __future__ import annotations

import os
from binascii import crc32
from contextlib import suppress

from tosa_fold.syntax import lalr

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def cached(grammar: str, path: str) -> str:
    """The tables for a grammar, from the file at `path` if it is whole and up to date."""
    key = f"{crc32((grammar + _read(lalr.__file__)).encode())}\n"
    kept = _read(path)
    if kept.startswith(key) and kept.endswith(key):
        return kept[len(key) : -len(key)]
    text, aside = lalr.build(grammar), f"{path}.{os.urandom(8).hex()}"
    with suppress(OSError):  # a read-only checkout builds them on each run
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(aside, "x", encoding="ascii") as file:
            file.write(key + text + key)
        os.replace(aside, path)
    return text


def _read(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return file.read().decode()
    return ""


TABLES = lalr.Tables(
    _read(f"{_PACKAGE}/grammar/mlir.tables")
    or cached(_read(f"{_PACKAGE}/../grammar/mlir.lark"), f"{_PACKAGE}/syntax/__pycache__/mlir.tables")
)
