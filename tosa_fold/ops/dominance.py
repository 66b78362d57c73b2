"""Which blocks every path to a block goes through, and whether ops depend on themselves."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Block, Region
from tosa_fold.ir.walk import post_order
from tosa_fold.ops.definition import OpDef


def successors(block: Block) -> Sequence[Block]:
    return block.last.successors if block.last else ()


def dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """The blocks that each reachable block dominates directly, by the method of Cooper, Harvey and Kennedy."""
    order = post_order(region[0], successors)
    number = {block: at for at, block in enumerate(order)}
    predecessors: list[list[int]] = [[] for _ in order]
    for at, block in enumerate(order):
        for successor in successors(block):
            predecessors[number[successor]].append(at)
    entry = len(order) - 1
    above, changed = {entry: entry}, True
    while changed:
        changed = False
        for at in reversed(range(entry)):
            shared, *others = [before for before in predecessors[at] if before in above]
            for other in others:
                while shared != other:
                    shared, other = (above[shared], other) if shared < other else (shared, above[other])
            changed |= above.get(at) != shared
            above[at] = shared
    tree: dict[Block, list[Block]] = {block: [] for block in order}
    for at in range(entry):
        tree[order[above[at]]].append(order[at])
    return tree


def refuse_cycles(blocks: Sequence[Block]) -> None:
    """Where MLIR lets a use come first, the ops that we know must still be able to run in some order."""
    known = [op for block in blocks for op in block if isinstance(op.kind, OpDef) and not op.kind.isolated]
    used = {op: [value.op for user in (op, *op.walk()) for value in user.operands] for op in known}
    try:
        TopologicalSorter(used).prepare()
    except CycleError as cycle:
        op = min(cycle.args[1], key=lambda member: member.position)
        raise FoldError(f"'{op.kind}' op is part of a cycle: it depends on its own result", op.position) from None
