"""Cuts the text into tokens, feeds them to Lark's parser, and calls the action that each rule names."""

from __future__ import annotations

import re
from collections.abc import Callable
from operator import itemgetter
from typing import Any

from tosa_fold.errors import FoldError
from tosa_fold.syntax import limits
from tosa_fold.syntax.lalr import Production, Token, UnexpectedToken
from tosa_fold.syntax.mismatches import Mismatch
from tosa_fold.syntax.tables import TABLES

_IN_NAMES = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.")
_BLANK_OR_RARE = frozenset(map(chr, range(33))) | {"/"}
_COMMON_ACTIONS: dict[str, Callable[..., Any]] = {
    "together": lambda *parts: parts,
    "alone": lambda item: [item],
    "appended": lambda items, item: items.append(item) or items,
    "or_empty": lambda items: items or [],
    "phrase": lambda token: token.value,
}


class Parser:
    """The parser of one text. An action is a method of one of the `sections`.

    A phrase is a terminal that code has the last word on. `phrases` has a function for each, which takes the match of
    its pattern and gives the token's value and end, or None if the text is no such token after all.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.depth = self.deepest = 0  # of brackets: now, and the most since someone last cleared it
        self.fed = 0  # where the token starts that the parser is looking at
        self.sections: list[object] = []
        self.rare_sections: Callable[[], list[object]] = list  # makes those that few texts need
        self.phrases: dict[str, Callable[[re.Match[str]], tuple[Any, int] | None]] = {}
        self._start = TABLES.starter(self._callback)

    def parse(self, rule: str, position: int, end: int) -> Any:
        """What a rule makes of a range of the text. An error without a place gets that of the last token."""
        states, feed = self._start(rule)
        text, phrases, candidates = self.text, self.phrases, TABLES.candidates
        blank = TABLES.terminals["BLANK"].pattern.match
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
                            or (terminal.is_keyword and text[after : after + 1] in _IN_NAMES)
                        ):
                            continue
                        token = Token(terminal.name, word, position)
                    elif not (match := terminal.pattern.match(text, position, end)):
                        continue
                    elif terminal.name not in phrases:
                        token, after = Token(terminal.name, match[0], position), match.end()
                    elif found := phrases[terminal.name](match):
                        token = Token(terminal.name, match[0], position)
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
                    self.reach(self.depth)
            self.fed = end
            return feed(Token("$END", "", end), True)
        except UnexpectedToken:
            raise Mismatch(position, stop, states) from None
        except FoldError as error:
            if error.position is None:
                error.position = last
            raise

    def attempt(self, rule: str, position: int, end: int) -> Any:
        """Like `parse`, but None if the text is anything other than a valid instance of the rule."""
        depth = self.depth
        try:
            return self.parse(rule, position, end)
        except FoldError:
            self.depth = depth
            return None

    def reach(self, depth: int) -> None:
        """Note that the text, with its aliases expanded, nests this deep."""
        if depth > self.deepest:
            if depth > limits.NESTING:
                raise FoldError(limits.TOO_DEEP)
            self.deepest = depth

    def _callback(self, production: Production) -> Callable[[list[Any]], Any]:
        name, arguments = production.action, production.arguments
        if name == "<same>":
            return itemgetter(*arguments) if arguments != (-1,) else lambda _: None
        action = _COMMON_ACTIONS.get(name) or self._method(name)
        if action is None:
            self.sections += self.rare_sections()
            action = self._method(name)
        if not arguments or arguments == (-1,):
            return lambda _: action(*[None] * len(arguments))
        pick = itemgetter(*arguments)
        if len(arguments) == 1:
            return lambda parts: action(pick(parts))
        if -1 in arguments:
            return lambda parts: action(*pick([*parts, None]))
        return pick if name == "together" else lambda parts: action(*pick(parts))

    def _method(self, name: str) -> Any:
        for owner in self.sections:
            if hasattr(owner, name):
                return getattr(owner, name)
        return None
