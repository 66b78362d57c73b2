"""Why `--target` refuses a model: its problems, grouped by cause, each with the flag that would help."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from textwrap import wrap
from typing import NamedTuple

from tosa_fold.errors import FoldError, Note
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import I64, ShapeType
from tosa_fold.ops import builtin, func, tensor, tosa
from tosa_fold.ops.definition import OpDef
from tosa_fold.ops.verifier import spec_violation
from tosa_fold.target import iree, serializer
from tosa_fold.target.environment import Target
from tosa_fold.target.limits import tensors_of
from tosa_fold.target.support import name_of, names_of, needs_of
from tosa_fold.target.validation import Cause, Problem, Validator

_SOURCE_DIALECTS = ("torch", "torch_c", "onnx", "tf", "tf_executor", "tfl")  # that an exporter lowers to TOSA
_NAME_OF_CHECK = re.compile(r"^(illegal|failed \w+ check|is not profile-aligned): ")
_WIDTH = 90  # of a message, which leaves room for its place in a line of 120


def require_model(module: Op) -> None:
    """Raises `FoldError` for an input that gives a back end nothing to run."""
    ops = module.walk()
    if not any(op.kind.dialect == "tosa" for op in ops):
        for op in [op for op in ops if op.kind.dialect in _SOURCE_DIALECTS][:1]:
            error = FoldError(f"the input has no TOSA op, and is still in the '{op.kind.dialect}' dialect", op.position)
            error.notes.append(Note("have the exporter lower it to TOSA; in torch-mlir that is output_type='tosa'"))
            raise error
    functions = [op for op in ops if op.kind.name.endswith(".func")]
    if not any(op.kind is not func.func or op.sym_visibility == "public" for op in functions):
        raise FoldError("the input has no public function for a back end to run", (functions or [module])[0].position)


def problems_of(module: Op, target: Target) -> list[Problem]:
    """The validator's, and what a back end refuses although the validator passes over it."""
    validator = Validator(target, strict=target.is_tosa_spec)
    problems: list[Problem] = []
    passed: set[Hashable] = set()  # layers repeat
    for op in (ops := module.walk()):
        found: list[Problem] = []
        if (form := _form(op)) not in passed and (target.is_tosa_spec or not iree.is_unchecked(op)):
            found = list(validator.problems_of(op)) or list(_other_problems(op, target))
            passed.update([] if found else [form])
        problems += found if found or target.is_tosa_spec else filter(None, [iree.problem_of(op)])
    return [*problems, *serializer.problems(ops)] if target.is_tosa_spec else problems


def _form(op: Op) -> Hashable:
    """All that the checks see of an op: its types, its attributes, and the constants that are not data."""
    if op.regions or op.kind is tosa.scatter:  # these are checked with more than that
        return op
    attributes = () if op.kind.is_constant else op.props.items()
    return op.kind, *attributes, *map(_outline, op.operands), *[result.type for result in op.results]


def _outline(value: Value) -> Hashable:
    is_parameter = value.type.count == 1 or isinstance(value.type, ShapeType)
    return value if is_parameter else (value.type, value.op is not None and value.op.kind.is_constant)


