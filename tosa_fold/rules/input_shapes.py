"""Fixing the shapes of a model's inputs, and of all that follows from them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tosa_fold.analysis.shapes import ShapeInference, accepts_refinement
from tosa_fold.errors import FoldError, Note, UsageError, unknown
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.ir.attributes import Attribute, DictAttr, StringAttr
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import FunctionType, Shape, TensorType
from tosa_fold.ops import func, tosa
from tosa_fold.ops.dims import Dims, compatible, is_possible
from tosa_fold.ops.symbols import Symbols, count_references
from tosa_fold.ops.verifier import located, verify
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.shapes import retype_with_casts

_DEEPEST_CALL = 50


def fix_input_shapes(module: Op, shapes: Mapping[str, Dims], rewriter: Rewriter) -> None:
    """Each key is `argN`, `N` or an input's own name: that argument of every public function that nothing calls."""
    ops = module.walk()
    found = _Specialization(module, rewriter.context.evaluator)
    called = {op.callee for op in ops if op.kind is func.call}
    entries = [op for op in ops if func.is_entry(op) and op.sym_name not in called]
    given = argument_shapes(entries, shapes, "--input-shape")
    for entry in entries:
        found.specialize(entry, map(given.get, entry.regions[0][0].arguments))
    try:
        if error := found.contradiction(ops):
            raise error
        found.apply(rewriter)
        verify(module)
    except FoldError as error:
        raise FoldError(f"{error.message} (with the shapes that --input-shape gives)", error.position) from None


def infer_signatures(module: Op, rewriter: Rewriter) -> None:
    """The results of the functions that nothing names get the shapes that the arguments tell."""
    ops = module.walk()
    found = _Specialization(module, rewriter.context.evaluator)
    for entry in [op for op in ops if op.kind is func.func and op.regions[0] and not found.references[op.sym_name]]:
        found.specialize(entry, [])
    if not found.contradiction(ops):
        found.apply(rewriter)


def read_input_shapes(texts: Iterable[str], flag: str) -> dict[str, Dims]:
    """The shapes in texts such as `arg0:?x3x224x224`, by name."""
    shapes: dict[str, Dims] = {}
    for text in texts:
        match = re.fullmatch(r"%?(.+):((?:[0-9]{1,18}|\?)(?:x(?:[0-9]{1,18}|\?))*)?", text)
        if match is None:
            raise UsageError(f"cannot read {flag}={text}; write it as arg0:1x3x224x224")
        if match[1] in shapes:
            raise UsageError(f"{flag} names {match[1]} twice")
        shapes[match[1]] = tuple([None if size == "?" else int(size) for size in re.findall("[^x]+", match[2] or "")])
    return shapes


def argument_shapes(functions: Sequence[Op], shapes: Mapping[str, Dims], flag: str) -> dict[Value, Dims]:
    """The arguments that the user has named with `flag`, each with its shape, which has to fit it."""
    given: dict[Value, Dims] = {}
    for name, shape in shapes.items():
        text = "x".join([str("?" if size is None else size) for size in shape]) or "a scalar"
        if not is_possible(shape):
            raise UsageError(f"{flag} cannot make {name} {text}: a size is a positive 64-bit number")
        for function, index in _places(functions, name, flag):
            argument = function.regions[0][0].arguments[index]
            if argument in given:
                raise UsageError(f"{flag} names an argument twice")
            if not (isinstance(argument.type, TensorType) and compatible(argument.type.shape, shape)):
                takes = f"@{function.sym_name} takes '{argument.type}' as arg{index}"
                raise located(function, f"{takes}, so {flag} cannot make it {text}")
            given[argument] = shape
    return given


def argument_index(name: str) -> int | None:
    match = re.fullmatch(r"%?(?:arg)?([0-9]{1,9})", name)
    return int(match[1]) if match else None


def _places(functions: Sequence[Op], name: str, flag: str) -> list[tuple[Op, int]]:
    """The functions with an argument of this name, and its index in each. `argN` and `N` count if they can."""
    counts = [len(function.function_type.inputs) for function in functions]
    most, number = max(counts, default=0), argument_index(name)
    if number is not None and number < most:
        return [(function, number) for function, count in zip(functions, counts) if number < count]
    named: dict[str, list[tuple[Op, int]]] = {}
    for function in functions:
        for own_name, index in dict.fromkeys(_own_names(function)):
            named.setdefault(own_name, []).append((function, index))
    if name in named:
        return named[name]
    if number is not None:
        raise UsageError(f"{flag} names arg{number}, but the model has {most} input{'s' * (most != 1)}")
    error = unknown("input", name, named, f"{flag} takes arg0, arg1 and so on" + ", or a name below" * bool(named))
    error.notes += [Note(f"arg{places[0][1]} is '{own_name}'") for own_name, places in named.items()]
    raise error


def _own_names(function: Op) -> Iterator[tuple[str, int]]:
    """What TensorFlow's converters and Arm's deserializer call the arguments, each with its index."""
    if isinstance(listed := _entry(function.attrs.get("tf.entry_function"), "inputs"), StringAttr):
        yield from zip(listed.value.split(","), range(len(function.function_type.inputs)))
    for index, attributes in enumerate(function.props["arg_attrs"].value if "arg_attrs" in function.props else ()):
        if isinstance(name := _entry(attributes, "tosa.tensor_name"), StringAttr):
            yield name.value, index


def _entry(dictionary: Attribute | None, key: str) -> Attribute | None:
    return dictionary.value.get(key) if isinstance(dictionary, DictAttr) else None


class _Specialization(ShapeInference):
    """Shape inference that also finds signatures: of entry points, and of private functions with one call."""

    def __init__(self, module: Op, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self.signatures: dict[Op, FunctionType] = {}
        self._adapted: set[Op] = set()  # the calls and returns that agree with a new signature
        self.references = count_references(module)
        self._symbols = Symbols()
        self._depth = 0

    def specialize(self, function: Op, shapes: Iterable[Shape]) -> None:
        (body,), results = function.regions, function.function_type.results
        self.refine_all(body[0].arguments, shapes)
        self._depth += 1
        self.through(body)
        self._depth -= 1
        returns = func.returns(function)
        returned = {tuple(map(self.type, op.operands)) for op in returns}
        if len(returned) == 1:
            (results,) = returned
            self._adapted.update(returns)
        self.signatures[function] = FunctionType(tuple(map(self.type, body[0].arguments)), results)

    def apply(self, rewriter: Rewriter) -> None:
        retype_with_casts(self, self.accepts, rewriter)
        for function, signature in self.signatures.items():
            rewriter.set_attributes(function, function_type=signature)

    def accepts(self, user: Op) -> bool:
        return accepts_refinement(user) or user.kind is tosa.variable_write or user in self._adapted

    def visit(self, op: Op) -> None:
        callee = self._own_callee(op) if op.kind is func.call else None
        if callee is None:
            return super().visit(op)
        self.specialize(callee, self.shapes(op.operands))
        self._adapted.add(op)
        self.refine_all(op.results, [type.shape for type in self.signatures[callee].results])

    def _own_callee(self, call: Op) -> Op | None:
        """The private function that only this call names. None in a loop, where types are tried and taken back."""
        if self._depth > _DEEPEST_CALL or any(op.kind is tosa.while_loop for op in call.ancestors()):
            return None
        callee = self._symbols.find(call, call.callee, func.func)
        alone = self.references[call.callee] == 1
        return callee if callee and alone and callee.sym_visibility == "private" and callee.regions[0] else None
