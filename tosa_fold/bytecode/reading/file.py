"""Reads a whole file of bytecode."""

from __future__ import annotations

from tosa_fold.bytecode.format import Section, Since
from tosa_fold.bytecode.producer import VersionRange, versions_of
from tosa_fold.bytecode.reading.container import Container
from tosa_fold.bytecode.reading.entries import EntryTable
from tosa_fold.bytecode.reading.operations import OperationReader
from tosa_fold.bytecode.reading.properties import PropertyReader
from tosa_fold.bytecode.reading.source import BytecodeSource
from tosa_fold.syntax.document import Document
from tosa_fold.versions import Evidence, Version


def read(source: BytecodeSource) -> Document:
    """The ops as they are written, as `syntax.read` gives them. Raises a `FoldError` with a byte offset."""
    document, container = Document(source), Container(source.input)
    versions = versions_of(container.producer)
    _note_versions(container, versions, document.evidence)
    container.read_resources(document)
    entries = EntryTable(container, document)
    properties = PropertyReader(entries, versions)
    try:
        document.set_top_level(
            OperationReader(entries, properties, source.locations).top_level(container.sections[Section.IR])
        )
        properties.finish()
    finally:
        entries.close()
    return document


def _note_versions(container: Container, versions: VersionRange, evidence: Evidence) -> None:
    """LLVM 24 has one producer string for two spellings. The later one gives the builtin dialect a version."""
    is_llvm24 = container.producer.startswith("MLIR24.")
    if is_llvm24 and container.version >= Since.DIALECT_VERSIONS:
        version = Version.LLVM24 if container.builtin_version else Version.LLVM24_ATTRDICT
        versions = VersionRange(version, version)
    evidence.since(versions.oldest)
    evidence.until(versions.newest)
