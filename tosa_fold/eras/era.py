"""The versions of TOSA's text, and what a text shows of its own."""

from __future__ import annotations

from enum import IntEnum


class Era(IntEnum):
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


Eras = int  # a set of eras, one bit for each
ANY: Eras = (1 << len(Era)) - 1
TARGETS = {era.flag: era for era in Era if era is not Era.LLVM17}


def since(era: Era) -> Eras:
    return ANY >> era << era


def until(era: Era) -> Eras:
    """Up to and including `era`."""
    return (2 << era) - 1


def members(eras: Eras) -> list[Era]:
    return [era for era in Era if eras >> era & 1]


def preferred(eras: Eras) -> Era:
    """The era in which to write text that fits several."""
    return Era.LLVM22 if eras >> Era.LLVM22 & 1 else max(members(eras)[0], Era.LLVM19)


class Evidence:
    """What the text has shown so far of the tool that wrote it.

    Each method returns the eras that its one sign allows. Where the sign is in the syntax of one op, the reader keeps
    that in `Op.spelling`, so that text which fits no release can be written back op by op.
    """

    def __init__(self) -> None:
        self.signs: set[Eras] = set()
        self.has_module = False  # as every tool's output has, and little that is written by hand

    def saw(self, eras: Eras) -> Eras:
        self.signs.add(eras)
        return eras

    def since(self, era: Era) -> Eras:
        return self.saw(since(era))

    def until(self, era: Era) -> Eras:
        return self.saw(until(era))

    @property
    def fitting(self) -> Eras:
        """The eras that agree with every sign: none for a build between two releases."""
        eras = ANY
        for sign in self.signs:
            eras &= sign
        return eras

    @property
    def likely(self) -> Eras:
        """The eras that agree with every sign, or else the two releases between which the signs disagree."""
        oldest = max((members(sign)[0] for sign in self.signs), default=Era.LLVM17)
        newest = min((members(sign)[-1] for sign in self.signs), default=Era.LLVM24)
        return self.fitting or since(min(oldest, newest)) & until(max(oldest, newest))

    @property
    def packs_booleans(self) -> bool:
        """Whether a single byte of i1 hex is eight bits, not one element. Final only once `upgrade` has run."""
        return preferred(self.likely) <= Era.LLVM22
