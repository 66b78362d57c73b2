"""Which types TOSA's profiles give to which ops."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import BF16, F16, F32, F64, I1, I8, I16, I32, I64, FloatType, IntegerType, Type
from tosa_fold.ops import tosa

_F8 = (FloatType("f8E4M3FN"), FloatType("f8E5M2"))
_FLOATS = (*_F8, F16, BF16, F32)
# Whatever profile or extension brings one of these types also has its transposes and reshapes.
ALWAYS_REARRANGED = (I1, I64, F64, *_FLOATS)
# The floating-point profile casts to these, but only the integer profile gives them to the ops below.
INTEGERS = (I8, I16, I32)
_INTEGER_OPS = frozenset([
    tosa.rescale, tosa.table, tosa.conv2d, tosa.matmul, tosa.transpose, tosa.reshape, tosa.slice, tosa.concat, tosa.pad,
])  # fmt: skip


def shows_integer_profile(op: Op) -> bool:
    return op.kind in _INTEGER_OPS and op.type.element.storage in INTEGERS


def has_cast(source: Type, target: Type) -> bool:
    """Whether a model that could cast by way of a third type can do so directly."""
    if isinstance(source, IntegerType) and isinstance(target, IntegerType):
        return target.bits != 64 or source.bits not in (8, 16)
    if source in _FLOATS and target in _FLOATS:
        return source is target or F32 in (source, target) or (source in _F8) != (target in _F8)
    integer, other = (source, target) if isinstance(source, IntegerType) else (target, source)
    return isinstance(integer, IntegerType) and integer not in (I1, I64) and other in (F16, BF16, F32)


def cast_needs_integer_profile(source: Type, target: Type) -> bool:
    """Casts to and from i64 come with their extension, so a way through i64 may do without the profile."""
    return source is not target and all(isinstance(end, IntegerType) and end.bits < 64 for end in (source, target))
