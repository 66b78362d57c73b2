"""The choices that MLIR's printing flags give."""

from __future__ import annotations

from typing import NamedTuple

from tosa_fold.ir.elements import INLINE_LIMIT


class PrintOptions(NamedTuple):
    generic: bool = False
    debuginfo: bool = False
    local_scope: bool = False  # no aliases and no trailer
    elide_elements_over: int | None = None  # elements
    elide_resources_over: int | None = None  # characters
    hex_over: int = INLINE_LIMIT  # elements; -1 is never
    fixpoint: bool = False  # reading and printing the output again must change nothing, even where MLIR's would
