"""What a caller can ask for."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from types import UnionType
from typing import Any, Literal, TextIO, TypedDict

from tosa_fold.errors import UsageError, unknown
from tosa_fold.formats import Format

_UNITS = {"": 1, "b": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "kb": 10**3, "mb": 10**6, "gb": 10**9}


class CommonOptions(TypedDict, total=False):
    """All options but those that decide what type `fold` returns."""

    passes: str | None
    no_fold: bool
    max_growth: float | str | None
    fast_math: bool
    target: str | None
    narrow_i64: bool
    vela_flags: Sequence[str] | None
    input_shapes: Mapping[str, Sequence[int | None]]
    disable_patterns: Sequence[str]
    enable_patterns: Sequence[str] | None

    emit: str | None
    weights: str | os.PathLike[str] | None
    generic: bool
    debuginfo: bool
    local_scope: bool
    elide_elements_over: int | None
    elide_resources_over: int | None
    hex_over: int | None

    split_input_file: bool | str
    output_split_marker: str
    verify_diagnostics: bool | Literal["all", "only-expected"]
    verify_each: bool
    verify_roundtrip: bool
    print_op_on_diagnostic: bool
    check: bool
    check_inputs: Sequence[object] | None
    check_outputs: Sequence[object] | None
    threads: int | None

    explain: bool
    view_op_graph: bool
    print_ir_before_all: bool
    print_ir_after_all: bool
    print_ir_before: Sequence[str]
    print_ir_after: Sequence[str]
    log: TextIO | None
    on_progress: Callable[[str, float | None], object] | None


class Options(CommonOptions, total=False):
    """The keyword arguments of `fold` and `fold_file`. Each may be left out; `docs/python.md` describes them."""

    emit_bytecode: bool
    emit_flatbuffer: bool


def _is_list_of(kind: type | UnionType, value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str) and all(isinstance(x, kind) for x in value)


def _is_shape(value: object) -> bool:
    return _is_list_of(int | None, value)


def _is_count(value: object, lowest: int = 0) -> bool:
    return value is None or (isinstance(value, int) and value >= lowest)


_VALID: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "passes": ('text, as "canonicalize,cse"', lambda value: isinstance(value, str | None)),
    **dict.fromkeys(
        ("disable_patterns", "print_ir_before", "print_ir_after"),
        ("a list of names", lambda value: _is_list_of(str, value)),
    ),
    "input_shapes": (
        'sizes by name, as {"arg0": (1, 3)}',
        lambda value: not value or (isinstance(value, Mapping) and all(map(_is_shape, value.values()))),
    ),
    "enable_patterns": ("a list of names", lambda value: value is None or _is_list_of(str, value)),
    **dict.fromkeys(
        ("check_inputs", "check_outputs"), ("a list of arrays", lambda x: isinstance(x, list | tuple | None))
    ),
    "weights": ("the name of a file", lambda x: x is None or (isinstance(x, str | os.PathLike) and x not in ("", "-"))),
    "vela_flags": ('a list, as ["--optimise=Size"]', lambda value: value is None or _is_list_of(str, value)),
    "target": ('text, as "iree"', lambda value: isinstance(value, str | None)),
    "emit": ('text, as "llvm22"', lambda value: isinstance(value, str | None)),
    "output_split_marker": ("text", lambda value: isinstance(value, str)),
    "verify_diagnostics": ('"all" or "only-expected"', lambda x: x in (None, True, False, "all", "only-expected")),
    "hex_over": ("a count, or -1", lambda value: _is_count(value, -1)),
    **dict.fromkeys(("elide_elements_over", "elide_resources_over", "threads"), ("a count", _is_count)),
}


def check_option(name: str, value: object, spelling: str = "") -> None:
    """Raises `UsageError` for a caller's slip, which must not look like a fault of the model or of ours."""
    if name in _VALID and not _VALID[name][1](value):
        raise UsageError(f"{spelling or name} takes {_VALID[name][0]}, not {value!r:.60}")


def check_options(options: Options) -> None:
    for name, value in options.items():
        if name not in Options.__annotations__:
            raise unknown("option", name, Options.__annotations__, "docs/python.md lists them")
        check_option(name, value)


def output_format(options: Options) -> Format:
    """Raises `UsageError` if another option contradicts it."""
    format = Format.BYTECODE if options.get("emit_bytecode") else Format.TEXT
    if options.get("emit_flatbuffer"):
        if format is Format.BYTECODE:
            raise UsageError("the output is bytecode or a flatbuffer, not both; its name and its flag have to agree")
        if options.get("emit") not in (None, "llvm24"):
            raise UsageError("--emit chooses a spelling of MLIR, so it cannot go with a flatbuffer")
        format = Format.FLATBUFFER
    if options.get("weights") and (str(options.get("target")).lower() != "iree" or format is Format.FLATBUFFER):
        raise UsageError("--weights makes IREE's parameters, so it needs --target=iree and an output in MLIR")
    if format is not Format.TEXT and options.get("split_input_file"):
        raise UsageError(f"{format.value} holds one module, so it cannot be the output of --split-input-file")
    return format


def parse_size(size: float | str) -> float:
    """A number of bytes, as such or as `4096`, `64MiB`, `1.5GB` or `inf`."""
    text = str(size).strip().lower()
    if text == "inf":
        return math.inf
    match = re.fullmatch(r"(\d+(?:\.\d*)?(?:e\+?\d{1,2})?) ?(?:([kmg])(?:ib)?|([kmg]?b))?", text)
    if match is None:
        raise UsageError(f"'{size}' is not a size; write one as 0, 4096, 64MiB or inf")
    return float(match[1]) * _UNITS[match[2] or match[3] or ""]
