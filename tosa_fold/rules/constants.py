"""Folding all that is constant, and the weights that need more: those that stay narrow, and those that are shared."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any

from tosa_fold.evaluate.budget import Budget
from tosa_fold.ir.elements import Blob, Elements
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import tensor
from tosa_fold.ir.walk import ops_of, scopes
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rewrite.rule import rule, sweep

_REARRANGEMENTS = (tosa.transpose, tosa.reshape, tosa.slice, tosa.reverse)


def _fold_from(op: Op, rewriter: Rewriter) -> None:
    rewriter.context.evaluator.fold_from(op, rewriter.replace_by_constants)


@sweep(resume=_fold_from)
def fold_constants(function: Op, rewriter: Rewriter) -> None:
    """Ops that depend on constants alone become constants, unless the model would swell."""
    rewriter.context.evaluator.fold_all(ops_of(function), rewriter.replace_by_constants)


@rule(*_REARRANGEMENTS)
def rearrange_before_widening(op: Op, build: Builder) -> Value | None:
    """A transpose, reshape or slice of a widened weight moves in front of the cast and folds there."""
    cast, budget = op.input1.made_by(tosa.cast), build.context.budget
    if cast is None or budget.max_growth == math.inf or not _can_precede(op, cast):
        return None
    weight = cast.input
    if not _adds_little(op, weight, budget) and not _is_divided_among_users(cast, budget):
        return None
    moved = build.evaluated(build.like(op, weight, *op.operands[1:], type=op.type.with_element(weight.type.element)))
    return build.like(cast, moved, type=op.type) if moved.constant else None


def _can_precede(op: Op, cast: Op) -> bool:
    weight = cast.input
    if weight.constant is None or weight.constant.type.element is not weight.type.element:
        return False
    if op.kind not in _REARRANGEMENTS or op.type.static is None or op.type.element is not cast.type.element:
        return False
    return all(operand.constant for operand in op.operands[1:])


def _adds_little(op: Op, weight: Value, budget: Budget) -> bool:
    """Whether the rearranged weight may stand beside the one that it is made from."""
    stored = weight.constant
    assert stored is not None and op.type.count is not None
    names_same_blob = stored.blob is not None and op.kind is tosa.reshape
    return names_same_blob or op.type.count * stored.format.size <= budget.limit


def _is_divided_among_users(cast: Op, budget: Budget) -> bool:
    """Whether the weight goes once all users of its cast have moved, and they take no more than it did."""
    users = cast.result.users
    if not all(_can_precede(user, cast) for user in users):
        return False
    taken = sum([user.type.count or 0 for user in users])
    return taken <= (cast.type.count or 0) and budget.may_copy(cast.input, 1)


@sweep(of_module=True)
def transpose_shared_blobs(module: Op, rewriter: Rewriter) -> None:
    """A blob that several functions transpose alike, and use in no other way, is transposed once for all of them."""
    if module.parent is not None or len(scopes(module)) < 3:
        return
    for blob, named in list(rewriter.context.budget.holders.items()):
        holders = [holder for holder in named if holder.block]
        constants = [holder.result.constant if holder.kind.is_constant else None for holder in holders]
        if len(holders) < 2 or not all(constant and constant.blob is blob for constant in constants):
            continue
        users = [user for holder in holders for user in holder.result.users]
        if not users or any(user.kind is not tosa.transpose for user in users):
            continue
        alike = len({(user.input1.type, user.perms, user.type) for user in users}) == 1
        results = rewriter.context.evaluator.fold(users[0]) if alike else None
        if results:
            for user in users:
                rewriter.replace_by_constants(user, results)


@sweep(of_module=True)
def share_equal_blobs(module: Op, rewriter: Rewriter) -> None:
    """Constants of any shape and in any function name one blob if theirs hold the same bytes."""
    firsts: dict[Hashable, Blob] = {}
    views: dict[Blob, Elements] = {}
    for op in [op for op in module.walk() if op.kind.is_constant]:
        held = op.result.constant
        if held is None or held.blob is None or held.blob.data is None or not _has_settled(op.result):
            continue
        blob = held.blob
        if blob not in views:
            views[blob] = Elements(tensor([held.blob.data.size // held.format.size], held.type.element), blob)
        first = firsts.setdefault(rewriter.identity(views[blob]), blob)
        if first is not blob and first.alignment >= blob.alignment:
            build = rewriter.builder(op)
            props: dict[str, Any] = {op.kind.value_attr: Elements(held.type, first)}
            rewriter.try_replace(op, [build.like(op, **props)], build)


def _has_settled(constant: Value) -> bool:
    """Whether it is used as it is. One that may yet be folded keeps its own blob, which folding can then free."""
    foldable = (user.results and all(operand.constant for operand in user.operands) for user in constant.users)
    return bool(constant.uses) and not any(foldable)
