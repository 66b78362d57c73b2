"""What folding may cost: how much it may add to a model, and how much work one fold may take."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntFlag
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary, WeakSet

from tosa_fold.errors import Declined, FoldError
from tosa_fold.ir.elements import Blob, Elements
from tosa_fold.ir.graph import Op, Value

DEFAULT_MAX_GROWTH = 1 << 20
MAX_MEMORY = 4 << 30  # bytes
MAX_STEPS = 1 << 35  # multiply-adds, or elements visited
FREE_WORK = 5 << 28  # steps, or a few seconds, that all folds together may take however little data they read
_WORK_PER_ELEMENT = 1 << 11  # and what each stored element adds: enough for the product of two real weights
_FRUGAL_WORK_PER_OP, _FRUGAL_WORK_PER_ELEMENT = 1 << 18, 1 << 6
_TOTAL_FACTOR = 16
_NEGLIGIBLE = 256  # bytes; about what the text of the op that goes takes


class Frugal(IntFlag):
    """What a run of the passes may spend next to nothing of."""

    NOTHING, GROWTH, WORK = 0, 1, 2


# To stop folding at a total would leave the rest to a second run, so the folds that count are all done or none is.
# A job starts over after each `Overspent`. Its attempt says how often it runs the passes, and how frugally each time.
Attempt = Sequence[Frugal]
FIRST_ATTEMPT: Attempt = (Frugal.NOTHING,)


class Overspent(FoldError):
    """The folds together add too much or take too much work."""

    def __init__(self, exceeded: Frugal) -> None:
        super().__init__("the folds together exceed their budget")
        self.exceeded = exceeded

    def next_attempt(self, failed: Attempt) -> Attempt:
        """A frugal run may lower the total, by sharing equal ops and dropping dead ones, so a generous one follows."""
        if self.exceeded in failed[-1]:
            raise self
        return (failed[0],) if self.exceeded in failed[0] else (failed[0] | self.exceeded, failed[-1])


class Budget:
    """Lets a folded value of one module grow by `max_growth` bytes, and all together by 16 times that.

    `limit` is what holds for one value, also in a frugal run.
    """

    def __init__(self, module: Op, max_growth: float, frugal: Frugal = Frugal.NOTHING, has_splats: bool = True) -> None:
        self._module, self.max_growth, self.frugal, self.has_splats = module, max_growth, frugal, has_splats
        self._negligible = min(max_growth / 64, _NEGLIGIBLE)
        self.limit = self._negligible if Frugal.GROWTH in frugal else max_growth
        self._total = math.inf if Frugal.GROWTH in frugal else _TOTAL_FACTOR * max_growth
        self.spent, self._saves_work = 0, Frugal.WORK in frugal
        self._work_left = math.inf if self._saves_work or max_growth == math.inf else FREE_WORK
        self._paid = WeakSet[object]()  # the data that has added to the work that is left
        self._awaited: dict[Op, Blob] = {}  # ops that kept a fold in another function from freeing their blob

    def refusal(self, growth: int) -> Declined | None:
        """Why one value may not grow by this many bytes."""
        if growth > self.max_growth:
            return Declined(f"the model would grow by {growth:,} bytes", f"--max-growth={-(-growth // 1024)}KiB")
        if growth > self.limit:
            total = f"{_TOTAL_FACTOR} times --max-growth, {int(_TOTAL_FACTOR * self.max_growth):,} bytes"
            return Declined(f"all folds together would add more than {total}", "--max-growth=inf")
        return None

    def is_free(self, result: Elements, operands: Iterable[Elements]) -> bool:
        """Whether a splat or a reshape costs nothing. In a format without splats, one that grows does."""
        if self.has_splats:
            return True
        return result.count * result.format.size <= self._negligible + sum([x.count * x.format.size for x in operands])

    def spent_after(self, growths: Iterable[int]) -> int:
        """What `spent` comes to with folds that grow by these amounts. Raises `Overspent`."""
        return self.check_total(self.spent + sum([growth for growth in growths if growth > self._negligible]))

    def check_total(self, growth: int) -> int:
        if growth > self._total:
            raise Overspent(Frugal.GROWTH)
        return growth

    def max_work(self, ops: Collection[Op]) -> float:
        """The steps that folding these ops may take. It follows the data that they read, so a small file is quick."""
        if self.max_growth == math.inf:
            return math.inf
        elements = sum(_stored_counts(ops).values())
        if self._saves_work:
            return _FRUGAL_WORK_PER_OP * len(ops) + _FRUGAL_WORK_PER_ELEMENT * elements
        return FREE_WORK + _WORK_PER_ELEMENT * elements

    def is_light(self, ops: Collection[Op], steps: int) -> bool:
        """Whether that many steps are within `max_work`. Nearly all folds are, whatever they read."""
        return steps <= _FRUGAL_WORK_PER_OP or steps <= self.max_work(ops)

    def work_left(self, ops: Iterable[Op]) -> float:
        """The steps that remain of the total, with those that the data of these ops adds if it is new."""
        for home, count in _stored_counts(ops).items():
            if home not in self._paid:
                self._paid.add(home)
                self._work_left += _WORK_PER_ELEMENT * count
        return self._work_left

    def spend_work(self, ops: Iterable[Op], steps: int) -> None:
        """Raises `Overspent`. What a fold leaves of the steps that its data added is not saved up for others."""
        if steps > self.work_left(ops):
            raise Overspent(Frugal.WORK)
        if self._work_left != math.inf:
            self._work_left = min(self._work_left - steps, FREE_WORK)

    def may_copy(self, constant: Value, uses: int) -> bool:
        """Whether a changed copy may serve that many uses of a constant: it is small, or nothing else reads it."""
        elements = constant.constant
        if elements is None or elements.data is None:
            return False
        return elements.size <= self.limit or not any(islice(self.users(constant), uses, None))

    def users(self, constant: Value) -> Iterator[Op]:
        """The ops that keep a constant's data in the model: one for each use of it, or of another with its blob."""
        yield from (user for user, _ in constant.uses)
        blob = constant.constant.blob if constant.constant else None
        if blob is None or constant.op is None:
            return
        holders = self.holders.get(blob) or deque()
        while holders and holders[0].block is None:
            holders.popleft()
        for holder in holders:
            if holder is not constant.op and _is_live(holder):
                if _function_of(holder) is not _function_of(constant.op):
                    self._awaited[holder] = blob
                yield from (user for user, _ in holder.result.uses) if holder.kind.is_constant else (holder,)

    @cached_property
    def holders(self) -> WeakKeyDictionary[Blob, deque[Op]]:
        """The ops that name each blob, and some that have been erased since."""
        holders = WeakKeyDictionary[Blob, deque[Op]]()
        for op in self._module.walk():
            for held in (*op.props.values(), *op.attrs.values()):
                if type(held) is Elements and held.blob:
                    holders.setdefault(held.blob, deque()).append(op)
        return holders

    def add_constant(self, constant: Op) -> None:
        """Keeps `holders` up to date."""
        elements = constant.result.constant
        if elements and elements.blob and "holders" in vars(self):
            self.holders.setdefault(elements.blob, deque()).append(constant)

    def may_free_more(self) -> bool:
        """Whether, since the last call, a function has let go of a blob that a fold in another one could now free."""
        awaited, self._awaited = self._awaited, {}
        blobs = {blob for holder, blob in awaited.items() if not _is_live(holder)}
        return any(_is_live(holder) for blob in blobs for holder in self.holders[blob])


