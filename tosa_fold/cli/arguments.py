"""Reading a command line as LLVM's tools do: one dash or two, `-o=out`, `--flag=false`, and passes in their order."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from tosa_fold.cli.flags import FLAGS, Flag, pass_flags
from tosa_fold.errors import UsageError, file_error, unknown
from tosa_fold.options import check_option

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_BY_NAME = {name.lstrip("-"): flag for group in FLAGS.values() for flag in group for name in flag.names}


def parse(arguments: Iterable[str]) -> tuple[str | None, dict[str, Any]]:
    """The input's path, if there is one, and the options that the flags set. Of two settings the last counts."""
    paths: list[str] = []
    passes: list[str] = []
    options: dict[str, Any] = {}
    rest = _expanded(arguments)
    for argument in rest:
        name, equals, value = argument.lstrip("-").partition("=")
        if argument == "--":
            paths += rest
        elif argument == "-" or not argument.startswith("-"):
            paths.append(argument)
        elif name in _BY_NAME:
            _set(options, _BY_NAME[name], _value(_BY_NAME[name], value if equals else None, rest))
        elif f"--{name}" in (pass_names := [flag.usage for flag in pass_flags()]):
            passes.append(f"{name}{{{value}}}" if value else name)
        else:
            known = [*pass_names, *[f"--{name}" for name in _BY_NAME]]
            raise unknown("option or pass", f"--{name}", known, "--help lists them")
    if len(paths) > 1:
        raise UsageError(f"there is one input, but '{paths[1]}' names another; -o names the output")
    if passes and "passes" in options:
        raise UsageError("--pass-pipeline cannot go with single pass flags")
    if "input_shape" in options:
        from tosa_fold.rules.input_shapes import read_input_shapes

        options["input_shapes"] = read_input_shapes(options.pop("input_shape"), "--input-shape")
    return next(iter(paths), None), {"passes": ",".join(passes) or None, **options}


def _expanded(arguments: Iterable[str], open_files: tuple[str, ...] = ()) -> Iterator[str]:
    """Each `@file` that exists stands for the arguments in it, which are quoted as in a shell."""
    for argument in arguments:
        if not (argument.startswith("@") and os.path.exists(path := argument[1:])):
            yield argument
            continue
        if os.path.realpath(path) in open_files:
            raise UsageError(f"'{argument}' includes itself")
        try:
            with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                inner = _words(file.read(), f"'{path}'")
        except OSError as error:
            raise UsageError(file_error("read", path, error).message) from None
        if any("\0" in word for word in inner):
            raise UsageError(f"cannot read the arguments in '{path}': it is not UTF-8 text")
        yield from _expanded(inner, (*open_files, os.path.realpath(path)))


def _words(text: str, place: str) -> list[str]:
    import shlex

    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"cannot read the arguments in {place}: {str(error).lower()}") from None


def _value(flag: Flag, text: str | None, rest: Iterator[str]) -> Any:
    """`text` is what stood after the flag's `=`. Without one, a flag that needs a value takes the next argument."""
    name = flag.names[-1]
    if not flag.metavar:
        if text is not None and text.lower() not in _BOOLEANS:
            raise UsageError(f"{name} takes true or false, not '{text}'")
        return text is None or _BOOLEANS[text.lower()]
    text = flag.implied or next(rest, None) if text is None else text
    if text is None:
        raise UsageError(f"{name} requires an argument")
    return int(text) if flag.metavar == "N" and re.fullmatch("[-+]?[0-9]{1,19}", text) else text


def _set(options: dict[str, Any], flag: Flag, value: Any) -> None:
    if flag.metavar.endswith(",..."):
        options.setdefault(flag.option, []).extend(value.split(","))
    elif flag.metavar in ("FILE.npy", "ARG:DIMS"):
        options.setdefault(flag.option, []).append(value)
    elif flag.option == "vela_flags":
        options.setdefault(flag.option, []).extend(_words(value, flag.names[-1]))
    else:
        check_option(flag.option, value, flag.names[-1])
        options[flag.option] = value
