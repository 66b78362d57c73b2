"""The IR as `mlir-opt` shows it on the way: around a pass, and below an error."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold import syntax, versions
from tosa_fold.errors import FoldError, Note, unknown
from tosa_fold.files.output import Printed
from tosa_fold.mlir_opt.base import Pass
from tosa_fold.mlir_opt.passes import PASSES
from tosa_fold.options import Options
from tosa_fold.pipeline import FullJob

_SHOWN_ELEMENTS = 16  # of a constant in a note, as in MLIR
_SHOWN_CHARACTERS = 1000


def dumped_passes(options: Options) -> dict[str, Sequence[str]]:
    """The names of the passes to print the IR "before" and "after"."""
    known = [*PASSES, FullJob.name]
    before, after = options.get("print_ir_before", ()), options.get("print_ir_after", ())
    for name in (*before, *after):
        if name not in known:
            raise unknown("pass", name, known, f"the IR can be printed around {', '.join(known)}")
    return {
        "before": known if options.get("print_ir_before_all") else before,
        "after": known if options.get("print_ir_after_all") else after,
    }


def ir_dump(
    when: str,
    step: Pass | FullJob,
    document: syntax.Document,
    spelling: versions.OutputVersion,
    options: syntax.PrintOptions,
) -> str:
    """Each op that the pass runs on, under a title. `when` is "before" or "after"."""
    module = document.module.clone({})
    versions.downgrade(module, spelling)
    title = f"// -----// IR Dump {when.title()} {step.title} ({step.name}) //----- //"
    anchors = step.anchors(module) if isinstance(step, Pass) else [module]
    return "".join(
        f"{title}\n{Printed(syntax.write_op(op, document, spelling, options)).text(1)}\n\n" for op in anchors
    )


def note_current_ops(error: FoldError, document: syntax.Document, spelling: versions.OutputVersion) -> None:
    """Gives each of the verifier's errors a note with its op, in generic form and on one line."""
    ops = {op.position: op for op in (document.module, *document.module.walk())}  # what an op was given comes before it
    options = syntax.PrintOptions(generic=True, elide_elements_over=_SHOWN_ELEMENTS)
    for fault in error.flattened():
        if not isinstance(fault, Note) and fault.position in ops:
            text = Printed(syntax.write_op(ops[fault.position], document, spelling, options)).text(1)
            line = " ".join(map(str.strip, text.splitlines()))
            shown = line if len(line) <= _SHOWN_CHARACTERS else line[:_SHOWN_CHARACTERS] + "..."
            fault.notes.insert(0, Note(f"see current operation: {shown}", fault.position))
