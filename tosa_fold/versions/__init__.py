"""Every version's spelling of an op, to and from the one form that everything else sees."""

from tosa_fold.versions.downgrade import downgrade, lower_for_reader
from tosa_fold.versions.spelling import Spelling
from tosa_fold.versions.upgrade import upgrade
from tosa_fold.versions.version import TARGETS, Evidence, Version

__all__ = ["TARGETS", "Evidence", "Spelling", "Version", "downgrade", "lower_for_reader", "upgrade"]
