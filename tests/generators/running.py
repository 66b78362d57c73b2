"""Reading programs, running them on the interpreter, and comparing what they give."""

import numpy as np
from programs import Program, fold_to_fixpoint
from random_program import NUMPY_TYPES, numbers_of

from tosa_fold import syntax, versions
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.files.input import TextInput
from tosa_fold.files.source import Source
from tosa_fold.kernels import Tensor
from tosa_fold.ops.verifier import verify


class Auditor(Interpreter):
    """Notes whether every 64-bit integer that the ops read and give does fit in 32 bits."""

    all_fit = True

    def run(self, op, operands):
        results = super().run(op, operands)
        tensors = [*operands, *results]
        self.audit(tensors, [tensor.bits for tensor in tensors])
        return results

    def audit(self, types, arrays):
        for type, bits in zip(types, arrays):
            if type.format.name in ("i64", "ui64"):
                numbers = numbers_of(bits, type.format.name)
                self.all_fit &= np.array_equal(numbers, numbers.astype(f"{numbers.dtype.kind}4"))


def main_function(text):
    document = syntax.read(Source.of(TextInput(text, "<graph>")))
    versions.upgrade(document.module, document.evidence, None)
    verify(document.module)
    return next(op for op in document.module.walk() if op.kind.name == "func.func" and op.sym_name == "main")


def run_function(function, arguments, interpreter=None):
    """Arrays of bits in, arrays of bits out."""
    formats = [each.type.format for each in function.blocks()[0].arguments]
    interpreter = interpreter or Interpreter(checking=True)
    return [each.bits for each in interpreter.call(function, list(map(Tensor, arguments, formats)))]


def computed(text, arguments, result, **options):
    """The one result of a folded program on arrays of numbers."""
    function = main_function(fold_to_fixpoint(text, **options))
    (bits,) = run_function(function, [array.view(f"u{array.itemsize}") for array in arguments])
    return bits.view(NUMPY_TYPES[result])


def one_op(kind, arrays, elements, shape, result, attributes="", shapes=()):
    program = Program()
    operands = [program.argument(array.shape, element) for array, element in zip(arrays, elements)]
    operands += [program.shape(*sizes) for sizes in shapes]
    return program.text(program.op(kind, operands, shape, result, attributes))


def assert_same(program, expected, actual, either_zero, ulps=0, slack=0):
    """To the bit, except that any NaN is as good as another."""
    for result, *both in zip(program.results, expected, actual, strict=True):
        wanted, got = (numbers_of(bits, result.element) for bits in both)
        assert wanted.shape == got.shape == result.shape
        if (ulps or slack) and result.is_float:
            largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
            np.testing.assert_allclose(got, wanted, rtol=ulps * np.finfo(got.dtype).eps, atol=slack * largest)
        else:
            np.testing.assert_array_equal(got, wanted)
        if result.is_float and not either_zero:
            np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(wanted[got == 0]))
