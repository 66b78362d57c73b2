"""What a run counts."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import F64, IntegerType, TensorType, Type, is_float
from tosa_fold.ops import builtin, func, tosa
from tosa_fold.rewrite.context import Journal
from tosa_fold.rewrite.rule import LocalRule

if TYPE_CHECKING:
    from tosa_fold.ethos_u.job import VelaReport


class Census:
    """The ops of a model by name, less modules, functions and terminators, and the bytes of its constants."""

    def __init__(self) -> None:
        self.ops: Counter[str] = Counter()
        self.constants = 0  # how many of the ops are constants
        self.weight_bytes = 0

    @property
    def computations(self) -> int:
        """The ops that are not constants."""
        return self.ops.total() - self.constants

    @staticmethod
    def of(module: Op) -> Census:
        census, ops = Census(), module.walk()
        for kind, count in Counter([op.kind for op in ops]).items():
            if not kind.terminator and kind is not func.func and kind is not builtin.module:
                census.ops[kind.name] += count
                census.constants += count if kind.is_constant else 0
        constants = filter(None, [op.result.constant for op in ops if op.kind.is_constant])
        census.weight_bytes = sum({held.blob or index: held.size for index, held in enumerate(constants)}.values())
        return census

    def add(self, other: Census) -> None:
        self.ops += other.ops
        self.constants += other.constants
        self.weight_bytes += other.weight_bytes


def lacking_types(module: Op) -> Counter[tuple[str, ...]]:
    """The ops, less constants, that use element types which TOSA 1.0 lacks, counted by the names of those types."""
    ops = module.walk()
    lacking = {
        type for type in {value.type for op in ops for value in (*op.operands, *op.results)} if _is_lacking(type)
    }
    found: Counter[tuple[str, ...]] = Counter()
    for op in ops if lacking else ():
        names = {value.type.element.text for value in (*op.operands, *op.results) if value.type in lacking}
        if op.kind is tosa.rescale:  # its flags say that it takes or gives these
            names -= {"ui8", "ui16"}
        if names and not op.kind.is_constant and not op.kind.terminator:
            found[tuple(sorted(names))] += 1
    return found


def _is_lacking(type: Type) -> bool:
    element = type.element
    if isinstance(element, IntegerType):
        return isinstance(type, TensorType) and (element.prefix != "i" or element.bits not in (1, 4, 8, 16, 32, 48))
    return isinstance(type, TensorType) and element is F64


def rounding_notes(journal: Journal) -> list[str]:
    """What local rules have changed of the rounding of floats. A sweep that does so writes its own note."""
    steps = [(rule, op) for rule, op in journal if rule.rounds and isinstance(rule, LocalRule)]
    counts = Counter(rule.name for rule, op in steps if is_float(op.type))
    return [f"{name} changed the rounding of {count:,} op{'s' * (count > 1)}" for name, count in counts.items()]


class Stayed(NamedTuple):
    """An op on constants that was not folded. `flag` is the option that would fold it, or empty."""

    file: str
    line: int | None
    column: int | None
    op: str
    reason: str
    flag: str
    offset: int | None = None  # the byte, in bytecode, which has no lines
    origin: str = ""  # in bytecode, what the location of the op says


class Statistics:
    """What one run did: the model before and after, the rules that fired, and the time that it took."""

    def __init__(self) -> None:
        self.before, self.after = Census(), Census()
        self.input_bytes = self.output_bytes = 0
        self.rules: Counter[str] = Counter()  # how often each fired
        self.times: dict[str, float] = {}  # seconds, by stage
        self.lacking_types: Counter[tuple[str, ...]] = Counter()  # see the function; empty with `target`
        self.stayed: list[Stayed] = []  # with `explain`
        self.changes: list[str] = []  # with `target`: the precision that was lost and the signatures that are new
        self.largest_difference: float | None = None  # with `check`, as are the next two
        self.compared_values = 0
        self.unchecked: list[str] = []  # the results that were all NaN
        self.parameters = self.parameter_bytes = 0  # with `weights`: what went into that file
        self.vela: VelaReport | None = None  # with an Ethos-U target

    def add(self, before: Census, after: Census, rules: Counter[str]) -> None:
        """Counts one case of the input."""
        self.before.add(before)
        self.after.add(after)
        self.rules += rules

    @property
    def seconds(self) -> float:
        return sum(self.times.values())

    def as_dict(self) -> dict[str, Any]:
        """What `--stats-json` writes."""
        sides = {
            name: {"ops": dict(sorted(census.ops.items())), "weight_bytes": census.weight_bytes, "file_bytes": size}
            for name, census, size in (
                ("before", self.before, self.input_bytes),
                ("after", self.after, self.output_bytes),
            )
        }
        return {
            **sides,
            "rules": dict(self.rules.most_common()),
            "seconds": self.seconds,
            "times": self.times,
            "stayed": [op._asdict() for op in self.stayed],
            "changes": self.changes,
            "largest_difference": self.largest_difference,
            "compared_values": self.compared_values,
            "parameters": self.parameters,
            "parameter_bytes": self.parameter_bytes,
            "vela": self.vela and self.vela.as_dict(),
        }
