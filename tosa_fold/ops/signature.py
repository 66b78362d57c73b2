"""An op's operands, attributes and results, as the parameters of its body declare them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tosa_fold.ir.graph import Attributes, Value
from tosa_fold.ir.types import ShapeType
from tosa_fold.ops.attribute_kinds import AttributeKind
from tosa_fold.ops.constraints import Constraint
from tosa_fold.ops.slots import OPEN, Invalid, Slot, check


class Group:
    """An op's operands, or its results. At most one parameter is a list, and takes what the others leave."""

    def __init__(self, role: str, asked: Mapping[str, Constraint]) -> None:
        self.role, self.asked = role, asked
        self.least = sum([not each.variadic for each in asked.values()])

    def places(self) -> dict[str, int | slice]:
        """Where each parameter stands among the values. Those after a list count from the end."""
        places: dict[str, int | slice] = {}
        count, base = len(self.asked), 0
        for place, (name, constraint) in enumerate(self.asked.items()):
            places[name] = slice(place, place + 1 - count or None) if constraint.variadic else place - base
            base = count if constraint.variadic else base
        return places

    def check_count(self, count: int) -> None:
        least, role = self.least, self.role
        if least < len(self.asked):
            check(count >= least, f"expected {least} or more {role}s, but found {count}")
        elif count != least:
            if least == 1:
                raise Invalid("requires a single operand" if role == "operand" else "requires one result")
            found = f", but found {count}" if role == "operand" else ""
            raise Invalid(f"expected {least} {role}s{found}" if least else f"requires zero {role}s")

    def fill(self, values: Sequence[Value], arguments: dict[str, Any]) -> list[Slot]:
        slots: list[Slot] = []
        for name, constraint in self.asked.items():
            start, peek = len(slots), constraint.peek if self.role == "operand" else None
            for value in values[start : start + (len(values) - self.least if constraint.variadic else 1)]:
                slot = Slot(name, value.type, peek and peek(value))
                if not (slot.open or constraint.accepts(slot.type)):
                    raise Invalid(f"{self.role} #{len(slots)} must be {constraint.summary}, but got {slot}")
                if peek and isinstance(slot.type, ShapeType):
                    check(slot.value is not None, "shape operand is not compile time resolvable")
                slots.append(slot)
            arguments[name] = slots[start:] if constraint.variadic else slots[start]
        return slots


class Signature:
    def __init__(self, body: Callable[..., Any]) -> None:
        code, defaults = body.__code__, body.__kwdefaults__ or {}
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        asked = {each: body.__annotations__[each].__metadata__[0] for each in names}
        operands = {each: asked.pop(each) for each in names[: code.co_argcount]}
        self.operands = Group("operand", operands)
        self.results = Group("result", {each: kind for each, kind in asked.items() if isinstance(kind, Constraint)})
        self._keywords = {each.rstrip("_"): each for each in asked if each not in self.results.asked}
        self.attributes: Mapping[str, AttributeKind] = {
            name: asked[each].optional() if each in defaults else asked[each] for name, each in self._keywords.items()
        }
        # Counted from the end, since a list of operands may come before one whose value matters, but never after.
        self.peeks = [(at, each.peek) for at, each in enumerate(operands.values(), -len(operands)) if each.peek]

    def bind(
        self, operands: Sequence[Value], props: Attributes, results: Sequence[Value] | None
    ) -> tuple[dict[str, Any], list[Slot], list[Slot]]:
        """The body's arguments, and among them the operands and the results. Raises `Invalid` if any is unfit."""
        if results is None:
            results = [Value(OPEN) for _ in self.results.asked]
        self.results.check_count(len(results))
        self.operands.check_count(len(operands))
        arguments: dict[str, Any] = {}
        for name, kind in self.attributes.items():
            attribute = props.get(name)
            if attribute is None:
                check(not kind.required, f"requires attribute '{name}'")
            elif kind.accepts(attribute):
                arguments[self._keywords[name]] = kind.view(attribute)
            else:
                raise Invalid(f"attribute '{name}' failed to satisfy constraint: {kind.summary}")
        return arguments, self.operands.fill(operands, arguments), self.results.fill(results, arguments)
