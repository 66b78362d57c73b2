"""Questions by which rules keep a model within the profiles that it fits, without knowing which those are."""

from __future__ import annotations

from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.types import F64, I1, I8, I16, I32, I64, IntegerType, Type
from tosa_fold.ops import tosa
from tosa_fold.target.environment import declared_target, lacks_integer_profile
from tosa_fold.target.support import Names, Needs, name_of, names_of, needs_of

_INTEGER_PROFILE = [frozenset(["pro_int"])]
_CAST_INTEGERS = (I1, I8, I16, I32, I64)  # a model that casts any other is beyond all profiles as it is


def _needs(kind: Kind, names: Names) -> list[Needs]:
    """A model may be meant for TOSA 1.0, unless it has i64."""
    return [needs for needs in needs_of(kind, names) if "1.1" not in needs or "int64" in needs]


def shows_integer_profile(op: Op) -> bool:
    """Whether an op needs the integer profile, in a model that does not declare that it has none."""
    return _needs(op.kind, names_of(op)) == _INTEGER_PROFILE and not lacks_integer_profile(op)


def needs_i64(op: Op) -> bool:
    """Whether TOSA, or the declared target, has an op as it is and would lack it in i32, as it does some argmaxes."""
    names, target = names_of(op), declared_target(op)
    narrow = tuple(["i32" if name == "i64" else name for name in names])
    if target and target.takes(op.kind, names):
        return op.kind is not tosa.cast and not target.takes(op.kind, narrow)
    return op.kind is not tosa.cast and bool(needs_of(op.kind, names)) and not needs_of(op.kind, narrow)


def is_always_rearranged(element: Type) -> bool:
    """Whether whatever profile or extension brings a type also has its transposes and reshapes."""
    return element is F64 or _needs(tosa.transpose, (name_of(element),)) not in ([], _INTEGER_PROFILE)


def integer_profile_rearranges(element: Type) -> bool:
    return _needs(tosa.transpose, (name_of(element),)) == _INTEGER_PROFILE


def has_cast(source: Type, result: Type) -> bool:
    """Whether a model that could cast by way of a third type can do so directly."""
    are_integers = isinstance(source, IntegerType) and isinstance(result, IntegerType)
    if source is result or (are_integers and not (source in _CAST_INTEGERS and result in _CAST_INTEGERS)):
        return True
    return bool(_needs(tosa.cast, (name_of(source), name_of(result))))


def cast_needs_integer_profile(source: Type, result: Type) -> bool:
    """Casts to and from i64 come with their extension, so a way through i64 may do without the profile."""
    return _needs(tosa.cast, (name_of(source), name_of(result))) == _INTEGER_PROFILE
