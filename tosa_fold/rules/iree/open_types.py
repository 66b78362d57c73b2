"""Types that IREE is stricter about than TOSA: those of an op have to agree on where a `?` stands."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.analysis.shapes import ShapeInference, accepts_refinement
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Dim
from tosa_fold.ir.walk import ops_of
from tosa_fold.ops import func, tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.dims import known
from tosa_fold.ops.verifier import spec_violation
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep
from tosa_fold.rules.shapes import retype_with_casts

_SIZED_BY_OPERANDS = (
    *tosa.CONVOLUTIONS, *tosa.REDUCTIONS, *tosa.ARG_REDUCTIONS, tosa.gather, tosa.row_gather, tosa.concat, tosa.pad,
    tosa.reverse, tosa.tile, tosa.transpose, tosa.resize, tosa.avg_pool2d, tosa.max_pool2d, tosa.matmul, tosa.matmul_t,
)  # fmt: skip


@sweep()
def match_open_types(function: Op, rewriter: Rewriter) -> None:
    """For IREE, a value has the sizes that its operands decide, and is cast where it leaves or enters a region."""
    ops = function.walk() if function.kind is func.func else []
    is_static = all(result.type.static is not None for op in ops for result in op.results)
    if is_static or not rewriter.context.may_build(tensor.cast):
        return
    inference = ShapeInference(rewriter.context.evaluator)
    inference.through(function.regions[0])
    for loose in [op.result for op in ops if op.kind is tensor.cast]:
        if not any(map(_takes_any_type, loose.users)):  # it is there to give them the `?`
            inference.stand_ins.pop(loose, None)
    if not inference.contradiction(ops):
        retype_with_casts(inference, _takes_any_type, rewriter)
    for op in [op for op in ops if op.kind in (tosa.cond_if, tosa.while_loop)]:
        ends = [block.last for block in op.blocks()]
        for end in filter(None, ends if op.kind is tosa.cond_if else [op, ends[1]]):
            for index, (value, result) in enumerate(zip(end.operands, op.results)):
                if value.type is not result.type:
                    build = rewriter.builder(end)
                    rewriter.set_operand(end, index, build(tensor.cast, value, type=result.type), build)


def _takes_any_type(op: Op) -> bool:
    return accepts_refinement(op) and op.kind not in (tosa.yield_, tosa.while_loop)


@rule(*tosa.SCATTER_GATHER, tosa.conv2d, tosa.conv3d)
def pin_operand_sizes(op: Op, build: Builder) -> Value | None:
    """For IREE, the operands of a gather, a scatter or a convolution have the sizes that its result tells."""
    shapes = [x.type.shape for x in op.operands]
    if op.type.shape is None or None in shapes or all(x.type.static for x in op.operands) or spec_violation(op):
        return None
    operands = list(op.operands)
    for at, (x, sizes) in enumerate(zip(op.operands, _told_by(op, op.type.shape))):
        if (type := x.type.with_shape(map(known, x.type.shape or (), sizes))) is not x.type:
            operands[at] = build(tensor.cast, x, type=type)
    return build.like(op, *operands) if build.built else None


def _told_by(op: Op, result: Sequence[Dim]) -> list[Sequence[Dim]]:
    batch, *sizes, depth = result
    if op.kind in tosa.SCATTER_GATHER:
        return [(batch, sizes[0] if op.kind is tosa.scatter else None, depth), (batch, None), (batch, None, depth)]
    axes = zip(sizes, op.stride, (op.weight.type.shape or ())[1:], op.dilation, op.pad[::2], op.pad[1::2])
    spans = [n and k and (n - 1) * step + (k - 1) * gap + 1 - sum(pad) for n, step, k, gap, *pad in axes]
    return [(batch, *[span if span and span > 0 else None for span in spans], None)]


@rule(*_SIZED_BY_OPERANDS)
def loosen_result(op: Op, build: Builder) -> Value | None:
    """For IREE, a result has a `?` wherever the operands leave its size open, and a cast gives it the size."""
    assert isinstance(op.kind, OpDef)
    if op.type.shape is None or all(x.type.static is not None for x in op.operands) or spec_violation(op):
        return None
    told = op.kind.infer(op.operands, op.props)[0] or op.type.shape
    loose = op.type.with_shape([size and declared for size, declared in zip(told, op.type.shape)])
    return None if loose is op.type else build(tensor.cast, build.like(op, type=loose), type=op.type)


@sweep()
def flatten_conditions(function: Op, rewriter: Rewriter) -> None:
    """For IREE, the condition of a branch or a loop has rank 0."""
    for op in [op for op in ops_of(function) if op.kind in (tosa.cond_if, tosa.while_loop)]:
        user = op if op.kind is tosa.cond_if else op.regions[0][0].last
        if user and user.operands[0].type.rank and rewriter.context.may_build(tosa.reshape):
            build = rewriter.builder(user)
            rewriter.set_operand(user, 0, build.reshape(user.operands[0], []), build)
