"""The validator: what keeps a module from conforming to a target, in the order that LLVM's checks it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import F64, INDEX, CompositeType, IntegerType, ShapeType, TensorType, Type
from tosa_fold.ir.walk import post_order
from tosa_fold.ops import func, tosa
from tosa_fold.target.environment import Target
from tosa_fold.target.error_ifs import WITH_INFERRED_SIZES, error_if
from tosa_fold.target.levels import LEVEL_NONE
from tosa_fold.target.limits import exceeded_limit, tensors_of
from tosa_fold.target.support import Needs, name_of, names_of, needs_of
from tosa_fold.target.table import ELEMENTS

# The operands that are constants unless the target has the extension `dynamic`.
CONSTANT_OPERANDS = frozenset([
    "shift", "table", "pad_const", "multiplier", "input_zp", "input1_zp", "weight_zp", "output_zp", "a_zp", "b_zp",
    "row_count",
])  # fmt: skip
_ROUNDINGS = {"DOUBLE_ROUND": "doubleround", "INEXACT_ROUND": "inexactround"}


class Cause(Enum):
    """What kind of thing stands in the way. `--target` chooses its advice by it."""

    TYPES = auto()  # the target lacks the op for these element types
    OPEN_SIZE = auto()  # a size or a rank is not known
    LEVEL = auto()  # a limit that the level `none` does not have
    OTHER = auto()


class Problem(NamedTuple):
    """What is wrong with an op. A target that had what it `needs` would take it. `advice` is any other way out."""

    op: Op
    message: str
    cause: Cause = Cause.OTHER
    needs: Needs = frozenset()
    advice: str = ""

    def error(self) -> FoldError:
        return FoldError(f"'{self.op.kind.name}' op {self.message}", self.op.position)


class Validator:
    """Unless `strict`, any profile or extension will do for an op's types. With `any_types`, none has to have them."""

    def __init__(self, target: Target, strict: bool, any_types: bool = False, signatures: bool = True) -> None:
        self.target, self.strict, self.any_types, self.signatures = target, strict, any_types, signatures

    def problems(self, root: Op) -> Iterator[Problem]:
        """Of the functions' signatures, and then of the TOSA ops. Other dialects are not looked at."""
        ops = post_order(root, lambda op: [inner for block in op.blocks() for inner in block])
        for op in sorted(ops, key=lambda op: op.kind is not func.func):
            yield from self.problems_of(op)

    def problems_of(self, op: Op) -> Iterator[Problem]:
        if op.kind is func.func and self.signatures:
            yield from self._signature(op)
        elif op.kind.dialect == "tosa":
            problem = self._types(op)
            yield from [problem] if problem else self._limits(op)

    def _signature(self, function: Op) -> Iterator[Problem]:
        types = [*function.function_type.inputs, *function.function_type.results]
        types = [type for type in types if self.target.is_tosa_spec or not _is_for_other_dialects(type)]
        if others := [type for type in types if not isinstance(type, TensorType)]:
            yield Problem(function, f"must take and return tensors to be TOSA compliant, got {others[0]}")
        elif problem := self._elements(function, types, allows_unsigned=not self.strict) or self._level(function):
            yield problem
        elif self.target.is_tosa_spec and any(0 in (type.shape or ()) for type in types):
            yield Problem(function, "argument or return types must not have zero dimensions")

    def _elements(self, op: Op, types: Iterable[Type], allows_unsigned: bool) -> Problem | None:
        for element in [type.element for type in types if not isinstance(type, ShapeType)]:
            is_unsigned = isinstance(element, IntegerType) and element.prefix == "ui" and element.bits in (8, 16, 32)
            if name_of(element) not in ELEMENTS and not (allows_unsigned and is_unsigned):
                return Problem(op, f"is not profile-aligned: element type '{element}' is not legal")
        return None

    def _types(self, op: Op) -> Problem | None:
        types = [value.type for value in (*op.operands, *op.results)]
        if problem := self._elements(op, types, allows_unsigned=op.kind is tosa.rescale and not self.strict):
            return problem
        names = names_of(op)
        if self.target.takes(op.kind, names):
            return None
        alternatives, listed = needs_of(op.kind, names), f"({','.join(names)})"
        if not alternatives:
            unknown = "illegal: operation operand/result data types did not align with any profile or extension"
            return None if self.any_types else Problem(op, f"{unknown}, got {listed}", Cause.TYPES)
        if not self.target.is_tosa_spec:
            return Problem(op, f"is not compiled by {self.target}{f' for {listed}' * bool(names)}")
        missing = min([needs - self.target.features for needs in alternatives], key=len)
        wanted = ", ".join(sorted(missing)).replace("1.1", "specification version 1.1")
        message = f"illegal: requires [{wanted}]{f' for {listed}' * bool(names)}"
        return Problem(op, message, Cause.TYPES, missing) if self.strict else None

    def _limits(self, op: Op) -> Iterator[Problem]:
        found = [self._constants(op), self._level(op), self._attributes(op)]
        yield from filter(None, found)
        if self.target.checks(op.kind) and (message := error_if(op, self.strict)):
            yield Problem(op, message, Cause.OPEN_SIZE if op.kind in WITH_INFERRED_SIZES else Cause.OTHER)

    def _constants(self, op: Op) -> Problem | None:
        if "dynamic" in self.target.features or op.kind is tosa.apply_scale:
            return None
        names = ["start", "size"] if op.kind is tosa.slice_shape else CONSTANT_OPERANDS
        for name in [name for name in op.kind.places if name in names]:
            maker = getattr(op, name).op
            if maker is None or not maker.kind.is_constant:
                message = f"expected compile time resolvable constant, but got variable value for operand '{name}'"
                return Problem(op, message, needs=frozenset(["dynamic"]))
        return None

    def _level(self, op: Op) -> Problem | None:
        if self.target.level is LEVEL_NONE or op.kind in (tosa.yield_, tosa.apply_scale):
            return None
        for type in tensors_of(op):
            if type.shape is None:
                return Problem(op, "failed level check: unranked tensor", Cause.OPEN_SIZE)
            if type.static is None and self.target.version == "1.0":
                return Problem(op, "failed level check: shape dimension cannot be dynamic in TOSA 1.0", Cause.OPEN_SIZE)
        message = exceeded_limit(op, self.target.level)
        return Problem(op, message, Cause.OTHER if exceeded_limit(op, LEVEL_NONE) else Cause.LEVEL) if message else None

    def _attributes(self, op: Op) -> Problem | None:
        if op.kind is tosa.rescale and op.rounding_mode in _ROUNDINGS:
            subject, feature = f"rounding_mode = {op.rounding_mode}", _ROUNDINGS[op.rounding_mode]
        elif op.kind is tosa.cast and op.input_unsigned:
            subject, feature = "input_unsigned", "1.1"
        elif op.kind is tosa.matmul and self.strict and not is_plain_matmul(op):
            subject, feature = "a rank other than 3, or a batch that broadcasts,", "1.1"
        else:
            return None
        wanted = "specification version 1.1" if feature == "1.1" else f"extension [{feature}]"
        message = f"failed attribute check: {subject} requires {wanted}"
        return None if feature in self.target.features else Problem(op, message, needs=frozenset([feature]))


def _is_for_other_dialects(type: Type) -> bool:
    """Whether it is a scalar, a buffer, or a tensor of what IREE takes only outside TOSA."""
    if not isinstance(type, TensorType):
        return not isinstance(type, ShapeType)
    return type.element in (INDEX, F64) or isinstance(type.element, CompositeType)


def is_plain_matmul(op: Op) -> bool:
    """Whether it is one of TOSA 1.0: of rank 3, with one batch size."""
    shapes = [type.shape for type in (op.a.type, op.b.type, op.type) if type.shape is not None]
    return all(len(shape) == 3 for shape in shapes) and len({shape[0] for shape in shapes} - {None}) <= 1
