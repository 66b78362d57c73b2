"""How an op is declared.

An op is a function. Its positional parameters are the operands, and its keyword ones the attributes and then the
results; the annotations say what each may be. The body checks how they fit together and returns the result's shape,
or a list if there may be more results than one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Kind, Op, Value, add_accessor
from tosa_fold.ir.types import Shape
from tosa_fold.ops.attribute_kinds import AttributeKind
from tosa_fold.ops.dims import compatible, is_possible, listed
from tosa_fold.ops.signature import Signature
from tosa_fold.ops.slots import check
from tosa_fold.ops.symbols import Symbols

Body = Callable[..., Shape | list[Shape]]
Inferred = tuple[list[Shape], str | None]  # the results' shapes, and how the op violates the specification if it does
DEFINITIONS: dict[str, OpDef] = {}
_memo: ContextVar[dict[Hashable, Inferred]] = ContextVar("memo")


class OpDef(Kind):
    """An op that we know, in its newest form. Its traits are the attributes of this class and of `Kind`."""

    pure = True
    result_names: tuple[str, ...] = ()  # the names that MLIR prints in place of numbers
    regions: tuple[str, ...] = ()  # their names
    in_context: Callable[[Op, Symbols], None] | None = None  # checks what types and attributes alone cannot tell

    def __init__(self, name: str, body: Body, **traits: Any) -> None:
        super().__init__(name)
        for trait, value in traits.items():
            getattr(OpDef, trait)  # a misspelt one raises
            setattr(self, trait, value)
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
        """The attributes by name, in the order of declaration, which is that of LLVM 24's keywords."""
        return self._signature.attributes

    def has_attribute(self, name: str) -> bool:
        """`name in self.attributes`, without the cost of reading the signature of an op that has no such parameter."""
        return name in self._body.__annotations__ and name in self.attributes

    def props(self, **values: Any) -> Attributes:
        """Attributes from Python values."""
        return {name: self.attributes[name].wrap(value) for name, value in values.items()}

    def check_signature(self, op: Op) -> None:
        """Raises `Invalid` if an operand, an attribute or a result is unfit by itself."""
        self._signature.bind(op.operands, op.props, op.results)

    def infer(self, operands: Sequence[Value], props: Attributes) -> list[Shape]:
        """As much of each result's shape as the operands tell. Raises an unlocated `FoldError` if they are invalid."""
        return list(self.verify_and_infer(operands, props, None)[0])

    def verify_and_infer(
        self, operands: Sequence[Value], props: Attributes, results: Sequence[Value] | None
    ) -> Inferred:
        """Raises `Invalid` unless these make a valid op. Without `results`, their types are yet to be chosen."""
        facts: list[Hashable] = [self, results is None, *props]  # the memo's key: all that the body can see
        for attribute in props.values():
            facts.append(_outline(attribute) if type(attribute) is Elements else attribute)
        for value in operands:
            facts.append(value.type)
        constants = self._signature.constant_operands
        if constants and len(operands) >= -constants[0][0]:
            for at, read in constants:
                facts.append(read(operands[at]))
        facts.append(self)  # parts the operands from the results
        for value in results or ():
            facts.append(value.type)
        key, memo = tuple(facts), _memo.get({})
        return memo.get(key) or memo.setdefault(key, self._run_body(operands, props, results))

    def _run_body(self, operands: Sequence[Value], props: Attributes, results: Sequence[Value] | None) -> Inferred:
        arguments, given, made = self._signature.bind(operands, props, results)
        inferred = self._body(**arguments)
        shapes = inferred if isinstance(inferred, list) else [inferred] * len(made)
        for result, shape in zip(made, shapes):
            if shape is not None and shape != result.shape:
                wrong = f"expected {result.name} to have the shape [{listed(shape)}], got {result}"
                check(compatible(shape, result.shape), wrong)
                if self.dialect == "tosa":  # other dialects have empty tensors
                    impossible = f"{result.name} would have the impossible shape [{listed(shape)}]"
                    result.check_or_require(is_possible(shape), impossible)
        return shapes, next(filter(None, [slot.violation for slot in given + made]), None)


@contextmanager
def memoized() -> Iterator[None]:
    """Within this, ops that are alike are verified once. Layers repeat, and each op is verified several times."""
    token = _memo.set({})
    try:
        yield
    finally:
        _memo.reset(token)


def family(**traits: Any) -> Callable[[Body], Callable[..., OpDef]]:
    """Turns a body into a function that declares an op with it, given a name and any further traits."""
    return lambda body: lambda name, **more: OpDef(name, body, **traits, **more)


def op(name: str, **traits: Any) -> Callable[[Body], OpDef]:
    """Declares an op with the body that it decorates."""
    return lambda body: OpDef(name, body, **traits)


def is_movable(op: Op) -> bool:
    """Whether an op means the same in another function or region. One of an unknown dialect may not."""
    return isinstance(op.kind, OpDef) or op.kind.dialect in ("tosa", "arith", "func")


def _outline(elements: Elements) -> Hashable:
    """What an op's body may know of a constant: its type and its size, never its data."""
    blob = elements.blob
    return elements.type, blob and (blob.data.size if blob.data else -1)
