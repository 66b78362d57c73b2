"""The escapes of MLIR's string literals. Bytes that are not UTF-8 are surrogates in a `str`."""

from __future__ import annotations

_NAMED = {rb"\\": rb"\5C", rb"\n": rb"\0A", rb"\t": rb"\09", rb"\"": rb"\22"}  # the backslash has to be first


def unescaped(body: str) -> str | None:
    """The value of what stands between a literal's quotes, or None if it has an unknown escape."""
    if "\\" not in body:
        return body
    raw = body.encode("utf-8", "surrogateescape")
    for named, in_hex in _NAMED.items():
        raw = raw.replace(named, in_hex)
    try:
        raw = raw.replace(b"\\", rb"\x").decode("unicode_escape").encode("latin-1")
    except UnicodeDecodeError:
        return None
    return raw.decode("utf-8", "surrogateescape")
