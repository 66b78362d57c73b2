"""How a legalization is declared, and the builder that keeps it to the ops that the target has."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar

from tosa_fold.ir.graph import Kind, Op, Value
from tosa_fold.ir.types import BF16, F16, F32, I1, I8, I16, I32, I64, Type, is_plain, tensor
from tosa_fold.numerics.formats import Number
from tosa_fold.ops import tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import LocalRule, rule
from tosa_fold.target.environment import Target

Choice = TypeVar("Choice")

CARRIERS = (I8, I16, I32, F32, F16, BF16, I64)  # the types that a value may pass through, the best first


class Lacking(Exception):
    """The target lacks one of the ops that a replacement needs."""


class Steps:
    """A builder that raises `Lacking` for an op that the target lacks. With no target, every op will do."""

    def __init__(self, build: Builder, target: Target | None) -> None:
        self.build, self.target = build, target

    def __call__(self, kind: OpDef, *operands: Value | Number, element: Type | None = None, **props: Any) -> Value:
        """An elementwise op with the shape of its first tensor. A number stands for a constant."""
        tensors = [operand for operand in operands if isinstance(operand, Value)]
        data = element if kind is tosa.select and element else tensors[-1].type.element
        shape = [1] * (tensors[0].type.rank or 0)
        values = [x if isinstance(x, Value) else self.build.splat(x, tensor(shape, data)) for x in operands]
        values += [self.build.splat(0, tensor([1], I8))] if kind is tosa.mul else []
        type = tensors[0].type.with_element(element or (I1 if kind in tosa.COMPARISONS else data))
        return self.checked(self.build(kind, *values, type=type, **props))

    def takes(self, op: Op) -> bool:
        may_build = self.build.context.may_build
        return self.target is None or (self.target.has_types_of(op) and may_build(op.kind))

    def checked(self, value: Value) -> Value:
        self.require(value.op and self.takes(value.op))
        return value

    def as_result(self, value: Value, type: Type) -> Value:
        """The last step with the type of the op that it stands for, which may say more or less about the shape."""
        if value.type is type:
            return value
        if value.op in self.build.built and not value.op.kind.is_constant:
            value.type = type
            return value
        return self.build(tosa.identity, value, type=type)

    def has(self, kind: Kind, *types: Type) -> bool:
        return self.target is None or self.target.has(kind, *types)

    def require(self, condition: object) -> None:
        if not condition:
            raise Lacking

    def first(self, choices: Iterable[Choice], way: Callable[[Choice], Value]) -> Value:
        """`way(choice)` for the first choice with which it does not raise `Lacking`. What the others built goes."""
        built = self.build.built
        start = len(built)
        for choice in choices:
            try:
                return way(choice)
            except Lacking:
                while len(built) > start:
                    built.pop().erase()
        raise Lacking


def legalization(*kinds: Kind, rounds: bool = False) -> Callable[[Callable[[Op, Steps], Value]], LocalRule]:
    """Declares a rule for ops that the target or the output's version lacks. It gives up by raising `Lacking`."""

    def declare(way: Callable[[Op, Steps], Value]) -> LocalRule:
        @wraps(way)
        def match(op: Op, build: Builder) -> Value | None:
            steps = Steps(build, target := build.context.target)
            if target is None or (steps.takes(op) and not _has_new_flag(op, target.version)):
                return None
            try:
                return steps.as_result(way(op, steps), op.type)
            except Lacking:
                return None

        return rule(*kinds, rounds=rounds)(match)

    return declare


def _has_new_flag(op: Op, version: str) -> bool:
    return op.kind is tosa.cast and op.input_unsigned and version == "1.0"


def types_holding(element: Type) -> list[Type]:
    """The type itself, and then the others that hold each of its values."""
    format = element.format if is_plain(element) else None
    wider = [type for type in CARRIERS if format and type.format and type.format.holds_all_of(format)]
    return list(dict.fromkeys([element, *wider]))
