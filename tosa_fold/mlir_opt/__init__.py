"""All that only mimics `mlir-opt`: its passes, their rounds and pipelines, and the rules that only they run."""
