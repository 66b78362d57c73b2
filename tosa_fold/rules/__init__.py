"""Named rewrites, a file to a theme. `pipeline.py` and `mlir_opt/` say when they run."""
