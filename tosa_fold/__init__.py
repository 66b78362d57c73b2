"""Fold and canonicalize TOSA MLIR text: see `fold` and `fold_file`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tosa_fold.errors import FoldError

if TYPE_CHECKING:
    from tosa_fold.api import Options, Statistics, fold, fold_file

__version__ = "0.3.0"
__all__ = ["FoldError", "Options", "Statistics", "fold", "fold_file"]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> object:
    """The rest loads on first use, so that the command can prepare the process before it does."""
    if name not in __all__:
        raise AttributeError(f"module 'tosa_fold' has no attribute '{name}'")
    from tosa_fold import api

    return getattr(api, name)
