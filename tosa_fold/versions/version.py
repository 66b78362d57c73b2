"""The versions of TOSA's text, and what a text shows of its own."""

from __future__ import annotations

from enum import IntEnum


class Version(IntEnum):
    """A way of writing TOSA, named after the first LLVM release that we know to print it."""

    LLVM17 = 0
    LLVM19 = 1
    LLVM20 = 2
    LLVM21 = 3
    LLVM22 = 4
    LLVM24_ATTRDICT = 5
    LLVM24 = 6

    @property
    def flag(self) -> str:
        """Its name in `--emit` and in messages."""
        return self.name.lower().replace("_", "-")


Versions = int  # a set of versions, one bit for each
ANY: Versions = (1 << len(Version)) - 1
TARGETS = {version.flag: version for version in Version if version is not Version.LLVM17}


def since(version: Version) -> Versions:
    return ANY >> version << version


def until(version: Version) -> Versions:
    """Up to and including `version`."""
    return (2 << version) - 1


def members(versions: Versions) -> list[Version]:
    return [version for version in Version if versions >> version & 1]


def preferred(versions: Versions) -> Version:
    """The version in which to write text that fits several."""
    return Version.LLVM22 if versions >> Version.LLVM22 & 1 else max(members(versions)[0], Version.LLVM19)


class Evidence:
    """What the text has shown so far of the tool that wrote it.

    Each method returns the versions that its sign allows. Where the sign is in the syntax of one op, the reader keeps
    that in `Op.spelling`, so that text which fits no release can be written back op by op.
    """

    def __init__(self) -> None:
        self.signs: set[Versions] = set()
        self.has_module = False  # as every tool's output has, and little that is written by hand

    def saw(self, versions: Versions) -> Versions:
        self.signs.add(versions)
        return versions

    def since(self, version: Version) -> Versions:
        return self.saw(since(version))

    def until(self, version: Version) -> Versions:
        return self.saw(until(version))

    @property
    def fitting(self) -> Versions:
        """The versions that agree with every sign: none for a build between two releases."""
        versions = ANY
        for sign in self.signs:
            versions &= sign
        return versions

    @property
    def likely(self) -> Versions:
        """The versions that agree with every sign, or else the two releases between which the signs disagree."""
        oldest = max((members(sign)[0] for sign in self.signs), default=Version.LLVM17)
        newest = min((members(sign)[-1] for sign in self.signs), default=Version.LLVM24)
        return self.fitting or since(min(oldest, newest)) & until(max(oldest, newest))

    @property
    def packs_booleans(self) -> bool:
        """Whether a single byte of i1 hex is eight bits, not one element. Final only once `upgrade` has run."""
        return preferred(self.likely) <= Version.LLVM22
