"""How an op is declared."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.graph import Attributes, Kind, Value
from tosa_fold.ir.types import Shape


class AttributeKind:
    """What an op accepts under one attribute name."""

    enum = ""  # such as "tosa.nan_mode"
    required = True

    def wrap(self, value: Any) -> Attribute:
        """The attribute for a Python value. An `Attribute` is returned as it is."""
        raise NotImplementedError


class OpDef(Kind):
    """An op that we know, in its newest form."""

    operands: tuple[str, ...]  # their names
    attributes: Mapping[str, AttributeKind]  # in the order of declaration, which is that of LLVM 24's keywords
    result_names: tuple[str, ...] = ()  # the names that MLIR prints in place of numbers

    def props(self, **values: Any) -> Attributes:
        """Attributes from Python values."""
        return {name: self.attributes[name].wrap(value) for name, value in values.items()}

    def infer(self, operands: Sequence[Value], props: Attributes) -> list[Shape]:
        """As much of each result's shape as the operands tell. Raises an unlocated `FoldError` if they are invalid."""
        raise NotImplementedError
