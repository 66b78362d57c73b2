"""The names that an op in an unknown custom form may declare, as `%i` in `scf.for %i = ...`.

Only its dialect can tell a declaration from a use, so each name is read in a way that is right for both:

- One in scope is an operand. If it may be declared too, the op's regions see an opaque copy that has the same name.
- Any other is a parameter, unless the op could read a value of that name further down. Then the text is refused.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from tosa_fold.errors import FoldError
from tosa_fold.ir.graph import Block, Value
from tosa_fold.ir.walk import post_order
from tosa_fold.ops.dominance import successors
from tosa_fold.syntax.lalr import Token
from tosa_fold.syntax.reading.extents import VALUE, Stretch
from tosa_fold.syntax.reading.scopes import OpenRegion

# In these dialects, `_DECLARES` finds every declaration, and no op reads what a later op of its block gives.
FAMILIAR = ("affine", "func", "gpu", "linalg", "scf", "stablehlo", "tensor", "tosa", "util")

# These are matched against the words without their blanks and strings.
_FUNCTION = re.compile(rf'@(?:[\w$.]+|"")\({VALUE}:')  # @f(%x: i32)
_DECLARES = re.compile(rf"(?:,{VALUE}){{0,999}}\)?(?:=|:|in\b|loc\()")  # what follows the name


class Guess(NamedTuple):
    """A name that was taken for a parameter. `around` has the op's block and those around it, with their regions."""

    name: Token
    around: list[tuple[OpenRegion, Block]]

    def check(self) -> None:
        """Raises if the op can see a later definition of the name. It needs the finished graph."""
        for region, block in self.around:
            if (later := region.values.get(self.name.text)) and _reaches(later, block, region.blocks):
                message = f"cannot tell whether '{self.name.text}' is declared here, or used before its definition"
                advice = "rename one of them, or print the file with `--mlir-print-op-generic`"
                raise FoldError(f"{message}; {advice}", self.name.position)
            if block.parent and block.parent.kind.isolated:
                break


def _reaches(value: Value, block: Block, region: list[Block]) -> bool:
    """Whether an op in `block` may use a value that the text defines after it."""
    home = (value.op and value.op.block) or next(home for home in region if value in home.arguments)
    if home is block:
        return len(region) == 1 and not (block.parent and block.parent.kind.dialect in FAMILIAR)
    return block not in post_order(region[0], successors, [home])


def has_body(stretch: Stretch) -> bool:
    """Whether a region without a label follows, or one so short that it stayed text: `{}` or `{ scf.yield }`."""
    texts = _texts(stretch)
    return stretch.region != "^" if stretch.region else "{" in texts[-3:-1] and "attributes" not in texts[-4:]


def has_signature(stretch: Stretch) -> bool:
    return bool(_FUNCTION.search("".join(_texts(stretch))))


def maybe_declared(stretch: Stretch) -> set[str]:
    """The names that stand where declarations do."""
    texts = _texts(stretch)
    text, end, names = "".join(texts), 0, set()
    for before, word in zip(["", *texts], texts):
        end += len(word)
        if word[0] == "%" and (before in ("as", "->") or (before != "=" and _DECLARES.match(text, end))):
            names.add(word)
    return names


def end_of_location(words: list[Token], start: int) -> int:
    """The index after the `loc(...)` of a parameter, or 0 if this one is an attribute."""
    if start < 2 or words[start - 1].type != "blank" or words[start - 2].text in ("=", ",", "[", "<"):
        return 0
    depth = 0
    for index in range(start + 1, len(words)):
        depth += (words[index].text == "(") - (words[index].text == ")")
        if not depth:
            return index + 1 if words[index].text == ")" else 0
    return 0


def _texts(stretch: Stretch) -> list[str]:
    return ['""' if word.type == "string" else word.text for word in stretch.words if word.type != "blank"]
