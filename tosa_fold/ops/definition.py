"""How an op is declared.

An op is a function. Its positional parameters are the operands, and its keyword ones the attributes and then the
results; the annotations say what each may be. The body checks how they fit together and returns the result's shape,
or a list if there may be more results than one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Kind, Op, Value, add_accessor
from tosa_fold.ir.types import Shape
from tosa_fold.ops.attribute_kinds import AttributeKind
from tosa_fold.ops.signature import Signature
from tosa_fold.ops.slots import check, compatible, is_possible, listed

if TYPE_CHECKING:
    from tosa_fold.ops.symbols import Symbols

__all__ = ["DEFINITIONS", "AttributeKind", "OpDef", "family", "op"]

Body = Callable[..., Shape | list[Shape]]
Verdict = tuple[list[Shape], str | None]  # the results' shapes, and what the specification has against the op
DEFINITIONS: dict[str, OpDef] = {}
_REMEMBERED = 8192
_verdicts: dict[Hashable, Verdict] = {}  # layers repeat


class OpDef(Kind):
    """An op that we know, in its newest form. Traits that are not given keep the values of this class."""

    pure = True
    result_names: tuple[str, ...] = ()  # the names that MLIR prints in place of numbers
    regions: tuple[str, ...] = ()  # their names
    in_context: Callable[[Op, Symbols], None] | None = None  # checks what types and attributes alone cannot tell

    def __init__(self, name: str, body: Body, **traits: Any) -> None:
        super().__init__(name)
        vars(self).update(traits)
        self._body = body
        self.defaults = body.__kwdefaults__ or {}
        DEFINITIONS[name] = self
        for parameter in body.__annotations__:
            add_accessor(parameter)

    @cached_property
    def _signature(self) -> Signature:
        return Signature(self._body)

    @cached_property
    def places(self) -> Mapping[str, int | slice]:  # type: ignore[override]
        return self._signature.operands.places()

    @cached_property
    def attributes(self) -> Mapping[str, AttributeKind]:  # type: ignore[override]
        """In the order of declaration, which is that of LLVM 24's keywords."""
        return self._signature.attributes

    def props(self, **values: Any) -> Attributes:
        """Attributes from Python values."""
        return {name: self.attributes[name].wrap(value) for name, value in values.items()}

    def infer(self, operands: Sequence[Value], props: Attributes) -> list[Shape]:
        """As much of each result's shape as the operands tell. Raises an unlocated `FoldError` if they are invalid."""
        return list(self.examine(operands, props, None)[0])

    def examine(self, operands: Sequence[Value], props: Attributes, results: Sequence[Value] | None) -> Verdict:
        """Raises `Invalid` unless these make a valid op."""
        facts: list[Hashable] = [self, results is None, *props]
        for attribute in props.values():
            facts.append(_outline(attribute) if type(attribute) is Elements else attribute)
        for value in operands:
            facts.append(value.type)
        peeks = self._signature.peeks
        if peeks and len(operands) >= -peeks[0][0]:
            for at, peek in peeks:
                facts.append(peek(operands[at]))
        facts.append(self)
        for value in results or ():
            facts.append(value.type)
        key = tuple(facts)
        verdict = _verdicts.get(key)
        if verdict is None:
            if len(_verdicts) >= _REMEMBERED:
                _verdicts.clear()
            verdict = _verdicts[key] = self._examine(operands, props, results)
        return verdict

    def _examine(self, operands: Sequence[Value], props: Attributes, results: Sequence[Value] | None) -> Verdict:
        arguments, given, made = self._signature.bind(operands, props, results)
        inferred = self._body(**arguments)
        shapes = inferred if isinstance(inferred, list) else [inferred] * len(made)
        for result, shape in zip(made, shapes):
            if shape is not None and shape != result.shape:
                wrong = f"expected {result.name} to have the shape [{listed(shape)}], got {result}"
                check(compatible(shape, result.shape), wrong)
                if self.name.startswith("tosa."):  # other dialects have empty tensors
                    result.demand(
                        is_possible(shape), f"{result.name} would have the impossible shape [{listed(shape)}]"
                    )
        return shapes, next(filter(None, [slot.objection for slot in given + made]), None)


def family(**traits: Any) -> Callable[[Body], Callable[..., OpDef]]:
    """Turns a body into a function that declares an op with it, given a name and any further traits."""
    return lambda body: lambda name, **more: OpDef(name, body, **traits, **more)


def op(name: str, **traits: Any) -> Callable[[Body], OpDef]:
    return lambda body: OpDef(name, body, **traits)


def _outline(elements: Elements) -> Hashable:
    """All that an op's body may look at: never the data."""
    blob = elements.blob
    return elements.type, blob and (blob.data.size if blob.data else -1)
