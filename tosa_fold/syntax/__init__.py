"""Text to IR in `reading/`, and IR to text in `printing/`. The parser and what both need are beside them."""

from tosa_fold.syntax.document import Document
from tosa_fold.syntax.printing.file import write, write_op
from tosa_fold.syntax.printing.options import PrintOptions
from tosa_fold.syntax.reading.file import read, read_attribute

__all__ = ["Document", "PrintOptions", "read", "read_attribute", "write", "write_op"]
