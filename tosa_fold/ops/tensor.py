"""Tensor."""

from tosa_fold.ops.attribute_kinds import *  # noqa: F403
from tosa_fold.ops.definition import op


@op("tensor.cast", result_names=('cast',))
def cast(source: object) -> None: ...


@op("tensor.empty")
def empty(sizes: object) -> None: ...


@op("tensor.dim", result_names=('dim',))
def dim(source: object, index: object) -> None: ...


@op("tensor.extract", result_names=('extracted',))
def extract(tensor: object, indices: object) -> None: ...


@op("tensor.from_elements", result_names=('from_elements',))
def from_elements(elements: object) -> None: ...
