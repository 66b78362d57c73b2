"""How a rewrite is declared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from tosa_fold.ir.graph import Kind, Op, Value

if TYPE_CHECKING:
    from tosa_fold.rewrite.builder import Builder
    from tosa_fold.rewrite.rewriter import Rewriter

Replacement = Value | Sequence[Value] | None
Match = Callable[[Op, "Builder"], Replacement]
Visit = Callable[[Op, "Rewriter"], None]

# The passes that a rule may name. The run with no pass flag is one of them.
FULL = "full"
CANONICALIZE = "canonicalize"
LAYERWISE = "tosa-layerwise-constant-fold"
AGGRESSIVE_LAYERWISE = f"{LAYERWISE}{{aggressive-reduce-constant}}"
REDUCE_TRANSPOSES = "tosa-reduce-transposes"
INFER_SHAPES = "tosa-infer-shapes"
CSE = "cse"
SYMBOL_DCE = "symbol-dce"
GREEDY = (FULL, CANONICALIZE, LAYERWISE)
GREEDY_FLAGS = (CANONICALIZE, LAYERWISE)


class Rule:
    """Its name is its function's and its meaning the first line of the docstring. Only `--fast-math` runs inexact ones.

    `upstream` is the label of the pattern that does the same in `mlir-opt`. What is a fold there has none.
    """

    def __init__(self, function: Match | Visit, passes: Sequence[str], upstream: str, exact: bool) -> None:
        self.name = function.__name__
        self.meaning = (function.__doc__ or "").strip().partition("\n")[0]
        self.passes, self.upstream, self.exact = passes, upstream, exact

    @property
    def is_fold(self) -> bool:
        """Folds are tried before patterns, and `enable-patterns` leaves them on."""
        return CANONICALIZE in self.passes and not self.upstream


class LocalRule(Rule):
    """Looks at one op and returns the values that replace its results, or None. It changes nothing itself."""

    kinds: Sequence[Kind]
    match: Match


class Sweep(Rule):
    """Decides for a whole scope, and makes its changes through the rewriter. One `of_module` sees only modules."""

    visit: Visit
    of_module: bool


def rule(
    *kinds: Kind, passes: Sequence[str] = (FULL,), upstream: str = "", exact: bool = True
) -> Callable[[Match], LocalRule]:
    def declare(match: Match) -> LocalRule:
        declared = LocalRule(match, passes, upstream, exact)
        declared.kinds, declared.match = kinds, match
        return declared

    return declare


def sweep(*, passes: Sequence[str] = (FULL,), of_module: bool = False, exact: bool = True) -> Callable[[Visit], Sweep]:
    def declare(visit: Visit) -> Sweep:
        declared = Sweep(visit, passes, "", exact)
        declared.visit, declared.of_module = visit, of_module
        return declared

    return declare
