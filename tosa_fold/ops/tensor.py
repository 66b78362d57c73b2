"""The ops of the tensor dialect that exporters leave beside TOSA."""

from collections.abc import Sequence

from tosa_fold.errors import Declined
from tosa_fold.ir.types import Shape
from tosa_fold.ops.constraints import AnyTensor, Anything, Index, IndexList, Values
from tosa_fold.ops.definition import op
from tosa_fold.ops.dims import compatible
from tosa_fold.ops.slots import check


@op("tensor.cast", result_names=("cast",))
def cast(source: AnyTensor, *, dest: AnyTensor) -> Shape:
    dest.check(
        source.element is dest.element and compatible(source.shape, dest.shape),
        f"operand type {source} and result type {dest} are cast incompatible",
    )
    return source.shape


@op("tensor.empty")
def empty(sizes: IndexList, *, result: AnyTensor) -> Shape:
    result.check(
        result.shape is not None,
        f"result #0 must be ranked tensor of any type values, but got {result}",
    )
    dynamic = result.dims(len(sizes)).count(None)
    check(len(sizes) == dynamic, f"incorrect number of dynamic sizes, has {len(sizes)}, expected {dynamic}")
    return None


@op("tensor.dim", result_names=("dim",))
def dim(source: AnyTensor, index: Index, *, result: Index) -> Shape:
    check(source.rank != 0, f"operand #0 must be non-0-ranked or unranked tensor, but got {source}")
    return None


@op("tensor.extract", result_names=("extracted",))
def extract(tensor: AnyTensor, indices: IndexList, *, result: Anything) -> Shape:
    result.check(
        result.type is tensor.element,
        "failed to verify that result type matches element type of tensor",
    )
    check(len(indices) == tensor.rank, "incorrect number of indices for extract_element")
    return None


def extracted_place(shape: Sequence[int], indices: Sequence[int]) -> int:
    """Which of a tensor's elements, counted in order, `extract` takes. Raises `Declined` if it is none."""
    place = 0
    for size, index in zip(shape, indices):
        if not 0 <= index < size:
            raise Declined("an index is out of range")
        place = place * size + index
    return place


@op("tensor.from_elements", result_names=("from_elements",))
def from_elements(elements: Values, *, result: AnyTensor) -> Shape:
    fits = len(elements) == result.type.count and all(slot.type is result.element for slot in elements)
    result.check(fits, "failed to verify that operand types match result element type")
    return None
