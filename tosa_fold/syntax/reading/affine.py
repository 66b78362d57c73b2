"""Affine maps and sets. Their expressions are simplified as they are built, in the ways and the order that MLIR has."""

from __future__ import annotations

import math

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import AffineAttr, Attribute
from tosa_fold.syntax import limits, numbers
from tosa_fold.syntax.lalr import Token


class Expression:
    """A constant, a name such as `d0` or `s1`, or `left operator right`. `text` is also its identity."""

    left: Expression
    right: Expression
    operator = ""
    value: int | None = None
    divisor = 1  # the largest number known to divide it
    depth = 0

    def __init__(self, text: str, symbolic: bool) -> None:
        self.text, self.symbolic = text, symbolic

    @property
    def tight(self) -> str:
        return f"({self.text})" if self.operator else self.text

    def by_constant(self, operator: str) -> int | None:
        """`c`, if this is `something operator c`."""
        return self.right.value if self.operator == operator else None


class AffineSection:
    _names: dict[str, Expression]  # of the map or set that is being read

    def affine_names(self, dimensions: list[Token] | None, symbols: list[Token] | None) -> str:
        self._names = {}
        lists = []
        for letter, names in ("d", dimensions or ()), ("s", symbols or ()):
            for number, name in enumerate(names):
                if name.text in self._names:
                    raise FoldError(f"redefinition of identifier '{name.text}'", name.position)
                self._names[name.text] = Expression(f"{letter}{number}", letter == "s")
            lists.append(", ".join([f"{letter}{number}" for number in range(len(names))]))
        return f"({lists[0]})[{lists[1]}]" if symbols else f"({lists[0]})"

    def affine_name(self, name: Token) -> Expression:
        if name.text not in self._names:
            raise FoldError("use of undeclared identifier", name.position)
        return self._names[name.text]

    def affine_constant(self, digits: Token) -> Expression:
        return constant(numbers.integer(digits.text))

    def affine_negation(self, operand: Expression) -> Expression:
        return apply(operand, "*", constant(-1))

    def affine_operation(self, left: Expression, operator: Token, right: Expression) -> Expression:
        return apply(left, operator.text, right)

    def affine_constraint(self, left: Expression, relation: Token, right: Expression) -> str:
        difference = apply(right, "-", left) if relation.text == "<=" else apply(left, "-", right)
        return f"{difference.text} {'==' if relation.text == '==' else '>='} 0"

    def affine_map(self, names: str, results: list[Expression] | None) -> Attribute:
        return AffineAttr("map", f"{names} -> ({', '.join([result.text for result in results or ()])})")

    def affine_set(self, names: str, constraints: list[str] | None) -> Attribute:
        return AffineAttr("set", f"{names} : ({', '.join(constraints or ['0 == 0'])})")


def constant(value: int) -> Expression:
    if abs(value) >> 63:
        raise FoldError("constant too large for index")
    made = Expression(str(value), True)
    made.value, made.divisor = value, abs(value)
    return made


def apply(left: Expression, operator: str, right: Expression) -> Expression:
    if operator == "-":
        return _add(left, _multiply(right, constant(-1)))
    if operator == "+":
        return _add(left, right)
    if operator == "*":
        if not left.symbolic and not right.symbolic:
            raise FoldError(
                "non-affine expression: at least one of the multiply operands has to be either a constant or symbolic"
            )
        return _multiply(left, right)
    if not right.symbolic:
        raise FoldError(f"non-affine expression: right operand of {operator} has to be either a constant or symbolic")
    simpler = right.value and (
        _remainder(left, right.value) if operator == "mod" else _quotient(left, operator, right.value)
    )
    return simpler or _binary(left, operator, right)


