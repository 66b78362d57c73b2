"""What the text of an op says, apart from its results' names and its location."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import NO_ATTRIBUTES, Attributes, Kind, Region
from tosa_fold.ir.types import Type
from tosa_fold.ir.written import Written
from tosa_fold.syntax.lalr import Token

_FULL_NAMES = {name: f"func.{name}" for name in ("return", "call", "call_indirect", "constant")}
_FULL_NAMES |= {name: f"builtin.{name}" for name in ("module", "unrealized_conversion_cast")}
_UNEQUAL = "number of operands and types do not match"


class Form:
    """An op whose operands are still names. Ops that are written alike are all made from one form."""

    written: Written | None = None
    kind: Kind | None = None  # of a verbatim op, which has as many results as are named
    successors: Sequence[Token] = ()

    def __init__(
        self,
        name: Token,
        operands: Sequence[Token] | None = None,
        inputs: Sequence[Type] = (),
        results: Sequence[Type] = (),
        props: Attributes | None = None,
        attrs: Attributes | None = None,
        regions: Sequence[Region] = (),
    ) -> None:
        self.name, self.position, self.operands = _FULL_NAMES.get(name.text, name.text), name.position, operands or ()
        self.inputs, self.results, self.regions = inputs, results, regions
        self.props, self.attrs = props or NO_ATTRIBUTES, attrs or NO_ATTRIBUTES
        if len(self.operands) != len(inputs):
            counts = f"got {len(self.operands)} operands and {len(inputs)} types"
            raise FoldError(f"custom op '{self.name}' {_UNEQUAL}: {counts}", name.position)

    def with_types(self, inputs: Sequence[Type], results: Sequence[Type]) -> Form:
        form = Form(Token("", self.name, self.position), self.operands, inputs, results, self.props, self.attrs)
        form.name, form.written = self.name, self.written
        return form
