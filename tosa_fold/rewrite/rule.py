"""How a rewrite is declared. A rule says what is equal to what; the lists that name it say when it runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import ModuleType

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.rewrite.builder import Builder

Match = Callable[[Op, Builder], Value | Sequence[Value] | None]
Visit = Callable[..., None]  # takes an op, the rewriter, and perhaps settings


class Rule:
    """A named rewrite. The first line of its docstring is its law.

    The full job runs one that is not `exact` only under `--fast-math`. One that `rounds` changes the last digits of
    floats, and runs all the same where a target needs it.
    """

    def __init__(self, function: Match | Visit, exact: bool, rounds: bool) -> None:
        self.name, self.module, self.exact, self.rounds = function.__name__, function.__module__, exact, rounds
        self.meaning = (function.__doc__ or "").strip().partition("\n")[0]


class LocalRule(Rule):
    """A rule that looks at one op and returns the values that replace its results, or None. It changes nothing."""

    def __init__(self, match: Match, kinds: Sequence[Kind], exact: bool, rounds: bool) -> None:
        super().__init__(match, exact, rounds)
        self.match, self.kinds = match, kinds


class Sweep(Rule):
    """A rule that decides for a whole function, or if `of_module` for a module, and has the rewriter change it.

    With `kinds`, it has nothing to do in a function without such an op. With `resume` it goes on from any op that
    a rule has given a constant first operand, without waiting for a round.
    """

    def __init__(
        self, visit: Visit, kinds: Sequence[Kind], resume: Visit | None, of_module: bool, exact: bool, rounds: bool
    ) -> None:
        super().__init__(visit, exact, rounds)
        self.visit, self.kinds, self.resume, self.of_module = visit, kinds, resume, of_module


def rule(*kinds: Kind, exact: bool = True, rounds: bool = False) -> Callable[[Match], LocalRule]:
    return lambda match: LocalRule(match, kinds, exact, rounds)


def sweep(
    *kinds: Kind, resume: Visit | None = None, of_module: bool = False, exact: bool = True, rounds: bool = False
) -> Callable[[Visit], Sweep]:
    return lambda visit: Sweep(visit, kinds, resume, of_module, exact, rounds)


def local_rules(*modules: ModuleType) -> list[LocalRule]:
    """The local rules that the modules define, in the order of their files."""
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, LocalRule) and member.module == module.__name__
    ]
