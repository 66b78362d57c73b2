"""`--tosa-downgrade-1-1-to-1-0`: the legalizations, for the ops that only their version keeps from a target."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I1, I8, TensorType, is_float
from tosa_fold.ir.walk import ops_of
from tosa_fold.legalization import LEGALIZATIONS
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.driver import Driver, RuleSet
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import LocalRule, Rule, rule
from tosa_fold.rules import slicing, windows
from tosa_fold.target.environment import Target
from tosa_fold.target.levels import LEVEL_NONE
from tosa_fold.target.table import EXTENSIONS, PROFILES
from tosa_fold.target.validation import is_plain_matmul

_OLD_EXTENSIONS = [name for name, needs in EXTENSIONS.items() if "1.1" not in needs]
_OLD, _NEW = (Target(version, PROFILES, _OLD_EXTENSIONS, LEVEL_NONE) for version in ("1.0", "1.1"))


@rule(tosa.cast)
def cast_boolean_by_i8(op: Op, build: Builder) -> Value | None:
    """A cast of a boolean to a float goes by way of i8."""
    if op.input.type.element is not I1 or not is_float(op.type):
        return None
    return build(tosa.cast, build(tosa.cast, op.input, type=op.type.with_element(I8)), type=op.type)


DOWNGRADES: list[Rule] = [
    cast_boolean_by_i8,
    windows.constant_window_average_pool,
    windows.constant_window_max_pool,
    slicing.row_gather_to_gather,
    *[rule for rule in LEGALIZATIONS if isinstance(rule, LocalRule) and rule.exact],
]


def downgrade(scope: Op, rules: Sequence[Rule], rewriter: Rewriter) -> None:
    """What no rule can rewrite stays, for `--tosa-validate` to find."""
    driver, pending = Driver(scope, RuleSet(rules), rewriter), ops_of(scope)[::-1]
    rewriter.context.target = _OLD
    while pending:
        op = pending.pop()
        if op.block and op.results and _needs_new_version(op) and not _may_need_a_rank(op):
            pending += driver.rewrite(op, rewriter.builder(op))
    rewriter.context.target = None


def _needs_new_version(op: Op) -> bool:
    is_new_form = not is_plain_matmul(op) if op.kind is tosa.matmul else op.kind is tosa.cast and op.input_unsigned
    return op.kind.dialect == "tosa" and _NEW.admits(op) and (is_new_form or not _OLD.admits(op))


def _may_need_a_rank(op: Op) -> bool:
    """Whether its replacement may have a constant, whose rank has to be that of an unranked operand."""
    types = [operand.type for operand in op.operands]
    return any(isinstance(type, TensorType) and type.rank is None and type.element is not I1 for type in types)
