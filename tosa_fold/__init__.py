"""Fold and canonicalize TOSA MLIR text."""

__version__ = "0.1.0"
