"""Taking each op from the way it was written to its newest form."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from tosa_fold.ir.attributes import BoolAttr, EnumAttr
from tosa_fold.ir.graph import Op
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.verifier import verify
from tosa_fold.versions.change import Change, NoNewForm, Props, Written, op_error
from tosa_fold.versions.changes.leniencies import with_inferred_types
from tosa_fold.versions.changes.nan_modes import forget_idle_nan_modes, imply_old_nan_modes
from tosa_fold.versions.changes.respellings import former
from tosa_fold.versions.editor import Editor, Memory
from tosa_fold.versions.features import first_version_of, types_in
from tosa_fold.versions.history import (
    CHANGES_OF,
    EQUAL_RANKS,
    FEATURES,
    FIRST_VERSION,
    FORMER_NAMES,
    LENIENCIES,
    by_kind,
)
from tosa_fold.versions.spelling import MixedSpelling, Spelling
from tosa_fold.versions.version import ANY, Evidence, Version, preferred, since, until

_FEATURES_OF = by_kind(feature for feature in FEATURES if feature.is_sign)


def upgrade(module: Op, evidence: Evidence, emit: Version | None = None, fixpoint: bool = False) -> Spelling:
    """Put every known op in its newest form. The result is for `emit`, or else for the tool that wrote the text.

    For a `fixpoint`, the constants that only an old form needs go now, and the downgrade makes new ones.
    """
    ops, edit = [module, *module.walk()], Editor(Memory(), is_downgrade=False)
    for version in set(map(first_version_of, types_in(ops))):
        evidence.since(version)
    readings = _respell(ops, evidence, edit)
    _tighten(ops, evidence, edit)
    fits_llvm19 = emit is Version.LLVM19 and evidence.fitting >> emit & 1
    if fits_llvm19 or preferred(evidence.likely) is Version.LLVM19:
        imply_old_nan_modes(ops, edit)
    if evidence.fitting or emit is not None:
        spelling = Spelling(evidence, emit, edit.memory)
    else:
        spelling = MixedSpelling(evidence, edit.memory, [(each.kind, each.written) for each in readings])
    for keepers in edit.memory.keepers.values():
        for change, keeper in keepers.items():
            if fixpoint or not spelling.may_precede(change):
                edit.erase(keeper)
    edit.finish()
    if emit is Version.LLVM19:
        forget_idle_nan_modes(ops, edit)
    edit.memory.made, edit.memory.fixpoint = edit.made, fixpoint
    return spelling


def _respell(ops: Sequence[Op], evidence: Evidence, edit: Editor) -> list[_Reading]:
    readings: dict[Hashable, _Reading] = {}
    old: list[tuple[Op, _Reading]] = []
    for op in ops:
        # Only a pad shows its age in the types of its operands.
        types = tuple([each.type for each in op.operands]) if op.kind is tosa.pad else len(op.operands)
        key = (op.kind, id(op.props), id(op.attrs), op.spelling, types)
        reading = readings.get(key)
        if reading is None:
            reading = readings[key] = _Reading(op, evidence, edit)
        op.kind, op.props, op.attrs, op.spelling = reading.kind, reading.props, reading.attrs, reading.written
        if reading.changes:
            old.append((op, reading))
        for feature in reading.features:
            if feature.shows(op):
                evidence.saw(feature.versions)
    old.sort(key=lambda pair: not pair[1].kind.is_constant)  # the others read constants
    for op, reading in old:
        _apply(op, reading.changes, edit)
    return list(readings.values())


def _tighten(ops: Sequence[Op], evidence: Evidence, edit: Editor) -> None:
    """In text that is too new for a leniency, the verifier is left to refuse it."""
    versions = evidence.likely
    possible = by_kind(change for change in LENIENCIES if versions & until(Version(change.version - 1)))

    def tighten(op: Op, change: Change) -> None:
        if isinstance(op.kind, OpDef) and (op.results or not op.kind.pure) and change.is_old(op, op.props):
            evidence.until(Version(change.version - 1))
            edit.memory.leniencies.add(change)
            _apply(op, [change], edit)

    has_open_ranks = False
    for op in ops if possible else ():
        for change in possible.get(op.kind, ()):
            tighten(op, change)
            if change is EQUAL_RANKS:
                has_open_ranks |= any(operand.type.shape is None for operand in op.operands)
    if has_open_ranks:  # ranks may turn out to differ once shapes are inferred
        verify(ops[0])
        with_inferred_types(ops[0], lambda op: tighten(op, EQUAL_RANKS) if op.kind in EQUAL_RANKS.kinds else None)


def _apply(op: Op, changes: Sequence[Change], edit: Editor) -> None:
    """An op that has no new form stays as far as it got, under a kind that only `downgrade` understands."""
    if op.kind.pure and len(op.results) != 1:
        raise op_error(op, "requires one result")
    edit.op, props = op, dict(op.props)
    for change in changes:
        try:
            change.up(op, props, edit)
        except NoNewForm as reason:
            edit.memory.stuck[op] = op.kind, change, str(reason)
            op.kind = former(f"{op.spelling.name} (old form)", op.kind.pure)
            break
    op.props = edit.shared(props)


class _Reading:
    """What holds for all ops that were written alike: their attributes sorted out, and the changes they need."""

    __slots__ = ("_alive", "attrs", "changes", "features", "kind", "props", "written")

    def __init__(self, op: Op, evidence: Evidence, edit: Editor) -> None:
        self._alive = op.props, op.attrs  # their identities are in the key
        kind = self.kind = FORMER_NAMES.get(op.kind.name, op.kind)
        self.props, self.attrs = op.props, op.attrs
        self.features = _FEATURES_OF.get(kind, ())
        self.changes: list[Change] = []
        is_custom, said = op.spelling is not None, {**op.attrs, **op.props} if op.attrs else op.props
        was = self.written = Written(op.kind.name, said, op.spelling if is_custom else ANY, {})
        if not isinstance(kind, OpDef):
            return
        if kind in FIRST_VERSION:
            was.versions &= evidence.since(FIRST_VERSION[kind])
        # From the newest form back, so that an attribute which the op's structure has no place for is no evidence.
        meaningful = set(kind.attributes)
        for change in reversed(CHANGES_OF.get(kind, ())):
            is_old = change.is_old(op, {name: said[name] for name in said.keys() & {*meaningful, *change.names}})
            if is_old:
                self.changes.insert(0, change)
                meaningful.update(change.names)
            if is_old is not None and not (is_custom and change.generic_only):
                was.forms[change] = is_old
                was.versions &= evidence.saw(ANY ^ since(change.version) if is_old else since(change.version))
        if op.attrs or not said.keys() <= kind.attributes.keys():
            self._sort_attributes(kind, is_custom, evidence, edit)
        self._normalize(kind, edit)

    def _sort_attributes(self, kind: OpDef, is_custom: bool, evidence: Evidence, edit: Editor) -> None:
        said, is_tosa = self.written.props, kind.name.startswith("tosa.")
        own = {*kind.attributes, *(name for change in self.changes for name in change.names)}
        if not is_tosa:
            own.update(self.props)
        elif is_custom and not own.isdisjoint(self.attrs):
            self.written.versions &= evidence.until(Version.LLVM24_ATTRDICT)
        if own.isdisjoint(self.attrs) and own.issuperset(self.props):
            return
        self.props = edit.shared({name: each for name, each in said.items() if name in own})
        self.attrs = edit.shared({name: each for name, each in said.items() if name not in own})

    def _normalize(self, kind: OpDef, edit: Editor) -> None:
        """Bare enums get their names. A default `nan_mode` is always there, and a flag that is off by default never."""
        if kind.is_constant or not kind.attributes:
            return
        props: Props = {}
        for name, attribute in self.props.items():
            declared = kind.attributes.get(name)
            if declared and declared.enum and isinstance(attribute, EnumAttr) and not attribute.enum:
                props[name] = EnumAttr(declared.enum, attribute.value)
            elif attribute is BoolAttr(False) and declared and not declared.required:
                self.written.said_defaults = {**self.written.said_defaults, name: attribute}
            else:
                props[name] = attribute
        if "nan_mode" in kind.attributes and "nan_mode" not in props:
            props.update(kind.props(nan_mode="PROPAGATE"))
        self.props = edit.shared(props)
