"""The producer string, which names the tool that wrote a file, and so the version of its ops."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from tosa_fold import __version__
from tosa_fold.versions import EMIT_VERSIONS, Version


class VersionRange(NamedTuple):
    oldest: Version
    newest: Version


_ANY = VersionRange(min(Version), max(Version))
_RELEASES = {  # of LLVM, with the versions that their ops may have
    17: VersionRange(Version.LLVM17, Version.LLVM17),
    18: VersionRange(Version.LLVM19, Version.LLVM19),
    19: VersionRange(Version.LLVM19, Version.LLVM19),
    20: VersionRange(Version.LLVM20, Version.LLVM20),
    21: VersionRange(Version.LLVM21, Version.LLVM21),
    22: VersionRange(Version.LLVM22, Version.LLVM22),
    23: VersionRange(Version.LLVM22, Version.LLVM24_ATTRDICT),
    24: VersionRange(Version.LLVM24_ATTRDICT, Version.LLVM24),
    25: VersionRange(Version.LLVM24, Version.LLVM24),
}


def producer_name(consumers: Collection[Version]) -> str:
    """Our producer string, with the range of versions that the ops suit. A build between releases suits none."""
    flags = [flag for flag, version in EMIT_VERSIONS.items() if version in consumers]
    return f"tosa-fold {__version__}" + (f" for {flags[0]} to {flags[-1]}" if flags else "")


def versions_of(producer: str) -> VersionRange:
    """The versions that the ops of a file may have. `MLIR21.0.0git` is any build between LLVM 20 and 21."""
    ours = re.fullmatch(r"tosa-fold \S+ for (\S+) to (\S+)", producer)
    if ours and ours[1] in EMIT_VERSIONS and ours[2] in EMIT_VERSIONS:
        return VersionRange(*sorted([EMIT_VERSIONS[ours[1]], EMIT_VERSIONS[ours[2]]]))
    llvm = re.match(r"MLIR([0-9]{1,3})\.([0-9]{1,3})\.", producer)
    if llvm is None:
        return _ANY
    major, is_release = int(llvm[1]), llvm[2] != "0"
    return VersionRange(_release(major).oldest if is_release else _release(major - 1).newest, _release(major).newest)


def _release(major: int) -> VersionRange:
    return _RELEASES[min(max(major, min(_RELEASES)), max(_RELEASES))]
