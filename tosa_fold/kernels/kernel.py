"""What a kernel is, and the table of all of them.

A kernel is a function. Its positional parameters are the operands' values. Its keyword parameters are attributes,
under their MLIR names, and `call`. It returns values, which `run` rounds or wraps into the result's format.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from math import prod
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from tosa_fold.errors import Declined
from tosa_fold.numerics.arrays import Array
from tosa_fold.numerics.formats import Format, IntFormat

Shape = tuple[int, ...]
Attributes = Mapping[str, Any]
Function = TypeVar("Function", bound=Callable[..., Any])


class Tensor(NamedTuple):
    """An operand or a result, as raw elements. A block-scaled one has `scales`, one for each block of its last axis."""

    bits: Array
    format: Format
    scales: Tensor | None = None


class Result(NamedTuple):
    """The type that a result has to have."""

    shape: Shape
    format: Format
    scale_format: Format | None = None


WRONG_SHAPE = "the result's shape is not the one that it computes"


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
        """Declines unless the result has this shape. The verifier may not have seen the operands as constants."""
        require(tuple(shape) == self.result.shape, WRONG_SHAPE)

    def expect(self, condition: Any, reason: str) -> None:
        """A REQUIRE of the specification without which there still is a natural answer, given to a lenient call."""
        if not self.lenient:
            require(condition, reason)


def require(condition: Any, reason: str) -> None:
    """Declines unless the condition holds, for every element if it is an array."""
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise Declined(reason)


def always(operands: Sequence[Format], results: Sequence[Format]) -> bool:
    return True


def on_integers(operands: Sequence[Format], results: Sequence[Format]) -> bool:
    return isinstance(operands[0], IntFormat)


class Kernel:
    """The function that computes an op, and what a caller may assume about it, to compute less or later.

    `nature` is one of:
        "elementwise": it broadcasts its data operands, so it can run on any part of them;
        "view": it rearranges elements of any dtype, and copies none where NumPy has a view;
        "moves": each element of the result is a copy of an element of a data operand;
        "reduces": it works along `axis`, whatever the sizes of the other axes;
        "general": none of these.
    `types`: the families of element types that its data operands may have.
    `data`: the operands that carry data, as against parameters such as zero points, shapes, tables and indices.
    `may_decline(operand formats, result formats)`: whether declining can depend on the values of the data operands.
    `terms(operand shapes, attributes)`: how many steps of arithmetic go into one element of the result.
    `copies(attributes)`: whether it takes and gives the data's bits, not its values.
    """

    def __init__(
        self,
        name: str,
        nature: Literal["elementwise", "view", "moves", "reduces", "general"],
        types: tuple[str, ...],
        data: slice = slice(None),
        may_decline: Callable[[Sequence[Format], Sequence[Format]], bool] = lambda operands, results: False,
        terms: Callable[[Sequence[Shape], Attributes], int] = lambda shapes, attributes: 1,
        copies: Callable[[Attributes], bool] | None = None,
    ) -> None:
        self.name, self.nature, self.types, self.data = name, nature, types, data
        self.may_decline, self.terms = may_decline, terms
        self.copies = copies or (lambda attributes: nature in ("view", "moves"))

    def cost(self, operands: Sequence[Shape], results: Sequence[Shape], attributes: Attributes) -> tuple[int, int]:
        """Its steps of arithmetic, and its bytes of working memory: room for the largest tensor as f64."""
        largest = max(map(prod, [*operands, *results]))
        return largest + sum(map(prod, results[:1])) * self.terms(operands, attributes), 8 * largest

    def __call__(self, function: Function) -> Function:
        """Registers the function as this kernel."""
        code = function.__code__
        self.function = function
        self.keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
        _KERNELS[self.name] = self
        return function


_KERNELS: dict[str, Kernel] = {}
# Loading one registers its kernels. Most runs need only the first few.
_MODULES = (
    "elementwise", "layout", "conversion", "reductions", "products", "shapes", "resize", "convolution", "pooling",
    "fourier",
)  # fmt: skip


def find_kernel(name: str) -> Kernel | None:
    for module in _MODULES:
        if name in _KERNELS:
            return _KERNELS[name]
        import_module(f"tosa_fold.kernels.{module}")
    return _KERNELS.get(name)


def all_kernels() -> Mapping[str, Kernel]:
    find_kernel("")
    return _KERNELS
