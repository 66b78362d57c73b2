"""Walks over the graph: its scopes, blocks and values, and whether an op is pure or dead."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from typing import TypeVar

from tosa_fold.ir.graph import Block, Op, Value

Node = TypeVar("Node")


def ops_of(scope: Op) -> list[Op]:
    """The ops that belong to a function or module: all inside it, less those inside an inner one."""
    return scope.walk(into_isolated=False)


def scopes(root: Op) -> list[Op]:
    """The parts that are rewritten one by one: `root`, and every function and module in it that has a body."""
    inner = [op for op in ops_of(root) if op.kind.isolated] if root.kind.name != "func.func" else []
    return [root, *[scope for op in inner for scope in scopes(op)]] if root.blocks() else []


def blocks_in(blocks: Iterable[Block]) -> list[Block]:
    """The blocks, each followed by those inside its ops."""
    return [
        found
        for block in blocks
        for found in (block, *blocks_in(inner for op in block if op.regions for inner in op.blocks()))
    ]


def own_values(blocks: Iterable[Block]) -> list[Value]:
    """The blocks' arguments and the results of their ops, without those in regions."""
    values: list[Value] = []
    for block in blocks:
        values += block.arguments
        values += [result for op in block for result in op.results]
    return values


def defined_in(blocks: Iterable[Block]) -> list[Value]:
    """The arguments and results in the blocks, at any depth."""
    return own_values(blocks_in(blocks))


def captures(blocks: list[Block]) -> list[Value]:
    """The values from outside that the blocks use, in the order of their first use."""
    own = set(defined_in(blocks))
    return list(
        {value: None for block in blocks_in(blocks) for op in block for value in op.operands if value not in own}
    )


def post_order(start: Node, inputs: Callable[[Node], Iterable[Node]], seen: Container[Node] = ()) -> list[Node]:
    """`start` and all that it is reached from, less what was `seen`; each after its inputs."""
    order, visited, stack = [], set(), [(start, False)]
    while stack:
        node, is_done = stack.pop()
        if is_done:
            order.append(node)
        elif node not in seen and node not in visited:
            visited.add(node)
            stack += [(node, True), *[(input, False) for input in inputs(node)][::-1]]
    return order


def is_pure(op: Op) -> bool:
    """Whether neither an op nor any inside it has an effect."""
    return op.kind.pure and (not op.regions or all(inner.kind.pure or inner.kind.terminator for inner in op.walk()))


def is_dead(op: Op) -> bool:
    if not op.kind.pure or op.kind.terminator:
        return False
    for result in op.results:
        if result.uses:
            return False
    return not op.regions or is_pure(op)
