"""The local rules that only `mlir-opt`'s passes run. The full job does all that they do, and more."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I1, I8, I16, I32, I64, is_float, is_integer, is_plain
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import DEFINITIONS, arith, tensor, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.rules.matching import only_from
from tosa_fold.rules.other_dialects import as_tosa_constant
from tosa_fold.rules.tiles import is_broadcast_by, without_tile

_SHORT_VECTOR = 6  # enough for the shape of any tensor at level 8K


def _folded(op: Op, build: Builder) -> list[Value] | None:
    foldable = op.type.static is not None and all(operand.constant for operand in op.operands)
    return build.folded(op) if foldable else None


def _is_splat(value: Value) -> bool:
    constant = value.constant
    return constant is not None and constant.splat_bytes is not None


def _is_inline(value: Value) -> bool:
    constant = value.constant
    return constant is not None and constant.blob is None


def _relabelled(op: Op, build: Builder) -> Value | None:
    """The data of the first operand, as it lies, under the result's shape."""
    source = op.input1
    if source.constant is None or op.type.static is None or source.type.element is not op.type.element:
        return None
    if op.kind is tosa.reshape and source.type is op.type:  # it goes without a new constant
        return None
    return build.reshaped_constant(source, op.type) if is_plain(op.type) else None


@rule(tosa.add, tosa.sub, tosa.mul, tosa.intdiv, tosa.cast, tosa.reciprocal)
def compute_splats(op: Op, build: Builder) -> list[Value] | None:
    """Basic arithmetic on splats, and a cast of one, gives a splat."""
    data = op.operands[: op.kind.elementwise]
    if not all(map(_is_splat, data)) or not all(is_plain(value.type) for value in (*data, op.result)):
        return None
    return _folded(op, build) if op.kind is not tosa.reciprocal or is_float(op.type) else None


@rule(*tosa.COMPARISONS)
def compare_splats(op: Op, build: Builder) -> list[Value] | None:
    """A comparison of splats gives a splat."""
    return _folded(op, build) if all(map(_is_splat, op.operands)) else None


@rule(tosa.slice)
def drop_whole_static_slice(op: Op, build: Builder) -> Value | None:
    """A slice with the static type of its input is that input."""
    return op.input1 if op.type is op.input1.type and op.type.static else None


@rule(tosa.reshape, tosa.transpose, tosa.slice, tosa.reverse)
def rearrange_splat(op: Op, build: Builder) -> Value | None:
    """A reshape, transpose, slice or reverse of a splat is a splat."""
    return _relabelled(op, build) if _is_splat(op.input1) else None


@rule(tosa.reshape)
def reshape_constant(op: Op, build: Builder) -> Value | None:
    """A reshape of a resource names the same blob; inline data is reshaped if nothing else uses it."""
    source, shape = op.operands
    return None if _is_inline(source) and (len(source.uses) > 1 or not shape.constant) else _relabelled(op, build)


@rule(tosa.slice)
def slice_few_elements(op: Op, build: Builder) -> list[Value] | None:
    """Up to six elements of a constant vector, or one of any inline constant, are a constant."""
    source, count = op.input1, op.type.count
    if count is None or not is_plain(op.type):
        return None
    few = count <= _SHORT_VECTOR if source.type.rank == 1 else count == 1 and _is_inline(source)
    return _folded(op, build) if few else None


@rule(
    *(tosa.add_shape, tosa.sub_shape, tosa.mul_shape, tosa.div_ceil_shape, tosa.div_floor_shape, tosa.mod_shape),
    *(tosa.max_shape, tosa.min_shape, tosa.exp2_shape, tosa.log2_ceil_shape, tosa.log2_floor_shape),
    *(tosa.concat_shape, tosa.slice_shape),
)
def compute_shape(op: Op, build: Builder) -> list[Value] | None:
    """A shape op on constants is a constant shape, unless it overflows or is undefined."""
    return _folded(op, build)


@rule(tosa.transpose)
def transpose_constant(op: Op, build: Builder) -> list[Value] | None:
    """A constant that only a transpose uses is transposed."""
    movable = is_float(op.type) or op.type.element in (I1, I8, I16, I32, I64)
    return _folded(op, build) if movable and len(op.input1.uses) == 1 else None


@rule(tosa.reciprocal)
def invert_constant(op: Op, build: Builder) -> list[Value] | None:
    """Inline floats that only a reciprocal uses are inverted."""
    source = op.input1
    return _folded(op, build) if is_float(op.type) and _is_inline(source) and len(source.uses) == 1 else None


def _reduced(op: Op, build: Builder) -> list[Value] | None:
    return _folded(op, build) if is_integer(op.type) and op.input.made_by(tosa.const) else None


@rule(*tosa.REDUCTIONS)
def reduce_constant(op: Op, build: Builder) -> list[Value] | None:
    """Integers that only a reduction uses are reduced."""
    return _reduced(op, build) if len(op.input.uses) == 1 else None


@rule(*tosa.REDUCTIONS)
def reduce_shared_constant(op: Op, build: Builder) -> list[Value] | None:
    """Constant integers are reduced, whatever else uses them."""
    return _reduced(op, build)


@rule(tosa.concat)
def lone_concat_to_cast(op: Op, build: Builder) -> Value | None:
    """A concat of one tensor with another type is a tensor.cast."""
    source = op.operands[0]
    if len(op.operands) > 1 or source.type is op.type or source.type.element is not op.type.element:
        return None
    return build(tensor.cast, source, type=op.type)


@rule(*[kind for kind in DEFINITIONS.values() if kind.elementwise == 2])
def broadcast_in_place_of_tile(op: Op, build: Builder) -> Value | None:
    """A tile goes if its one user would broadcast the same dimensions against its other operand."""
    for tiled, other in (op.input1, op.input2), (op.input2, op.input1):
        tile = only_from(tiled, tosa.tile)
        if tile and set(tile.multiples.ints or ()) - {1} and is_broadcast_by(tile, [other.type]):
            return without_tile(tile, op, build)
    return None


@sweep()
def convert_arith_constants(function: Op, rewriter: Rewriter) -> None:
    """Each tensor arith.constant is a tosa.const, whatever reads it."""
    for op in [op for op in ops_of(function) if op.kind is arith.constant]:
        build = rewriter.builder(op)
        if constant := as_tosa_constant(op, build):
            rewriter.try_replace(op, [constant], build)


@sweep()
def keep_ranks_equal(function: Op, rewriter: Rewriter) -> None:
    """An operand of lower rank, which reading has reshaped, is written with its reshape."""
    for op in ops_of(function):
        operands = op.operands[: op.kind.elementwise]
        if len(operands) > 1 and any(operand.constant or operand.made_by(tosa.reshape) for operand in operands):
            build = rewriter.builder(op)  # only an op of the input gets its old operands back
            rewriter.replace(op, [build.like(op)], build)
