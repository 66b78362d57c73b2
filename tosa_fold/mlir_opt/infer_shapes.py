"""`--tosa-infer-shapes`."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_fold.analysis.shapes import ShapeInference
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import FunctionType, Shape, ShapeType
from tosa_fold.ir.walk import is_dead, scopes
from tosa_fold.ops import func, tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.dims import merged
from tosa_fold.ops.symbols import count_references
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.shapes import retype_with_casts


@sweep()
def infer_shapes(scope: Op, rewriter: Rewriter) -> None:
    """TOSA results get the shapes that the operands tell. Ops of other dialects read them through `tensor.cast`."""
    _infer(scope, _MlirInference(), rewriter)


@sweep()
def infer_and_fold_shapes(scope: Op, rewriter: Rewriter) -> None:
    """As infer_shapes, and each shape that can be worked out on the way becomes a constant."""
    inference = _MlirInference(rewriter.context.evaluator)
    _infer(scope, inference, rewriter)
    for value, stand_in in inference.stand_ins.items():
        if value.op and stand_in.constant:
            rewriter.replace_by_constants(value.op, [stand_in.constant])
    for op in reversed(scope.walk()):
        if op.block and op.results and isinstance(op.type, ShapeType) and is_dead(op):
            rewriter.erase(op)


def refine_signatures(module: Op, rewriter: Rewriter) -> None:
    """A function that nothing names returns what it cast to the declared type, as it is."""
    named = count_references(module)
    for function in [op for op in scopes(module) if op.kind is func.func and op.sym_name not in named]:
        ends = func.returns(function)
        if len(ends) != 1:
            continue
        for index, value in enumerate(ends[0].operands):
            cast = value.made_by(tensor.cast)
            if cast and merged(cast.source.type.shape, value.type.shape) == cast.source.type.shape:
                rewriter.set_operand(ends[0], index, cast.source)
                if not value.uses:
                    rewriter.erase(cast)
        results = tuple([value.type for value in ends[0].operands])
        rewriter.set_attributes(function, function_type=FunctionType(function.function_type.inputs, results))


def _infer(scope: Op, inference: ShapeInference, rewriter: Rewriter) -> None:
    for region in scope.regions:
        inference.through(region)
    if error := inference.contradiction(filter(_is_tosa, scope.walk()), strict=False):
        raise error
    retype_with_casts(inference, lambda user: _is_tosa(user) or user.kind in (tensor.dim, tensor.extract), rewriter)


class _MlirInference(ShapeInference):
    """MLIR's inference, which looks at TOSA ops alone and learns nothing at all from some partly known operands."""

    def infer(self, op: Op) -> Sequence[Shape]:
        shapes = self.shapes(op.operands)
        if op.kind is tosa.matmul and all(shape is None or len(shape) == 3 for shape in shapes[:2]):
            self.refine(op.result, (None, None, None))
        return super().infer(op) if _is_tosa(op) and not _learns_nothing(op, shapes) else ()


def _learns_nothing(op: Op, shapes: list[Shape]) -> bool:
    if op.kind is tosa.resize:
        return shapes[0] is None or None in shapes[0][1:3] or not all(value.constant for value in op.operands[1:])
    if op.kind in (tosa.transpose, tosa.rfft2d):
        return shapes[0] is None
    broadcast = shapes[: op.kind.elementwise]
    if op.kind is tosa.apply_scale or None in broadcast:
        return True
    return any(len(set(sizes) - {1}) > 1 for sizes in zip(*filter(None, broadcast)))


def _is_tosa(op: Op) -> bool:
    return isinstance(op.kind, OpDef) and op.kind.dialect == "tosa"
