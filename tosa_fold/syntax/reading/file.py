"""Reads a whole text, with all the sections of the grammar."""

from __future__ import annotations

from typing import Any

from tosa_fold.files.source import Source
from tosa_fold.syntax.document import Document
from tosa_fold.syntax.mismatches import Mismatch, explain
from tosa_fold.syntax.numbers import Literals
from tosa_fold.syntax.reading.attributes import AttributeSection
from tosa_fold.syntax.reading.elements import ElementsSection
from tosa_fold.syntax.reading.lines import LineSection
from tosa_fold.syntax.reading.operations import OperationSection
from tosa_fold.syntax.reading.other_forms import OtherFormSection
from tosa_fold.syntax.reading.reader import Reader
from tosa_fold.syntax.reading.resources import ResourceSection
from tosa_fold.syntax.reading.tosa_forms import TosaFormSection
from tosa_fold.syntax.reading.types import TypeSection
from tosa_fold.versions import Version
from tosa_fold.versions.version import preferred

_SECTIONS = (
    TypeSection, AttributeSection, ElementsSection,
    OperationSection, LineSection, TosaFormSection, OtherFormSection, ResourceSection,
)  # fmt: skip


def read(source: Source) -> Document:
    """Parses a text into the ops as they are written. `versions.upgrade` and the verifier come next.

    Raises a located `FoldError`. The text is read twice if its version turns out to round some float differently.
    """
    literals, document = Literals(), Document(source)
    _parse("file", Reader(source, document, literals))
    if literals.mattered and preferred(document.evidence.likely) >= Version.LLVM24:
        document = Document(source)
        _parse("file", Reader(source, document, Literals(once=True)))
    return document


def read_attribute(text: str, document: Document) -> Any:
    """One attribute, or a type as a `TypeAttr`, that belongs to a document from elsewhere."""
    return _parse("attribute", Reader(Source(text), document, Literals()))


def _parse(rule: str, reader: Reader) -> Any:
    reader.parser.sections += [*[section(reader) for section in _SECTIONS], reader.aliases, reader]
    reader.parser.rare_sections = lambda: _rare_sections(reader)
    try:
        return reader.parser.parse(rule, 0, len(reader.source.text))
    except Mismatch as mismatch:
        raise explain(mismatch, reader.source.text) from None
    finally:
        vars(reader.parser).clear()  # its callbacks make a cycle, which would keep the text and its data alive


def _rare_sections(reader: Reader) -> list[object]:
    from tosa_fold.syntax.reading.affine import AffineSection
    from tosa_fold.syntax.reading.dialects import DialectSection
    from tosa_fold.syntax.reading.locations import LocationSection
    from tosa_fold.syntax.reading.quant import QuantSection

    return [AffineSection(), DialectSection(reader), LocationSection(reader), QuantSection(reader)]
