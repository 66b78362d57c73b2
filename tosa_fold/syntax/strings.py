"""String literals and names, read and written. Bytes that are not UTF-8 are surrogates in a `str`."""

from __future__ import annotations

import re

from tosa_fold.errors import FoldError

_NAMED_ESCAPES = {rb"\\": rb"\5C", rb"\n": rb"\0A", rb"\t": rb"\09", rb"\"": rb"\22"}  # the backslash has to be first


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def unquoted(literal: str, position: int) -> str:
    """The value of a string literal. A bare name is its own value."""
    if literal[0] != '"':
        return literal
    if "\\" not in literal:
        return literal[1:-1]
    raw = to_bytes(literal[1:-1])
    for named, in_hex in _NAMED_ESCAPES.items():
        raw = raw.replace(named, in_hex)
    try:
        raw = raw.replace(b"\\", rb"\x").decode("unicode_escape").encode("latin-1")
    except UnicodeDecodeError:
        raise FoldError("unknown escape in string literal", position) from None
    return raw.decode("utf-8", "surrogateescape")


def quoted(text: str) -> str:
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    raw = to_bytes(text).replace(b"\\", b"\\\\")
    escaped = re.sub(rb"[^ !#-~]+", lambda run: b"\\" + run[0].hex("\\").upper().encode(), raw)
    return f'"{escaped.decode()}"'


def is_bare(name: str) -> bool:
    return name.isascii() and name.replace(".", "0").replace("$", "0").isidentifier()


def key(name: str) -> str:
    """A name in a dictionary, of a symbol or of a resource: quoted only if it has to be."""
    return name if is_bare(name) else quoted(name)
