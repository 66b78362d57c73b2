"""What IREE 3.14 compiles, as `tests/back_ends/` finds by trying each op with each type."""

from __future__ import annotations

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import I32, I48, ShapeType, Type
from tosa_fold.ops import builtin, tosa
from tosa_fold.target.environment import Target
from tosa_fold.target.levels import LEVEL_NONE
from tosa_fold.target.support import Names, name_of, needs_of
from tosa_fold.target.table import FLOAT, FP8, INT, PROFILES
from tosa_fold.target.validation import Cause, Problem

FUSED_BYTES = 256  # IREE puts a constant of up to this size into the code that reads it
_FP8 = frozenset(FP8.split("|"))
_ELEMENTS = _FP8.union(f"i1|i4|{INT}|i48|i64|{FLOAT}".split("|"))
_NEVER = frozenset([
    tosa.custom, tosa.cast_from_block_scaled, tosa.cast_to_block_scaled, tosa.conv2d_block_scaled,
    tosa.matmul_t_block_scaled, tosa.reshape_block_scaled, tosa.row_gather_block_scaled,
])  # fmt: skip
_ANY_TYPE = frozenset([
    tosa.concat, tosa.pad, tosa.reshape, tosa.slice, tosa.transpose, tosa.scatter, tosa.variable, tosa.variable_read,
    tosa.variable_write,
])  # fmt: skip
_LOWERED_WITH_ZERO_POINTS = frozenset([
    tosa.conv2d, tosa.conv3d, tosa.depthwise_conv2d, tosa.transpose_conv2d, tosa.matmul, tosa.matmul_t,
    tosa.avg_pool2d, tosa.avg_pool2d_adaptive,
])  # fmt: skip
_ALSO = frozenset([
    (tosa.matmul, "bf16", "bf16", "bf16"), (tosa.matmul, "i48", "i48", "i48"), (tosa.max_pool2d, "i32"),
    (tosa.max_pool2d, "i64"),
])  # fmt: skip
_ALL, _BUT_BATCH = slice(None), slice(1, None)
# The sizes that have to be static, by operand.
_STATIC: dict[Kind, dict[str, slice]] = {
    **{kind: {"weight": _ALL, "bias": _ALL} for kind in tosa.CONVOLUTIONS},
    **{kind: {"input": _BUT_BATCH} for kind in (tosa.avg_pool2d, tosa.avg_pool2d_adaptive, tosa.resize)},
    tosa.scatter: {"values_in": _ALL},
    tosa.rfft2d: {"input_real": _BUT_BATCH},
}


class Iree(Target):
    """It lowers some ops before it validates, and takes the others with the types of any profile or extension."""

    is_tosa_spec = False

    def __init__(self) -> None:
        super().__init__("1.0", PROFILES, ["dynamic", "doubleround"], LEVEL_NONE)

    def __str__(self) -> str:
        return "iree"

    def has_type(self, element: Type) -> bool:
        return name_of(element) in _ELEMENTS

    def checks(self, kind: Kind) -> bool:
        return kind not in _ANY_TYPE and kind not in (tosa.cond_if, tosa.while_loop)

    def _takes(self, kind: Kind, names: Names) -> bool:
        if kind is tosa.rescale:  # the one op that it takes with unsigned types
            names = tuple([name.removeprefix("u") for name in names])
        kind = tosa.gather if kind is tosa.row_gather else kind  # which it becomes before it is validated
        if kind in _NEVER or not _ELEMENTS.issuperset(names):
            return False
        if not _FP8.isdisjoint(names) and _fails_on_fp8(kind, names):
            return False
        if (kind is tosa.transpose_conv2d and "i4" in names) or (
            kind is tosa.matmul_t and "f16" in names and names[2] == "bf16"
        ):
            return False
        is_beyond_tosa = kind in _ANY_TYPE or (kind, *names) in _ALSO or _is_whole_product(kind, names)
        return is_beyond_tosa or bool(needs_of(kind, names))


