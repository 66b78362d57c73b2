"""Checks that several kinds of TOSA op make."""

from tosa_fold.ir.types import BF16, F16, F32, I8, UI8, BlockScaledType, Dim, Shape, Type
from tosa_fold.ops.dims import Dims, agree, at_least, listed
from tosa_fold.ops.slots import Slot, check

SAME_SHAPE = "requires the same shape for all operands and results"
INFERRED_SHAPE = "expected output shape {declared} to be compatible with inferred shape {shape}"
AXES = (("depth", "d", "front", "back"), ("height", "y", "top", "bottom"), ("width", "x", "left", "right"))
FLOAT_ACCUMULATORS: dict[Type, list[Type]] = {F16: [F16, F32], BF16: [F32], F32: [F32]}


def check_one_element_type(*slots: Slot, among: str = "all operands and results") -> None:
    check(
        len({slot.element for slot in slots if not slot.is_unresolved}) <= 1,
        f"requires the same element type for {among}",
    )


def check_zero_point(tensor: Slot, point: Slot, pair: str = "") -> None:
    expected = F32 if isinstance(tensor.element, BlockScaledType) else tensor.storage
    pair = pair or f"both {tensor.name} and its zero point are"
    tensor.check(
        point.storage is expected or tensor.is_stored_as(point.storage),
        f"expect {pair} the same element type, got '{expected}' and '{point.storage}'",
    )
    check(
        not point.value or point.storage in (I8, UI8),
        f"{tensor.name} zero point must be zero for non-int8 integer types",
    )


def check_accumulator(input: object, acc_type: Type, allowed: list[Type] | None) -> None:
    if allowed:
        check(acc_type in allowed, f"accumulator type for {input} tensor is not {'/'.join(map(str, allowed))}")


def check_at_least(least: int, **lists: Dims) -> None:
    for name, sizes in lists.items():
        check(at_least(least, sizes), f"expect all {name} values to be >= {least}, got {listed(sizes)}")


def window_count(span: Dim, stride: Dim, declared: Dim, axis: str, remainder: str, output: Slot) -> Dim:
    """How many windows start within `span` of the first. `remainder` is the complaint if the stride leaves one."""
    if span is None or stride is None:
        return None
    output.check_or_require(span % stride == 0, remainder)
    count = span // stride + 1
    check(
        agree(count, declared),
        f"calculated output {axis} did not match expected: calculated={count}, expected={declared}",
    )
    return count


def as_inferred(input: Slot, shape: Shape, output: Slot) -> Shape:
    """Checks that the result has the input's element type and this shape, and returns the shape."""
    inferred = input.type.with_shape(shape)
    wrong = f"inferred type(s) '{inferred}' are incompatible with return type(s) of operation {output}"
    output.check(output.element is input.element, wrong)
    return output.matching(shape, wrong.replace("{", "{{").replace("}", "}}"))
