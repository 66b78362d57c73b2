"""Sharing equal constants and hoisting them, in the order that MLIR prints them."""

from __future__ import annotations

from collections.abc import Hashable

from tosa_fold.ir.graph import Block, Op
from tosa_fold.rewrite.rewriter import Rewriter


class Hoister:
    """Takes a scope's constants in the order of the text. Each stays in its region, which may be a closed graph."""

    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._first: dict[Hashable, Op] = {}
        self._placed: set[Op] = set()
        self._entries: dict[Block, Block] = {}

    def place(self, op: Op) -> None:
        """Replace a constant by an equal one that came before, or else move it among those at its region's front."""
        block, value = op.block, self._rewriter.identity(op.props[op.kind.value_attr])
        assert block is not None
        entry = self._entry(block)
        first = self._first.setdefault((entry, op.kind, op.type, value), op)
        if first is not op:
            self._rewriter.replace(op, first.results)
            return
        if block is not entry or (op.previous is not None and op.previous not in self._placed):
            self._rewriter.hoist(op, entry)
        self._placed.add(op)

    def _entry(self, block: Block) -> Block:
        if block not in self._entries and block.parent is not None:
            self._entries.update({inner: region[0] for region in block.parent.regions for inner in region})
        return self._entries[block]
