"""Functions that nothing calls."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tosa_fold.ir.attributes import ArrayAttr, Attribute, DictAttr, OpaqueAttr, SymbolAttr
from tosa_fold.ir.graph import Op
from tosa_fold.ops import func
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import FULL, SYMBOL_DCE, sweep


@sweep(passes=(FULL, SYMBOL_DCE), of_module=True)
def drop_unused_functions(module: Op, rewriter: Rewriter) -> None:
    """A private function goes if nothing that stays refers to it."""
    members = [op for block in module.blocks() for op in block]
    unused = {op["sym_name"]: op for op in members if op.kind is func.func and op["sym_visibility"] == "private"}
    pending = [op for op in members if op.kind is not func.func or op["sym_name"] not in unused]
    pending.append(module)
    while unused and pending:
        op = pending.pop()
        for attribute in (*op.props.values(), *op.attrs.values()):
            pending += [unused.pop(name) for name in _symbols(attribute) if name in unused]
        if op is not module:
            pending += [inner for block in op.blocks() for inner in block]
    for op in unused.values():
        rewriter.erase(op)


def _symbols(attribute: Attribute) -> Iterator[str]:
    if isinstance(attribute, SymbolAttr):
        yield attribute.value
    elif isinstance(attribute, (ArrayAttr, DictAttr)):
        for each in attribute.value if isinstance(attribute, ArrayAttr) else attribute.value.values():
            yield from _symbols(each)
    elif isinstance(attribute, OpaqueAttr):
        yield from (bare or quoted for bare, quoted in re.findall(r'@(?:([\w$.]+)|"([^"]*)")', attribute.value))
