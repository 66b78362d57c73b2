"""`--tosa-attach-target` and `--tosa-validate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tosa_fold.errors import FoldError, unknown
from tosa_fold.ir.graph import Op
from tosa_fold.target.environment import ATTRIBUTE, VERSIONS, Target, declared_target
from tosa_fold.target.levels import LEVELS
from tosa_fold.target.table import EXTENSIONS, PROFILES
from tosa_fold.target.validation import Validator

# LLVM 19's profiles: base inference, main inference and main training.
_OLD_PROFILES = {"bi": ["pro_int"], "mi": PROFILES, "mt": PROFILES, "undefined": PROFILES}


def _target(specification_version: str, level: str, profiles: Sequence[str], extensions: Sequence[str]) -> Target:
    for what, names, known in ("profile", profiles, PROFILES), ("extension", extensions, EXTENSIONS):
        for name in [name for name in names if name not in known]:
            raise unknown(f"TOSA {what}", name, known, f"there are {', '.join(known)}")
    return Target(VERSIONS[specification_version], profiles, extensions, LEVELS[level])


def attach_target(modules: Sequence[Op], options: Mapping[str, Any]) -> None:
    for module in modules:
        module.attrs = {**module.attrs, ATTRIBUTE: _target(**options).attribute()}


def validate(roots: Sequence[Op], options: Mapping[str, Any]) -> None:
    """Raises the first error, with the others as its notes. Up to LLVM 21, the target was in the options."""
    profiles = [profile for name in options["profile"] for profile in _OLD_PROFILES.get(name, [name])]
    given = _target("1.0", options["level"], profiles or PROFILES, options["extension"])
    errors = []
    for root in roots:
        target = declared_target(root) or given
        if contradiction := target.contradiction():
            raise FoldError(contradiction, root.position)
        validator = Validator(
            target,
            strict=options["strict-op-spec-alignment"],
            any_types=options["allow-invalid-op-datatype-combinations"],
            signatures=options["validate-function-signature"],
        )
        errors += [problem.error() for problem in validator.problems(root)]
    if errors:
        errors[0].notes += errors[1:]
        raise errors[0]
