"""Has Lark analyse the grammar, and writes the outcome as lines of text for `tables.py`.

The build hook runs this file on its own, so it imports nothing of the package.
"""

from __future__ import annotations

import re
from typing import Any

from lark import Lark
from lark.grammar import Rule
from lark.lexer import PatternStr, TerminalDef
from lark.parsers.lalr_analysis import Shift
from lark.utils import sre_parse  # type: ignore[attr-defined]

STARTS = ["file", "flat_form", "tensor_type", "literal", "trailing_location"]
_ALPHABET = [chr(code) for code in range(33, 128)]  # the last stands for every other character


def build(grammar: str) -> str:
    """Four paragraphs: start symbols, terminals, rules and states. Each has a line for an item, and tabs for fields."""
    lark = Lark(grammar, parser="lalr", start=STARTS)
    table = lark.parser.parser._parse_table
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    terminals = sorted(lark.terminals, key=_precedence)
    paragraphs: list[list[Any]] = [
        [(start, table.start_states[start], table.end_states[start]) for start in STARTS],
        [(each.name, _first_characters(each), *_pattern(each)) for each in terminals],
        [(rule.origin.name, len(rule.expansion), _action(rule), *_arguments(rule)) for rule in lark.rules],
        [
            [f"{symbol} {to if action is Shift else ~numbers[to]}" for symbol, (action, to) in table.states[at].items()]
            for at in range(len(table.states))
        ],
    ]
    return "\n\n".join("\n".join("\t".join(map(str, line)) or "\t" for line in lines) for lines in paragraphs)


def _precedence(terminal: TerminalDef) -> tuple[int, int, str]:
    literal = isinstance(terminal.pattern, PatternStr)
    return -terminal.priority, -len(terminal.pattern.value) if literal else 0, terminal.name


def _pattern(terminal: TerminalDef) -> tuple[str, str]:
    if isinstance(terminal.pattern, PatternStr):
        return "literal", terminal.pattern.value
    return "regex", terminal.pattern.to_regexp().replace("\n", r"\n").replace("\r", r"\r").replace("\t", r"\t")


def _action(rule: Rule) -> str:
    """The reader's method, or `<list>` for a rule that collects, or `<same>` for one that hands on its one part."""
    name = str(rule.origin.name)
    if name.startswith(("list{", "many{")):
        return "<list>" if rule.expansion[0] != rule.origin else "<append>"
    return "<same>" if not rule.alias and rule.options.expand1 else str(rule.alias or name)


def _arguments(rule: Rule) -> list[int]:
    """For each argument of the action, the index of its symbol, or -1 for an optional part that is absent."""
    symbols = iter(enumerate(rule.expansion))
    arguments = []
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        index, symbol = (-1, None) if absent else next(symbols)
        if rule.options.keep_all_tokens or not getattr(symbol, "filter_out", False):
            arguments.append(index)
    return arguments


def _first_characters(terminal: TerminalDef) -> str:
    """Knowing these, a run compiles only the patterns that its text can start."""
    parsed = sre_parse.parse(terminal.pattern.to_regexp())
    return "".join([character for character in _ALPHABET if _can_start(parsed, character)])


def _can_start(items: Any, character: str) -> bool:
    (code, argument), *rest = items
    if code.name == "BRANCH":
        return any(_can_start([*branch, *rest], character) for branch in argument[1])
    if code.name == "SUBPATTERN":
        return _can_start([*argument[-1], *rest], character)
    if code.name == "MAX_REPEAT":
        return _can_start([*argument[-1], *rest], character) or (not argument[0] and _can_start(rest, character))
    return _admits(code.name, argument, character)


def _admits(code: str, argument: Any, character: str) -> bool:
    if code == "IN":
        negated = argument[0][0].name == "NEGATE"
        return bool(negated) != any(_admits(each.name, value, character) for each, value in argument[negated:])
    if code == "CATEGORY":
        return bool(re.match({"CATEGORY_DIGIT": r"\d", "CATEGORY_WORD": r"\w"}[argument.name], character))
    low, high = {"RANGE": argument, "LITERAL": (argument, argument)}[code]
    return bool(low <= ord(character) <= high)
