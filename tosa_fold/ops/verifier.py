"""Whether a program is valid. Errors are worded as MLIR words them."""

from __future__ import annotations

from collections.abc import Iterable

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Argument, Block, Op, Region, Value
from tosa_fold.ir.walk import own_values
from tosa_fold.ops import builtin
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.slots import Invalid, check
from tosa_fold.ops.symbols import Symbols


def verify(module: Op) -> None:
    """Raises a located `FoldError` at the first fault. Its notes are the first fault of each other function."""
    verifier = _Verifier(module)
    verifier.ops([module])
    faults = verifier.faults
    for op, owner in () if faults else verifier.postponed:
        assert isinstance(op.kind, OpDef) and op.kind.in_context
        try:
            if owner not in faults:
                op.kind.in_context(op, verifier.symbols)
        except Invalid as error:
            faults[owner] = located(op, error.message)
    if faults:
        first, *others = faults.values()
        first.notes += others
        raise first


def verify_again(module: Op) -> None:
    """`verify` after rewriting. A program can contradict itself in a way that only shows then."""
    try:
        verify(module)
    except FoldError as error:
        error.message += "; this shows once constants and shapes are known"
        raise


def spec_violation(op: Op) -> str | None:
    """Why the specification gives no meaning to an op, if it does not. MLIR accepts some such ops, and so do we."""
    if not isinstance(op.kind, OpDef):
        return None
    try:
        return op.kind.verify_and_infer(op.operands, op.props, op.results)[1]
    except Invalid as error:  # an operand has become a constant since the op was verified
        return error.message


def located(op: Op, message: str) -> FoldError:
    return FoldError(f"'{op.kind.name}' op {message}", op.position)


class _Verifier:
    """One walk over a module, which checks each op by itself and that its operands are defined before it."""

    def __init__(self, module: Op) -> None:
        self.owner = module  # the innermost isolated op that we are in
        self.faults: dict[Op, FoldError] = {}  # the first of each owner
        self.visible: set[Value] = set()
        self.hidden: list[set[Value]] = []  # what was visible outside each isolated op that we are in
        self.postponed: list[tuple[Op, Op]] = []  # with their owners, until the ops that they look at are well formed
        self.symbols = Symbols()

    def ops(self, ops: Iterable[Op]) -> None:
        visible = self.visible
        for op in ops:
            kind = op.kind
            if not visible.issuperset(op.operands):
                raise self._dominance_error(op)
            try:
                if isinstance(kind, OpDef):
                    if op.regions or kind.regions or op.successors:
                        _check_counts(op, kind)
                    kind.verify_and_infer(op.operands, op.props, op.results)
                    if kind.in_context:
                        self.postponed.append((op, self.owner))
                if op.next is not None and (kind.terminator or op.successors):
                    raise Invalid("must be the last operation in the parent block")
            except Invalid as error:
                raise located(op, error.message) from None
            if op.regions:
                (self._isolated if kind.isolated else self._regions)(op)
            visible.update(op.results)

    def _isolated(self, op: Op) -> None:
        self.hidden.append(self.visible)
        outer, self.owner, self.visible = self.owner, op, set()
        try:
            self._regions(op)
        except FoldError as fault:
            self.faults[op] = fault
        self.owner, self.visible = outer, self.hidden.pop()

    def _regions(self, op: Op) -> None:
        unordered = op.kind is builtin.module or not isinstance(op.kind, OpDef)
        if op.kind is builtin.module:
            self.symbols.table(op)
        for region in op.regions:
            if unordered and len(region) == 1:
                self._graph_region(region)
            elif region:
                self._control_flow_region(op, region)

    def _graph_region(self, blocks: list[Block]) -> None:
        """Verifies blocks in which a use may come before its definition."""
        defined = own_values(blocks)
        self.visible.update(defined)
        for block in blocks:
            self.ops(block)
        self.visible.difference_update(defined)
        if defined:
            from tosa_fold.ops.dominance import refuse_cycles

            refuse_cycles(blocks)

    def _control_flow_region(self, owner: Op, region: Region) -> None:
        """Verifies blocks in which a definition has to dominate its uses."""
        tree = _dominator_tree(owner, region)
        stack = [(region[0], True)]
        while stack:
            block, entering = stack.pop()
            if entering:
                self.visible.update(block.arguments)
                self.ops(block)
                stack += [(block, False), *[(child, True) for child in tree[block]]]
            elif stack or not owner.kind.isolated:
                self.visible.difference_update(own_values([block]))
        if len(tree) < len(region):
            reachable = own_values(tree)
            self.visible.update(reachable)
            self._graph_region([block for block in region if block not in tree])
            self.visible.difference_update(reachable)
        for block in region:
            last = block.last
            if last is None:
                raise FoldError("empty block: expect at least a terminator", owner.position)
            is_known = isinstance(last.kind, OpDef) or last.kind.dialect in ("tosa", "func")
            if is_known and not last.kind.terminator:
                raise FoldError(f"block with no terminator, has '{last.kind.name}' as its last op", last.position)

    def _dominance_error(self, op: Op) -> FoldError:
        index, value = next((at, value) for at, value in enumerate(op.operands) if value not in self.visible)
        if any(value in outer for outer in self.hidden):
            return located(op, "using value defined outside the region")
        position = value.position if isinstance(value, Argument) else value.op.position if value.op else op.position
        return FoldError(
            f"operand #{index} does not dominate this use", op.position, [("operand defined here", position)]
        )


def _check_counts(op: Op, kind: OpDef) -> None:
    count = len(kind.regions)
    wrong = "requires zero regions", "requires one region", "expected 2 regions"
    check(len(op.regions) == count, wrong[count])
    check(not op.successors, f"requires 0 successors but found {len(op.successors)}")


def _dominator_tree(owner: Op, region: Region) -> dict[Block, list[Block]]:
    targets = {target for block in region if block.last for target in block.last.successors}
    if region[0] in targets:
        raise FoldError("entry block of region may not have predecessors", owner.position)
    if not targets.issubset(region):
        raise FoldError("branching to block of a different region", owner.position)
    if not targets:
        return {region[0]: []}
    from tosa_fold.ops.dominance import dominator_tree

    return dominator_tree(region)