def _binary(left: Expression, operator: str, right: Expression) -> Expression:
    made = Expression(_text(left, operator, right), left.symbolic and right.symbolic)
    made.left, made.operator, made.right = left, operator, right
    made.depth = max(left.depth, right.depth) + 1
    if len(made.text) > limits.LITERAL_LENGTH or made.depth > limits.NESTING:
        raise FoldError("affine expression is longer than the limit")
    if operator == "*":
        made.divisor = left.divisor * right.divisor
    elif operator in ("+", "mod"):
        made.divisor = math.gcd(left.divisor, right.divisor)
    elif right.value and left.divisor % right.value == 0:
        made.divisor = abs(left.divisor // right.value)
    return made


def _text(left: Expression, operator: str, right: Expression) -> str:
    if operator != "+":
        return f"-{left.tight}" if (operator, right.value) == ("*", -1) else f"{left.tight} {operator} {right.tight}"
    factor = right.by_constant("*") or 0
    if factor == -1:
        return f"{left.text} - {right.left.tight if right.left.operator == '+' else right.left.text}"
    if factor < -1:
        return f"{left.text} - {right.left.tight} * {-factor}"
    return f"{left.text} - {-right.value}" if right.value and right.value < 0 else f"{left.text} + {right.text}"


def _belongs_right(left: Expression, right: Expression) -> bool:
    """Constants go right of symbols, symbols right of dimensions, and two bare names into their order."""
    if left.value is not None or (left.symbolic and not right.symbolic):
        return True
    names = not left.operator and not right.operator and left.text[0] == right.text[0]
    return names and int(left.text[1:]) > int(right.text[1:])


def _add(left: Expression, right: Expression) -> Expression:
    if left.value is not None and right.value is not None:
        return constant(left.value + right.value)
    if _belongs_right(left, right):
        return _add(right, left)
    if right.value == 0:
        return left
    offset = left.by_constant("+")
    if offset is not None and right.value is not None:
        return _add(left.left, constant(offset + right.value))
    (first, times), (second, more_times) = _scaled(left), _scaled(right)
    if first.text == second.text:
        return _multiply(first, constant(times + more_times))
    if offset is not None:
        return _add(_add(left.left, right), left.right)
    return _as_remainder(left, right) or _binary(left, "+", right)


def _scaled(expression: Expression) -> tuple[Expression, int]:
    factor = expression.by_constant("*")
    return (expression, 1) if factor is None else (expression.left, factor)


def _as_remainder(left: Expression, right: Expression) -> Expression | None:
    """`x - (x floordiv q) * q` is `x mod q`."""
    if right.operator != "*":
        return None
    quotient, factor = right.left, right.right
    if factor.value == -1 and quotient.operator == "*":
        quotient, step = quotient.left, quotient.right
    else:
        step = _multiply(factor, constant(-1))
    if quotient.operator != "floordiv" or quotient.right.text != step.text:
        return None
    if quotient.left.text == left.text:
        return apply(left, "mod", step)
    if left.operator == "+" and quotient.left.text == left.right.text:
        return _add(left.left, apply(left.right, "mod", step))
    return None


def _multiply(left: Expression, right: Expression) -> Expression:
    if left.value is not None and right.value is not None:
        return constant(left.value * right.value)
    if _belongs_right(left, right):
        return _multiply(right, left)
    if right.value in (0, 1):
        return left if right.value else right
    factor = left.by_constant("*")
    if factor is None:
        return _binary(left, "*", right)
    if right.value is not None:
        return _multiply(left.left, constant(factor * right.value))
    return _multiply(_multiply(left.left, right), left.right)


def _quotient(left: Expression, operator: str, by: int) -> Expression | None:
    if left.value is not None:
        return constant(left.value // by if operator == "floordiv" else -(-left.value // by))
    if by == 1:
        return left
    factor = left.by_constant("*")
    if factor is not None and factor % by == 0:
        return _multiply(left.left, constant(factor // by))
    if operator == "floordiv" and left.operator == "+" and 0 in (left.left.divisor % by, left.right.divisor % by):
        return _add(apply(left.left, operator, constant(by)), apply(left.right, operator, constant(by)))
    return None


def _remainder(left: Expression, by: int) -> Expression | None:
    if by < 1:
        return None
    if left.value is not None or left.divisor % by == 0:
        return constant((left.value or 0) % by)
    if left.operator == "+" and 0 in (left.left.divisor % by, left.right.divisor % by):
        return apply(left.left if left.left.divisor % by else left.right, "mod", constant(by))
    inner = left.by_constant("mod") or 0
    return apply(left.left, "mod", constant(by)) if inner >= 1 and inner % by == 0 else None
