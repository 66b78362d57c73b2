"""How a difference between two versions is declared."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.graph import Attributes, Kind, Op
from tosa_fold.ir.interning import Interning
from tosa_fold.ir.written import Written
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.version import ANY, Dated, Version

Props = dict[str, Attribute]  # an op's own copy, which a change may edit
UNWRITTEN = Written(ANY)  # of an op that a rewrite made


class Change(Dated):
    """A difference in how ops of these `kinds` are written, which came with `version`.

    `up` sees unverified input, and `down` a valid op.
    """

    names: Sequence[str] = ()  # the attributes that only the old form has; they go after `up`
    new_names: Sequence[str] = ()  # the attributes that only the new form has
    optional_names: Sequence[str] = ()  # those that the old form may leave out, and the new one lacks or requires
    old_names: Sequence[str] = ()  # of the op
    generic_only = False  # the custom form looks the same before and after

    def __init__(self, version: Version, *kinds: Kind) -> None:
        self.version, self.kinds = version, kinds

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        """Whether the op as written has the old form. None if both forms look like that.

        Unless a subclass knows better, the names of its attributes tell.
        """
        if any(name in props for name in self.new_names):
            return False
        return any(name in props for name in self.names) if self.names else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        """From the old form to the new. Raises `NoNewForm` before it changes anything."""

    def lower(self, op: Op, edit: Editor) -> None:
        """Where the old form cannot express the op, say the same with ops that it can, in their newest form."""

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        """From the new form to the old. Raises `NoOldForm`."""

    def was_old(self, op: Op) -> bool:
        """Whether the input had this op in the old form."""
        return written(op).was_old.get(self, False)


class NoNewForm(Exception):
    """A valid old op that newer versions cannot express. The message completes "the op has ..."."""


class NoOldForm(Exception):
    """An op that older versions cannot express. The message completes "the op has ..."."""


class Stuck(Kind, metaclass=Interning):
    """The kind of an op that has `what`, and so no new form. Its upgrade to `plain` stopped at the `barrier`."""

    def __init__(self, name: str, plain: Kind, barrier: Change, what: str) -> None:
        super().__init__(f"{name} (old form)")
        self.plain, self.barrier, self.what, self.pure = plain, barrier, what, plain.pure


def written(op: Op) -> Written:
    return op.written or UNWRITTEN


@cache
def former(name: str, pure: bool) -> Kind:
    """The kind of an op in an old form, which no rule or verifier knows."""
    kind = Kind(name)
    kind.pure = pure
    return kind


def op_error(op: Op, message: str) -> FoldError:
    return FoldError(f"'{written(op).name or op.kind.name}' op {message}", op.position)
