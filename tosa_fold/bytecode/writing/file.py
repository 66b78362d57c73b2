"""A whole output: the ops, the resources, and the tables that they refer to."""

from __future__ import annotations

from collections.abc import Mapping

from tosa_fold.bytecode.format import Has, ResourceKind, Section, Since
from tosa_fold.bytecode.producer import producer_name
from tosa_fold.bytecode.writing.entries import EntryWriter
from tosa_fold.bytecode.writing.pieces import Pieces, Table, counted, varint, varints
from tosa_fold.errors import FoldError
from tosa_fold.files.input import BYTECODE_MAGIC
from tosa_fold.ir import strings
from tosa_fold.ir.attributes import DictAttr
from tosa_fold.ir.data import Data
from tosa_fold.ir.elements import Blob
from tosa_fold.ir.graph import Argument, Block, Op, Region, Value
from tosa_fold.ir.locations import UNKNOWN
from tosa_fold.ir.walk import own_values
from tosa_fold.syntax.document import WHOLE_PROPERTIES, Document, Resource
from tosa_fold.syntax.verbatim import no_generic_form_error
from tosa_fold.versions import OutputVersion

_VERSION = Since.PROPERTIES - 1
_LARGEST_ALIGNMENT = 1 << 16  # text only names an alignment, but here it costs as many bytes


def write(document: Document, output: OutputVersion, debuginfo: bool) -> list[bytes | Data]:
    """The pieces of the output, for a verified module after `downgrade`.

    Ops keep their locations. Those without one get their place in the input only with `debuginfo`, since its path
    would make the output depend on where the input lay, and would tell that to whoever gets the model.
    """
    entries = EntryWriter(document, output)
    sections = _FileWriter(document, entries, debuginfo).sections()
    vars(entries.printer).clear()  # its caches make a cycle, which would keep the data alive
    producer = producer_name([output.version] if output.is_asked_for else document.evidence.fitting)
    file = Pieces([BYTECODE_MAGIC, varint(_VERSION), producer.encode(), b"\0"])
    for id, content in sorted(sections.items()):
        file.add_section(id, content)
    return file.parts


