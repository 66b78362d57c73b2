"""Builtin."""

from tosa_fold.ops.attribute_kinds import *  # noqa: F403
from tosa_fold.ops.definition import op


@op("builtin.module", pure=False, isolated=True)
def module(*, sym_name:String="", sym_visibility:String="public") -> None: ...


@op("builtin.unrealized_conversion_cast")
def unrealized_conversion_cast(inputs: object) -> None: ...
