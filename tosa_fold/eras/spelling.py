"""For which reader the output is written."""

from __future__ import annotations

from tosa_fold.eras.era import Era, Eras, Evidence, preferred, since, until
from tosa_fold.ir.graph import Kind, Op


class Spelling:
    """The eras that the reader of the output may belong to, and the one `era` to write.

    `packs_booleans` says that i1 hex holds eight elements to a byte. If `booleans_open`, the reader's packing is not
    known: i1 data that did not come as hex should print as a list.
    """

    def __init__(self, evidence: Evidence, emit: Era | None = None) -> None:
        self.evidence = evidence
        readers: Eras = evidence.likely if emit is None else 1 << emit
        self.era = preferred(readers)
        self.packs_booleans = self.era <= Era.LLVM22
        self.booleans_open = bool(readers & until(Era.LLVM22) and readers & since(Era.LLVM24_ATTRDICT))

    def era_of(self, op: Op) -> Era:
        """The era in whose syntax to print an op after `downgrade`."""
        return self.era

    def knows(self, kind: Kind) -> bool:
        """Whether a rewrite may bring in an op of this kind."""
        return True
