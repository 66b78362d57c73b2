"""All that one text holds."""

from __future__ import annotations

from tosa_fold.files.source import Source
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Blob
from tosa_fold.ir.graph import Op
from tosa_fold.versions import Evidence

Resource = Blob | str | bool


class Document:
    """A module, with the resources of its file and what the file shows of its version.

    `blobs` are those that `dense_resource` can name. `resources` are the trailer's others, by section, group and key.
    """

    module: Op

    def __init__(self, source: Source) -> None:
        self.source = source
        self.evidence = Evidence()
        self.blobs: dict[str, Blob] = {}
        self.resources: dict[str, dict[str, dict[str, Resource]]] = {"dialect_resources": {}, "external_resources": {}}
        self.listed: set[Data] = set()  # elements that the text gave as numbers, not as hex or strings

    def blob(self, name: str) -> Blob:
        """The blob of this name, which has no data until the trailer gives it some."""
        return self.blobs.get(name) or self.blobs.setdefault(name, Blob(name))
