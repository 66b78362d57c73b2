"""Making the types inside a function say all that its operands tell."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from tosa_fold.analysis.shapes import ShapeInference, accepts_refinement, yielded
from tosa_fold.ir.graph import Argument, Block, Op, Value
from tosa_fold.ir.types import TensorType, Type
from tosa_fold.ops import func, tensor, tosa
from tosa_fold.ops.verifier import spec_violation
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep


@sweep()
def refine_shapes(scope: Op, rewriter: Rewriter) -> None:
    """A `?` that the operands decide becomes its size, unless a return, a call or an unknown op reads the value."""
    ops = scope.walk()
    if scope.kind is not func.func or not any(map(_is_dynamic, _types_defined_by(ops))):
        return
    inference = ShapeInference(rewriter.context.evaluator)
    inference.through(scope.regions[0])
    refined = inference.refined_types()
    if not refined or inference.contradiction(ops):  # then the model fails when it gets there, and need not get there
        return
    for value, type in _without_casts(refined, ops).items():
        rewriter.retype(value, type)
    for value, stand_in in inference.stand_ins.items():
        if value.op and value.op.block and value.op.kind is tosa.dim:
            build = rewriter.builder(value.op)
            rewriter.try_replace(value.op, [build.shape(stand_in.ints or ())], build)


def retype_with_casts(inference: ShapeInference, accepts: Callable[[Op], bool], rewriter: Rewriter) -> None:
    """Give each value its inferred type. The users that do not accept it get the old one, through a `tensor.cast`."""
    blocks: dict[Value, Block] = {}
    for value, type in inference.refined_types().items() if rewriter.context.may_build(tensor.cast) else ():
        uses = [(user, index) for user, index in value.uses if not accepts(user)]
        if uses:
            place = value.op.next if value.op else _block_of(value, uses[0][0], blocks).first
            build = rewriter.builder(value.op or uses[0][0])
            cast = build(tensor.cast, value, type=value.type)
            if isinstance(value, Argument):
                build.built[0].position, build.built[0].location = value.position, value.location
            rewriter.insert(build, place or uses[0][0])
            for user, index in uses:
                rewriter.set_operand(user, index, cast)
        rewriter.retype(value, type)


def _block_of(argument: Value, user: Op, known: dict[Value, Block]) -> Block:
    """An argument does not know its block, but the ops around any of its users do."""
    around = user.ancestors()
    while argument not in known:
        known.update({value: block for block in next(around).blocks() for value in block.arguments})
    return known[argument]


def _types_defined_by(ops: list[Op]) -> set[Type]:
    arguments = {value.type for op in ops if op.regions for block in op.blocks() for value in block.arguments}
    return arguments | {result.type for op in ops for result in op.results}


def _is_dynamic(type: Type) -> bool:
    return type.static is None and isinstance(type, TensorType)


def _tied(op: Op) -> Iterator[Sequence[Value]]:
    """Groups of values whose shapes must be written alike, for MLIR or for the tools that lower regions."""
    if op.kind is tosa.cond_if:
        yield from zip(op.operands[1:], *[region[0].arguments for region in op.regions])
        yield from zip(op.results, *map(yielded, op.regions))
    elif op.kind is tosa.while_loop:
        arguments = [region[0].arguments for region in op.regions]
        yield from zip(op.operands, op.results, yielded(op.regions[1]), *arguments)
    elif op.kind is tosa.table or op.kind.dialect == "quant":
        yield [*op.operands[:1], *op.results]


def _without_casts(refined: Mapping[Value, Type], ops: list[Op]) -> dict[Value, Type]:
    """Those of the refined types that values can have without a cast."""
    pinned = [value for value in refined if not all(accepts_refinement(user) for user, _ in value.uses)]
    groups: dict[Value, list[Sequence[Value]]] = {}
    for op in ops:
        for group in _tied(op):
            if len({refined.get(value, value.type).shape for value in group}) > 1:
                pinned += group
            for value in group:
                groups.setdefault(value, []).append(group)
        if op.kind is tosa.while_loop:
            pinned += [value for value in yielded(op.regions[0]) if refined.get(value, value.type).count != 1]
    kept = dict(refined)
    while pinned:
        value = pinned.pop()
        if kept.pop(value, None):
            pinned += [member for group in groups.get(value, ()) for member in group]
    return kept


@rule(tosa.reshape)
def spell_out_reshape(op: Op, build: Builder) -> Value | None:
    """A -1 in the new shape becomes the size that it stands for, once the input is static."""
    input, shape = op.operands
    if op.type.static is None or input.type.static is None or -1 not in (shape.ints or ()) or spec_violation(op):
        return None
    return build.like(op, input, build.shape(op.type.static))


@rule(tosa.assert_equal_shape)
def drop_true_assertion(op: Op, build: Builder) -> list[Value] | None:
    """An assertion that shapes are equal goes once it is known to hold."""
    first, second = op.operands
    is_decided = first is second or (first.ints is not None and second.ints is not None)
    return [] if is_decided and not spec_violation(op) else None


@rule(tosa.dim)
def static_dim(op: Op, build: Builder) -> Value | None:
    """The size of a static dimension is a constant."""
    size = tosa.dim_size(op, op.input1.type.shape)
    return None if size is None else build.shape([size])
