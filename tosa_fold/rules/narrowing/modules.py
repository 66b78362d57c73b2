"""Narrowing a whole module, as a target or a pass flag asks for it. This may change results, and says so."""

from __future__ import annotations

from dataclasses import dataclass

from tosa_fold.analysis.constants import finite_range
from tosa_fold.analysis.ranges import Ranges
from tosa_fold.errors import FoldError
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import F32, I64, Type, is_float
from tosa_fold.ir.walk import defined_in
from tosa_fold.ops import tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.narrowing.policies import lacks_f16, proof, proven, retypable, truncated, without_edge_casts
from tosa_fold.rules.narrowing.retyping import Retyping, defined_by, is_convertible, is_tensor_of, read_by
from tosa_fold.rules.narrowing.signatures import narrow_arguments, narrow_results, own_functions


@dataclass
class Narrowing:
    """Narrows what is proven to fit in the narrow type, and as much more of `wide` as the settings say."""

    wide: Type
    rewriter: Rewriter
    trusted: bool = False  # all ops, on the user's word
    signatures: bool = False  # arguments and results too
    arguments: bool = False  # those of entry points need no proof
    constants: bool = False  # those that fit, even for users that stay wide
    accumulators: bool = False  # those of f32 too, which TOSA also has for f16

    def run(self, module: Op) -> None:
        """Raises `FoldError` for what has no narrow form."""
        self._retyping, self._refused = Retyping(self.wide, self.rewriter), dict[Op, str]()
        is_there = any(value.type.element is self.wide for value in defined_in(module.blocks()))
        if is_there and self.rewriter.context.may_build(tosa.cast):
            self._narrow_values(module)
        for op in module.walk() if self.accumulators else ():
            if "acc_type" in op.props and op.acc_type is self.wide and op.type.element is self._retyping.narrow:
                self.rewriter.set_attributes(op, acc_type=self._retyping.narrow)
        if self._refused:
            from tosa_fold.target.refusal import Finding, grouped

            raise grouped(Finding(FoldError(cause, op.position), op.kind.name) for op, cause in self._refused.items())

    def _narrow_values(self, module: Op) -> None:
        wide, rewriter = self.wide, self.rewriter
        rounds = self.trusted and is_float(wide)
        if rounds:  # in the wide type, which also brings each guard to the op that it guards
            rewriter.context.evaluator.fold_all(retypable(module.walk(), wide), rewriter.replace_by_constants)
        if self.signatures:
            self._narrow_signatures(module)
        ops = module.walk()
        exact = {*proven(ops, wide), *(truncated(ops) if wide is I64 else ())}
        wanted = self._trusted(ops) if self.trusted else exact
        chosen = without_edge_casts([op for op in module.walk() if op in wanted], wide, self._is_lacking)
        if rounds and (count := len({op for op in chosen if op.kind is not tosa.yield_} - exact)):
            rewriter.context.changes.append(f"{wide} became {self._retyping.narrow} in {count} op{'s' * (count > 1)}")
        self._retyping.apply(chosen)
        if self.constants:
            self._narrow_remaining_constants(module)

    def _is_lacking(self, cast: Op) -> bool:
        """Whether the target needs a cast in two, by way of the narrow integer that the user vouches for."""
        target = self.rewriter.context.target
        is_halved = self._retyping.narrow in (cast.input.type.element, cast.type.element)
        return self.trusted and not (is_float(self.wide) or is_halved or target is None or target.admits(cast))

    def _narrow_signatures(self, module: Op) -> None:
        for function, calls in own_functions(module).items():
            if self.trusted or (self.arguments and not calls):
                narrow_arguments(function, calls, self._retyping)
            narrow_results(function, calls, self._retyping, bool if self.trusted else proof(function.walk(), self.wide))

    def _trusted(self, ops: list[Op]) -> set[Op]:
        wide, narrow, ranges = self.wide, self._retyping.narrow, Ranges()
        chosen = {op for op in retypable(ops, wide) if not (wide is F32 and lacks_f16(op))}
        for op in ops:
            if op.kind is tosa.variable and op.props["type"].value is wide and self.signatures:
                self._narrow_variable(op)
            elif op.kind in (tosa.variable_read, tosa.variable_write) and self.signatures:
                chosen.update([op] if read_by(op, wide) or defined_by(op, wide) else [])
            if op in chosen:
                self._check_constants(op, ranges)
                if not is_float(wide) and _needs_64_bits(op, ranges, self.rewriter.context.may_build(tosa.minimum)):
                    self._refused[op] = f"'{op.kind.name}' may need all 64 bits, so it has no form in {narrow}"
        shifts = [op for op in ops if op in chosen and op.kind in tosa.SHIFTS and op not in self._refused]
        return chosen.union([self._limit_shift(op) for op in shifts if ranges[op.input2].high > 31])

    def _limit_shift(self, shift: Op) -> Op:
        """Limits a shift to 31 bits, beyond which a number that fits in 32 changes no more. Returns the new op."""
        build, amount = self.rewriter.builder(shift), shift.input2
        limit = build.splat(31, amount.type.with_shape([1] * (amount.type.rank or 0)))
        limited = build(tosa.minimum, amount, limit, type=amount.type)
        self.rewriter.set_operand(shift, 1, limited, build)
        assert limited.op is not None
        return limited.op

    def _check_constants(self, op: Op, ranges: Ranges) -> None:
        narrow, format = self._retyping.narrow, self._retyping.format
        for value in read_by(op, self.wide):
            if value.op and value.constant and value.constant.data and not self._suits(value.constant, op, ranges):
                self._refuse_constant(value.op, value.constant)
        is_integer_clamp = op.kind is tosa.clamp and not is_float(narrow)
        if is_integer_clamp and (op.min_val > format.highest or op.max_val < format.lowest):
            self._refused[op] = f"no result of a clamp from {op.min_val} to {op.max_val} fits in {narrow}"

    def _suits(self, constant: Elements, user: Op, ranges: Ranges) -> bool:
        """Whether the narrow type has numbers that do for its user what a constant does."""
        if not is_float(self.wide):
            return not self._retyping.overflows(constant)
        from tosa_fold.rules.narrowing.guards import may_saturate, vanishes  # loads NumPy

        if self._retyping.overflows(constant):
            return may_saturate(constant, user, self._retyping.format, ranges)
        return not vanishes(constant, user, self._retyping.format)

    def _refuse_constant(self, op: Op, constant: Elements) -> None:
        number = finite_range(constant).extreme
        self._refused[op] = f"an {self.wide} constant holds {number}, which does not fit in {self._retyping.narrow}"

    def _narrow_variable(self, variable: Op) -> None:
        initial, retyping = variable.props.get("initial_value"), self._retyping
        self.rewriter.set_attributes(variable, type=retyping.narrow)
        if isinstance(initial, Elements):
            if retyping.overflows(initial):
                self._refuse_constant(variable, initial)
            self.rewriter.set_attributes(variable, initial_value=retyping.converted(initial, variable, side=0))

    def _narrow_remaining_constants(self, module: Op) -> None:
        retyping, fits = self._retyping, proof([], self.wide)
        for op in [op for op in module.walk() if op.kind is tosa.const and is_tensor_of(op.result, self.wide)]:
            is_operand = all(user.block for user, _ in op.result.uses)  # and not a part of some op's old spelling
            if is_operand and is_convertible(op.result) and fits(op.result):
                self.rewriter.replace(op, [retyping.cast(retyping.narrowed(op.result, op), op.type, op)])


def _needs_64_bits(op: Op, ranges: Ranges, may_limit: bool) -> bool:
    """Whether an op would give something else in 32 bits although its operands and its result fit."""
    if op.kind not in tosa.SHIFTS or ranges[op.input2].high < 32:
        return op.kind is tosa.clz
    if op.input2.type.rank is None or not may_limit:  # no minimum with a constant can limit it
        return True
    if op.kind is tosa.logical_left_shift:
        return False
    if op.kind is tosa.arithmetic_right_shift and op.round:
        return True
    return _may_set_top_bit(op.input1, ranges) and (op.kind is tosa.logical_right_shift or _is_unsigned(op.input1))


def _may_set_top_bit(value: Value, ranges: Ranges) -> bool:
    return ranges[value].high >= 1 << 31 if _is_unsigned(value) else ranges[value].low < 0


def _is_unsigned(value: Value) -> bool:
    return value.type.format is not None and value.type.format.lowest == 0
