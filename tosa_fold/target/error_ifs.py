"""The specification's ERROR_IFs that our verifier lets pass and LLVM's validator does not."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

from tosa_fold.ir.graph import Kind, Op
from tosa_fold.ir.types import I1, I8, I32, is_block_scaled
from tosa_fold.ir.walk import captures
from tosa_fold.ops import tosa

Errors = Iterator[tuple[object, str]]  # each condition with its message
WITH_INFERRED_SIZES = (tosa.reshape, tosa.slice)  # their only error is a size of -1


def error_if(op: Op, strict: bool) -> str | None:
    """The first one that an op meets."""
    errors = _ERRORS[op.kind](op) if op.kind in _ERRORS else ()
    if strict and op.kind is tosa.resize:
        errors = chain(errors, _resized_area(op))
    return next((message for condition, message in errors if condition), None)


def _resize(op: Op) -> Errors:
    sizes, made = (type.shape[1:3] if type.shape else () for type in (op.input.type, op.type))
    yield max([size or 0 for size in (*sizes, *made)], default=0) >= 16384, "expects heights and widths below 16384"
    yield is_block_scaled(op.input.type) and op.mode == "BILINEAR", "cannot interpolate block-scaled values"
    yield not all(shape.ints for shape in op.operands[1:]), "expects a constant scale, offset and border"
    scale = op.scale.ints or ()
    for up, down in zip(scale[::2], scale[1::2]):
        yield up > 1 << 11, f"expects scale numerators of at most 2048, got {up}"
        yield down >= 16 * up, f"expects a downscale ratio larger than 1/16, got {up}/{down}"


def _resized_area(op: Op) -> Errors:
    sizes, made = (type.shape[1:3] if type.shape else () for type in (op.input.type, op.type))
    scale, offset, border = (shape.ints or () for shape in op.operands[1:])
    for up, down, start, end, size, result in zip(scale[::2], scale[1::2], offset, border, sizes, made):
        yield not -up <= start < 16 * up, f"expects offset / scale numerator in [-1, 16), got {start}/{up}"
        yield not -16 * up <= end < up, f"expects border / scale numerator in [-16, 1), got {end}/{up}"
        if size is not None:
            steps, remainder = divmod((size - 1) * up - start + end, down)
            yield remainder or result not in (None, steps + 1), f"cannot scale a size of {size} to {result}"


def _cast(op: Op) -> Errors:
    yield op.input_unsigned and op.input.type.element is I1, "cannot read a boolean as unsigned"


def _mul(op: Op) -> Errors:
    shift = op.shift.scalar or 0
    yield shift and op.input1.type.element is not I32, f"requires shift = 0 for all types but i32, but got: {shift}"
    yield not 0 <= shift <= 63, f"requires 0 <= shift && shift <= 63, but got: {shift}"


def _table(op: Op) -> Errors:
    size, given = 256 if op.input1.type.element is I8 else 513, op.table.type.count
    yield given not in (None, size), f"requires table size of {size}, got {given}"


def _rescale(op: Op) -> Errors:
    source, result = (type.format.bits if type.format else 0 for type in (op.input.type, op.type))
    is_unsigned = op.input_unsigned or op.output_unsigned
    yield op.scale32 and source == 48, "scale32 is not allowed with 48-bit input."
    yield not op.scale32 and op.rounding_mode == "DOUBLE_ROUND", "DOUBLE_ROUND is only allowed with scale32=true."
    yield op.input_unsigned and op.output_unsigned, "input and output cannot be both unsigned."
    yield is_unsigned and max(source, result) > 16, "cannot have an unsigned side beside one of more than 16 bits"


def _pad(op: Op) -> Errors:
    least = min(op.padding.ints or (), default=0)
    yield least < 0, f"padding value must all be non-negative, got {least}"


def _inferred_size(op: Op) -> Errors:
    has_one = any(-1 in (shape.ints or ()) for shape in op.operands[1:])
    yield has_one, "has an inferable dimension (-1), which does not conform to the TOSA specification"


def _regions(op: Op) -> Errors:
    yield any(map(captures, op.regions)), "has a region that is not isolated from above, as the specification requires"


def _scatter(op: Op) -> Errors:
    indices, shape = op.indices.ints, op.indices.type.static
    if indices and shape:
        batches = [indices[start : start + shape[1]] for start in range(0, len(indices), shape[1])]
        yield any(len(set(batch)) < len(batch) for batch in batches), "indices values contain duplicates"


_ERRORS: dict[Kind, Callable[[Op], Errors]] = {
    tosa.resize: _resize, tosa.mul: _mul, tosa.table: _table, tosa.rescale: _rescale, tosa.pad: _pad,
    **dict.fromkeys(WITH_INFERRED_SIZES, _inferred_size), tosa.cond_if: _regions, tosa.while_loop: _regions,
    tosa.scatter: _scatter, tosa.cast: _cast,
}  # fmt: skip
