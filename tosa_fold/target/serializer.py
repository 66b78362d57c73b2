"""What Arm's validator passes, although its serializer cannot write it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tosa_fold.ir.attributes import OpaqueElements
from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import I4
from tosa_fold.ops import builtin, func, tosa
from tosa_fold.target.validation import Problem


def problems(ops: Sequence[Op]) -> Iterator[Problem]:
    """`ops` are all that the top module holds."""
    functions = [op for op in ops if op.kind is func.func]
    for op in sorted(functions, key=lambda op: op.sym_visibility != "public")[1:]:
        advice = "fold each public function in a file of its own, or make all but one private"
        is_public = op.sym_visibility == "public"
        yield Problem(op, "is a second function, and a TOSA graph has only one", advice=advice * is_public)
    for op in ops:
        if op.kind is builtin.module:
            yield Problem(op, "is inside another module, where Arm's serializer does not look")
        elif op.kind is func.func and len(op.blocks()) > 1:
            yield Problem(op, "has several blocks, and a TOSA graph has only one")
        elif op.kind in (tosa.const, tosa.variable):
            yield from _unfit_data(op)


def is_beyond_int4(held: Elements | None) -> bool:
    """Whether it is i4 data with a -8. TOSA's int4 ends at -7, and the serializer then writes no data at all."""
    if held is None or held.type.element is not I4 or held.data is None:
        return False
    stored = held.data.whole()
    return 0x08 in stored or 0xF8 in stored


def _unfit_data(op: Op) -> Iterator[Problem]:
    held = op.props.get(op.kind.value_attr or "initial_value")
    if isinstance(held, Elements) and held.blob and held.blob.data is None:
        yield Problem(op, "has elided data, which a back end cannot run", advice="export the model with its weights")
    elif isinstance(held, Elements) and held.blob and held.blob.data and held.blob.data.size > held.size > 0:
        yield Problem(op, f"has a resource of padded {held.type.element}, which Arm's serializer misreads")
    elif isinstance(held, Elements) and is_beyond_int4(held):
        yield Problem(op, "holds -8, and TOSA's int4 ends at -7")
    elif isinstance(held, OpaqueElements) and held.sparse and held.type.format:
        size = -(-(held.type.count or 0) * held.type.format.size // 1024)
        yield Problem(op, "is sparse, and would swell the model", advice=f"--max-growth={size}KiB has it written out")
