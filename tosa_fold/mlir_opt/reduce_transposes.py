"""`--tosa-reduce-transposes`: a transpose goes where every path above it ends in something that absorbs it."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import Type, is_tied_to_axes
from tosa_fold.ir.walk import is_dead, ops_of, post_order
from tosa_fold.ops import func, tosa
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import sweep
from tosa_fold.rules.layout.axes import permuted

_BARRIERS = (tosa.cast, tosa.table, tosa.rescale, tosa.apply_scale)  # elementwise, but `mlir-opt` stops at them


@sweep()
def cancel_transpose_paths(function: Op, rewriter: Rewriter) -> None:
    """A transpose is pushed up through elementwise ops if it meets only its inverse, constants and vector reshapes."""
    if function.kind is not func.func or len(function.blocks()) > 1:
        return
    transposes = [op for op in ops_of(function) if op.kind is tosa.transpose and list(op.perms) != sorted(op.perms)]
    paths = {perms: _Paths(perms) for perms in {op.perms for op in transposes}}
    cancellable = [op for op in transposes if paths[op.perms].add(op)]
    for found in paths.values():
        found.give_up_shared()
    cancelled = [(op, paths[op.perms].rebuild(op, rewriter)) for op in cancellable]
    for op, value in reversed(cancelled):  # a replacement may be the result of an earlier transpose
        if value is not None:
            rewriter.replace(op, [value])
    for op in reversed(ops_of(function)):
        if op.block is not None and is_dead(op):
            rewriter.erase(op)


def _is_vector(type: Type) -> bool:
    return type.shape is not None and type.shape.count(1) >= len(type.shape) - 1 and 0 not in type.shape


def _inputs(value: Value) -> list[Value]:
    return value.op.operands[: value.op.kind.elementwise] if value.op else []


class _Paths:
    """All that lies above the transposes with one permutation."""

    def __init__(self, perms: tuple[int, ...]) -> None:
        self._perms = perms
        self._absorbs: dict[Value, bool] = {}
        self._members: set[Value] = set()
        self._transposed: dict[Value, Value] = {}

    def add(self, transpose: Op) -> bool:
        """Take in the paths above a transpose, if all of them end well."""
        source = transpose.input1
        for value in post_order(source, _inputs, self._absorbs):
            self._absorbs[value] = self._can_absorb(value)
        if not self._absorbs[source] or self._type_after(source) is not transpose.type:
            return False
        self._members.update(post_order(source, _inputs, self._members))
        return True

    def give_up_shared(self) -> None:
        """Drops the values that other ops need too, and all that is joined to them: they would be computed twice."""
        self._members = {value for value in self._members if not value.constant}
        pending = [value for value in self._members if not all(self._is_ours(*use) for use in value.uses)]
        while pending:
            value = pending.pop()
            if value in self._members:
                self._members.remove(value)
                pending += _inputs(value)
                pending += [user.result for user, index in value.uses if index < user.kind.elementwise]

    def rebuild(self, transpose: Op, rewriter: Rewriter) -> Value | None:
        """The result of a transpose that was taken in, computed without it. None if its paths were given up."""
        source = transpose.input1
        if source not in self._members and not source.constant:
            return None
        for value in post_order(source, _inputs, self._transposed):
            assert value.op is not None
            self._transposed[value] = self._transpose(value.op, rewriter)
        return self._transposed[source]

    def _can_absorb(self, value: Value) -> bool:
        op, shape = value.op, value.type.shape
        if op is None or shape is None or len(shape) != len(self._perms) or is_tied_to_axes(value.type):
            return False
        if op.kind is tosa.transpose:
            return all(op.perms[axis] == place for place, axis in enumerate(self._perms))
        if op.kind is tosa.reshape:
            return _is_vector(op.input1.type) and _is_vector(op.type)
        if op.kind is tosa.const:
            return value.constant is not None and value.constant.blob is None
        return op.kind.elementwise > 0 and op.kind not in _BARRIERS and all(map(self._absorbs.get, _inputs(value)))

    def _is_ours(self, user: Op, index: int) -> bool:
        if user.kind is tosa.transpose:
            return bool(user.perms == self._perms)
        return index < user.kind.elementwise and user.result in self._members

    def _type_after(self, value: Value) -> Type:
        inverse = value.made_by(tosa.transpose)
        assert value.type.shape is not None
        return inverse.input1.type if inverse else value.type.with_shape(permuted(value.type.shape, self._perms))

    def _transpose(self, op: Op, rewriter: Rewriter) -> Value:
        if op.kind is tosa.transpose:
            return op.input1
        build, type = rewriter.builder(op), self._type_after(op.result)
        if op.kind is tosa.reshape:
            made = build.like(op, op.input1, build.shape(size or -1 for size in type.shape or ()), type=type)
        elif op.kind is tosa.const:
            made = build.evaluated(build(tosa.transpose, op.result, type=type, perms=self._perms))
        else:
            inputs = [self._transposed[input] for input in _inputs(op.result)]
            made = build.like(op, *inputs, *op.operands[len(inputs) :], type=type)
        rewriter.insert(build, op.next or op)
        return made
