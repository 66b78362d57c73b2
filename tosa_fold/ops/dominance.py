"""Which blocks every path to a block goes through, and whether ops depend on themselves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Block, Op, Region
from tosa_fold.ops.definition import OpDef

Node = TypeVar("Node")


def _postorder(
    roots: Iterable[Node], following: Callable[[Node], Iterable[Node]], on_cycle: Callable[[Node], None]
) -> list[Node]:
    order: list[Node] = []
    finished: dict[Node, bool] = {}
    stack: list[tuple[Node | None, Iterable[Node]]] = [(None, iter(roots))]
    while stack:
        node, rest = stack[-1]
        for child in rest:
            if child not in finished:
                finished[child] = False
                stack.append((child, iter(following(child))))
                break
            if not finished[child]:
                on_cycle(child)
        else:
            stack.pop()
            if node is not None:
                finished[node] = True
                order.append(node)
    return order


def successors(block: Block) -> Sequence[Block]:
    return block.last.successors if block.last else ()


def dominator_tree(region: Region) -> dict[Block, list[Block]]:
    """The blocks that each reachable block dominates directly, by the method of Cooper, Harvey and Kennedy."""
    order = _postorder(region[:1], successors, lambda _: None)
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
            shared, *others = [each for each in predecessors[at] if each in above]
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
    known = {op: None for block in blocks for op in block if isinstance(op.kind, OpDef) and not op.kind.isolated}

    def producers(op: Op) -> list[Op]:
        return [value.op for each in (op, *op.walk()) for value in each.operands if value.op and value.op in known]

    def refuse(op: Op) -> None:
        raise FoldError(f"'{op.kind}' op is part of a cycle: it depends on its own result", op.position)

    _postorder(known, producers, refuse)
