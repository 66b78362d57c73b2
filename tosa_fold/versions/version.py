"""The versions of TOSA's text, and what a text shows of its own."""

from __future__ import annotations

from enum import IntEnum

from tosa_fold.ir.written import Written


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


Versions = frozenset[Version]
ANY, NEWEST = frozenset(Version), max(Version)
EMIT_VERSIONS = {version.flag: version for version in Version if version is not Version.LLVM17}
_SINCE = [frozenset(later for later in Version if later >= number) for number in range(len(Version) + 1)]


class Dated:
    """Something that came with a version."""

    version: Version


def since(version: Version) -> Versions:
    return _SINCE[version]


def before(version: Version) -> Versions:
    return ANY - _SINCE[version]


def until(version: Version) -> Versions:
    return ANY - _SINCE[version + 1]


def preferred(versions: Versions) -> Version:
    """The version in which to write text that fits several."""
    return Version.LLVM22 if Version.LLVM22 in versions else max(min(versions), Version.LLVM19)


class Evidence:
    """What the text has shown so far of the tool that wrote it. Each sign is the set of versions that it allows."""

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

    def custom_form(self, first: Version, last: Version = NEWEST) -> Written:
        """Note an op's custom form. Kept in `Op.written`, it lets text that fits no release keep each op as it is."""
        return Written(self.since(first) & self.until(last))

    @property
    def fitting(self) -> Versions:
        """The versions that agree with every sign: none for a build between two releases."""
        return ANY.intersection(*self.signs)

    @property
    def likely(self) -> Versions:
        """The versions that agree with every sign, or else the two releases between which the signs disagree."""
        ends = max(map(min, self.signs | {ANY})), min(map(max, self.signs | {ANY}))
        return self.fitting or since(min(ends)) & until(max(ends))

    @property
    def packs_booleans(self) -> bool:
        """Whether a single byte of i1 hex is eight bits, not one element. Final only once `upgrade` has run."""
        return preferred(self.likely) <= Version.LLVM22
