"""A generated program on its way to a real back end: what the target makes of it, and what it has to compute.

The expected values are those of the original program on our interpreter, which Arm's conformance suite holds to the
specification.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from op_motifs import generate

import tosa_fold
from tosa_fold import syntax, versions
from tosa_fold.errors import Declined
from tosa_fold.evaluate.interpreter import Interpreter
from tosa_fold.files.input import TextInput
from tosa_fold.files.source import Source
from tosa_fold.kernels import Tensor
from tosa_fold.numerics.arrays import decode, encode
from tosa_fold.numerics.formats import FloatFormat
from tosa_fold.ops import func
from tosa_fold.ops.verifier import verify


class Run(NamedTuple):
    inputs: list  # of `Tensor`, in the types of the output's signature
    expected: list  # of `Tensor`, in the types of the original's


class Trial(NamedTuple):
    seed: int
    original: str
    output: str
    signature: object  # of the output
    runs: list


def command_line(description, tool):
    """A parser of the options that the runs against each back end share."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tools", type=Path, required=True, help=f"the folder with {tool}")
    parser.add_argument("--programs", type=int, default=1000, help="how many that a target passes")
    parser.add_argument("--seed", type=int, default=0, help="the first one")
    parser.add_argument("--keep", type=Path, help="a folder for the programs that fail")
    return parser


def main_function(text):
    document = syntax.read(Source.of(TextInput(text, "<program>")))
    versions.upgrade(document.module, document.evidence, None)
    verify(document.module)
    return next(op for op in document.module.walk() if op.kind is func.func and op.sym_name == "main")


def tensors(numbers, types):
    return [Tensor(encode(np.asarray(each), type.format), type.format) for each, type in zip(numbers, types)]


def trial(seed, fix_shapes=False, **options):
    """None if no input gives the program a defined result. Raises `FoldError` if the target refuses it.

    With `fix_shapes`, the target is told the size of each `?` in the inputs.
    """
    program, text = generate(seed)
    if fix_shapes:
        options["input_shapes"] = {f"arg{at}": x.shape for at, x in enumerate(program.arguments) if None in x.dims}
    before, results = main_function(text), []
    for numbers in (program.numbers(wide=False), program.numbers(wide=True)):
        try:
            results.append((numbers, Interpreter().call(before, tensors(numbers, before.function_type.inputs))))
        except Declined:
            continue
    if not results:
        return None
    output = tosa_fold.fold(text, **options)
    signature = main_function(output).function_type
    return Trial(seed, text, output, signature, [Run(tensors(x, signature.inputs), y) for x, y in results])


def trials(seeds, refusals, **options):
    """Those that the target passes. `refusals` counts the reasons of the others."""
    for seed in seeds:
        try:
            yield from filter(None, [trial(seed, **options)])
        except tosa_fold.FoldError as error:
            if "internal error" in error.message:
                raise AssertionError(f"seed {seed}") from error
            refusals[error.message] += 1


def difference(expected, actual):
    """How a back end's result differs from the expected one, if it does. Both are a `Tensor`."""
    if expected.bits.shape != actual.bits.shape:
        return f"has the shape {actual.bits.shape}, not {expected.bits.shape}"
    if not isinstance(expected.format, FloatFormat) and expected.format.bits == actual.format.bits:
        actual = actual._replace(format=expected.format)  # a signless type stands for an unsigned one
    wanted, got = (decode(each.bits, each.format).reshape(-1) for each in (expected, actual))
    if isinstance(expected.format, FloatFormat):
        wanted, got = wanted.astype(float), got.astype(float)
        tolerance = max(2.0 ** (2 - actual.format.fraction_bits), 1e-5)
        largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
        wrong = ~np.isclose(got, wanted, rtol=0, atol=tolerance * largest, equal_nan=True)
    else:
        wrong = wanted != got
    return f"has {got[wrong][:4]} for {wanted[wrong][:4]}" if wrong.any() else None
