"""Ops and forms of ops that a target lacks whatever their types, and rewrites that only some targets allow."""

from __future__ import annotations

import math

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import F32, I32, I48, is_float
from tosa_fold.ops import arith, tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.legalize.steps import Steps, legalization
from tosa_fold.rules.other_dialects import as_tosa_constant
from tosa_fold.target.validation import is_plain_matmul


@legalization(tosa.argmin)
def argmin_by_argmax(op: Op, steps: Steps) -> Value:
    """The least element is the greatest once the order is reversed."""
    reversed = steps(tosa.mul, op.input, -1) if is_float(op.input.type) else steps(tosa.bitwise_not, op.input)
    return steps.checked(steps.build(tosa.argmax, reversed, type=op.type, **op.props))


@legalization(tosa.matmul_t)
def matmul_t_by_transpose(op: Op, steps: Steps) -> Value:
    """A matmul_t is a matmul by the transpose."""
    rank = op.b.type.rank
    steps.require(rank)
    assert rank is not None
    b = steps.checked(steps.build(tosa.transpose, op.b, perms=[*range(rank - 2), rank - 1, rank - 2]))
    steps.require(any(steps.has(tosa.matmul, op.a.type, b.type, result) for result in (op.type, F32, I32, I48)))
    return steps.build(tosa.matmul, op.a, b, op.a_zp, op.b_zp, type=op.type)  # another rule may widen its result


@rule(tosa.matmul)
def matmul_of_rank_3(op: Op, build: Builder) -> Value | None:
    """For TOSA 1.0, the batches of a matmul are broadcast and merged into one axis."""
    target, a, b, result = build.context.target, op.a.type.static, op.b.type.static, op.type.static
    if target is None or target.version != "1.0" or is_plain_matmul(op) or not (a and b and result):
        return None
    batch = result[:-2]
    if math.prod(b[:-2]) == 1:  # one matrix for all batches, which need not be copied
        left = build.reshape(op.a, [1, math.prod(a[:-1]), a[-1]])
        right = build.reshape(op.b, [1, *b[-2:]])
    else:
        left, right = (_batched(build, value, batch) for value in (op.a, op.b))
    shape = [*(left.type.shape or ())[:2], result[-1]]
    return build.rearranged(build.like(op, left, right, op.a_zp, op.b_zp, type=op.type.with_shape(shape)), op.type)


def _batched(build: Builder, matrices: Value, batch: tuple[int, ...]) -> Value:
    shape = matrices.type.static or ()
    shape = (1,) * (len(batch) + 2 - len(shape)) + shape
    multiples = [wanted // size for wanted, size in zip(batch, shape)]
    tiled = build(tosa.tile, build.reshape(matrices, shape), build.shape([*multiples, 1, 1]))
    return build.reshape(tiled, [math.prod(batch), *shape[-2:]])


@rule(tosa.concat)
def split_long_concat(op: Op, build: Builder) -> Value | None:
    """A concat of more tensors than the level allows is a concat of concats."""
    target, parts = build.context.target, op.operands
    if target is None or not target.is_tosa_spec or len(parts) <= (most := target.level.max_tensor_list_size):
        return None
    groups = [parts[start : start + most] for start in range(0, len(parts), most)]
    return build.like(op, *[build(tosa.concat, *group, axis=op.axis) if group[1:] else group[0] for group in groups])


@rule(tosa.pad)
def crop_by_slice(op: Op, build: Builder) -> Value | None:
    """A padding of -1 that the shapes bear out, as torch-mlir writes to drop a row, is a slice."""
    padding, before, after = op.padding.ints or (), op.input1.type.static, op.type.static
    if min(padding, default=0) >= 0 or before is None or after is None:
        return None
    if after != tuple(map(sum, zip(before, padding[::2], padding[1::2]))):
        return None
    padded = build(tosa.pad, op.input1, build.shape([max(amount, 0) for amount in padding]), op.pad_const)
    start = build.shape([max(-amount, 0) for amount in padding[::2]])
    return build(tosa.slice, padded, start, build.shape(after), type=op.type)


@rule(arith.constant)
def convert_any_arith_constant(op: Op, build: Builder) -> Value | None:
    """For a TOSA target, a tensor arith.constant is a tosa.const even if it is only returned."""
    target = build.context.target
    return as_tosa_constant(op, build) if target and target.is_tosa_spec else None


@rule(tosa.rescale)
def round_once(op: Op, build: Builder) -> Value | None:
    """A single rounding is one of the results that INEXACT_ROUND allows."""
    target = build.context.target
    if target is None or op.rounding_mode != "INEXACT_ROUND" or "inexactround" in target.features:
        return None
    return build.like(op, rounding_mode="SINGLE_ROUND")


@rule(tosa.reduce_all)
def compare_only_the_maximum(op: Op, build: Builder) -> Value | None:
    """For a TOSA target, all of x is minus infinity if its maximum is, which a softmax has already."""
    test, target = op.input.made_by(tosa.equal), build.context.target
    if target is None or not target.is_tosa_spec:
        return None  # MLIR's lowering, and so IREE, starts a maximum at the lowest finite number
    if test is None or test.input2.scalar != -math.inf or test.input2.type.count != 1 or 0 in (test.type.shape or ()):
        return None
    x, lowest = test.operands
    for user, _ in x.uses:
        if user.kind is tosa.reduce_max and user.axis == op.axis and user.nan_mode == "PROPAGATE":
            # Built again, since the other may come later in the block. The two are then shared.
            return build.like(test, build.like(user), lowest, type=op.type)
    return None
