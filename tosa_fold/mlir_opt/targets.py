"""`--tosa-attach-target` and `--tosa-validate`."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.errors import FoldError, unknown
from tosa_fold.ir.graph import Op
from tosa_fold.target.environment import ATTRIBUTE, VERSIONS, Target, declared_target
from tosa_fold.target.levels import LEVELS
from tosa_fold.target.table import EXTENSIONS, PROFILES
from tosa_fold.target.validation import Validator


def attach_target(
    module: Op, specification_version: str, level: str, profiles: list[str], extensions: list[str]
) -> None:
    for what, names, known in ("profile", profiles, PROFILES), ("extension", extensions, EXTENSIONS):
        for name in [name for name in names if name not in known]:
            raise unknown(f"TOSA {what}", name, known, f"there are {', '.join(known)}")
    target = Target(VERSIONS[specification_version], profiles, extensions, LEVELS[level])
    module.attrs = {**module.attrs, ATTRIBUTE: target.attribute()}


def validate(roots: Sequence[Op], strict: bool, any_types: bool, signatures: bool) -> None:
    """Raises the first error, with the others as its notes."""
    errors = []
    for root in roots:
        target = declared_target(root) or Target("1.0", PROFILES, [])
        if contradiction := target.contradiction():
            raise FoldError(contradiction, root.position)
        errors += [
            problem.error() for problem in Validator(target, strict, any_types, signatures).problems(root.walk())
        ]
    if errors:
        errors[0].notes += errors[1:]
        raise errors[0]
