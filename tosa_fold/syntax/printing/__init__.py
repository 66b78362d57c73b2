"""IR to text, as MLIR prints it."""
