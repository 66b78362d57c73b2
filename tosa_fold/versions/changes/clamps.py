"""What changed in the bounds of clamp."""

from __future__ import annotations

import math

from tosa_fold.ir.attributes import NumberAttr
from tosa_fold.ir.graph import Attributes, Op
from tosa_fold.ir.types import F32, F64, I64
from tosa_fold.numerics.formats import FloatFormat, IntFormat, int_format
from tosa_fold.versions.change import Change, NoOldForm, Props, written
from tosa_fold.versions.editor import Editor
from tosa_fold.versions.reading import format_of, required_number


class ClampBounds(Change):
    """A clamp had a pair of bounds for integers and a pair for floats, each wide enough for any element."""

    names = ("min_int", "max_int", "min_fp", "max_fp")
    new_names = ("min_val", "max_val")

    def is_old(self, op: Op, props: Attributes) -> bool:
        return "min_val" not in props and any(name in props for name in self.names)

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        for end in ("min", "max"):
            props[f"{end}_val"] = self._narrowed(op, props, end)

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        as_read = written(op).props
        for end in ("min", "max"):
            bound, names = props.pop(f"{end}_val"), (f"{end}_int", f"{end}_fp")
            if self.was_old(op) and self._narrowed(op, as_read, end) is bound:
                props.update({name: as_read[name] for name in names})
                continue
            whole = int(int_format(64).saturate(0 if math.isnan(bound.value) else bound.value))
            if isinstance(op.type.format, IntFormat) and whole != bound.value:
                raise NoOldForm(f"a bound of {bound.value}")
            props[names[0]] = NumberAttr.of(whole, I64)
            props[names[1]] = NumberAttr.of(bound.value, F64 if op.type.element is F64 else F32)

    @staticmethod
    def _narrowed(op: Op, props: Attributes, end: str) -> NumberAttr:
        whole, real = required_number(op, props, f"{end}_int"), required_number(op, props, f"{end}_fp", float)
        element, format = op.type.element.storage, format_of(op, op.type)
        bound = NumberAttr.of(real if isinstance(format, FloatFormat) else format.saturate(whole), element)
        if math.isnan(bound.value) and not math.isnan(real):  # it overflowed a type that has no infinity
            return NumberAttr.of(format.saturate(real), element)
        return bound
