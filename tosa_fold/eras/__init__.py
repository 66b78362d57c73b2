"""Every version's spelling of an op, to and from the one form that everything else sees."""

from tosa_fold.eras.era import TARGETS, Era, Evidence
from tosa_fold.eras.reading import upgrade
from tosa_fold.eras.spelling import Spelling
from tosa_fold.eras.writing import downgrade, give_ranks

__all__ = ["TARGETS", "Era", "Evidence", "Spelling", "downgrade", "give_ranks", "upgrade"]
