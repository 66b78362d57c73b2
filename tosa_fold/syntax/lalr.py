"""Lark's LALR parser, with its tables kept as plain text that is decoded only as far as a run needs it.

This is the one file that uses Lark's private parts: its own way to save a parser takes 45 ms longer at each start.
The build hook runs this file on its own, so it imports nothing of the package.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from lark.exceptions import UnexpectedToken as UnexpectedToken
from lark.grammar import NonTerminal, Rule
from lark.lexer import PatternStr, TerminalDef
from lark.parsers.lalr_analysis import IntParseTable, Reduce, Shift
from lark.parsers.lalr_parser_state import ParseConf, ParserState

K = TypeVar("K")
V = TypeVar("V")
_STARTS = ["file", "flat_form", "attribute", "plain_type", "tensor_type", "literal", "trailing_location"]
_ALPHABET = [chr(code) for code in range(33, 128)]  # the last stands for every other character
_REGEX_PART = r"(?s)(\(\?<!..\)|\(\?[:=!]|\{[\d,]+\}|[()|*+?])|\\.|\[(?:\\.|[^\]])+\]|."  # an operator, or an atom


class Lazy(dict[K, V]):
    """A dictionary that makes each value when it is first asked for."""

    def __init__(self, make: Callable[[K], V]) -> None:
        self._make = make

    def __missing__(self, key: K) -> V:
        return self.setdefault(key, self._make(key))


class Token:
    """A piece of the text. `type` names its terminal, and `value` is what the reader made of a phrase."""

    __slots__ = ("position", "text", "type", "value")
    value: Any

    def __init__(self, type: str, text: str, position: int) -> None:
        self.type, self.text, self.position = type, text, position


class Terminal:
    """A kind of token: a `literal`, or else a pattern, which is compiled only if the text could start it."""

    def __init__(self, name: str, first_characters: str, literal: str, pattern: str) -> None:
        self.name, self.first_characters, self.literal, self._pattern = name, first_characters, literal, pattern
        self.is_keyword = literal[-1:].isalpha()
        self.nests = (literal in ("(", "[", "{", "<")) - (literal in (")", "]", "}", ">"))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._pattern, re.ASCII)


class Production:
    """One alternative of a rule. `action` is called with the parts at `arguments`, where -1 is an absent part."""

    def __init__(self, origin: str, size: str, action: str, *arguments: str) -> None:
        self.origin, self.expansion = NonTerminal(origin), range(int(size))  # as Lark's parser wants them
        self.action, self.arguments = action, tuple(map(int, arguments))


class Tables:
    """The tables that `build` wrote. `candidates` lists the terminals to try for a state and a first character."""

    def __init__(self, text: str) -> None:
        starts, terminals, productions, self._rows = (paragraph.split("\n") for paragraph in text.split("\n\n"))
        self.terminals = {line.partition("\t")[0]: Terminal(*line.split("\t")) for line in terminals}
        self._productions: Lazy[int, Production] = Lazy(lambda number: Production(*productions[number].split("\t")))
        self._states: Lazy[int, dict[str, Any]] = Lazy(self._actions)
        self._starting_with: Lazy[str, list[Terminal]] = Lazy(
            lambda character: [found for found in self.terminals.values() if character in found.first_characters]
        )
        self.candidates: Lazy[tuple[int, str], list[Terminal]] = Lazy(
            lambda key: [found for found in self._starting_with[key[1]] if found.name in self._states[key[0]]]
        )
        first, last = (dict(zip(_STARTS, map(int, line.split()))) for line in starts)
        self._table = IntParseTable(self._states, first, last)  # type: ignore[no-untyped-call]

    def _actions(self, state: int) -> dict[str, Any]:
        fields = self._rows[state].split()
        targets = fields[1::2]
        kinds = {to: (Reduce, self._productions[~int(to)]) if to[0] == "-" else (Shift, int(to)) for to in {*targets}}
        return dict(zip(fields[::2], map(kinds.__getitem__, targets)))

    def starter(self, callback_for: Callable[[Production], Any]) -> Callable[[str], tuple[list[int], Any]]:
        """A function that starts a parse at a rule, and gives its stack of states and the function to feed."""
        callbacks: Any = Lazy(callback_for)
        callbacks[None] = None  # Lark would take an empty dictionary for none
        settings: Lazy[str, Any] = Lazy(lambda rule: ParseConf(self._table, callbacks, rule))

        def start(rule: str) -> tuple[list[int], Any]:
            parser: Any = ParserState(settings[rule], None)  # type: ignore[arg-type]
            return parser.state_stack, parser.feed_token

        return start

    def expected(self, states: list[int]) -> Iterator[Terminal]:
        """What can come next. A state lists what follows it in any context, so each terminal is tried on a copy."""
        for name in filter(self.terminals.__contains__, self._states[states[-1]]):
            trial: Any = ParserState(ParseConf(self._table, {}, "file"), None, [*states], [*states])  # type: ignore[arg-type]
            with suppress(UnexpectedToken):
                trial.feed_token(Token(name, "", 0))
                yield self.terminals[name]


def build(grammar: str) -> str:
    """Four paragraphs: start and end states, terminals, productions and states. A line is an item, with tabs in it."""
    from lark.lark import Lark

    lark = Lark(grammar, parser="lalr", start=_STARTS)
    table = lark.parser.parser._parse_table
    # Lark's numbers differ from run to run. Ours are given in the order of first use.
    states: Lazy[int, int] = Lazy(lambda _: len(states))
    rules: Lazy[Rule, int] = Lazy(lambda _: len(rules))
    ends = [[states[found[start]] for start in _STARTS] for found in (table.start_states, table.end_states)]
    rows: list[list[str]] = []
    while len(rows) < len(states):
        actions = sorted(table.states[[*states][len(rows)]].items())
        rows.append([f"{symbol} {states[to] if kind is Shift else ~rules[to]}" for symbol, (kind, to) in actions])
    paragraphs: list[Any] = [
        ends,
        map(_terminal, sorted(lark.terminals, key=_precedence)),
        map(_production, rules),
        rows,
    ]
    return "\n\n".join("\n".join("\t".join(map(str, line)) or "\t" for line in lines) for lines in paragraphs)


def _precedence(terminal: TerminalDef) -> tuple[int, int, str]:
    is_literal = isinstance(terminal.pattern, PatternStr)
    return -terminal.priority, -len(terminal.pattern.value) if is_literal else 0, terminal.name


def _terminal(terminal: TerminalDef) -> tuple[str, ...]:
    pattern = terminal.pattern.to_regexp().replace("\n", r"\n").replace("\r", r"\r").replace("\t", r"\t")
    # If each atom may also match the end of the text, the pattern matches every beginning of what it matched.
    beginning = re.sub(_REGEX_PART, lambda part: part[1] or rf"(?:{part[0]}|\Z)", pattern).replace("(?!", "(?!(?!)")
    first = "".join(filter(re.compile(beginning, re.ASCII).fullmatch, _ALPHABET))
    return terminal.name, first, terminal.pattern.value if isinstance(terminal.pattern, PatternStr) else "", pattern


def _production(rule: Rule) -> tuple[object, ...]:
    name, symbols, arguments = str(rule.origin.name), enumerate(rule.expansion), []
    for is_absent in rule.options.empty_indices or [False] * len(rule.expansion):
        index, symbol = (-1, None) if is_absent else next(symbols)
        if rule.options.keep_all_tokens or not getattr(symbol, "filter_out", False):
            arguments.append(index)
    action = rule.alias or ("<same>" if rule.options.expand1 else name)
    if name.startswith(("list{", "many{")):
        action = "appended" if rule.expansion[0] == rule.origin else "alone"
    return name, len(rule.expansion), action, *arguments
