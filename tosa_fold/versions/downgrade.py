"""Taking each op from its newest form to the one that the consumer knows."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import ShapeType
from tosa_fold.ops import tosa
from tosa_fold.ops.verifier import verify_again
from tosa_fold.rules import shapes, slicing, windows
from tosa_fold.versions.change import Change, NoOldForm, Stuck, former, op_error, written
from tosa_fold.versions.changes.respellings import having
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.extensions import Extended
from tosa_fold.versions.features import FEATURES, FIRST_VERSION, first_version_of, types_in
from tosa_fold.versions.history import CHANGES, LENIENCIES, by_kind
from tosa_fold.versions.output import OutputVersion
from tosa_fold.versions.version import Version, Versions, before, since

_HISTORY = [*CHANGES, *LENIENCIES]
_LOWERINGS = [change for change in CHANGES if type(change).lower is not Change.lower]
_DEFAULTED = {*having("nan_mode"), *having("local_bound"), tosa.cast}
_TO_PLAIN_POOLS = (windows.constant_window_average_pool, windows.constant_window_max_pool)
_TO_OLDER_OPS = by_kind([*_TO_PLAIN_POOLS, slicing.row_gather_to_gather, shapes.static_dim])


def downgrade(module: Op, output: OutputVersion) -> None:
    """Put every op in the form that the consumer knows. After this the module is only fit for printing."""
    for op in module.walk() if output.round_trip.extended else ():
        op.kind = op.kind.plain if isinstance(op.kind, Extended) else op.kind
    if output.is_asked_for:
        _Downgrade(module, output).lower_new_ops()
    lower_for_consumer(module, output)
    _Downgrade(module, output).run()


def lower_for_consumer(module: Op, output: OutputVersion) -> bool:
    """Work around what the consumer's ops lack, in the newest form. If that made any op, more may fold."""
    edit = Editor(module, output.round_trip, is_downgrade=True)
    changes = by_kind(filter(output.has_old_forms, _LOWERINGS))
    for op in module.walk() if changes else ():
        for change in changes.get(op.kind, ()):
            if output.wants_old_form(change, op):
                edit.origin = op
                change.lower(op, edit)
    edit.finish()
    return bool(edit.made)


