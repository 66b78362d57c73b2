"""Functions."""

from tosa_fold.ops.attribute_kinds import *  # noqa: F403
from tosa_fold.ops.definition import op


@op("func.func", pure=False, isolated=True)
def func(*, sym_name:String, function_type:Signature, sym_visibility:String="public", arg_attrs:Dictionaries=None, res_attrs:Dictionaries=None, no_inline:Flag=False) -> None: ...


@op("func.call", pure=False)
def call(operands: object, *, callee:FlatSymbol, arg_attrs:Dictionaries=None, res_attrs:Dictionaries=None, no_inline:Flag=False) -> None: ...


@op("func.return", terminator=True)
def return_(operands: object) -> None: ...
