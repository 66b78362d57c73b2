"""How each op lays out its properties, at every step of its history.

Bytecode gives the values of an op's attributes in the order of their names, and does not give the names. They come
from the op's declaration, with the changes of `history` undone one by one.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tosa_fold.bytecode.producer import VersionRange
from tosa_fold.ops import DEFINITIONS
from tosa_fold.versions import Version
from tosa_fold.versions.change import Change
from tosa_fold.versions.changes.convolutions import PoolAccumulator
from tosa_fold.versions.changes.respellings import AttributeRenamed, having
from tosa_fold.versions.history import CHANGES, FORMER_NAMES

SEGMENT_SIZES = "operandSegmentSizes"
Positions = int  # a set of places in the history, one bit for each: bit n is where the first n steps have been taken


class Property(NamedTuple):
    """One field of a layout. `newest_name` differs from `name` if the attribute has been renamed since."""

    name: str
    required: bool
    newest_name: str


class Layout(NamedTuple):
    properties: tuple[Property, ...]
    segments: int  # the number of lists that the operands fall into, if the op stores their sizes
    positions: Positions


class Addition(NamedTuple):
    """Optional attributes that some ops gained. Text needs no `Change` for these, but they move the other fields."""

    version: Version
    names: list[str]
    ops: list[str]


def _added(version: Version, names: str, ops: str) -> Addition:
    return Addition(version, names.split(), ops.split())


_ADDITIONS = [
    _added(Version.LLVM19, "local_bound", " ".join([kind.name for kind in having("local_bound")])),
    _added(Version.LLVM19, "overflowFlags", "arith.addi arith.subi arith.muli arith.shli"),
    _added(Version.LLVM19, "roundingmode", "arith.truncf"),
    _added(Version.LLVM19, "fastmath", "arith.cmpf arith.extf arith.truncf"),
    _added(Version.LLVM20, "no_inline", "func.func func.call"),
    _added(Version.LLVM21, "arg_attrs res_attrs", "func.call func.call_indirect"),
    _added(Version.LLVM21, "overflowFlags", "arith.trunci"),
    _added(Version.LLVM22, "isExact", "arith.divsi arith.divui arith.shrsi arith.shrui"),
    _added(Version.LLVM22, "unsignedCmp", "scf.for"),
    _added(Version.LLVM24_ATTRDICT, "nonNeg", "arith.extui arith.uitofp arith.index_castui"),
    _added(Version.LLVM24_ATTRDICT, "roundingmode", "arith.addf arith.subf arith.mulf arith.divf math.fma"),
    _added(Version.LLVM24, "dlti", "builtin.module func.func"),
    _added(Version.LLVM24, "sym_visibility", "tosa.variable"),
]

_ARITH = "negf scaling_extf flush_denormals maximumnumf minimumnumf maxf minf"
_MATH = """absf acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 floor fma
    fpowi isfinite isinf isnan isnormal log log10 log1p log2 powf round roundeven rsqrt sin sinh sqrt tan tanh trunc"""

# Ops that exporters leave beside TOSA, and that have no declaration. `?` marks what is optional, and `segments` follow.
_UNDECLARED: dict[str, tuple[str, int]] = {
    "tosa.fully_connected": ("quantization_info?", 0),
    "func.constant": ("value", 0),
    "func.call_indirect": ("", 0),
    "cf.assert": ("msg", 0),
    "scf.for": ("", 0),
    "tensor.concat": ("dim", 0),
    "tensor.collapse_shape": ("reassociation", 0),
    "tensor.expand_shape": ("reassociation static_output_shape", 0),
    "tensor.extract_slice": ("static_offsets static_sizes static_strides", 4),
    "tensor.insert_slice": ("static_offsets static_sizes static_strides", 5),
    "tensor.pad": ("nofold? static_high static_low", 3),
    **{f"arith.{name}": ("fastmath?", 0) for name in _ARITH.split()},
    **{f"arith.{name}": ("fastmath? roundingmode?", 0) for name in ("scaling_truncf", "convertf")},
    **{f"math.{name}": ("fastmath?", 0) for name in _MATH.split()},
}

_STEPS: list[Change | Addition] = sorted([*CHANGES, *_ADDITIONS], key=lambda step: step.version)


def positions_of(versions: VersionRange) -> Positions:
    """Where in the history a producer may stand."""
    first, last = (sum([step.version <= version for step in _STEPS]) for version in versions)
    if versions.newest is Version.LLVM17:  # the steps that came before LLVM 17 have no version of their own
        last = 1 + next(index for index, step in enumerate(_STEPS) if isinstance(step, PoolAccumulator))
    return (2 << last) - (1 << first)


def layouts_of(name: str) -> list[Layout]:
    """The layouts that an op has had, from the newest to the oldest. An op that we do not know has none."""
    kind = None if name in _UNDECLARED else FORMER_NAMES.get(name) or DEFINITIONS.get(name)
    if kind is None and name not in _UNDECLARED:
        return []
    listed, segments = _UNDECLARED.get(name, ("", 0))
    required = {word.removesuffix("?"): "?" not in word for word in listed.split()}
    if kind:
        required = {key: declared.required for key, declared in DEFINITIONS[kind.name].attributes.items()}
    if segments:
        required[SEGMENT_SIZES] = True
    found: dict[tuple[Property, ...], Positions] = {}
    for position, properties in _history(kind.name if kind else name, required):
        found[properties] = found.get(properties, 0) | 1 << position
    return [Layout(properties, segments, positions) for properties, positions in found.items()]


def _history(op: str, required: dict[str, bool]) -> Iterator[tuple[int, tuple[Property, ...]]]:
    added = [name for step in _ADDITIONS if op in step.ops for name in step.names]
    properties = {name: Property(name, required.get(name, False), name) for name in (*required, *added)}
    for position, step in reversed(list(enumerate(_STEPS, 1))):
        yield position, _in_order(properties)
        _undo(step, op, properties)
    yield 0, _in_order(properties)


def _in_order(properties: dict[str, Property]) -> tuple[Property, ...]:
    """`dlti` comes from an interface of the op, and follows the op's own attributes."""
    return tuple([properties[name] for name in sorted(properties, key=lambda name: (name == "dlti", name))])


def _undo(step: Change | Addition, op: str, properties: dict[str, Property]) -> None:
    if isinstance(step, Addition):
        for name in step.names if op in step.ops else ():
            del properties[name]
        return
    if DEFINITIONS.get(op) not in step.kinds:
        return
    gone = [properties.pop(name, None) for name in step.new_names]
    for name in (*step.names, *step.optional_names):
        newest_name = gone[0].newest_name if isinstance(step, AttributeRenamed) and gone[0] else name
        properties[name] = Property(name, name not in step.optional_names, newest_name)
