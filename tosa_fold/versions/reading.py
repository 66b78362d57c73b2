"""Reading the attributes and operands of an op in an old form, which no verifier has checked."""

from __future__ import annotations

from typing import Any

from tosa_fold.ir.attributes import ArrayAttr, Attribute, BoolAttr, DenseArrayAttr, NumberAttr
from tosa_fold.ir.graph import Attributes, Op, Value
from tosa_fold.ir.types import TensorType, Type
from tosa_fold.numerics.formats import Format, IntFormat
from tosa_fold.versions.change import NoNewForm, op_error


def required(op: Op, props: Attributes, name: str, what: str, value: Any) -> Any:
    """Checks an attribute that the old form requires. `value` was read from it, and is None if it is no `what`."""
    if name not in props:
        raise op_error(op, f"requires attribute '{name}'")
    if value is None:
        raise op_error(op, f"attribute '{name}' failed to satisfy constraint: {what} attribute")
    return value


def required_number(op: Op, props: Attributes, name: str, of: type = int) -> Any:
    """The value of an attribute that the old form requires: an int, a float or a bool, as `of` says."""
    number = props[name].value if isinstance(props.get(name), NumberAttr | BoolAttr) else None
    what = "integer" if of is int else of.__name__
    return required(op, props, name, what, number if isinstance(number, of) else None)


def required_integers(op: Op, props: Attributes, name: str) -> tuple[int, ...]:
    return tuple(required(op, props, name, "integer array", integers(props.get(name))))


def integers(attribute: Attribute | None) -> tuple[int, ...] | None:
    """The elements of `array<i64: 2, 3>`, or of `[2, 3]` as it was written up to LLVM 15."""
    if isinstance(attribute, ArrayAttr):
        numbers: Any = tuple(item.value if isinstance(item, NumberAttr) else None for item in attribute.value)
    else:
        numbers = attribute.value if isinstance(attribute, DenseArrayAttr) else (None,)
    return numbers if all(isinstance(number, int) for number in numbers) else None


def format_of(op: Op, type: Type) -> Format:
    if type.format is None or type.element is type:
        raise op_error(op, f"expects a tensor of numbers, but got '{type}'")
    return type.format


def known_integers(value: Value, what: str, otherwise: type[Exception]) -> tuple[int, ...]:
    """The elements of an operand that the other form holds in an attribute."""
    constant = value.constant
    numbers = None if constant is None or constant.count > 1 << 24 else constant.values
    if numbers is None:
        raise otherwise(f"a non-constant '{what}'")
    if not all(isinstance(number, int) or number == 0 for number in numbers):
        raise otherwise(f"a '{what}' that is not an integer")
    return tuple(map(int, numbers))


def old_integers(op: Op, value: Value, what: str, per_axis: int) -> tuple[int, ...]:
    """The elements of a tensor that only an old form takes, which has so many for each axis of the input.

    The verifier never sees that tensor, nor the op if it is no constant, so the types are checked here.
    """
    for part in (*op.operands, op.result):
        if not isinstance(part.type, TensorType):
            raise op_error(op, f"has a tensor as its '{what}', so it expects only tensors, but got '{part.type}'")
    if not isinstance(format_of(op, value.type), IntFormat):
        raise op_error(op, f"expects '{what}' to be a tensor of integers, but got '{value.type}'")
    for type in () if value.constant else (op.operands[0].type, op.type):
        if type.rank is not None and value.type.count not in (None, count := per_axis * type.rank):
            raise op_error(op, f"expects '{what}' to have size {count} for '{type}', but got '{value.type}'")
    return known_integers(value, what, NoNewForm)
