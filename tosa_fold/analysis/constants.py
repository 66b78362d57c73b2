"""Facts about the elements of a constant, found by streaming its data."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from tosa_fold.analysis.interval import UNBOUNDED, Range, union
from tosa_fold.ir.elements import INLINE_LIMIT, Elements
from tosa_fold.ir.types import is_block_scaled
from tosa_fold.numerics.formats import FloatFormat, Format, Number

if TYPE_CHECKING:
    from tosa_fold.numerics.arrays import Array

_ranges: WeakKeyDictionary[Elements, Range] = WeakKeyDictionary()


def constant_range(elements: Elements) -> Range:
    """Reads the data once, and no further than to where it has shown every value of its type."""
    if elements not in _ranges:
        _ranges[elements] = _scan(elements, Range.of_type(elements.type))
    return _ranges[elements]


def finite_range(elements: Elements) -> Range:
    """The range of 0 and the finite elements."""
    if (numbers := _few(elements)) is not None:
        return Range.of([0, *filter(math.isfinite, numbers)])
    if (whole := constant_range(elements)).fits(elements.format):
        return union(whole, Range(0, 0))
    finite = (block[abs(block) < math.inf] for block in _blocks(elements))
    return union(*[Range(block.min(initial=0).item(), block.max(initial=0).item()) for block in finite])


def all_finite(elements: Elements) -> bool:
    """Whether the data is at hand, and holds no infinity or NaN."""
    is_readable = elements.data is not None and not is_block_scaled(elements.type)
    return is_readable and all((abs(block) < math.inf).all() for block in _blocks(elements))


def is_exact_in(elements: Elements, format: Format | None) -> bool:
    """Whether a format holds every element without rounding, and none as a subnormal, which a back end may flush."""
    assert isinstance(format, FloatFormat)
    tiny = format.smallest_normal
    if (numbers := _few(elements)) is not None:
        return all(x != x or (format.convert(x) == x and not 0 < abs(x) < tiny) for x in numbers)
    from tosa_fold.numerics.arrays import decode, encode

    if elements.data is None:
        return False
    rounded = ((block, decode(encode(block, format), format)) for block in _blocks(elements))
    return all((((old == new) & (abs(old) >= tiny)) | (old == 0) | (old != old)).all() for old, new in rounded)


def _scan(elements: Elements, whole: Range) -> Range:
    if elements.data is None or is_block_scaled(elements.type) or not elements.count or elements.format.bits > 64:
        return whole
    if (numbers := _few(elements)) is not None:
        return Range.of(numbers)
    found = None
    for part in map(_block_range, _blocks(elements)):
        found = union(found or part, part)
        if found == whole:
            break
    return found or whole


def _block_range(block: Array) -> Range:
    numbers = block[block == block] if block.dtype.kind == "f" else block
    return Range(numbers.min().item(), numbers.max().item()) if numbers.size else UNBOUNDED


def _few(elements: Elements) -> tuple[Number, ...] | None:
    """The numbers in a constant, if they are too few to be worth loading NumPy."""
    if elements.scalar is not None:
        return (elements.scalar,)
    return elements.values if elements.count <= INLINE_LIMIT else None


def _blocks(elements: Elements) -> Iterator[Array]:
    from tosa_fold.evaluate.tensors import value_blocks

    return value_blocks(elements)
