"""Whether a program is valid."""

from tosa_fold.ir.graph import Op


def verify(module: Op) -> None:
    """Raises a located `FoldError` at the first fault."""


def objection(op: Op) -> str | None:
    """Why the specification gives no meaning to an op that MLIR accepts, if so."""
    return None
