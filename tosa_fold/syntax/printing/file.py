"""A whole output: aliases, the module, and the trailer."""

from __future__ import annotations

from tosa_fold.ir.data import Data
from tosa_fold.ir.graph import Op
from tosa_fold.syntax.document import Document
from tosa_fold.syntax.printing import other_forms, tosa_forms
from tosa_fold.syntax.printing.forms import OpPrinter
from tosa_fold.syntax.printing.options import PrintOptions
from tosa_fold.versions import OutputVersion

_FORMS = tosa_forms.FORMS | other_forms.FORMS


def write(document: Document, spelling: OutputVersion, options: PrintOptions) -> list[str | Data]:
    """The pieces of the output, for a verified module after `versions.downgrade`. `Data` stands for its hex digits."""
    if options.local_scope:
        return write_op(document.module, document, spelling, options)
    printer = OpPrinter(document.module, document, spelling, options, _FORMS)
    module = printer.op(document.module)
    before, after = printer.aliases.definitions()
    pieces = printer.marks.pieces(f"{before}{module}\n{after}{printer.resources.trailer()}\n")
    vars(printer).clear()  # its caches make a cycle, which would keep the data alive
    return pieces


def write_op(op: Op, document: Document, spelling: OutputVersion, options: PrintOptions) -> list[str | Data]:
    """An op on its own, without aliases or trailer, as MLIR shows it between passes."""
    top = next((outer for outer in (op, *op.ancestors()) if outer.kind.isolated), op)  # it names the values
    printer = OpPrinter(top, document, spelling, options._replace(local_scope=True), _FORMS)
    return printer.marks.pieces(f"{printer.op(op)}\n")
