"""How an op is declared.

An op is a function. Its positional parameters are the operands, and its keyword ones the attributes and then the
results; the annotations say what each may be. The body checks how they fit together and returns the result's shape,
or a list if there may be more results than one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tosa_fold.ir.elements import Elements
from tosa_fold.ir.graph import Attributes, Kind, Op, Value
from tosa_fold.ir.types import Shape, ShapeType
from tosa_fold.ops.attribute_kinds import AttributeKind
from tosa_fold.ops.constraints import Constraint
from tosa_fold.ops.slots import OPEN, Invalid, Slot, check, compatible, is_possible, listed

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
        code, defaults = body.__code__, body.__kwdefaults__ or {}
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        asked = {each: body.__annotations__[each].__metadata__[0] for each in names}
        self.operands = names[: code.co_argcount]  # their names
        self._body = body
        self._operands: dict[str, Constraint] = {each: asked.pop(each) for each in self.operands}
        self._results = {each: kind for each, kind in asked.items() if isinstance(kind, Constraint)}
        self._keywords = {each.rstrip("_"): each for each in asked if each not in self._results}
        self.attributes: Mapping[str, AttributeKind] = {  # in the order of LLVM 24's keywords
            name: asked[each].optional() if each in defaults else asked[each] for name, each in self._keywords.items()
        }
        self.defaults = defaults
        # Counted from the end, since only a leading list of operands comes before one whose value matters.
        self._peeks = [
            (at, each.peek) for at, each in enumerate(self._operands.values(), -len(self.operands)) if each.peek
        ]
        DEFINITIONS[name] = self

    def props(self, **values: Any) -> Attributes:
        """Attributes from Python values."""
        return {name: self.attributes[name].wrap(value) for name, value in values.items()}

    def infer(self, operands: Sequence[Value], props: Attributes) -> list[Shape]:
        """As much of each result's shape as the operands tell. Raises an unlocated `FoldError` if they are invalid."""
        return self.examine(operands, props, None)[0]

    def examine(self, operands: Sequence[Value], props: Attributes, results: Sequence[Value] | None) -> Verdict:
        """Raises `Invalid` unless these make a valid op."""
        facts: list[Hashable] = [self, results is None, *props]
        for attribute in props.values():
            facts.append(_outline(attribute) if type(attribute) is Elements else attribute)
        for value in operands:
            facts.append(value.type)
        if self._peeks and len(operands) >= -self._peeks[0][0]:
            for at, peek in self._peeks:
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
        inputs = _share_out("operand", self._operands, operands)
        outputs = _share_out("result", self._results, results)
        arguments = self._attribute_values(props)
        given = _fill("operand", self._operands, inputs, arguments)
        made = _fill("result", self._results, outputs, arguments)
        inferred = self._body(**arguments)
        shapes = inferred if isinstance(inferred, list) else [inferred] * len(made)
        for result, shape in zip(made, shapes):
            if shape is not None:
                wrong = f"expected {result.name} to have the shape [{listed(shape)}], got {result}"
                check(result.has_rank(len(shape)), wrong)
                result.doubt(compatible(shape, result.shape), wrong)
                result.doubt(is_possible(shape), f"{result.name} would have the impossible shape [{listed(shape)}]")
        return shapes, next(filter(None, [slot.objection for slot in given + made]), None)

    def _attribute_values(self, props: Attributes) -> dict[str, Any]:
        values = {}
        for name, kind in self.attributes.items():
            if name in props:
                check(kind.accepts(props[name]), f"attribute '{name}' failed to satisfy constraint: {kind.summary}")
                values[self._keywords[name]] = kind.view(props[name])
            else:
                check(not kind.required, f"requires attribute '{name}'")
        return values


def family(**traits: Any) -> Callable[[Body], Callable[..., OpDef]]:
    """Turns a body into a function that declares an op with it, given a name and any further traits."""
    return lambda body: lambda name, **more: OpDef(name, body, **traits, **more)


def op(name: str, **traits: Any) -> Callable[[Body], OpDef]:
    return lambda body: OpDef(name, body, **traits)


def _outline(elements: Elements) -> Hashable:
    """All that an op's body may look at: never the data."""
    blob = elements.blob
    return elements.type, blob and (blob.data.size if blob.data else -1)


def _share_out(role: str, asked: Mapping[str, Constraint], values: Sequence[Value] | None) -> list[Sequence[Value]]:
    """The values of each parameter. A list takes those that the others leave."""
    if values is None:
        return [[Value(OPEN)] for _ in asked]
    least = sum(not each.variadic for each in asked.values())
    spare = len(values) - least
    if least < len(asked):
        check(spare >= 0, f"expected {least} or more {role}s, but found {len(values)}")
    elif least < 2:
        one = "a single operand" if role == "operand" else "one result"
        check(not spare, f"requires {one if least else f'zero {role}s'}")
    else:
        check(not spare, f"expected {least} {role}s{f', but found {len(values)}' * (role == 'operand')}")
    shares, start = [], 0
    for each in asked.values():
        stop = start + (spare if each.variadic else 1)
        shares.append(values[start:stop])
        start = stop
    return shares


def _fill(
    role: str, asked: Mapping[str, Constraint], shares: list[Sequence[Value]], arguments: dict[str, Any]
) -> list[Slot]:
    slots: list[Slot] = []
    for (name, constraint), values in zip(asked.items(), shares):
        start, peek = len(slots), constraint.peek if role == "operand" else None
        for value in values:
            slot = Slot(name, value.type, peek and peek(value))
            if not (slot.open or constraint.accepts(slot.type)):
                raise Invalid(f"{role} #{len(slots)} must be {constraint.summary}, but got {slot}")
            if peek and isinstance(slot.type, ShapeType):
                check(slot.value is not None, "shape operand is not compile time resolvable")
            slots.append(slot)
        arguments[name] = slots[start:] if constraint.variadic else slots[start]
    return slots
