"""An op in a custom form that we do not know, printed as the text that it came in."""

from __future__ import annotations

from tosa_fold.ir.graph import Op
from tosa_fold.syntax.printing.forms import OpPrinter
from tosa_fold.syntax.verbatim import Digits, Gap, Text, no_generic_form_error


def verbatim(printer: OpPrinter, op: Op) -> str:
    if printer.options.generic:
        raise no_generic_form_error(op)
    parts, texts = op.props["text"].value, [op.kind.name]
    for before, part in zip((None, *parts), parts):
        if isinstance(part, Text):
            would_join = (
                isinstance(before, Gap)
                and before.role != "location"
                and (part.value[:1].isalnum() or part.value[:1] in ("-", "."))
            )
            texts.append(" " * would_join + printer.resources.keep(part.value).replace("\n", f"\n{printer.indent}"))
        elif isinstance(part, Gap):
            texts.append(_filled(printer, op, part))
        else:
            texts.append(printer.marks.new(part.value) if isinstance(part, Digits) else printer.attribute(part))
    return "".join(texts)


def _filled(printer: OpPrinter, op: Op, gap: Gap) -> str:
    if gap.role == "operand":
        return printer.name(op.operands[gap.index])
    if gap.role == "successor":
        return printer.labels[op.successors[gap.index]]
    if gap.role == "region":
        return printer.region(op.regions[gap.region], arguments=bool(gap.index))
    argument = op.regions[gap.region][0].arguments[gap.index]
    return printer.name(argument) if gap.role == "argument" else printer.argument_location(argument)
