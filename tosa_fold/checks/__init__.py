"""`--check` and `--verify-roundtrip`: judging an output as its consumer would get it."""
