"""Every version's spelling of an op, to and from the one form that everything else sees."""

from tosa_fold.eras.era import TARGETS, Era, Evidence
from tosa_fold.eras.spelling import Spelling
from tosa_fold.eras.translate import downgrade, upgrade

__all__ = ["TARGETS", "Era", "Evidence", "Spelling", "downgrade", "upgrade"]