def _other_problems(op: Op, target: Target) -> Iterator[Problem]:
    if op.kind is func.func:
        for type in [type for type in tensors_of(op) if target.is_tosa_spec and not target.has_type(type)][:1]:
            needs = min(needs_of(tosa.const, (name_of(type),)), key=len, default=frozenset())
            yield Problem(op, f"has '{type}' in its signature", Cause.TYPES, needs)
    elif op.kind.dialect != "tosa":
        if op.kind.dialect == "quant" or (target.is_tosa_spec and op.kind not in (builtin.module, func.return_)):
            cause = Cause.OPEN_SIZE if op.kind in (tensor.cast, tensor.dim) else Cause.OTHER
            yield Problem(op, "is not a TOSA op, and has no form as one", cause)
    elif not isinstance(op.kind, OpDef):
        yield Problem(op, "is in no version of TOSA that tosa-fold knows")
    elif op.kind is tosa.reshape_block_scaled and target.version == "1.0":  # the validator passes it with any types
        yield Problem(op, "requires specification version 1.1", needs=frozenset(["1.1"]))
    elif any(type.shape is None for type in tensors_of(op)):
        yield Problem(op, "has an unranked tensor", Cause.OPEN_SIZE)
    elif target.is_tosa_spec and op.kind is tosa.apply_scale:
        yield Problem(op, "is a step of MLIR's lowering, and not in the specification")
    elif violation := spec_violation(op):
        yield Problem(op, f"is against the specification: {violation}")
    elif op.kind is tosa.resize and not _is_known_resize(op):
        yield Problem(op, f"cannot make {op.type.element} of {op.input.type.element} with mode = {op.mode}")


def _is_known_resize(op: Op) -> bool:
    """Only a bilinear resize of integers widens them, and it always does."""
    is_integer = name_of(op.type).startswith("i")
    return (op.input.type.element is not op.type.element) == (is_integer and op.mode == "BILINEAR")


class Finding(NamedTuple):
    error: FoldError
    cause: str
    advice: str = ""


def grouped(findings: Iterable[Finding]) -> FoldError:
    """One error for each cause, at its first place. The count and the advice are its notes, as are the later errors."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.cause, []).append(finding)
    errors = []
    for (found, _, advice), *others in groups.values():
        headline, *details = _lines(found.message)
        details += [f"this is the first of {len(others) + 1} places"] * bool(others)
        errors.append(FoldError(headline, found.position))
        errors[-1].notes += [Note(line) for text in (*details, advice) for line in _lines(text)]
    errors[0].notes += errors[1:]
    return errors[0]


def _lines(message: str) -> list[str]:
    """A long message is cut after its last clause that fits."""
    clauses = re.fullmatch(rf"(.{{30,{_WIDTH}}})[:;,] (.*)", message)
    if clauses and len(message) > _WIDTH:
        return [clauses[1], *_lines(clauses[2])]
    return wrap(message, _WIDTH, break_on_hyphens=False, break_long_words=False)


def refusal(problems: Sequence[Problem], target: Target, may_narrow: bool) -> FoldError:
    """With `may_narrow`, the user has not given `--narrow-i64`."""
    ordered = sorted(problems, key=lambda problem: (_computes_nothing(problem.op), problem.op.position))
    advised = [_advised(problem, target, may_narrow) for problem in ordered]
    return grouped(Finding(problem.error(), problem.advice or problem.message, problem.advice) for problem in advised)


def _computes_nothing(op: Op) -> bool:
    """Such ops come last: an op that computes tells the user more than its constants, or the function around it."""
    return op.kind is func.func or op.kind.is_constant


def _advised(problem: Problem, target: Target, may_narrow: bool) -> Problem:
    """The problem in the words of `--target`, which leaves out the name of the validator's check."""
    problem = problem._replace(message=_NAME_OF_CHECK.sub("", problem.message))
    if problem.cause is Cause.OPEN_SIZE:
        return problem._replace(advice="give the sizes of the inputs with --input-shape")
    if problem.cause is Cause.LEVEL:
        return problem._replace(advice=f"--target={target}+none has no level")
    if may_narrow and problem.cause is Cause.TYPES and any(type.element is I64 for type in tensors_of(problem.op)):
        message = "has an i64 that the target lacks, and that is not known to fit in i32"
        return problem._replace(message=message, advice="if every i64 fits in 32 bits, say so with --narrow-i64")
    if problem.cause is Cause.TYPES and not problem.needs and problem.op.kind is not func.func:
        return problem._replace(message=f"does not exist in TOSA for ({','.join(names_of(problem.op))})")
    if problem.needs and target.is_tosa_spec:
        return problem._replace(advice=f"--target={target.extended(problem.needs)} has it")
    return problem
