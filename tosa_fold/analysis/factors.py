"""A sparse solver for equations between unknown factors, such as `a * b / c = 0.5`: linear ones in the logarithms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from tosa_fold.ir.graph import Value

Powers = dict[Value, float]  # a product of unknowns, each to its power
Factor = Any  # a NumPy scalar, or a vector with one number for each channel

_MAX_UNKNOWNS = 8  # in one equation; so solving stays linear in the size of the graph
_MANY = 32  # dependents, beyond which an unknown is the pivot only if it is the cheapest


class _Product(NamedTuple):
    powers: Powers
    factor: Factor


class Factors:
    """One unknown for each value, solved by elimination as equations come in. What they leave free is 1.

    Where there is a choice, the pivot is the unknown whose change `costs` least, with all that depend on it.
    """

    def __init__(self, costs: Mapping[Value, int]) -> None:
        self._costs = dict(costs)
        self._solved: dict[Value, _Product] = {}  # in terms of the free ones
        self._dependents: dict[Value, set[Value]] = defaultdict(set)

    def of(self, powers: Powers) -> Factor:
        return self._reduced(powers, 1.0).factor

    def require_one(self, powers: Powers) -> None:
        """Add that a product is 1. All such equations have to come first: then they cannot conflict."""
        product = self._reduced(powers, 1.0)
        if len(product.powers) > _MAX_UNKNOWNS:
            for unknown in product.powers:
                self._eliminate(unknown, _Product({unknown: 1}, 1.0))
        elif product.powers:
            self._eliminate(min(product.powers, key=self._costs.__getitem__), product)

    def try_one(self, powers: Powers, factor: Factor, in_order: bool) -> bool:
        """Add that a product times `factor` is 1, if that is still open.

        With `in_order` the first unknown is the pivot whatever it costs, unless many others depend on it.
        """
        product = self._reduced(powers, factor)
        if not 0 < len(product.powers) <= _MAX_UNKNOWNS:
            return False
        first = next(iter(product.powers))
        is_first = in_order and len(self._dependents[first]) < _MANY
        self._eliminate(first if is_first else min(product.powers, key=self._costs.__getitem__), product)
        return True

    def _reduced(self, powers: Powers, factor: Factor) -> _Product:
        """The same product in terms of the free unknowns."""
        free: Powers = defaultdict(float)
        for unknown, power in powers.items():
            if unknown in self._solved:
                solved = self._solved[unknown]
                factor = factor * solved.factor**power
                for other, inner in solved.powers.items():
                    free[other] += inner * power
            else:
                free[unknown] += power
        return _Product({unknown: power for unknown, power in free.items() if abs(power) > 1e-9}, factor)

    def _eliminate(self, pivot: Value, one: _Product) -> None:
        root = -1 / one.powers[pivot]
        others = {unknown: power * root for unknown, power in one.powers.items() if unknown is not pivot}
        self._solved[pivot] = _Product(others, one.factor**root)
        dependents = self._dependents.pop(pivot, set())
        for dependent in dependents:
            self._solved[dependent] = self._reduced(*self._solved[dependent])
        for unknown in others:
            self._dependents[unknown].update(dependents, [pivot])
            self._costs[unknown] += self._costs[pivot]
