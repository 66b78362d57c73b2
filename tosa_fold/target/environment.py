"""What a module declares of its back end, in `tosa.target_env`."""

from __future__ import annotations

import re

from tosa_fold.ir.graph import Op
from tosa_fold.target.levels import LEVEL_8K, LEVEL_NONE, Level


def declared_level(op: Op) -> Level:
    return LEVEL_NONE if re.search(r'level\s*=\s*"?none', _declared(op) or "") else LEVEL_8K


def lacks_integer_profile(op: Op) -> bool:
    declared = _declared(op)
    return declared is not None and "pro_int" not in declared


def _declared(op: Op) -> str | None:
    owner = next((scope for scope in (op, *op.ancestors()) if "tosa.target_env" in scope.attrs), None)
    return None if owner is None else str(owner.attrs["tosa.target_env"].value)