class _Downgrade:
    """One pass over a module, on the way to the output's version."""

    def __init__(self, module: Op, output: OutputVersion) -> None:
        self._ops, self._output, self._round_trip = [module, *module.walk()], output, output.round_trip
        self._edit = Editor(module, output.round_trip, is_downgrade=True)
        self._changes = by_kind(filter(output.has_old_forms, reversed(_HISTORY)))

    def lower_new_ops(self) -> None:
        """Replace each op that the consumer lacks by an older one that says exactly the same, or else refuse it."""
        version, edit = self._output.version, self._edit
        lacking = by_kind(feature for feature in FEATURES if version not in feature.versions)
        for op in self._ops:
            if FIRST_VERSION.get(op.kind, version) > version:
                op = self._older_op(op)
            for feature in lacking.get(op.kind, ()):
                if feature.shows(op):
                    raise self._refusal(op, feature.what, feature.versions)
        if edit.released:
            edit.finish()
            if not self._round_trip.extended:  # which need not be valid without their settings
                verify_again(self._ops[0])

    def run(self) -> None:
        """Undo the changes: constants last and users first, so that each finds its operands in their newest form."""
        first_refusal = None
        for op in reversed(self._ops):
            if op.kind in _DEFAULTED:
                self._write_defaults(op)
            try:
                if op.kind in self._changes and not op.kind.is_constant:
                    self._undo(op, self._changes[op.kind])
                elif isinstance(op.kind, Stuck):
                    self._undo_partly(op, op.kind)
            except FoldError as refusal:
                first_refusal = refusal
        if first_refusal:
            raise first_refusal
        for op in list(self._edit.made):
            if not op.kind.is_constant:
                self._undo(op, self._changes.get(op.kind, ()))
        self._drop_scaffolding()
        for op in (*self._ops, *self._edit.made) if tosa.const in self._changes else ():
            if op.kind.is_constant:
                self._undo(op, self._changes.get(op.kind, ()))
        if self._round_trip.translates:
            self._check_types()

    def _older_op(self, op: Op) -> Op:
        build = self._edit.rewriter.builder(op)
        older = _TO_OLDER_OPS[op.kind][0].match(op, build) if op.kind in _TO_OLDER_OPS else None
        if op.results and isinstance(op.type, ShapeType) and all(operand.constant for operand in op.operands):
            older = older or build.folded(op)
        self._edit.released += op.operands
        if not older:
            raise self._refusal(op, "", since(FIRST_VERSION[op.kind]))
        [made] = build.built
        made.written = op.written
        self._edit.rewriter.replace(op, made.results, build)
        return made

    def _drop_scaffolding(self) -> None:
        """Let go of what only the newest form needed. If this module is a copy, the real one is left alone."""
        edit, made = self._edit, self._round_trip.made
        pins = [pin for pins in self._round_trip.pins.values() for _, pin in pins]
        inside = set(self._ops) if pins or made else set()
        for pin in pins:
            if any(value.op in inside for value in pin.operands):
                edit.erase(pin)
        edit.released += [op.result for op in made if op in inside]
        if self._output.version < Version.LLVM20:
            shapes = [op for op in self._ops if op.kind is tosa.const_shape]
            edit.released += [op.result for op in shapes if self._round_trip.translates or not op.written]
        edit.finish()

    def _check_types(self) -> None:
        ops = [op for op in self._ops if op.block]
        lacking = {type: op for type, op in types_in(ops).items() if first_version_of(type) > self._output.version}
        if lacking:
            uses = ((value.type, op) for op in ops for value in (*op.operands, *op.results) if value.type in lacking)
            type, op = next(uses, None) or lacking.popitem()
            raise self._refusal(op, f"the type '{type}'", since(first_version_of(type)))

    def _write_defaults(self, op: Op) -> None:
        output = self._output
        if "nan_mode" not in op.kind.defaults:
            self._edit.respell(op, {**written(op).explicit_defaults, **op.props})
        elif output.fixpoint and output.oldest_consumer <= Version.LLVM19 < output.version:
            if op.nan_mode == "PROPAGATE":  # the consumer may not know the attribute
                self._edit.respell(op, {name: value for name, value in op.props.items() if name != "nan_mode"})
        elif "nan_mode" not in op.props:
            self._edit.rewriter.set_attributes(op, nan_mode="PROPAGATE")

    def _undo(self, op: Op, changes: Sequence[Change]) -> None:
        if op.block is None or not changes:
            return
        self._edit.origin, props = op, dict(op.props)
        changes = [change for change in changes if self._output.wants_old_form(change, op)]
        for change in changes:
            try:
                change.down(op, props, self._edit)
            except NoOldForm as what:
                raise self._refusal(op, str(what), since(change.version)) from None
        # A leftover of an old form meant nothing, and must not mean something now.
        taken = {*props, *(name for change in changes for name in change.names)} if op.attrs else ()
        self._edit.respell(op, props, taken)

    def _undo_partly(self, op: Op, stuck: Stuck) -> None:
        """For an op that has no new form: undoes only the changes that its upgrade got through."""
        op.kind, barrier = stuck.plain, stuck.barrier
        if not self._output.has_old_forms(barrier):
            raise self._refusal(op, stuck.what, before(barrier.version))
        passed = _HISTORY[: _HISTORY.index(barrier)]
        self._undo(op, [change for change in self._changes[op.kind] if change in passed])
        if barrier in CHANGES:
            op.kind = former(written(op).name, op.kind.pure)

    def _refusal(self, op: Op, what: str, able: Versions) -> FoldError:
        """The error for an op that has `what`, or without that, for the op itself. The `able` versions have it."""
        wanted = self._output.version
        trouble = f"has {what}, which {wanted.flag} cannot express" if what else f"does not exist in {wanted.flag}"
        age, version = ("oldest", min(able & since(wanted))) if max(able) > wanted else ("newest", max(able))
        return op_error(op, f"{trouble}; the {age} version that has it is {version.flag}")
