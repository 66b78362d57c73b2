"""String literals and names, read and written. Bytes that are not UTF-8 are surrogates in a `str`."""

from __future__ import annotations

import re

from tosa_fold.errors import FoldError

_NAMED = {rb"\\": rb"\5C", rb"\n": rb"\0A", rb"\t": rb"\09", rb"\"": rb"\22"}  # the backslash has to be first


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def unescaped(body: str) -> str | None:
    """The value of what stands between a literal's quotes, or None if it has an unknown escape."""
    if "\\" not in body:
        return body
    raw = to_bytes(body)
    for named, in_hex in _NAMED.items():
        raw = raw.replace(named, in_hex)
    try:
        raw = raw.replace(b"\\", rb"\x").decode("unicode_escape").encode("latin-1")
    except UnicodeDecodeError:
        return None
    return from_bytes(raw)


def unquoted(literal: str, position: int) -> str:
    """The value of a string literal. A bare name is its own value."""
    if literal[0] != '"':
        return literal
    value = unescaped(literal[1:-1])
    if value is None:
        raise FoldError("unknown escape in string literal", position)
    return value


def quoted(text: str) -> str:
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    raw = to_bytes(text).replace(b"\\", b"\\\\")
    escaped = re.sub(rb"[^ !#-~]+", lambda run: b"\\" + run[0].hex("\\").upper().encode(), raw)
    return f'"{escaped.decode()}"'


def is_bare(name: str) -> bool:
    """Whether a name can be written without quotes."""
    return name.isascii() and name.replace(".", "0").replace("$", "0").isidentifier()


def key(name: str) -> str:
    """A name in a dictionary, of a symbol or of a resource: quoted only if it has to be."""
    return name if is_bare(name) else quoted(name)
