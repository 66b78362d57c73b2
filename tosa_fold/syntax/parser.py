"""Cuts the text into tokens, feeds them to Lark's LALR parser, and routes each rule to the method of its name."""

from __future__ import annotations

import re
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from lark.exceptions import UnexpectedToken
from lark.parsers.lalr_parser_state import ParseConf, ParserState

from tosa_fold.errors import FoldError
from tosa_fold.syntax import limits
from tosa_fold.syntax.tables import Lazy, Rule, tables

_IN_NAMES = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.")
_BLANK_OR_RARE = frozenset(map(chr, range(33))) | {"/"}


class Token:
    """`value` is what the reader made of a phrase."""

    __slots__ = ("position", "text", "type", "value")
    value: Any

    def __init__(self, type: str, text: str, position: int) -> None:
        self.type, self.text, self.position = type, text, position


class Mismatch(FoldError):
    """The grammar does not allow what stands at `position`. `states` is the parser's stack there."""

    def __init__(self, position: int, previous_end: int, states: list[int]) -> None:
        super().__init__("syntax error", position)
        self.previous_end, self.states = previous_end, states


class Parser:
    """`phrases` has, for each phrase of the grammar, a function that gives its value and its end, or else None."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.depth = 0  # of brackets
        self.fed = 0  # where the token starts that the parser is looking at
        self.phrases: dict[str, Callable[[re.Match[str]], tuple[Any, int] | None]] = {}
        self.tables = tables()
        callbacks: Any = Lazy(self._callback)
        callbacks[None] = None  # Lark would take an empty dictionary for none
        self._starts: Lazy[str, Any] = Lazy(lambda start: ParseConf(self.tables.lalr, callbacks, start))

    def parse(self, start: str, position: int, end: int) -> Any:
        """What the rule `start` makes of a range of the text. An error without a place gets that of the last token."""
        parser: Any = ParserState(self._starts[start], None)  # type: ignore[arg-type]
        text, states, feed, phrases = self.text, parser.state_stack, parser.feed_token, self.phrases
        candidates, blank = self.tables.candidates, self.tables.terminals["BLANK"].match
        last, stop = position, position
        try:
            while position < end:
                character = text[position]
                if character == " ":
                    position += 1
                    if position == end:
                        break
                    character = text[position]
                if not "/" < character < "\x7f":
                    if character in _BLANK_OR_RARE and (match := blank(text, position, end)):
                        position = match.end()
                        continue
                    if not " " < character < "\x7f":
                        character = "\x7f"
                for terminal in candidates[states[-1], character]:
                    word = terminal.literal
                    if word:
                        after = position + len(word)
                        if word != character and (
                            not text.startswith(word, position, end)
                            or (terminal.keyword and text[after : after + 1] in _IN_NAMES)
                        ):
                            continue
                        token = Token(terminal.name, word, position)
                    elif not (match := terminal.match(text, position, end)):
                        continue
                    elif terminal.name not in phrases:
                        token, after = Token(terminal.name, match[0], position), match.end()
                    elif found := phrases[terminal.name](match):
                        token = Token(terminal.name, "", position)
                        token.value, after = found
                    else:
                        continue
                    break
                else:
                    raise Mismatch(position, stop, states)
                self.fed = position
                feed(token)
                last = position
                position = stop = after
                if terminal.nests:
                    self.depth += terminal.nests
                    self.check_depth(0)
            self.fed = end
            return feed(Token("$END", "", end), True)
        except UnexpectedToken:
            raise Mismatch(position, stop, states) from None
        except FoldError as error:
            if error.position is None:
                error.position = last
            raise

    def attempt(self, start: str, position: int, end: int) -> Any:
        """Like `parse`, but None if the text is anything other than a valid `start`."""
        depth = self.depth
        try:
            return self.parse(start, position, end)
        except FoldError:
            self.depth = depth
            return None

    def check_depth(self, further: int) -> None:
        if self.depth + further > limits.NESTING:
            raise FoldError(f"nesting is deeper than the limit of {limits.NESTING} levels")

    def _callback(self, rule: Rule) -> Callable[[list[Any]], Any]:
        arguments = rule.arguments
        if rule.action == "<same>":
            return itemgetter(*arguments) if arguments != (-1,) else lambda _: None
        if rule.action == "<list>":
            return lambda parts: [parts[arguments[0]]]
        if rule.action == "<append>":
            return lambda parts: parts[0].append(parts[arguments[1]]) or parts[0]
        method = getattr(self, rule.action)
        if len(arguments) < 2:
            return lambda parts: method(*[parts[index] if index >= 0 else None for index in arguments])
        pick = itemgetter(*arguments)
        return lambda parts: method(*pick([*parts, None]))

    # Actions that rules of every section use

    def together(self, *parts: Any) -> tuple[Any, ...]:
        return parts

    pair = together

    def alone(self, item: Any) -> list[Any]:
        return [item]

    def or_empty(self, items: list[Any] | None) -> list[Any]:
        return items or []

    def phrase(self, token: Token) -> Any:
        return token.value
