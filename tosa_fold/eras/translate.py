"""Taking a module from the spelling of its text to the newest form, and from there to the reader's."""

from __future__ import annotations

from tosa_fold.eras.era import Era, Evidence
from tosa_fold.eras.spelling import Spelling
from tosa_fold.ir.graph import Op


def upgrade(module: Op, evidence: Evidence, emit: Era | None = None) -> Spelling:
    """Put every known op in its newest form. The result is for `emit`, or else for the tool that wrote the text."""
    return Spelling(evidence, emit)


def downgrade(module: Op, spelling: Spelling) -> None:
    """Put every op in the form that the reader knows. After this the module is only fit for printing."""
