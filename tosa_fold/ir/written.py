"""How an op was written in the input, so that the output can spell it alike."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from tosa_fold.ir.attributes import Attribute


class Written:
    """An op's spelling: the `versions` that write it so, and its `name` and `props` there. Like ops share one.

    A reader gives only the versions, and only for a custom form. `versions.upgrade` finds the rest.
    """

    def __init__(self, versions: frozenset[int], name: str = "", props: Mapping[str, Attribute] | None = None) -> None:
        self.versions, self.name, self.props = versions, name, props or {}
        self.was_old: dict[Hashable, bool] = {}  # for each change between versions that shows in the op
        self.explicit_defaults: dict[str, Attribute] = {}  # which the newest form leaves out
