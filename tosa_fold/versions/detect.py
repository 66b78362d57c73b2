"""Telling from an op's structure which versions wrote it, and which changes it needs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from tosa_fold.ir.attributes import BoolAttr, EnumAttr
from tosa_fold.ir.graph import Op
from tosa_fold.ir.written import Written
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.versions.change import Change, Props, written
from tosa_fold.versions.features import FIRST_VERSION, SIGNS, first_version_of, types_in
from tosa_fold.versions.history import CHANGES_OF, FORMER_NAMES, by_kind
from tosa_fold.versions.version import Evidence, Version, before, since

_SIGNS_OF = by_kind(SIGNS)


def detect(ops: Sequence[Op], evidence: Evidence) -> dict[Op, list[Change]]:
    """Give each op its newest kind and its `written`. Returns those in an old form, with the changes to apply."""
    for version in set(map(first_version_of, types_in(ops))):
        evidence.since(version)
    forms: dict[Hashable, _Form] = {}  # layers repeat
    old: dict[Op, list[Change]] = {}
    for op in ops:
        # Only a pad shows its age in the types of its operands.
        operands = tuple([operand.type for operand in op.operands]) if op.kind is tosa.pad else len(op.operands)
        key = (op.kind, op.written and op.written.versions, *op.props.items(), operands, *op.attrs.items())
        form = forms.get(key)
        if form is None:
            form = forms[key] = _Form(op, evidence)
        op.kind, op.attrs, op.written = form.kind, form.attrs, form.written
        if op.props is not form.props:
            op.set_props(form.props)
        if form.changes:
            old[op] = form.changes
        for feature in form.signs:
            if feature.shows(op):
                evidence.saw(feature.versions)
    return old


class _Form:
    """What holds for all ops that were written alike: their attributes sorted out, and the changes that they need."""

    def __init__(self, op: Op, evidence: Evidence) -> None:
        kind = self.kind = FORMER_NAMES.get(op.kind.name, op.kind)
        self.props, self.attrs = op.props, op.attrs
        self.signs = _SIGNS_OF.get(kind, ())
        self.changes: list[Change] = []
        is_custom, said = op.written is not None, {**op.attrs, **op.props} if op.attrs else op.props
        was = self.written = Written(written(op).versions, op.kind.name, said)
        if not isinstance(kind, OpDef):
            return
        if kind in FIRST_VERSION:
            was.versions &= evidence.since(FIRST_VERSION[kind])
        # From the newest form back, so that an attribute which the op's structure has no place for is no evidence.
        own = set(kind.attributes)
        for change in reversed(CHANGES_OF.get(kind, ())):
            is_old = change.is_old(op, {name: said[name] for name in said if name in own or name in change.names})
            if is_old:
                self.changes.insert(0, change)
                own.update(change.names)
            if is_old is not None and not (is_custom and change.generic_only):
                was.was_old[change] = is_old
                was.versions &= evidence.saw(before(change.version) if is_old else since(change.version))
        if kind.dialect != "tosa":
            own.update(op.props)
        elif is_custom and not own.isdisjoint(op.attrs):
            was.versions &= evidence.until(Version.LLVM24_ATTRDICT)
        if not (own.isdisjoint(op.attrs) and own.issuperset(op.props)):
            self.props = {name: attribute for name, attribute in said.items() if name in own}
            self.attrs = {name: attribute for name, attribute in said.items() if name not in own}
        if kind.attributes and not kind.is_constant:
            self.props = self._normalized(kind)

    def _normalized(self, kind: OpDef) -> Props:
        """Bare enums get their names. A default `nan_mode` is always there, and a flag that is off by default never."""
        props: Props = {}
        for name, attribute in self.props.items():
            declared = kind.attributes.get(name)
            if declared and declared.enum and isinstance(attribute, EnumAttr) and not attribute.enum:
                props[name] = EnumAttr(declared.enum, attribute.value)
            elif attribute is BoolAttr(False) and declared and not declared.required:
                self.written.explicit_defaults[name] = attribute
            else:
                props[name] = attribute
        if "nan_mode" in kind.attributes and "nan_mode" not in props:
            props.update(kind.props(nan_mode="PROPAGATE"))
        return props
