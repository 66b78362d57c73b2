"""Every version's spelling of an op, to and from the newest form, which is all that the rest of the tool sees.

`detect` tells which forms a text has, `upgrade` and `downgrade` apply the changes that `history` lists, and `features`
has what some versions lack altogether.
"""

from tosa_fold.versions.downgrade import downgrade, lower_for_consumer
from tosa_fold.versions.history import FORMER_NAMES
from tosa_fold.versions.output import OutputVersion
from tosa_fold.versions.upgrade import upgrade
from tosa_fold.versions.version import EMIT_VERSIONS, NEWEST, Evidence, Version

__all__ = [
    "EMIT_VERSIONS",
    "FORMER_NAMES",
    "NEWEST",
    "Evidence",
    "OutputVersion",
    "Version",
    "downgrade",
    "lower_for_consumer",
    "upgrade",
]
