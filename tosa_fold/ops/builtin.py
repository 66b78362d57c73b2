"""The builtin dialect."""

from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import Shape
from tosa_fold.ops.attribute_kinds import AnyAttr, String
from tosa_fold.ops.constraints import Values
from tosa_fold.ops.definition import OpDef, op
from tosa_fold.ops.slots import check
from tosa_fold.ops.symbols import Symbols, check_visibility


def _verify_module(op: Op, _: Symbols) -> None:
    (region,) = op.regions
    check(len(region) == 1, "region #0 ('bodyRegion') failed to verify constraint: region with 1 blocks")
    check(not region[0].arguments, "region should have no arguments")
    for name in op.attrs:
        check(
            "." in name or name in module.attributes,
            f"can only contain attributes with dialect-prefixed names, found: '{name}'",
        )


@op("builtin.module", pure=False, isolated=True, regions=("bodyRegion",), in_context=_verify_module)
def module(*, sym_name: String = "", sym_visibility: String = "public", dlti: AnyAttr = None) -> None:
    check_visibility(sym_visibility)


@op("builtin.unrealized_conversion_cast")
def unrealized_conversion_cast(inputs: Values, *, outputs: Values) -> Shape:
    check(outputs, "expected at least one result for cast operation")
    return None


def check_parent(symbol: Op) -> None:
    parent = symbol.parent
    check(
        parent is None or parent.kind is module or not isinstance(parent.kind, OpDef),
        "symbol's parent must have the SymbolTable trait",
    )
