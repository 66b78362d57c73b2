"""What a kernel is, and the table of all of them.

A kernel is a function. Its positional parameters are the operands' values. Its keyword parameters are attributes,
under their MLIR names, and `call`. It returns values, which `run` rounds or wraps into the result's format.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from math import prod
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tosa_fold.errors import Declined
from tosa_fold.numerics.arrays import Array
from tosa_fold.numerics.formats import BOOL, MXINT8, FloatFormat, Format, IntFormat

Shape = tuple[int, ...]
Attributes = Mapping[str, Any]
Cost = Callable[[Sequence[Shape], Sequence[Shape], Attributes], tuple[int, int]]
Risk = Callable[[Sequence[Format], Sequence[Format]], bool]
Function = TypeVar("Function", bound=Callable[..., Any])


class Tensor(NamedTuple):
    """`scales` belongs to a block-scaled type: one for each block of the last axis."""

    bits: Array
    format: Format
    scales: Tensor | None = None


class Result(NamedTuple):
    shape: Shape
    format: Format
    scale_format: Format | None = None


class Nature(Enum):
    """What a caller may assume, to compute less or later."""

    ELEMENTWISE = "broadcasts its data operands, so it can run on any part of them"
    VIEW = "rearranges elements of any dtype, and copies none where NumPy has a view"
    MOVES = "each element of the result is a copy of an element of a data operand"
    REDUCES = "works along `axis`, whatever the sizes of the other axes"
    COMPUTES = "nothing"


ELEMENTWISE, VIEW, MOVES, REDUCES, COMPUTES = Nature

# Families of element types. Integers are signed or unsigned, of 2 to 64 bits.
BOOLS, INTEGERS, FLOATS, BLOCK_SCALED = ("i1",), ("integers",), ("floats",), ("block-scaled",)
NUMBERS = INTEGERS + FLOATS
MX_ELEMENTS = (*FLOATS, "mxint8")
ANY = BOOLS + INTEGERS + MX_ELEMENTS + BLOCK_SCALED


def family(format: Format) -> str:
    if format is BOOL or format is MXINT8:
        return format.name
    return "floats" if isinstance(format, FloatFormat) else "integers"


class Call(NamedTuple):
    """What a kernel may need to know besides values and attributes."""

    formats: Sequence[Format]
    results: Sequence[Result]
    lenient: bool

    @property
    def result(self) -> Result:
        return self.results[0]

    @property
    def integer(self) -> IntFormat:
        """The result's format, which has to be an integer one."""
        if not isinstance(self.result.format, IntFormat):
            raise Declined(f"a result of type {self.result.format} has no defined meaning")
        return self.result.format

    def require_shape(self, shape: Sequence[int]) -> None:
        """For a shape that follows from operands, which the verifier may not have seen as constants."""
        require(tuple(shape) == self.result.shape, "the result's shape is not the one that it computes")

    def expect(self, condition: Any, reason: str) -> None:
        """A REQUIRE of the specification without which there still is a natural answer, given to a lenient call."""
        if not self.lenient:
            require(condition, reason)


def require(condition: Any, reason: str) -> None:
    """Declines unless the condition holds, for every element if it is an array."""
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise Declined(reason)


def never(operands: Sequence[Format], results: Sequence[Format]) -> bool:
    return False


def always(operands: Sequence[Format], results: Sequence[Format]) -> bool:
    return True


def on_integers(operands: Sequence[Format], results: Sequence[Format]) -> bool:
    return isinstance(operands[0], IntFormat)


def linear_cost(operands: Sequence[Shape], results: Sequence[Shape], attributes: Attributes) -> tuple[int, int]:
    """A step for each element of the largest tensor, and room for that as f64."""
    largest = max(map(prod, [*operands, *results]))
    return largest, 8 * largest


FIRST, FIRST_TWO, FIRST_AND_THIRD, ALL = slice(1), slice(2), slice(0, 3, 2), slice(None)


class Kernel:
    """
    `types`: the families of element types that its data operands may have.
    `data`: the operands that carry data, as against parameters such as zero points, shapes, tables and indices.
    `may_decline(operand formats, result formats)`: whether that can depend on the values of the data operands.
    `cost(operand shapes, result shapes, attributes)`: steps of arithmetic, and bytes of working memory.
    `copies(attributes)`: whether it takes and gives the data's bits, not its values.
    """

    def __init__(
        self,
        name: str,
        nature: Nature,
        types: tuple[str, ...],
        data: slice = ALL,
        may_decline: Risk = never,
        cost: Cost = linear_cost,
        copies: Callable[[Attributes], bool] | None = None,
    ) -> None:
        self.name, self.nature, self.types, self.data = name, nature, types, data
        self.may_decline, self.cost = may_decline, cost
        self.copies = copies or (lambda attributes: nature in (VIEW, MOVES))

    def __call__(self, function: Function) -> Function:
        """Registers the function as this kernel."""
        code = function.__code__
        self.function = function
        self.keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
        KERNELS[self.name] = self
        return function


KERNELS: dict[str, Kernel] = {}
