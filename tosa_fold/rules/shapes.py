"""Making the types inside a function say all that its operands tell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Shape, TensorType, Type
from tosa_fold.ops import func, tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.verifier import objection
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import INFER_SHAPES, rule, sweep
from tosa_fold.rules.propagation import Propagation, adapts, yielded


@sweep()
def refine_shapes(scope: Op, rewriter: Rewriter) -> None:
    """A `?` that the operands decide becomes its size, unless a return, a call or an unknown op reads the value."""
    ops = scope.nested()
    if scope.kind is not func.func or not any(map(_is_open, _types_defined_by(ops))):
        return
    found = Propagation(rewriter.context.evaluator)
    found.through(scope.regions[0])
    if not found.original:
        return
    fits = found.contradiction(scope) is None  # if not, the model fails when it gets there, and need not get there
    kept = _keepable(found, ops) if fits else set()
    found.swap()
    for value, type in found.original.items():
        if value in kept:
            rewriter.retype(value, type)
    for value, stand_in in found.stand_ins.items():
        if fits and value.op and value.op.kind is tosa.dim:
            build = rewriter.builder(value.op)
            size = build.shape(stand_in.ints or ())
            rewriter.insert(build, value.op)
            rewriter.replace(value.op, [size])


def _types_defined_by(ops: list[Op]) -> set[Type]:
    arguments = {each.type for op in ops if op.regions for block in op.blocks() for each in block.arguments}
    return arguments | {result.type for op in ops for result in op.results}


def _is_open(type: Type) -> bool:
    return type.static is None and isinstance(type, TensorType)


def _tied(op: Op) -> Iterator[Sequence[Value]]:
    """Groups of values whose shapes must be written alike, for MLIR or for the tools that lower regions."""
    if op.kind is tosa.cond_if:
        yield from zip(op.operands[1:], *[region[0].arguments for region in op.regions])
        yield from zip(op.results, *map(yielded, op.regions))
    elif op.kind is tosa.while_loop:
        arguments = [region[0].arguments for region in op.regions]
        yield from zip(op.operands, op.results, yielded(op.regions[1]), *arguments)
    elif op.kind is tosa.table or op.kind.name.startswith("quant."):
        yield [*op.operands[:1], *op.results]


def _keepable(found: Propagation, ops: list[Op]) -> set[Value]:
    """The values that can have their new type without a cast."""
    pinned = [value for value in found.original if not all(adapts(user) for user, _ in value.uses)]
    groups: dict[Value, list[Sequence[Value]]] = {}
    for op in ops:
        for group in _tied(op):
            if len({each.type.shape for each in group}) > 1:
                pinned += group
            for each in group:
                groups.setdefault(each, []).append(group)
        if op.kind is tosa.while_loop:
            pinned += [each for each in yielded(op.regions[0]) if each.type.count != 1]
    kept = set(found.original)
    while pinned:
        value = pinned.pop()
        if value in kept:
            kept.remove(value)
            pinned += [each for group in groups.get(value, ()) for each in group]
    return kept


@rule(tosa.reshape)
def spell_out_reshape(op: Op, build: Builder) -> Value | None:
    """A -1 in the new shape becomes the size that it stands for, once the input is static."""
    input, shape = op.operands
    if op.type.static is None or input.type.static is None or -1 not in (shape.ints or ()) or objection(op):
        return None
    return build.like(op, input, build.shape(op.type.static))


@rule(tosa.assert_equal_shape)
def drop_true_assertion(op: Op, build: Builder) -> list[Value] | None:
    """An assertion that shapes are equal goes once it is known to hold."""
    first, second = op.operands
    is_decided = first is second or (first.ints is not None and second.ints is not None)
    return [] if is_decided and not objection(op) else None


class _AsMlirDoes(Propagation):
    """MLIR looks at TOSA ops alone, and learns nothing at all from some partly known operands."""

    def infer(self, op: Op) -> Sequence[Shape]:
        shapes = [each.type.shape for each in op.operands]
        if op.kind is tosa.matmul and all(each is None or len(each) == 3 for each in shapes[:2]):
            self.narrow(op.result, (None, None, None))
        return super().infer(op) if _is_tosa(op) and not _says_nothing(op, shapes) else ()


def _says_nothing(op: Op, shapes: list[Shape]) -> bool:
    if op.kind is tosa.resize:
        return shapes[0] is None or None in shapes[0][1:3] or not all(each.constant for each in op.operands[1:])
    if op.kind in (tosa.transpose, tosa.rfft2d):
        return shapes[0] is None
    broadcast = shapes[: op.kind.elementwise]
    if op.kind is tosa.apply_scale or None in broadcast:
        return True
    return any(len(set(sizes) - {1}) > 1 for sizes in zip(*filter(None, broadcast)))


def _is_tosa(op: Op) -> bool:
    return isinstance(op.kind, OpDef) and op.kind.name.startswith("tosa.")


@sweep(passes=(INFER_SHAPES,))
def infer_shapes(scope: Op, rewriter: Rewriter) -> None:
    """TOSA results get the shapes that the operands tell. Ops of other dialects read them through `tensor.cast`."""
    found = _AsMlirDoes()
    for region in scope.regions:
        found.through(region)
    found.cast_back(lambda user: _is_tosa(user) or user.kind in (tensor.dim, tensor.extract))
    error = found.contradiction(scope, strict=False)
    if error:
        raise error
    for value in found.original:
        rewriter.retype(value, value.type)
