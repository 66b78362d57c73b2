"""Constants and variables in the only forms that Arm's serializer and reference model take."""

from __future__ import annotations

from tosa_fold.ir.attributes import Attribute, OpaqueElements
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ops import arith, tosa
from tosa_fold.ops.symbols import count_references
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.target.validation import CONSTANT_OPERANDS


@sweep(of_module=True)
def store_data_densely(module: Op, rewriter: Rewriter) -> None:
    """For a TOSA target, a sparse tensor is written out, and a variable's start and an op's parameters stand inline."""
    for op in [op for op in module.walk() if op.kind in (tosa.const, tosa.const_shape, arith.constant, tosa.variable)]:
        name = op.kind.value_attr or "initial_value"
        held = op.props.get(name)
        if isinstance(held, Elements) and held.blob and held.data and _is_read_inline(op):
            rewriter.set_attributes(op, **{name: Elements(held.type, held.data)})
        elif dense := _dense(held, rewriter.context.budget.max_growth):
            rewriter.set_attributes(op, **{name: dense})


def _is_read_inline(op: Op) -> bool:
    """Whether Arm's tools read the values one by one, which crashes on a resource."""
    if op.kind is not tosa.const:
        return op.kind is not arith.constant
    return any(user.kind.places.get(name) == place for user, place in op.result.uses for name in CONSTANT_OPERANDS)


def _dense(held: Attribute | None, max_size: float) -> Elements | None:
    if not isinstance(held, OpaqueElements) or not (held.type.format and held.type.count):
        return None
    size, shape = held.type.format.size, held.type.static or ()
    if held.value == "sparse<>":
        return Elements(held.type, Bytes(bytes(size)))
    indices, stored = getattr(held, "sparse", None) or (None, None)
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
        accessed = {op.name for op in module.walk() if op.kind in (tosa.variable_read, tosa.variable_write)}
        named = accessed.union(count_references(module))
        for op in [op for op in variables if op.sym_name not in named]:
            rewriter.erase(op)
