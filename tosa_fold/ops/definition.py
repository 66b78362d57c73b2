"""How an op is declared."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tosa_fold.ir.attributes import Attribute
from tosa_fold.ir.graph import Attributes, Kind, Value
from tosa_fold.ir.types import Shape
from tosa_fold.ops.attribute_kinds import AttributeKind


__all__ = ["DEFINITIONS", "AttributeKind", "OpDef", "op"]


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


DEFINITIONS: dict[str, OpDef] = {}


def op(name: str, **traits: Any) -> Callable[[Any], OpDef]:
    def declare(body: Any) -> OpDef:
        made = DEFINITIONS[name] = OpDef(name)
        code, defaults = body.__code__, body.__kwdefaults__ or {}
        made.operands = code.co_varnames[: code.co_argcount]
        kinds = {each: body.__annotations__[each].__metadata__[0] for each in code.co_varnames[code.co_argcount :]}
        made.attributes = {k.rstrip("_"): v.optional() if k in defaults else v for k, v in kinds.items()}
        vars(made).update({"pure": True, "defaults": defaults, **traits})
        return made

    return declare
