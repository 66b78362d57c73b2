"""Narrowing a whole module, as a target or a pass flag asks for it. This may change results, and says so."""

from __future__ import annotations

from tosa_fold.analysis.constants import constant_range, finite_range
from tosa_fold.analysis.ranges import Ranges
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import F64, I64, FunctionType, Type, is_integer
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.narrowing.policies import proof, proven, retypable, truncated, without_edge_casts
from tosa_fold.rules.narrowing.retyping import Retyping, defined_by, read_by
from tosa_fold.rules.narrowing.signatures import narrow_arguments, narrow_results, own_functions

# These only compare a constant with the data, or fill with it, so the largest finite float does as well as a larger.
_BOUNDS_AND_FILLS = (*tosa.COMPARISONS, tosa.maximum, tosa.minimum, tosa.select, tosa.pad)
_MAX_MASK_OPS = 8


class Narrowing:
    """Narrows modules, and keeps the record of it. An op in `refused` makes the outcome useless: report it."""

    def __init__(self, rewriter: Rewriter) -> None:
        self.rewriter = rewriter
        self.refused: dict[Op, str] = {}  # each with the reason
        self.rounded_ops = 0  # that worked in f64, and may now give other digits
        self.old_signatures: dict[Op, FunctionType] = {}  # of the public functions

    def run(self, module: Op, wide: Type, trusted: bool, signatures: bool, arguments: bool = False) -> bool:
        """Narrows all of `wide` if the user has `trusted` it to fit, or else what is proven to. True if any was.

        With `signatures`, so are arguments and results. With `arguments`, those of entry points need no proof.
        """
        retyping, changes = Retyping(wide, self.rewriter), self.rewriter.changes
        if signatures:
            self._narrow_signatures(module, retyping, trusted, arguments)
        ops = module.walk()
        exact = {*proven(ops, wide), *(truncated(ops) if wide is I64 else ())}
        wanted = self._trusted(ops, retyping, signatures) if trusted else exact
        chosen = without_edge_casts([op for op in module.walk() if op in wanted], wide)
        if wide is F64:
            self.rounded_ops += len({op for op in chosen if op.kind is not tosa.yield_} - exact)
        retyping.apply(chosen)
        if self.rewriter.changes == changes:
            return False
        self.rewriter.context.fired[f"narrow_{wide}_to_{retyping.narrow}"] += len(chosen) or 1
        return True

    def summary(self) -> str:
        """What the user has to know: the loss of precision and the new signatures. Empty if there is neither."""
        changes = [f"f64 became f32 in {self.rounded_ops} op{'s' * (self.rounded_ops > 1)}"] if self.rounded_ops else []
        for function, old in self.old_signatures.items():
            if function.function_type is not old:
                changes.append(f"the signature of @{function.sym_name} is now {function.function_type}")
        return "; ".join(changes)

    def _narrow_signatures(self, module: Op, retyping: Retyping, trusted: bool, arguments: bool) -> None:
        for function, calls in own_functions(module).items():
            if function.sym_visibility != "private":
                self.old_signatures.setdefault(function, function.function_type)
            if trusted or (arguments and not calls):
                narrow_arguments(function, calls, retyping)
            narrow_results(function, calls, retyping, bool if trusted else proof(function.walk(), retyping.wide))

    def _trusted(self, ops: list[Op], retyping: Retyping, variables: bool) -> set[Op]:
        wide, ranges = retyping.wide, Ranges()
        chosen = set(retypable(ops, wide))
        for op in ops:
            if op.kind is tosa.variable and op.props["type"].value is wide and variables:
                self._narrow_variable(op, retyping)
            elif op.kind in (tosa.variable_read, tosa.variable_write) and variables:
                chosen.update([op] if read_by(op, wide) or defined_by(op, wide) else [])
            elif op in chosen:
                self._check_constants(op, retyping)
                if wide is I64 and _needs_64_bits(op, ranges):
                    self.refused[op] = f"'{op.kind.name}' may depend on all 64 bits of an i64, so it has no form in i32"
        shifts = [op for op in ops if op in chosen and op.kind in tosa.SHIFTS and wide is I64]
        return chosen.union([self._limit_shift(op) for op in shifts if ranges[op.input2].high > 31])

    def _limit_shift(self, shift: Op) -> Op:
        """Limits a shift to 31 bits, beyond which a number that fits in 32 changes no more. Returns the new op."""
        build, amount = self.rewriter.builder(shift), shift.input2
        limit = build.splat(31, amount.type.with_shape([1] * (amount.type.rank or 0)))
        limited = build(tosa.minimum, amount, limit, type=amount.type)
        self.rewriter.set_operand(shift, 1, limited, build)
        assert limited.op is not None
        return limited.op

    def _check_constants(self, op: Op, retyping: Retyping) -> None:
        for value in read_by(op, retyping.wide):
            if value.op and value.constant and retyping.overflows(value.constant) and not _may_saturate(value, op):
                self.refused[value.op] = _too_large(value.constant, retyping)
        if op.kind is tosa.clamp and retyping.wide is I64 and not (op.min_val < 1 << 31 and op.max_val >= -(1 << 31)):
            self.refused[op] = f"no result of a clamp from {op.min_val} to {op.max_val} fits in i32"

    def _narrow_variable(self, variable: Op, retyping: Retyping) -> None:
        initial = variable.props.get("initial_value")
        self.rewriter.set_attributes(variable, type=retyping.narrow)
        if isinstance(initial, Elements):
            if retyping.overflows(initial):
                self.refused[variable] = _too_large(initial, retyping)
            self.rewriter.set_attributes(variable, initial_value=retyping.converted(initial, variable))


def _needs_64_bits(op: Op, ranges: Ranges) -> bool:
    """Whether an op would give something else in i32 although its operands and its result fit."""
    if op.kind not in tosa.SHIFTS or ranges[op.input2].high < 32:
        return op.kind is tosa.clz
    if op.input2.type.rank is None:  # no constant can limit it
        return True
    if op.kind is tosa.arithmetic_right_shift:
        return op.round
    return op.kind is tosa.logical_right_shift and ranges[op.input1].low < 0


def _may_saturate(constant: Value, user: Op) -> bool:
    """Whether an f64 constant is only a bound or a fill. A mask that is added holds its fill beside zeros."""
    elements = constant.constant
    if elements is None or constant.type.element is not F64:
        return False
    if user.kind is tosa.mul:
        return any(map(_is_mask, user.operands[:2]))
    return user.kind in _BOUNDS_AND_FILLS or (user.kind is tosa.add and constant_range(elements).high == 0)


def _is_mask(factor: Value) -> bool:
    """Whether floats are cast from integers or booleans, perhaps as `1 - mask`, which a fill is multiplied by."""
    op = factor.op
    for _ in range(_MAX_MASK_OPS):
        if op and op.kind is tosa.sub and op.input1.scalar == 1:
            op = op.input2.op
        elif op and op.kind in (tosa.reshape, tosa.tile, tosa.slice):
            op = op.input1.op
    return op is not None and op.kind is tosa.cast and is_integer(op.input.type)


def _too_large(constant: Elements, retyping: Retyping) -> str:
    low, high, _ = finite_range(constant)
    return f"an {retyping.wide} constant holds {low if -low > high else high}, which does not fit in {retyping.narrow}"
