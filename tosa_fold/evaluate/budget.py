"""How much folding may add to a model: for one value, and for all of them together."""

from __future__ import annotations

import math
from collections.abc import Iterable

from tosa_fold.errors import Declined, FoldError

DEFAULT_MAX_GROWTH = 1 << 20
_TOTAL_FACTOR = 16
_NEGLIGIBLE = 256  # bytes; about what the text of the op that goes takes


class Overspent(FoldError):
    """The folds together add too much, so the run has to start over with a stricter budget."""


class Budget:
    """A folded value may grow by `max_growth` bytes, and all together by 16 times that.

    To stop folding at the total would leave the rest to a second run. So if the folds that grow do not all fit, none
    of them is done: the run starts over, frugally.
    """

    def __init__(self, max_growth: float, is_frugal: bool = False) -> None:
        self.max_growth = max_growth
        self._negligible = min(max_growth / 64, _NEGLIGIBLE)
        self.limit = self._negligible if is_frugal else max_growth  # of one value
        self._total = math.inf if is_frugal else _TOTAL_FACTOR * max_growth
        self._spent = 0

    @staticmethod
    def plans(max_growth: float) -> list[list[Budget]]:
        """What to try in turn, each a budget for each run of the job. Sharing and dead code may shrink the total."""
        frugal = Budget(max_growth, is_frugal=True)
        return [[Budget(max_growth)], [frugal, Budget(max_growth)], [frugal]]

    def refusal(self, growth: int) -> Declined | None:
        """Why one value may not grow by this many bytes."""
        if growth > self.max_growth:
            return Declined(f"the model would grow by {growth:,} bytes", f"--max-growth={-(-growth // 1024)}KiB")
        if growth > self.limit:
            total = f"{_TOTAL_FACTOR} times --max-growth, {int(_TOTAL_FACTOR * self.max_growth):,} bytes"
            return Declined(f"all folds together would add more than {total}", "--max-growth=inf")
        return None

    def check_fits(self, growths: Iterable[int]) -> None:
        """Raises `Overspent` unless folds that grow by these amounts can still be done."""
        self.check_total(self._spent + self._counted(growths))

    def spend(self, growths: Iterable[int]) -> None:
        self._spent += self._counted(growths)

    def _counted(self, growths: Iterable[int]) -> int:
        return sum([growth for growth in growths if growth > self._negligible])

    def check_total(self, growth: int) -> None:
        """Raises `Overspent`."""
        if growth > self._total:
            raise Overspent("the folds together exceed their budget")
