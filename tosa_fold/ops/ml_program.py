"""Globals."""

from tosa_fold.ops.attribute_kinds import *  # noqa: F403
from tosa_fold.ops.definition import op


@op("ml_program.global", pure=False)
def global_(*, sym_name:String, type:OfType, is_mutable:Flag=False, value:AnyAttr=None, sym_visibility:String="public") -> None: ...


@op("ml_program.global_load")
def global_load(*, global_:Symbol) -> None: ...


@op("ml_program.global_load_const")
def global_load_const(*, global_:Symbol) -> None: ...


@op("ml_program.global_store", pure=False)
def global_store(value: object, *, global_:Symbol) -> None: ...
