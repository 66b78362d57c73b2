"""What exporters compute beside TOSA, in the tensor and arith dialects: mostly arithmetic on sizes."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.errors import Declined, FoldError
from tosa_fold.ir.attributes import Attribute, BoolAttr, NumberAttr
from tosa_fold.ir.data import Bytes
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I1, IntegerType, TensorType, Type, is_float, is_plain
from tosa_fold.ops import DEFINITIONS, arith, tensor, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule

_MAX_COUNT = 4096  # a larger tensor holds no sizes
_ARITH = [kind for name, kind in DEFINITIONS.items() if name.startswith("arith.") and kind is not arith.constant]


@rule(tensor.dim)
def static_tensor_dim(op: Op, build: Builder) -> Value | None:
    """A tensor.dim of a static size is a constant."""
    source, axis = op.source, _patterns(op.index)
    while axis and (size := _size(source, axis[0])) is None and (cast := source.made_by(tensor.cast)):
        source = cast.source
    return _constant([size], op.type, build) if axis and size is not None else None


@rule(*_ARITH)
def compute_arith(op: Op, build: Builder) -> Value | None:
    """A cast or an integer op of the arith dialect on small constants is a constant."""
    operands = [patterns for operand in op.operands if (patterns := _patterns(operand))]
    if len(operands) < len(op.operands):
        return None
    from tosa_fold.evaluate.arith import arith_result

    try:
        return _constant([arith_result(op, *patterns) for patterns in zip(*operands)], op.type, build)
    except Declined:
        return None


@rule(tensor.from_elements)
def gather_constant_elements(op: Op, build: Builder) -> Value | None:
    """A tensor.from_elements of constants is a constant."""
    elements = [patterns[0] for operand in op.operands if (patterns := _patterns(operand))]
    return _constant(elements, op.type, build) if elements and len(elements) == len(op.operands) else None


@rule(tensor.extract)
def extract_known_element(op: Op, build: Builder) -> Value | None:
    """A tensor.extract at a constant place of a small constant, or of a tensor.from_elements, is that element."""
    source, *indices = op.operands
    known = [patterns[0] for index in indices if (patterns := _patterns(index))]
    if source.type.static is None or len(known) < len(indices):
        return None
    try:
        place = tensor.extracted_place(source.type.static, known)
    except Declined:
        return None
    if packing := source.made_by(tensor.from_elements):
        return packing.operands[place]
    patterns = _patterns(source)
    return _constant([patterns[place]], op.type, build) if patterns else None


@rule(arith.constant)
def constant_for_tosa(op: Op, build: Builder) -> Value | None:
    """A tensor arith.constant that a TOSA op reads is a tosa.const."""
    is_read = any(user.kind.dialect == "tosa" for user, _ in op.result.uses)
    return as_tosa_constant(op, build) if is_read else None


def as_tosa_constant(op: Op, build: Builder) -> Value | None:
    """An arith.constant as a tosa.const. None for a type that this cannot have."""
    constant, element = op.result.constant, op.type.element
    is_number = is_float(element) or (isinstance(element, IntegerType) and element.prefix != "si")
    if constant is None or not isinstance(op.type, TensorType) or not is_number:
        return None
    try:
        tosa.const.verify_and_infer((), {"values": constant}, op.results)
    except FoldError:
        return None
    return build.constant(constant)


def _size(value: Value, axis: int) -> int | None:
    shape = value.type.shape
    return shape[axis] if shape and axis < len(shape) else None


def _patterns(value: Value) -> Sequence[int] | None:
    """The bits of each element of a small constant, or of a scalar one."""
    if value.constant:
        is_small = isinstance(value.type, TensorType) and is_plain(value.type) and value.constant.count <= _MAX_COUNT
        return value.constant.bits if is_small else None
    held = value.op.props["value"] if value.op and value.op.kind is arith.constant else None
    return [held.pattern] if isinstance(held, NumberAttr) else [int(held.value)] if isinstance(held, BoolAttr) else None


def _constant(patterns: Sequence[int], type: Type, build: Builder) -> Value | None:
    format = type.format
    if format is None:
        return None
    held: Attribute
    if isinstance(type, TensorType):
        held = Elements(type, Bytes(b"".join([pattern.to_bytes(format.size, "little") for pattern in patterns])))
    else:
        held = BoolAttr(bool(patterns[0])) if type is I1 else NumberAttr(patterns[0], type)
    return build(arith.constant, type=type, value=held)
