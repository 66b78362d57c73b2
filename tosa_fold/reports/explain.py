"""Which ops on constants stayed, and why."""

from __future__ import annotations

from collections.abc import Mapping

from tosa_fold.errors import Declined, Note
from tosa_fold.files.source import Source
from tosa_fold.ir.graph import Op, Value
from tosa_fold.reports.statistics import Stayed


def what_stayed(module: Op, source: Source, reasons: Mapping[Op, Declined], full_job: bool) -> list[Stayed]:
    causes: dict[Value, Declined | None] = {}  # of each value that depends on constants alone
    stayed = []
    for op in module.walk():
        if op.kind.is_constant:
            causes[op.result] = None
        elif op.operands and op.results and all(operand in causes for operand in op.operands):
            inherited = next(filter(None, [causes[operand] for operand in op.operands]), None)
            cause = reasons.get(op) or _cause(op, inherited, full_job)
            causes.update(dict.fromkeys(op.results, cause))
            at = source.locate(Note("", op.position))
            stayed.append(
                Stayed(source.name, at.line, at.column, op.kind.name, cause.reason, cause.flag, at.offset, at.origin)
            )
    return stayed


def _cause(op: Op, inherited: Declined | None, full_job: bool) -> Declined:
    if not full_job:
        return Declined("the chosen passes do not fold it; a run with no pass flag tries to")
    if inherited:
        return Declined("an operand is an op that stays", inherited.flag)
    if op.regions:
        return Declined("its body has effects, or uses values that are not constants")
    return Declined("its value is not defined by TOSA" if not op.kind.pure else "the rule that folds it is disabled")
