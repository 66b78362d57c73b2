"""Ops with regions, and the op whose meaning is up to a back end."""

from collections.abc import Sequence

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I1, Shape, Type
from tosa_fold.ops.attribute_kinds import String
from tosa_fold.ops.constraints import BoolTensor, Tensors
from tosa_fold.ops.definition import OpDef, op
from tosa_fold.ops.dims import compatible
from tosa_fold.ops.slots import Invalid, check
from tosa_fold.ops.symbols import Symbols


def check_alike(first: Sequence[Type], first_name: str, second: Sequence[Type], second_name: str) -> None:
    """Checks that two lists of types have the same element types and compatible shapes."""

    def both(one: object, other: object) -> str:
        return f"{first_name} ({one}) and {second_name} ({other})"

    check(len(first) == len(second), f"require same number of values in {both(len(first), len(second))}")
    for one, other in zip(first, second):
        if one is not other:
            elements, types = both(f"'{one.element}'", f"'{other.element}'"), both(f"'{one}'", f"'{other}'")
            check(
                one.element is other.element and type(one) is type(other), f"require same element type for {elements}"
            )
            check(compatible(one.shape, other.shape), f"require same shapes for {types}")


def _types(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def _yielded(op: Op, inputs: Sequence[Value]) -> list[list[Type]]:
    """The types that each region gives, once it is known to take the `inputs`."""
    assert isinstance(op.kind, OpDef)
    yielded = []
    for number, (name, region) in enumerate(zip(op.kind.regions, op.regions)):
        check(len(region) == 1, f"region #{number} ('{name}') failed to verify constraint: region with 1 blocks")
        last = region[0].last
        if last is None:
            raise Invalid("expects a non-empty block")
        check(last.kind is yield_, f"expects regions to end with 'tosa.yield', found '{last.kind}'")
        check_alike(_types(region[0].arguments), f"'{name}' arguments", _types(inputs), "'input_list'")
        yielded.append(_types(last.operands))
    return yielded


def _verify_branches(op: Op, _: Symbols) -> None:
    for name, types in zip(cond_if.regions, _yielded(op, op.input_list)):
        check_alike(types, f"'{name}' results", _types(op.results), "'output_list'")


def _verify_loop(op: Op, _: Symbols) -> None:
    inputs = _types(op.operands)
    check_alike(inputs, "'input_list'", _types(op.results), "'output_list'")
    condition, carried = _yielded(op, op.operands)
    check_alike(carried, "'body_graph' results", inputs, "'input_list'")
    check(len(condition) == 1, "require 'cond_graph' only have one result")
    check(condition[0].count in (None, 1), f"'cond_graph' result must be a size 1 tensor, got '{condition[0]}'")
    check(condition[0].element is I1, f"'cond_graph' result must be a boolean tensor, got '{condition[0]}'")


@op("tosa.cond_if", regions=("then_graph", "else_graph"), in_context=_verify_branches)
def cond_if(condition: BoolTensor, input_list: Tensors, *, output_list: Tensors) -> Shape:
    check(condition.type.count in (None, 1), f"'condition' must be a size 1 tensor, got {condition}")
    return None


@op("tosa.while_loop", regions=("cond_graph", "body_graph"), in_context=_verify_loop)
def while_loop(input_list: Tensors, *, output_list: Tensors) -> Shape:
    return None


@op("tosa.yield", terminator=True)
def yield_(inputs: Tensors) -> None:
    pass


@op("tosa.custom", pure=False)
def custom(
    input_list: Tensors,
    *,
    operator_name: String,
    domain_name: String,
    implementation_attrs: String,
    output_list: Tensors,
) -> Shape:
    return None
