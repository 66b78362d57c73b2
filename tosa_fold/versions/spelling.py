"""For which reader the output is written."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir.graph import Kind, Op
from tosa_fold.versions.change import UNWRITTEN, Change, Written, written
from tosa_fold.versions.editor import Memory
from tosa_fold.versions.history import CHANGES, CHANGES_OF, FIRST_VERSION, LENIENCIES
from tosa_fold.versions.version import Evidence, Version, members, preferred, since, until


class Spelling:
    """The spelling of one `version`.

    `packs_booleans` says that i1 hex holds eight elements to a byte. If `booleans_open`, the reader's packing is not
    known: i1 data that did not come as hex should print as a list.
    """

    def __init__(self, evidence: Evidence, emit: Version | None, memory: Memory) -> None:
        readers = evidence.likely if emit is None else 1 << emit
        self.version = preferred(readers)
        self.packs_booleans = self.version <= Version.LLVM22
        self.booleans_open = bool(readers & until(Version.LLVM22) and readers & since(Version.LLVM24_ATTRDICT))
        self.oldest_reader = members(readers)[0]
        # A tool that leaves a cond_if generic is older than LLVM 22. By hand it is common in any text of TOSA 1.0.
        self.may_lack_new_cond_if = self.oldest_reader < (Version.LLVM22 if evidence.has_module else Version.LLVM21)
        self.memory = memory
        memory.translates = emit is not None and not evidence.fitting & readers
        self.is_asked_for = emit is not None
        memory.source, memory.target = preferred(evidence.likely), self.version

    def version_of(self, op: Op) -> Version:
        """The version in whose syntax to print an op after `downgrade`."""
        return self.version

    def knows(self, kind: Kind) -> bool:
        """Whether a rewrite may bring in an op of this kind."""
        return FIRST_VERSION.get(kind, self.version) <= self.version

    def may_precede(self, change: Change) -> bool:
        """Whether any op is written as before a change."""
        return self.version < change.version

    def precedes(self, change: Change, op: Op) -> bool:
        """Whether this op is, given that some are."""
        return True


class MixedSpelling(Spelling):
    """For text that fits no release: each op keeps its own spelling, and a new op follows the others of its kind."""

    def __init__(self, evidence: Evidence, memory: Memory, seen: Iterable[tuple[Kind, Written]]) -> None:
        super().__init__(evidence, None, memory)
        self._oldest = members(evidence.likely)[0]
        self._examples: dict[Kind, Written] = {}
        self._old = set(memory.leniencies)
        self._new: set[Change] = set()
        for kind, was in seen:
            self._examples.setdefault(kind, was)
            for change, is_old in was.forms.items():
                (self._old if is_old else self._new).add(change)
        self._new.update(change for change in LENIENCIES if change not in self._old and change.version <= self.version)
        # The writer has every change up to the last that it shows, and none from the first that it shows to lack.
        unseen = [(at, change) for at, change in enumerate(CHANGES) if change not in self._old | self._new]
        last_new = max((at for at, change in enumerate(CHANGES) if change in self._new), default=-1)
        first_old = min((at for at, change in enumerate(CHANGES) if change in self._old), default=len(CHANGES))
        self._new.update(
            change for at, change in unseen if at < last_new or change.version <= max(self._oldest, Version.LLVM19)
        )
        self._open = {change for at, change in unseen if at < first_old} - self._new

    def version_of(self, op: Op) -> Version:
        versions = members((op.spelling or self._examples.get(op.kind, UNWRITTEN)).versions) or [self.version]
        return max(min(versions, key=lambda version: abs(version - self.version)), Version.LLVM19)

    def knows(self, kind: Kind) -> bool:
        if kind in self._examples or kind.is_constant:
            return True
        return FIRST_VERSION.get(kind, self._oldest) <= self._oldest and self._open.isdisjoint(CHANGES_OF.get(kind, ()))

    def may_precede(self, change: Change) -> bool:
        return change in self._old or change not in self._new

    def precedes(self, change: Change, op: Op) -> bool:
        forms = written(op).forms
        if change in forms or change in LENIENCIES:
            return forms.get(change, True)
        shown = [forms[each] for each in CHANGES[CHANGES.index(change) :] if each in forms]
        return False not in shown and (change not in self._new or any(forms.values()))
