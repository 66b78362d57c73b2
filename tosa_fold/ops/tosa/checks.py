"""Checks that several kinds of TOSA op make."""

from tosa_fold.ir.types import F32, BlockScaledType, Dim, Shape
from tosa_fold.ops.slots import Dims, Slot, agree, at_least, check, listed

SAME_SHAPE = "requires the same shape for all operands and results"
INFERRED_SHAPE = "expected output shape {declared} to be compatible with inferred shape {shape}"
AXES = (("depth", "d", "front", "back"), ("height", "y", "top", "bottom"), ("width", "x", "left", "right"))


def one_element_type(*slots: Slot, among: str = "all operands and results") -> None:
    check(
        len({slot.element for slot in slots if not slot.is_unresolved}) <= 1,
        f"requires the same element type for {among}",
    )


def zero_point(tensor: Slot, point: Slot, pair: str = "") -> None:
    expected = F32 if isinstance(tensor.element, BlockScaledType) else tensor.storage
    pair = pair or f"both {tensor.name} and its zero point are"
    check(
        tensor.is_unresolved or point.storage is expected or tensor.is_stored_as(point.storage),
        f"expect {pair} the same element type, got '{expected}' and '{point.storage}'",
    )
    check(
        not point.value or point.storage.text in ("i8", "ui8"),
        f"{tensor.name} zero point must be zero for non-int8 integer types",
    )


def all_at_least(least: int, **lists: Dims) -> None:
    for name, sizes in lists.items():
        check(at_least(least, sizes), f"expect all {name} values to be >= {least}, got {listed(sizes)}")


def window_count(span: Dim, stride: Dim, declared: Dim, axis: str, remainder: str, output: Slot) -> Dim:
    """How many windows start within `span` of the first. `remainder` is the complaint if the stride leaves one."""
    if span is None or stride is None:
        return None
    output.check_if_declared(span % stride == 0, remainder)
    count = span // stride + 1
    check(
        agree(count, declared),
        f"calculated output {axis} did not match expected: calculated={count}, expected={declared}",
    )
    return count


def as_inferred(input: Slot, shape: Shape, output: Slot) -> Shape:
    """For the ops whose whole result type follows from their operands."""
    inferred = input.type.with_shape(shape)
    wrong = f"inferred type(s) '{inferred}' are incompatible with return type(s) of operation {output}"
    check(output.is_unresolved or output.element is input.element, wrong)
    return output.matching(shape, wrong.replace("{", "{{").replace("}", "}}"))
