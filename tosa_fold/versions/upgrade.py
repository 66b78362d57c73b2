"""Taking each op from the way it was written to its newest form."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.analysis.shapes import ShapeInference
from tosa_fold.ir.graph import Op
from tosa_fold.ops import func
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.verifier import verify
from tosa_fold.versions.change import Change, NoNewForm, Stuck, op_error, written
from tosa_fold.versions.changes.nan_modes import forget_idle_nan_modes, imply_old_nan_modes
from tosa_fold.versions.detect import detect
from tosa_fold.versions.editor import Editor, RoundTrip
from tosa_fold.versions.extensions import set_aside
from tosa_fold.versions.history import EQUAL_RANKS, LENIENCIES, by_kind
from tosa_fold.versions.output import MixedVersion, OutputVersion
from tosa_fold.versions.version import Evidence, Version, before, preferred


def upgrade(module: Op, evidence: Evidence, emit: Version | None = None, fixpoint: bool = False) -> OutputVersion:
    """Put every known op in its newest form. The result is for `emit`, or else for the tool that wrote the text.

    For a `fixpoint`, the constants that only an old form needs go now, and the downgrade makes new ones.
    """
    ops, round_trip = [module, *module.walk()], RoundTrip()
    edit, old = Editor(module, round_trip, is_downgrade=False), detect(ops, evidence)
    for op in sorted(old, key=lambda op: not op.kind.is_constant):  # the others read constants
        _apply(op, old[op], edit)
    _Leniencies(evidence, edit).remove(ops)
    if preferred(evidence.likely) is Version.LLVM19 or (emit is Version.LLVM19 and emit in evidence.fitting):
        imply_old_nan_modes(ops, edit)
    if emit is Version.LLVM19:
        forget_idle_nan_modes(ops, edit)
    if evidence.fitting or emit is not None:
        output = OutputVersion(evidence, emit, round_trip, fixpoint)
    else:
        output = MixedVersion(evidence, round_trip, fixpoint, ops)
    for pins in round_trip.pins.values():
        for change, pin in pins:
            if fixpoint or not output.has_old_forms(change):
                edit.erase(pin)
    edit.finish()
    round_trip.made = edit.made
    round_trip.extended = [op for op in ops if op.attrs and op.block and set_aside(op)]
    return output


def _apply(op: Op, changes: Sequence[Change], edit: Editor) -> None:
    """Upgrade one op. If it has no new form it stays as far as it got, under a kind that only `downgrade` knows."""
    if op.kind.pure and len(op.results) != 1:
        raise op_error(op, "requires one result")
    edit.origin, props = op, dict(op.props)
    edit.round_trip.operand_types.setdefault(op, [operand.type for operand in op.operands])
    for change in changes:
        try:
            change.up(op, props, edit)
        except NoNewForm as reason:
            op.kind = Stuck(written(op).name, op.kind, change, str(reason))
            break
        for name in change.names:
            props.pop(name, None)
    edit.respell(op, props)


class _Leniencies(ShapeInference):
    """Rewrites what only old verifiers let pass. In text that is too new for that, ours is left to refuse it."""

    def __init__(self, evidence: Evidence, edit: Editor) -> None:
        super().__init__()
        self._evidence, self._edit = evidence, edit

    def remove(self, ops: Sequence[Op]) -> None:
        oldest, has_open_ranks = min(self._evidence.likely), False
        possible = by_kind(change for change in LENIENCIES if oldest < change.version)
        for op in ops if possible else ():
            for change in possible.get(op.kind, ()):
                self._remove(op, change)
                has_open_ranks |= change is EQUAL_RANKS and any(value.type.shape is None for value in op.operands)
        if has_open_ranks:
            verify(ops[0])
            for op in ops:
                if op.kind is func.func:
                    self.through(op.regions[0])

    def visit(self, op: Op) -> None:
        """Infers an op, and first equalizes its ranks, which may turn out to differ only now."""
        declared = {operand: operand.type for operand in op.operands}
        if op.kind in EQUAL_RANKS.kinds:
            self._edit.round_trip.operand_types.setdefault(op, [operand.type for operand in op.operands])
            for operand in declared:
                operand.type = self.type(operand)
            self._remove(op, EQUAL_RANKS)
            for operand, type in declared.items():
                operand.type = type
        super().visit(op)

    def _remove(self, op: Op, change: Change) -> None:
        if isinstance(op.kind, OpDef) and (op.results or not op.kind.pure) and change.is_old(op, op.props):
            self._evidence.saw(before(change.version))
            self._edit.round_trip.leniencies.add(change)
            _apply(op, [change], self._edit)
