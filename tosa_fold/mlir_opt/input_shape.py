"""`--tosa-experimental-input-shape`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tosa_fold.analysis.shapes import ShapeInference, accepts_refinement
from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Op
from tosa_fold.ir.types import FunctionType
from tosa_fold.ops import func
from tosa_fold.ops.dims import Dims, compatible, listed
from tosa_fold.ops.symbols import count_references
from tosa_fold.ops.verifier import verify
from tosa_fold.rewrite.rewriter import Rewriter
from tosa_fold.rules.input_shapes import argument_index, argument_shapes, read_input_shapes
from tosa_fold.rules.shapes import retype_with_casts


def retype_arguments(module: Op, functions: Sequence[Op], texts: Sequence[str], rewriter: Rewriter) -> None:
    """Only arguments get new types, and the results that they are. A function that is called keeps its signature."""
    named, inference = count_references(module), ShapeInference()
    functions = [op for op in functions if op.kind is func.func and op.regions[0] and not named[op.sym_name]]
    given = read_input_shapes(texts, "args")
    for function in functions:
        _check_as_mlir_does(function, given)
    shapes = argument_shapes(functions, given, "args")
    inference.refine_all(shapes, shapes.values())
    ends = {function: returns[0] for function in functions if len(returns := func.returns(function)) == 1}
    adapted = set(ends.values())
    retype_with_casts(inference, lambda user: accepts_refinement(user) or user in adapted, rewriter)
    for function in functions:
        inputs, results = [value.type for value in function.regions[0][0].arguments], function.function_type.results
        if function in ends:
            results = tuple([value.type for value in ends[function].operands])
        rewriter.set_attributes(function, function_type=FunctionType(tuple(inputs), results))
    verify(module)


def _check_as_mlir_does(function: Op, shapes: Mapping[str, Dims]) -> None:
    inputs = function.function_type.inputs
    for name, shape in shapes.items():
        index = argument_index(name)
        if index is not None and index >= len(inputs):
            message = f"provided arg index {index} is larger than number of inputs {len(inputs)}"
            raise FoldError(message, function.position)
        if index is not None and not compatible(inputs[index].shape, shape):
            message = f"arg{index} has incompatible shape with requested input shape ({listed(shape)})"
            raise FoldError(f"{message}, got '{inputs[index]}'", function.position)
