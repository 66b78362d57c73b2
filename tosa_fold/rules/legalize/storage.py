"""Constants and variables in the only forms that Arm's serializer and reference model take."""

from __future__ import annotations

from tosa_fold.ir.attributes import Attribute, OpaqueElements
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import I1
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import arith, func, tosa
from tosa_fold.ops.symbols import count_references
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.target.validation import CONSTANT_OPERANDS

_ACCESSES = (tosa.variable_read, tosa.variable_write)


@sweep(of_module=True)
def store_data_densely(module: Op, rewriter: Rewriter) -> None:
    """For TOSA, a sparse tensor is written out, and data that Arm's tools misread as a resource is inline."""
    for op in [op for op in module.walk() if op.kind in (tosa.const, arith.constant, tosa.variable)]:
        name = op.kind.value_attr or "initial_value"
        held = op.props.get(name)
        if isinstance(held, Elements) and held.blob and held.data and (_is_read_inline(op) or _is_misread(held)):
            rewriter.set_attributes(op, **{name: Elements(held.type, held.data)})
        elif dense := _dense(held, rewriter.context.budget.max_growth):
            rewriter.set_attributes(op, **{name: dense})


def _is_read_inline(op: Op) -> bool:
    """Whether Arm's tools read the values one by one, which crashes on a resource."""
    if op.kind is not tosa.const:
        return op.kind is tosa.variable
    named = [(user, name) for user in op.result.users for name in user.kind.places]
    return any(getattr(user, name) is op.result for user, name in named if name in (*CONSTANT_OPERANDS, "indices"))


def _is_misread(held: Elements) -> bool:
    """The serializer takes a resource to have a byte for each boolean, and other small numbers packed."""
    is_packed = bool(held.blob and held.blob.data and held.blob.data.size < held.count)
    return is_packed if held.type.element is I1 else held.format.bits < 8


def _dense(held: Attribute | None, max_size: float) -> Elements | None:
    if not isinstance(held, OpaqueElements) or not (held.type.format and held.type.count):
        return None
    size, shape = held.type.format.size, held.type.static or ()
    if held.value == "sparse<>":
        return Elements(held.type, Bytes(bytes(size)))
    indices, stored = held.sparse or (None, None)
    if not isinstance(indices, Elements) or not isinstance(stored, Elements) or held.type.count * size > max_size:
        return None
    data, coordinates = bytearray(held.type.count * size), indices.values or ()
    for number, pattern in reversed(list(enumerate(stored.bits or ()))):  # of two equal indices the first counts
        place = 0
        for extent, coordinate in zip(shape, coordinates[number * len(shape) : (number + 1) * len(shape)]):
            place = place * extent + int(coordinate)
        data[place * size : (place + 1) * size] = pattern.to_bytes(size, "little")
    return Elements(held.type, Bytes(bytes(data)))


@sweep(of_module=True)
def drop_unused_variables(module: Op, rewriter: Rewriter) -> None:
    """For a TOSA target, a variable goes if nothing reads or writes it."""
    if variables := [op for block in module.blocks() for op in block if op.kind is tosa.variable]:
        accessed = {op.name for op in module.walk() if op.kind in _ACCESSES}
        named = accessed.union(count_references(module))
        for op in [op for op in variables if op.sym_name not in named]:
            rewriter.erase(op)


@sweep()
def read_variables_outside_regions(function: Op, rewriter: Rewriter) -> None:
    """For TOSA, a variable that only regions use is also read outside them, where the reference model looks."""
    accesses = [op for op in ops_of(function) if op.kind in _ACCESSES and function.kind is func.func]
    outside = {op.name for op in accesses if op.parent is function}
    for name, access in {op.name: op for op in accesses if op.name not in outside}.items():
        build, end = rewriter.builder(access), function.blocks()[0].last
        assert end is not None
        build(tosa.variable_read, type=(access.operands or access.results)[0].type, name=name)
        if build.suits_consumer():
            rewriter.insert(build, end)
