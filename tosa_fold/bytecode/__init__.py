"""MLIR bytecode to IR, and IR to bytecode. Imported only by a run that reads or writes it."""
