"""What a caller can ask for."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TextIO, TypedDict

from tosa_fold.errors import UsageError

_UNITS = {"": 1, "b": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "kb": 10**3, "mb": 10**6, "gb": 10**9}


class Options(TypedDict, total=False):
    """The keyword arguments of `fold` and `fold_file`. Each may be left out; `docs/python.md` describes them."""

    passes: str | None
    no_fold: bool
    max_growth: float | str | None
    fast_math: bool
    input_shapes: Mapping[str, Sequence[int]]
    disable_patterns: Sequence[str]

    emit: str | None
    generic: bool
    debuginfo: bool
    local_scope: bool
    elide_elements_over: int | None
    elide_resources_over: int | None
    hex_over: int | None

    split_input_file: bool
    verify_diagnostics: bool
    verify_each: bool
    check: bool
    threads: int | None

    explain: bool
    view_op_graph: bool
    print_ir_before_all: bool
    print_ir_after_all: bool
    log: TextIO | None
    on_progress: Callable[[str, float | None], object] | None


def parse_size(size: float | str) -> float:
    """A number of bytes, as such or as `4096`, `64MiB`, `1.5GB` or `inf`."""
    text = str(size).strip().lower()
    if text == "inf":
        return math.inf
    match = re.fullmatch(r"(\d+(?:\.\d*)?(?:e\+?\d{1,2})?) ?(?:([kmg])(?:ib)?|([kmg]?b))?", text)
    if match is None:
        raise UsageError(f"'{size}' is not a size; write one as 0, 4096, 64MiB or inf")
    return float(match[1]) * _UNITS[match[2] or match[3] or ""]
