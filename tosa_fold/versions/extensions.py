"""Convolutions and pools that some compiler has given a setting of its own, such as `group`.

The setting may change what the op computes. So between the upgrade and the downgrade, the op is of an unknown kind.
"""

from __future__ import annotations

from tosa_fold.ir.attributes import Attribute, StringAttr, UnitAttr
from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.slots import Invalid
from tosa_fold.versions.change import op_error
from tosa_fold.versions.history import CHANGES_OF
from tosa_fold.versions.reading import integers


class Extended(Kind):
    def __init__(self, plain: OpDef, setting: str) -> None:
        super().__init__(f"{plain.name} (with {setting})")
        self.plain = plain


def set_aside(op: Op) -> bool:
    """Hides an op that has such a setting from the rules, and checks only what printing it relies on."""
    kind = op.kind
    if not isinstance(kind, OpDef) or "stride" not in {*kind.attributes, *kind.places}:
        return False
    leftovers = {name for change in CHANGES_OF.get(kind, ()) for name in (*change.names, *change.new_names)}
    settings = [name for name, value in op.attrs.items() if name not in leftovers and _is_setting(name, value)]
    if not settings or op.regions or op.successors:
        return False
    try:
        kind.check_signature(op)
    except Invalid as error:
        raise op_error(op, error.message) from None
    op.kind = Extended(kind, settings[0])
    return True


def _is_setting(name: str, value: Attribute) -> bool:
    """A name with a dialect is an annotation, by MLIR's rules. A string or a bare name is taken for a label."""
    is_neutral = name in ("group", "dilation") and all(number == 1 for number in integers(value) or [value.value])
    return not ("." in name or isinstance(value, StringAttr | UnitAttr) or is_neutral)
