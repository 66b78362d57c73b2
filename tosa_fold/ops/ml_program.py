"""Globals, which exporters use for weights and for state."""

from tosa_fold.ir.attributes import SymbolAttr
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Shape
from tosa_fold.ops.attribute_kinds import AnyAttr, Flag, OfType, String, Symbol
from tosa_fold.ops.builtin import check_parent
from tosa_fold.ops.constraints import Anything
from tosa_fold.ops.definition import family, op
from tosa_fold.ops.slots import Invalid, check
from tosa_fold.ops.symbols import Symbols, check_visibility


@op("ml_program.global", pure=False, in_context=lambda op, _: check_parent(op))
def global_(
    *,
    sym_name: String,
    type: OfType,
    is_mutable: Flag = False,
    value: AnyAttr = None,
    sym_visibility: String = "public",
) -> None:
    check_visibility(sym_visibility)
    check(is_mutable or value is not None, "immutable global must have an initial value")


def _verify_access(op: Op, symbols: Symbols) -> None:
    symbol, (value,) = op.props["global"], op.operands or op.results
    assert isinstance(symbol, SymbolAttr)
    name = symbol.path[-1]
    if symbols.find_anywhere(op, name, global_) is None:
        raise Invalid(f"undefined global: @{name}")
    found = symbols.find(op, name, global_) if len(symbol.path) == 1 else None
    if found is None:
        return  # it is in another module
    check(op.kind is not global_store or found.is_mutable, f"cannot store to an immutable global @{name}")
    check(op.kind is not global_load_const or not found.is_mutable, f"cannot load as const from mutable global @{name}")
    declared = found.props["type"].value
    check(
        value.type is declared,
        f"cannot store to a global typed '{declared}' from '{value.type}'"
        if op.operands
        else f"cannot load from global typed '{declared}' as '{value.type}'",
    )


@family(in_context=_verify_access)
def _load(*, global_: Symbol, result: Anything) -> Shape:
    return None


global_load = _load("ml_program.global_load", pure=False)
global_load_const = _load("ml_program.global_load_const")


@op("ml_program.global_store", pure=False, in_context=_verify_access)
def global_store(value: Anything, *, global_: Symbol) -> None:
    pass
