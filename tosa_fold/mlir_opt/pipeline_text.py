"""Reading a pipeline such as `builtin.module(func.func(canonicalize{top-down=false},cse))`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any

from tosa_fold.errors import UsageError, unknown
from tosa_fold.mlir_opt.base import Pass
from tosa_fold.mlir_opt.passes import PASSES
from tosa_fold.rewrite.rule import Rule

_OUTERMOST = ("builtin.module", "any")
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}
_CLOSERS = {"(": ")", "{": "}", "<": ">", '"': '"', "'": "'"}


def parse_pipeline(text: str, disabled: Collection[Rule] = ()) -> list[Pass]:
    """The outermost `builtin.module(...)` may be left out. No pass applies the `disabled` rules."""
    passes: list[Pass] = []
    pending: list[tuple[str, tuple[str, ...]]] = [(item, ()) for item in reversed(list(_split(text, ",")))]
    while pending:
        item, nesting = pending.pop()
        match = re.fullmatch(r"([^\s(){}]+)\s*(?:\((.*)\)|\{(.*)\})?", item, re.DOTALL)
        if match is None:
            raise UsageError(f"cannot read '{item}' in the pass pipeline; expected PASS, PASS{{OPTIONS}} or OP(PASSES)")
        name, inner, options = match.groups()
        if inner is None:
            values = _options(name, options or "")
            inside = nesting[1:] if nesting and nesting[0] in _OUTERMOST else nesting
            passes.append(PASSES[name](values, inside, disabled))
            passes[-1].inner = parse_pipeline(passes[-1].inner_pipeline(), disabled)
        elif "." in name or name == "any":
            pending += [(step, (*nesting, name)) for step in reversed(list(_split(inner, ",")))]
        else:
            raise UsageError(f"the pipeline anchor '{name}' is no op's name, as func.func or gpu.module is")
    return passes


def _options(name: str, options: str) -> dict[str, Any]:
    if name not in PASSES:
        raise unknown("pass", name, PASSES, f"tosa-fold has only {', '.join(PASSES)}")
    defaults, values = PASSES[name].defaults, {}
    for setting in _split(options, " \t\n"):
        option, _, text = setting.partition("=")
        if option not in defaults:
            raise unknown(f"{name} option", option, defaults, f"it takes {', '.join(defaults) or 'none'}")
        values[option] = _value(option, _unwrap(text), defaults[option])
    return values


def _value(option: str, text: str, default: Any) -> Any:
    if isinstance(default, str):
        return text
    if isinstance(default, list):
        return [_unwrap(item) for item in _split(text, ",")]
    value: object
    if isinstance(default, bool):
        expected, value = "true or false", _BOOLEANS.get(text.lower())
    elif isinstance(default, int):
        expected, value = "a whole number", int(text) if re.fullmatch(r"-?[0-9]{1,19}", text) else None
    else:
        expected, value = f"one of {', '.join(default)}", text if text in default else None
    if value is None:
        raise UsageError(f"option '{option}' takes {expected}, not '{text}'")
    return value


def _unwrap(text: str) -> str:
    return text[1:-1] if text[:1] + text[-1:] in ("{}", '""', "''") else text


def _split(text: str, separators: str) -> Iterator[str]:
    """The pieces between those separators that stand outside brackets and quotes."""
    start, awaited = 0, [""]
    for index, character in enumerate(text + separators[0]):
        if character == awaited[-1]:
            awaited.pop()
        elif character in _CLOSERS and awaited[-1] not in ("'", '"'):
            awaited.append(_CLOSERS[character])
        elif character in separators and not awaited[-1]:
            piece, start = text[start:index].strip(), index + 1
            if piece:
                yield piece
    if awaited[-1]:
        raise UsageError(f"missing '{awaited[-1]}' in the pass pipeline '{text}'")