def is_unchecked(op: Op) -> bool:
    """Whether it is an apply_scale of scalars, as a partly lowered model has inside its loops."""
    return op.kind is tosa.apply_scale and op.type is I32 and op.rounding_mode != "INEXACT_ROUND"


def problem_of(op: Op) -> Problem | None:
    """What IREE fails on in an op that passes the validator."""
    if op.kind.dialect != "tosa":
        return Problem(op, "is not lowered by iree") if op.kind is builtin.unrealized_conversion_cast else None
    if not all(x.constant for x in op.operands if isinstance(x.type, ShapeType)):
        return Problem(op, "has a shape that is not a constant, which iree lacks", Cause.OPEN_SIZE)
    is_one_batch = op.kind is tosa.scatter and all((x.type.shape or ())[:1] == (1,) for x in op.operands[1:])
    for name, axes in () if is_one_batch else _STATIC.get(op.kind, {}).items():
        if None in (getattr(op, name).type.shape or ())[axes]:
            return Problem(op, f"has a size in '{name}' that iree needs to know", Cause.OPEN_SIZE)
    reason = _obstacle(op)
    return Problem(op, f"{reason}, which iree cannot compile") if reason else None


def _obstacle(op: Op) -> str | None:
    """Why IREE fails on a TOSA op whose types it takes, if it does."""
    has_constant_points = all(getattr(op, name).constant for name in op.kind.places if name.endswith("_zp"))
    if op.kind in _LOWERED_WITH_ZERO_POINTS and not has_constant_points:
        return "has a zero point that is not a constant"
    if op.kind is tosa.rescale and bool(op.multiplier.constant) != bool(op.shift.constant):
        return "has a constant for only one of its multiplier and its shift"
    if op.kind is tosa.rescale and (op.input_unsigned or op.output_unsigned) and not has_constant_points:
        return "is unsigned and has a zero point that is not a constant"
    if op.kind is tosa.apply_scale and op.type.element is not I32:
        return "does not give i32"
    if op.kind is tosa.variable and op.props["type"].value is I48:
        return "holds i48"
    inner = op.input.made_by(tosa.cast) if op.kind is tosa.cast else None
    ends = {name_of(inner.input.type), name_of(op.type)} if inner and name_of(inner.type) == "f32" else set()
    return "ends a way between f16 and fp8" if "f16" in ends and ends & _FP8 else None  # it merges the two casts


def is_rescale_parameter(value: Value) -> bool:
    """Whether it is a multiplier or a shift. IREE takes one for 0 unless both are inline constants, or neither is."""
    inside = [
        block.arguments[place]
        for user, index in value.uses
        for block in user.blocks()
        if 0 <= (place := index - (user.kind is tosa.cond_if)) < len(block.arguments)
    ]
    is_read = any(user.kind is tosa.rescale and value in (user.multiplier, user.shift) for user, _ in value.uses)
    return is_read or any(map(is_rescale_parameter, inside))


def _is_whole_product(kind: Kind, names: Names) -> bool:
    """Whether it multiplies integers into a sum that is no narrower. For an i8 the sum has to be an i32."""
    if kind not in (tosa.matmul, tosa.matmul_t, *tosa.CONVOLUTIONS) or not all(name[0] == "i" for name in names):
        return False
    first, second, *sums = [int(name[1:]) for name in names]
    fits = set(sums) == {32} if 8 in (first, second) else len(set(sums)) == 1
    return fits and {first, second} <= {8, 16, 32, 64} and max(first, second) <= sums[0]


def _fails_on_fp8(kind: Kind, names: Names) -> bool:
    """It has no maximum of them in a window, and no step between them and f16."""
    is_product = len(names) > 2  # then the third column is what it sums in
    return kind in (tosa.max_pool2d, tosa.max_pool2d_adaptive) or "f16" in (names[2:3] if is_product else names)
