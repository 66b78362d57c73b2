"""Whether a module fits the format, and which version of it that takes."""

from __future__ import annotations

import re

from tosa_fold.errors import FoldError, Note
from tosa_fold.flatbuffer import schema
from tosa_fold.flatbuffer.tensors import shown
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import BlockScaledType, TensorType, Type
from tosa_fold.ir.walk import defined_in
from tosa_fold.ops import func, tosa
from tosa_fold.target.support import name_of, names_of, needs_of
from tosa_fold.target.table import BLOCK_SCALED

TARGET_HELPS = "--target=tosa-1.0 turns what it can into TOSA's own ops and types"


def refusal(what: str, position: int, hint: str = "") -> FoldError:
    error = FoldError(f"a flatbuffer cannot hold {what}", position)
    error.notes += [Note(hint)] if hint else []
    return error


def type_fields(type: Type, position: int) -> dict[str, int]:
    """What a tensor's table says of its type, but for the sizes."""
    element, fields = type.element, {"is_unranked": 1} if type.shape is None else {}
    if isinstance(element, BlockScaledType) and name_of(element) in BLOCK_SCALED.values():
        fields |= {"scale_type": schema.SCALE_TYPE, "block_shape": schema.BLOCK_SHAPE}
        element = element.value
    if not isinstance(type, TensorType) or type.encoding or element not in schema.TYPE_NUMBERS:
        raise refusal(f"the type {shown(str(type))}", position, TARGET_HELPS)
    if any(size and size >= 1 << 31 for size in type.shape or ()):
        raise refusal(f"the type {shown(str(type))}, whose sizes need more than 32 bits", position)
    return fields | {"type": schema.TYPE_NUMBERS[element]}


def only_function(module: Op) -> Op:
    """The function of a module that has nothing else but variables."""
    ops = [op for block in module.blocks() for op in block if op.kind is not tosa.variable]
    for op in ops:
        if op.kind is not func.func:
            raise refusal(f"{shown(op.kind.name)} outside a function", op.position, TARGET_HELPS)
    if len(ops) > 1:
        hint = "--target=tosa-1.0 inlines and drops private ones; each public one needs a file of its own"
        raise refusal("several functions", ops[1].position, hint)
    if not ops or len(ops[0].blocks()) != 1 or not func.returns(ops[0]):
        raise FoldError("a flatbuffer needs a function with one block that returns", (ops or [module])[0].position)
    return ops[0]


def needs_of_model(module: Op) -> tuple[schema.Version, tuple[int, int], int]:
    """The oldest version of TOSA and release of Arm's tools that can read a module, and the features that it has."""
    ops = module.walk()
    elements = {value.type.element for value in defined_in(module.blocks())}
    elements.update(tosa.variable_type(op).element for op in ops if op.kind is tosa.variable)
    features = schema.BLOCK_SCALED_TYPES * any(isinstance(element, BlockScaledType) for element in elements)
    features |= schema.UNSIGNED_CASTS * any(op.kind is tosa.cast and op.input_unsigned for op in ops)
    last_op = max(schema.OP_NUMBERS.get(op.kind, 0) for op in ops)
    last_type = max([schema.TYPE_NUMBERS.get(element, 0) for element in elements], default=0)
    is_new = features or last_op > schema.LAST_OP_OF_1_0 or last_type > schema.LAST_TYPE_OF_1_0
    given = _input_version(module)  # which has held these ops with these types and shapes
    needed = schema.TOSA_1_1_DRAFT if is_new or (not given and _breaks_1_0(ops)) else schema.TOSA_1_0
    version = max(needed, given or needed)
    is_recent = features or last_op > schema.LAST_OP_OF_FIRST_RELEASE
    return version, schema.LAST_RELEASE if is_recent else schema.FIRST_RELEASE, features


def _breaks_1_0(ops: list[Op]) -> bool:
    """Whether an op has dynamic sizes, or a combination of types that came with 1.1."""
    rows = [needs_of(*row) for row in {(op.kind, names_of(op)) for op in ops}]
    is_dynamic = any(value.type.static is None for op in ops for value in (*op.operands, *op.results))
    return is_dynamic or any(row and all("1.1" in needs for needs in row) for row in rows)


def _input_version(module: Op) -> schema.Version | None:
    if schema.VERSION_ATTRIBUTE not in module.attrs:
        return None
    text = str(module.attrs[schema.VERSION_ATTRIBUTE].value)
    match = re.fullmatch(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})(d?)", text)
    version = match and schema.Version(int(match[1]), int(match[2]), int(match[3]), not match[4])
    if not version or version > schema.TOSA_1_1_DRAFT:
        hint = f"only 1.0 and the draft of 1.1 can be written; remove '{schema.VERSION_ATTRIBUTE}' to get one of them"
        raise refusal(f"the version {shown(text)}", module.position, hint)
    return version
