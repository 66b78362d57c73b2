"""Each op that we know, said once: its operands, its attributes, when it is valid and what shapes it gives."""

from tosa_fold.ops import arith, builtin, func, ml_program, quant, tensor, tosa
from tosa_fold.ops.definition import DEFINITIONS

__all__ = ["DEFINITIONS", "arith", "builtin", "func", "ml_program", "quant", "tensor", "tosa"]