class _FileWriter:
    def __init__(self, document: Document, entries: EntryWriter, debuginfo: bool) -> None:
        self._debuginfo = debuginfo
        self._document, self._entries, self._strings = document, entries, entries.strings
        self._dialects, self._op_names = Table[str](builtin=0), Table[str]()
        self._values: dict[Value, int] = {}
        self._blocks: dict[Block, int] = {}
        self._ir = bytearray()
        self._resources = Pieces()

    def sections(self) -> dict[int, Pieces]:
        """All sections by id. The order matters: each adds to the tables of those that are made after it."""
        self._ir += varint(2)  # a block with one op and no arguments
        self._op(self._document.module, 0)
        sections = {Section.IR: Pieces([bytes(self._ir)])}
        sections[Section.ENTRY_SIZES], sections[Section.ENTRIES] = self._entries.sections()
        sections[Section.RESOURCE_SIZES], sections[Section.RESOURCES] = self._resource_index(), self._resources
        sections[Section.DIALECTS] = self._dialect_section()
        terminated = [strings.to_bytes(string) + b"\0" for string in self._strings]
        sections[Section.STRINGS] = Pieces([counted([len(raw) for raw in reversed(terminated)]), b"".join(terminated)])
        return sections

    def _dialect_section(self) -> Pieces:
        """Each op name is a group of its own, so that the names keep their numbers."""
        split = [name.partition(".") for name in self._op_names]
        groups = [varints(self._dialects[dialect], 1, self._strings[name]) for dialect, _, name in split]
        return Pieces([counted([2 * self._strings[name] for name in self._dialects]), varint(len(groups)), *groups])

    # Ops

    def _op(self, op: Op, outer_values: int) -> None:
        """`outer_values` counts the values of the regions around the op, which those inside it are numbered after."""
        if op.kind.is_verbatim:
            raise no_generic_form_error(op)
        try:
            self._ir += self._up_to_regions(op)
            for region in op.regions:
                self._region(region, outer_values)
        except FoldError as error:
            error.position = op.position if error.position is None else error.position
            raise

    def _up_to_regions(self, op: Op) -> bytes:
        if "." not in op.kind.name:
            raise FoldError(f"bytecode cannot hold '{op.kind}', since its name has no dialect")
        parts = {
            Has.ATTRIBUTES: (op.props or op.attrs) and varint(self._entries.attribute(_all_attributes(op))),
            Has.RESULTS: op.results and counted([self._entries.type(result.type) for result in op.results]),
            Has.OPERANDS: op.operands and counted([self._values[operand] for operand in op.operands]),
            Has.SUCCESSORS: op.successors and counted([self._blocks[block] for block in op.successors]),
            Has.REGIONS: op.regions and varint(2 * len(op.regions)),
        }
        present = {bit: part for bit, part in parts.items() if isinstance(part, bytes)}
        head = varint(self._op_names[op.kind.name]), bytes([sum(present)]), varint(self._location(op))
        return b"".join([*head, *present.values()])

    def _region(self, region: Region, outer_values: int) -> None:
        values = own_values(region)
        self._blocks.update({block: index for index, block in enumerate(region)})
        self._values.update({value: index for index, value in enumerate(values, outer_values)})
        self._ir += varints(len(region), len(values)) if region else varint(0)
        for block in region:
            ops = list(block)
            self._ir += varint(2 * len(ops) + bool(block.arguments))
            if block.arguments:
                self._ir += varint(len(block.arguments))
                for argument in block.arguments:
                    self._ir += varints(2 * self._entries.type(argument.type) + 1, self._location(argument))
                self._ir.append(0)  # no order of uses follows
            for op in ops:
                self._op(op, outer_values + len(values))

    def _location(self, owner: Op | Argument) -> int:
        is_implicit_module = owner is self._document.module and not self._document.evidence.has_module
        is_known = self._debuginfo or (owner.location is not None and not is_implicit_module)
        return self._entries.attribute(self._document.location_of(owner) if is_known else UNKNOWN)

    # Resources

    def _resource_index(self) -> Pieces:
        resources, printer = self._document.resources, self._entries.printer
        external = {name: group for name, group in resources["external_resources"].items() if group}
        blobs: dict[str, Resource] = {printer.resources.name(blob): blob for blob in self._entries.blobs}
        index = Pieces([varint(len(external))])
        for name, group in external.items():
            index.add(varint(self._strings[name]), self._resource_group(group))
        for name, owned in {"builtin": blobs, **resources["dialect_resources"]}.items():
            if owned:
                index.add(varint(self._dialects[name]), self._resource_group(owned))
        return index

    def _resource_group(self, group: Mapping[str, Resource]) -> bytes:
        index = [varint(len(group))]
        for key, value in group.items():
            start = self._resources.size
            kind = self._resource(value)
            index += varints(self._strings[key], self._resources.size - start), bytes([kind])
        return b"".join(index)

    def _resource(self, value: Resource) -> int:
        """Writes it, and returns its kind. A blob without data is only declared."""
        if not isinstance(value, Blob):
            self._resources.add(varint(self._strings[value]) if isinstance(value, str) else bytes([value]))
            return ResourceKind.STRING if isinstance(value, str) else ResourceKind.BOOL
        if value.alignment > _LARGEST_ALIGNMENT:
            raise FoldError(f"the resource '{value.name}' asks for an alignment above {_LARGEST_ALIGNMENT} bytes")
        if value.data is not None:
            self._resources.add(varints(value.alignment, value.data.size))
            self._resources.align(value.alignment)
            self._resources.add(value.data)
        return ResourceKind.BLOB


def _all_attributes(op: Op) -> DictAttr:
    """Properties and attributes in one dictionary. A consumer that knows the op tells them apart."""
    if WHOLE_PROPERTIES in op.props or not op.props.keys().isdisjoint(op.attrs):
        raise FoldError(f"bytecode cannot hold the properties of '{op.kind}' among its attributes")
    return DictAttr.of({**op.attrs, **op.props})
