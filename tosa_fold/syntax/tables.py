"""Lark's LALR tables for the grammar, loaded as plain text and decoded only as far as a run needs them.

Building them takes a second, so a wheel ships them and a checkout keeps them beside its compiled Python files.
"""

from __future__ import annotations

import contextlib
import os
import re
from binascii import crc32
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, TypeVar

from lark.grammar import NonTerminal
from lark.parsers.lalr_analysis import IntParseTable, Reduce, Shift

K = TypeVar("K")
V = TypeVar("V")
_HERE = os.path.dirname(os.path.abspath(__file__))


class Lazy(dict[K, V]):
    """A dictionary that makes each value when it is first asked for."""

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        return self.setdefault(key, self._make(key))


class Terminal:
    def __init__(self, name: str, first_characters: str, kind: str, pattern: str) -> None:
        self.name, self.first_characters, self._pattern = name, first_characters, pattern
        self.literal = pattern if kind == "literal" else ""
        self.keyword = self.literal[-1:].isalpha()
        self.nests = (self.literal in ("(", "[", "{", "<")) - (self.literal in (")", "]", "}", ">"))

    @cached_property
    def match(self) -> Callable[[str, int, int], re.Match[str] | None]:
        return re.compile(self._pattern, re.ASCII).match


class Rule:
    """`origin` and `expansion` are as Lark's parser wants them. `action` is called with the parts at `arguments`."""

    def __init__(self, origin: str, size: str, action: str, *arguments: str) -> None:
        self.origin, self.expansion = NonTerminal(origin), range(int(size))
        self.action, self.arguments = action, tuple(map(int, arguments))


class Tables:
    def __init__(self, text: str) -> None:
        starts, terminals, self._rules, self._states = (paragraph.split("\n") for paragraph in text.split("\n\n"))
        self.terminals = {each.name: each for each in (Terminal(*line.split("\t")) for line in terminals)}
        self.rules: Lazy[int, Rule] = Lazy(lambda number: Rule(*self._rules[number].split("\t")))
        self.states: Lazy[int, dict[str, Any]] = Lazy(self._actions)
        self._starting_with: Lazy[str, list[Terminal]] = Lazy(
            lambda character: [each for each in self.terminals.values() if character in each.first_characters]
        )
        self.candidates: Lazy[tuple[int, str], list[Terminal]] = Lazy(self._candidates)
        fields = [line.split("\t") for line in starts]
        first, last = ({each[0]: int(each[column]) for each in fields} for column in (1, 2))
        self.lalr = IntParseTable(self.states, first, last)  # type: ignore[no-untyped-call]

    def _actions(self, state: int) -> dict[str, Any]:
        fields = self._states[state].split()
        targets = fields[1::2]
        actions = {to: (Reduce, self.rules[~int(to)]) if to[0] == "-" else (Shift, int(to)) for to in set(targets)}
        return dict(zip(fields[::2], map(actions.__getitem__, targets)))

    def _candidates(self, key: tuple[int, str]) -> list[Terminal]:
        """The terminals that a state accepts and that can start with a character, in the order to try them."""
        state, character = key
        accepted = self.states[state]
        return [each for each in self._starting_with[character] if each.name in accepted]


@cache
def tables() -> Tables:
    package = os.path.dirname(_HERE)
    shipped = _read(os.path.join(package, "grammar", "mlir.tables"))
    return Tables(shipped or _built(os.path.join(os.path.dirname(package), "grammar", "mlir.lark")))


def _built(grammar_path: str) -> str:
    """The tables of a checkout. Whoever can write to their folder can as well replace the code that reads them."""
    with open(grammar_path, encoding="ascii") as file:
        grammar = file.read()
    key = f"{crc32((grammar + _read(os.path.join(_HERE, 'table_builder.py'))).encode())}\n"
    path = os.path.join(_HERE, "__pycache__", "mlir.tables")
    kept = _read(path)
    if kept.startswith(key) and kept.endswith(key):
        return kept[len(key) : -len(key)]
    from tosa_fold.syntax.table_builder import build

    text = build(grammar)
    with contextlib.suppress(OSError):  # a read-only checkout builds them on each run
        os.makedirs(os.path.dirname(path), exist_ok=True)
        aside = f"{path}.{os.urandom(8).hex()}"
        with open(aside, "x", encoding="ascii") as file:
            file.write(key + text + key)
        os.replace(aside, path)
    return text


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode()
    except OSError:
        return ""
