"""The names that MLIR gives to values when it prints them."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.ir import strings
from tosa_fold.ir.attributes import BoolAttr, NumberAttr, SymbolAttr
from tosa_fold.ir.graph import Op, Region, Value
from tosa_fold.ir.types import IntegerType
from tosa_fold.syntax.document import SHADOW

_SUGGESTIONS = {
    "func.constant": ("f",),
    "arith.mulsi_extended": ("low", "high"),
    "arith.mului_extended": ("low", "high"),
    "arith.addui_extended": ("sum", "overflow"),
}
_BY_ATTRIBUTE = ("arith.constant", "ml_program.global_load", "ml_program.global_load_const")


class Names:
    """The name of each value inside `top`.

    A region is numbered whole before those inside it. Sibling regions reuse numbers, except in generic form.
    """

    def __init__(self, top: Op, generic: bool) -> None:
        self.of: dict[Value, str] = {}
        self.groups: dict[Op, str] = {}  # what stands before the `=` of an op with several results
        self._generic = generic
        self._taken: set[str] = set()
        self._value = self._argument = self._conflict = 0
        self._name_results(top, [])
        for region in reversed(top.regions):
            self._name_region(region)

    def _name_region(self, region: Region) -> None:
        before = self._value, self._argument, self._conflict
        taken: list[str] = []
        inner: list[Region] = []
        names = self.of
        for block in region:
            for argument in block.arguments:
                if block is region[0]:
                    names[argument] = self._unique(f"arg{self._argument}", taken)
                    self._argument += 1
                else:
                    names[argument] = self._number()
            op = block.first
            while op is not None:
                results = op.results
                if len(results) == 1 and op.kind.name[:5] == "tosa.":
                    names[results[0]] = f"%{self._value}"
                    self._value += 1
                elif op.kind is SHADOW:
                    names[results[0]] = names[op.operands[0]]
                else:
                    self._name_results(op, taken)
                inner += op.regions
                op = op.next
        for nested in reversed(inner):
            self._name_region(nested)
        self._taken.difference_update(taken)
        if not self._generic:
            self._value, self._argument, self._conflict = before

    def _name_results(self, op: Op, taken: list[str]) -> None:
        suggested = () if self._generic else _suggestions(op)
        if len(suggested) == len(op.results):
            names = [self._unique(name, taken) for name in suggested]
            self.groups[op] = ", ".join(names)
        elif len(op.results) > 1:
            number = self._number()
            names = [f"{number}#{index}" for index in range(len(op.results))]
            self.groups[op] = f"{number}:{len(names)}"
        else:
            names = [self._number() for _ in op.results]
        self.of.update(zip(op.results, names))

    def _number(self) -> str:
        self._value += 1
        return f"%{self._value - 1}"

    def _unique(self, suggestion: str, taken: list[str]) -> str:
        name = suggestion
        while name in self._taken:
            name = f"{suggestion}_{self._conflict}"
            self._conflict += 1
        self._taken.add(name)
        taken.append(name)
        return f"%{name}"


def _suggestions(op: Op) -> Sequence[str]:
    name = op.kind.name
    if name not in _BY_ATTRIBUTE:
        return _SUGGESTIONS.get(name) or getattr(op.kind, "result_names", ())
    value = op.props.get("value") or op.props.get("global")
    if isinstance(value, SymbolAttr):
        return [_identifier(value.path[-1])] if value.path[-1] else ()
    if isinstance(value, BoolAttr):
        return ["true" if value.value else "false"]
    if isinstance(value, NumberAttr) and isinstance(value.value, int):
        return [f"c{value.value}_{value.type}" if isinstance(value.type, IntegerType) else f"c{value.value}"]
    return ["cst"]


def _identifier(name: str) -> str:
    kept = [
        chr(byte) if bytes([byte]).isalnum() or byte in b"$._-" else f"{byte:X}"
        for byte in strings.to_bytes(name.replace(" ", "_"))
    ]
    text = "".join(kept)
    return f"_{text}" if text[0].isdigit() else text
