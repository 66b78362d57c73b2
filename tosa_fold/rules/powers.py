"""Powers with a whole exponent."""

from __future__ import annotations

from tosa_fold.ir.graph import Op, Value
from tosa_fold.ops import tosa
from tosa_fold.rewrite.builder import Builder
from tosa_fold.rewrite.rule import rule
from tosa_fold.rules.matching import broadcasts_to, is_float

_LARGEST_EXPONENT = 1024  # each squaring doubles the error so far


@rule(tosa.pow, exact=False)
def whole_power_by_mul(op: Op, build: Builder) -> Value | None:
    """pow(x, n) for a whole n is a product, which is also defined for negative x."""
    x, exponent = op.input1, op.input2.scalar
    if exponent is None or not (abs(exponent) <= _LARGEST_EXPONENT and exponent == int(exponent)):
        return None
    if not is_float(x.type):
        return None
    if exponent == 0:
        return None if op.type.static is None else build.splat(1, op.type)
    if x.type is not op.type or not broadcasts_to(op.input2.type, x.type):
        x = build.product(x, build.splat(1, op.input2.type), op.type)
    base = power = x if exponent > 0 else build(tosa.reciprocal, x, type=op.type)
    for bit in f"{int(abs(exponent)):b}"[1:]:
        power = build.product(power, power, op.type)
        power = build.product(power, base, op.type) if bit == "1" else power
    return power
