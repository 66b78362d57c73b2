"""Taking each op from its newest form to the one that the reader knows."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ops import tosa
from tosa_fold.ops.verifier import verify_again
from tosa_fold.versions.change import Change, NoOldForm, op_error, written
from tosa_fold.versions.changes.respellings import former, having
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.features import Fold, first_version_of, lower, types_in
from tosa_fold.versions.history import CHANGES, FEATURES, FIRST_VERSION, LENIENCIES, by_kind
from tosa_fold.versions.spelling import Spelling
from tosa_fold.versions.version import Version, Versions, members, since, until

_HISTORY = [*CHANGES, *LENIENCIES]
_LOWERING = [change for change in CHANGES if type(change).lower is not Change.lower]
_DEFAULTED = {*having("nan_mode"), *having("local_bound"), tosa.cast}


def downgrade(module: Op, spelling: Spelling, fold: Fold | None = None) -> None:
    """Put every op in the form that the reader knows. After this the module is only fit for printing.

    `fold` computes an op on constants. With it, arithmetic on constant shapes suits a reader that has none.
    """
    if spelling.is_asked_for:
        _Writer([module, *module.walk()], spelling).remove_novelties(fold)
    lower_for_reader(module, spelling)
    writer = _Writer([module, *module.walk()], spelling)
    writer.respell_ops()
    writer.drop_scaffolding()
    writer.respell_constants()
    if spelling.memory.translates:
        writer.check_types()


def lower_for_reader(module: Op, spelling: Spelling) -> bool:
    """Work around what the reader's ops lack, in the newest form. If that made any op, more may fold."""
    edit = Editor(spelling.memory, is_downgrade=True)
    changes = by_kind(change for change in _LOWERING if spelling.may_precede(change))
    for op in module.walk() if changes else ():
        for change in changes.get(op.kind, ()):
            if spelling.precedes(change, op):
                edit.op = op
                change.lower(op, edit)
    edit.finish()
    return bool(edit.made)


class _Writer:
    """Constants change last, and users before what they use, so a change finds its operands in their newest form."""

    def __init__(self, ops: Sequence[Op], spelling: Spelling) -> None:
        self._ops, self._spelling, self._memory = ops, spelling, spelling.memory
        self._edit = Editor(spelling.memory, is_downgrade=True)
        self._changes = by_kind(change for change in reversed(_HISTORY) if spelling.may_precede(change))

    def remove_novelties(self, fold: Fold | None) -> None:
        version = self._spelling.version
        features = by_kind(feature for feature in FEATURES if not feature.versions >> version & 1)
        lowered = False
        for op in self._ops:
            if FIRST_VERSION.get(op.kind, version) > version and not (lowered := lower(op, self._edit, fold)):
                raise self._lacking(op, "", since(FIRST_VERSION[op.kind]))
            for feature in features.get(op.kind, ()):
                if feature.shows(op):
                    raise self._lacking(op, feature.what, feature.versions)
        self._edit.finish()
        if lowered:
            verify_again(self._ops[0])

    def respell_ops(self) -> None:
        changes, stuck = self._changes, self._memory.stuck
        first_refusal = None
        for op in reversed(self._ops):
            kind = op.kind
            if kind in _DEFAULTED:
                self._say_defaults(op)
            try:
                if kind in changes and not kind.is_constant:
                    self._undo(changes[kind], op)
                elif op in stuck:
                    self._undo_partly(op)
            except FoldError as refusal:
                first_refusal = refusal
        if first_refusal:
            raise first_refusal
        for op in self._edit.made:
            if not op.kind.is_constant:
                self._undo(changes.get(op.kind, ()), op)

    def drop_scaffolding(self) -> None:
        """Let go of what only the other form needed. Writing a copy of the module leaves the real one alone."""
        keepers = [keeper for each in self._memory.keepers.values() for keeper in each.values()]
        inside = set(self._ops) if keepers or self._memory.made else set()
        for keeper in keepers:
            if any(value.op in inside for value in keeper.operands):
                self._edit.erase(keeper)
        self._edit.release(op.result for op in self._memory.made if op in inside)
        if self._spelling.version < Version.LLVM20:
            shapes = (op for op in self._ops if op.kind is tosa.const_shape)
            self._edit.release(op.result for op in shapes if self._memory.translates or not op.spelling)
        self._edit.finish()

    def respell_constants(self) -> None:
        for op in (*self._ops, *self._edit.made) if tosa.const in self._changes else ():
            if op.kind.is_constant:
                self._undo(self._changes.get(op.kind, ()), op)

    def check_types(self) -> None:
        ops = [op for op in self._ops if op.block]
        lacking = {type: op for type, op in types_in(ops).items() if first_version_of(type) > self._spelling.version}
        if lacking:
            uses = ((each.type, op) for op in ops for each in (*op.operands, *op.results) if each.type in lacking)
            type, op = next(uses, None) or lacking.popitem()
            raise self._lacking(op, f"the type '{type}'", since(first_version_of(type)))

    def _say_defaults(self, op: Op) -> None:
        if "nan_mode" in op.kind.defaults:
            if self._memory.fixpoint and self._spelling.oldest_reader <= Version.LLVM19 < self._spelling.version:
                if op["nan_mode"] == "PROPAGATE":  # the reader may not know the attribute
                    op.props = self._edit.shared({name: op.props[name] for name in op.props if name != "nan_mode"})
            elif "nan_mode" not in op.props:
                op.props = self._edit.shared({**op.props, **tosa.clamp.props(nan_mode="PROPAGATE")})
        elif op.spelling and op.spelling.said_defaults:
            op.props = self._edit.shared({**op.spelling.said_defaults, **op.props})

    def _undo(self, changes: Sequence[Change], op: Op) -> None:
        if op.block is None or not changes:
            return
        edit, precedes = self._edit, self._spelling.precedes
        edit.op, props = op, dict(op.props)
        changes = [change for change in changes if precedes(change, op)]
        for change in changes:
            try:
                change.down(op, props, edit)
            except NoOldForm as what:
                raise self._lacking(op, str(what), since(change.version)) from None
        op.props = edit.shared(props)
        if op.attrs:  # a leftover of an old form meant nothing, and must not mean something now
            taken = {*props, *(name for change in changes for name in change.names)}
            op.attrs = edit.shared({name: each for name, each in op.attrs.items() if name not in taken})

    def _undo_partly(self, op: Op) -> None:
        """An op that has no new form has only the changes to undo that it got through."""
        op.kind, barrier, what = self._memory.stuck[op]
        if not self._spelling.may_precede(barrier):
            raise self._lacking(op, what, until(Version(barrier.version - 1)))
        passed = _HISTORY[: _HISTORY.index(barrier)]
        self._undo([change for change in self._changes[op.kind] if change in passed], op)
        if barrier in CHANGES:
            op.kind = former(written(op).name, op.kind.pure)

    def _lacking(self, op: Op, what: str, able: Versions) -> FoldError:
        target = self._spelling.version
        trouble = f"has {what}, which {target.flag} cannot express" if what else f"does not exist in {target.flag}"
        later = members(able & since(target))
        age, version = ("oldest", later[0]) if later else ("newest", members(able)[-1])
        return op_error(op, f"{trouble}; the {age} version that has it is {version.flag}")
