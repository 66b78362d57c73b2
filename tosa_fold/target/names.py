"""The names of targets: `iree`, or a version of TOSA with what it has, as in `TOSA-1.0+INT+int16`."""

from __future__ import annotations

import re
from textwrap import wrap

from tosa_fold.errors import Note, UsageError, unknown
from tosa_fold.target.environment import Target
from tosa_fold.target.iree import Iree
from tosa_fold.target.levels import LEVEL_8K, LEVELS
from tosa_fold.target.table import EXTENSIONS, PROFILES

_VERSION = r"tosa-0*1(?:\.0*([01])(?:\.\d+)*)?"  # ExecuTorch reads it as numbers, and ignores those after the second
# The words that are no names of LLVM's. ExecuTorch's `mxfp` brings the f8 types and the convolution. Its `u55` stands
# for the limits of one NPU, which that NPU's compiler checks, and no op that LLVM knows needs its last two.
_MEANINGS = {
    "int": ["pro_int"], "fp": ["pro_fp"], "cf": ["controlflow"], "var": ["variable"],
    "mxfp": ["mxfp", "mxfp_conv", "fp8e4m3", "fp8e5m2"], "u55": [], "random": [], "blockscale_ue5m3": [],
}  # fmt: skip


def parse_target(name: str) -> Target:
    head, *words = name.lower().split("+")
    if head == "iree" and not words:
        return Iree()
    if head == "iree":
        raise UsageError(f"--target=iree takes no profile or extension, but got '{name}'")
    if not (version := re.fullmatch(_VERSION, head)):
        listed = "the targets are iree, tosa-1.0, tosa-1.1 and NPUs such as ethos-u85-256"
        raise unknown("target", head, ["iree", "tosa-1.0", "tosa-1.1"], listed)
    known = [*PROFILES, *EXTENSIONS, *LEVELS, *_MEANINGS]
    for word in words:
        if word not in known:
            error = unknown("profile or extension", word, known, "the profiles are INT and FP")
            error.notes += map(Note, wrap(f"the extensions are {', '.join(EXTENSIONS)}", 100))
            raise error
    named = {feature for word in words for feature in _MEANINGS.get(word, [word])}
    profiles = [profile for profile in PROFILES if profile in named] or PROFILES
    level = next((LEVELS[word] for word in words if word in LEVELS), LEVEL_8K)
    extensions = [extension for extension in EXTENSIONS if extension in named]
    target = Target(f"1.{version[1] or 0}", profiles, extensions, level)
    if contradiction := target.contradiction():
        raise UsageError(f"there is no target '{name}': {contradiction}")
    return target
