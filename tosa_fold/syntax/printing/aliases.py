"""The `#map`, `#loc` and other aliases of one output, named and ordered as MLIR does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from tosa_fold.ir.attributes import AffineAttr, Attribute, DistinctAttr
from tosa_fold.ir.locations import Location
from tosa_fold.syntax.printing.marks import Marks


class Alias:
    """One alias. It is `early` if it is defined before the module: only the locations of ops may wait until after."""

    __slots__ = ("children", "depth", "early", "mark", "name", "text")

    def __init__(self, attribute: Attribute, marks: Marks) -> None:
        if isinstance(attribute, Location):
            self.name = "loc"
        elif isinstance(attribute, AffineAttr):
            self.name = attribute.kind
        else:
            self.name = "distinct" if isinstance(attribute, DistinctAttr) else "extern"
        self.mark, self.text, self.depth, self.early = marks.new(lambda: self.name), "", 1, False
        self.children: list[Alias] = []


class AliasTable:
    """The aliases so far, in the order of their first use. `definition` gives the text that one stands for."""

    def __init__(self, marks: Marks, definition: Callable[[Attribute], str]) -> None:
        self._marks, self._definition = marks, definition
        self._aliases: dict[Attribute, Alias] = {}
        self._defining: Alias | None = None

    def use(self, attribute: Attribute, early: bool) -> str:
        if attribute not in self._aliases:
            self._visit(attribute)
        alias = self._aliases[attribute]
        if self._defining:
            self._defining.children.append(alias)
            self._defining.depth = max(self._defining.depth, alias.depth + 1)
        pending = [alias] if early and not self._defining else []
        while pending:
            needed = pending.pop()
            if not needed.early:
                needed.early = True
                pending += needed.children
        return alias.mark

    def _visit(self, root: Attribute) -> None:
        """Numbers parents before their children and defines them after, without recursion: call stacks are deep."""
        outer, pending = self._defining, [(root, False)]
        while pending:
            attribute, ready = pending.pop()
            if ready:
                alias = self._defining = self._aliases[attribute]
                alias.text = self._definition(attribute)
            elif attribute not in self._aliases:
                self._aliases[attribute] = Alias(attribute, self._marks)
                pending.append((attribute, True))
                if isinstance(attribute, Location):
                    pending += [(child, False) for child in reversed(attribute.children)]
        self._defining = outer

    def definitions(self) -> tuple[str, str]:
        """Those before the module and those after it. This gives the aliases their names."""
        counts: Counter[str] = Counter()
        lines: tuple[list[str], list[str]] = [], []
        for alias in sorted(self._aliases.values(), key=lambda alias: (alias.depth, alias.name)):
            counts[alias.name] += 1
            alias.name = f"#{alias.name}{counts[alias.name] - 1 or ''}"
            lines[not alias.early].append(f"{alias.name} = {alias.text}\n")
        return "".join(lines[0]), "".join(lines[1])
