"""The values of the arith dialect's casts and integer ops, which exporters use to compute with sizes."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from tosa_fold.errors import Declined
from tosa_fold.ir.graph import Op
from tosa_fold.numerics.formats import Format, Number


def _truncated(a: int, b: int) -> int:
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def _ceiled(a: int, b: int) -> int:
    return -(-a // b)


_SIGNED: dict[str, Callable[..., Number]] = {
    "addi": operator.add, "subi": operator.sub, "muli": operator.mul, "maxsi": max, "minsi": min,
    "divsi": _truncated, "floordivsi": operator.floordiv, "ceildivsi": _ceiled,
    "remsi": lambda a, b: a - b * _truncated(a, b), "shrsi": operator.rshift,
    "extsi": int, "index_cast": int, "sitofp": int,
}  # fmt: skip
_UNSIGNED: dict[str, Callable[..., Number]] = {
    "andi": operator.and_, "ori": operator.or_, "xori": operator.xor, "maxui": max, "minui": min,
    "divui": operator.floordiv, "ceildivui": _ceiled, "remui": operator.mod,
    "shli": operator.lshift, "shrui": operator.rshift,
    "extui": int, "index_castui": int, "trunci": int, "uitofp": int,
}  # fmt: skip
_ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)
_PREDICATES = (operator.eq, operator.ne, *_ORDERS, *_ORDERS)  # by number; from the seventh on they are unsigned
_FROM_FLOAT = ("extf", "truncf", "fptosi", "fptoui")


def arith_result(op: Op, *patterns: int) -> int:
    """The bits of one element of the result, from those of the operands. Raises `Declined` if it is undefined."""
    name, source, result = op.kind.name.removeprefix("arith."), op.operands[0].type.format, op.type.format
    if source is None or result is None:
        raise Declined(f"it has no defined meaning for {op.type.element}")
    if name in _FROM_FLOAT and "roundingmode" not in op.props:
        return _from_float(name, source.decode(patterns[0]), result)
    signed = [pattern - (pattern >> source.bits - 1 << source.bits) for pattern in patterns]
    if name == "cmpi":
        predicate = op.props["predicate"].value
        return int(_PREDICATES[predicate](*(signed if predicate < 6 else patterns)))
    if name not in _SIGNED and name not in _UNSIGNED:
        raise Declined("of the arith dialect, only casts and integer ops are computed")
    if name.startswith("sh") and patterns[1] >= source.bits:
        raise Declined(f"a shift is not between 0 and {source.bits - 1}")
    try:
        number = _SIGNED[name](*signed) if name in _SIGNED else _UNSIGNED[name](*patterns)
    except ZeroDivisionError:
        raise Declined("division by zero") from None
    if name.endswith("divsi") and number == 1 << source.bits - 1:
        raise Declined(f"the quotient overflows {source}")
    if name.endswith("tofp") and abs(number) > 1 << 53:
        raise Declined("the integer would be rounded twice")
    return result.encode(number)


def _from_float(name: str, number: Number, result: Format) -> int:
    if name.startswith("fpto"):
        lowest = -(1 << result.bits - 1) if name == "fptosi" else 0
        if not math.isfinite(number) or not lowest <= math.trunc(number) <= lowest + result.mask:
            raise Declined(f"{number} has no value in {result}")
    return result.encode(number)
