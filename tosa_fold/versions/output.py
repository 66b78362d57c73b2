"""The consumer for which the output is written."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.written import Written
from tosa_fold.versions.change import UNWRITTEN, Change, Stuck, written
from tosa_fold.versions.editor import RoundTrip
from tosa_fold.versions.features import FIRST_VERSION
from tosa_fold.versions.history import CHANGES, CHANGES_OF, LENIENCIES
from tosa_fold.versions.version import Dated, Evidence, Version, preferred


class OutputVersion:
    """How to write for one `version`: the one that was asked for, or else the input's own."""

    def __init__(self, evidence: Evidence, emit: Version | None, round_trip: RoundTrip, fixpoint: bool) -> None:
        consumers = evidence.likely if emit is None else frozenset([emit])
        self.version, self.oldest_consumer, self.is_asked_for = preferred(consumers), min(consumers), emit is not None
        self.fixpoint = fixpoint  # a second run must change nothing, whichever version it takes the output for
        self.packs_booleans = self.version <= Version.LLVM22  # eight to a byte of hex
        self.booleans_open = min(consumers) <= Version.LLVM22 < max(consumers)  # so new i1 data has to print as a list
        # A tool that leaves a cond_if generic is older than LLVM 22. By hand it is common in any text of TOSA 1.0.
        self.may_lack_new_cond_if = min(consumers) < (Version.LLVM22 if evidence.has_module else Version.LLVM21)
        self.round_trip = round_trip
        round_trip.translates = emit is not None and emit not in evidence.fitting
        round_trip.source, round_trip.output = preferred(evidence.likely), self.version

    def version_of(self, op: Op) -> Version:
        """The version in whose syntax to print an op after `downgrade`."""
        return self.version

    def knows(self, kind: Kind) -> bool:
        """Whether a rewrite may bring in an op of this kind."""
        return FIRST_VERSION.get(kind, self.version) <= self.version

    def has_old_forms(self, change: Dated) -> bool:
        """Whether any op is to be written as it was before a change."""
        return self.version < change.version

    def wants_old_form(self, change: Change, op: Op) -> bool:
        """Whether to undo a change on this op. Asked only if `has_old_forms`."""
        return True


class MixedVersion(OutputVersion):
    """For text that fits no release: each op keeps its own spelling, and a new op follows the others of its kind."""

    def __init__(self, evidence: Evidence, round_trip: RoundTrip, fixpoint: bool, ops: Iterable[Op]) -> None:
        super().__init__(evidence, None, round_trip, fixpoint)
        kinds = {written(op): op.kind.plain if isinstance(op.kind, Stuck) else op.kind for op in ops}
        self._examples: dict[Kind, Written] = {kinds[was]: was for was in reversed(kinds)}
        shown = {form for was in kinds for form in was.was_old.items()}
        self._old = {change for change in CHANGES if (change, True) in shown} | round_trip.leniencies
        self._new = {change for change in CHANGES if (change, False) in shown}
        self._new.update(change for change in LENIENCIES if change not in self._old and change.version <= self.version)
        # The writer has every change up to the last that it shows, and none from the first that it shows to lack.
        unseen = [(at, change) for at, change in enumerate(CHANGES) if change not in self._old | self._new]
        last_new = max((at for at, change in enumerate(CHANGES) if change in self._new), default=-1)
        first_old = min((at for at, change in enumerate(CHANGES) if change in self._old), default=len(CHANGES))
        oldest = max(self.oldest_consumer, Version.LLVM19)
        self._new.update(change for at, change in unseen if at < last_new or change.version <= oldest)
        self._open = {change for at, change in unseen if at < first_old} - self._new

    def version_of(self, op: Op) -> Version:
        versions = sorted((op.written or self._examples.get(op.kind, UNWRITTEN)).versions) or [self.version]
        return max(Version(min(versions, key=lambda version: abs(version - self.version))), Version.LLVM19)

    def knows(self, kind: Kind) -> bool:
        if kind in self._examples or kind.is_constant:
            return True
        is_too_new = FIRST_VERSION.get(kind, Version.LLVM17) > self.oldest_consumer
        return not is_too_new and self._open.isdisjoint(CHANGES_OF.get(kind, ()))

    def has_old_forms(self, change: Dated) -> bool:
        return change in self._old or change not in self._new

    def wants_old_form(self, change: Change, op: Op) -> bool:
        was_old = written(op).was_old
        if change in was_old or change in LENIENCIES:
            return was_old.get(change, True)
        shown = [was_old[later] for later in CHANGES[CHANGES.index(change) :] if later in was_old]
        return False not in shown and (change not in self._new or any(was_old.values()))