def stays_narrow(bits: int, count: int) -> bool:
    """Whether a weight that is widened at run time keeps the type that it is stored in."""
    return count > 100 if 1 < bits <= 8 else count > 4096 and 8 < bits <= 16


def check_cost(steps: int, memory: int) -> None:
    """Declines work that is far beyond what real models bring."""
    if memory > MAX_MEMORY:
        raise Declined(f"it needs {memory / 2**30:.3g} GiB of working memory, and the limit is {MAX_MEMORY >> 30} GiB")
    if steps > MAX_STEPS:
        raise Declined(f"it needs {steps:.2g} steps of arithmetic, and the limit is {MAX_STEPS:.2g}")


def too_much_work() -> Declined:
    return Declined("it takes too much work for so little data, alone or with the other folds", "--max-growth=inf")


def _stored_counts(ops: Iterable[Op]) -> dict[object, int]:
    constants = [constant for op in ops for value in op.operands if (constant := value.constant)]
    return {constant.home: constant.count for constant in constants if constant.data and constant.size}


def _is_live(holder: Op) -> bool:
    return holder.block is not None and (not holder.kind.is_constant or bool(holder.result.uses))


def _function_of(op: Op) -> Op | None:
    return next((owner for owner in op.ancestors() if owner.kind.isolated), None)
