"""The names of targets: `iree`, or a version of TOSA with what it has, as in `TOSA-1.0+INT+int16`."""

from __future__ import annotations

from tosa_fold.errors import UsageError, unknown
from tosa_fold.target.environment import Target
from tosa_fold.target.iree import Iree
from tosa_fold.target.levels import LEVEL_8K, LEVELS
from tosa_fold.target.table import EXTENSIONS, PROFILES

_VERSIONS = {"tosa-1.0": "1.0", "tosa-1.0.0": "1.0", "tosa-1.1": "1.1", "tosa-1.1.0": "1.1"}
_PROFILES = {"int": "pro_int", "fp": "pro_fp", "pro_int": "pro_int", "pro_fp": "pro_fp"}
_SHORT = {"cf": "controlflow"}  # ExecuTorch's
_SUBSETS = ("u55",)  # ExecuTorch's name for the limits of one NPU, which are that NPU's compiler's to check


def parse_target(name: str) -> Target:
    head, *words = name.lower().split("+")
    if head == "iree" and not words:
        return Iree()
    if head == "iree":
        raise UsageError(f"--target=iree takes no profile or extension, but got '{name}'")
    if head not in _VERSIONS:
        raise unknown("target", head, ["iree", "tosa-1.0", "tosa-1.1"], "the targets are iree, tosa-1.0 and tosa-1.1")
    known = [*_PROFILES, *EXTENSIONS, *LEVELS, *_SHORT, *_SUBSETS]
    for word in words:
        if word not in known:
            raise unknown("profile or extension", word, known, f"there are INT, FP, {', '.join(EXTENSIONS)}")
    named = {_PROFILES.get(word) or _SHORT.get(word, word) for word in words}
    profiles = [profile for profile in PROFILES if profile in named] or PROFILES
    level = next((LEVELS[word] for word in words if word in LEVELS), LEVEL_8K)
    target = Target(_VERSIONS[head], profiles, [extension for extension in EXTENSIONS if extension in named], level)
    if contradiction := target.contradiction():
        raise UsageError(f"there is no target '{name}': {contradiction}")
    return target
