"""What a reader gives and a printer takes: the module of one input, with its resources."""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.files.source import Source
from tosa_fold.ir.attributes import Attribute, DictAttr
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Blob
from tosa_fold.ir.graph import Argument, Attributes, Block, Kind, Op
from tosa_fold.ir.locations import FileLocation, Location
from tosa_fold.ops import DEFINITIONS, builtin
from tosa_fold.versions import Evidence

Resource = Blob | str | bool
WHOLE_PROPERTIES = ""  # the key in `props` of an unknown op's properties when they are no dictionary, or an empty one
# An op that is never printed. Its result has the name of its operand, but no rule takes the two for equal.
SHADOW = Kind("shadow")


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

    def location_of(self, owner: Op | Argument) -> Location:
        """Its `loc(...)`, or else its place in the input."""
        return owner.location if isinstance(owner.location, Location) else self.source.location_at(owner.position)

    def set_top_level(self, block: Block) -> None:
        """Takes the ops at the top of the input. They get a module around them, unless they are one."""
        only = block.first
        if only and only is block.last and only.kind is builtin.module:
            block.remove(only)
            self.module, self.evidence.has_module = only, True
        else:
            self.module = Op(builtin.module, regions=[[block]], location=FileLocation(self.source.name, 0, 0, 0, 0))

    def blob(self, name: str) -> Blob:
        """The blob of this name, which has no data until the trailer gives it some."""
        return self.blobs.get(name) or self.blobs.setdefault(name, Blob(name))


def props_of(name: str, properties: Attribute, position: int) -> Attributes:
    """The `props` of an op whose properties are given as one attribute, as in the generic form."""
    if isinstance(properties, DictAttr) and (properties.entries or name in DEFINITIONS):
        return dict(properties.entries)
    if name in DEFINITIONS:
        raise FoldError(f"invalid properties for op {name}: expected a dictionary", position)
    return {WHOLE_PROPERTIES: properties}
