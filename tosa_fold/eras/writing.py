"""Taking each op from its newest form to the one that the reader knows."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.eras.additions import Fold, first_era_of, lower, types_in
from tosa_fold.eras.change import Change, NoOldForm, op_error, written
from tosa_fold.eras.editor import Editor
from tosa_fold.eras.era import Era
from tosa_fold.eras.history import ABILITIES, CHANGES, FIRST_ERA, LENIENCIES, by_kind
from tosa_fold.eras.respellings import having
from tosa_fold.eras.spelling import Spelling
from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ops import tosa

_HISTORY = [*CHANGES, *LENIENCIES]
_DEFAULTED = {*having("nan_mode"), *having("local_bound"), tosa.cast}


def downgrade(module: Op, spelling: Spelling, fold: Fold | None = None) -> None:
    """Put every op in the form that the reader knows. After this the module is only fit for printing.

    `fold` computes an op on constants. With it, arithmetic on constant shapes suits a reader that has none.
    """
    writer, ops = _Writer(spelling), module.nested()
    if spelling.translates:
        writer.remove_novelties(ops, fold)
    writer.respell(ops)
    if spelling.translates or spelling.era < Era.LLVM20:
        writer.check_types(module)


class _Writer:
    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self._edit = Editor(spelling.memory, is_downgrade=True)
        self._changes = by_kind(change for change in reversed(_HISTORY) if spelling.may_precede(change))

    def remove_novelties(self, ops: Sequence[Op], fold: Fold | None) -> None:
        era = self._spelling.era
        abilities = by_kind(ability for ability in ABILITIES if ability.era > era)
        for op in ops:
            for ability in abilities.get(op.kind, ()):
                if ability.shows(op):
                    raise self._too_new(op, ability.what, ability.era)
            if not self._spelling.knows(op.kind) and not lower(op, self._edit, fold):
                raise self._too_new(op, "", FIRST_ERA[op.kind])

    def respell(self, ops: Sequence[Op]) -> None:
        """Users come before what they use, and constants last, so a change finds its operands in their newest form."""
        edit, changes, stuck = self._edit, self._changes, self._spelling.memory.stuck
        first_refusal = None
        for op in reversed(ops):
            kind = op.kind
            if kind in _DEFAULTED:
                self._say_defaults(op)
            if (kind in changes and not kind.holds) or op in stuck:
                try:
                    self._translate(op)
                except FoldError as refusal:
                    first_refusal = refusal
        if first_refusal:
            raise first_refusal
        for op in edit.made:
            if not op.kind.holds:
                self._translate(op)
        self._release_kept(ops)
        edit.finish()
        if tosa.const in changes:
            for op in (*ops, *edit.made):
                if op.kind.holds:
                    self._translate(op)

    def check_types(self, module: Op) -> None:
        """A shape that nothing uses is simply left out for a reader that has no shapes."""
        era, ops = self._spelling.era, module.nested()
        for op in ops if era < Era.LLVM20 and self._spelling.translates else ():
            if op.kind is tosa.const_shape and not op.result.uses:
                op.erase()
        for type, op in types_in(op for op in reversed(ops) if op.block).items() if self._spelling.translates else ():
            if first_era_of(type) > era:
                raise self._too_new(op, f"the type '{type}'", first_era_of(type))

    def _say_defaults(self, op: Op) -> None:
        if "nan_mode" in op.kind.defaults:
            if "nan_mode" not in op.props:
                op.props = self._edit.shared({**op.props, **tosa.clamp.props(nan_mode="PROPAGATE")})
        elif op.spelling and op.spelling.said_defaults:
            op.props = self._edit.shared({**op.spelling.said_defaults, **op.props})

    def _translate(self, op: Op) -> None:
        edit, spelling = self._edit, self._spelling
        if op.block is None:
            return
        changes = self._unstick(op) if op in spelling.memory.stuck else self._changes.get(op.kind, ())
        edit.op, props = op, dict(op.props)
        for change in changes:
            if spelling.precedes(change, op):
                try:
                    change.down(op, props, edit)
                except NoOldForm as what:
                    raise self._too_new(op, str(what), change.era) from None
        op.props = props if op.kind.holds else edit.shared(props)
        if op.attrs and not op.attrs.keys().isdisjoint(props):  # a leftover of an old form, which meant nothing
            op.attrs = edit.shared({name: each for name, each in op.attrs.items() if name not in props})

    def _unstick(self, op: Op) -> list[Change]:
        """Give an op that has no new form its kind back. It needs to undo only the changes that it got through."""
        op.kind, barrier, what = self._spelling.memory.stuck[op]
        if not self._spelling.may_precede(barrier):
            newest = max(Era(barrier.era - 1), Era.LLVM19)
            raise op_error(
                op,
                f"has {what}, which {self._spelling.era.flag} cannot express; the newest version that can is {newest.flag}",
            )
        passed = _HISTORY[: _HISTORY.index(barrier)]
        return [
            each
            for each in self._changes[op.kind]
            if each in passed or not written(op).forms.get(each, True) or each.old_names
        ]

    def _release_kept(self, ops: Sequence[Op]) -> None:
        """A copy of the module may be written first, and has no say over the constants of the real one."""
        keepers = [keeper for each in self._spelling.memory.keepers.values() for keeper in each.values()]
        inside = set(ops) if keepers else set()
        for keeper in keepers:
            if any(value.op in inside for value in keeper.operands):
                self._edit.erase(keeper)

    def _too_new(self, op: Op, what: str, first: Era) -> FoldError:
        target = self._spelling.era.flag
        trouble = f"has {what}, which {target} cannot express" if what else f"does not exist in {target}"
        return op_error(op, f"{trouble}; the oldest version that has it is {first.flag}")
