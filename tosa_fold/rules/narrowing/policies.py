"""Which ops to narrow: those that provably give the same, those of them that gain, or all that can be."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tosa_fold.analysis.constants import is_exact_in
from tosa_fold.analysis.ranges import Ranges
from tosa_fold.analysis.zeros import COPYING
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import I8, I16, I32, I64, Type, holds_all_values, is_float
from tosa_fold.ir.walk import post_order
from tosa_fold.ops import tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.rules.narrowing.retyping import NARROW, Retyping, defined_by, is_convertible, read_by
from tosa_fold.target.support import names_of, needs_of

# Given numbers that a narrow type holds, these need no more digits and no wider range.
_NEVER_ROUNDING: frozenset[Kind] = COPYING | {
    *tosa.COMPARISONS, *tosa.ARG_REDUCTIONS, tosa.abs, tosa.negate, tosa.floor, tosa.ceil, tosa.clamp, tosa.cast,
    tosa.dim,
}  # fmt: skip
# These give the same in i32, provided that their operands and their result fit.
_INTEGER_ARITHMETIC: frozenset[Kind] = _NEVER_ROUNDING | {
    tosa.add, tosa.sub, tosa.mul, tosa.intdiv, tosa.reduce_sum, tosa.bitwise_and, tosa.bitwise_or, tosa.bitwise_xor,
    tosa.bitwise_not, tosa.cond_if, *tosa.SHIFTS,
}  # fmt: skip


def retypable(ops: Sequence[Op], wide: Type) -> list[Op]:
    """The ops on `wide` whose meaning we know, and which therefore can take another type."""
    return [op for op in ops if _is_retypable(op) and (read_by(op, wide) or defined_by(op, wide))]


def proven(ops: Sequence[Op], wide: Type) -> list[Op]:
    """The ops on `wide` that give the same in the narrow type, for every input."""
    candidates = retypable(ops, wide)
    return _exact_floats(candidates, wide) if is_float(wide) else _fitting_integers(candidates) if wide is I64 else []


def truncated(ops: Sequence[Op]) -> set[Op]:
    """The casts of i64 to at most 32 bits, and the ops that only move i64 for them, whose upper bits nothing reads."""
    found: set[Op] = set()
    for op in reversed(retypable(ops, I64)):
        if op.kind is tosa.cast:
            found.update([op] if op.type.element in (I8, I16, I32) else [])
        elif op.kind in (tosa.identity, *tosa.DATA_LAYOUT) and all(user in found for user, _ in op.result.uses):
            found.add(op)
    return found


def proof(ops: Sequence[Op], wide: Type) -> Callable[[Value], bool]:
    """A test of whether the narrow type holds all that a constant, or a value among `ops`, can be."""
    if wide is I64:
        ranges = Ranges()
        return lambda value: ranges[value].fits(I32.format)
    exact = set(proven(ops, wide))
    return lambda value: value.op in exact or _is_exact_constant(value)


def lacks_f16(op: Op) -> bool:
    """Whether TOSA has an op, but not with f16 in the place of its f32, as with an FFT."""
    names = names_of(op)
    halved = tuple([name.replace("f32", "f16") for name in names])
    is_idle_cast = op.kind is tosa.cast and len(set(halved)) == 1
    return bool(needs_of(op.kind, names)) and not needs_of(op.kind, halved) and not is_idle_cast


def without_edge_casts(ops: Sequence[Op], wide: Type, is_needed: Callable[[Op], bool] = lambda _: False) -> list[Op]:
    """Leaves out the casts whose wide side meets none of `ops`, since narrowing one would only make another."""
    inside, defined = set(ops), {value for op in ops for value in defined_by(op, wide)}

    def is_connected(cast: Op) -> bool:
        is_read = cast.result in defined and any(user in inside for user, _ in cast.result.uses)
        return is_read or cast.input in defined or (cast.input.type.element is wide and is_convertible(cast.input))

    return [op for op in ops if op.kind is not tosa.cast or is_connected(op) or is_needed(op)]


def worthwhile(ops: Sequence[Op], retyping: Retyping) -> list[Op]:
    """The connected groups of `ops` in which more work gets narrow, or casts go, than casts come in."""
    wide = retyping.wide
    ops = without_edge_casts(ops, wide)
    inside, definers = set(ops), {value: op for op in ops for value in defined_by(op, wide)}

    def neighbours(op: Op) -> list[Op]:
        found = [definers.get(value) for value in op.operands]
        found += [user for value in defined_by(op, wide) for user, _ in value.uses]
        found += [op.parent] if op.kind is tosa.yield_ else [block.last for block in op.blocks()]
        return [neighbour for neighbour in found if neighbour is not None and neighbour in inside]

    gains: dict[Op, bool] = {}
    for op in ops:
        if group := post_order(op, neighbours, gains):
            gains.update(dict.fromkeys(group, _gains(group, retyping)))
    return [op for op in ops if gains[op]]


def _gains(group: list[Op], retyping: Retyping) -> bool:
    wide, narrow, inside, budget = retyping.wide, retyping.narrow, set(group), retyping.rewriter.context.budget
    defined = {value for op in group for value in defined_by(op, wide)}
    entering = {value for op in group for value in read_by(op, wide)} - defined
    constants = {value for value in entering if value.constant}
    for constant in constants:
        if not budget.may_copy(constant, sum([user in inside for user, _ in constant.uses])):
            return False
    leaving = [value for value in defined if any(user not in inside for user, _ in value.uses)]
    new_casts = len(entering - constants) + len(leaving)
    kept_casts = [op for op in group if op.kind is tosa.cast and narrow not in (op.input.type.element, op.type.element)]
    return not new_casts or len(group) - len(kept_casts) > new_casts


def _is_retypable(op: Op) -> bool:
    kind = op.kind
    if kind is tosa.yield_:
        return op.parent is not None and op.parent.kind in (tosa.cond_if, tosa.while_loop)
    is_tosa = isinstance(kind, OpDef) and kind.dialect == "tosa"
    return kind is tensor.cast or (is_tosa and kind.pure and not kind.is_constant)


def _fitting_integers(ops: Sequence[Op]) -> list[Op]:
    ranges, found = Ranges(), dict[Op | None, None]()
    for op in ops:
        if op.parent in found if op.kind is tosa.yield_ else _is_same_in_i32(op, ranges):
            found[op] = None
    return [op for op in ops if op in found]


def _is_same_in_i32(op: Op, ranges: Ranges) -> bool:
    wide = [value for value in (*read_by(op, I64), *op.results) if value.type.element is I64]
    if op.kind not in _INTEGER_ARITHMETIC or not all(ranges[value].fits(I32.format) for value in wide):
        return False
    if op.kind in tosa.SHIFTS:
        reads_top_bits = op.kind is tosa.logical_right_shift and ranges[op.input1].low < 0
        return ranges[op.input2].within(0, 31) and not reads_top_bits
    reads_unsigned = op.kind is tosa.cast and op.input_unsigned and op.input.type.element is I64
    return not (reads_unsigned and ranges[op.input].low < 0)


def _exact_floats(ops: Sequence[Op], wide: Type) -> list[Op]:
    exact: set[Value] = set()  # the wide values that the narrow type holds
    found = []
    for op in ops:
        stays_exact = op.kind in _NEVER_ROUNDING and _own_numbers_fit(op, wide)
        if stays_exact and all(value in exact or _is_exact_constant(value) for value in read_by(op, wide)):
            exact.update(op.results)
            found.append(op)
    return found


def _own_numbers_fit(op: Op, wide: Type) -> bool:
    """Whether the narrow type holds the bounds of a clamp, or all that a cast to `wide` can read."""
    narrow = NARROW[wide]
    if op.kind is tosa.clamp:
        return is_exact_in(Elements.of([op.min_val, op.max_val], op.type.with_shape([2])), narrow.format)
    return op.kind is not tosa.cast or op.input.type.element is wide or holds_all_values(narrow, op.input.type)


def _is_exact_constant(value: Value) -> bool:
    return value.constant is not None and is_exact_in(value.constant, NARROW[value.type.element].format)
