"""Fixing the shapes of a model's inputs, and of all that follows from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from tosa_fold.analysis.shapes import ShapeInference, accepts_refinement
from tosa_fold.errors import FoldError, UsageError
from tosa_fold.evaluate.evaluator import Evaluator
from tosa_fold.ir.graph import Op, Value
from tosa_fold.ir.types import FunctionType, Shape, TensorType
from tosa_fold.ops import func, tosa
from tosa_fold.ops.dims import compatible, is_possible
from tosa_fold.ops.symbols import Symbols, count_references
from tosa_fold.ops.verifier import located, verify
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.shapes import retype_with_casts

_DEEPEST_CALL = 50


def fix_input_shapes(module: Op, shapes: Mapping[str, tuple[int, ...]], rewriter: Rewriter) -> None:
    """Each key is `argN` or `N`: that argument of every public function that has one and that nothing calls."""
    by_index = {_index(name): shape for name, shape in shapes.items()}
    if len(by_index) < len(shapes):
        raise UsageError("--input-shape names an argument twice")
    if not by_index:
        return
    ops = module.walk()
    found = _Specialization(module, rewriter.context.evaluator)
    called = {op.callee for op in ops if op.kind is func.call}
    public = [op for op in ops if func.is_entry(op)]
    entries = [op for op in public if op.sym_name not in called]
    most = max([len(entry.function_type.inputs) for entry in entries], default=0)
    if max(by_index) >= most:
        raise UsageError(f"--input-shape names arg{max(by_index)}, but the model has {most} input{'s' * (most != 1)}")
    for entry in entries:
        for index, argument in enumerate(entry.regions[0][0].arguments):
            _check_fits(entry, index, argument, by_index.get(index))
        found.specialize(entry, [by_index.get(index) for index in range(most)])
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


def _index(name: str) -> int:
    digits = name.removeprefix("%").removeprefix("arg")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10):
        raise UsageError(f"--input-shape names an argument as arg0, arg1 and so on, not as '{name}'")
    return int(digits)


def _check_fits(function: Op, index: int, argument: Value, shape: Shape) -> None:
    if shape is None:
        return
    text = "x".join(map(str, shape))
    if not is_possible(shape):
        raise UsageError(f"--input-shape cannot make arg{index} {text}: a size is a positive 64-bit number")
    if not (isinstance(argument.type, TensorType) and compatible(argument.type.shape, shape)):
        takes = f"@{function.sym_name} takes '{argument.type}' as arg{index}"
        raise located(function, f"{takes}, so --input-shape cannot make it {text or 'a scalar'}")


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
