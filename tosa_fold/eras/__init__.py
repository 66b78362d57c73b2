"""Every version's spelling of an op, to and from the one form that everything else sees."""

from tosa_fold.eras.era import TARGETS, Era, Evidence
from tosa_fold.eras.reading import upgrade
from tosa_fold.eras.spelling import Spelling
from tosa_fold.eras.writing import downgrade, lower_for_reader

__all__ = ["TARGETS", "Era", "Evidence", "Spelling", "downgrade", "lower_for_reader", "upgrade"]
