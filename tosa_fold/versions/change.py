"""How a difference between two versions is declared."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import ArrayAttr, Attribute, BoolAttr, DenseArrayAttr, NumberAttr
from tosa_fold.ir.graph import NO_ATTRIBUTES, Attributes, Kind, Op, Value
from tosa_fold.ir.types import Type
from tosa_fold.numerics.formats import Format, IntFormat, Number
from tosa_fold.versions.version import ANY, Version, Versions

if TYPE_CHECKING:
    from tosa_fold.versions.editor import Editor

Props = dict[str, Attribute]  # an op's own copy, which a change may edit


class Change:
    """Ops of these `kinds` are written in another way from `version` on.

    `names` are the attributes that only the old form has. `up` sees unverified input, and `down` a valid op.
    """

    names: Sequence[str] = ()
    old_names: Sequence[str] = ()  # of the op
    generic_only = False  # the custom form looks the same before and after

    def __init__(self, version: Version, *kinds: Kind) -> None:
        self.version, self.kinds = version, kinds

    def is_old(self, op: Op, props: Attributes) -> bool | None:
        """Whether the op as written has the old form. None if both forms look like that."""
        raise NotImplementedError

    def up(self, op: Op, props: Props, edit: Editor) -> None:
        """From the old form to the new. Raises `NoNewForm` before it changes anything."""

    def lower(self, op: Op, edit: Editor) -> None:
        """Where the old form cannot express the op, say the same with ops that it can, in their newest form."""

    def down(self, op: Op, props: Props, edit: Editor) -> None:
        """From the new form to the old. Raises `NoOldForm`."""


class NoNewForm(Exception):
    """A valid old op that newer versions cannot express. The message completes "the op has ..."."""


class NoOldForm(Exception):
    """An op that older versions cannot express. The message completes "the op has ..."."""


class Written:
    """How an op was written. Ops that were written alike share one, in `Op.spelling`.

    `versions` are those that spell it so, and `forms` says for each change that shows whether it had the old form.
    """

    def __init__(self, name: str, props: Attributes, versions: Versions, forms: dict[Change, bool]) -> None:
        self.name, self.props, self.versions, self.forms = name, props, versions, forms
        self.said_defaults: Attributes = NO_ATTRIBUTES  # attributes that the newest form leaves out


UNWRITTEN = Written("", NO_ATTRIBUTES, ANY, {})


def written(op: Op) -> Written:
    return op.spelling or UNWRITTEN


def op_error(op: Op, message: str) -> FoldError:
    return FoldError(f"'{written(op).name or op.kind.name}' op {message}", op.position)


def take(op: Op, props: Props, name: str, *classes: type, what: str) -> Any:
    """Remove an attribute that the old form requires."""
    if name not in props:
        raise op_error(op, f"requires attribute '{name}'")
    if not isinstance(props[name], classes):
        raise op_error(op, f"attribute '{name}' failed to satisfy constraint: {what} attribute")
    return props.pop(name)


def take_number(op: Op, props: Props, name: str, of: type[Number] = int) -> Any:
    what = "integer" if of is int else "float"
    number = take(op, props, name, NumberAttr, BoolAttr, what=what).value
    if not isinstance(number, of):
        raise op_error(op, f"attribute '{name}' failed to satisfy constraint: {what} attribute")
    return number


def integers(attribute: Attribute | None) -> tuple[int, ...] | None:
    """The elements of `array<i64: 2, 3>`, or of `[2, 3]` as it was written before LLVM 17."""
    if isinstance(attribute, ArrayAttr):
        numbers = tuple(each.value if isinstance(each, NumberAttr) else None for each in attribute.value)
    elif isinstance(attribute, DenseArrayAttr):
        numbers = attribute.value
    else:
        return None
    return numbers if all(isinstance(each, int) for each in numbers) else None  # type: ignore[return-value]


def take_integers(op: Op, props: Props, name: str) -> tuple[int, ...]:
    numbers = integers(take(op, props, name, Attribute, what="any"))
    if numbers is None:
        raise op_error(op, f"attribute '{name}' failed to satisfy constraint: integer array attribute")
    return numbers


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
    if not all(isinstance(each, int) or each == 0 for each in numbers):
        raise otherwise(f"a '{what}' that is not an integer")
    return tuple(map(int, numbers))


def old_integers(op: Op, index: int, what: str) -> tuple[int, ...]:
    """The same for a tensor that an old form took. If it is not a constant, the verifier will never see the op."""
    type = op.operands[index].type
    if not isinstance(format_of(op, type), IntFormat):
        raise op_error(op, f"expects '{what}' to be a tensor of integers, but got '{type}'")
    return known_integers(op.operands[index], what, NoNewForm)
