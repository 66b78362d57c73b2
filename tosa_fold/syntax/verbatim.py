"""How an op in an unknown custom form is held: as its own text, with gaps for its values, blocks and regions.

Its one property, `text`, is an array of `Text`, of `Gap`s and `Digits`, and of what its aliases stood for.
"""

from __future__ import annotations

from tosa_fold.errors import FoldError
from tosa_fold.ir.attributes import Attribute, Interned, OpaqueAttr
from tosa_fold.ir.data import Data
from tosa_fold.ir.graph import Kind, Op


class VerbatimKind(Kind):
    is_verbatim = True


class Text(OpaqueAttr):
    """A run of the op's own text. Its later lines are indented relative to the op."""


class Gap(Interned):
    """Where an "operand", "successor" or "region" goes, or an "argument" of a region or that one's "location".

    The `index` of a region says whether it names its own arguments.
    """

    def __init__(self, role: str, index: int, region: int) -> None:
        self.value = self.role = role
        self.index, self.region = index, region


class Digits(Attribute):
    """The hex digits of a weight, which stay in the input until they are written."""

    def __init__(self, value: Data) -> None:
        self.value = value


def no_generic_form_error(op: Op) -> FoldError:
    advice = "have the tool that wrote it print with `--mlir-print-op-generic`"
    return FoldError(
        f"custom op '{op.kind.name}' is unknown, so it can only be written as its text; {advice}", op.position
    )
