"""A whole output: aliases, the module, and the trailer."""

from __future__ import annotations

from tosa_fold.ir.data import Data
from tosa_fold.ir.graph import Op
from tosa_fold.syntax.document import Document
from tosa_fold.syntax.printing import other_forms, tosa_forms
from tosa_fold.syntax.printing.forms import VERBATIM, OpPrinter
from tosa_fold.syntax.printing.options import PrintOptions
from tosa_fold.versions import OutputVersion


def _verbatim(printer: OpPrinter, op: Op) -> str:
    from tosa_fold.syntax.printing.verbatim import verbatim  # most files need none of it

    return verbatim(printer, op)


_FORMS = tosa_forms.FORMS | other_forms.FORMS | {VERBATIM: _verbatim}


def write(document: Document, output: OutputVersion, options: PrintOptions) -> list[str | Data]:
    """The pieces of the output, for a verified module after `versions.downgrade`. `Data` stands for its hex digits."""
    if options.local_scope:
        return write_op(document.module, document, output, options)
    printer = OpPrinter(document.module, document, output, options, _FORMS)
    module = printer.op(document.module)
    before, after = printer.aliases.definitions()
    pieces = printer.marks.pieces(f"{before}{module}\n{after}{printer.resources.trailer()}\n")
    vars(printer).clear()  # its caches make a cycle, which would keep the data alive
    return pieces


def write_op(op: Op, document: Document, output: OutputVersion, options: PrintOptions) -> list[str | Data]:
    """An op on its own, without aliases or trailer, as MLIR shows it between passes."""
    top = next((outer for outer in (op, *op.ancestors()) if outer.kind.isolated), op)  # it names the values
    printer = OpPrinter(top, document, output, options._replace(local_scope=True), _FORMS)
    return printer.marks.pieces(f"{printer.op(op)}\n")
