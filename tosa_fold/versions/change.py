"""How a difference between two versions is declared, and what its two directions share."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import ArrayAttr, Attribute, BoolAttr, DenseArrayAttr, NumberAttr
from tosa_fold.ir.graph import Attributes, Kind, Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.ir.written import Written
from tosa_fold.numerics.formats import Format, IntFormat
from tosa_fold.versions.version import ANY, Version

if TYPE_CHECKING:
    from tosa_fold.versions.editor import Editor

Props = dict[str, Attribute]  # an op's own copy, which a change may edit
UNWRITTEN = Written(ANY)  # of an op that a rewrite made


class Change:
    """A difference in how ops of these `kinds` are written, which came with `version`.

    `up` sees unverified input, and `down` a valid op.
    """

    names: Sequence[str] = ()  # the attributes that only the old form has; they go after `up`
    new_names: Sequence[str] = ()  # the attributes that only the new form has
    optional_names: Sequence[str] = ()  # those that the old form may leave out, and the new one lacks or requires
    old_names: Sequence[str] = ()  # of the op
    generic_only = False  # the custom form looks the same before and after

    def __init__(self, version: Version, *kinds: Kind) -> None:
        self.version, self.kinds = version, kinds

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        """Whether the op as written has the old form. None if both forms look like that.

        Unless a subclass knows better, the names of its attributes tell.
        """
        if any(name in props for name in self.new_names):
            return False
        return any(name in props for name in self.names) if self.names else None

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        """From the old form to the new. Raises `NoNewForm` before it changes anything."""

    def lower(self, op: Op, edit: Editor) -> None:
        """Where the old form cannot express the op, say the same with ops that it can, in their newest form."""

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        """From the new form to the old. Raises `NoOldForm`."""

    def was_old(self, op: Op) -> bool:
        """Whether the input had this op in the old form."""
        return written(op).was_old.get(self, False)


class NoNewForm(Exception):
    """A valid old op that newer versions cannot express. The message completes "the op has ..."."""


class NoOldForm(Exception):
    """An op that older versions cannot express. The message completes "the op has ..."."""


def written(op: Op) -> Written:
    return op.spelling or UNWRITTEN


@cache
def former(name: str, pure: bool) -> Kind:
    """The kind of an op in an old form, which no rule or verifier knows."""
    kind = Kind(name)
    kind.pure = pure
    return kind


def op_error(op: Op, message: str) -> FoldError:
    return FoldError(f"'{written(op).name or op.kind.name}' op {message}", op.position)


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


def old_integers(op: Op, value: Value, what: str) -> tuple[int, ...]:
    """The elements of a tensor that only an old form takes. The verifier never sees it, so its type is checked here."""
    if not isinstance(format_of(op, value.type), IntFormat):
        raise op_error(op, f"expects '{what}' to be a tensor of integers, but got '{value.type}'")
    return known_integers(value, what, NoNewForm)
