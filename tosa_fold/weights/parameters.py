"""Turning large constants into loads of named parameters, and back."""

from __future__ import annotations

import re
from collections.abc import Mapping

from tosa_fold.errors import FoldError
from tosa_fold.files.threads import in_parallel
from tosa_fold.ir.attributes import ArrayAttr, OpaqueAttr, StringAttr, SymbolAttr, TypeAttr
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ops import builtin, ml_program
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.target.iree import FUSED_BYTES, is_rescale_parameter
from tosa_fold.weights.safetensors import DTYPES

_PARAMETER = re.compile(r'\.parameter\.named<\s*"model"\s*::\s*"([^"]*)"')


def extract_parameters(root: Op, rewriter: Rewriter, threads: int) -> dict[str, Elements]:
    """Gives the data by name. Each name is the element type and a digest, so equal data has one."""
    ops = root.walk()
    if user := next(filter(_parameter_of, ops), None):
        advice = [("the new file would lack it; give --weights the model as it was exported", None)]
        raise FoldError("the model already has a parameter of the scope 'model'", user.position, advice)
    constants = {
        op: held for op in ops if op.kind.is_constant and (held := op.result.constant) and _may_leave(op, held)
    }
    digests = dict.fromkeys([held.data for held in constants.values() if held.data], "")
    in_parallel(lambda data: digests.__setitem__(data, data.digest().hex()[:24]), list(digests), threads)
    parameters: dict[str, Elements] = {}
    symbols: dict[tuple[Op, str], dict[object, str]] = {}
    for op, held in constants.items():
        assert held.data is not None
        parameters.setdefault(name := f"{held.format.name}_{digests[held.data]}", held)
        owner = next(scope for scope in (op, *op.ancestors()) if scope.parent and scope.parent.kind is builtin.module)
        assert owner.parent is not None
        views = symbols.setdefault((owner.parent, name), {})
        if op.type not in views:
            views[op.type] = f"{name}_{len(views)}" if views else name
            _declare(views[op.type], name, op, owner, rewriter)
        build = rewriter.builder(op)
        load = Op(ml_program.global_load_const, (), [op.type], {"global": SymbolAttr((views[op.type],))})
        build.built.append(load)
        rewriter.replace(op, load.results, build)
    for op in reversed(ops):
        if op.block and op.kind.is_constant:  # above the loads, as a second run would put it
            rewriter.hoist(op, op.block)
    return parameters


def restore_parameters(root: Op, parameters: Mapping[str, Data], rewriter: Rewriter) -> None:
    """The reverse, which gives the model that IREE would run."""
    ops = root.walk()
    named = {op.sym_name: parameters[name] for op in ops if (name := _parameter_of(op))}
    for op in ops:
        symbol = op.props.get("global")
        if op.kind is ml_program.global_load_const and isinstance(symbol, SymbolAttr) and symbol.path[-1] in named:
            rewriter.replace_by_constants(op, [Elements(op.type.storage, named[symbol.path[-1]])])


def _may_leave(op: Op, held: Elements) -> bool:
    can_load = held.data is not None and held.format.name in DTYPES and held.type is op.type
    return can_load and held.size > FUSED_BYTES and not is_rescale_parameter(op.result)


def _declare(symbol: str, name: str, constant: Op, before: Op, rewriter: Rewriter) -> None:
    props = {
        "sym_name": StringAttr(symbol),
        "sym_visibility": StringAttr("private"),
        "type": TypeAttr(constant.type),
        "value": OpaqueAttr(f'#flow.parameter.named<"model"::"{name}"> : {constant.type}'),
    }
    build = rewriter.builder(constant)
    build.built.append(Op(ml_program.global_, props=props, position=constant.position, location=constant.location))
    rewriter.insert(build, before)


def _parameter_of(op: Op) -> str | None:
    """The name of a parameter that an op mentions, in an attribute or in a custom form."""
    held = [*op.props.values(), *op.attrs.values()]
    parts = [part for whole in held for part in (whole.value if isinstance(whole, ArrayAttr) else [whole])]
    found = _PARAMETER.search("".join([part.value for part in parts if isinstance(part, OpaqueAttr)]))
    return found[1] if found else None
