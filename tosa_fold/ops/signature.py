"""An op's operands, attributes and results, as the parameters of its body declare them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tosa_fold.ir.graph import Attributes, Value
from tosa_fold.ir.types import ShapeType
from tosa_fold.ops.attribute_kinds import AttributeKind
from tosa_fold.ops.constraints import Constraint
from tosa_fold.ops.slots import UNRESOLVED, Invalid, Slot, check


class Group:
    """An op's operands, or its results. At most one parameter is a list, and takes what the others leave."""

    def __init__(self, role: str, constraints: Mapping[str, Constraint]) -> None:
        self.role, self.constraints = role, constraints
        self.least = sum([not constraint.variadic for constraint in constraints.values()])

    def places(self) -> dict[str, int | slice]:
        """Where each parameter stands among the values. Those after a list count from the end."""
        places: dict[str, int | slice] = {}
        count, base = len(self.constraints), 0
        for place, (name, constraint) in enumerate(self.constraints.items()):
            places[name] = slice(place, place + 1 - count or None) if constraint.variadic else place - base
            base = count if constraint.variadic else base
        return places

    def check_count(self, count: int) -> None:
        least, role = self.least, self.role
        if least < len(self.constraints):
            check(count >= least, f"expected {least} or more {role}s, but found {count}")
        elif count != least:
            if least == 1:
                raise Invalid("requires a single operand" if role == "operand" else "requires one result")
            found = f", but found {count}" if role == "operand" else ""
            raise Invalid(f"expected {least} {role}s{found}" if least else f"requires zero {role}s")

    def fill(self, values: Sequence[Value], arguments: dict[str, Any]) -> list[Slot]:
        """Checks the values against their constraints, and adds them to the body's arguments."""
        slots: list[Slot] = []
        for name, constraint in self.constraints.items():
            start, read = len(slots), constraint.read_constant if self.role == "operand" else None
            for value in values[start : start + (len(values) - self.least if constraint.variadic else 1)]:
                slot = Slot(name, value.type, read and read(value))
                if not (slot.is_unresolved or constraint.accepts(slot.type)):
                    raise Invalid(f"{self.role} #{len(slots)} must be {constraint.summary}, but got {slot}")
                if read and isinstance(slot.type, ShapeType):
                    check(slot.value is not None, "shape operand is not compile time resolvable")
                slots.append(slot)
            arguments[name] = slots[start:] if constraint.variadic else slots[start]
        return slots


class Signature:
    """The parameters of an op's body, read from its annotations without `inspect`, which is slow to import."""

    def __init__(self, body: Callable[..., Any]) -> None:
        declared = [(name, hint.__metadata__[0]) for name, hint in body.__annotations__.items() if name != "return"]
        operands, keywords = declared[: body.__code__.co_argcount], dict(declared[body.__code__.co_argcount :])
        self.operands = Group("operand", dict(operands))
        self.results = Group("result", {name: kind for name, kind in keywords.items() if isinstance(kind, Constraint)})
        self._keywords = {name.rstrip("_"): name for name in keywords if name not in self.results.constraints}
        self.attributes: Mapping[str, AttributeKind] = {
            name: keywords[keyword]._replace(required=keyword not in (body.__kwdefaults__ or ()))
            for name, keyword in self._keywords.items()
        }
        # Counted from the end, since a list of operands may come before one whose value matters, but never after.
        places = enumerate(self.operands.constraints.values(), -len(operands))
        self.constant_operands = [
            (at, constraint.read_constant) for at, constraint in places if constraint.read_constant
        ]

    def bind(
        self, operands: Sequence[Value], props: Attributes, results: Sequence[Value] | None
    ) -> tuple[dict[str, Any], list[Slot], list[Slot]]:
        """The body's arguments, and among them the operands and the results. Raises `Invalid` if any is unfit."""
        if results is None:
            results = [Value(UNRESOLVED) for _ in self.results.constraints]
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
